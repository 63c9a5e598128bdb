// Smooths `calls` times with a window of `width`, or with a new width each time if that is 0, and checks every call.
// The sums are added in place, so a call that ran twice would show.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 2000, WIDEST = 200 };

static void smooth(int n, int width, const int *x, int *y) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int k = 0; k < width; k++)
      y[i] += x[i + k];
}

int main(int argc, char **argv) {
  static int x[LENGTH + WIDEST], y[LENGTH], expected[LENGTH];
  int calls = argc > 1 ? atoi(argv[1]) : 1, fixed_width = argc > 2 ? atoi(argv[2]) : 5;
  for (int i = 0; i < LENGTH + WIDEST; i++)
    x[i] = i % 11;
  for (int call = 0; call < calls; call++) {
    int width = fixed_width ? fixed_width : 1 + call % WIDEST;
    smooth(LENGTH, width, x, y);
    for (int i = 0; i < LENGTH; i++) {
      for (int k = 0; k < width; k++)
        expected[i] += x[i + k];
      assert(y[i] == expected[i]);
    }
  }
  fprintf(stderr, "right\n");
}
