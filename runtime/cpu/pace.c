// runtime/cpu/pace.c: keeps the iterations of a wavefront behind each other.
// They end in order, so no more are under way than there are threads, and a ring of slots holds their progress. A slot
// only ever grows: the iteration is in its upper half, and the steps that it has done are in the lower.
#include "runtime/cpu/support.h"
#include <sched.h>

enum { SLOTS = 256, LONGS_PER_SLOT = 8, SPINS_BEFORE_YIELDING = 2000 };
static const long all_steps = (1L << 32) - 1;

static long *slot_of(long *progress, long iteration) { return &progress[iteration % SLOTS * LONGS_PER_SLOT]; }

static void report(long *progress, long iteration, long steps) {
  __atomic_store_n(slot_of(progress, iteration), iteration << 32 | steps, __ATOMIC_RELEASE);
}

static void await_previous(long *progress, long iteration, long steps) {
  if (iteration == 0)
    return;
  const long *slot = slot_of(progress, iteration - 1);
  for (int spins = 0; __atomic_load_n(slot, __ATOMIC_ACQUIRE) < ((iteration - 1) << 32 | steps);)
    if (spins < SPINS_BEFORE_YIELDING)
      spins++;
    else
      sched_yield();
}

void prange_pace(long *progress, long iteration, long done, long needed) {
  if (done)
    report(progress, iteration, done);
  await_previous(progress, iteration, needed);
}

void prange_pace_end(long *progress, long iteration) {
  await_previous(progress, iteration, all_steps);
  report(progress, iteration, all_steps);
}
