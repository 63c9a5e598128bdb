// analysis/update.h: statements that only combine a value into memory, such as `h[k] += w` or `if (x > m[k]) m[k] = x`.
#pragma once
#include "ir/plan.h"

typedef struct Update {
  Stmt *stmt;                   // an assignment, or the `if` around one
  const Expr *target, *operand; // no operand if other statements load the target
  Fold fold;
  const Expr *compared; // of a minimum or maximum in an `if`: the operand as the test has it
} Update;

bool match_update(Stmt *stmt, Update *update);
