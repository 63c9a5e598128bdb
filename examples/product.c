// A matrix product, written as the three plain loops. Tiling is prange's job: --diagnostics=4 shows what it chose.
// Usage: product [size]
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, float a[n][n], float b[n][n], float c[n][n]) {
#pragma prange
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  float(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b), (*c)[n] = malloc(n * sizeof *c);
  if (!a || !b || !c)
    return 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      a[i][j] = (float)((i + 2 * j) % 7); // small whole numbers, so that the sums are exact in any order
      b[i][j] = (float)((3 * i + j) % 5);
    }
  }

  multiply(n, a, b, c);
  double trace = 0;
  for (int i = 0; i < n; i++)
    trace += c[i][i];
  printf("trace %.0f, corner %.0f\n", trace, c[0][n - 1]);
  free(a);
  free(b);
  free(c);
}
