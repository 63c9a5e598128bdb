// analysis/liveness.h: whether a local variable's value may still be read. The variable's address must not be taken.
#pragma once
#include "ir/unit.h"

// Nothing is read after `root`, nor where an exit from it leads.
bool is_live_after(const Stmt *root, const Stmt *stmt, const Var *var);
bool outlives(const Stmt *root, const Stmt *stmt, const Var *var); // live after it, or where an exit from it leads
bool reads_before_writing(const Stmt *stmt, const Var *var);

typedef struct LoopLiveness {
  bool is_live_before, outlives;
} LoopLiveness;

// For a variable that the loop writes. The function is walked once for all its loops, so its body must not change.
LoopLiveness liveness_at_loop(const SourceLoop *loop, const Var *var);
