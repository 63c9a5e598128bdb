// ir/verify.h: checks the rules that expr.h, stmt.h and plan.h state, so that broken IR names the pass that broke it.
#pragma once
#include "ir/plan.h"

// Each returns what is wrong, or NULL.
const char *verify_function(const Function *function);
const char *verify_plan(const Plan *plan);
