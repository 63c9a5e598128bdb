// transforms/vector/cost.h: a rough price, in cycles, of running code one iteration at a time.
// It serves only to compare ways of running the same code.
#pragma once
#include "ir/stmt.h"

double expr_cycles(const Expr *expr);
double operation_cycles(const Expr *expr); // without its operands
double stmt_cycles(const Stmt *stmt);
double stmt_cycles_given(const Stmt *stmt, const Map *prices); // with these statements at other prices (double)

bool loop_has_constant_trips(const Stmt *loop);
double loop_expected_trips(const Stmt *loop);
