// One small project with four build systems; docs/building.md has the commands for each.
#include "stats.h"
#include <stdio.h>

enum { COUNT = 1000000 };

int main(void) {
  static double x[COUNT];
  for (long i = 0; i < COUNT; i++)
    x[i] = (double)(i % 100);
  printf("mean %.2f\n", mean(COUNT, x));
}
