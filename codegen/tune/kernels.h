// codegen/tune/kernels.h: --tune for kernels. Each kernel of a main sweep is tuned by itself, as it is launched.
#pragma once
#include "codegen/tune.h"
#include "ir/gpu.h"

bool kernel_is_tuned(const Unit *unit, const Plan *plan, const Sweep *sweep);

// Prints the prange_tunable of each, at file scope.
void tune_kernels(Text *out, const Unit *unit, const Plan *plan);
// The members of a prange_gpu_sweep that lead to it.
const char *tune_kernel_fields(Printer *printer, const Plan *plan, const Sweep *sweep, const Kernel *kernel);
