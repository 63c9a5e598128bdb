// runtime/gpu/run.h: what the files that serve one execution of a loop share.
#pragma once
#include "runtime/gpu/residency.h"

enum { MIRRORS = 16 * PRANGE_GPU_VIEWS }; // one expression may still need a copy that has lost its view

enum { BLOCK_COPIES_BYTES = 96 << 10 }; // of shared memory, for a block's copies of accumulated arrays

typedef struct Touch {
  Range range;
  bool is_write;
} Touch;

typedef struct Update {
  Range range;
  long owner, manner;
} Update;

// What a run owns until it ends.
typedef struct prange_holdings {
  struct {
    void **items;
    long count, capacity;
  } device_memory;
  char *mirrors[MIRRORS]; // the latest host copies of device memory

  prange_run inspection; // owns `checker` while an inspection records
  prange_touches checker;
  Update *updates; // a cache of those that it has recorded
  struct {
    Touch *items;
    long count, capacity;
  } touches;
  long merged_touches; // how many were left when they were last merged
} Holdings;

Holdings *prange_run_holdings(prange_gpu *gpu);
const char *prange_run_allocate(prange_gpu *gpu, void **memory, long bytes); // released when the run ends
void prange_run_release(prange_gpu *gpu);                                    // or all at once, earlier
// Whether `address` is device memory. If so, the loop can no longer run on the CPU.
bool prange_run_finds_device_memory(prange_gpu *gpu, long address, const char *name, Allocation *allocation);
// Puts a run that has not begun yet on the device that owns its memory.
Context *prange_run_context(prange_gpu *gpu);
void prange_run_drop_views(prange_gpu *gpu);
void prange_write_back_stack(Context *context);

// ---- arrays.c. A function that can fail returns the reason.

extern const char prange_unbounded[]; // the compiler has warned of this one already
const char *prange_arrays_reserve(prange_gpu *gpu, const prange_gpu_sweep *sweep);
const char *prange_arrays_fill(prange_gpu *gpu, const prange_gpu_sweep *sweep);
void prange_arrays_note_writes(prange_gpu *gpu, const prange_gpu_sweep *sweep);

// ---- rows.c: memory that a kernel reaches by looking host addresses up

typedef struct Rows {
  RangeSet touched, written;
  struct {
    prange_mapping *items; // into `pack`
    long count, capacity;
  } packed;
  char *pack;
  void *device_pack;
  long pack_bytes;
} Rows;

// Before prange_arrays_reserve, and after it.
const char *prange_rows_reserve(prange_gpu *gpu, const prange_gpu_sweep *sweep, Rows *rows);
const char *prange_rows_send(prange_gpu *gpu, Rows *rows, prange_launch *launch);
void prange_rows_receive(prange_gpu *gpu, Rows *rows);
void prange_rows_release(Rows *rows);

// ---- shape.c

typedef struct Shape {
  const prange_kernel *kernel;
  Grid grid;
  prange_launch launch;
  long partial_count, share_count; // the states that the kernel stores
  int stages;                      // of a pipeline, whose last launch this is; else 0
} Shape;

// The position in the sweep's table of the kernel that prange_choose_shape would take, and its team.
int prange_preferred_kernel(prange_gpu *gpu, prange_gpu_sweep *sweep, int *team);
// Also decides where the sweep's bins and scratch memory go, and allocates their pools.
const char *prange_choose_shape(prange_gpu *gpu, prange_gpu_sweep *sweep, Shape *shape);

// ---- pipeline.c

int prange_pipeline_stages(const prange_gpu *gpu, const prange_gpu_sweep *sweep); // 1 unless more would gain
// In place of prange_arrays_fill and prange_start_kernel; and after prange_arrays_note_writes.
const char *prange_pipeline_run(prange_gpu *gpu, prange_gpu_sweep *sweep, int stages, Shape *shape);
void prange_pipeline_note_downloads(prange_gpu *gpu, const prange_gpu_sweep *sweep);

// ---- sweep.c

// Chooses a shape and launches the kernel. If that fails, nothing has run.
const char *prange_start_kernel(prange_gpu *gpu, prange_gpu_sweep *sweep, Rows *rows, Shape *shape);
typedef __typeof__(prange_start_kernel) Starter;
int prange_run_sweep(prange_gpu *gpu, prange_gpu_sweep *sweep, Starter *start); // as prange_gpu_run
