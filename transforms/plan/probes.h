// transforms/plan/probes.h: code that computes the bytes which an access touches, without making the access.
// An inner loop that moves an address evenly is not run: its first iteration tells all.
#pragma once
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

typedef struct Probe {
  Access *access;
  bool is_write;
} Probe;
typedef LIST(Probe) Probes;

// An excerpt that reaches `block` for each range [low, high) that an access touches.
typedef struct Placement {
  Excerpt *excerpt;
  Stmt *block;
  const Expr *low, *high;
  int period;         // that all their strides are multiples of; 0 if there are none
  bool is_exact;      // else the ranges only enclose what it touches
  const Expr *origin; // from which an enclosure counts; else NULL
} Placement;

const Expr *bytes_from(const Expr *pointer, Var *base);
// Leaves out an access that happens only where another of the same bytes does.
Probes probes_for(Accesses accesses);
// The ranges count from `base`, or are addresses if that is NULL.
Placement place_probe(Draft *draft, Access *access, Var *base);
// What place_probe would run; it has a failure if there is no way.
const Slice *probing_slice(Draft *draft, Access *access);
Stmt *folding(Combine op, Var *var, const Expr *value); // var = var op value
// Whether the access happens in every iteration of `loop`, or in none.
bool is_steady_in(const Access *access, const LoopFacts *loop);
