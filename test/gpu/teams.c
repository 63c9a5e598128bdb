// Inner loops become axes of the grid, or are shared by a team of threads, whose size suits their length.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace
#include "data.h"

// CHECK: run {{.*}}:[[@LINE+5]] on=cudasim grid={{[0-9,]+}} block=256,1,1{{$}}
// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim {{.*}} team=8{{$}}
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} block=128,1,1 team=128{{$}}
void sum_in_memory(int rows, int columns, const double *a, const double *x, double *y) {
#pragma prange
  for (int i = 0; i < rows; i++) {
    y[i] = 1;
    for (int j = 0; j < columns; j++)
      y[i] += a[i * columns + j] * x[j];
  }
}

// This maximum starts afresh after a NaN.
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} team=
void below_largest(int rows, int columns, const double *a, double *y) {
#pragma prange
  for (int i = 0; i < rows; i++) {
    double largest = 0, sum = 0;
    for (int j = 0; j < columns; j++) {
      largest = largest > a[i * columns + j] ? largest : a[i * columns + j];
      sum += j;
    }
    y[i] = largest + sum;
  }
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} block=32,8,1
void image_histogram(int rows, int columns, const int *pixels, int *counts) {
#pragma prange
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      counts[pixels[i * columns + j]]++;
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} team=
void pair_histogram(int n, const int *x, double *weights) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      weights[x[i] + x[j]] += 0.5;
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} block=16,4,1
void with_block(int rows, int columns, const int *pixels, int *out) {
#pragma prange block(16, 4)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[j * rows + i] = pixels[i * columns + j];
}

// Every step assigns the position, also those that find nothing larger.
void first_largest(int rows, int columns, const int *pixels, int *out) {
#pragma prange
  for (int i = 0; i < rows; i++) {
    int best = -1, at = -1;
    for (int j = 0; j < columns; j++) {
      int next = at;
      if (pixels[i * columns + j] > best)
        best = pixels[i * columns + j], next = j;
      at = next;
    }
    out[i] = at;
  }
}

int main(void) {
  static double a[20000], x[1000], y[1000];
  static int pixels[20000], counts[9], out[20000];
  FILL(a, 1); FILL(x, 2); FILL(pixels, 3);
  int shapes[][2] = {{900, 3}, {300, 50}, {19, 1000}, {7, 0}};
  for (int i = 0; i < 4; i++) {
    sum_in_memory(shapes[i][0], shapes[i][1], a, x, y);
    SHOW(y);
  }
  a[3 * 200 + 198] = a[5 * 200] = NAN;
  below_largest(40, 200, a, y);
  SHOW(y);
  image_histogram(61, 301, pixels, counts);
  SHOW(counts);
  pair_histogram(150, pixels, y);
  SHOW(y);
  with_block(61, 301, pixels, out);
  SHOW(out);
  first_largest(9, 999, pixels, out);
  SHOW(out);
}
