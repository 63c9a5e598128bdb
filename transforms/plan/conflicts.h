// transforms/plan/conflicts.h: refuses a loop whose iterations depend on each other, in the user's terms.
// It is an error only if two iterations can be named that collide whatever the data. Each function returns false.
#pragma once
#include "transforms/plan/draft.h"

bool refuse_dependence(Draft *draft, const Dependence *dependence);
bool refuse_scratch(Draft *draft, const Access *write);
bool refuse_carried(Draft *draft, const Role *role);
bool refuse_late_value(Draft *draft, const Var *var);
bool refuse_strict(Draft *draft, const char *name);
bool refuse_unbounded(Draft *draft, const Access *access, const char *cause); // `cause` completes "it depends on"
