// driver/dump.h: the IR on standard error, for --dump-ir.
#pragma once
#include "ir/plan.h"

void dump_function(const Function *function);
void dump_plan(const Plan *plan);
