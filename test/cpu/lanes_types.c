// Every width of integer, conversion and exact function, in lanes.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// CHECK: #0 vector lanes run this loop's iterations
void small(int n, const uint8_t *a, const int8_t *b, const int16_t *c, uint16_t *d, int8_t *e, bool *f) {
#pragma prange
  for (int i = 0; i < n; i++) {
    uint8_t wrapped = a[i] * 3 + b[i];
    int16_t product = wrapped * c[i];
    d[i] += (product >> 2) + (f[i] ? a[i] : ~b[i]);
    e[i] = product ^ i;
    f[i] = wrapped & 6;
  }
}

// CHECK: #1 vector lanes run this loop's iterations
void hashes(long n, uint64_t seed, double *unit, double *sign, uint32_t *low) {
#pragma prange
  for (long i = 0; i < n; i++) {
    uint64_t z = seed + i * 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z ^= z >> (z & 31);
    unit[i] = z * 0x1p-8;
    sign[i] = ((int64_t)z >> 3) * 0x1p-5 * (z > 0x8000000000000000u ? 1 : -1);
    low[i] = (uint32_t)z / 10 + (uint32_t)(z >> 40) % 16;
  }
}

// CHECK: #2 vector lanes run this loop's iterations
void conversions(int n, const float *x, const uint32_t *u, double *y, float *z, int *k) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double quarter = x[i] / 4.0;
    y[i] = floor(quarter) + 8 * ceil(quarter) + 64 * round(quarter) + 512 * rint(quarter) + (double)u[i];
    z[i] = (float)u[i] + truncf((float)quarter) * 4096;
    k[i] = (int)quarter + abs((int)x[i]) * 100 + (int)copysign(sqrt(fabs(quarter * quarter)), -x[i]) * 10000;
  }
}

// CHECK: #3 vector lanes run this loop's iterations
void not_numbers(int n, const float *x, const float *y, float *z) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float a = x[i] / x[i] * x[i], b = y[i] / y[i] * y[i]; // NaN for 0
    float most = fmaxf(a, b), least = a < b ? a : b, other = a > b ? b : a;
    z[i] = (isnan(most) ? 9 : most) + 20 * (least != least ? 9 : least) + 400 * (!(other >= -9) ? 9 : other);
  }
}

// The subscript wraps, so neighbouring lanes are not always neighbours.
void wrapping(int n, unsigned start, const int *table, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = table[(uint8_t)(i + 250)] * 3 + table[(start + i) % 256u] * 5 + (start + i < 5u) + (int)((long)(start + i) >> 30);
}

struct flags { unsigned least : 5; };

// CHECK: #5 vector lanes run this loop's iterations
void above_bit_field(int n, const struct flags *restrict flags, unsigned *restrict y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = y[i] % 32 > flags->least ? y[i] : flags->least;
}

int main(void) {
  int *table = ARRAY(int, 256, -99, 99);
  FOR_SIZES(n) {
    uint16_t *d = ARRAY(uint16_t, n, 0, 65535);
    int8_t *e = ARRAY(int8_t, n, 0, 9), *b = ARRAY(int8_t, n, -128, 127);
    uint8_t *a = ARRAY(uint8_t, n, 0, 255);
    bool *f = ARRAY(bool, n, 0, 1);
    small(n, a, b, ARRAY(int16_t, n, -30000, 30000), d, e, f);
    SHOW(d, n);
    SHOW(e, n);
    SHOW(f, n);
    double *p = ARRAY(double, n, 0, 0), *q = ARRAY(double, n, 0, 0);
    uint32_t *u = ARRAY(uint32_t, n, 0, 0);
    hashes(n, 0xfedcba9876543210u, p, q, u);
    SHOW(p, n);
    SHOW(q, n);
    SHOW(u, n);
    for (int i = 0; i < n; i++)
      u[i] *= 9;
    float *x = ARRAY(float, n, -30, 30), *z = ARRAY(float, n, 0, 0), *w = ARRAY(float, n, -2, 2);
    int *k = ARRAY(int, n, 0, 0);
    conversions(n, x, u, p, z, k);
    SHOW(p, n);
    SHOW(z, n);
    SHOW(k, n);
    not_numbers(n, w, ARRAY(float, n, -2, 2), z);
    SHOW(z, n);
    wrapping(n, 0xfffffffau, table, k);
    SHOW(k, n);
    above_bit_field(n, &(struct flags){17}, u);
    SHOW(u, n);
  }
}
