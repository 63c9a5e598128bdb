// runtime/gpu/device.h: the little that the library needs of a device. cuda/ and sim/ each implement it.
// A function that can fail returns the reason, or NULL. Work is queued in order on the stream given to
// prange_dev_enter, and the caller lets only one thread at a time into a device.
#pragma once
#include <prange/gpu_launch.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_DEVICES = 16 };

typedef struct DeviceLimits {
  long multiprocessors, threads_per_multiprocessor;
  long shared_per_block; // the most that a kernel can ask for
  long cache_bytes;
  long stage_bytes; // the least that is worth copying as one stage of a pipeline
} DeviceLimits;

typedef struct Allocation {
  int device;
  long low, high;
  bool is_managed; // the host can use it too
} Allocation;

typedef struct Transfer {
  char *host, *device;
  long bytes;
  bool is_upload;
} Transfer;

typedef struct Grid {
  long blocks[3], threads[3];
  long shared_bytes;
  const struct prange_site *site; // the loop, for messages
} Grid;

extern const char prange_dev_name[];      // for the trace
extern const char prange_dev_assertion[]; // the reason given after a kernel's assertion has failed

const char *prange_dev_count(int *count);
// Whether device memory can exist yet. Neither this nor prange_dev_owns starts the driver.
bool prange_dev_is_loaded(void);
bool prange_dev_owns(long address, Allocation *allocation);

const char *prange_dev_enter(int device, void *stream);
void prange_dev_exit(void);                         // gives the thread back the device that it had
const char *prange_dev_start(DeviceLimits *limits); // once, for the device entered

const char *prange_dev_allocate(void **memory, size_t bytes); // from a pool
const char *prange_dev_release(void *memory);
const char *prange_dev_allocate_for_user(void **memory, size_t bytes);
const char *prange_dev_release_for_user(void *memory);
const char *prange_dev_allocate_mailbox(void **memory, size_t bytes); // both sides can use it; never released

const char *prange_dev_upload(void *to, const void *from, size_t bytes);   // `from` is free again on return
const char *prange_dev_download(void *to, const void *from, size_t bytes); // waits
const char *prange_dev_move(void *to, const void *from, size_t bytes);
const char *prange_dev_clear(void *memory, size_t bytes);

// Copies beside the queue. Uploads begin at once, and work that is queued later waits for them. Downloads wait for the
// work that was queued before the previous exchange. The host's bytes are in use until the exchanges are finished.
const char *prange_dev_exchange(const Transfer *transfers, int count);
const char *prange_dev_finish_exchanges(void);

// How many such blocks a multiprocessor holds at once.
const char *prange_dev_occupancy(const prange_kernel *kernel, long threads, long shared_bytes, int *blocks);
const char *prange_dev_launch(const prange_kernel *kernel, const Grid *grid, void **arguments);
const char *prange_dev_wait(void);
// Waits only for the work that was queued when the milestone was last set. Its number is below PRANGE_RELAY_DEPTH.
const char *prange_dev_set_milestone(int number);
const char *prange_dev_wait_for_milestone(int number);

// ---- For profilers

typedef struct KernelFacts {
  int registers; // 0 if the device has none
  long shared_bytes, local_bytes;
} KernelFacts;

KernelFacts prange_dev_facts(const prange_kernel *kernel);
// Names the calling thread's time in between.
void prange_dev_begin_range(const char *function, const char *file, int line);
void prange_dev_end_range(void);
