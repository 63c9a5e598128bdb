// Elements that lie a few apart, or in reverse, move as whole vectors and are shuffled.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: %prange %s -o %t.c && FileCheck %s --check-prefix=CODE < %t.omp.c
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"

typedef struct {
  float x, y, z;
} Point;

// CHECK: #0 vector lanes run this loop's iterations
// CODE: loop0_main_avx512(
// CODE: prange_shuffle(
void cross(int n, const Point *a, const Point *b, Point *c) {
#pragma prange
  for (int i = 0; i < n; i++) {
    c[i].x = a[i].y * b[i].z - a[i].z * b[i].y;
    c[i].z = a[i].x * b[i].y - a[i].y * b[i].x; // y stays
  }
}

// CHECK: #1 vector lanes run this loop's iterations
void mirror(int n, const double *x, const double *y, double *z) {
#pragma prange
  for (int i = 0; i < n; i++)
    z[n - 1 - i] = x[n - 1 - i] * 3 + y[i];
}

// The last element that is read is the last of the array.
// CHECK: #2 vector lanes run this loop's iterations
void brightness(int n, const unsigned char *pixels, short *pairs) {
#pragma prange
  for (int i = 0; i < n; i++)
    pairs[2 * i + 1] = (short)(0.25f * pixels[4 * i + 1] + 0.5f * pixels[4 * i + 3]);
}

// CODE: loop3_main(
// CODE-NOT: prange_shuffle(
// CODE: loop3(
void far_apart(int n, const int *x, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = x[9 * i];
}

// CHECK: #4 vector lanes are left to the C compiler
void brighten(int n, unsigned char *pixels) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int sum = pixels[i] + 40;
    pixels[i] = sum > 255 ? 255 : sum;
  }
}

// The C compiler would not load under a mask.
// CHECK: #5 vector lanes run this loop's iterations
void overlay(int n, const unsigned char *top, const unsigned char *bottom, unsigned char *out) {
#pragma prange
  for (int i = 0; i < n; i++)
    out[i] = top[i] & 1 ? top[i] : bottom[i];
}

// A particle's own place is gathered once, although the loop skips it.
// CHECK: #6 vector lanes run this loop's iterations
void neighbours(int n, const Point *at, float *pull) {
#pragma prange
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) {
      if (i == j)
        continue;
      float dx = at[i].x - at[j].x, dy = at[i].y - at[j].y;
      if (dx * dx + dy * dy < 9)
        sum += dx;
    }
    pull[i] = sum;
  }
}

// With the sums in variables, lanes can run along the rows, and need not gather down the columns.
// CHECK: #7 vector lanes run the loop over 'j'
void two_sums(int n, const double *a, double *sums, double *squares) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sums[i] += a[i * n + j];
      squares[i] += a[i * n + j] * a[i * n + j];
    }
}

// CHECK: #8 vector lanes run the loop over 'j'
void both_ways(int n, const double *a, double *rows, double *columns) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      rows[i] += a[i * n + j];
      columns[j] += a[i * n + j];
    }
}

// One system alone would wait for each quotient, so gathering the rows of several pays.
// CHECK: #9 vector lanes run this loop's iterations
void eliminate(int systems, int n, double *rows) {
#pragma prange
  for (int s = 0; s < systems; s++)
    for (int j = 1; j < n; j++)
      rows[s * n + j] = 4 / rows[s * n + j - 1];
}

int main(void) {
  FOR_SIZES(n) {
    float *a = ARRAY(float, 3 * n, -9, 9), *b = ARRAY(float, 3 * n, -9, 9), *c = ARRAY(float, 3 * n, -9, 9);
    cross(n, (Point *)a, (Point *)b, (Point *)c);
    SHOW(c, 3 * n);
    neighbours(n, (Point *)a, c);
    SHOW(c, n);
    double *x = ARRAY(double, n, -99, 99), *z = ARRAY(double, n, 0, 0);
    mirror(n, x, ARRAY(double, n, -99, 99), z);
    SHOW(z, n);
    double *square = ARRAY(double, n * n, -9, 9);
    two_sums(n, square, x, z);
    two_sums(n, square, x, x);
    both_ways(n, square, x, z);
    SHOW(x, n);
    SHOW(z, n);
    double *rows = ARRAY(double, 5 * n, 1, 2);
    eliminate(n, 5, rows);
    SHOW(rows, 5 * n);
    unsigned char *pixels = ARRAY(unsigned char, 4 * n, 0, 255), *out = ARRAY(unsigned char, n, 0, 0);
    short *pairs = ARRAY(short, 2 * n, -9, 9);
    brightness(n, pixels, pairs);
    SHOW(pairs, 2 * n);
    int *y = ARRAY(int, n, 0, 0);
    far_apart(n, ARRAY(int, 9 * n, -99, 99), y);
    SHOW(y, n);
    brighten(4 * n, pixels);
    overlay(n, pixels, pixels + n, out);
    SHOW(out, n);
  }
}
