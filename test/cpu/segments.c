// The subscripts of sparse rows are measured in long runs. One that reaches the output is found wherever it stands,
// and one between the rows, which the loop never reads, is not.
// RUN: %prange %s -o %t.c && grep -q pending_end %t.omp.c
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 PRANGE_TRACE=1 %t 2>&1 >/dev/null \
// RUN:   | grep -oE 'on=openmp|why=guard' | sort | uniq -c | FileCheck %s
// CHECK: {{^ *}}80 on=openmp
// CHECK: {{^ *}}160 why=guard
#include <stdio.h>

void multiply(int n, const int *first, const int *end, const int *column, const double *x, double *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = first[i]; k < end[i]; k++)
      sum += x[column[k]];
    y[i] = sum;
  }
}

int main(void) {
  enum { N = 60, ROW = 4 };
  static int first[N], end[N], column[N * ROW];
  static double memory[2 * N];
  // Of each six rows, one ends before it begins and leaves a gap, and one is empty.
  for (int i = 0; i < N; i++)
    first[i] = ROW * i, end[i] = ROW * i + (i % 6 == 2 ? -3 : i % 6 == 5 ? 0 : ROW);
  for (int stray = 0; stray < N * ROW; stray++) {
    for (int k = 0; k < N * ROW; k++)
      column[k] = k == stray ? N + 7 : k * 7 % N, memory[k / 2] = k % 5;
    multiply(N, first, end, column, memory, memory + N);
    double sum = 0;
    for (int i = 0; i < N; i++)
      sum += memory[N + i] * i;
    printf("%g\n", sum);
  }
}
