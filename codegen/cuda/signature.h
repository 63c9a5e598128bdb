// codegen/cuda/signature.h: what a kernel and the host code that launches it must agree on.
// Its parameters are the prange_launch, the values, the seed if it has one, a prange_prefix for each of the sweep's
// prefixes, a prange_bins for each of its binned arrays, and a prange_pad for each pad.
#pragma once
#include "ir/gpu.h"
#include "ir/print.h"

typedef LIST(const Sweep *) Sweeps;
typedef LIST(const ArrayAccumulation *) ArrayAccumulations;

Sweeps sweeps_with_kernels(const Plan *plan);
const char *device_entry_name(const Plan *plan);
const char *sweep_name(const Plan *plan, const Sweep *sweep);
const char *kernel_name(const Plan *plan, const Sweep *sweep, const Kernel *kernel);
const char *kernel_table(const Plan *plan, const Sweep *sweep, const Kernel *kernel); // its array of prange_kernel
int kernel_table_size(const Kernel *kernel);
bool kernel_is_template(const Kernel *kernel);
int kernel_variant(const Kernel *kernel, int position); // the template argument of an entry: a tiling or a team's size

Vars kernel_values(const Sweep *sweep, const Kernel *kernel);
bool has_seed(const Sweep *sweep);
ArrayAccumulations binned_arrays(const Sweep *sweep);

// The sweep's results as the members of a struct.
const char *result_member(const Sweep *sweep, const Var *result);
void print_result_members(Printer *printer, const Sweep *sweep);
