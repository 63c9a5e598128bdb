// Lanes whose elements are not neighbours: fields, strides, index arrays, row pointers and private arrays.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"

struct point {
  float x, y, z;
  unsigned tag : 5;
};

static inline double polynomial(double x) {
  double p = 1;
  for (int k = 0; k < 12; k++)
    p = p * x - k;
  return p;
}

// CHECK: #0 vector lanes run this loop's iterations
void fields(int n, struct point *points, const int *index, const float *table, long stride) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float x = points[i].x + table[index[i]] + table[i * stride] + points[i].tag;
    for (int k = 0; k < 20; k++)
      x = x > 0 ? x - k : x + 2 * k;
    if (x != 5)
      points[i].z = x;
  }
}

// CHECK: #1 vector lanes run this loop's iterations
void rows(long n, double *const *row, const long *column, double *backwards) {
#pragma prange
  for (long i = 0; i < n; i++)
    backwards[n - 1 - i] = polynomial(row[i][column[i]]) + polynomial(row[i][0]);
}

// CHECK: #2 vector lanes run this loop's iterations
void recurrences(int n, int m, const double *x, double *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double *forward = malloc(m * sizeof *forward);
    int counts[4][3] = {0};
    forward[0] = x[i];
    for (int k = 1; k < m; k++) {
      forward[k] = (forward[k - 1] * 2 + k) / 2;
      counts[k % 4][k % 3] += forward[k] > 20;
    }
    double back = 0;
    for (const double *p = forward + m; p > forward; p--)
      back = (back * 4 - p[-1] * 8) / 4;
    y[i] = back + counts[i % 4][1];
    free(forward);
  }
}

// CHECK: #3 vector lanes run this loop's iterations
void streamed(int n, const float *x, float *y, double *z) {
#pragma prange
  for (int i = 0; i < n; i++) {
    y[i] = x[i] + 1;
    z[i] = x[i] * i;
  }
}

int main(void) {
  FOR_SIZES(n) {
    struct point *points = before_guard_page(n * sizeof *points);
    for (int i = 0; i < n; i++)
      points[i] = (struct point){next_random(40), 0, 77, next_random(32)};
    int *index = ARRAY(int, n, 0, 3 * n - 1);
    fields(n, points, index, ARRAY(float, 3 * n, -9, 9), 3);
    float *y = ARRAY(float, n, 0, 0);
    for (int i = 0; i < n; i++)
      y[i] = points[i].z + points[i].y;
    SHOW(y, n);

    double **row = before_guard_page(n * sizeof *row), *all = ARRAY(double, 5 * n, -3, 3), *z = ARRAY(double, n, 0, 0);
    for (int i = 0; i < n; i++)
      row[i] = all + 5 * next_random(n);
    rows(n, row, ARRAY(long, n, 0, 4), z);
    SHOW(z, n);
    recurrences(n, 19, all, z);
    SHOW(z, n);
    streamed(n, ARRAY(float, n, -9, 9), y, z);
    SHOW(y, n);
    SHOW(z, n);
  }
}
