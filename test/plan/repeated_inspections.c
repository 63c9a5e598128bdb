// An inspection is made once for a serial loop around it, unless that loop may change what it reads.
// RUN: %prange --diagnostics=4 %s | FileCheck %s --implicit-check-not='inspected once'
// RUN: sh %S/../cpu/Inputs/agree.sh %t %s %prange %cc
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// CHECK: 'to': it is inspected once for the whole loop on line [[#@LINE+2]]
void permute(int steps, int n, const int *to, double *x, double *y) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      y[to[i]] = x[i] + step;
    double *held = x;
    x = y, y = held;
    printf("%g\n", x[step]);
  }
}

// CHECK: 'column': it is inspected once for the whole loop on line [[#@LINE+4]]
void inner_only(int n, int *column, const double *x, double *y) {
  for (int round = 0; round < 3; round++) {
    column[round] = n + round;
    for (int step = 0; step < 2; step++)
#pragma prange
      for (int i = 0; i < n; i++)
        y[i] += x[column[i]];
  }
}

static void spoil(int *to, int step) {
  if (step)
    spoil(to + 1, step - 1);
  else
    to[0] = to[200];
}

void changing(int n, int *to, void *bytes, double *y) {
  for (int step = 0; step < 3; step++) {
#pragma prange
    for (int i = 0; i < n; i++)
      y[to[i]] = i + step;
    spoil(to, step);
  }
  for (int step = 0; step < 3; step++) {
#pragma prange
    for (int i = 3; i < n; i++)
      y[to[i]] += y[to[i]] / (i + 1);
    memset(bytes, 0, 8);
  }
  for (int step = 0; step < 3; step++) {
#pragma prange
    for (int i = 4; i < 99; i++)
      y[to[i]] -= y[to[i]] / (i + 1);
    printf("step%n\n", &to[50]);
  }
}

int main(void) {
  enum { N = 300 };
  static int to[N];
  static double x[2 * N], y[N];
  for (int has_repeat = 0; has_repeat < 2; has_repeat++) {
    for (int i = 0; i < N; i++)
      to[i] = i * 7 % (N - 20 * has_repeat), x[i] = i;
    permute(5, N, to, x, y);
  }
  inner_only(N, to, x, x + N);
  for (int i = 0; i < N; i++)
    to[i] = i;
  changing(N, to, to + 100, y);
  for (int i = 0; i < N; i++)
    printf("%g %g\n", y[i], x[N + i]);
}
