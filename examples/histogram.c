// A weighted histogram. Iterations add to the same bins, which prange sees as an accumulation and not as a conflict.
// Usage: histogram [samples]
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>

enum { BINS = 10 };

static void histogram(long n, const double *x, const double *weight, double low, double high, double *bins) {
#pragma prange
  for (long i = 0; i < n; i++)
    if (x[i] >= low && x[i] < high)
      bins[(int)((x[i] - low) / (high - low) * BINS)] += weight[i];
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 20000000;
  double *x = malloc(n * sizeof *x), *weight = malloc(n * sizeof *weight);
  if (!x || !weight)
    return 1;
#pragma prange
  for (long i = 0; i < n; i++) {
    x[i] = prange_normal(1, i);
    weight[i] = prange_uniform(2, i);
  }

  double bins[BINS + 1] = {0}; // rounding can put a sample just below `high` into one bin more
  histogram(n, x, weight, -2.5, 2.5, bins);
  for (int bin = 0; bin < BINS; bin++)
    printf("%4.1f  %.5f\n", -2.5 + 0.5 * bin, bins[bin] / n);
  free(x);
  free(weight);
}
