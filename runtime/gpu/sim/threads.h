// runtime/gpu/sim/threads.h: runs a kernel's threads on the calling thread, one block after another.
#pragma once
#include "runtime/gpu/device.h"

enum { POISON = 0xff }; // as a float it is NaN, and as an address it faults

// Ends the program with a message if the threads of a block cannot agree on a barrier. One call at a time.
void prange_sim_run(const prange_kernel *kernel, const Grid *grid, void **arguments);
bool prange_sim_is_thread_memory(long address); // shared memory, or the running thread's stack
