// Wavefronts through triangular nests and through several inner loops, with lanes inside.
// RUN: %prange --auto --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange --auto %cc
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 PRANGE_TRACE=1 %t 2>&1 | FileCheck --check-prefix=TRACE %s
#pragma prange off
static unsigned hash(int count, const unsigned *a) {
  unsigned all = 0;
  for (int i = 0; i < count; i++)
    all = all * 31 + a[i];
  return all;
}

// CHECK-LABEL: ==== factorise
// CHECK: runs as a wavefront: in the loop on line [[@LINE+6]] and those after it
// CHECK: vector lanes run the loop over 'k'
// CHECK: vector lanes run the loop over 'j'
// TRACE-DAG: wavefronts.c:[[@LINE+2]] on=openmp threads=3
void factorise(int n, unsigned a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] ^= a[j][j] >> 3;
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// The diagonal is written after the last step, which is where later rows read it.
// CHECK-LABEL: ==== square_root
// CHECK: runs as a wavefront: in the loop on line [[@LINE+5]],
// CHECK: vector lanes run the loop over 'k'
// TRACE-DAG: wavefronts.c:[[@LINE+2]] on=openmp threads=3
void square_root(int n, unsigned *a) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
      a[i * n + j] ^= a[j * n + j] >> 3;
    }
    for (int k = 0; k < i; k++)
      a[i * n + i] -= a[i * n + k] * a[i * n + k];
  }
}

// TRACE-DAG: wavefronts.c:[[@LINE+2]] on=openmp threads=3
void downwards(int n, unsigned a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = n - 2; j >= 0; j--)
      a[i][j] += a[i - 1][j] * a[i][j + 1] + 1;
}

// The first loop needs what the second wrote in the row above, which is a whole loop further on.
// CHECK-LABEL: ==== there_and_back
// CHECK-NOT: as a wavefront
// CHECK-LABEL: ==== own_term
void there_and_back(int n, unsigned a[n][n]) {
  for (int i = 1; i < n; i++) {
    for (int j = 1; j < n; j++)
      a[i][j] += a[i - 1][j] * a[i][j - 1];
    for (int j = 1; j < n; j++)
      a[i][j] ^= a[i][j - 1] * a[i][j] >> 5;
  }
}

// One of the terms is the sum itself, so that must stay in memory.
// CHECK-NOT: vector lanes run the loop over 'k'
void own_term(int n, unsigned a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      for (int k = 0; k <= j; k++)
        a[i][j] += 3 * a[i][k];
}

// CHECK-LABEL: ==== main
#include <stdio.h>
#pragma prange off
int main(void) {
  enum { N = 150 };
  static unsigned a[N][N];
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i * 2654435761u >> 7;
  factorise(N, a);
  printf("%u\n", hash(N * N, a[0]));
  square_root(N, a[0]);
  downwards(N, a);
  printf("%u\n", hash(N * N, a[0]));
  there_and_back(N, a);
  own_term(N, a);
  printf("%u\n", hash(N * N, a[0]));
}
