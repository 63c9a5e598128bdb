// transforms/plan/clauses.h: what a pragma's clauses do to the copy of the loop.
// `versions` maps the user's variables to those that the copy names.
#pragma once
#include "transforms/plan/draft.h"

void copy_clauses(Draft *draft, Map *versions); // computes their expressions in the prologue
bool hide_user_reductions(Draft *draft, Stmt *loop, Map *versions);
bool apply_private_clause(Draft *draft, Map *versions);
void add_user_reductions(Draft *draft, Sweep *sweep);
