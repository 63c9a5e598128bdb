// A temporary that fusion removes is allocated only if the loops run apart, or if the user tests the pointer.
// RUN: %prange %cc -std=c99 -Wall -Wextra -pedantic -Werror -O0 -Wl,--wrap=malloc,--wrap=calloc %s -o %t
// RUN: env PRANGE_MIN_WORK=0 %t | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 1237 };
static int blocks;
void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t size);
void *__wrap_malloc(size_t bytes) { return blocks += bytes == N * sizeof(int), __real_malloc(bytes); }
void *__wrap_calloc(size_t count, size_t size) { return blocks += count == N, __real_calloc(count, size); }

void unchecked(int n, const int *x, int *y) {
  int *t = (int *)malloc(n * sizeof *t), *u;
  u = calloc(n, sizeof *u);
  for (int round = 0; round < 2; round++) {
#pragma prange
    for (int i = 0; i < n; i++)
      t[i] = x[i] + 1, u[i] = round;
#pragma prange
    for (int i = 0; i < n; i++)
      y[i] = t[i] * 2 + u[i];
  }
  free(t);
  free(u);
}

void checked(int n, const int *x, int *y) {
  int *t = malloc(n * sizeof *t);
  if (!t)
    return;
#pragma prange
  for (int i = 0; i < n; i++)
    t[i] = x[i] + 1;
#pragma prange
  for (int i = 0; i < n; i++)
    y[i] = t[i] * 2;
  free(t);
}

int main(void) {
  static int x[N + 1], y[N];
  unchecked(N, x, y);
  printf("%d blocks, %d\n", blocks, y[N - 1]); // CHECK: 0 blocks, 3
  unchecked(N, x, x + 1);
  printf("%d blocks, %d\n", blocks, x[N]); // CHECK: 2 blocks, 7
  checked(N, x, y);
  printf("%d blocks, %d\n", blocks, y[N - 1]); // CHECK: 3 blocks, 16
}
