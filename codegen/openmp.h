// codegen/openmp.h: a plan as OpenMP C.
#pragma once
#include "ir/plan.h"
#include "ir/print.h"

// Prints the entry function `name`, hidden or static, after the functions that it needs.
void openmp_print_plan(Printer *printer, const Unit *unit, const Plan *plan, const char *name, bool is_static);
// What out.omp.c includes for that.
void openmp_print_includes(Text *out, const Unit *unit);
