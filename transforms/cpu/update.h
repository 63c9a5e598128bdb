// transforms/cpu/update.h: a STMT_UPDATE as plain statements.
#pragma once
#include "ir/cpu.h"

// For a worker that has the array, or its copy, to itself.
Stmt *update_privately(const CpuSweep *cpu, const Stmt *update);

// The worker returns if its window cannot grow.
Stmt *update_in_window(const CpuSweep *cpu, const Stmt *update);
// A test of the update's subscript that suits lanes, and holds unless the window has its element; may be NULL.
const Expr *update_may_miss_window(const CpuSweep *cpu, const Stmt *update);
Stmt *update_inside_window(const CpuSweep *cpu, const Stmt *update);

bool update_can_be_atomic(const ArrayAccumulation *array);
Stmt *update_atomically(const Stmt *update);
