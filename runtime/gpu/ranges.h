// runtime/gpu/ranges.h: sets of addresses.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Range {
  long low, high;
} Range;

#define EVERYWHERE ((Range){0, LONG_MAX})

// Sorted ranges that neither overlap nor touch. A zeroed set is empty.
typedef struct RangeSet {
  Range *items;
  long count, capacity;
} RangeSet;

static inline long min_long(long a, long b) { return a < b ? a : b; }
static inline long max_long(long a, long b) { return a > b ? a : b; }
static inline long divide_up(long a, long b) { return a / b + (a % b != 0); }
static inline long round_up(long a, long b) { return divide_up(a, b) * b; }

static inline Range range_at(const volatile void *address, long size) {
  return (Range){(long)address, (long)address + size};
}
static inline bool range_is_empty(Range range) { return range.low >= range.high; }
static inline long range_size(Range range) { return range_is_empty(range) ? 0 : range.high - range.low; }
static inline Range range_meet(Range a, Range b) { return (Range){max_long(a.low, b.low), min_long(a.high, b.high)}; }
static inline bool ranges_overlap(Range a, Range b) { return !range_is_empty(range_meet(a, b)); }
static inline Range range_hull(Range a, Range b) {
  if (range_is_empty(a) || range_is_empty(b))
    return range_is_empty(a) ? b : a;
  return (Range){min_long(a.low, b.low), max_long(a.high, b.high)};
}

void prange_set_add(RangeSet *set, Range range);
void prange_set_remove(RangeSet *set, Range range);
// The lowest stretch of `within` that is, or is not, in the set; empty if there is none.
Range prange_set_first_inside(const RangeSet *set, Range within);
Range prange_set_first_outside(const RangeSet *set, Range within);

// Visits each stretch that `first` finds. The body may change the set.
#define FOR_STRETCHES(piece, first, set, within)                                                                       \
  for (Range piece = first(set, within); !range_is_empty(piece); piece = first(set, (Range){piece.high, (within).high}))
#define FOR_INSIDE(piece, set, within) FOR_STRETCHES(piece, prange_set_first_inside, set, within)
#define FOR_OUTSIDE(piece, set, within) FOR_STRETCHES(piece, prange_set_first_outside, set, within)

// Both end the program if there is no memory. The second makes room for one more item in an array.
void *prange_gpu_malloc(size_t bytes);
void *prange_gpu_grow(void *items, long count, long *capacity, size_t item_size);
#define APPEND(list, ...)                                                                                              \
  ((list).items = prange_gpu_grow((list).items, (list).count, &(list).capacity, sizeof *(list).items),                 \
   (list).items[(list).count++] = __VA_ARGS__)
