#include "stats.h"

double mean(long n, const double *x) {
  double sum = 0;
#pragma prange
  for (long i = 0; i < n; i++)
    sum += x[i];
  return sum / n;
}
