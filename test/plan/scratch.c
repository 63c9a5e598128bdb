// Scratch from outside the loop keeps, element by element, what the serial loop would leave.
// RUN: %prange --werror --diagnostics=3 %s | FileCheck %s
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=2 PRANGE_TRACE=1 %t 2>&1 | not grep on=serial
#include <stdio.h>
#include <stdlib.h>

void some_iterations(int n, int m, const int *x, int *work, int *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    if (x[i] % 5)
      continue;
    for (int k = 0; k < m; k++)
      work[k] = i * k;
    y[i] += work[m / 2];
  }
}

void ragged(int n, const int *length, int *work, int *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < length[i]; k++)
      work[k + 2] = i + 1000 * k;
    for (int k = 0; k < length[i]; k++)
      y[i] += work[1 + length[i] - k] % 7;
  }
}

// Nothing sees it afterwards, and only the lengths tell its size.
void ragged_and_freed(int n, const int *length, int *y) {
  int *work = malloc(sizeof *work * (size_t)(abs(n) + 40));
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < length[i]; k++)
      work[k] = i - k;
    for (int k = 0; k < length[i]; k++)
      y[i] += work[length[i] - 1 - k] * k;
  }
  free(work);
}

// CHECK-DAG: 'above': allocated once for each thread
// CHECK-DAG: 'row': allocated once for each thread
void swapped_rows(int n, int m, int *y) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int *above = calloc(m, sizeof *above), *row = malloc(m * sizeof *row);
    for (int step = 0; step < i % 4; step++) {
      for (int k = 0; k < m; k++)
        row[k] = above[m - 1 - k] + k + i;
      int *held = above;
      above = row, row = held;
    }
    y[i] += above[1];
    free(above);
    free(row);
  }
}

// The exit cannot be taken, which only some of analysis can see.
int dead_exit(int n) {
  int scale, at = -1;
#pragma prange
  for (int i = 0; i < n; i++) {
    scale = 2;
    if ((i & 15) * scale / 6 == 7) {
      at = i;
      break;
    }
  }
  return at;
}

int main(void) {
  printf("%d\n", dead_exit(100));
  static int length[400], work[40], y[400];
  for (int i = 0; i < 400; i++)
    length[i] = (i * i * 7 + 3 * i) % 31 * (400 - i) / 400;
  some_iterations(400, 36, length, work, y);
  ragged(400, length, work, y);
  ragged_and_freed(400, length, y);
  swapped_rows(400, 9, y);
  for (int i = 0; i < 400; i++)
    printf("%d %d\n", y[i], work[i % 40]);
}
