// A kernel inspects an index array, unless the subscripts need code that only the host can run.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace
// RUN: %prange --backend=cudasim %s -o %t.c -- -I%S/Inputs && grep -c 'prange::claim<' %t.cu | grep -x 1
#include "data.h"

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void scatter(int n, const int *where, int *a) {
#pragma prange
  for (int i = 0; i < n; i++)
    a[where[i]] = i;
}

static int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }

static int ring[512];

// The recursive call is hoisted out of the loop's kernel.
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void scatter_in_ring(int n, int m, const int *where) {
#pragma prange
  for (int i = 0; i < n; i++)
    ring[(where[i] + fibonacci(m & 7)) & 511] = -i;
}

int main(void) {
  enum { N = 300 };
  static int where[N], a[N];
  for (int i = 0; i < N; i++)
    where[i] = i * 7 % N;
  scatter(N, where, a); SHOW(a);
  scatter_in_ring(N, 6, where); SHOW(ring);
}
