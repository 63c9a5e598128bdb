// transforms/cpu/version.h: how the passes for the CPU make a version of a sweep, and explain it.
#pragma once
#include "ir/cpu.h"
#include "transforms/nests/nest.h"

// False under --disable=costs, which applies each transformation wherever it is safe, so that small tests reach it.
bool site_minds_costs(const Site *site);

// A version with nothing in its share yet, cut by the sweep's iterations.
CpuVersion *version_new(const Sweep *sweep, const char *name, Isa isa);
void version_require(CpuVersion *version, const Expr *condition);
// Whether two origins are apart, or a condition that it adds to the version keeps them so.
bool require_apart(const Site *site, CpuVersion *version, const Var *a, const Var *b);

// The loop that runs `body` for each iteration of a share.
Stmt *version_share_loop(const Sweep *sweep, Stmt *body);

// A pointer to a new buffer of the worker. The run gives up beforehand unless it gets `bytes`, a wide host expression.
const Expr *version_add_buffer(const Sweep *sweep, CpuVersion *version, const Expr *bytes);

// Rewrites the updates, allocations and touches left in the version's share as plain C.
void version_lower(const Sweep *sweep, CpuVersion *version);

bool stmt_is_touch(const Stmt *stmt); // a call of prange_touch

// Records a decision on the plan's loop, if the sweep does that loop's work and neither the GPU nor a fused plan does.
// Returns it, or NULL.
const Remark *site_remark(const Site *site, Remark remark);
