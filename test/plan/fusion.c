// Loops fuse when no iteration needs another of the other loop, and each refusal has its reason.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: %prange --disable=fusion --diagnostics=4 %s | FileCheck --check-prefix=OFF %s
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
// OFF-NOT: fused into
#include <stdio.h>
#include <stdlib.h>

// CHECK-DAG: #1 fused into #0
// CHECK-DAG: the temporary 't' is never stored or allocated
// CHECK-DAG: the inner loops on lines [[@LINE+7]] and [[@LINE+12]] are fused too
long through_temporary(int n, int m, const int *x) {
  int *t = malloc(sizeof *t * n * m);
  long sum = 0;
#pragma prange
  for (int i = 0; i < n; i++)
    // The statement between the loops moves aside.
    for (int j = 0; j < m; j++)
      t[i * m + j] = 3 * x[i * m + j];
  int rows = n;
#pragma prange
  for (int k = 0; k <= rows - 1; k++)
    for (int j = 0; j < m; j++)
      sum += t[k * m + j] * j;
  free(t);
  return sum;
}

// The temporary is returned, so it is stored.
// CHECK-DAG: #3 fused into #2
int *keeps_temporary(int n, int *x) {
  int *kept = malloc(sizeof *kept * n);
#pragma prange
  for (int i = 0; i < n; i++)
    kept[i] = 2 * x[i];
#pragma prange
  for (int i = 0; i < n; i++)
    x[i] = kept[i] + 1;
  return kept;
}

// CHECK-DAG: #5 {{.*}}not fused into #4: it needs the final value of 'sum'
// CHECK-DAG: #6 {{.*}}not fused into #5: an iteration may need what another iteration of the other loop does with 'x'
// CHECK-DAG: #7 {{.*}}not fused into #6: the loops do not run over the same range
// CHECK-DAG: #8 {{.*}}not fused into #7: a statement between the loops touches memory
void stays_apart(int n, int *x, int *y) {
  int sum = 0;
#pragma prange
  for (int i = 0; i < n; i++)
    sum += x[i];
#pragma prange
  for (int i = 0; i < n; i++)
    x[i] += sum % 7;
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = x[n - 1 - i];
#pragma prange
  for (int i = 1; i < n; i++)
    y[i] += i;
  y[1] = y[n - 1];
#pragma prange
  for (int i = 1; i < n; i++)
    y[i] *= 2;
}

int main(void) {
  static int x[900], y[900];
  for (int i = 0; i < 900; i++)
    x[i] = i * i % 53;
  printf("%ld\n", through_temporary(100, 9, x));
  int *kept = keeps_temporary(900, x);
  stays_apart(900, x, y);
  for (int i = 0; i < 900; i++)
    printf("%d %d %d\n", kept[i], x[i], y[i]);
  free(kept);
}
