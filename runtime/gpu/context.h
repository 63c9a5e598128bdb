// runtime/gpu/context.h: which device a thread uses, and what the library keeps for each.
// Threads share a device's context, so that a `data` block holds for all of them. A loop locks it from start to end.
#pragma once
#include "runtime/cpu/support.h"
#include "runtime/gpu/device.h"
#include "runtime/gpu/memo.h"
#include "runtime/gpu/ranges.h"
#include <prange/gpu.h>
#include <pthread.h>

enum { MAILBOX_BYTES = 32 << 10, PARTIALS_BYTES = 256 << 10, LARGEST_STATE_BYTES = 1024 };

// Device memory for the host addresses in `range`.
typedef struct Buffer {
  Range range;
  long shift;
  void *memory;
  const char *name; // for the trace: the array and the loop that used it last
  prange_site *site;
} Buffer;

// A range of a `data` block.
typedef struct Section {
  Range range;
  struct prange_context *context;
  struct Section *next;
} Section;

typedef struct prange_context {
  int device;
  pthread_mutex_t lock;
  DeviceLimits limits;
  void *mailbox; // where kernels leave their results
  prange_signals *signals;
  prange_cell *cells;
  void *partials; // enough for most kernels, which saves them an allocation
  void *stream;
  prange_site *pending; // the last loop that launched a kernel, until it is known to have finished

  struct {
    Buffer *items; // they do not overlap
    long count, capacity;
  } buffers;
  RangeSet valid;     // current on the device
  RangeSet dirty;     // and not on the host
  RangeSet pinned;    // in a `data` block
  RangeSet undefined; // in an `out` section, and not written by the host since
  Section *sections;
  Memos memos;
} Context;

// Each of these locks and returns a context, or returns NULL. The first starts nothing. The second starts `device`, or
// the thread's own if that is negative, and says once why there is no GPU.
Context *prange_context_peek(void);
Context *prange_context_open(prange_site *site, int device);
void prange_context_lock(Context *context);
void prange_context_unlock(Context *context);

void prange_context_trace_copy(prange_site *site, const char *to, const char *name, long bytes);

// Each ends the program if the device has failed: results are lost then.
void prange_context_check(const Context *context, const char *error);
void prange_context_wait(Context *context);
