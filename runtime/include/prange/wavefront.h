// prange/wavefront.h: keeps the iterations of a wavefront behind each other, on at most 256 threads that take them in
// order. They end in order too, so a ring of slots in `progress`, 2048 zeroed longs, holds all that are under way.
// A slot only ever grows: the iteration is in its upper half, and the steps that it has done are in the lower.
// All is inline, so that ThreadSanitizer sees the synchronisation.
#pragma once
#include <prange/runtime.h>

#define PRANGE_ALL_STEPS 0xffffffffL

static inline long *prange_slot(long *progress, long iteration) { return &progress[iteration % 256 * 8]; }

static inline void prange_report_steps(long *progress, long iteration, long steps) {
  __atomic_store_n(prange_slot(progress, iteration), iteration << 32 | steps, __ATOMIC_RELEASE);
}

static inline void prange_await_previous(long *progress, long iteration, long steps) {
  if (iteration == 0)
    return;
  const long *slot = prange_slot(progress, iteration - 1);
  for (long spins = 0; __atomic_load_n(slot, __ATOMIC_ACQUIRE) < ((iteration - 1) << 32 | steps); spins++)
    if (spins > 2000)
      prange_yield();
}

// Reports that `iteration` has `done` steps behind it, and waits until the one before it has `needed`, or has ended.
static inline void prange_pace(long *progress, long iteration, long done, long needed) {
  if (done)
    prange_report_steps(progress, iteration, done);
  prange_await_previous(progress, iteration, needed);
}

static inline void prange_pace_end(long *progress, long iteration) {
  prange_await_previous(progress, iteration, PRANGE_ALL_STEPS);
  prange_report_steps(progress, iteration, PRANGE_ALL_STEPS);
}
