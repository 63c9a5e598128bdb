// analysis/update.h: statements that only combine a value into memory, such as `h[k] += w` or `if (x > m[k]) m[k] = x`.
#pragma once
#include "ir/plan.h"

typedef struct Update {
  Stmt *stmt;                   // an assignment, or the `if` around one
  const Expr *target, *operand; // no operand if other statements load the target
  const Expr *written;          // the target as the statement has it
  bool must_be_truth;           // it is right only if the target is 0 or 1
  bool tries_more;              // it computes the operand also where the statement would not
  Fold fold;
  const Expr *compared; // of a minimum or maximum in an `if`: the operand as the test has it
} Update;

bool match_update(Stmt *stmt, Update *update);
