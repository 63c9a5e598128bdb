// prange/sim.h: what a simulated thread knows, and how it meets the others. Both the simulator and kernels read it.
#pragma once

// A kernel that is compiled at run time reaches each of these through a pointer, which the tuner sets.
#define PRANGE_SIM_IMPORTS(X) X(prange_sim) X(prange_sim_sync_block) X(prange_sim_shuffle) X(prange_sim_vote)
#ifdef PRANGE_VARIANT
#define prange_sim (*prange_sim_import)
#define prange_sim_sync_block (*prange_sim_sync_block_import)
#define prange_sim_shuffle (*prange_sim_shuffle_import)
#define prange_sim_vote (*prange_sim_vote_import)
#define PRANGE_SIM_EXTERN
#pragma GCC visibility push(default)
#else
#define PRANGE_SIM_EXTERN extern
#pragma GCC visibility push(hidden)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prange_sim_index {
  unsigned x, y, z;
} prange_sim_index;

// The thread that is running. One kernel runs at a time.
PRANGE_SIM_EXTERN struct prange_sim_place {
  prange_sim_index thread, block, block_size, grid_size;
  char *shared;
} prange_sim;

// `line` tells barriers apart, so that threads that wait at different ones are reported.
void prange_sim_sync_block(int line);
// Waits for the lanes in `mask`, and returns the value that `lane` gave.
unsigned prange_sim_shuffle(unsigned mask, unsigned value, int lane);
unsigned prange_sim_vote(unsigned mask, int vote); // likewise, and returns a bit for each lane that says yes
// Ends the program with a message if a GPU could not reach the address.
void prange_sim_check_address(long address);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
