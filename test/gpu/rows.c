// Loops through row pointers, and sorts, whose subscripts no inspection can follow. Only bytes that exist are copied.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace
// RUN: %prange --backend=cudasim --fp=reproducible %s -o %t.c -- -I%S/Inputs 2>&1 | FileCheck %s --check-prefix=WARNING
#include "data.h"

// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim
// WARNING: [[@LINE+3]]:3: warning: this loop uses OpenMP and not the GPU, because atomic updates of the rows of 'force'
void pull(int n, double **x, double **force) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++) {
      int j = i * i % n;
      force[i][d] += x[j][d];
      force[j][d] -= x[i][d];
    }
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
int find(int n, double **x, double key) {
#pragma prange
  for (int i = 0; i < n; i++)
    if (x[i][1] + x[i][2] == key)
      return i;
  return -1;
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
int pick(int n, double **x, double **out) { int count = 0;
#pragma prange
  for (int i = 0; i < n; i++)
    if (x[i][0] > 3)
      out[count++][1] = x[i][2];
  return count;
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void sort_segments(int n, const int *start, int *a) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = start[i] + 1; j < start[i + 1]; j++) {
      int value = a[j], k = j;
      for (; k > start[i] && a[k - 1] > value; k--)
        a[k] = a[k - 1];
      a[k] = value;
    }
}

// In the second call, nothing shows that the rows go on beyond `used`.
// CHECK: run {{.*}}:[[@LINE+5]] on=cudasim
// CHECK: the loop runs on the CPU: the lengths of its rows are not known
// CHECK: run {{.*}}:[[@LINE+3]] on=openmp
void bubble(int n, int used, int room, double **rows) {
#pragma prange
  for (int i = 0; i < n; i++) {
    double *row = rows[i];
    for (int j = 0; j < used; j++)
      row[j] += j * j;
    for (int k = 0; k + 1 < room && row[k] > row[k + 1]; k++) {
      double value = row[k];
      row[k] = row[k + 1];
      row[k + 1] = value;
    }
  }
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void copy_columns(int n, int width, const int *from, int *to) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      to[i * width + j] = from[i * width + j] + 1;
}

// The host lists the rows and the device reads them, so both must use one cosine.
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void shear(int n, double angle, double **x, int *out) {
#pragma prange
  for (int i = 0; i < n; i++)
    out[i] = (int)x[(int)(i * cos(angle))][1];
}

// The counts could be the bytes, and in the second call they are.
// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim
// CHECK: run {{.*}}:[[@LINE+3]] on=serial why=guard
void count_bytes(int n, const unsigned char *bytes, double **counts) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      counts[j][bytes[4 * i + j] % 8]++;
}

// No inspection can tell how far `out` is written, which threads need not know.
// CHECK: run {{.*}}:[[@LINE+4]] on=openmp
// WARNING: [[@LINE+3]]:3: warning: this loop uses OpenMP and not the GPU, because what the loop touches of 'out'
void mark_late(int n, const double *x, const int *key, int *out) { double sum = 0; int count = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    sum += x[i];
    if (key[i] > 3) {
      if (sum > 100)
        out[count] = i;
      count++;
    }
  }
}

int main(void) {
  enum { N = 300, WIDTH = 8 };
  static double first[N * WIDTH], second[N * WIDTH], *x[N], *y[N];
  static int start[N + 1];
  int *a = malloc(sizeof(int[N * WIDTH])), (*all)[N * WIDTH] = (void *)a;
  FILL(first, 1); FILL(second, 2); FILL(*all, 3);
  for (int i = 0; i < N; i++) {
    x[i] = first + i * 7 % N * WIDTH, y[i] = second + i * 11 % N * WIDTH;
    start[i + 1] = start[i] + i % (WIDTH + 1);
  }
  pull(N, x, y); SHOW(second);
  printf("%d\n", find(N, x, 15));
  printf("%d\n", pick(N, x, y)); SHOW(second);
  sort_segments(N, start, a); SHOW(*all);
  bubble(N, 5, 5, x); SHOW(first);
  bubble(N, 5, WIDTH, x); SHOW(first);
  copy_columns(N, WIDTH, a + 4, a); SHOW(*all);
  shear(N, 0.3, x, a); SHOW(*all);
  count_bytes(N, (void *)a, y); SHOW(second);
  count_bytes(N, (void *)second, y); SHOW(second);
  mark_late(N, first, start, a); SHOW(*all);
}
