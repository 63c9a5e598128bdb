// Clauses expand macros, but their own words are not macros; loop hints stay with their loop; no pragma is left over.
// RUN: %{same} %cc -Wall -Wextra -Werror %s
// RUN: %{same} %clang -Wall -Wextra -Werror %s
#include <stdio.h>

#define threads 3
#define dynamic 0
#define CLAUSES independent schedule(dynamic, n > 8 ? 4 : 1)
#define PARALLEL _Pragma("prange")
#define TWICE(statement) do { statement; statement; } while (0)

int main(void) {
  int n = 50, a[50] = {0};
#pragma prange threads(threads), CLAUSES extent(a[:n])
  for (int i = 0; i < n; i++) a[i] += i;
#pragma GCC unroll 2
#pragma prange threads(2)
  for (int i = 0; i < n; i++) a[i] *= 3;
  putchar('.');
  PARALLEL
#pragma GCC unroll 2
  for (int i = 0; i < n; i++) a[i] += 7;
  TWICE(PARALLEL for (int i = 0; i < n; i++) a[i] ^= a[i] << 1);
#pragma prange data inout(a)
  {
#pragma prange update host(a[1:n - 1])
    for (int i = 0; i < n; i++) printf("%d\n", a[i] + dynamic);
  }
  return printf("%d\n", __LINE__) < 0;
}
