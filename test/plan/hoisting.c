// Allocations and invariants leave the loop, unless they escape or could trap.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: %prange --disable=hoisting --diagnostics=4 %s | FileCheck --check-prefix=OFF %s
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// OFF-NOT: allocated once
// OFF-NOT: computed once
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// CHECK-DAG: 'counts': allocated once for each thread
// CHECK-DAG: 'row': its address is stored
void allocations(int n, int m, int **rows) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int *counts = calloc(m, sizeof *counts), *row = malloc(m * sizeof *row);
    for (int j = 0; j < 3 * m; j++)
      counts[(i + j * j) % m]++;
    for (int j = 0; j < m; j++)
      row[j] = counts[j];
    rows[i] = row;
    free(counts);
  }
}

// CHECK-DAG: 'sqrt(scale)': computed once, before the loop
// CHECK-DAG: '*offset': loaded once, before the loop
// CHECK-DAG: 'total / parts': it may divide by zero
void invariants(int n, double scale, const int *offset, int total, int parts, const int *never, int *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    y[i] = (int)(sqrt(scale) * i) + *offset;
    if (y[i] < 0)
      y[i] += total / parts + *never;
  }
}

// CHECK-DAG: 'block': allocated once for each thread
// The failure reaches the user's own check.
int too_large(int n, size_t bytes) {
  int failures = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    char *block = malloc(bytes);
    if (block)
      block[bytes - 1 - i] = 1, failures += block[bytes - 1 - i * i % 7] == 2;
    else
      failures++;
    free(block);
  }
  return failures;
}

int main(void) {
  static int *rows[200], y[500], five = 5;
  allocations(200, 11, rows);
  for (int i = 0; i < 200; i++)
    printf("%d\n", rows[i][i % 11]);
  invariants(500, 16, &five, 1, 0, NULL, y);
  printf("%d %d\n", y[499], too_large(100, (size_t)1 << 60));
}
