// A scan takes one kernel, and so does a filter into device memory of its own. Other filters count first.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not=on=openmp
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// REMARK-COUNT-3: the scan takes one pass{{$}}
// REMARK: the scan takes one pass if its output is device memory
#include "data.h"

// CHECK: to=device array=x
// CHECK-NEXT: run {{.*}}:[[@LINE+4]] on=cudasim grid=3,1,1
// CHECK-NEXT: to=host array=sum
double running_sum(long n, double sum, const double *x, double *total) {
#pragma prange
  for (long i = 0; i < n; i++) {
    total[i] = sum;
    sum += x[i];
  }
  return sum;
}

void offsets(int n, int *counts) {
#pragma prange
  for (int i = 1; i < n; i++)
    counts[i] += counts[i - 1];
}

// Its merge depends on the order.
void highest_so_far(int n, const double *x, double *out) {
  double most = 3;
#pragma prange
  for (int i = n - 1; i >= 0; i--) {
    most = most > x[i] ? most : x[i];
    out[i] = most == most ? most : -1;
  }
}

// CHECK: to=host array=count
// CHECK: run {{.*}}:[[@LINE+8]] on=cudasim
// CHECK: to=host array=kept
// CHECK-NEXT: run {{.*}}:[[@LINE+6]] on=cudasim
// CHECK-NEXT: to=host array=count
// CHECK-NEXT: to=host array=count
// CHECK-NEXT: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} why=guard
long keep_small(long n, long count, const int *x, int *kept) {
#pragma prange
  for (long i = 0; i < n; i++)
    if (x[i] % 9 < 4)
      kept[count++] = x[i];
  return count;
}

int main(void) {
  static double x[4500], y[4500];
  static int counts[4500], kept[4500];
  FILL(x, 1); FILL(counts, 2);
  printf("%g\n", running_sum(4321, 7, x, y));
  SHOW(y);
  offsets(4500, counts);
  SHOW(counts);
  x[70] = x[3000] = NAN;
  x[3100] = 99;
  highest_so_far(4500, x, y);
  SHOW(y);
  printf("%ld\n", keep_small(4400, 5, counts, kept));
  SHOW(kept);
  int *from = on_device(counts, sizeof counts), *to = on_device(kept, sizeof kept);
  printf("%ld\n", keep_small(4499, 1, from, to));
  printf("%ld\n", keep_small(200, 0, to, to));
  prange_copy_to_host(kept, to, sizeof kept);
  SHOW(kept);
}
