// prange/gpu_launch.h: what the run-time library tells a kernel, and what it knows of one. Both C and CUDA read it.
#pragma once

enum {
  PRANGE_WARP = 32,
  PRANGE_BLOCK = 256,        // the threads of a block, unless there is a reason for another number
  PRANGE_SHARED_HEADER = 32, // bytes at the start of shared memory; then each warp has a slot for one state
  PRANGE_TICKETS = 64,
  PRANGE_RELAY_DEPTH = 4, // the most loops that can wait for their results at once
  PRANGE_RELAY_CELLS = 64,
};

// Holds one number.
typedef struct prange_cell {
  double bytes[2];
} __attribute__((aligned(16))) prange_cell;

// The host addresses [low, high) lie `shift` bytes further on the device.
typedef struct prange_mapping {
  long low, high, shift;
} prange_mapping;

// Device memory that every kernel leaves as it found it.
typedef struct prange_signals {
  long first_found;                 // of a search; LONG_MAX if nothing yet
  unsigned tickets[PRANGE_TICKETS]; // count the blocks that have finished
} prange_signals;

// The first parameter of every kernel.
typedef struct prange_launch {
  int team;        // the threads that work on one iteration together
  long first, end; // the iterations of this launch, for a kernel that can run in stages
  long share;      // the consecutive iterations of one thread, where order matters
  void *partials;  // a state for each block, or for each block's worth of shares
  void *shares;    // of a prefix sweep: a state for each share
  void *result;
  prange_signals *signals;
  const prange_mapping *mappings; // in increasing order
  long mapping_count;
  const prange_cell *received; // from the kernel before; null if the parameters have those values
  prange_cell *passed;         // to the next
  long *workspace;             // for slices, which outlast the kernel; or cleared for this kernel
} prange_launch;

// What a prefix sweep leaves for the sweeps that continue from it.
typedef struct prange_prefix {
  const void *partials, *shares;
} prange_prefix;

// Where the updates of an accumulated array go.
enum {
  PRANGE_BINS_DIRECT,    // atomically to the array
  PRANGE_BINS_PER_BLOCK, // atomically to a copy in shared memory
  PRANGE_BINS_PER_TEAM,  // to a copy in shared memory that no one else touches
  PRANGE_BINS_IN_ORDER,  // to a copy in `pool` for each team; these are merged in a fixed order
};

typedef struct prange_bins {
  char *low, *pool;
  long count, pitch; // in elements
  int strategy, shared_offset, ticket;
} prange_bins;

// Each thread has `bytes` bytes in `pool` or, if that is null, in shared memory.
typedef struct prange_pad {
  char *pool;
  long bytes, shared_offset;
} prange_pad;

typedef struct prange_tiling {
  int rows, columns, threads, shared_bytes;
} prange_tiling;

typedef struct prange_kernel {
  const void *function; // for the simulator, a `void (void **arguments)` that runs one thread
  prange_tiling tiling; // of a contraction
  int team;             // the size that it was compiled for, or 0
} prange_kernel;
