// transforms/plan/fences.h: a sweep that measures ranges runs before their guards, so it could act on a subscript that
// the loop would have replaced by then: trap on it, or follow it for ever. These keep it from loading one.
#pragma once
#include "transforms/plan/sweeps.h"

typedef struct Fences {
  Sweep *sweep;
  Var *is_hit; // NULL until there is one
  const char *description;
} Fences;

void guard_before_measuring(Draft *draft, const Group *group);
// The excerpt then stops before a load from a range that the loop is known to write.
void fence_loads(Draft *draft, Fences *fences, Excerpt *excerpt);
void guard_fences(Draft *draft, const Fences *fences); // after the sweep
