// transforms/vector/carry.h: accumulations in lanes. Each lane starts its own, and all are merged after the loop.
#pragma once
#include "transforms/vector/widen.h"

typedef struct Carry {
  Vars state;
  Fold fold;
  const Accumulation *general; // whose `merge` is needed; NULL if the fold is all there is to it
  Var *met_nan;                // a state; once it is set in any lane, the loop must run again in order. May be NULL
  bool is_scan;                // the scalar holds the running value, and lanes carry nothing from gang to gang
} Carry;

typedef struct Carries {
  Carry *items;
  int count, capacity;
} Carries;

// Each returns why lanes cannot carry them, or NULL. They add what they need to `body`, a copy of the loop's.
const char *carry_accumulations(Carries *carries, const Sweep *sweep, FloatMode fp, Stmt *body);
const char *carry_reductions(Carries *carries, const Sweep *sweep, const InnerLoop *inner, FloatMode fp, Stmt *body);

Vars carried_variables(Carries carries);
bool carries_ignore_order(Carries carries); // even that of one lane's iterations
bool carries_mind_nan(Carries carries);

// These append to the widener's block.
void carry_start(Widener *widener, Carries carries);
void carry_finish(Widener *widener, Carries carries, Stmt *in_order); // the loop, for when the lanes met a NaN
bool carry_widen_scan(Widener *widener, const Stmt *stmt);            // if that is what the statement is
