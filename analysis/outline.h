// analysis/outline.h: where a statement stands in the user's function, and what that function declares.
// Every loop asks, so a function is walked only once. Its body must not change afterwards.
#pragma once
#include "ir/unit.h"

const Stmt *enclosing_statement(const Function *function, const Stmt *stmt); // NULL for the body
Vars declared_variables(const Function *function);                           // in order, without the parameters
