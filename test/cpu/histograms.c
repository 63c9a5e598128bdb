// A histogram finds its range as it runs, and falls back when that is too large or meets its input.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
// RUN: env PRANGE_TRACE=1 PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 %t 2>&1 >/dev/null | tail -3 | FileCheck %s --check-prefix=RUNS
#include "Inputs/check.h"

// CHECK-DAG: #0 each thread accumulates into a copy of 'count' that grows
// CHECK-DAG: #0 each thread accumulates into a copy of 'most' that grows
long bin(int n, const int *key, const float *weight, double scale, int *count, float *most) {
  long heavy = 0;
#pragma prange
  for (int i = 0; i < n; i++) {
    count[key[i]]++;
    if (weight[i] > most[key[i]])
      most[key[i]] = weight[i];
    heavy += weight[i] > 1 / scale;
  }
  return heavy;
}

// It also writes what the user can see, so its range is measured first.
// CHECK-DAG: #1 each thread accumulates into a copy of 'count'; if
void label(int n, const int *key, int *count, int *labels) {
#pragma prange
  for (int i = 0; i < n; i++) {
    labels[i] = key[i] % 7;
    count[key[i]]++;
  }
}

int main(void) {
  enum { FAR = 1 << 27 };
  int *count = (int *)before_guard_page((FAR + 1000) * sizeof(int)) + 999;
  float *most = (float *)before_guard_page((FAR + 1000) * sizeof(float)) + 999;
  FOR_SIZES(n) {
    int *key = ARRAY(int, n, -n / 2, n), *labels = ARRAY(int, n, 0, 0);
    printf("%ld\n", bin(n, key, ARRAY(float, n, -9, 99), 0.1, count, most));
    label(n, key, count, labels);
    SHOW(count - 999, 2100);
    SHOW(most - 999, 2100);
    SHOW(labels, n);
  }

  // RUNS: on=openmp
  // RUNS: on=openmp
  // RUNS: on=serial why=guard
  int *key = ARRAY(int, 300, 0, 99);
  float *weight = ARRAY(float, 300, 0, 99);
  bin(200, key + 100, weight, 1, key, most);
  key[150] = FAR;
  bin(300, key, weight, 1, count, most);
  printf("%d\n", count[FAR]);
  key[150] = 0;
  bin(100, key, weight, 1, key, most);
  SHOW(key, 300);
  SHOW(count, 200);
}
