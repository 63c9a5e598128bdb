// Under auto, each nest runs at its outermost safe level, as a wavefront if it has none, and nothing is a message.
// RUN: %prange --auto --werror --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange --auto %cc
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 PRANGE_TRACE=1 %t 2>&1 | FileCheck --check-prefix=TRACE %s
#include <stdio.h>

// CHECK-DAG: #0 {{.*}}serial: iterations of this loop {{.*}}depend on each other through 'a'
// CHECK-DAG: #1 {{.*}}parallel
void down_the_rows(int n, int m, int a[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += a[i - 1][j] % 5;
}

// CHECK-DAG: #2 runs as a wavefront: in the loop on line [[@LINE+4]]
// TRACE-DAG: auto.c:[[@LINE+2]] on=openmp threads=3
void edit_distance(int n, int m, int *d) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      int across = d[(i - 1) * m + j - 1] + (i * 7 % 4 != j * 3 % 4);
      int gap = 1 + (d[(i - 1) * m + j] < d[i * m + j - 1] ? d[(i - 1) * m + j] : d[i * m + j - 1]);
      d[i * m + j] = across < gap ? across : gap;
    }
}

// CHECK-DAG: #4 runs as a wavefront
// TRACE-DAG: auto.c:[[@LINE+2]] on=openmp threads=3
void gauss_seidel(int steps, int n, int m, int a[n][m]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i + 1][j + 1] + a[i][j - 1] + 3 * a[i][j + 1]) % 1009;
}

// Each row needs the far end of the one before it.
// CHECK-DAG: #7 {{.*}}serial
void mirrored(int n, int m, int a[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i][j] = (a[i - 1][m - j] * a[i][j - 1] + 1) % 1009;
}

// CHECK-DAG: #9 {{.*}}serial: the loop may stop early
int find(int most, const int *x) {
  for (int i = 0; i < most; i++)
    if (x[i] == 3)
      return i;
  return -1;
}

// CHECK-DAG: #10 {{.*}}serial: the loop does too little work
void tiny(int *x) {
  for (int i = 0; i < 3; i++)
    x[i]++;
}

#pragma prange off
int main(void) {
  enum { N = 300, M = 333 };
  static int a[N][M];
  for (int i = 0; i < N * M; i++)
    a[i / M][i % M] = i % 17;
  down_the_rows(N, M, a);
  edit_distance(N, M, (int *)a);
  gauss_seidel(7, N, M, a);
  mirrored(N, M, a);
  tiny(a[0]);
  unsigned hash = 0;
  for (int i = 0; i < N * M; i++)
    hash = hash * 31 + a[i / M][i % M];
  printf("%u %d\n", hash, find(1 << 30, a[0]));
}
