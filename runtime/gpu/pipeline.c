// runtime/gpu/pipeline.c: runs a sweep with large copies in stages. While one stage's kernel runs, the next one's input
// goes up and the results of the one before come down. Each array moves from its low end, behind a frontier.
#include "runtime/gpu/run.h"
#include <stdlib.h>
#include <string.h>

enum { FEWEST_STAGES = 4, MOST_STAGES = 16, GRANULE = 1024 }; // the last counts iterations

typedef struct Pipeline {
  prange_gpu *gpu;
  prange_gpu_sweep *sweep;
  long stage_trips;
  struct {
    Transfer *items;
    long count, capacity;
  } transfers;
} Pipeline;

static long within(Range range, __int128 address) {
  return address < range.low ? range.low : address > range.high ? range.high : (long)address;
}

static __int128 width_of(const prange_gpu_sweep *sweep, const prange_gpu_band *band) {
  return (__int128)band->column_stride * max_long(sweep->band_columns - 1, 0);
}

// The first `trips` iterations stay below it.
static long needed_by(const prange_gpu_sweep *sweep, int number, Range range, long trips) {
  long end = trips < sweep->trips ? range.low : range.high;
  for (const prange_gpu_band *band = sweep->bands; trips > 0 && band < sweep->bands + sweep->band_count; band++) {
    __int128 width = width_of(sweep, band), high = band->high + (__int128)band->stride * (trips - 1);
    if (band->array == number)
      end = max_long(end, within(range, high + (width > 0 ? width : 0)));
  }
  return end;
}

// What lies below it is on the device after the first `trips` iterations, and no later one writes there.
static long finished_by(const prange_gpu_sweep *sweep, int number, Range range, long trips) {
  long end = needed_by(sweep, number, range, trips);
  for (const prange_gpu_band *band = sweep->bands; trips < sweep->trips && band < sweep->bands + sweep->band_count;
       band++) {
    __int128 width = width_of(sweep, band), low = band->low + (__int128)band->stride * trips;
    if (band->array == number && band->writes)
      end = min_long(end, within(range, low + (width < 0 ? width : 0)));
  }
  return end;
}

// ---- What moves

static bool goes_up(const prange_gpu_array *array) {
  return !(array->flags & (PRANGE_GPU_IN_PLACE | PRANGE_GPU_OVERWRITTEN));
}

// Only what the host is sure to ask for next.
static bool comes_down(const prange_gpu *gpu, const prange_gpu_sweep *sweep, const prange_gpu_array *array) {
  return (sweep->flags & PRANGE_GPU_IS_FINAL) && (array->flags & PRANGE_GPU_WRITES) &&
         !(array->flags & (PRANGE_GPU_IN_PLACE | PRANGE_GPU_FRESH)) &&
         range_is_empty(prange_set_first_inside(&gpu->context->pinned, array_range(array)));
}

static long missing_bytes(const Context *context, const prange_gpu_array *array) {
  long bytes = 0;
  Range range = goes_up(array) ? array_range(array) : (Range){0};
  FOR_OUTSIDE(missing, &context->valid, range) {
    FOR_OUTSIDE(piece, &context->undefined, missing) { bytes += range_size(piece); }
  }
  return bytes;
}

static bool has_band(const prange_gpu_sweep *sweep, int number) {
  for (const prange_gpu_band *band = sweep->bands; band < sweep->bands + sweep->band_count; band++)
    if (band->array == number)
      return true;
  return false;
}

// One array's frontier must say nothing about another's bytes.
static bool has_frontiers(const prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  for (const prange_gpu_band *band = sweep->bands; band < sweep->bands + sweep->band_count; band++)
    if (band->stride < 0)
      return false;
  for (int i = 0; i < sweep->array_count; i++) {
    const prange_gpu_array *array = &gpu->arrays[sweep->arrays[i]];
    if (!has_band(sweep, sweep->arrays[i]) || !(array->flags & PRANGE_GPU_BOUNDED) ||
        !(array->flags & PRANGE_GPU_TIGHT))
      return false;
    for (int k = 0; k < i; k++)
      if (ranges_overlap(array_range(array), array_range(&gpu->arrays[sweep->arrays[k]])))
        return false;
  }
  return true;
}

int prange_pipeline_stages(const prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  if (!sweep->band_count || (sweep->flags & PRANGE_GPU_LEADS) || !has_frontiers(gpu, sweep))
    return 1;
  long bytes = 0;
  for (int i = 0; i < sweep->array_count; i++) {
    const prange_gpu_array *array = &gpu->arrays[sweep->arrays[i]];
    bytes += missing_bytes(gpu->context, array) + (comes_down(gpu, sweep, array) ? range_size(array_range(array)) : 0);
  }
  const DeviceLimits *limits = &gpu->context->limits;
  double threads = (double)max_long(sweep->team_trips, 1); // each stage must still fill the device
  for (int axis = 0; axis < sweep->rank; axis++)
    threads *= (double)sweep->extent[axis];
  double stages = threads / (double)(limits->multiprocessors * limits->threads_per_multiprocessor);
  long most = min_long(min_long(bytes / limits->stage_bytes, sweep->trips / limits->multiprocessors / 4), MOST_STAGES);
  most = stages < (double)most ? (long)stages : most;
  return most < FEWEST_STAGES ? 1 : (int)most;
}

// ---- The stages

static long trips_before(const Pipeline *pipeline, long stage) {
  return min_long(max_long(stage, 0) * pipeline->stage_trips, pipeline->sweep->trips);
}

static void add_transfer(Pipeline *pipeline, const prange_gpu_array *array, Range piece, bool is_upload) {
  char *device = (char *)array->device + (piece.low - array->base);
  if (!range_is_empty(piece))
    APPEND(pipeline->transfers, (Transfer){(char *)piece.low, device, range_size(piece), is_upload});
}

static const char *exchange_before(Pipeline *pipeline, long stage) {
  const prange_gpu_sweep *sweep = pipeline->sweep;
  const Context *context = pipeline->gpu->context;
  pipeline->transfers.count = 0;
  for (const int *number = sweep->arrays; number < sweep->arrays + sweep->array_count; number++) {
    const prange_gpu_array *array = &pipeline->gpu->arrays[*number];
    Range whole = array_range(array), down = {0}, up = {0};
    if (goes_up(array))
      up = (Range){needed_by(sweep, *number, whole, trips_before(pipeline, stage)),
                   needed_by(sweep, *number, whole, trips_before(pipeline, stage + 1))};
    if (comes_down(pipeline->gpu, sweep, array))
      down = (Range){finished_by(sweep, *number, whole, trips_before(pipeline, stage - 2)),
                     finished_by(sweep, *number, whole, trips_before(pipeline, stage - 1))};
    FOR_OUTSIDE(missing, &context->valid, up) {
      FOR_OUTSIDE(piece, &context->undefined, missing) { add_transfer(pipeline, array, piece, true); }
    }
    add_transfer(pipeline, array, down, false);
  }
  return prange_dev_exchange(pipeline->transfers.items, (int)pipeline->transfers.count);
}

// Each stage's result is the next one's seed.
static const char *launch_stage(const Pipeline *pipeline, long stage, Shape *shape) {
  prange_gpu *gpu = pipeline->gpu;
  prange_gpu_sweep part = *pipeline->sweep;
  if (part.result && stage > 0) {
    prange_context_wait(gpu->context);
    memcpy(part.result, gpu->context->mailbox, (size_t)part.result_size);
  }
  part.first = trips_before(pipeline, stage);
  part.trips = part.extent[part.trips_axis] = trips_before(pipeline, stage + 1) - part.first;
  const char *error = prange_start_kernel(gpu, &part, NULL, shape);
  prange_run_release(gpu);
  if (!error) {
    gpu->context->pending = gpu->site;
    gpu->has_effects = 1;
  }
  return error;
}

const char *prange_pipeline_run(prange_gpu *gpu, prange_gpu_sweep *sweep, int stages, Shape *shape) {
  Context *context = gpu->context;
  Pipeline pipeline = {.gpu = gpu, .sweep = sweep, .stage_trips = divide_up(sweep->trips, stages)};
  pipeline.stage_trips = round_up(pipeline.stage_trips, pipeline.stage_trips > 8L * GRANULE ? GRANULE : 1);
  long count = divide_up(sweep->trips, pipeline.stage_trips);
  double started = prange_profile_clock();
  const char *error = prange_dev_wait(); // the buffers exist only in the order of the stream
  for (long stage = 0; !error && stage < count + 2; stage++)
    if (!(error = exchange_before(&pipeline, stage)) && stage < count)
      error = launch_stage(&pipeline, stage, shape);
  prange_context_check(context, prange_dev_finish_exchanges());
  free(pipeline.transfers.items);
  if (error)
    return error;
  prange_timeline_span("upload", gpu->site, started, "in stages, with kernels and downloads");
  shape->stages = (int)count;
  for (int i = 0; i < sweep->array_count; i++) {
    const prange_gpu_array *array = &gpu->arrays[sweep->arrays[i]];
    if (missing_bytes(context, array))
      prange_context_trace_copy(gpu->site, "device", array->name, missing_bytes(context, array));
    if (goes_up(array))
      prange_set_add(&context->valid, array_range(array));
  }
  return NULL;
}

void prange_pipeline_note_downloads(prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  for (int i = 0; i < sweep->array_count; i++) {
    const prange_gpu_array *array = &gpu->arrays[sweep->arrays[i]];
    if (!comes_down(gpu, sweep, array) || range_is_empty(array_range(array)))
      continue;
    prange_set_remove(&gpu->context->dirty, array_range(array));
    prange_context_trace_copy(gpu->site, "host", array->name, range_size(array_range(array)));
  }
}
