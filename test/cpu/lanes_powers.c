// Small powers and roundings need no library in lanes, and treat zeros, infinities and negative bases as it does.
// RUN: %prange %s -o %t.c && FileCheck %s < %t.omp.c
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
#include "Inputs/check.h"
#include <math.h>

static long kind(double y) { return y != y ? 1 : isfinite(y) ? lround(y * 64) : y > 0 ? 2 : 3; }

// CHECK: loop0_main_avx512(
// CHECK-NOT: prange_pow
// CHECK: loop1_main_avx512(
// CHECK: prange_pow
void small(int n, const double *x, long *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = kind(pow(x[i], 1.5)) + 5 * kind(pow(x[i], -0.5)) + 25 * kind(pow(x[i], -3)) + lrint(nearbyint(i * 0.5)) +
           125 * (pow(x[i] * 1e155, -2) > 0) + 250 * (pow(x[i] * 1e103, -3) > 0);
}

void other(int n, const double *x, long *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = kind(pow(x[i], 0.25)) + kind(pow(x[i], 7));
}

int main(void) {
  const double bases[] = {0, -0.0, INFINITY, -INFINITY, NAN, -2, 3, 4, 0.25, 9, 1};
  FOR_SIZES(n) {
    double *x = ARRAY(double, n, 0, 10);
    long *y = ARRAY(long, n, 0, 0);
    for (int i = 0; i < n; i++)
      x[i] = bases[(int)x[i]];
    small(n, x, y);
    SHOW(y, n);
    other(n, x, y);
    SHOW(y, n);
  }
}
