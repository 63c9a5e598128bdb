// transforms/vector/carry.h: accumulations in lanes. Each lane starts its own, and all are merged after the loop.
#pragma once
#include "transforms/vector/widen.h"

typedef struct Carry {
  Vars state;
  Fold fold;
  const Accumulation *general; // whose `merge` is needed; NULL if the fold is all there is to it
} Carry;
typedef LIST(Carry) Carries;

// Each returns why lanes cannot carry them, or NULL.
const char *carry_accumulations(Carries *carries, const Sweep *sweep);
const char *carry_reductions(Carries *carries, const InnerLoop *inner, FloatMode fp);

Vars carried_variables(Carries carries);
bool carries_ignore_order(Carries carries); // even that of one lane's iterations

// Both append to the widener's block.
void carry_start(Widener *widener, Carries carries);
void carry_finish(Widener *widener, Carries carries);
