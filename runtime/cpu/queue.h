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
  long row_bytes;                // that all sweeps together touch
  long piece_bytes, most_sweeps; // the Pace's
} Shape;

typedef struct Steps {
  Shape shape;
  int threads, count;
  Waiting sweeps[MOST_WAITING];
} Steps;

// The tuner's say in the calling thread's time loop. It is all zeros when that begins.
typedef struct Pace {
  long piece_bytes, most_sweeps; // in place of those that suit the cache
  void (*has_run)(long sweeps, double seconds);
  void (*has_closed)(void);
} Pace;

Pace *prange_queue_pace(void);

// Whether so many sweeps can be tiled together, and then stay in the cache.
bool prange_tiles_suit(Shape shape, long sweeps, int threads);
void prange_run_tiles(Steps *steps);

#pragma GCC visibility pop
