// Guards pass for arrays whose ranges overlap but whose elements do not, and fail once they do.
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=2 PRANGE_TRACE=1 %t 2>&1 >/dev/null | FileCheck %s
// RUN: %prange --diagnostics=2 %s | grep -v // | FileCheck --check-prefix=PROVED %s
#include <stdio.h>

// CHECK: guards.c:[[@LINE+4]] on=openmp
// CHECK-NEXT: guards.c:[[@LINE+3]] on=serial why=guard
void add_column(int n, int stride, const int *x, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i * stride] += x[i * stride];
}

// Two sums may share their elements.
// CHECK-NEXT: guards.c:[[@LINE+3]] on=openmp
void two_histograms(int n, const unsigned char *key, long *low, long *high) {
#pragma prange
  for (int i = 0; i < n; i++)
    low[key[i]] += 1, high[key[i]] += 3;
}

// Rows of a declared length, and a bound that may exceed it.
// CHECK-NEXT: guards.c:[[@LINE+4]] on=openmp
// CHECK-NEXT: guards.c:[[@LINE+3]] on=serial why=guard
void fill_rows(int n, int m, int *a) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * 20 + j] = 3 * a[i * 20 + j] % 101 + j;
}

// The store may change what is loaded again.
// CHECK-NEXT: guards.c:[[@LINE+5]] on=openmp
// CHECK-NEXT: guards.c:[[@LINE+4]] on=serial why=guard
int count_changes(int n, const int *watched, int *written) {
  int changes = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    int before = watched[i];
    written[2 * i] = -i;
    changes += watched[i] != before;
  }
  return changes;
}

// Each iteration has two rows.
// CHECK-NEXT: guards.c:[[@LINE+3]] on=openmp
void prolong(int n, int m, const int *coarse, int *fine) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m / 2; j++) {
      fine[2 * i * m + 2 * j] = coarse[i * (m / 2) + j];
      fine[(2 * i + 1) * m + 2 * j + 1] = fine[2 * i * m + 2 * j] / 2;
    }
}

// No inspection is needed to see that this is a[k].
// PROVED-NOT: inspection
void flattened(int n, int m, int *a) {
#pragma prange
  for (int k = 0; k < n * m; k++)
    a[k / m * m + k % m] += k / m;
}

int main(void) {
  static int a[2100];
  static unsigned char key[500];
  static long counts[300];
  for (int i = 0; i < 2100; i++)
    a[i] = i % 13, key[i % 500] = (unsigned char)(i * i);
  add_column(100, 20, a + 3, a + 24);
  add_column(100, 20, a + 3, a + 23);
  two_histograms(500, key, counts, counts + 12);
  fill_rows(100, 20, a);
  fill_rows(100, 21, a);
  printf("%d\n", count_changes(100, a + 1000, a));
  printf("%d\n", count_changes(100, a + 350, a + 300));
  prolong(40, 10, a + 1500, a);
  flattened(30, 7, a);
  for (int i = 0; i < 2100; i++)
    printf("%d %ld\n", a[i], counts[i % 300]);
}
