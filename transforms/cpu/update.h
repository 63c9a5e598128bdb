// transforms/cpu/update.h: a STMT_UPDATE as plain statements.
#pragma once
#include "ir/cpu.h"

// For a worker that has the array, or its copy, to itself.
Stmt *update_privately(const CpuSweep *cpu, const Stmt *update);

// The worker returns if its window cannot grow.
Stmt *update_in_window(const CpuSweep *cpu, const Stmt *update);

bool update_can_be_atomic(const ArrayAccumulation *array);
Stmt *update_atomically(const Stmt *update);
