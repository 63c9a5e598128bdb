// Device memory is used in place. Its ranges are measured only if it shares an allocation, and it never meets the host.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace
// RUN: not %t.sim without-kernel 2>&1 | FileCheck %s --check-prefix=STOP
// RUN: not %t.sim with false-range 2>&1 | FileCheck %s --check-prefix=RANGE
#include "data.h"

// CHECK-NOT: copy
// CHECK: run {{.*}}:[[@LINE+7]] on=cudasim
// CHECK-NEXT: copy {{.*}} array=extents
// CHECK-NEXT: run {{.*}}:[[@LINE+5]] on=cudasim grid={{[0-9,]+}} block=256,1,1{{$}}
// CHECK-NEXT: copy {{.*}} array=extents
// CHECK-NEXT: run {{.*}}:[[@LINE+3]] on=cudasim grid=1,1,1 block=1,1,1 why=guard
void histogram(int n, const int *bin, const double *weight, double *total) {
#pragma prange
  for (int i = 0; i < n; i++)
    total[bin[i]] += weight[i];
}

// STOP: device_memory.c:[[@LINE+3]]: error: 'x' is device memory, but the loop has no kernel
void precise(int n, double *x) {
#pragma prange
  for (int i = 0; i < n; i++)
    x[i] = (double)((long double)x[i] / 3);
}

// Once `next` is part of `bin`, no range that was measured beforehand holds for the host's `seen`.
// RANGE: device_memory.c:[[@LINE+3]]: warning: the extent of an array in host memory is not known
void follow(int n, const int *bin, int *next, int *seen) {
#pragma prange
  for (int i = 0; i < n; i++) {
    seen[bin[i]]++;
    next[i] = 100 + i;
  }
}

int main(int argc, char **argv) {
  static int bins[3000];
  static double weights[3009], totals[9];
  FILL(bins, 1); FILL(weights, 2);
  int *bin = on_device(bins, sizeof bins);
  double *weight = on_device(weights, sizeof weights), *total = on_device(totals, sizeof totals);
  if (argc > 2)
    follow(50, bin, bin + 1, bins);
  if (argc > 1)
    precise(9, total);
  histogram(3000, bin, weight, total);
  histogram(3000, bin, weight, weight + 3000);
  histogram(20, bin, weight + 2, weight);
  prange_copy_to_host(totals, total, sizeof totals);
  prange_copy_to_host(weights, weight, sizeof weights);
  SHOW(totals);
  SHOW(weights);
  prange_device_free(bin);
  prange_device_free(weight);
  prange_device_free(total);
}
