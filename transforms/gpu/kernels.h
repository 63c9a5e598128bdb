// transforms/gpu/kernels.h: the kernels of one sweep.
#pragma once
#include "ir/gpu.h"

GpuSweep *make_kernels(const Unit *unit, const Plan *plan, const Sweep *sweep);
Stmt *copy_keeping_variables(const Stmt *code);
