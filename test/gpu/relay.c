// A loop that only computes with the previous loop's result is launched before that result reaches the host.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: env PRANGE_MIN_WORK=0 PRANGE_SIM_FAULT=launch:2 %t.sim host 2> %t.err > %t.got && %t.serial host | diff - %t.got
// RUN: %prange --backend=cudasim --tune --diagnostics=4 %s -- -I%S/Inputs | FileCheck %s --check-prefix=REMARK
// REMARK: launched without waiting for the results of #0
#include "data.h"

// CHECK: run {{.*}}:[[@LINE+11]] on=cudasim
// CHECK-NOT: to=host
// CHECK: run {{.*}}:[[@LINE+14]] on=cudasim
// CHECK-NOT: to=host
// CHECK: run {{.*}}:[[@LINE+22]] on=cudasim
// CHECK-NEXT: to=host array=next bytes
// CHECK-NEXT: to=host array=sum bytes
double chain(int n, int steps, double *x, double *y) {
  double old = 3;
  for (int step = 0; step < steps; step++) { double sum = 1; int count = 0;
#pragma prange
    for (int i = 0; i < n; i++)
      sum += x[i], count += x[i] > 2;
    const double scale = floor(sum / (count + 1)) + old;
    int shift = count % 7, m = n - 1;
#pragma prange
    for (int i = 0; i < m; i++)
      y[i] = x[i] * scale + shift;
    double next = 0;
#pragma prange
    for (int i = 0; i < m; i++)
      next += y[i];
    double turn = fmod(next + old, 5);
    if (turn == 0) turn = shift;
    old = fmod(next, 11);
#pragma prange
    for (int i = 0; i < n; i++)
      x[i] = fmod(x[i] + scale, 9) + floor(sqrt(turn));
  }
  return old;
}

// The host needs the count to launch the second loop.
// CHECK: run {{.*}}:[[@LINE+6]] on=cudasim
// CHECK-NEXT: to=host array=count bytes
// CHECK: run {{.*}}:[[@LINE+7]] on=cudasim
void bounded(int n, const double *x, double *y) {
  int count = 0;
#pragma prange
  for (int i = 0; i < n; i++)
    count += x[i] > 4;
#pragma prange
  for (int i = 0; i < count; i++)
    y[i] += 1;
}

// The second loop may be empty or fail its guard, and then has its turn with the right values.
long shifted(int n, int m, const double *x, double *y) {
  double most = -1;
  long at = -1, total = 5;
#pragma prange
  for (int i = 0; i < n; i++)
    if (x[i] > most)
      most = x[i], at = i;
#pragma prange
  for (int i = 0; i < m; i++) {
    y[i] = x[i] + most + at;
    total += i;
  }
  return total + at;
}

// Only the host has a scan's total.
void after_scan(int n, const double *x, double *y) {
  double running = 0, squares = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    y[i] = running += x[i];
    squares += x[i] * x[i];
  }
#pragma prange
  for (int i = 1; i < n; i++)
    y[i] += running - squares;
}

int main(int argc, char **argv) {
  static double x[2000], y[2000];
  FILL(x, 1);
  printf("%g\n", chain(2000, 3, x, y));
  bounded(2000, x, y);
  printf("%ld\n", shifted(2000, 1000, x, y));
  printf("%ld\n", shifted(2000, 0, x, y));
  printf("%ld\n", shifted(2000, 50, x, x + 1));
  if (argc == 1) {
    after_scan(2000, x, y);
    double *far = on_device(x, sizeof x);
    printf("%ld\n", shifted(2000, 50, far, far + 1));
    prange_copy_to_host(x, far, sizeof x);
  }
  SHOW(x);
  SHOW(y);
}
