// prange/gpu.h: what the host code of a GPU build calls. It includes no system header, so the user's names stay free.
#pragma once
#include "gpu_launch.h"
#include "runtime.h"

#pragma GCC visibility push(hidden)

// ---- One execution of a loop

enum { PRANGE_GPU_USE_CPU = -1 }; // no outcome of a loop

// What may stay on the device when the loop ends.
enum {
  PRANGE_GPU_KEEPS_NOTHING,
  PRANGE_GPU_KEEPS_DATA_BLOCKS,
  PRANGE_GPU_KEEPS_ALL_BUT_STACK, // the function has arrays of its own, which may die before they are written back
  PRANGE_GPU_KEEPS_ALL,
};

enum {
  PRANGE_GPU_READS = 1,
  PRANGE_GPU_WRITES = 2,
  PRANGE_GPU_TIGHT = 4,       // all of the range lies in the user's object
  PRANGE_GPU_OVERWRITTEN = 8, // so nothing need be copied in
  PRANGE_GPU_BOUNDED = 16,    // the range is known
  PRANGE_GPU_LOCATED = 32,    // the base is known
  PRANGE_GPU_IN_PLACE = 64,   // it is device memory
  PRANGE_GPU_FRESH = 128,     // the function has allocated it, and may free it unseen
  PRANGE_GPU_DOUBTED = 256,   // only run time has found that it is not tight
  PRANGE_GPU_INSPECTED = 512, // a sweep before the main one reads it
  PRANGE_GPU_MEASURED = 1024, // its range comes from such sweeps
};

// Memory that a loop reaches through one pointer.
typedef struct prange_gpu_array {
  const char *name;
  int flags;
  int group; // arrays of one group have the same base, and keep their distances on the device
  long base, low, high;
  long allocation_low, allocation_high; // if it is device memory
  void *device;                         // `base` for kernels
} prange_gpu_array;

// Host addresses [low, high) whose current bytes the host can read `shift` bytes further on.
typedef struct prange_gpu_view {
  long low, high, shift;
} prange_gpu_view;

enum { PRANGE_GPU_VIEWS = 4 };

typedef struct prange_gpu {
  prange_site *site;
  int keeps, is_fused;
  int has_rows; // it follows pointers that it loads, to the ranges that prange_gpu_touch recorded
  prange_gpu_array *arrays;
  int array_count;
  struct prange_gpu *leader; // the run that has started this one ahead of its turn, or null

  // The rest starts as zero, and belongs to the library.
  struct prange_context *context;
  struct prange_holdings *holdings;
  const char *device_array; // the name of one that is device memory
  int device, has_read_device, is_empty, is_in_order, has_effects;
  int doubts_rows, has_checked_rows; // the second, once an inspection with stores has found no conflict
  void *workspace;
  int is_elsewhere; // its memory is not on its leader's device
  struct {
    void *to;
    long size;
    const char *name;
  } awaited;
  double started;
  prange_gpu_view views[PRANGE_GPU_VIEWS];
  long view_bytes, view_count;
} prange_gpu;

void prange_gpu_locate(prange_gpu *gpu, int array, const void *base);
void prange_gpu_bound(prange_gpu *gpu, int array, long low, long high);
// Where some accesses are only enclosed, an inspection tells whether all of the range exists. Both come before its use.
void prange_gpu_vouch(prange_gpu *gpu, int array, int is_tight);
void prange_gpu_doubt_rows(prange_gpu *gpu);
void prange_gpu_overwrite(prange_gpu *gpu, int array, int is_overwritten);
// Unless an array must be measured, it is device memory, and its allocation serves as its range: in bytes from the
// base.
int prange_gpu_must_measure(const prange_gpu *gpu, int array);
long prange_gpu_allocation_start(const prange_gpu *gpu, int array);
long prange_gpu_allocation_end(const prange_gpu *gpu, int array);
// Whether it is device memory, in an allocation that holds no other array that could conflict with it.
int prange_gpu_stands_alone(const prange_gpu *gpu, int array);
// Takes the device, and returns 1; or returns 0 if the CPU should run the loop.
int prange_gpu_begin(prange_gpu *gpu, double work);
// For a loop that is empty, or whose guard has failed. Each ends the run and returns 0 if the user's code can take
// over; otherwise one GPU thread must run the loop in order.
int prange_gpu_skip(prange_gpu *gpu);
int prange_gpu_fail_guard(prange_gpu *gpu);
// Ends the run and returns PRANGE_GPU_USE_CPU, or ends the program if the CPU cannot take over.
int prange_gpu_give_up(prange_gpu *gpu);
void prange_gpu_end(prange_gpu *gpu);

// ---- The host's loads and stores, wherever the memory is

const void *prange_gpu_fetch(prange_gpu *gpu, long address, long size);
static inline void *prange_gpu_read(prange_gpu *gpu, const void *pointer, long size) {
  long address = (long)pointer;
  for (const prange_gpu_view *view = gpu->views; view < gpu->views + PRANGE_GPU_VIEWS; view++)
    if (view->low <= address && address + size <= view->high)
      return (void *)(address + view->shift);
  return (void *)prange_gpu_fetch(gpu, address, size);
}
void prange_gpu_write(prange_gpu *gpu, void *to, const void *from, long size); // `from` is the host's own
void prange_gpu_yield(prange_gpu *gpu);                                        // the host may touch anything next

// Inspections that record touches run on the host. The first and the last call return 0 where a guard would fail.
int prange_gpu_touches_begin(prange_gpu *gpu);
void prange_gpu_touch(prange_gpu *gpu, int access, long iteration, long low, long high, int manner);
int prange_gpu_touches_end(prange_gpu *gpu);

// ---- Sweeps

typedef enum prange_gpu_layout {
  PRANGE_GPU_GRID,   // `extent` iterations along each axis, in any order
  PRANGE_GPU_SHARES, // each thread has consecutive iterations
  PRANGE_GPU_TILES,  // a contraction of extent[2] times extent[1] rows by extent[0] columns
  PRANGE_GPU_SCAN,   // a block for each `unroll` iterations of each of its threads
  PRANGE_GPU_SINGLE,
} prange_gpu_layout;

enum {
  PRANGE_GPU_IS_PURE = 1,   // it changes none of the user's memory
  PRANGE_GPU_IS_TRACED = 2, // it is the one that the trace shows
  PRANGE_GPU_IS_UNEVEN = 4,
  PRANGE_GPU_IS_REPRODUCIBLE = 8,
  PRANGE_GPU_IS_SEARCH = 16,
  PRANGE_GPU_MAY_ABORT = 32,
  PRANGE_GPU_TRANSLATES = 64,       // it looks host addresses up in prange_launch.mappings
  PRANGE_GPU_UPDATES_COLLIDE = 128, // so a team cannot share a private copy of an array
  PRANGE_GPU_NEEDS_WARPS = 256,     // along the first axis, unless one block covers that
  PRANGE_GPU_LEADS = 512,           // its result comes only with prange_gpu_collect
  PRANGE_GPU_IS_FINAL = 1024,       // no kernel of its function comes after it
  PRANGE_GPU_IS_SCAN = 2048,        // it leaves or uses a prange_prefix
};

typedef struct prange_gpu_bins {
  int array; // -1 for rows
  int element_size;
  int is_rounded; // the order of the updates changes the result's bits
  prange_bins device;
} prange_gpu_bins;

typedef struct prange_gpu_scratch {
  long bytes, align;
  int needs_shared;
  prange_pad device;
} prange_gpu_scratch;

// Iteration i touches [low, high) + i * stride + j * column_stride, for j below the sweep's band_columns.
typedef struct prange_gpu_band {
  int array, writes;
  long low, high, stride, column_stride;
} prange_gpu_band;

typedef struct prange_gpu_argument {
  void *value;
  long size;
} prange_gpu_argument;
#define PRANGE_ARGUMENT(lvalue) {&(lvalue), sizeof(lvalue)}

typedef struct prange_gpu_sweep {
  const prange_kernel *kernels; // they differ in their tiles, or in the size of their teams
  int kernel_count;
  prange_gpu_layout layout;
  int flags;
  int rank;
  long extent[3];
  int unroll;      // iterations of a thread along the first axis
  long block[3];   // the user's clause, or zeros
  int block_width; // the compiler's advice, or 0

  long team_trips;   // if threads can share inner loops: how long those are
  long team_element; // and the element's size, if each iteration has its own stretch of an array

  const int *arrays;
  int array_count;
  prange_gpu_bins *bins;
  int bins_count;
  prange_gpu_scratch *scratches;
  int scratch_count;
  long cleared_bytes;                   // of a workspace for this kernel alone
  const prange_gpu_argument *arguments; // those after the prange_launch
  int argument_count;

  void *result;
  long result_size;
  const char *result_name;
  prange_prefix *prefix; // filled in by a prefix sweep

  // If it can run in stages: all that it touches, and its iterations, which lie along one axis.
  const prange_gpu_band *bands;
  int band_count, trips_axis;
  long band_columns, first, trips;

  // For --tune.
  struct prange_tunable *tunable;
  const char
      *value_kinds;  // a letter for each argument that is a value: `i` for an integer, `p` for a pointer; else `-`
  int team;          // the tuner's, or 0
  int image_axis;    // of a convolution: which `extent` counts the pixels
  long image_height; // and the trips of their last loop but one; otherwise 0
} prange_gpu_sweep;

// Into how many slices to cut the `trips` of each iteration's inner loop, or 0. It also provides the workspace for
// their results. With `is_across`, neighbouring iterations have neighbouring addresses.
long prange_gpu_slice(prange_gpu *gpu, long iterations, long trips, long reductions, long is_across);

// Returns 0 if the sweep could not start; then nothing has changed.
int prange_gpu_run(prange_gpu *gpu, prange_gpu_sweep *sweep);
int prange_gpu_run_tuned(prange_gpu *gpu, prange_gpu_sweep *sweep);

// Between a sweep that leads and its result, the next loop may run. If that cannot simply run on the same device, it
// does nothing and returns 0, and is tried again in its turn.
int prange_gpu_may_lead(void);
void prange_gpu_collect(prange_gpu *gpu);

// ---- Marks in the user's functions. codegen/cuda/marks.c repeats these declarations there.
// Most return 0, so that they fit wherever a declaration or a test does.

// The host is about to read, or also write, `size` bytes. A negative size stands for anything outside `data` blocks.
int prange_gpu_host_reads(unsigned long address, long size);
int prange_gpu_host_writes(unsigned long address, long size);
int prange_gpu_host_writes_stack(void);
int prange_gpu_host_frees(unsigned long block);
int prange_gpu_host_loops(void); // a marked loop runs on the host, so `data` blocks count too
// Before a loop with no kernel: ends the program if `address` is device memory.
int prange_gpu_host_needs(unsigned long address, const char *name, const char *file, int line);
void prange_gpu_leave(int *scope);

// Returns a handle for prange_gpu_data_end. An `out` section does not need the host's values.
void *prange_gpu_data_begin(unsigned long address, long size, int is_out);
void prange_gpu_data_end(void **section);
int prange_gpu_update(unsigned long address, long size, int to_host);

#pragma GCC visibility pop
