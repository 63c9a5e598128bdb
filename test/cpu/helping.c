// In a long loop, threads that finish early take the others' shares: each runs once, and all merge in order.
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
#include "Inputs/check.h"

int main(void) {
  enum { N = 9000001 };
  unsigned char *visits = before_guard_page(N);
  long sum = 0, last = -1;
#pragma prange
  for (long i = 0; i < N; i++) {
    visits[i]++;
    sum += i % 1001;
    if (i % 77777 == 5)
      last = i;
  }
  printf("%ld %ld\n", sum, last);
  SHOW(visits, N);
}
