// transforms/plan/sweeps.h: the bodies of sweeps, which are copies of the whole iteration or of slices of it.
#pragma once
#include "transforms/plan/draft.h"

// What a slice must compute.
typedef struct Needs {
  Stmts kept, reached;
  const Access *located;
  Accesses loaded;
  const Expr *computed; // at reached.items[0]
  Vars available;       // beside the scans that have run
  bool is_approximate;  // it may use floating sums, which round differently in each sweep
} Needs;

typedef struct Excerpt {
  Slice *slice;
  Stmt *whole;   // the block that it will be, which additions may leave
  Stmts start;   // precedes all else
  Map additions; // from statements to code that precedes them; for a loop, code that follows its `test`
  Map once;      // from the loops that run their first iteration only, to a variable for how many more there are
  Map copies;    // as for stmt_clone
} Excerpt;

Excerpt *excerpt_for(Draft *draft, Needs needs);               // see slice->failure
Excerpt *excerpt_locating(Draft *draft, const Access *access); // its address, size and condition

Sweep *sweep_new(Draft *draft, SweepKind kind);
Var *add_plain_accumulation(Sweep *sweep, const char *name, Fold fold, const Type *type);
// With `is_exact`, its floating-point arithmetic will round alike in this sweep and all that are made later.
void sweep_add_excerpt(Draft *draft, Sweep *sweep, Excerpt *excerpt, bool is_exact);
void sweep_add_iteration(Draft *draft, Sweep *sweep, Map *copies);
void finish_sweep(Draft *draft, Sweep *sweep); // and adds it to the plan

// `test` must hold wherever the loop reaches `stmt`. All that it needs of the iteration is in `input`.
typedef struct Expectation {
  Stmt *stmt;
  const Expr *test, *input;
} Expectation;

// The tests may also read `memory`, which may be NULL. Returns NULL, or on what they depend that no sweep can compute.
const char *guard_by_inspection(Draft *draft, int count, const Expectation *expectations, Footprint *memory,
                                const char *description);
