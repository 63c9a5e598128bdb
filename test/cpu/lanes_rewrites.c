// What makes lanes pay: subscripts that are mostly consecutive, rows that are copied, and elements kept in variables.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"

// CHECK: #0 vector lanes run the loop over 'x'
void borders(int h, int w, int shift, const int *in, int *out) {
#pragma prange
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int left = x - 2 < 0 ? 0 : x - 2, right = x + 3;
      if (right >= w)
        right = w - 1;
      out[y * w + x] = in[y * w + left] + 3 * in[y * w + right] + 5 * in[(y + 1) % h * w + (x + w - 1) % w] +
                       7 * in[(x + 9 * w) % w] + (x - 5) % shift;
    }
}

// CHECK: #1 vector lanes run this loop's iterations
void wrapping(unsigned n, unsigned start, const short *table, const float *x, float *y) {
#pragma prange
  for (unsigned i = 0; i < n; i++)
    y[i] = x[start + i - start] * 2 + table[(start + i) & 127] + x[i] * x[i];
}

// CHECK: #2 vector lanes run this loop's iterations
void nearest(int n, int k, int d, const float *points, const float *centres, int *labels) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float best = 1e9f;
    int at = -1;
    for (int j = 0; j < k; j++) {
      float sum = 0;
      for (int t = 1; t < d; t++)
        sum += (points[i * d + t] - centres[j * d + t]) * (points[i * d + t] - centres[j * d + t]);
      if (sum < best) {
        best = sum;
        at = j;
      }
    }
    labels[i] = at;
  }
}

// With one particle, nothing is read or written.
// CHECK: #3 vector lanes run this loop's iterations
void forces(int n, const double (*at)[3], double (*force)[3]) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i == j)
        continue;
      double d[3], square = 0;
      for (int k = 0; k < 3; k++) {
        d[k] = at[i][k] - at[j][k];
        square += d[k] * d[k];
      }
      if (square < 30)
        for (int k = 0; k < 3; k++)
          force[i][k] += square * d[k];
    }
}

// The few values of eight bytes do not halve the lanes of the inner loop.
// CHECK: #4 vector lanes run this loop's iterations (16 with AVX-512
long walks(long n, const double *start, double *end) {
  long inside = 0;
#pragma prange
  for (long i = 0; i < n; i++) {
    double origin = start[i] + i % 7;
    unsigned state = (unsigned)(origin * 99 + 999);
    int hits = 0;
    for (int k = 0; k < 300; k++) {
      state ^= state << 13;
      state ^= state >> 17;
      hits += state % 8 < 3;
    }
    if (origin > 2)
      end[i] = origin * hits;
    inside += hits;
  }
  return inside;
}

int main(void) {
  forces(1, before_guard_page(0), before_guard_page(0));
  nearest(200, 0, 5, before_guard_page(0), before_guard_page(0), ARRAY(int, 200, 0, 0));
  FOR_SIZES(n) {
    int *out = ARRAY(int, 3 * n, 0, 0);
    borders(3, n, n % 2 ? 40 : -40, ARRAY(int, 3 * n, -9, 9), out);
    SHOW(out, 3 * n);
    float *y = ARRAY(float, n, 0, 0);
    wrapping(n, -20, ARRAY(short, 128, -9, 9), ARRAY(float, n, -9, 9), y);
    SHOW(y, n);
    nearest(n, 7, 5, ARRAY(float, 5 * n, -9, 9), ARRAY(float, 35, -9, 9), out);
    SHOW(out, n);
    double *force = ARRAY(double, 3 * n, -9, 9);
    forces(n, (void *)ARRAY(double, 3 * n, -9, 9), (void *)force);
    printf("%ld\n", walks(n, ARRAY(double, n, -9, 9), force));
    SHOW(force, 3 * n);
  }
}
