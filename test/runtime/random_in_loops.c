// Loops that draw random numbers run in parallel, and give the serial program's counts.
// RUN: %cc -I%prange_include %s -o %t.serial -lm && %t.serial > %t.want
// RUN: %prange --werror %cc -O2 %s -o %t -lm
// RUN: env PRANGE_TRACE=1 PRANGE_MIN_WORK=0 PRANGE_NUM_THREADS=3 %t 2> %t.trace | diff %t.want -
// RUN: FileCheck %s < %t.trace
// CHECK-COUNT-2: on=openmp threads=3
#include <prange.h>
#include <stdio.h>

int main(void) {
  long hits = 0, total = 0;
#pragma prange
  for (long i = 0; i < 10001; i++)
    hits += (prange_uniform(7, i) < 0.3) + (prange_normal(7, i) > 1) + prange_integer(7, i, -5, 1000);
#pragma prange
  for (int i = 0; i < 1001; i++)
    total += prange_poisson(7, i, i % 30) + prange_binomial(7, i, i, 0.7) + (long)(10 * prange_beta(7, i, 0.5, 2));
  printf("%ld %ld\n", hits, total);
}
