/* A helper's globals are reached although the loop cannot name them, and what that takes is strict C89.
   RUN: %{same} %cc -std=c89 -pedantic-errors -Wall -Wextra -Werror %s
   RUN: %{same} %clang -std=c89 -pedantic-errors -Wall -Wextra -Werror %s
 */
#include <stdio.h>

static int shadowed;
static int helper(int i);

static void fill(int n, int *a) {
  int i, shadowed = 1000;
#line 700 "generated.y"
#pragma prange
  for (i = 0; i < n; i++) a[i] = helper(i) + shadowed;
  printf("%s:%d\n", __FILE__, __LINE__);
}

static int declared_later;
static int helper(int i) { return i * shadowed + declared_later; }

int main(void) {
  int a[40];
  shadowed = 3;
  declared_later = 5;
  fill(40, a);
  printf("%d\n", a[39]);
  return 0;
}
#define declared_later no such name
