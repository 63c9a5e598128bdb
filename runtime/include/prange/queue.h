// prange/queue.h: the sweeps of a serial time loop that the calling thread has accepted but not run yet.
// They run together, in one team, so that each part of the arrays goes through several steps while it is in the cache.
#pragma once
#include <prange/openmp.h>

#pragma GCC visibility push(hidden)

// Row r and column c touch at most the addresses [low, high), moved by r stride + c column_stride.
typedef struct prange_band {
  long low, high, stride, column_stride;
  int writes;
} prange_band;

typedef struct prange_sweep {
  long rows, columns;
  const prange_band *bands;
  int band_count;
  prange_task *task; // runs the team's shares
  const void *call;
  long call_bytes;
} prange_sweep;

// The user's file calls these around the time loop, and runs the queue before any loop of its own. All but the second
// return 0.
int prange_open_queue(void);
int prange_queue_is_open(void);
int prange_run_queue(void);
int prange_close_queue(void);

int prange_queue_spares(const void *address, long bytes); // whether no waiting sweep may write there
// Keeps a copy of the sweep. Returns 0, with the queue empty, if it should run at once.
int prange_enqueue(const prange_team *team, const prange_sweep *sweep);

#pragma GCC visibility pop
