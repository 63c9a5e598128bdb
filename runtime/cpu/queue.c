// runtime/cpu/queue.c: tiling across time steps.
// An iteration of a waiting sweep conflicts only with those of other sweeps that are at most `reach` from it. Each
// thread first runs a trapezoid: its own iterations, less `reach` at either end for each later sweep. Then the wedges
// between the trapezoids run. Within both, a skewed front takes all sweeps forward together.
#include "runtime/cpu/support.h"
#include <prange/queue.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  MOST_SWEEPS = 64,
  MOST_BANDS = 16,
  MOST_CALL_BYTES = 256,
  STEP_BYTES = 24 << 10, // that the front advances at a time
  USUAL_CACHE_BYTES = 512 << 10,
};

typedef struct Waiting {
  prange_task *task;
  _Alignas(16) char call[MOST_CALL_BYTES];
  long trips, units; // the task counts so many units for each iteration
  prange_band bands[MOST_BANDS];
  int band_count;
} Waiting;

typedef struct Shape {
  long trips, reach;
  long bytes; // that all sweeps together touch for each iteration
} Shape;

typedef struct Queue {
  Shape shape;
  int threads, count;
  Waiting sweeps[MOST_SWEEPS];
} Queue;

static __thread bool is_open;
static __thread Queue *own_queue;

// ---- Running

static long front_step(Shape shape) { return prange_greatest(1, STEP_BYTES / prange_greatest(1, shape.bytes)); }

static void run_range(const Queue *queue, const Waiting *sweep, long begin, long end) {
  long bounds[] = {prange_greatest(begin, 0) * sweep->units, prange_least(end, sweep->trips) * sweep->units};
  prange_run run = {.threads = 1};
  prange_team team = {.run = &run,
                      .workers = 1,
                      .shares = {.count = 1, .bounds = bounds},
                      .keeps_in_cache = queue->count > 1,
                      .limit = __LONG_MAX__};
  if (bounds[0] < bounds[1])
    sweep->task(&team, sweep->call);
}

// A side of a tile, at `at` for the first sweep.
typedef struct Edge {
  long at, slope;
} Edge;

static void run_tile(const Queue *queue, Edge left, Edge right) {
  long reach = queue->shape.reach, step = front_step(queue->shape), last = queue->count - 1;
  for (long front = left.at; front < right.at + last * (right.slope + reach); front += step)
    for (long k = 0; k <= last; k++)
      run_range(queue, &queue->sweeps[k], prange_greatest(front - k * reach, left.at + k * left.slope),
                prange_least(front + step - k * reach, right.at + k * right.slope));
}

static long border(const Queue *queue, long part) {
  return (long)((prange_wide)queue->shape.trips * part / queue->threads);
}

static void run_trapezoid(long part, void *context) {
  const Queue *queue = context;
  long reach = queue->shape.reach;
  run_tile(queue, (Edge){border(queue, part), part > 0 ? reach : 0},
           (Edge){border(queue, part + 1), part + 1 < queue->threads ? -reach : 0});
}

static void run_wedge(long part, void *context) {
  const Queue *queue = context;
  long reach = queue->shape.reach;
  if (part > 0)
    run_tile(queue, (Edge){border(queue, part), -reach}, (Edge){border(queue, part), reach});
}

int prange_run_queue(void) {
  Queue *queue = own_queue;
  if (!queue || !queue->count)
    return 0;
  prange_on_each_thread(queue->threads, run_trapezoid, queue);
  if (queue->shape.reach > 0)
    prange_on_each_thread(queue->threads, run_wedge, queue);
  queue->count = 0;
  return 0;
}

int prange_open_queue(void) {
  is_open = true;
  return 0;
}

int prange_queue_is_open(void) { return is_open; }

int prange_close_queue(void) {
  prange_run_queue();
  free(own_queue);
  own_queue = NULL;
  is_open = false;
  return 0;
}

// ---- Accepting

static long band_end(const prange_band *band, long trips) {
  return prange_clamp(band->high + (prange_wide)band->stride * (trips - 1));
}

static bool bands_meet(const prange_band *a, long trips, const prange_band *b, long other_trips) {
  return a->low < a->high && b->low < b->high &&
         !prange_disjoint(a->low, band_end(a, trips), b->low, band_end(b, other_trips));
}

// Widens the shape by a band of a new sweep. False if iterations far apart may conflict.
static bool add_band(const Queue *queue, Shape *shape, const prange_band *band, long trips) {
  bool is_new = true;
  for (const Waiting *sweep = queue->sweeps; sweep < queue->sweeps + queue->count; sweep++)
    for (const prange_band *other = sweep->bands; other < sweep->bands + sweep->band_count; other++) {
      if (!bands_meet(band, trips, other, sweep->trips))
        continue;
      is_new = false;
      if (!band->writes && !other->writes)
        continue;
      if (band->stride != other->stride || !band->stride)
        return false;
      long farthest = prange_greatest(band->high - other->low, other->high - band->low) - 1;
      shape->reach = prange_greatest(shape->reach, farthest / band->stride);
    }
  shape->bytes += is_new ? band->stride : 0;
  return true;
}

static long cache_bytes(void) {
  static long known;
  long bytes = __atomic_load_n(&known, __ATOMIC_RELAXED);
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (!bytes)
    __atomic_store_n(&known, bytes = sysconf(_SC_LEVEL2_CACHE_SIZE), __ATOMIC_RELAXED);
#endif
  return (long)prange_environment_number("XCACHE", 0, (double)((bytes > 0 ? bytes : USUAL_CACHE_BYTES) / 8 * 5));
}

// The wedges must not meet, and the front should stay in the cache.
static bool suits(Shape shape, long sweeps, int threads) {
  prange_wide depth = (prange_wide)shape.reach * sweeps;
  return (threads == 1 || prange_max(2 * depth, 1) <= shape.trips / threads) &&
         (depth + shape.reach + front_step(shape)) * shape.bytes <= cache_bytes();
}

static bool join(Queue *queue, const Waiting *sweep) {
  Shape shape = queue->count ? queue->shape : (Shape){.trips = sweep->trips};
  if (queue->count == MOST_SWEEPS || sweep->trips > 2 * shape.trips || shape.trips > 2 * sweep->trips)
    return false;
  shape.trips = prange_greatest(shape.trips, sweep->trips);
  for (const prange_band *band = sweep->bands; band < sweep->bands + sweep->band_count; band++)
    if (band->stride < 0 || !add_band(queue, &shape, band, sweep->trips))
      return false;
  if (!suits(shape, queue->count + 1, queue->threads))
    return false;
  queue->shape = shape;
  queue->sweeps[queue->count++] = *sweep;
  return true;
}

// The profile times each call, and a loop that is small for threads fits the cache anyway.
static bool may_wait(const prange_team *team, long trips) {
  const prange_settings *settings = prange_get_settings();
  bool is_small = team->run->why_serial && !strcmp(team->run->why_serial, "small");
  bool has_rows_for_all = settings->min_work == 0 || trips >= 4L * team->run->threads;
  return is_open && !settings->profile && !is_small && has_rows_for_all;
}

int prange_enqueue(const prange_team *team, long trips, const prange_band *bands, int band_count, prange_task *task,
                   const void *call, long call_bytes) {
  if (!may_wait(team, trips) || band_count > MOST_BANDS || call_bytes > MOST_CALL_BYTES)
    return prange_run_queue();
  if (!own_queue && (own_queue = malloc(sizeof *own_queue)))
    own_queue->count = own_queue->threads = 0;
  Queue *queue = own_queue;
  if (!queue)
    return 0;
  Waiting sweep = {.task = task, .trips = trips, .units = team->trips / trips, .band_count = band_count};
  memcpy(sweep.call, call, (size_t)call_bytes);
  memcpy(sweep.bands, bands, (size_t)band_count * sizeof *bands);
  if (queue->threads == team->run->threads && join(queue, &sweep))
    return 1;
  prange_run_queue();
  queue->threads = team->run->threads;
  return join(queue, &sweep);
}

int prange_queue_spares(const void *address, long bytes) {
  const Queue *queue = own_queue;
  prange_band read = {.low = (long)address, .high = (long)address + bytes};
  for (int k = 0; queue && k < queue->count; k++) {
    const Waiting *sweep = &queue->sweeps[k];
    for (const prange_band *band = sweep->bands; band < sweep->bands + sweep->band_count; band++)
      if (band->writes && bands_meet(&read, 1, band, sweep->trips))
        return 0;
  }
  return 1;
}
