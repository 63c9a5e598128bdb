// What neighbouring iterations share stays in registers: strips of rows, and iterations that go through a loop together.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.remarks
// RUN: FileCheck %s --check-prefix=TRACE < %t.trace --implicit-check-not=on=openmp
#include "data.h"

// CHECK: each thread takes 4 rows
// TRACE: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} block=32,2,4
double heat(int n, const double u[n][n][n], double v[n][n][n]) { double change = 0;
#pragma prange
  for (int i = 1; i < n - 1; i++)
    for (int j = n - 2; j > 0; j--)
      for (int k = 1; k < n - 1; k++) {
        v[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + 2 * u[i][j + 1][k] + u[i][j][k + 1];
        for (int d = -1; d <= 1; d++)
          v[i][j][k] += u[i + d][j - d][k];
        change += v[i][j][k] - u[i][j][k];
      }
  return change;
}

// CHECK: each thread takes 8 rows
void widest(long n, long m, const float *u, float *v) {
#pragma prange
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < m - 1; j++) {
      float most = 0;
      for (int a = -1; a <= 1; a++)
        for (int b = -1; b <= 1; b++)
          most = fmaxf(most, u[(i + a) * m + j + b] * (a + 2));
      v[i * m + j] = most;
    }
}

// CHECK: each thread takes 4 rows
// TRACE: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} block=8,32,1
void transpose(int n, int m, const float *a, float *b) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

// CHECK: each thread takes 8 rows
void add_rows(int n, int m, const float *a, float *sums) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > 2)
        sums[j] += a[i * m + j];
}

// CHECK: several iterations go through their inner loop together
double pairs(int n, int m, const float *x, const float *y, float *pull) { double energy = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    float sum = pull[i]++;
    for (int j = 0; j < m; j++) {
      sum += fabsf(x[j] - x[i]) * y[j];
    }
    pull[i] += sum;
    energy += sum;
  }
  return energy;
}

// CHECK: several iterations go through their inner loop together
void nearest(int n, int count, int size, const float *x, const float *centres, float *label) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float best = INFINITY;
    int at = -1;
    for (int j = 0; j < count; j++) {
      float sum = 0;
      for (int k = 0; k < size; k++)
        sum += fabsf(x[i * size + k] - centres[j * size + k]);
      if (sum < best)
        best = sum, at = j;
    }
    label[i] = at;
  }
}

// Each centre sees what the one before has stored through the pointer.
void chained(int n, int count, int size, const float *x, const float *centres, float *last) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float even = 1, odd = 2, *own = i % 2 ? &odd : &even;
    for (int j = 0; j < count; j++) {
      float sum = 0;
      for (int k = 0; k < size; k++)
        sum += x[i * size + k] * centres[j * size + k] + even;
      *own = (int)sum % 5;
    }
    last[i] = even + odd;
  }
}

// Nothing is shared here.
// CHECK-NOT: each thread takes
void twice(int n, int m, const float *a, float *b) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = 2 * a[i * m + j];
}

int main(void) {
  static double u[21 * 21 * 21], v[21 * 21 * 21];
  static float a[300000], b[20000], c[20000];
  FILL(u, 1); FILL(a, 2); FILL(c, 3);
  printf("%g\n", heat(21, (void *)u, (void *)v));
  SHOW(v);
  int shapes[][2] = {{131, 70}, {5, 99}, {99, 5}};
  for (int i = 0; i < 3; i++) {
    widest(shapes[i][0], shapes[i][1], a, b); SHOW(b);
    transpose(shapes[i][1], shapes[i][0], a, b); SHOW(b);
    add_rows(shapes[i][0], shapes[i][1], a, b); SHOW(b);
    nearest(shapes[i][0], shapes[i][1], 3, a, c, b); SHOW(b);
  }
  nearest(2100, 3, 130, a, c, b); SHOW(b);
  printf("%.17g\n", pairs(2051, 40, a, c, b) + pairs(50, 41, a, c, b)); SHOW(b);
  chained(50, 19, 12, a, c, b); SHOW(b);
  twice(20, 30, a, b); SHOW(b);
}
