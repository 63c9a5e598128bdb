// Only what a loop can reach is copied, also where that depends on a running value or on where the loop stops.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not=on=openmp
#include "data.h"

// CHECK: to=device array=x bytes=2400
// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim
int least_chosen(int n, const char *is_chosen, const double *x) {
  double least = 100; int at = -1;
#pragma prange
  for (int i = 0; i < n; i++)
    if (is_chosen[i] && x[i] < least) {
      least = x[i];
      at = i;
    }
  return at;
}

// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim
void all_so_far(int n, const double *x, double *out) {
  int all = 1;
#pragma prange
  for (int i = 0; i < n; i++) {
    all = all && x[i] < 50;
    out[i] = all;
  }
}

// CHECK: run {{.*}}:[[@LINE+4]] on=cudasim
// CHECK: to=host array=out bytes=3200
void copy_until(int n, const double *x, double *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    if (x[i] > 50)
      break;
    out[i] = x[i];
  }
}

// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void negate_until(int n, double *x) {
#pragma prange
  for (int i = 0; i < n; i++) {
    if (x[i] > 50)
      break;
    x[i] = -x[i];
  }
}

// Only the host can follow the links without knowing how far they lead.
// CHECK: to=device array=next bytes=4000
// CHECK: run {{.*}}:[[@LINE+3]] on=cudasim
void chain_lengths(int n, const int *next, double *out) {
#pragma prange
  for (int i = 0; i < n; i++) {
    int length = 0;
    for (int at = i; at >= 0; at = next[at])
      length++;
    out[i] = length;
  }
}

int main(void) {
  static double x[1000], y[1000];
  static char is_chosen[1000];
  static int next[1000];
  FILL(x, 1); FILL(y, 2);
  x[400] = 99;
  for (int i = 0; i < 1000; i++) {
    is_chosen[i] = i < 300 && i % 7 != 3;
    next[i] = i + 100 < 1000 ? i + 100 : -1;
  }
  printf("%d\n", least_chosen(1000, is_chosen, x));
  all_so_far(1000, x, y);
  SHOW(y);
  copy_until(1000, x, y);
  SHOW(y);
  negate_until(1000, x);
  SHOW(x);
  chain_lengths(100, next, y);
  SHOW(y);
}
