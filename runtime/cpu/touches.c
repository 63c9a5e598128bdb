// runtime/cpu/touches.c: whether the iterations of an inspection keep out of each other's way.
// Accesses whose ranges overlap form a cluster, and each cluster takes the cheapest test that settles it: none if it is
// only read or its spans come in order, a table of owners if they are dense, and otherwise a sort.
#include "runtime/cpu/touches.h"
#include <stdlib.h>
#include <string.h>

// A table pays if it has, and the spans cover, at most so many cells for each span.
enum { TABLE_CELLS_PER_SPAN = 32, COVERED_CELLS_PER_SPAN = 8 };

// One place in the source, over all shares.
typedef struct Access {
  int id;
  Outline outline;
} Access;

static void outline_append(Outline *whole, const Outline *next) {
  if (!next->count)
    return;
  if (!whole->count) {
    *whole = *next;
    return;
  }
  whole->is_not_rising |= next->is_not_rising || next->low < whole->high;
  whole->is_not_falling |= next->is_not_falling || next->high > whole->low;
  whole->low = next->low < whole->low ? next->low : whole->low;
  whole->high = next->high > whole->high ? next->high : whole->high;
  whole->count += next->count;
  whole->bytes = prange_clamp((prange_wide)whole->bytes + next->bytes);
  whole->boundary_bits |= next->boundary_bits;
  whole->reads |= next->reads;
  whole->writes |= next->writes;
  whole->has_gaps |= next->has_gaps;
}

static Outline outline_of(const Stream *stream) {
  if (!stream->count)
    return (Outline){0};
  Outline outline = {.count = stream->count, .reads = !stream->is_write, .writes = stream->is_write};
  outline.low = INT64_MAX;
  outline.has_gaps = stream->period > 0;
  for (const Span *span = stream->spans; span < stream->spans + stream->count; span++) {
    long high = span->low + span->size;
    outline.is_not_rising |= span->low < outline.high;
    outline.is_not_falling |= high > outline.low;
    outline.low = span->low < outline.low ? span->low : outline.low;
    outline.high = high > outline.high ? high : outline.high;
    outline.bytes += span->size;
    outline.boundary_bits |= (unsigned long)(span->low | high);
  }
  return outline;
}

static bool have_same_spans(const Stream *a, const Stream *b) {
  return a->count == b->count && a->width == b->width && a->period == b->period &&
         memcmp(a->spans, b->spans, (size_t)a->count * sizeof(Span)) == 0;
}

// In `y[at[i]] += x`, the read adds nothing to what the write says.
static void drop_repeats(Log *log) {
  for (Stream *kept = log->streams; kept < log->streams + log->stream_count; kept++)
    for (Stream *other = kept + 1; kept->count && other < log->streams + log->stream_count; other++)
      if (have_same_spans(kept, other)) {
        kept->is_write |= other->is_write;
        other->count = 0;
      }
}

static void finish_log(long share, void *logs) {
  Log *log = (Log *)logs + share;
  if (!log->stream_count)
    return;
  drop_repeats(log);
  for (int id = 0; id < log->stream_count; id++)
    log->streams[id].outline = outline_of(&log->streams[id]);
}

static const Stream *stream_of(const Log *log, int id) {
  return id < log->stream_count && log->streams[id].count ? &log->streams[id] : NULL;
}

static bool is_dense(const Outline *outline) {
  int shift = outline_cell_shift(outline);
  return (outline->high - outline->low) >> shift <= TABLE_CELLS_PER_SPAN * outline->count &&
         outline->bytes >> shift <= COVERED_CELLS_PER_SPAN * outline->count;
}

static bool cluster_is_independent(prange_run *run, const prange_touches *touches, const Access *accesses, int count,
                                   Outline outline) {
  if (!outline.writes || !outline.is_not_rising || !outline.is_not_falling)
    return true;
  Cluster cluster = {prange_reserve(run, count * touches->count, sizeof(Stream *), false), 0, outline};
  if (!cluster.streams)
    return false;
  for (int i = 0; i < count; i++)
    for (long share = 0; share < touches->count; share++) {
      const Stream *stream = stream_of(&touches->logs[share], accesses[i].id);
      if (stream)
        cluster.streams[cluster.stream_count++] = stream;
    }
  return is_dense(&outline) && !outline.has_gaps ? prange_owner_table_agrees(run, &cluster)
                                                 : prange_sorted_spans_agree(run, &cluster);
}

static int compare_by_low(const void *a, const void *b) {
  long a_low = ((const Access *)a)->outline.low;
  long b_low = ((const Access *)b)->outline.low;
  return (a_low > b_low) - (a_low < b_low);
}

// In the order of their lowest addresses. NULL if there is no memory.
static Access *gather_accesses(prange_run *run, const prange_touches *touches, int count) {
  Access *accesses = prange_reserve(run, count, sizeof(Access), true);
  if (!accesses)
    return NULL;
  for (int id = 0; id < count; id++) {
    accesses[id].id = id;
    for (long share = 0; share < touches->count; share++) {
      const Stream *stream = stream_of(&touches->logs[share], id);
      if (stream)
        outline_append(&accesses[id].outline, &stream->outline);
    }
  }
  qsort(accesses, (size_t)count, sizeof(Access), compare_by_low);
  return accesses;
}

int prange_touches_are_independent(prange_run *run, const prange_touches *touches) {
  int count = 0;
  for (long share = 0; share < touches->count; share++) {
    if (touches->logs[share].has_failed)
      return 0;
    count = (int)prange_max(count, touches->logs[share].stream_count);
  }
  prange_for_each(run->threads, touches->count, finish_log, touches->logs);
  const Access *accesses = gather_accesses(run, touches, count);
  if (!accesses)
    return 0;
  for (int first = 0, end = 0; first < count; first = end) {
    Outline outline = accesses[end++].outline;
    while (end < count && accesses[end].outline.low < outline.high)
      outline_append(&outline, &accesses[end++].outline);
    if (!cluster_is_independent(run, touches, accesses + first, end - first, outline))
      return 0;
  }
  return 1;
}
