// analysis/folds.h: whether a value is "what the iteration found, combined with others by one operator".
#pragma once
#include "analysis/taint.h"
#include "ir/plan.h"

// The caller sets `taint`, `type` and `fold.op`; a match fills in the rest.
typedef struct Match {
  Taint *taint;
  const Type *type;
  Fold fold;
  bool keeps_ties, has_rule, loses_place;
  bool needs_truth, leaves_truth; // `!x` flips a bit only if x is 0 or 1
  int comparisons;                // in an iteration; more than one if they are in a loop
  Map matched;                    // inner loops are assumed to match while that is being shown
} Match;

bool folds(Match *match, Term *term);
