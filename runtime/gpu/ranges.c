// runtime/gpu/ranges.c: sets of addresses, as sorted arrays.
#include "runtime/gpu/ranges.h"
#include "runtime/cpu/support.h"
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
  if (!memory)
    prange_fail(NULL, "out of host memory");
  return memory;
}

void *prange_gpu_malloc(size_t bytes) { return checked(calloc(1, bytes + 1)); }

void *prange_gpu_grow(void *items, long count, long *capacity, size_t item_size) {
  if (count < *capacity)
    return items;
  *capacity = 2 * count + 8;
  return checked(realloc(items, (size_t)*capacity * item_size));
}

static long first_ending_after(const RangeSet *set, long address) {
  long low = 0, high = set->count;
  while (low < high) {
    long middle = low + (high - low) / 2;
    if (set->items[middle].high > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// Puts `count` ranges, at most one more than it takes out, in place of the items [begin, end).
static void replace(RangeSet *set, long begin, long end, const Range *ranges, long count) {
  set->items = prange_gpu_grow(set->items, set->count, &set->capacity, sizeof(Range));
  memmove(set->items + begin + count, set->items + end, (size_t)(set->count - end) * sizeof(Range));
  memcpy(set->items + begin, ranges, (size_t)count * sizeof(Range));
  set->count += count - (end - begin);
}

void prange_set_add(RangeSet *set, Range range) {
  if (range_is_empty(range))
    return;
  long begin = first_ending_after(set, range.low - 1), end = begin;
  while (end < set->count && set->items[end].low <= range.high)
    range = range_hull(range, set->items[end++]);
  replace(set, begin, end, &range, 1);
}

void prange_set_remove(RangeSet *set, Range range) {
  long begin = first_ending_after(set, range.low), end = begin;
  while (end < set->count && ranges_overlap(set->items[end], range))
    end++;
  if (begin == end)
    return;
  Range rest[2];
  long count = 0;
  if (set->items[begin].low < range.low)
    rest[count++] = (Range){set->items[begin].low, range.low};
  if (set->items[end - 1].high > range.high)
    rest[count++] = (Range){range.high, set->items[end - 1].high};
  replace(set, begin, end, rest, count);
}

Range prange_set_first_inside(const RangeSet *set, Range within) {
  long at = first_ending_after(set, within.low);
  return at < set->count ? range_meet(set->items[at], within) : (Range){0};
}

Range prange_set_first_outside(const RangeSet *set, Range within) {
  long at = first_ending_after(set, within.low);
  if (at < set->count && set->items[at].low <= within.low)
    within.low = set->items[at++].high;
  if (at < set->count)
    within.high = min_long(within.high, set->items[at].low);
  return within;
}
