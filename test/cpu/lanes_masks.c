// Lanes that part ways: nothing that a lane skips may trap, store or count.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"
#include <assert.h>

// CHECK: #0 vector lanes run this loop's iterations
void branches(int n, const float *x, float *y, float *z) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float t = x[i];
    if (t == 3)
      continue;
    if (t > 0) {
      t *= 2;
      if (t > 10)
        z[i] = t;
    } else if (t < -4 || t == -1) {
      t = -t;
    } else {
      z[i] += 1;
    }
    y[i] = t;
  }
}

// CHECK: #1 vector lanes run this loop's iterations
void neighbours(int n, const double *x, const double *absent, int zero, double *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double right = i + 1 < n ? x[i + 1] : 0, left = i > 0 && x[i - 1] > 0 ? x[i - 1] : 1;
    y[i] = left * right + (x[i] > 99 ? *absent : 2);
    if (x[i] > 99)
      y[i] += 7 / zero;
  }
}

// CHECK: #2 vector lanes run this loop's iterations
void quotients(int n, const int *a, const int *b, int *q) {
#pragma prange
  for (int i = 0; i < n; i++) {
    assert(a[i] > -1000);
    int t = a[i] * a[i] / 7 + a[i] % 5 + (a[i] * 3 >> 1) / 3;
    q[i] = b[i] != 0 && a[i] > 90 ? t / b[i] : t;
  }
}

static int escape_time(double x, int limit) {
  int count = 0;
  while (count < limit && x * x < 1e6) {
    x = 2 * x + x * x * 0 + 1;
    count++;
  }
  return count;
}

// CHECK: #3 vector lanes run this loop's iterations
void open_loops(int n, const double *x, int *steps) {
#pragma prange
  for (int i = 0; i < n; i++)
    steps[i] = escape_time(x[i], 8);
}

void exits(int n, int m, const float *x, const float *keys, int *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int total = 0, j, k = -1;
    float mine = x[i];
    for (j = 0; j < m; j++) {
      if (keys[j] == mine)
        continue;
      for (k = 0; k < j; k++) {
        float product = keys[k] * mine * mine * mine + keys[j] * keys[k] * mine;
        if (product > 900)
          break;
        if (product < -1200)
          goto done;
        total = total * 3 % 1000 + (product > 0);
      }
      if (total > 990)
        break;
    }
    total += 5000;
  done:
    out[i] = total + 10000 * j + 1000000 * k;
  }
}

int main(void) {
  FOR_SIZES(n) {
    float *x = ARRAY(float, n, -9, 9), *y = ARRAY(float, n, 0, 9), *z = ARRAY(float, n, 0, 9);
    branches(n, x, y, z);
    SHOW(y, n);
    SHOW(z, n);
    double *u = ARRAY(double, n, -50, 50), *v = ARRAY(double, n, 0, 9);
    neighbours(n, u, NULL, 0, v);
    SHOW(v, n);
    int *q = ARRAY(int, n, 0, 9), *a = ARRAY(int, n, -99, 99);
    quotients(n, a, ARRAY(int, n, -2, 2), q);
    SHOW(q, n);
    open_loops(n, u, q);
    SHOW(q, n);
    exits(n, 13, x, ARRAY(float, 13, -9, 9), q);
    SHOW(q, n);
  }
}
