// runtime/cpu/touches.h: the logs of an inspection, as touch_log.c writes them and the other touch_*.c files read them.
#pragma once
#include "runtime/cpu/support.h"
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define EVERY_ITERATION UINT32_MAX

typedef struct Span {
  long low;
  uint32_t size;
  uint32_t owner; // the iteration plus 1, or EVERY_ITERATION
} Span;

// What can be said of some spans without looking at each. A zeroed outline has none.
typedef struct Outline {
  long count, bytes;
  long low, high;
  unsigned long boundary_bits; // of all addresses at which one begins or ends
  bool reads, writes, has_gaps;
  bool is_not_rising, is_not_falling; // some span does not lie wholly above, or below, those before it
} Outline;

// The spans of one access in one share.
typedef struct Stream {
  Span *spans;
  long count, capacity;
  bool is_write;
  int width, period; // 0, unless its spans have gaps
  Outline outline;   // set once recording is over
} Stream;

typedef struct prange_log {
  Stream *streams; // by access
  int stream_count;
  bool has_failed;
  char padding[112]; // keeps neighbouring threads' logs apart
} Log;

// Accesses whose ranges overlap, so that their spans must be compared one by one.
typedef struct Cluster {
  const Stream **streams;
  long stream_count;
  Outline outline;
} Cluster;

// The largest power of two that divides all boundaries, as a shift.
static inline int outline_cell_shift(const Outline *outline) { return __builtin_ctzl(outline->boundary_bits); }

// Each says whether no byte that one owner writes is touched by another; false also if there is no memory.
bool prange_owner_table_agrees(prange_run *run, const Cluster *cluster);
bool prange_sorted_spans_agree(prange_run *run, const Cluster *cluster);

#pragma GCC visibility pop
