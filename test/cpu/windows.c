// A filter of unknown width gets its lanes along the row, however it treats the border. A row's own sum does not.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: %if x86_64 %{ %prange %cc -O3 -march=x86-64-v4 -masm=intel -c %s -o %t.o %}
#include "Inputs/check.h"
#include <math.h>

// CHECK: #0 vector lanes run the loop over 'x'
void clamped(int h, int w, int r, const float *in, float *out) {
#pragma prange
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int j = -r; j <= r; j++)
        sum += j * in[y * w + (x + j < 0 ? 0 : x + j >= w ? w - 1 : x + j)];
      out[y * w + x] = sum;
    }
}

// CHECK: #1 vector lanes run the loop over 'x'
void padded(int h, int w, int r, const float *in, float *out) {
#pragma prange
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int i = y - r; i <= y + r; i++)
        for (int j = x - r; j <= x + r; j++)
          if (i >= 0 && i < h && j >= 0 && j < w)
            sum += in[i * w + j];
      out[y * w + x] = sum;
    }
}

// CHECK: #2 vector lanes run the loop over 'x'
void row_sums(int h, int w, const float *in, float *out) {
#pragma prange
  for (int y = 0; y < h; y++) {
    float sum = 0;
    for (int x = 0; x < w; x++)
      sum += in[y * w + x];
    out[y] = sum;
  }
}

// With so many live values, the AVX2 version uses the registers that -march adds.
void wrapped_distances(int n, const double *x, const double *y, const double *z, double *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double a = 0, b = 0, c = 0;
    for (int j = 0; j < n; j++) {
      double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
      a += rint(dx / 4), b += floor(dy / 4), c += ceil(dz / 4);
    }
    out[i] = a + 3 * b + 5 * c;
  }
}

int main(void) {
  FOR_SIZES(n) {
    float *in = ARRAY(float, 5 * n, -9, 9), *out = ARRAY(float, 5 * n + 5, -9, 9);
    for (int r = 0; r < 30; r += 1 + 3 * r) {
      clamped(5, n, r, in, out);
      SHOW(out, 5 * n);
      padded(5, n, r, in, out);
      SHOW(out, 5 * n);
    }
    row_sums(5, n, in, out);
    SHOW(out, 5);
    double *points = ARRAY(double, 4 * n, -9, 9);
    wrapped_distances(n, points + n, points + 2 * n, points + 3 * n, points);
    SHOW(points, n);
  }
}
