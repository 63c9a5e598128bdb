// The median of each row, by sorting a copy of it. The helper's malloc becomes one buffer for each thread.
// Usage: rowsort [rows]
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 101 };

static void insertion_sort(int n, float *values) {
  for (int i = 1; i < n; i++) {
    float value = values[i];
    int j = i;
    for (; j > 0 && values[j - 1] > value; j--)
      values[j] = values[j - 1];
    values[j] = value;
  }
}

static float median(int n, const float *values) {
  float *copy = malloc(n * sizeof *copy);
  if (!copy)
    abort();
  memcpy(copy, values, n * sizeof *copy);
  insertion_sort(n, copy);
  float middle = copy[n / 2];
  free(copy);
  return middle;
}

int main(int argc, char **argv) {
  long rows = argc > 1 ? atol(argv[1]) : 300000;
  float *table = malloc(rows * COLUMNS * sizeof *table);
  if (!table)
    return 1;
#pragma prange
  for (long k = 0; k < rows * COLUMNS; k++)
    table[k] = (float)prange_uniform(7, k);

  float highest = -1;
  long where = -1;
#pragma prange
  for (long row = 0; row < rows; row++) {
    float middle = median(COLUMNS, table + row * COLUMNS);
    if (middle > highest) {
      highest = middle;
      where = row;
    }
  }
  printf("row %ld has the highest median, %.6f\n", where, highest);
  free(table);
}
