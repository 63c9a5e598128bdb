// transforms/plan/check.h: --check. One thread runs the iterations in order, and reports each access that rests on the
// user's word to the run-time library. Both functions do nothing unless the draft has a checker.
#pragma once
#include "transforms/plan/draft.h"

void check_as_private(Draft *draft, const Expr *pointer, const Expr *bytes, const char *name); // at the body's start
void add_checks(Draft *draft);
