// A marked loop over the terms of many sums runs in register tiles too.
// RUN: %prange --diagnostics=4 %s | FileCheck %s --implicit-check-not='tiled into registers'
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"

// CHECK: #0 tiled into registers along 'i' and 'j'
void weighted_products(int samples, int m, int n, const double *w, const double *x, const double *y, double *sums) {
#pragma prange
  for (int k = 0; k < samples; k++) {
    double weight = w[k];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        sums[i * (n + 1) + j] += weight * x[k * m + i] * y[k * n + j];
  }
}

// Each iteration adds to other elements, so no tile can keep them.
void shifted(int samples, int n, const int *x, int *sums) {
#pragma prange
  for (int k = 0; k < samples; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        sums[(i + k % 2) * n + j] += x[k * n + i] * x[k * n + j];
}

// Neighbouring rows share their elements.
void overlapping(int samples, int n, const int *x, int *sums) {
#pragma prange
  for (int k = 0; k < samples; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        sums[i + j] += x[k * n + i] * x[k * n + j];
}

int main(void) {
  static const int shapes[][3] = {{0, 3, 3}, {1, 9, 33}, {5, 65, 130}, {130, 7, 17}, {900, 13, 35}, {300, 2, 1}, {131, 200, 263}};
  for (int at = 0; at < 7; at++) {
    int samples = shapes[at][0], m = shapes[at][1], n = shapes[at][2];
    double *sums = ARRAY(double, m * (n + 1) - 1, -9, 9), *x = ARRAY(double, samples * m, -9, 9);
    double *y = ARRAY(double, samples * n, -9, 9);
    weighted_products(samples, m, n, ARRAY(double, samples, -9, 9), x, y, sums);
    SHOW(sums, m * (n + 1) - 1);
    int *counts = ARRAY(int, (n + 1) * n, 0, 9), *z = ARRAY(int, samples * n, -9, 9);
    shifted(samples, n, z, counts);
    overlapping(samples, n, z, counts);
    SHOW(counts, (n + 1) * n);
  }
}
