// transforms/vector/jam.h: runs several independent iterations in lockstep, so that they share their loops and loads.
#pragma once
#include "ir/stmt.h"

// A copy of `body` for each of `count` values of `position`, from `first` on. What does not depend on the position is
// not repeated. Copies at `end` and beyond repeat the last position's loads, and store nothing.
// The body has no exit, and writes no variable from outside it.
Stmt *unroll_and_jam(const Stmt *body, Var *position, int count, const Expr *first, const Expr *end);
