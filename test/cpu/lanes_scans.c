// Scans, filters and extremes that restart at a NaN run in lanes, and give what the serial loop does.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"
#include <math.h>

// CHECK: #0 vector lanes run this loop's iterations
void totals(int n, const float *x, double *before, double *after) {
  double sum = 5;
#pragma prange
  for (int i = 0; i < n; i++) {
    before[i] = sum;
    if (x[i] != 2)
      sum += x[i];
    sum -= 1;
    after[i] = sum;
  }
  printf("%g\n", sum);
}

void records(int n, const int *k, int *most, unsigned char *parity) {
  int best = -3;
  unsigned char bits = 9;
#pragma prange
  for (int i = n - 1; i >= 0; i--) {
    best = k[i] > best ? k[i] : best;
    bits ^= k[i];
    if (k[i] == 1)
      continue;
    most[i] = best;
    parity[i] = bits;
  }
}

// CHECK: #2 vector lanes run this loop's iterations
int filter(int n, const float *x, float *kept) {
  int count = 0;
#pragma prange
  for (int i = 0; i < n; i++)
    if (x[i] < 0)
      kept[count++] = x[i];
  return count;
}

// CHECK: #3 vector lanes run this loop's iterations
float largest(int n, const float *x, float *y) {
  float most = -50, sum = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    most = most > x[i] ? most : x[i];
    y[i] = x[i] != x[i] ? 1 : 2 * x[i];
    sum += y[i];
  }
  return (most != most ? 77 : most) + 1000 * sum;
}

// CHECK: #4 vector lanes run the loop over 'j'
void row_least(int rows, int n, const float *x, float start, float *y) {
#pragma prange
  for (int r = 0; r < rows; r++) {
    float least = start;
    for (int j = 0; j < n; j++)
      least = least < x[r * n + j] ? least : x[r * n + j];
    y[r] = least != least ? 77 : least;
  }
}

// CHECK: #5 vector lanes run the loop over 'j'
float table_largest(int rows, int n, const float *x) {
  float most = 0;
#pragma prange
  for (int r = 0; r < rows; r++)
    for (int j = 0; j < n; j++)
      most = most > x[r * n + j] ? most : x[r * n + j];
  return most != most ? 77 : most;
}

// CHECK: #6 not done: no vector lanes for this loop: after a NaN it would have to run again
float doubled(int n, float *x) {
  float most = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    most = most > x[i] ? most : x[i];
    x[i] *= 2;
  }
  return most != most ? 77 : most;
}

static void extremes(int n, int nan_at) {
  float *x = ARRAY(float, 3 * n, -900, 900), *y = ARRAY(float, 3 * n + 3, 0, 0);
  if (nan_at >= 0 && nan_at < 3 * n)
    x[nan_at] = NAN;
  printf("%.0f %g\n", largest(n, x, y), table_largest(3, n, x));
  row_least(3, n, x, 0, y);
  SHOW(y, 3);
  row_least(3, n, x, NAN, y);
  SHOW(y, 3);
  printf("%g ", doubled(n, x));
  printf("%.0f\n", largest(n, x, x));
}

int main(void) {
  FOR_SIZES(n) {
    float *x = ARRAY(float, n, -5, 5), *kept = ARRAY(float, n, 0, 0);
    double *before = ARRAY(double, n, 0, 0), *after = ARRAY(double, n, 0, 0);
    int *k = ARRAY(int, n, -9, 200), *most = ARRAY(int, n, 0, 0);
    unsigned char *parity = ARRAY(unsigned char, n, 0, 0);
    totals(n, x, before, after);
    SHOW(before, n);
    SHOW(after, n);
    records(n, k, most, parity);
    SHOW(most, n);
    SHOW(parity, n);
    printf("%d\n", filter(n, x, kept));
    SHOW(kept, n);
    extremes(n, -1);
    extremes(n, n - 1);
    extremes(n, n - 3);
    extremes(n, 3 * n - 2);
  }
}
