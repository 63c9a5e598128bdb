// Options, clauses and variables that no other test has a use for.
// RUN: %cc %s -o %t.serial && %t.serial > %t.want

// RUN: %prange --werror --backend=cudasim %cc %s -o %t
// RUN: %{parallel} %t > %t.got && grep -v '^prange:' %t.got | diff %t.want - && FileCheck %s < %t.got

// The simulator has one device. A local rank wraps around, and PRANGE_DEVICE does not.
// RUN: %{parallel} env SLURM_LOCALID=5 PRANGE_REQUIRE_GPU=1 %t | FileCheck %s
// RUN: %{parallel} env PRANGE_DEVICE=0 PRANGE_REQUIRE_GPU=1 %t | FileCheck %s
// RUN: %{parallel} env PRANGE_DEVICE=99 %t | FileCheck %s --check-prefix=ABSENT --implicit-check-not=cudasim
// RUN: %{status} 1 env PRANGE_MIN_WORK=0 PRANGE_DEVICE=99 PRANGE_REQUIRE_GPU=1 %t | grep 'no usable GPU'
// ABSENT: no usable GPU, so loops run on the CPU

// RUN: %prange --diagnostics=3 %s | FileCheck %s --check-prefixes=TYPED,HOISTED
// RUN: %prange --diagnostics=3 --disable=hoisting %s -- -fno-strict-aliasing | FileCheck %s --check-prefixes=UNTYPED,KEPT
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };

static void places(int *a) {
  // CHECK: names.c:[[@LINE+2]] on=openmp
#pragma prange on(cpu)
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma prange data inout(a[0:N])
  {
    // CHECK: names.c:[[@LINE+2]] on=cudasim {{.*}}block=64,1,1
#pragma prange on(gpu) block(64)
    for (int i = 0; i < N; i++)
      a[i] *= 2;
    // CHECK: to=host array=a bytes=4
#pragma prange update host(a[7:1])
    a[8] = -a[7];
    // CHECK: to=device array=a bytes=4
#pragma prange update device(a[8:1])
#pragma prange
    for (int i = 0; i < N; i++)
      a[i] += 1;
  }
}

// TYPED-LABEL: ==== convert
// TYPED: Guards: none
// UNTYPED-LABEL: ==== convert
// UNTYPED: 'b' and 'a' do not overlap
static void convert(double *b, const int *a) {
#pragma prange
  for (int i = 0; i < N; i++)
    b[i] = a[i];
}

// HOISTED: 'row': allocated once for each thread
// KEPT-NOT: allocated once
void scratch(int n, double *b) {
#pragma prange on(cpu)
  for (int i = 0; i < N; i++) {
    double *row = calloc(n, sizeof *row);
    row[i % n] = b[i];
    b[i] = row[0];
    free(row);
  }
}

int main(void) {
  static int a[N];
  static double b[N];
  places(a);
  convert(b, a);
  printf("%g %g %g\n", b[7], b[8], b[N - 1]);
}
