// Perfect nests are collapsed or cut into blocks; others keep their rows whole.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange %clang
#include "Inputs/check.h"

// CHECK: #0 collapsed with the loop over 'j'
long rows(int m, int n, const double *scale, double *a) {
  long count = 0;
#pragma prange
  for (int i = 0; i < m; i++) {
    double factor = scale[i];
    for (int j = n - 1; j >= 1; j -= 2) {
      a[i * n + j] = a[i * n + j] * factor + j;
      count += j;
    }
  }
  return count;
}

// The factor is an element of the row.
// CHECK: #1 vector lanes run the loop over 'j'
void normalise(int m, int n, double *a) {
#pragma prange
  for (int i = 0; i < m; i++) {
    double factor = a[i * n];
    for (int j = 0; j < n; j++)
      a[i * n + j] *= factor;
  }
}

// CHECK: #2 tiled with the loop over 'j'
void transpose(int m, int n, const double *a, double *b) {
#pragma prange
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      b[j * m + i] = a[i * n + j];
}

// CHECK: #3 tiled with the loop over 'j'
void asked(int m, int n, int side, double *a) {
#pragma prange tile(side, 2 * side)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += i - j;
}

// CHECK: #4 not done: 'tile' needs
void running(int m, int n, double *a) {
#pragma prange tile(4, 4)
  for (int i = 0; i < m; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] += a[i * n + j - 1];
}

int main(void) {
  const int shapes[][2] = {{1, 1031}, {2, 263}, {33, 65}, {130, 3}, {5, 1}, {0, 9}};
  for (int s = 0; s < 6; s++) {
    int m = shapes[s][0], n = shapes[s][1];
    double *a = ARRAY(double, m * n, -9, 9), *b = ARRAY(double, m * n, 0, 0);
    printf("%ld\n", rows(m, n, ARRAY(double, m, -3, 3), a));
    normalise(m, n, a);
    asked(m, n, 4 * s - 1, a);
    running(m, n, a);
    transpose(m, n, a, b);
    SHOW(b, m * n);
  }
}
