// transforms/vector/strip.h: a whole loop in vector lanes.
// Full gangs run first, and then single masked vectors for the rest. Each lane accumulates by itself, and the lanes are
// merged at the end.
#pragma once
#include "transforms/cpu/version.h"
#include "transforms/vector/widen.h"

typedef struct Strip {
  Stmt *code; // takes the loop's place; NULL after a failure
  const char *failure;
  Gang gang;
  double cycles; // for the expected trips
  int interleaved_arrays;
  bool streams;
} Strip;

// `body` is the copy of the sweep's in which the loop stands, and is left as it is. Buffers and conditions that the
// code needs are added to `version`, whose instruction set it uses.
Strip strip_sweep(const Site *site, CpuVersion *version, const Stmt *body);
Strip strip_inner_loop(const Site *site, CpuVersion *version, const Stmt *body, const Stmt *loop);

enum { EXPECTED_SHARE = 1000 }; // the trips for which a sweep is priced
