// Evenly spaced rows run as a flat array, however they were allocated; others are inspected or stay serial.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: %prange %cc %s -o %t && env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 PRANGE_TRACE=1 %t 2>&1 >/dev/null \
// RUN:   | grep -o 'c:[0-9]* on=openmp' | sort | uniq -c | FileCheck --check-prefix=RUNS %s
// RUN: not %prange %s -- -DCONFLICT 2>&1 | FileCheck --check-prefix=CONFLICT %s
#include <stdio.h>
#include <stdlib.h>

// CHECK-DAG: #0 the rows of 'b' are evenly spaced
// CHECK-DAG: #0 tiled into registers
// RUNS-DAG: 4 c:[[#@LINE+3]] on=openmp
void multiply(int n, double **c, double **a, double **b) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// RUNS-DAG: 4 c:[[#@LINE+3]] on=openmp
void class_sums(int n, double **x, double **sums) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int class = 2 + (int)x[i][0] % 5;
    for (int j = 0; j < n; j++)
      sums[class][j] += x[i][j];
  }
}

// RUNS-DAG: 3 c:[[#@LINE+3]] on=openmp
void with_scratch(int n, double **x, double **work) {
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int r = 0; r < n / 2; r++)
      for (int s = 0; s < n / 2; s++)
        work[r][s] = x[i][r] - s;
    for (int r = 0; r < n / 2; r++)
      x[i][r] = work[n / 2 - 1 - r][r];
  }
}

#ifdef CONFLICT
// CONFLICT: error: iterations of this loop depend on each other through 'a'
// CONFLICT: note: iteration i = 2 reads a[i - 1][j], which iteration i = 1 writes
void down(int n, double **a) {
#pragma prange
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= a[i - 1][j];
}
#endif

int main(void) {
  enum { N = 37, ROW = N + 2 };
  static double memory[3 * N * ROW], *rows[3][N];
  for (int layout = 0; layout < 4; layout++) {
    for (int m = 0; m < 3; m++)
      for (int i = 0; i < N; i++) {
        int places[] = {m * N + i, 3 * i + m, m * N + N - 1 - i, m * N + i * 7 % N};
        rows[m][i] = memory + ROW * places[layout];
      }
    for (int i = 0; i < 3 * N * ROW; i++)
      memory[i] = i * i % 11;
    multiply(N, rows[0], rows[1], rows[2]);
    class_sums(N, rows[1], rows[2]);
    with_scratch(N, rows[0], rows[1]);
    double sum = 0;
    for (int i = 0; i < 3 * N * ROW; i++)
      sum += memory[i] * (i % 23);
    printf("%.0f\n", sum);
  }
}
