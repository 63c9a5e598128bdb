#include "sum.h"

static int weight(long i) { return (int)(i % 7); }

long sum(long n) {
  long total = 0;
#pragma prange
  for (long i = 0; i < n; i++)
    total += weight(i) * SCALE;
  return total;
}
