// Loops whose iterations each work long on memory of their own: rows are copied to pads, and irregular nests merged.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.remarks
// RUN: not grep 'warning\|on=openmp' %t.trace
#include "data.h"

// CHECK-LABEL: ==== smooth
// CHECK: 'saved', 'rows': in shared memory, interleaved
void smooth(int count, int length, int pitch, int steps, const long *weights, long *rows, int *even) {
#pragma prange
  for (int r = 0; r < count; r++) {
    long *row = rows + r * pitch, saved[length];
    for (int step = 0; step < steps; step++) {
      for (int k = 0; k < length; k++)
        saved[k] = row[k];
      for (int k = 1; k < length; k++)
        row[k] = (row[k - 1] + weights[r * length + k] * saved[length - k]) % 1009;
    }
    even[r] = 0;
    if (row[length - 1] % 2)
      continue;
    even[r]++;
  }
}

// CHECK-LABEL: ==== wander
// CHECK: nested loops of irregular length are merged
void wander(int n, const int *start, long *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    long total = 0;
    for (int left = start[i]; left > 0; left--) {
      int value = left + i % 37;
      for (int round = 0; value > 1; round++) {
        if (round == 7)
          break;
        while (value % 2 == 0)
          value /= 2;
        if (value == 5)
          continue;
        if (value == 53)
          goto done;
        total = (3 * total + value) % 100003;
        value = value > 1 ? 3 * value + 1 : 0;
      }
      total += value;
    }
  done:
    out[i] = total;
  }
}

// Its array must be in shared memory, which leaves no room for a copy of the histogram.
// CHECK-LABEL: ==== modes
// CHECK: 'seen': in shared memory, interleaved
void modes(int n, const int *x, long *counts) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int seen[160];
    for (int k = 0; k < 160; k++)
      seen[k] = k * x[k] + i;
    counts[seen[x[i % 500] * 17] % 9000]++;
  }
}

int main(void) {
  static long weights[40000], rows[40000], out[500];
  static int start[500];
  FILL(weights, 1); FILL(rows, 2); FILL(start, 3);
  int shapes[][4] = {{300, 20, 23, 3}, {70, 124, 124, 2}, {40, 900, 900, 2}, {70, 100, 100, 1}, {50, 3, 3, 2}, {50, 20, 20, 0}};
  for (int i = 0; i < 6; i++) {
    smooth(shapes[i][0], shapes[i][1], shapes[i][2], shapes[i][3], weights, rows, start);
    SHOW(rows);
  }
  smooth(100, 20, 20, 2, rows, rows, start);
  SHOW(rows);
  wander(500, start, out);
  SHOW(out);
  modes(9000, start, rows);
  SHOW(rows);
}
