// Contractions get register tiles in any loop order, and look-alikes do not.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange %clang
#include "Inputs/check.h"

// CHECK: #0 tiled into registers along 'i' and 'j'
void textbook(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma prange
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = 2 * c[i * n + j] + sum;
    }
}

// CHECK: #1 tiled into registers along 'i' and 'j'
void by_rows(int m, int n, int depth, const double *a, const double *b, double *c) {
#pragma prange
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] *= 3;
    for (int k = 0; k < depth; k++) {
      double factor = a[k * m + i];
      for (int j = 0; j < n; j++)
        c[i * n + j] += factor * b[j * depth + k];
    }
  }
}

// CHECK: #2 tiled into registers along 'i' and 'j'
void shortest(long batches, long m, long n, long depth, const int *a, const int *b, int *c) {
#pragma prange
  for (long batch = 0; batch < batches; batch++)
    for (long i = 0; i < m; i++)
      for (long j = n - 1; j >= 0; j--) {
        int best = 99;
        for (long k = 0; k < depth; k++) {
          int length = a[i * depth + k] + b[(batch * depth + k) * n + j];
          best = length < best ? length : best;
        }
        c[(batch * m + i) * n + j] = best;
      }
}

// CHECK: #3 tiled into registers along 'f' and 'x'
void convolve(int filters, int depth, int height, int width, const float image[depth][height + 2][width + 2],
              const float bank[filters][depth][3][3], float out[filters][height][width]) {
#pragma prange
  for (int f = 0; f < filters; f++)
    for (int c = 0; c < depth; c++)
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
          for (int v = 0; v < 3; v++)
            for (int u = 0; u < 3; u++)
              out[f][y][x] += image[c][y + v][x + u] * bank[f][c][v][u];
}

// Each step reads an element of the row that earlier steps wrote.
// CHECK-NOT: #4 tiled
// CHECK: #4 vector lanes run the loop over 'j'
void substitution(int m, int n, const float *b, float *c) {
#pragma prange
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n && k < 5; k++) {
      float pivot = c[i * n + k];
      for (int j = 0; j < n; j++)
        c[i * n + j] += pivot * b[j];
    }
}

// Each step writes other elements.
// CHECK-NOT: #5 tiled
// CHECK: #5 vector lanes run the loop over 'j'
void sliding(int m, int n, const float *a, const float *b, float *c) {
#pragma prange
  for (int i = 0; i < m; i++)
    for (int k = 0; k < 4; k++)
      for (int j = 0; j < n; j++)
        c[i * (n + 3) + j + k] += a[i * 4 + k] * b[k * n + j];
}

int main(void) {
  const int shapes[][3] = {{13, 64, 9}, {25, 131, 17}, {12, 33, 4}, {7, 17, 5}, {1, 70, 8}, {31, 3, 6}, {14, 50, 0}, {40, 263, 5}};
  for (int s = 0; s < 8; s++) {
    int m = shapes[s][0], n = shapes[s][1], depth = shapes[s][2];
    float *a = ARRAY(float, m * depth, -5, 5), *b = ARRAY(float, depth * n, -5, 5), *c = ARRAY(float, m * n, -5, 5);
    textbook(m, n, depth, a, b, c);
    SHOW(c, m * n);
    substitution(m, n, ARRAY(float, n, -1, 1), c);
    SHOW(c, m * n);
    double *p = ARRAY(double, m * depth, -5, 5), *q = ARRAY(double, depth * n, -5, 5), *r = ARRAY(double, m * n, -5, 5);
    by_rows(m, n, depth, p, q, r);
    SHOW(r, m * n);
    int *from = ARRAY(int, m * depth, 0, 60), *to = ARRAY(int, 2 * depth * n, 0, 60), *best = ARRAY(int, 2 * m * n, 0, 0);
    shortest(2, m, n, depth, from, to, best);
    SHOW(best, 2 * m * n);
    float *image = ARRAY(float, depth * 5 * (n + 2), -5, 5), *bank = ARRAY(float, m * depth * 9, -5, 5);
    float *out = ARRAY(float, m * 3 * n, -5, 5);
    if (depth)
      convolve(m, depth, 3, n, (void *)image, (void *)bank, (void *)out);
    SHOW(out, m * 3 * n);
    float *taps = ARRAY(float, m * 4, -5, 5), *wide = ARRAY(float, m * (n + 3), -5, 5);
    sliding(m, n, taps, ARRAY(float, 4 * n, -5, 5), wide);
    SHOW(wide, m * (n + 3));
  }
}
