// Launches one kernel on the simulator, which commits the fault that the argument names.
#include <prange/cuda.h>
extern "C" {
#include "runtime/gpu/device.h"
}

static __global__ void kernel(prange_launch launch, bool diverges, int *somewhere) {
  int own = 0;
  prange::share_mappings(launch);
  *prange::translate(somewhere ? somewhere : &own) = 1;
  if (!diverges || threadIdx.x < 5)
    __syncthreads();
}

int main(int, char **argv) {
  prange_launch launch = {};
  bool diverges = !strcmp(argv[1], "barrier");
  int on_host, *somewhere = strcmp(argv[1], "host") ? nullptr : &on_host;
  void *arguments[] = {&launch, &diverges, &somewhere};
  prange_kernel described = {PRANGE_KERNEL(kernel)};
  Grid grid = {{1, 1, 1}, {64, 1, 1}, PRANGE_SHARED_HEADER};
  return prange_dev_launch(&described, &grid, arguments) != nullptr;
}
