// transforms/cpu/version.h: how the passes for the CPU make a version of a sweep, and explain it.
#pragma once
#include "ir/cpu.h"

// A version with nothing in its share yet, cut by the sweep's iterations.
CpuVersion *version_new(const Sweep *sweep, const char *name, Isa isa);

// The loop that runs a copy of the sweep's body for each iteration of a share.
Stmt *version_share_loop(const Sweep *sweep);

// A pointer to a new buffer of the worker, valid until it is evaluated again. The run gives up beforehand unless it
// gets `bytes`, a host expression.
const Expr *version_add_buffer(const Sweep *sweep, CpuVersion *version, const Expr *bytes);

// Rewrites the updates, allocations and touches left in the version's share as plain C.
void version_lower(const Sweep *sweep, CpuVersion *version);

bool stmt_is_touch(const Stmt *stmt); // a call of prange_touch

// Records a decision on the plan's loop, unless the GPU or a fused plan runs that loop.
void cpu_remark(const Plan *plan, Remark remark);
