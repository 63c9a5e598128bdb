// runtime/cpu/queue.h: what accepting sweeps (queue.c) and running them (time_tiles.c) agree on.
#pragma once
#include "runtime/cpu/support.h"
#include <prange/queue.h>

#pragma GCC visibility push(hidden)

enum { MOST_WAITING = 64, MOST_CALL_BYTES = 256 };

typedef struct Waiting {
  prange_task *task;
  _Alignas(16) char call[MOST_CALL_BYTES];
  long rows, units; // the task counts so many units for each row; they are its columns, if those are tiled
} Waiting;

typedef struct Shape {
  long rows, columns; // the most that any sweep has
  // A point conflicts only with points of other sweeps that are at most so many rows and columns from it.
  long reach, column_reach;
  long row_bytes; // that all sweeps together touch
} Shape;

typedef struct Steps {
  Shape shape;
  int threads, count;
  Waiting sweeps[MOST_WAITING];
} Steps;

// Whether so many sweeps can be tiled together, and then stay in the cache.
bool prange_tiles_suit(Shape shape, long sweeps, int threads);
void prange_run_tiles(Steps *steps);

#pragma GCC visibility pop
