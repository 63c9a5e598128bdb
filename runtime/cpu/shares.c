// runtime/cpu/shares.c: how a loop's iterations are cut into contiguous shares.
#include "runtime/cpu/support.h"
#include <limits.h>
#include <stddef.h>

enum {
  UNEVEN_SHARES_PER_THREAD = 64,
  MOST_REPRODUCIBLE_SHARES = 256,
  LEAST_SHARE_WORK = 4000, // cycles; less would not repay taking a share and merging its results
};

static long divide_up(long value, long divisor) { return value / divisor + (value % divisor != 0); }

static long round_up(long value, long unit) { return divide_up(value, unit) * unit; }

static long shares_worth_having(const prange_run *run, long wanted) {
  double worthwhile = run->work / LEAST_SHARE_WORK;
  return prange_get_settings()->min_work == 0 || worthwhile >= (double)wanted ? wanted : (long)worthwhile + 1;
}

static long wanted_count(const prange_run *run, int style) {
  if (style == PRANGE_REPRODUCIBLE)
    return shares_worth_having(run, MOST_REPRODUCIBLE_SHARES);
  if (style == PRANGE_EVEN)
    return run->threads;
  return (long)prange_max(run->threads, shares_worth_having(run, (long)run->threads * UNEVEN_SHARES_PER_THREAD));
}

// Each share takes a fixed part of what is left. Returns their number, and stores the bounds if there is a place.
static long cut_guided(long trips, int threads, long least_size, long *bounds) {
  long count = 0;
  for (long begin = 0; begin < trips; count++) {
    long size = round_up(divide_up(trips - begin, 2L * threads), least_size);
    begin += (long)prange_min(size, trips - begin);
    if (bounds)
      bounds[count + 1] = begin;
  }
  return count;
}

prange_shares prange_cut(prange_run *run, long trips, int style, long chunk, long granule, long most) {
  if (trips <= 0)
    return (prange_shares){.size = 1};
  if (run->threads == 1 && style != PRANGE_REPRODUCIBLE && chunk <= 0)
    return (prange_shares){.trips = trips, .count = 1, .size = trips};
  granule = granule > 0 ? granule : 1;
  most = most > 0 ? most : LONG_MAX;
  chunk = chunk < trips ? chunk : trips;
  if (style == PRANGE_GUIDED && run->threads > 1) {
    long least_size = chunk > 0 ? chunk : granule;
    long count = cut_guided(trips, run->threads, least_size, NULL);
    long *bounds = count <= most ? prange_reserve(run, count + 1, sizeof(long), true) : NULL;
    if (bounds)
      return (prange_shares){trips, cut_guided(trips, run->threads, least_size, bounds), 0, bounds};
  }
  long unit = chunk > 0 ? chunk : granule;
  long count = chunk > 0 ? most : (long)prange_min(wanted_count(run, style), most);
  long size = round_up(divide_up(trips, count), unit);
  return (prange_shares){.trips = trips, .count = divide_up(trips, size), .size = size};
}
