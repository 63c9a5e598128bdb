// Complex numbers run in lanes as their parts, and infinities still behave as in C.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: %prange --fp=strict --diagnostics=4 %s | FileCheck %s --check-prefix=STRICT
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"
#include <complex.h>
#include <math.h>

// CHECK: #0 vector lanes run this loop's iterations
// STRICT: #0 not done: no vector lanes for this loop: it computes with complex numbers
void escape(int n, double complex c, int *steps) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double complex z = i % 5 - 2 + (i % 3 - 1) * I;
    int k = 0;
    for (; k < 5 && cabs(z) < 40.5; k++)
      z = z * z + c;
    steps[i] = k;
  }
}

// CHECK: #1 vector lanes run this loop's iterations
double complex dot(int n, const double complex *x, const double complex *y) {
  double complex sum = 1;
#pragma prange
  for (int i = 0; i < n; i++)
    sum += conj(x[i]) * y[i];
  return sum;
}

void mixed(int n, float complex *x, const float complex *y, const float *r) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float complex z = r[i] - x[i] * y[i];
    x[i] = (cimagf(z) > 0 ? -z : z / 2) + r[i] * I + z / (r[i] > 0 ? 2 * I : 4);
  }
}

// CHECK: #3 vector lanes run this loop's iterations
void turn(int n, const double *quarters, double complex *z) {
#pragma prange
  for (int i = 0; i < n; i++)
    z[i] = 8 * cexp(quarters[i] * M_PI_2 * I) + (0.03125 + 0.03125 * I);
}

void extremes(int n, const double complex *x, const double complex *y, int *kind) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double complex z = x[i] * y[i];
    kind[i] = (isinf(creal(z)) != 0) + 2 * (cabs(y[i] * 1e300) < 1e305) + 4 * (cabs(y[i] * 1e-300) > 0);
    kind[i] += 8 * (cabs(1e300 / (y[i] * 1e300) - 1 / y[i]) < 1e-9) + 16 * (cabs(y[i] / x[i]) == 0);
  }
}

// The load would have to be made before the test that protects it.
// CHECK: #5 not done: no vector lanes for this loop: its complex numbers cannot be split
void guarded(int n, int m, const float complex *x, float complex *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = i < m ? x[i] * x[i] : 0;
}

int main(void) {
  FOR_SIZES(n) {
    int *steps = ARRAY(int, n, 0, 0);
    escape(n, -1 + I, steps);
    SHOW(steps, n);
    double *x = ARRAY(double, 2 * n, -9, 9), *y = ARRAY(double, 2 * n, -9, 9);
    double complex sum = dot(n, (double complex *)x, (double complex *)y);
    printf("%g %g\n", creal(sum), cimag(sum));
    float *a = ARRAY(float, 2 * n, -9, 9), *b = ARRAY(float, 2 * n, -9, 9);
    mixed(n, (float complex *)a, (float complex *)b, ARRAY(float, n, -9, 9));
    SHOW(a, 2 * n);
    guarded(n, n / 2, (float complex *)ARRAY(float, n / 2 * 2, -9, 9), (float complex *)b);
    SHOW(b, 2 * n);
    for (int i = 0; i < n; i += 7)
      x[2 * i] = x[2 * i + 1] = INFINITY;
    extremes(n, (double complex *)x, (double complex *)y, steps);
    SHOW(steps, n);
    turn(n, ARRAY(double, n, -9, 9), (double complex *)y);
    SHOW(y, 2 * n);
  }
}
