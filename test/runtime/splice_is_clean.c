// The text put into the user's file draws no warning in the strictest dialect, wherever the loop stands and however
// its variables are declared.
// DEFINE: %{strict} = -std=c89 -pedantic-errors -Wall -Wextra -Wshadow -Wconversion -Wcast-qual -Werror
// RUN: sed '/^\/\//d' %s > %t.c
// RUN: %cc -O2 %t.c -o %t.serial && %t.serial > %t.want
// RUN: %prange --werror %cc -O2 %{strict} %t.c -o %t
// RUN: env PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 %t | diff %t.want -
// RUN: %t | diff %t.want -
// RUN: %prange --werror %clang -O2 %{strict} %t.c -o %t && env PRANGE_MIN_WORK=0 %t | diff %t.want -
#include <stdio.h>

enum { N = 1000 };
enum color { RED, GREEN };
struct pair {
  const int scale;
  long last;
};

static long total;

static int unbraced(int n, register const int *x, enum color color, char bias) {
  register int i;
  int sum = 0;
  if (color == RED)
#pragma prange
    for (i = 0; i < n; i++)
      sum += x[i] + bias;
  if (color == GREEN)
#pragma prange
    for (i = 0; i < n; i++)
      sum -= x[i] * (int)color;
  else
    sum++;
  return sum;
}

static const int *find(const int *begin, const int *end, int key) {
  const int *p;
#pragma prange
  for (p = begin; p < end; p++)
    if (*p == key)
      return p;
  return NULL;
}

static long records_and_globals(const int *x) {
  static long calls;
  struct pair pair = {3, 0};
  int i;
#pragma prange
  for (i = 0; i < N; i++) {
    pair.last = pair.scale * x[i];
    total += pair.last;
    calls++;
  }
  return pair.last + calls;
}

static long neighbours(int n, const int *x, int *y) {
  int i, most = 0;
  long sum = 0;
#pragma prange
  for (i = 0; i < n; i++)
    y[i] = 2 * x[i];
#pragma prange
  for (i = 0; i < n; i++) {
    sum += y[i];
    most = y[i] > most ? y[i] : most;
  }
  return sum + most + i;
}

static int set_only_if_needed(int n, const int *x, int is_scaled) {
  int i, scale, last, sum = 0;
  register int shift;
  const int *table;
  if (is_scaled) {
    scale = puts("scaled") >= 0;
    table = x + 1;
  }
  shift = n % 3;
#pragma prange
  for (i = 0; i < n; i++) {
    sum += is_scaled ? scale * table[i] : x[i] + shift;
    if (x[i] > 500)
      last = i;
  }
  (void)last;
  return sum;
}

int main(void) {
  static int x[N], y[N];
  int i;
  for (i = 0; i < N; i++)
    x[i] = i * 37 % 1009;
  printf("%d %d\n", unbraced(N, x, RED, 2), unbraced(N, x, GREEN, 2));
  printf("%d %d\n", (int)(find(x, x + N, x[700]) - x), find(x, x + N, -1) == NULL);
  printf("%d\n", set_only_if_needed(N - 1, x, x[1] == 0));
  printf("%d\n", set_only_if_needed(N - 1, x, x[1] != 0));
  printf("%ld\n", records_and_globals(x));
  printf("%ld\n", neighbours(N, x, y));
  printf("%ld\n", neighbours(N - 1, x, x + 1));
  printf("%ld\n", total);
  return 0;
}
