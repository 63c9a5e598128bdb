// runtime/gpu/sim/threads.c: the scheduler of the simulator. A thread runs until it ends or must wait for others.
// Shared memory starts poisoned, and the order of threads alternates between blocks, so a missing barrier shows.
#include "runtime/gpu/sim/threads.h"
#include "runtime/cpu/support.h"
#include "runtime/gpu/ranges.h"
#include "runtime/gpu/sim/fiber.h"
#include <prange/sim.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

typedef enum State { READY, AT_BARRIER, AT_SHUFFLE, FINISHED } State;

typedef struct Thread {
  State state;
  Fiber *fiber; // NULL until it has had to wait
  int line;
  unsigned mask, offered, received, votes;
  int source;
} Thread;

struct prange_sim_place prange_sim;

static struct {
  void (*kernel)(void **arguments);
  void **arguments;
  Range shared;
  Thread threads[MOST_THREADS];
  int count, started, running;
  bool is_reversed;
} block;

static Fiber scheduler, fibers[MOST_THREADS], *idle[MOST_THREADS], *active;
static int fiber_count, idle_count;

static void become(int thread) {
  prange_sim_index size = prange_sim.block_size;
  unsigned id = (unsigned)thread;
  block.running = thread;
  prange_sim.thread = (prange_sim_index){id % size.x, id / size.x % size.y, id / size.x / size.y};
}

// A fiber starts one thread after another, so a kernel that never waits needs only one.
static void fiber_main(void) {
  prange_fiber_arrive();
  for (;;) {
    while (block.started < block.count) {
      int position = block.started++;
      become(block.is_reversed ? block.count - 1 - position : position);
      block.kernel(block.arguments);
      block.threads[block.running].state = FINISHED;
    }
    idle[idle_count++] = active;
    prange_fiber_switch(active, &scheduler);
  }
}

static void resume(Fiber *fiber) {
  active = fiber;
  prange_fiber_switch(&scheduler, fiber);
}

static Fiber *idle_fiber(void) {
  if (idle_count)
    return idle[--idle_count];
  prange_fiber_create(&fibers[fiber_count], fiber_main);
  return &fibers[fiber_count++];
}

static void wait_in(State state) {
  Thread *thread = &block.threads[block.running];
  thread->state = state;
  thread->fiber = active;
  prange_fiber_switch(active, &scheduler);
}

void prange_sim_sync_block(int line) {
  block.threads[block.running].line = line;
  wait_in(AT_BARRIER);
}

unsigned prange_sim_shuffle(unsigned mask, unsigned value, int lane) {
  Thread *thread = &block.threads[block.running];
  if (!(mask >> block.running % PRANGE_WARP & 1) || !(mask >> lane & 1))
    prange_fail(NULL, "simulator: a shuffle involves a lane outside its mask");
  *thread = (Thread){.mask = mask, .offered = value, .source = lane};
  wait_in(AT_SHUFFLE);
  return thread->received;
}

unsigned prange_sim_vote(unsigned mask, int vote) {
  const Thread *thread = &block.threads[block.running];
  prange_sim_shuffle(mask, vote != 0, block.running % PRANGE_WARP);
  return thread->votes;
}

static bool release_shuffle(Thread *warp, unsigned mask) {
  unsigned votes = 0;
  for (unsigned left = mask; left; left &= left - 1) {
    if (warp[__builtin_ctz(left)].state != AT_SHUFFLE || warp[__builtin_ctz(left)].mask != mask)
      return false;
    votes |= warp[__builtin_ctz(left)].offered ? left & -left : 0;
  }
  for (unsigned left = mask; left; left &= left - 1) {
    Thread *thread = &warp[__builtin_ctz(left)];
    thread->received = warp[thread->source].offered;
    thread->votes = votes;
    thread->state = READY;
  }
  return true;
}

static bool release_barrier(void) {
  for (int i = 0; i < block.count; i++)
    if (block.threads[i].state != AT_BARRIER || block.threads[i].line != block.threads[0].line)
      return false;
  for (int i = 0; i < block.count; i++)
    block.threads[i].state = READY;
  return true;
}

// Lets go the threads whose partners have all arrived. Returns false once all have finished.
static bool release(void) {
  bool has_released = false, is_waiting = false;
  for (int i = 0; i < block.count; i++) {
    const Thread *thread = &block.threads[i];
    is_waiting |= thread->state != FINISHED;
    if (thread->state == AT_SHUFFLE && __builtin_ctz(thread->mask) == i % PRANGE_WARP)
      has_released |= release_shuffle(&block.threads[i - i % PRANGE_WARP], thread->mask);
  }
  if (is_waiting && !has_released && !release_barrier())
    prange_fail(NULL, "simulator: divergent barrier: the threads of a block wait at different places");
  return is_waiting;
}

static void run_block(void) {
  block.started = 0;
  while (block.started < block.count)
    resume(idle_fiber());
  while (release())
    for (int position = 0; position < block.count; position++) {
      int i = block.is_reversed ? block.count - 1 - position : position;
      if (block.threads[i].state == READY) {
        become(i);
        resume(block.threads[i].fiber);
      }
    }
}

bool prange_sim_is_thread_memory(long address) {
  Range byte = {address, address + 1};
  return ranges_overlap(byte, block.shared) ||
         ranges_overlap(byte, range_at(active->stack, (long)active->stack_size)) ||
         prange_fiber_is_in_moved_frame(address);
}

static prange_sim_index index_of(long x, long y, long z) {
  return (prange_sim_index){(unsigned)x, (unsigned)y, (unsigned)z};
}

void prange_sim_run(const prange_kernel *kernel, const Grid *grid, void **arguments) {
  const long *blocks = grid->blocks, *threads = grid->threads;
  block.kernel = (void (*)(void **))kernel->function;
  block.arguments = arguments;
  block.count = (int)(threads[0] * threads[1] * threads[2]);
  for (int i = block.count; i < round_up(block.count, PRANGE_WARP); i++)
    block.threads[i].state = FINISHED;
  prange_sim.block_size = index_of(threads[0], threads[1], threads[2]);
  prange_sim.grid_size = index_of(blocks[0], blocks[1], blocks[2]);
  prange_sim.shared = prange_gpu_malloc((size_t)grid->shared_bytes);
  block.shared = range_at(prange_sim.shared, grid->shared_bytes);
  for (long id = 0; id < blocks[0] * blocks[1] * blocks[2]; id++) {
    prange_sim.block = index_of(id % blocks[0], id / blocks[0] % blocks[1], id / blocks[0] / blocks[1]);
    memset(prange_sim.shared, POISON, (size_t)grid->shared_bytes);
    block.is_reversed = id % 2 == 0;
    run_block();
  }
  free(prange_sim.shared);
}
