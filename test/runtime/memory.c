// A run's memory is aligned, keeps its promises, and reports a request that cannot be met.
// RUN: %cc -fopenmp -I%prange_include %s -o %t -L%prange_lib -lprange && not %t 2>&1 | FileCheck %s
#include <assert.h>
#include <limits.h>
#include <prange/runtime.h>
#include <string.h>

int main(void) {
  static prange_site site = {.file = "memory.c", .line = 7};
  prange_run run;
  assert(prange_begin(&run, &site, 100, 1e9, 1));

  long *zeroed = prange_reserve(&run, 100, sizeof(long), 1);
  assert((long)zeroed % 64 == 0 && zeroed[0] == 0 && zeroed[99] == 0);
  assert(!prange_reserve(&run, LONG_MAX / 2, 4, 0) && !prange_reserve(&run, -1, 4, 0));

  prange_copies copies;
  assert(prange_copies_reserve(&run, &copies, 1000, 1400, 3));
  assert((long)prange_copy(&copies, 2) % 64 == 1000 % 64 && copies.pitch >= 400 + 64);
  assert(!prange_copies_reserve(&run, &copies, -(1L << 62), 1L << 62, 3));
  assert(prange_copies_affordable(1024, 1e6, 16) == 16);
  assert(prange_copies_affordable(800000000, 1e9, 16) == 0);

  prange_scratch *scratch = prange_scratch_reserve(&run, 2);
  char *small = prange_scratch_get(scratch, 100, 4096);
  assert(small && (long)small % 4096 == 0 && prange_scratch_get(scratch, 50, 4096) == small);
  memset(prange_scratch_get(scratch, 100000, 8), 1, 100000);
  assert(!prange_scratch_get(scratch, ULONG_MAX, 8) && prange_scratch_get(scratch, 0, 8));
  prange_end(&run);

  // CHECK: prange: memory.c:7: error: no memory for the array 'row'
  prange_out_of_stack(&site, "row");
}
