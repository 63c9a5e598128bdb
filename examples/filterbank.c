// Convolves an image with a bank of filters, as a layer of a neural network does. Usage: filterbank [side]
#include <stdio.h>
#include <stdlib.h>

enum { CHANNELS = 4, FILTERS = 16, TAPS = 7 };

static void convolve(int side, float image[][side + TAPS - 1][CHANNELS], float bank[FILTERS][TAPS][TAPS][CHANNELS],
                     float out[FILTERS][side][side]) {
#pragma prange
  for (int f = 0; f < FILTERS; f++) {
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        float sum = 0;
        for (int dy = 0; dy < TAPS; dy++)
          for (int dx = 0; dx < TAPS; dx++)
            for (int c = 0; c < CHANNELS; c++)
              sum += image[y + dy][x + dx][c] * bank[f][dy][dx][c];
        out[f][y][x] = sum;
      }
    }
  }
}

// Small whole numbers, so that the sums are exact in any order.
static void *pattern(long count, int period) {
  float *values = malloc(count * sizeof *values);
  if (!values)
    abort();
  for (long k = 0; k < count; k++)
    values[k] = (float)(k % period);
  return values;
}

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 512;
  long padded = side + TAPS - 1, outputs = (long)FILTERS * side * side;
  void *image = pattern(padded * padded * CHANNELS, 11), *bank = pattern(FILTERS * TAPS * TAPS * CHANNELS, 5);
  float *out = pattern(outputs, 1);

  convolve(side, image, bank, (void *)out);
  double total = 0;
  for (long k = 0; k < outputs; k++)
    total += out[k];
  printf("total %.0f, last %.0f\n", total, out[outputs - 1]);
  free(image);
  free(bank);
  free(out);
}
