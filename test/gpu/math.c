// The exp of loops over pairs keeps within 2 ulp of the C library's, from the denormals to infinity.
// RUN: %{build} && %{compare}
// RUN: grep 'on=cudasim' %t.trace
// RUN: %prange --backend=cudasim %s -o %t.c -- -I%S/Inputs && grep 'prange::straight_exp' %t.cu
#include "data.h"

enum { N = 40000 };

int main(void) {
  static double x[N] = {NAN, INFINITY, -INFINITY, 1e300, -1e300, 1023.9, -1023.9, -0.0, 709.78, 709.79, -745.13, -745.14};
  static double y[N];
  for (int i = 12; i < N; i++)
    x[i] = (i - N / 2) * (i % 2 ? 0.0381 : 1e-4);
#pragma prange
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 9; j++)
      y[i] += j == i % 9 ? exp(x[i]) : 0;
  for (int i = 0; i < N; i++) {
    double want = exp(x[i]), ulp = nextafter(want, INFINITY) - want;
    if (isnan(want) ? !isnan(y[i]) : y[i] != want && !(fabs(y[i] - want) <= 2 * ulp))
      printf("exp(%a) = %a\n", x[i], y[i]);
  }
}
