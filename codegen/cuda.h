// codegen/cuda.h: a plan as CUDA kernels with host glue.
#pragma once
#include "codegen/rewrite.h"
#include "codegen/tune.h"
#include "ir/gpu.h"
#include "ir/print.h"

// Prints, into out.omp.c, the entry function of any plan. `cpu_entry` has its signature and runs it on threads.
void cuda_print_entry(Printer *printer, const Unit *unit, const Plan *plan, const char *cpu_entry);
void cuda_print_includes(Text *out, const Unit *unit);
// The text of out.cu.
const char *cuda_print_kernels(const Unit *unit);
// One kernel of the main sweep, for --tune. Returns the printer, whose prerequisites are still to print.
Printer *cuda_print_specialised(Text *out, const Unit *unit, const Plan *plan, const Kernel *kernel,
                                const Tunable *tunable);
// Marks, in the user's file, `data` blocks and where the host may touch memory. Called before the loops are spliced.
void cuda_splice(Rewriter *rewriter, const Unit *unit);
