// codegen/entry.h: the entry function of a plan, as the user's file and the back ends both see it.
#pragma once
#include "ir/plan.h"
#include "ir/print.h"

// `int name(parameters)`. Call print_reset_names first.
const char *entry_signature(Printer *printer, const Plan *plan, const char *name);
// The parameters as arguments, for one entry function to call another.
const char *entry_arguments(Printer *printer, const Plan *plan);
// Declares each captured variable that is not itself a parameter.
void entry_print_prologue(Printer *printer, const Plan *plan);
// Stores the results, and returns the outcome.
void entry_print_epilogue(Printer *printer, const Plan *plan);
// The name of the plan's `static prange_site`, which codegen.c defines.
const char *entry_site(const Plan *plan);
// The function, of no arguments and with the result 0, that drops what the inspection has found.
const char *entry_forgetter(const Plan *plan, const Sweep *inspection);
