// runtime/cpu/touch_sort.c: compares sparse or long spans by sorting them, and walking up the addresses.
// Spans with gaps, such as the two colours of a grid, need a walk for each place within their period.
#include "runtime/cpu/touches.h"

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

// A key is a span's offset in its cluster, doubled, plus 1 for a write.
typedef struct Entry {
  unsigned long key;
  uint32_t size, owner;
  uint16_t phase, width; // it touches `width` bytes from `phase` on, in each period
} Entry;

// How far the spans seen so far extend, and how far those of all other owners than the furthest one's do.
typedef struct Reach {
  unsigned long end, others_end;
  uint32_t owner;
} Reach;

static unsigned long reach_of_others(const Reach *reach, uint32_t owner) {
  return owner == reach->owner ? reach->others_end : reach->end;
}

static void reach_add(Reach *reach, unsigned long end, uint32_t owner) {
  if (end > reach->end)
    *reach = (Reach){.end = end, .others_end = reach_of_others(reach, owner), .owner = owner};
  else if (owner != reach->owner && end > reach->others_end)
    reach->others_end = end;
}

static int period_of(const Cluster *cluster) {
  for (long i = 0; i < cluster->stream_count; i++)
    if (cluster->streams[i]->period)
      return cluster->streams[i]->period;
  return 1;
}

// A span with another period is taken to have no gaps.
static void fill_entries(Entry *entry, const Cluster *cluster, int period) {
  for (long i = 0; i < cluster->stream_count; i++) {
    const Stream *stream = cluster->streams[i];
    for (const Span *span = stream->spans; span < stream->spans + stream->count; span++) {
      long width = stream->period == period ? stream->width : (long)prange_min(span->size, period);
      *entry++ = (Entry){2 * (unsigned long)(span->low - cluster->outline.low) + stream->is_write, span->size,
                         span->owner, (uint16_t)(period > 1 ? span->low % period : 0), (uint16_t)width};
    }
  }
}

static void sort_by_digit(Entry *to, const Entry *from, long count, int shift) {
  long places[DIGIT_VALUES + 1] = {0};
  for (long i = 0; i < count; i++)
    places[(from[i].key >> shift) % DIGIT_VALUES + 1]++;
  for (int digit = 1; digit < DIGIT_VALUES; digit++)
    places[digit] += places[digit - 1];
  for (long i = 0; i < count; i++)
    to[places[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
}

// Returns whichever of the two arrays holds the result.
static const Entry *sort_by_address(Entry *entries, Entry *spare, const Outline *outline) {
  unsigned long largest_key = 2 * (unsigned long)(outline->high - outline->low);
  for (int shift = outline_cell_shift(outline) + 1; shift < 64 && largest_key >> shift; shift += DIGIT_BITS) {
    Entry *sorted = spare;
    sort_by_digit(sorted, entries, outline->count, shift);
    spare = entries;
    entries = sorted;
  }
  return entries;
}

static bool agree_at(const Entry *sorted, long count, int place, int period) {
  Reach touched = {0};
  Reach written = {0};
  for (const Entry *entry = sorted; entry < sorted + count; entry++) {
    if (place - entry->phase + (place < entry->phase ? period : 0) >= entry->width)
      continue;
    unsigned long low = entry->key / 2;
    bool is_write = entry->key % 2;
    if (low < reach_of_others(is_write ? &touched : &written, entry->owner))
      return false;
    reach_add(&touched, low + entry->size, entry->owner);
    if (is_write)
      reach_add(&written, low + entry->size, entry->owner);
  }
  return true;
}

bool prange_sorted_spans_agree(prange_run *run, const Cluster *cluster) {
  long count = cluster->outline.count;
  Entry *entries = prange_reserve(run, 2 * count, sizeof(Entry), false);
  if (!entries)
    return false;
  int period = period_of(cluster);
  fill_entries(entries, cluster, period);
  const Entry *sorted = sort_by_address(entries, entries + count, &cluster->outline);
  int cell = 1 << __builtin_ctzl(cluster->outline.boundary_bits | (unsigned long)period);
  for (int place = 0; place < period; place += cell)
    if (!agree_at(sorted, count, place, period))
      return false;
  return true;
}
