// transforms/gpu/kernels.h: the kernels of one sweep.
#pragma once
#include "ir/gpu.h"

GpuSweep *make_kernels(const Unit *unit, const Plan *plan, const Sweep *sweep);
Stmt *copy_keeping_variables(const Stmt *code);
// For a sweep whose body is a prefix sweep's and then a main sweep's; NULL if it cannot have such a kernel.
GpuSweep *make_one_pass_kernel(const Unit *unit, const Plan *plan, const Sweep *sweep);
