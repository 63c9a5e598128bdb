// codegen/cuda/dialect.h: the IR as CUDA C++ that means what the C did.
#pragma once
#include "ir/gpu.h"
#include "ir/print.h"

// The printer's context. Device functions are printed with no kernel.
typedef struct KernelScope {
  const Unit *unit;
  const Kernel *kernel;
  const char *launch, *team, *share; // names of the kernel's own variables
  const Var *first_found;            // of a search
  Map bins;                          // from an ArrayAccumulation to its variable's name
} KernelScope;

extern const Dialect cuda_dialect;

const char *cuda_fold_lambda(Printer *printer, Fold fold, const Type *type);
