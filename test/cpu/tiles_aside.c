// Stores beside a contraction do not cost it its tiles, unless the nest touches what they store.
// RUN: %prange --diagnostics=4 %s | FileCheck %s --implicit-check-not='tiled into registers'
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"

// CHECK: #0 tiled into registers
void similarities(int n, int length, const double *x, double c[n][n]) {
#pragma prange
  for (int i = 0; i < n; i++) {
    c[i][i] = i + 1;
    for (int j = i + 1; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < length; k++)
        sum += x[i * length + k] * x[j * length + k];
      c[i][j] = sum;
    }
  }
}

// The nest adds to the diagonal, so that must be set first.
void with_diagonal(int n, int length, const double *x, double c[n][n]) {
#pragma prange
  for (int i = 0; i < n; i++) {
    c[i][i] = i + 1;
    for (int j = i; j < n; j++)
      for (int k = 0; k < length; k++)
        c[i][j] += x[i * length + k] * x[j * length + k];
  }
}

int main(void) {
  FOR_SIZES(n) {
    double *x = ARRAY(double, 5 * n, -9, 9), *c = ARRAY(double, n * n, -9, 9);
    similarities(n, 5, x, (void *)c);
    SHOW(c, n * n);
    with_diagonal(n, 5, x, (void *)c);
    SHOW(c, n * n);
  }
}
