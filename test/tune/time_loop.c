// The steps of a time loop stay tiled together, and one long run searches their tiles and each of their loops.
// RUN: rm -rf %t.cache
// RUN: %prange --tune %s | grep 'prange_[e]nqueue' | count 2
// RUN: %prange --tune %cc -O1 %s -o %t
// RUN: %{env} PRANGE_TUNE=ahead PRANGE_TRACE=1 %t 2>&1 | grep -v 'prange: run' > %t.log
// RUN: FileCheck %s --implicit-check-not=event=failed < %t.log
// RUN: %{env} PRANGE_TUNE=ahead PRANGE_TRACE=1 %t 2>&1 | grep 'prange: tun' | FileCheck %s --check-prefix=WARM
// WARM-NOT: event={{compiled|won|lost}}
// WARM-COUNT-2: event=settled
#include <stdio.h>
#include <string.h>

enum { ROWS = 300, COLUMNS = 20, STEPS = 30000 };

static void parallel(int rows, int steps, unsigned (*restrict a)[COLUMNS], unsigned (*restrict b)[COLUMNS]) {
  for (int step = 0; step < steps; step++) {
#pragma prange
    // CHECK-DAG: time_loop.c:[[#@LINE+3]] event={{won|lost}} {{.*}} steps=64
    // CHECK-DAG: time_loop.c:[[#@LINE+2]] event={{won|lost}} {{.*}} tile=8K
    // CHECK: time_loop.c:[[#@LINE+1]] event=settled
    for (int i = 1; i < rows - 1; i++)
      for (int j = 0; j < COLUMNS; j++)
        b[i][j] += a[i - 1][j] ^ a[i + 1][j];
#pragma prange
    // CHECK: time_loop.c:[[#@LINE+3]] event={{won|lost}} {{.*}} code=specialised
    // CHECK-NOT: steps=
    // CHECK: time_loop.c:[[#@LINE+1]] event=settled
    for (int i = 1; i < rows - 1; i++)
      for (int j = 0; j < COLUMNS; j++)
        a[i][j] += 3 * b[i - 1][j] + b[i + 1][j] + 1;
  }
}

static void serial(int rows, int steps, unsigned (*a)[COLUMNS], unsigned (*b)[COLUMNS]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < rows - 1; i++)
      for (int j = 0; j < COLUMNS; j++)
        b[i][j] += a[i - 1][j] ^ a[i + 1][j];
    for (int i = 1; i < rows - 1; i++)
      for (int j = 0; j < COLUMNS; j++)
        a[i][j] += 3 * b[i - 1][j] + b[i + 1][j] + 1;
  }
}

static unsigned got[2][ROWS][COLUMNS], want[2][ROWS][COLUMNS];

int main(void) {
  parallel(ROWS, STEPS, got[0], got[1]);
  serial(ROWS, STEPS, want[0], want[1]);
  // CHECK: all equal
  puts(memcmp(got, want, sizeof got) ? "differ" : "all equal");
}
