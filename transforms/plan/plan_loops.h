// transforms/plan/plan_loops.h: proves a loop parallel and says how it runs, or says why it cannot.
#pragma once
#include "ir/plan.h"

typedef struct Verdict {
  Plan *plan; // NULL if refused
  const Remark *refusal;
  bool is_doubtful; // a guard may fail although the arrays are apart
} Verdict;

// Several loops must be neighbours in one block, and are planned as one. Nothing is recorded in them.
Verdict plan_loops(const Unit *unit, SourceLoops loops);
// Lets iterations depend on earlier ones, if each can run a little behind the one before it.
Verdict plan_wavefront(const Unit *unit, SourceLoop *loop);
// Takes the rows behind row pointers to be evenly spaced, under a guard.
Verdict plan_even_rows(const Unit *unit, SourceLoop *loop);
