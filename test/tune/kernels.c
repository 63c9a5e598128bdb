// Every tile, team and block that the tuner tries on a GPU computes the serial answer, also at ragged edges.
// RUN: rm -rf %t.cache
// RUN: %prange --tune --backend=cudasim %cc %s -o %t
// RUN: env PRANGE_CACHE_DIR=%t.cache PRANGE_TUNE=ahead PRANGE_TRACE=1 PRANGE_MIN_WORK=0 %t 2> %t.log
// RUN: FileCheck %s --implicit-check-not=event=failed < %t.log
// CHECK-DAG: event={{won|lost}} version=tiled code=specialised
// CHECK-DAG: event={{won|lost}} version=tiled_2
// CHECK-DAG: event={{won|lost}} {{.*}} tile=1024x4/8x4
// CHECK-DAG: event={{won|lost}} {{.*}} tile=512x16/4x16
// CHECK-DAG: event={{won|lost}} {{.*}} tile=256x16/8x4
// CHECK-DAG: event={{won|lost}} {{.*}} tile=window-8x8
// CHECK-DAG: event={{won|lost}} version=plain{{.*}} team=8
// CHECK-DAG: event={{won|lost}} version=plain{{.*}} block=128
#include <assert.h>

enum { ROWS = 50, TAPS = 67, FILTERS = 13, CALLS = 200 };

// With four channels a row is read in aligned runs, and it is longer than one panel.
static void correlate(int rows, int filters, int taps, int depth, const float *image, const float *bank, float *out) {
#pragma prange
  for (int x = 0; x < rows; x++)
    for (int f = 0; f < filters; f++) {
      float sum = 0;
      for (int u = 0; u < taps; u++)
        for (int c = 0; c < depth; c++)
          sum += image[(x + u) * depth + c] * bank[(f * taps + u) * depth + c];
      out[x * filters + f] += sum;
    }
}

static void add_rows(int rows, int length, const float *image, float *out) {
#pragma prange
  for (int x = 0; x < rows; x++) {
    float sum = 0;
    for (int u = 0; u < length; u++)
      sum += image[x + u];
    out[x] += sum;
  }
}

static float image[(ROWS + TAPS) * 4], bank[FILTERS * TAPS * 4], out[ROWS * FILTERS], sums[ROWS];

int main(void) {
  for (int i = 0; i < (ROWS + TAPS) * 4; i++)
    image[i] = i % 7;
  for (int i = 0; i < FILTERS * TAPS * 4; i++)
    bank[i] = i % 5;
  for (int call = 0; call < CALLS; call++) {
    correlate(ROWS, FILTERS, TAPS, 4, image, bank, out);
    add_rows(ROWS, TAPS, image, sums);
  }
  for (int x = 0; x < ROWS; x++) {
    float sum = 0;
    for (int u = 0; u < TAPS; u++)
      sum += image[x + u];
    assert(sums[x] == CALLS * sum);
    for (int f = 0; f < FILTERS; f++) {
      sum = 0;
      for (int k = 0; k < TAPS * 4; k++)
        sum += image[x * 4 + k] * bank[f * TAPS * 4 + k];
      assert(out[x * FILTERS + f] == CALLS * sum);
    }
  }
}
