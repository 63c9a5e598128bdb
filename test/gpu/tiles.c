// Sums over two arrays are tiled however they are written, with ragged edges and unaligned rows; others are not.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.remarks
// RUN: FileCheck %s --check-prefix=TRACE < %t.trace
#include "data.h"

// CHECK-LABEL: ==== scaled
// CHECK: the next inner nest has a kernel of its own
// CHECK: is tiled through shared memory
// TRACE: run {{.*}}:[[@LINE+5]] on=cudasim grid={{.*}} block=32,8,1
// TRACE-NEXT: run {{.*}}:[[@LINE+4]] on=cudasim grid={{.*}} block={{128|256}},1,1
void scaled(int m, int n, int depth, double alpha, const double *a, const double *b, double *c) {
  int i, j, k;
#pragma prange
  for (i = 0; i < m; i++) {
    for (j = 0; j < n; j++)
      c[i * n + j] *= 3;
    for (k = 0; k < depth; k++)
      for (j = 0; j < n; j++)
        c[i * n + j] -= alpha * a[i * depth + k] * b[k * n + j];
  }
}

// CHECK-LABEL: ==== batched
// CHECK: is tiled through shared memory
// TRACE: run {{.*}}:[[@LINE+3]] on=cudasim grid={{[0-9]+}},3,1
void batched(int count, int n, const float a[count][n][n], const float b[count][n][n], float c[count][n][n]) {
#pragma prange
  for (int t = 0; t < count; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        c[t][i][j] = t;
        for (int k = 0; k < n; k++)
          c[t][i][j] += a[t][k][i] * b[t][k][j];
      }
}

// Padding would add 1 for each step.
// CHECK-LABEL: ==== distances
// CHECK: is tiled through shared memory
void distances(int m, int n, int depth, const signed char *a, const int *b, int *c) {
#pragma prange
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < depth; k++) {
        int gap = a[i * depth + k] - b[j * depth + k];
        sum += gap * gap + 1;
      }
      c[i * n + j] = sum > 200 ? sum : 0;
    }
}

// CHECK-LABEL: ==== convolve
// CHECK: is tiled through shared memory
void convolve(int channels, int filters, int n, const float *in, const float *weights, float *out) {
#pragma prange
  for (int y = 0; y < n - 2; y++)
    for (int x = 0; x < n - 2; x++)
      for (int f = 0; f < filters; f++) {
        float sum = 0;
        for (int v = 0; v < 3; v++)
          for (int u = 0; u < 3; u++)
            for (int c = 0; c < channels; c++)
              sum += in[((y + v) * n + x + u) * channels + c] * weights[((f * 3 + v) * 3 + u) * channels + c];
        out[(y * (n - 2) + x) * filters + f] = sum;
      }
}

// CHECK-LABEL: ==== one_filter
// CHECK: is tiled through shared memory
// TRACE: run {{.*}}:[[@LINE+3]] on=cudasim grid=129,1,1 block=128,1,1
void one_filter(int n, int size, const float *filter, const float *in, float *out) {
#pragma prange
  for (int y = 0; y < n - size; y++)
    for (int x = 0; x < n - size; x++) {
      float sum = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++)
          sum += filter[v * size + u] * in[(y + v) * n + x + u];
      out[y * n + x] = sum;
    }
}

// A value passes from the first nest to the second, so they stay in one kernel.
// CHECK-LABEL: ==== linked
// CHECK-NOT: is tiled
void linked(int n, const float *a, const float *b, float *c) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float bias = 0;
    for (int k = 0; k < n; k++)
      bias += a[i * n + k];
    for (int j = 0; j < n; j++) {
      float sum = bias;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

int main(void) {
  static double da[20000], db[20000], dc[20000];
  static float fa[137000], fb[60000], fc[137000];
  static signed char bytes[20000];
  static int ib[20000], ic[20000];
  FILL(da, 1); FILL(db, 2); FILL(dc, 3); FILL(fa, 4); FILL(fb, 5); FILL(bytes, 6); FILL(ib, 7);
  scaled(70, 131, 37, 2, da, db, dc);
  scaled(130, 66, 16, 2, da, db + 1, dc);
  scaled(5, 3, 0, 2, da, db, dc);
  SHOW(dc);
  batched(3, 36, (void *)fa, (void *)fb, (void *)fc);
  SHOW(fc);
  batched(1, 127, (void *)fa, (void *)(fb + 1), (void *)fc);
  SHOW(fc);
  distances(67, 45, 19, bytes, ib, ic);
  SHOW(ic);
  int banks[][2] = {{3, 30}, {4, 13}, {3, 13}, {8, 3}};
  for (int i = 0; i < 4; i++) {
    convolve(banks[i][0], banks[i][1], 34, fa, fb, fc);
    SHOW(fc);
  }
  one_filter(369, 6, fb, fa, fc);
  SHOW(fc);
  linked(40, fa, fb, fc);
  SHOW(fc);
}
