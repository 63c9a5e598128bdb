// Contractions over half a square are tiled, and touch nothing outside it.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"

// CHECK: #0 tiled into registers along 'i' and 'j'
void lower(int n, int depth, const double *a, double *c) {
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      c[i * n + j] *= 2;
    for (int k = 0; k < depth; k++)
      for (int j = 0; j <= i; j++)
        c[i * n + j] += 3 * a[i * depth + k] * a[j * depth + k];
  }
}

// The last rows are empty, and `a` ends before them.
// CHECK: #1 tiled into registers along 'i' and 'j'
void upper(int rows, int n, int depth, const float *a, const float *b, float *c) {
#pragma prange
  for (int i = 0; i < rows; i++)
    for (int j = i + 2; j < n; j++) {
      float sum = c[i * n + j];
      for (int k = 0; k < depth; k++)
        sum += (a[i * depth + k] - b[k * n + j]) * (a[i * depth + k] - b[k * n + j]);
      c[i * n + j] = sum;
    }
}

// The first rows are empty, and `a` runs backwards from before them.
// CHECK: #2 tiled into registers along 'i' and 'j'
void late(int n, int depth, const int *a, const int *b, int *c) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 3; j < i; j++) {
      int sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[(n - 1 - i) * depth + k] * b[j * depth + k];
      c[i * n + j] = sum;
    }
}

int main(void) {
  FOR_SIZES(n) {
    if (n < 4 || n > 300)
      continue;
    double *c = ARRAY(double, n * n, -9, 9);
    lower(n, 5, ARRAY(double, 5 * n, -9, 9), c);
    SHOW(c, n * n);
    float *d = ARRAY(float, (n - 2) * n, -9, 9);
    upper(n + 3, n, 6, ARRAY(float, 6 * (n - 2), -9, 9), ARRAY(float, 6 * n, -9, 9), d);
    SHOW(d, (n - 2) * n);
    int *e = ARRAY(int, n * n - 1, -9, 9);
    late(n, 4, ARRAY(int, 4 * (n - 4), -9, 9), ARRAY(int, 4 * (n - 1), -9, 9), e);
    SHOW(e, n * n - 1);
  }
}
