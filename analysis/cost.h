// analysis/cost.h: a rough measure of a loop's work, in cycles of one core.
#pragma once
#include "analysis/facts.h"
#include "analysis/term_expr.h"

// Of one iteration of the marked loop, as a double for the host.
const Expr *iteration_cost(const Facts *facts, TermWriter *writer);
bool iterations_are_uneven(const Facts *facts);
