// PRANGE_PROFILE counts each loop's calls, those that ran in parallel, and those whose guard failed.
// RUN: %prange %cc %s -o %t
// RUN: env PRANGE_PROFILE=1 PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 %t 2>&1 | FileCheck %s
// RUN: %t 2>&1 | count 0
// CHECK: prange: profile
// CHECK-NEXT: loop function calls parallel time (ms) bytes copied failed guards last run
static void twice(int n, const int *x, int *y) {
#pragma prange
  // CHECK-NEXT: profile.c:[[#@LINE+1]] twice 3 2 {{[0-9.]+}} 0 1 threads=3
  for (int i = 0; i < n; i++)
    y[i] = 2 * x[i];
}

int main(void) {
  static int a[2000];
  twice(1000, a, a + 1000);
  twice(1000, a + 1000, a);
  twice(1000, a, a + 1);
}
