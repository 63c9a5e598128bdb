// transforms/plan/check.h: --check. One thread runs the iterations in order, and reports each access that rests on the
// user's word to the run-time library. Nothing is added unless the draft has a checker.
#pragma once
#include "transforms/plan/draft.h"

void start_checker(Draft *draft); // if the loop rests on the user's word; once its helpers are inlined
void check_as_private(Draft *draft, const Expr *pointer, const Expr *bytes, const char *name); // at the body's start
void add_checks(Draft *draft);
Stmt *check_associative(const Draft *draft, Exprs values, const Function *function); // see prange_check_associative
