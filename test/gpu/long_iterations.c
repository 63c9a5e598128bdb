// Few long iterations still get many threads: slices of a reduction in many blocks, and a team for an argmin.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not='to=device array=least'
#include "data.h"

// CHECK: run {{.*}}:[[@LINE+5]] on=cudasim grid=6,1,1 block=128,2,1
// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim {{.*}} team=
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} team=
void of_rows(int rows, int columns, const double *a, double *sums, int *least) {
#pragma prange
  for (int i = 0; i < rows; i++) {
    const double *row = a + i * columns;
    int smallest = 7;
    sums[i] += i;
    for (int j = columns - 1; j >= 0; j--) {
      sums[i] += row[j];
      smallest += row[j] < 1;
    }
    least[i] = smallest;
  }
}

// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim grid=1,{{[0-9]+}},1 block=32,8,1
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} team=
void of_columns(long rows, long columns, const double *a, double *most) {
#pragma prange
  for (long j = 0; j < columns; j++) {
    double largest = -1;
    for (long i = 0; i < rows; i++)
      largest = fmax(largest, a[i * columns + j] * i);
    most[j] = largest;
  }
}

// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim {{.*}} team=256
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim {{.*}} team=8
void first_and_last(int rows, int columns, const double *a, double *out) {
#pragma prange
  for (int i = 0; i < rows; i++) {
    double least = a[i * columns], most = 8, sum = 0, twice = -1;
    int first = 0, last = -1;
    for (int j = 1; j < columns; j++) {
      sum += a[i * columns + j];
      if (a[i * columns + j] < least) {
        least = a[i * columns + j];
        first = j;
        twice = 2 * j;
      }
    }
    for (int j = 0; j < columns; j++) {
      last = a[i * columns + j] >= most ? j : last;
      most = a[i * columns + j] >= most ? a[i * columns + j] : most;
    }
    out[i] = first + 1e4 * last + 1e8 * (sum == sum ? sum + least + most : 0) + twice;
  }
}

int main(void) {
  static double a[40000], out[400];
  static int counts[400];
  FILL(a, 1);
  of_rows(2, 12301, a, out, counts);
  of_rows(30, 100, a, out, counts);
  SHOW(out); SHOW(counts);
  of_columns(1001, 19, a, out);
  SHOW(out);
  a[4000] = a[77] = NAN;
  first_and_last(2, 4000, a, out);
  SHOW(out);
  first_and_last(400, 40, a, out);
  SHOW(out);
}
