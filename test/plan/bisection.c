// The ends of a bisection stay within the table, so the search is not run twice just to learn what it reads.
// RUN: %prange %s -o %t.c && FileCheck %s < %t.omp.c
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// CHECK: int must_measure = !(prange_disjoint(out_low, out_high, table_low, table_high)
#include <stdio.h>

void locate(int n, int m, const float *table, const float *x, float *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int low = 0, high = m - 1;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (table[middle] > x[i])
        high = middle;
      else
        low = middle;
    }
    out[i] = table[high] + 2 * table[low];
  }
}

// The output covers the table's first element, neither end, or its last.
int main(void) {
  enum { N = 200, M = 9 };
  static float memory[2 * N + M], x[N];
  static const int starts[] = {1, 0, N + M, N + M - 1};
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < N; i++)
      x[i] = i * 7 % (M + 2) - 1, memory[N + i % M] = i % M;
    locate(N, M, memory + N, x, memory + starts[k]);
    for (int i = 0; i < N; i++)
      printf("%g\n", memory[starts[k] + i]);
  }
}
