// Accumulations in lanes, of the marked loop and of inner ones, with ties and NaN as in the serial loop.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"
#include <math.h>

// CHECK: #0 vector lanes run this loop's iterations
void folds(int n, const float *x, const int *k) {
  double sum = 3;
  float most = -7, least = NAN;
  unsigned product = 3, bits = 0;
  signed char small = 100;
#pragma prange
  for (int i = 0; i < n; i++) {
    sum += x[i] * x[i];
    if (x[i] / x[i] * x[i] > most)
      most = x[i] / x[i] * x[i];
    least = fminf(least, x[i] / x[i] * x[i]);
    product *= 2 * k[i] + 1;
    bits ^= k[i] << i % 8;
    small += k[i];
  }
  printf("%g %g %g %u %u %d\n", sum, most, least != least ? -99 : least, product, bits, small);
}

// CHECK: #1 vector lanes run this loop's iterations
void positions(int n, const float *x) {
  float best = 50;
  int first = -1, last = -1;
#pragma prange
  for (int i = 0; i < n; i++) {
    if (x[i] < best) {
      best = x[i];
      first = i;
    }
    if (x[i] == 2)
      last = i;
  }
  printf("%g %d %d\n", best, first, last);
}

// CHECK: #2 vector lanes run this loop's iterations
long search(long n, const int *k, int key) {
#pragma prange
  for (long i = 0; i < n; i++)
    if (k[i] == key)
      return i;
  return -1;
}

// CHECK: #3 vector lanes run the loop over 'j'
void row_folds(int rows, int n, const float *x, float *y) {
#pragma prange
  for (int r = 0; r < rows; r++) {
    float most = x[0], sum = 0;
    int j;
    for (j = r; j < n; j++) {
      if (x[j] > most)
        most = x[j];
      sum += x[j] * (r - j);
    }
    y[r] = sum + most + j;
  }
}

// A NaN wipes out all that came before it.
// CHECK: #4 vector lanes run this loop's iterations
void restarting(int rows, int n, const float *x, float *y) {
#pragma prange
  for (int r = 0; r < rows; r++) {
    float most = -99;
    for (int j = 0; j < n; j++) {
      float value = (x[j] - r) / (x[j] - r) * x[j];
      most = most > value ? most : value;
    }
    y[r] = most != most ? 77 : most;
  }
}

void in_memory(int rows, int n, const float *a, const float *x, float *y, float *columns) {
#pragma prange
  for (int r = 0; r < rows; r++)
    for (int j = 0; j < n; j++) {
      y[r] += a[r * n + j] * x[j];
      columns[j] += a[r * n + j];
    }
}

int main(void) {
  FOR_SIZES(n) {
    float *x = ARRAY(float, n + 1, -9, 9), *y = ARRAY(float, 12, 0, 9), *columns = ARRAY(float, n, 0, 9);
    int *k = ARRAY(int, n, 0, 99);
    folds(n, x + 1, k);
    positions(n, x + 1);
    printf("%ld %ld %ld\n", search(n, k, 7), search(n, k, n ? k[n - 1] : 0), search(n, k, -1));
    row_folds(12, n + 1, x, y);
    SHOW(y, 12);
    restarting(12, n, x + 1, y);
    SHOW(y, 12);
    in_memory(12, n, ARRAY(float, 12 * n, -9, 9), x + 1, y, columns);
    SHOW(y, 12);
    SHOW(columns, n);
  }
}
