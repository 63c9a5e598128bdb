// runtime/gpu/cuda/inspect.c: what runtime/gpu/device.h tells profilers, prange's own and Nsight.
#include "runtime/gpu/device.h"
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

KernelFacts prange_dev_facts(const prange_kernel *kernel) {
  struct cudaFuncAttributes attributes = {0};
  if (cudaFuncGetAttributes(&attributes, kernel->function) != cudaSuccess)
    (void)cudaGetLastError();
  return (KernelFacts){attributes.numRegs, (long)attributes.sharedSizeBytes, (long)attributes.localSizeBytes};
}

// A tool that listens to NVTX announces itself in this variable.
static bool has_listener(void) {
  static int known; // 1 for no, 2 for yes
  if (!__atomic_load_n(&known, __ATOMIC_RELAXED))
    __atomic_store_n(&known, 1 + (getenv("NVTX_INJECTION64_PATH") != NULL), __ATOMIC_RELAXED);
  return __atomic_load_n(&known, __ATOMIC_RELAXED) == 2;
}

void prange_dev_begin_range(const char *function, const char *file, int line) {
  if (!has_listener())
    return;
  char name[256];
  (void)snprintf(name, sizeof name, "%s %s:%d", function, file, line);
  nvtxRangePushA(name);
}

void prange_dev_end_range(void) {
  if (has_listener())
    nvtxRangePop();
}
