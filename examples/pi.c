// Pi by Monte Carlo. Each random number is a function of its index, so any number of threads gives the same count.
// Usage: pi [darts]
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long darts = argc > 1 ? atol(argv[1]) : 100000000, hits = 0;
#pragma prange
  for (long i = 0; i < darts; i++) {
    double x = prange_uniform(42, 2 * i), y = prange_uniform(42, 2 * i + 1);
    if (x * x + y * y < 1)
      hits++;
  }
  printf("%ld of %ld darts hit: pi is about %.5f\n", hits, darts, 4.0 * hits / darts);
}
