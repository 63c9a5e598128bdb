// transforms/plan/find_sentinel.h: whether a loop tests a variable for "nothing yet", as in `at < 0`, and which
// statements and variables depend on the answer. It leaves the loop unchanged.
#pragma once
#include "transforms/plan/draft.h"

typedef struct Sentinel {
  Draft *draft;
  const Carried *carried;
  Term *test;     // compares the variable, as an iteration finds it, with a fixed value
  Term *is_none;  // the test or its opposite
  Term *start;    // what the host must test of the first value
  bool is_proved; // that no assignment brings the sentinel back
  Exprs askers;
  Stmt *block, *region; // the region is a run of the block's statements, from `position` on
  int position;
  Vars affected; // the carried variables that the test decides about

  // Set by sentinels.c.
  Vars twins;
  Var *number, *when; // of this iteration, and of the one with the first taking
  Var *is_first;      // whether there has been no taking before
} Sentinel;

bool find_sentinel(Sentinel *sentinel, const Var *var); // the caller sets `draft`
Term *sentinel_truth_of(const Sentinel *sentinel, const Expr *condition);
Term *sentinel_is_none_with(const Sentinel *sentinel, Term *value); // if the variable held `value`
bool draft_carries(const Draft *draft, const Var *var);             // from one iteration to the next
