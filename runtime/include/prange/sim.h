// prange/sim.h: what a simulated thread knows, and how it meets the others. Both the simulator and kernels read it.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

typedef struct prange_sim_index {
  unsigned x, y, z;
} prange_sim_index;

// The thread that is running. One kernel runs at a time.
extern struct prange_sim_place {
  prange_sim_index thread, block, block_size, grid_size;
  char *shared;
} prange_sim;

// `line` tells barriers apart, so that threads that wait at different ones are reported.
void prange_sim_sync_block(int line);
// Waits for the lanes in `mask`, and returns the value that `lane` gave.
unsigned prange_sim_shuffle(unsigned mask, unsigned value, int lane);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
