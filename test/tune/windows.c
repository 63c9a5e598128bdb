// Window tiles compute the serial answer however a convolution is laid out, also at ragged edges.
// RUN: rm -rf %t.cache
// RUN: %prange --tune --backend=cudasim %cc %s -o %t
// RUN: %{env} %{specialise} PRANGE_TUNE_VARIANT=tile=window-6x8 %t 2>&1 | FileCheck %s -DVARIANT=window-6x8
// RUN: %{env} %{specialise} PRANGE_TUNE_VARIANT='tile=window-8x4 loads=8 filters=read-only' %t 2>&1 \
// RUN:   | FileCheck %s -DVARIANT='window-8x4 loads=8 filters=read-only'
// CHECK-COUNT-3: event=settled version=tiled code=specialised tile=[[VARIANT]] values=
// CHECK: all equal
#include <stdio.h>
#include <string.h>

enum { SIZE = 20000 };

// Aligned runs of channels, and more steps than one panel holds.
#define INTERLEAVED                                                                                                    \
  for (int y = 0; y < height; y++)                                                                                     \
    for (int x = 0; x < width; x++)                                                                                    \
      for (int f = 0; f < filters; f++)                                                                                \
        for (int v = 0; v < taps; v++)                                                                                 \
          for (int u = 0; u < taps; u++)                                                                               \
            for (int c = 0; c < 8; c++)                                                                                \
              out[(y * width + x) * filters + f] +=                                                                    \
                  image[((y + v) * (width + taps) + x + u) * 8 + c] * bank[((f * taps + v) * taps + u) * 8 + c]

// The image is the right factor. It has a stride, and the term does not commute.
#define PLANAR                                                                                                         \
  for (int f = 0; f < filters; f++)                                                                                    \
    for (int n = 0; n < 2; n++)                                                                                        \
      for (int y = 0; y < height; y++)                                                                                 \
        for (int x = 0; x < width; x++) {                                                                              \
          float sum = 0;                                                                                               \
          for (int v = 0; v < taps; v++)                                                                               \
            for (int u = 0; u < taps; u++)                                                                             \
              sum += bank[(f * taps + v) * taps + u] - 2 * image[n * 3000 + (2 * y + v) * 50 + 2 * x + u];             \
          out[((f * 2 + n) * height + y) * width + x] += sum;                                                          \
        }

// One dimension, backwards, in double precision, and with more taps than are unrolled.
#define FLIPPED                                                                                                        \
  for (int x = 0; x < height * width; x++)                                                                             \
    for (int f = 0; f < filters; f++) {                                                                                \
      double sum = 0;                                                                                                  \
      for (int u = 0; u < 3 * taps; u++)                                                                               \
        for (int c = 0; c < 3; c++)                                                                                    \
          sum += (double)image[(x + 3 * taps - u) * 3 + c] * (double)bank[(u * 3 + c) * filters + f];                  \
      out[x * filters + f] += sum;                                                                                     \
    }

static void parallel(int height, int width, int filters, int taps, const float *image, const float *bank, float *out) {
#pragma prange
  INTERLEAVED;
#pragma prange
  PLANAR;
#pragma prange
  FLIPPED;
}

static void serial(int height, int width, int filters, int taps, const float *image, const float *bank, float *out) {
  INTERLEAVED;
  PLANAR;
  FLIPPED;
}

static float image[SIZE], bank[SIZE], got[SIZE], want[SIZE];

int main(void) {
  for (int i = 0; i < SIZE; i++) {
    image[i] = i * i % 11;
    bank[i] = i * i % 7;
  }
  parallel(17, 19, 13, 7, image, bank, got);
  serial(17, 19, 13, 7, image, bank, want);
  puts(memcmp(got, want, sizeof got) ? "differ" : "all equal");
}
