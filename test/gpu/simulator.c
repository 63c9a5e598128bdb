// The simulator reports what a GPU would get wrong. The faulty kernels that prange would not print are in Inputs/.
// RUN: %{simulated}
// RUN: %{traced} %t.sim 64
// RUN: not %{traced} %t.sim 8 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND: simulator.c:[[@LINE+18]]: error: simulator: thread ({{.*}}) of block (0,0,0) accesses 0x{{.*}}, which is out of bounds
// RUN: not %{traced} %t.sim 63 2>&1 | FileCheck %s --check-prefix=MARGIN
// MARGIN: error: simulator: a kernel wrote outside a device allocation

// RUN: %cc -x c++ -std=c++17 -DPRANGE_CUDASIM -I%root -I%prange_include -fno-exceptions %S/Inputs/faulty.cu -x none \
// RUN:   %prange_lib/libprange_cudasim.a %prange_lib/libprange.a -fopenmp -lm -o %t.faulty
// RUN: %t.faulty sound
// RUN: not %t.faulty barrier 2>&1 | grep 'simulator: divergent barrier'
// RUN: not %t.faulty host 2>&1 | grep 'accesses 0x.*, which is not device memory'

// RUN: %prange --backend=cudasim %s -o %t.c -- -I%S/Inputs && FileCheck %s --check-prefix=LINES < %t.cu
// LINES: {{^}}#line [[@LINE+7]] "{{.*}}simulator.c"
#include "data.h"

int main(int argc, char **argv) {
  int *x = prange_device_alloc(atoi(argv[1]) * sizeof *x);
  int n = 64;
#pragma prange
  for (int i = 0; i < n; i++)
    x[i] = i;
  prange_device_free(x);
}
