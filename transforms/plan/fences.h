// transforms/plan/fences.h: what runs before the guards on overlap could act on a subscript that the loop would have
// replaced by then: trap on it, or follow it for ever. These keep it from loading one.
#pragma once
#include "transforms/plan/sweeps.h"

typedef struct Fences {
  Sweep *sweep;
  Var *is_hit; // NULL until there is one
  const char *description;
} Fences;

// The excerpt then stops before a load from a range that the loop is known to write.
void fence_loads(Draft *draft, Fences *fences, Excerpt *excerpt);
void guard_fences(Draft *draft, const Fences *fences); // after the sweep

// Where the range of a store is not known yet, these can only test where its pointer leads.
void fence_unknown_stores(Draft *draft);                               // before a sweep
void fence_cells_behind(Draft *draft, const Cell *later);              // before the host loads it
void fence_host_slice(Draft *draft, const Slice *slice);               // before the host runs it
bool rests_on_doubtful_cell(const Draft *draft, const Access *access); // then the host must not make it
