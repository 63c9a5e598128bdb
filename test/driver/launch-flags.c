// prange's OpenMP wakes neither the user's pragmas nor _OPENMP.
// RUN: %prange %cc -O2 %s -o %t -lm && %{parallel} %t | FileCheck %s
// CHECK: on=openmp
// CHECK: user's team 1

// Under --fp=strict a multiply-add is fused just where the user's own flags would fuse it.
// RUN: for flags in -O0 '-O2 -std=c17' '-O2 -std=gnu17' '-O2 -ffp-contract=off'; do \
// RUN:   %cc -march=native $flags %s -o %t.serial && %prange --fp=strict %cc -march=native $flags %s -o %t && \
// RUN:   %t.serial > %t.want && env PRANGE_MIN_WORK=0 %t | diff %t.want - || exit 1; \
// RUN: done
#include <stdio.h>

#ifdef _OPENMP
#error "_OPENMP is defined"
#endif

double x[1000], y[1000];

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < 1000; i++)
    x[i] = argc + i / 999.0;
#pragma prange
  for (int i = 0; i < 1000; i++)
    y[i] = x[i] * x[i] - 1.5;
  for (int i = 0; i < 1000; i += 20)
    printf("%a\n", y[i]);

  int team = 0;
#pragma omp parallel num_threads(2) reduction(+ : team)
  team++;
  printf("user's team %d\n", team);
}
