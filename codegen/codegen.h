// codegen/codegen.h: prints the decisions that the passes made.
#pragma once
#include "ir/unit.h"

typedef struct Output {
  const char *user_text; // out.c
  size_t user_size;
  const char *openmp_text; // out.omp.c: GNU C17 for -fopenmp that includes only <prange/...>
  const char *cuda_text;   // out.cu; NULL on the OpenMP back end
} Output;

Output codegen_unit(const Unit *unit);
