// A kernel tests that an index array has no repeats, once for all steps. Only in doubt does the host fetch the array.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not='to=host array=to' --implicit-check-not=is_doubtful
#include "data.h"

// CHECK: to=host array=is_doubtful
// CHECK-COUNT-3: run {{.*}} on=cudasim grid={{[0-9,]+}} block=256,1,1{{$}}
// CHECK: to=host array=is_doubtful
// CHECK-COUNT-9: to=host array=to
// CHECK: run {{.*}} why=guard
static void scatter(int n, int steps, const int *to, const double *x, double *y) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      y[to[i]] = 2 * y[to[i]] + x[i];
  }
}

// Many may read an element, as long as no other iteration writes it.
// CHECK: to=host array=is_doubtful
// CHECK: run {{.*}} on=cudasim
// CHECK: to=host array=is_doubtful
// CHECK: run {{.*}} on=serial why=guard
static void pull(int n, const int *into, const int *from, double *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[into[i]] = y[from[i]] + 1;
}

int main(void) {
  static double x[1000], y[1000];
  static int to[1000], from[1000];
  FILL(x, 1);
  for (int i = 0; i < 1000; i++)
    to[i] = i * 7 % 1000;
  scatter(1000, 3, on_device(to, sizeof to), x, y);
  to[8] = to[3];
  scatter(9, 1, on_device(to, sizeof to), x, y);
  for (int i = 0; i < 500; i++)
    to[i] = 2 * i, from[i] = i % 3 ? 2 * (i % 5) + 1 : 2 * i;
  pull(500, to, from, y);
  from[499] = 2;
  pull(500, to, from, y);
  SHOW(y);
}
