// A main that prints `double at(int)` for 64 arguments, computed in a marked loop.
#include <stdio.h>

static double at(int i);

int main(void) {
  double results[64];
#pragma prange
  for (int i = 0; i < 64; i++)
    results[i] = at(i);
  for (int i = 0; i < 64; i++)
    printf("%d: %.12g\n", i, results[i]);
  return 0;
}
