// The parallel loops of a time loop run several steps together, unless something in between could tell.
// RUN: %prange --diagnostics=4 %s | FileCheck %s --implicit-check-not='tiled across'
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
#include "Inputs/check.h"

// CHECK: #0 tiled across the steps
void swapped(int m, int n, int steps, unsigned *now, unsigned *next) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    for (int i = 1; i < m - 2; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = now[(i - 1) * n + j] * 3 + now[(i + 2) * n + j + 1] + now[i * n + j - 1] + step;
    unsigned *held = now;
    now = next;
    next = held;
  }
}

// The loops have different ranges, and `gain` may lie in an array that they write.
// CHECK: #1 tiled across the steps
// CHECK: #2 tiled across the steps
// CHECK: #3 tiled across the steps
void staggered(int n, int steps, const double *gain, double *e, double *h, double *probe) {
  while (steps-- > 0) {
#pragma prange
    for (int i = 1; i < n; i++)
      e[i] = (int)(e[i] + h[i] - h[i - 1]) % 1000;
#pragma prange
    for (int i = 0; i < n - 3; i++)
      h[i] = (int)(h[i] + *gain * e[i + 3]) % 1000;
    if (steps % 5 == 0) {
#pragma prange
      for (int i = 0; i < n / 2; i++)
        probe[i] += h[2 * i];
    }
  }
}

// Each row needs the whole of the step before.
// CHECK: #4 tiled across the steps
void powers(int n, int steps, const unsigned *a, unsigned *x, unsigned *y) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    for (int i = 0; i < n; i++) {
      unsigned sum = 0;
      for (int j = 0; j < n; j++)
        sum += a[i + j] * x[j];
      y[i] = sum;
    }
    unsigned *held = x;
    x = y;
    y = held;
  }
}

void watched(int n, int steps, unsigned *x) {
  for (int step = 0; step < steps && x[0] % 7; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      x[i] += 2;
  }
}

void left_early(int n, unsigned *x) {
  for (int step = 0;; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      x[i] *= 3;
    if (step == 4)
      return;
  }
}

// Rows this long are cut into strips of columns.
// CHECK: #7 tiled across the steps
// CHECK: #8 tiled across the steps
void volume(int l, int m, int n, int steps, unsigned a[l][m][n], unsigned b[l][m][n]) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    for (int i = 1; i < l; i++)
      for (int j = 2; j < m - 1; j++)
        for (int k = 1; k < n; k++)
          b[i][j][k] = a[i - 1][j + 1][k] + 3 * a[i][j - 2][k - 1];
#pragma prange
    for (int i = 0; i < l - 1; i++)
      for (int j = 0; j < m - 1; j++)
        for (int k = 0; k < n; k++)
          a[i][j][k] += b[i + 1][j + 1][k];
  }
}

static void long_rows(void) {
  enum { SIZE = 40 * 9000 };
  unsigned *a = ARRAY(unsigned, SIZE, 1, 99), *b = ARRAY(unsigned, SIZE, 1, 99);
  swapped(40, 9000, 11, a, b);
  volume(40, 300, 30, 5, (void *)a, (void *)b);
  SHOW(a, SIZE);
  SHOW(b, SIZE);
}

int main(void) {
  long_rows();
  FOR_SIZES(n) {
    unsigned *a = ARRAY(unsigned, 300 * n + 1, 1, 99), *b = ARRAY(unsigned, 300 * n + 1, 1, 99);
    swapped(n, 300, 9, a, b);
    swapped(300, n, 70, b, a);
    swapped(n, 30, 3, a, a + (n > 0));
    powers(n, 3, a, b, b + n);
    watched(n, 9, a);
    left_early(n, b);
    SHOW(a, 300 * n);
    SHOW(b, 300 * n);
    int length = 20 * n + 1;
    double *e = ARRAY(double, length, -9, 9), *h = ARRAY(double, length, -9, 9), *probe = ARRAY(double, length, 0, 0);
    staggered(length, 23, &(double){2}, e, h, probe);
    staggered(length, 4, e + n, e, h, probe);
    SHOW(e, length);
    SHOW(h, length);
    SHOW(probe, length);
  }
}
