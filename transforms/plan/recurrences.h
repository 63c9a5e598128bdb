// transforms/plan/recurrences.h: accumulations in disguise. The loop is rewritten on trial so that a variable holds the
// running value, and stays so if that variable turns out to be an accumulation.
#pragma once
#include "transforms/plan/draft.h"

void undo_trial(Draft *draft, Stmt *original);
const Role *role_of_variable(Roles roles, const Var *var); // NULL if it is not carried, or steps evenly
// The host loads, in the loop's stead, what `load` would find at `address`.
void add_first_load(Draft *draft, const Access *load, Term *address, Term *is_used);
bool always_runs(const Draft *draft, const Context *context);
const Assignment *only_assignment(const Facts *facts, const Var *var); // NULL unless there is just one

// ---- caps.c

bool expose_capped_count(Draft *draft, Var *var);

// ---- champions.c

// Gives the score of `place` a variable. Its first value is looked at only if the host's test `is_real` holds.
bool expose_champion(Draft *draft, Var *place, Term *is_real);

// ---- sentinels.c

bool expose_sentinel(Draft *draft, Var *var);
bool guard_sentinels(Draft *draft); // by an inspection, where no proof says that values differ from a sentinel
void drop_sentinel_checks(Sweep *main);

// ---- cursors.c

bool moves_by_elements(const Draft *draft, const Role *role); // a pointer that can become an index
