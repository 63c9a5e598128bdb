// What is copied, and when: nothing between loops, one element when the host looks at one, and never a temporary.
// Threads may do all that at once, and nothing leaks or strays under AddressSanitizer.
// RUN: %{build} && %{compare}
// RUN: FileCheck %s < %t.trace --implicit-check-not=copy
// RUN: %t.serial threads > %t.want
// RUN: %prange --backend=cudasim %cc -O1 -g -fsanitize=address -I%S/Inputs %s -o %t.checked -lm -pthread
// RUN: env PRANGE_MIN_WORK=0 PRANGE_REQUIRE_GPU=1 %t.checked threads | diff %t.want -
#include "data.h"
#include <pthread.h>

enum { N = 1000 };

// CHECK: copy {{.*}} to=device array=x bytes=8000
// CHECK-COUNT-3: copy {{.*}} to=host array=x bytes=8{{$}}
// CHECK: copy {{.*}} to=host array=x bytes=7992
static double relax(int n, double *x) {
  double *spare = malloc(n * sizeof *spare), seen = 0;
  for (int step = 0; step < 3; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      spare[i] = x[i] + x[n - 1 - i];
#pragma prange
    for (int i = 0; i < n; i++)
      x[i] = spare[n - 1 - i] + i;
    seen += x[0];
  }
  free(spare);
  return seen;
}

static void add(int n, double *x, double amount) {
#pragma prange
  for (int i = 0; i < n; i++)
    x[i] += amount;
}

// CHECK: copy {{.*}} to=device array=x bytes=8000
// CHECK: copy {{.*}} to=host array=x bytes=16
// CHECK: copy {{.*}} to=device array=x bytes=8{{$}}
// CHECK: copy {{.*}} to=host array=x bytes=8000
static void exchange(double *x) {
#pragma prange data inout(x[0:N])
  {
    add(N, x, 1);
    add(N, x, 2);
#pragma prange update host(x[0:2])
    x[0] = x[1];
#pragma prange update device(x[0:1])
    add(N, x, 3);
  }
}

// The outer loop's guard fails, and the host's part of it must see what the inner loop's kernel wrote.
// CHECK-COUNT-4: copy {{.*}} to=host array=x bytes=400
#pragma prange auto
static void overlapping_rows(int n, int m, int shift, double *x) {
  for (int i = 0; i < n; i++) {
    x[i + shift] += 1;
    for (int j = 0; j < m; j++)
      x[i * m + j] = j;
  }
}

static void *work(void *x) {
  ((double *)x)[1] = relax(N, x);
  exchange(x);
  overlapping_rows(4, 50, 0, x);
  return NULL;
}

int main(int argc, char **argv) {
  static double x[4 * N];
  FILL(x, 1);
  pthread_t threads[4];
  int count = argc > 1 ? 4 : 1;
  for (int i = 0; i < count; i++)
    pthread_create(&threads[i], NULL, work, x + i * N);
  for (int i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  SHOW(x);
}
