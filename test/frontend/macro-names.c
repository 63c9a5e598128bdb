// A macro may have the name of a variable that the loop uses.
// RUN: %{same} %cc -Wall -Werror %s
// RUN: %{same} %clang -Wall -Werror %s
#include <stdio.h>

static int y[40], z[40];
static int from_y(int i) { return y[i]; }

static void halved(int n, int *p) {
#define n (n / 2)
#pragma prange
  for (int i = 0; i < n; i++)
    p[i] = n;
  printf("%d\n", n);
#undef n
}

static void redirected(void) {
#define y z
#pragma prange
  for (int i = 0; i < 40; i++)
    y[i] = from_y(i) + 1;
#undef y
}

int main(void) {
  halved(40, y);
  redirected();
  printf("%d %d %d %d\n", y[19], y[20], z[19], z[20]);
}
