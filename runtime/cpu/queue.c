// runtime/cpu/queue.c: which sweeps may wait together, and how far apart the points are that conflict between them.
#include "runtime/cpu/queue.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_REGIONS = 128, MOST_TRIED_ROWS = 16 };

// A band over all its rows and columns.
typedef struct Region {
  prange_band band;
  long rows, columns;
  long row_low, row_high; // the addresses of the first row
  long high;              // the end of the last
} Region;

typedef struct Queue {
  Steps steps;
  int region_count;
  Region regions[MOST_REGIONS]; // of the waiting sweeps, each once
} Queue;

static __thread bool is_open;
static __thread Queue *own_queue;
static __thread Pace pace;

Pace *prange_queue_pace(void) { return &pace; }

int prange_open_queue(void) {
  is_open = true;
  return 0;
}

int prange_queue_is_open(void) { return is_open; }

int prange_run_queue(void) {
  Queue *queue = own_queue;
  if (queue && queue->steps.count) {
    double started = pace.has_run ? prange_clock() : 0;
    prange_run_tiles(&queue->steps);
    if (pace.has_run)
      pace.has_run(queue->steps.count, prange_clock() - started);
    queue->steps.count = queue->region_count = 0;
  }
  return 0;
}

int prange_close_queue(void) {
  prange_run_queue();
  free(own_queue);
  own_queue = NULL;
  is_open = false;
  if (pace.has_closed)
    pace.has_closed();
  pace = (Pace){0};
  return 0;
}

// ---- Conflicts

static Region region_of(const prange_sweep *sweep, const prange_band *band) {
  prange_wide across = (prange_wide)band->column_stride * prange_greatest(sweep->columns - 1, 0);
  Region region = {*band, sweep->rows, sweep->columns, .row_low = prange_clamp(band->low + prange_min(across, 0)),
                   .row_high = prange_clamp(band->high + prange_max(across, 0))};
  region.high = prange_clamp(region.row_high + (prange_wide)band->stride * (sweep->rows - 1));
  return region;
}

static bool regions_meet(const Region *a, const Region *b) {
  return !prange_disjoint(a->row_low, a->high, b->row_low, b->high);
}

static bool regions_are_equal(const Region *a, const Region *b) {
  return a->band.low == b->band.low && a->band.high == b->band.high && a->band.stride == b->band.stride &&
         a->band.column_stride == b->band.column_stride && a->band.writes == b->band.writes && a->rows == b->rows &&
         a->columns == b->columns;
}

// Of two regions with one stride, whose rows conflict at most `reach` apart.
static long column_reach(const Region *a, const Region *b, long reach) {
  long stride = a->band.column_stride, farthest = 0;
  if (stride <= 0 || stride != b->band.column_stride || reach > MOST_TRIED_ROWS)
    return __LONG_MAX__;
  for (long rows = -reach; rows <= reach; rows++) {
    prange_wide apart = (prange_wide)rows * a->band.stride;
    prange_wide least = prange_max(prange_floor_divide(b->band.low - a->band.high - apart, stride) + 1, 1 - b->columns);
    prange_wide most = prange_min(prange_floor_divide(b->band.high - a->band.low - apart - 1, stride), a->columns - 1);
    if (least <= most)
      farthest = (long)prange_max(farthest, prange_max(-least, most));
  }
  return farthest;
}

// False if rows far apart may conflict.
static bool widen_reach(Shape *shape, const Region *a, const Region *b) {
  if ((!a->band.writes && !b->band.writes) || !regions_meet(a, b))
    return true;
  if (a->band.stride != b->band.stride || !a->band.stride)
    return false;
  long reach = (prange_greatest(a->row_high - b->row_low, b->row_high - a->row_low) - 1) / a->band.stride;
  shape->reach = prange_greatest(shape->reach, reach);
  shape->column_reach = prange_greatest(shape->column_reach, column_reach(a, b, reach));
  return true;
}

int prange_queue_spares(const void *address, long bytes) {
  const Queue *queue = own_queue;
  Region read = {.row_low = (long)address, .high = (long)address + bytes};
  for (int k = 0; queue && k < queue->region_count; k++)
    if (queue->regions[k].band.writes && regions_meet(&read, &queue->regions[k]))
      return 0;
  return 1;
}

// ---- Accepting

// `count` regions are known, of which the first `queue->region_count` belong to earlier sweeps.
static bool add_region(Queue *queue, int *count, Shape *shape, const Region *region) {
  bool is_known = false, is_new_array = true;
  for (int k = 0; k < *count; k++) {
    const Region *other = &queue->regions[k];
    if (k < queue->region_count && !widen_reach(shape, region, other))
      return false;
    is_known |= regions_are_equal(region, other);
    is_new_array &= !regions_meet(region, other);
  }
  if (region->band.stride < 0 || (!is_known && *count == MOST_REGIONS))
    return false;
  if (!is_known)
    queue->regions[(*count)++] = *region;
  if (is_new_array)
    shape->row_bytes = prange_clamp((prange_wide)shape->row_bytes + region->band.stride);
  return true;
}

static bool join(Queue *queue, const prange_sweep *sweep, long units) {
  Steps *steps = &queue->steps;
  Shape shape = steps->count ? steps->shape : (Shape){.rows = sweep->rows};
  if (steps->count == MOST_WAITING || sweep->rows / 2 > shape.rows || shape.rows / 2 > sweep->rows)
    return false;
  shape.piece_bytes = pace.piece_bytes;
  shape.most_sweeps = pace.most_sweeps;
  shape.rows = prange_greatest(shape.rows, sweep->rows);
  shape.columns = prange_greatest(shape.columns, units);
  if (units != sweep->columns)
    shape.column_reach = __LONG_MAX__;
  int count = queue->region_count;
  for (const prange_band *band = sweep->bands; band < sweep->bands + sweep->band_count; band++) {
    Region region = region_of(sweep, band);
    if (band->low < band->high && !add_region(queue, &count, &shape, &region))
      return false;
  }
  if (!prange_tiles_suit(shape, steps->count + 1, steps->threads))
    return false;
  queue->region_count = count;
  steps->shape = shape;
  Waiting *waiting = &steps->sweeps[steps->count++];
  *waiting = (Waiting){.task = sweep->task, .rows = sweep->rows, .units = units};
  memcpy(waiting->call, sweep->call, (size_t)sweep->call_bytes);
  return true;
}

// The profile times each call, and a loop that is small for threads fits the cache anyway.
static bool may_wait(const prange_run *run, const prange_sweep *sweep) {
  const prange_settings *settings = prange_get_settings();
  bool is_small = run->why_serial && !strcmp(run->why_serial, "small");
  bool has_rows_for_all = settings->min_work == 0 || sweep->rows >= 4L * run->threads;
  return is_open && !settings->profile && !is_small && has_rows_for_all && sweep->call_bytes <= MOST_CALL_BYTES;
}

int prange_enqueue(const prange_team *team, const prange_sweep *sweep) {
  if (!may_wait(team->run, sweep))
    return prange_run_queue();
  if (!own_queue && (own_queue = malloc(sizeof *own_queue)))
    own_queue->steps.count = own_queue->steps.threads = own_queue->region_count = 0;
  Queue *queue = own_queue;
  if (!queue)
    return 0;
  long units = team->trips / sweep->rows;
  if (queue->steps.threads == team->run->threads && join(queue, sweep, units))
    return 1;
  prange_run_queue();
  queue->steps.threads = team->run->threads;
  return join(queue, sweep, units);
}
