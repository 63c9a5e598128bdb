// transforms/vector/complex.h: complex arithmetic as arithmetic on real and imaginary parts, which lanes can hold.
// Where a short formula meets infinity or NaN, the operation is done again as C does it. What has no short formula
// stays as it is, and lanes take it in turn.
#pragma once
#include "transforms/vector/carry.h"

// Code that goes around the loop, for the sums that were split.
typedef struct SplitSums {
  Stmt *before, *after;
} SplitSums;

// Rewrites `body`, a copy, and replaces each complex sum among the carries by two real ones. NULL if it cannot, and
// then the body is of no use.
const SplitSums *split_complex_numbers(Stmt *body, Carries *carries);
bool computes_with_complex_numbers(const Stmt *body);
