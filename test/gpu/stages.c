// Large copies overlap the kernel, which runs in stages. Each byte still moves once, and only if it must.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not=copy
// RUN: %prange --tune --backend=cudasim --disable=vectors %cc -I%S/Inputs %s -o %t.sim -lm
// RUN: export PRANGE_CACHE_DIR=%t.cache && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not=copy
#include "data.h"

enum { N = 50001 };

// CHECK: copy {{.*}} to=device array=x bytes=400008
// CHECK: run {{.*}} stages=6
// CHECK: copy {{.*}} to=host array=y bytes=399992
// CHECK: copy {{.*}} to=host array=sum
static double differences(int n, const double *x, double *y) {
  double sum = 3;
#pragma prange
  for (int i = 1; i < n - 1; i++) {
    y[i] = x[i + 1] - 2 * x[i - 1];
    sum += y[i];
  }
  return sum;
}

// Backwards, an array has no frontier.
// CHECK: copy {{.*}} to=device array=x
// CHECK: run {{.*}} block=256,1,1{{$}}
// CHECK: copy {{.*}} to=host array=y
static void reverse(int n, const double *x, double *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = x[n - 1 - i];
}

// Rows with gaps between them. The first loop's results stay on the device for the second.
// CHECK: copy {{.*}} to=device array=a
// CHECK: run {{.*}} stages=
// CHECK: copy {{.*}} to=device array=b
// CHECK: run {{.*}} stages=
// CHECK: copy {{.*}} to=host array=b
// CHECK: copy {{.*}} to=host array=a
static void padded(int rows, int columns, int pitch, double *a, double *b) {
#pragma prange
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      a[i * pitch + j] += j;
#pragma prange
  for (int i = 0; i < rows - 1; i++)
    for (int j = columns - 1; j >= 0; j--)
      b[i * pitch + j] = a[(i + 1) * pitch + j];
}

int main(void) {
  static double x[N], y[N], a[2 * N], b[2 * N];
  FILL(x, 1); FILL(y, 2); FILL(a, 3); FILL(b, 4);
  printf("%g\n", differences(N, x, y));
  SHOW(y);
  reverse(N, y, x);
  SHOW(x);
  padded(990, 90, 101, a, b);
  SHOW(a); SHOW(b);
}
