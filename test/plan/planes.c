// Pixels are independent whatever loop over the planes they hold, and a table of offsets bounds what they read.
// RUN: %prange --diagnostics=4 %s -o %t.c | FileCheck %s
// RUN: grep -q 'must_measure = !(prange_disjoint(to_low, to_high, from_low, from_high)' %t.omp.c
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// RUN: env PRANGE_NUM_THREADS=2 PRANGE_TRACE=1 %t 2>&1 >/dev/null | FileCheck --check-prefix=COST %s
#include <stdio.h>

static const int right[5] = {0, 1, 0, -1}, down[5] = {1, 0, -1};

// CHECK: #0 vector lanes run the loop over 'x'
void pull(int h, int w, int plane, const double *from, double *to) {
#pragma prange
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      for (int k = 0; k < 5; k++)
        to[k * plane + y * w + x] = from[k * plane + (y - down[k]) * w + x - right[k]] + k;
}

// Two threads cannot repay the inspection of each element.
// COST: planes.c:[[@LINE+3]] on=serial why=small
void push(int h, int w, const double *from, double *to) {
#pragma prange
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int k = 0; k < 5; k++)
        to[((y + down[k] + h) % h * w + (x + right[k] + w) % w) * 5 + k] = from[(y * w + x) * 5 + k];
}

int main(void) {
  enum { H = 60, W = 70, ALL = 5 * H * W };
  static double memory[2 * ALL];
  // The planes are apart, overlap or coincide. The output is apart, or begins at the last element that is read.
  static const int planes[] = {H * W, H * W - 3 * W, 1, 0}, starts[] = {ALL, ALL - 2 * W - 3};
  for (int trial = 0; trial < 8; trial++) {
    for (int i = 0; i < 2 * ALL; i++)
      memory[i] = i % 13;
    pull(H, W, planes[trial / 2], memory, memory + starts[trial % 2]);
    push(H, W, memory + ALL, memory);
    double sum = 0;
    for (int i = 0; i < 2 * ALL; i++)
      sum += memory[i] * (i % 101);
    printf("%.0f\n", sum);
  }
}
