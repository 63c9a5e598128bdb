// runtime/cpu/touch_log.c: records which addresses each iteration of an inspection would touch.
// Whatever cannot be recorded fails the log, and with it the guard.
#include "runtime/cpu/touches.h"
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };
static const long largest_span = 1L << 31;
static const long address_limit = 1L << 57;
static const long last_iteration = EVERY_ITERATION - 2;
static const long largest_range = 1L << 42;

static void release_log(void *item) {
  Log *log = item;
  for (int access = 0; access < log->stream_count; access++)
    free(log->streams[access].spans);
  free(log->streams);
}

int prange_touches_reserve(prange_run *run, prange_touches *touches, long shares) {
  *touches = (prange_touches){prange_reserve_owners(run, shares, sizeof(Log), release_log), shares};
  return touches->logs != NULL;
}

Log *prange_touches_log(const prange_touches *touches, long share) { return &touches->logs[share]; }

static bool add_streams(Log *log, int count) {
  Stream *streams = realloc(log->streams, (size_t)count * sizeof(Stream));
  if (!streams)
    return false;
  memset(streams + log->stream_count, 0, (size_t)(count - log->stream_count) * sizeof(Stream));
  log->streams = streams;
  log->stream_count = count;
  return true;
}

static bool grow(Stream *stream) {
  long capacity = stream->capacity ? 4 * stream->capacity : FIRST_CAPACITY;
  Span *spans = realloc(stream->spans, (size_t)capacity * sizeof(Span));
  if (!spans)
    return false;
  prange_prefer_huge_pages(spans, capacity * (long)sizeof(Span));
  stream->spans = spans;
  stream->capacity = capacity;
  return true;
}

// An inner loop that walks along a row leaves one span.
static inline bool extend(Span *last, int period, uint32_t owner, long low, long high) {
  long last_high = last->low + last->size;
  if (last->owner != owner || low > last_high || high < last->low || (period && (low - last->low) % period))
    return false;
  low = low < last->low ? low : last->low;
  high = high > last_high ? high : last_high;
  if (high - low > largest_span)
    return false;
  *last = (Span){low, (uint32_t)(high - low), owner};
  return true;
}

// There must be room.
static inline void append(Stream *stream, uint32_t owner, long low, long high) {
  if (!stream->count || !extend(&stream->spans[stream->count - 1], stream->period, owner, low, high))
    stream->spans[stream->count++] = (Span){low, (uint32_t)(high - low), owner};
}

static uint32_t owner_of(long iteration) { return iteration < 0 ? EVERY_ITERATION : (uint32_t)iteration + 1; }

static bool record(Log *log, int access, long iteration, long low, long high, int manner) {
  bool is_write = manner & 1, is_sane = low >= 0 && high <= address_limit && high - low <= largest_range;
  if (!is_sane || iteration > last_iteration || (iteration < 0 && is_write))
    return false;
  if (access >= log->stream_count && !add_streams(log, access + 1))
    return false;
  Stream *stream = &log->streams[access];
  stream->is_write |= is_write;
  stream->width = (manner & 0xffff) >> 4;
  stream->period = manner >> 16;
  if (stream->period && high - low > largest_span)
    return false;
  for (; low < high; low += largest_span) {
    if (stream->count == stream->capacity && !grow(stream))
      return false;
    append(stream, owner_of(iteration), low, high - low < largest_span ? high : low + largest_span);
  }
  return true;
}

// Out of line, so that the usual path saves no registers.
__attribute__((noinline)) static void touch_with_care(Log *log, int access, long iteration, long low, long high,
                                                      int manner) {
  if (low < high && !log->has_failed)
    log->has_failed = !record(log, access, iteration, low, high, manner);
}

void prange_touch(Log *log, int access, long iteration, long low, long high, int manner) {
  bool is_usual = 0 <= low && low < high && high <= address_limit && high - low <= largest_span && 0 <= iteration &&
                  iteration <= last_iteration && access < log->stream_count;
  Stream *stream = is_usual ? &log->streams[access] : NULL;
  if (stream && stream->count < stream->capacity && stream->is_write == (manner & 1))
    append(stream, owner_of(iteration), low, high);
  else
    touch_with_care(log, access, iteration, low, high, manner);
}
