// runtime/gpu/run.c: one execution of a loop, from the choice between GPU and CPU to what stays resident afterwards.
#include "runtime/gpu/run.h"
#include <stdlib.h>

// In cycles of one core: about what a launch and two small copies take.
static const double default_min_work = 100e3;

Holdings *prange_run_holdings(prange_gpu *gpu) {
  if (!gpu->holdings)
    gpu->holdings = prange_gpu_malloc(sizeof *gpu->holdings);
  return gpu->holdings;
}

const char *prange_run_allocate(prange_gpu *gpu, void **memory, long bytes) {
  const char *error = prange_dev_allocate(memory, (size_t)max_long(bytes, 1));
  if (!error) {
    Holdings *holdings = prange_run_holdings(gpu);
    APPEND(holdings->device_memory, *memory);
  }
  return error;
}

void prange_run_release(prange_gpu *gpu) {
  Holdings *holdings = gpu->holdings;
  while (holdings && holdings->device_memory.count)
    prange_context_check(gpu->context,
                         prange_dev_release(holdings->device_memory.items[--holdings->device_memory.count]));
}

bool prange_run_finds_device_memory(prange_gpu *gpu, long address, const char *name, Allocation *allocation) {
  if (!prange_dev_owns(address, allocation))
    return false;
  if (gpu->leader && allocation->device != gpu->leader->device) {
    gpu->is_elsewhere = 1;
    allocation->device = gpu->leader->device;
  }
  bool has_device = gpu->device_array || gpu->context;
  if (has_device && allocation->device != gpu->device)
    prange_fail(gpu->site, "'%s' is on GPU %d, but the loop runs on GPU %d", name, allocation->device, gpu->device);
  gpu->device = allocation->device;
  gpu->device_array = name;
  return true;
}

// A base may point just past its array, or far from the part in use: the range, once known, has the last word.
static void classify(prange_gpu *gpu, prange_gpu_array *array, long address) {
  Allocation allocation;
  if (!prange_run_finds_device_memory(gpu, address, array->name, &allocation))
    return;
  array->flags |= PRANGE_GPU_IN_PLACE;
  array->allocation_low = allocation.low;
  array->allocation_high = allocation.high;
}

void prange_gpu_locate(prange_gpu *gpu, int array, const void *base) {
  prange_gpu_array *located = &gpu->arrays[array];
  located->flags |= PRANGE_GPU_LOCATED;
  located->base = (long)base;
  classify(gpu, located, located->base);
}

void prange_gpu_bound(prange_gpu *gpu, int array, long low, long high) {
  prange_gpu_array *bounded = &gpu->arrays[array];
  bounded->flags |= PRANGE_GPU_BOUNDED;
  bounded->low = low;
  bounded->high = high;
  if (low < high && low != bounded->base && (bounded->flags & PRANGE_GPU_TIGHT) &&
      !(bounded->flags & PRANGE_GPU_IN_PLACE))
    classify(gpu, bounded, low);
}

void prange_gpu_vouch(prange_gpu *gpu, int array, int is_tight) {
  gpu->arrays[array].flags |= is_tight ? PRANGE_GPU_TIGHT : PRANGE_GPU_DOUBTED;
}

void prange_gpu_doubt_rows(prange_gpu *gpu) { gpu->doubts_rows = 1; }

void prange_gpu_overwrite(prange_gpu *gpu, int array, int is_overwritten) {
  gpu->arrays[array].flags |= is_overwritten ? PRANGE_GPU_OVERWRITTEN : 0;
}

Context *prange_run_context(prange_gpu *gpu) {
  if (gpu->context)
    return gpu->context;
  gpu->context = prange_context_open(gpu->site, gpu->device_array ? gpu->device : -1);
  if (!gpu->context && gpu->device_array)
    prange_fail(gpu->site, "'%s' is device memory, but its GPU cannot be used", gpu->device_array);
  if (gpu->context) {
    gpu->device = gpu->context->device;
    prange_dev_begin_range(gpu->site->function, gpu->site->file, gpu->site->line);
  }
  gpu->started = prange_profile_clock();
  return gpu->context;
}

// Running even a tiny loop on the CPU would bring all of it back.
static bool has_resident_data(void) {
  Context *context = prange_context_peek();
  if (!context)
    return false;
  bool has_some = context->buffers.count > 0;
  prange_context_unlock(context);
  return has_some;
}

int prange_gpu_begin(prange_gpu *gpu, double work) {
  double min_work = prange_get_settings()->min_work;
  bool is_small = work < (min_work >= 0 ? min_work : default_min_work);
  bool may_have_device_memory = gpu->device_array || (gpu->has_rows && prange_dev_is_loaded());
  if (is_small && !may_have_device_memory && !has_resident_data())
    return 0;
  return prange_run_context(gpu) != NULL;
}

static void release_holdings(prange_gpu *gpu) {
  Holdings *holdings = gpu->holdings;
  if (!holdings)
    return;
  prange_run_release(gpu);
  for (int i = 0; i < MIRRORS; i++)
    free(holdings->mirrors[i]);
  prange_release_memory(&holdings->inspection);
  free((void *)holdings->device_memory.items);
  free(holdings->touches.items);
  free(holdings);
  gpu->holdings = NULL;
}

static void finish(prange_gpu *gpu) {
  release_holdings(gpu);
  Context *context = gpu->context;
  if (!context)
    return;
  if (gpu->keeps == PRANGE_GPU_KEEPS_NOTHING)
    prange_gpu_host_loops();
  if (gpu->keeps <= PRANGE_GPU_KEEPS_DATA_BLOCKS)
    prange_gpu_leave(NULL);
  if (gpu->keeps == PRANGE_GPU_KEEPS_ALL_BUT_STACK)
    prange_write_back_stack(context);
  if (prange_get_settings()->profile)
    prange_context_wait(context);
  prange_dev_end_range();
  prange_context_unlock(context);
  gpu->context = NULL;
}

void prange_gpu_end(prange_gpu *gpu) {
  finish(gpu);
  prange_profile_run(gpu->site, gpu->started, gpu->is_in_order ? "guard" : NULL);
}

static int run_in_order(prange_gpu *gpu) {
  prange_run_context(gpu);
  gpu->is_in_order = 1;
  return 1;
}

static int wait_for_turn(prange_gpu *gpu) {
  finish(gpu);
  return 0;
}

// The user's loop will only read its bounds, and the host steps have brought those back.
int prange_gpu_skip(prange_gpu *gpu) {
  if (gpu->leader)
    return wait_for_turn(gpu);
  gpu->is_empty = 1;
  if (gpu->has_read_device && !gpu->is_fused)
    return run_in_order(gpu);
  finish(gpu);
  return prange_give_up_early(gpu->site, "small");
}

static Range known_range(const prange_gpu_array *array) {
  Range range = array_range(array), allocation = {array->allocation_low, array->allocation_high};
  return array->flags & PRANGE_GPU_IN_PLACE ? range_meet(range, allocation) : range;
}

static bool may_change_what_was_inspected(const prange_gpu *gpu) {
  const prange_gpu_array *end = gpu->arrays + gpu->array_count;
  for (const prange_gpu_array *read = gpu->arrays; read < end; read++)
    for (const prange_gpu_array *written = gpu->arrays; written < end; written++)
      if ((read->flags & PRANGE_GPU_INSPECTED) && (written->flags & PRANGE_GPU_WRITES) &&
          ranges_overlap(known_range(read), known_range(written)))
        return true;
  return gpu->has_rows && !gpu->has_checked_rows;
}

// A loop that changes its own subscripts may go anywhere.
static void forget_false_ranges(prange_gpu *gpu) {
  if (!may_change_what_was_inspected(gpu))
    return;
  for (prange_gpu_array *array = gpu->arrays; array < gpu->arrays + gpu->array_count; array++)
    if (array->flags & PRANGE_GPU_MEASURED)
      array->flags &= ~PRANGE_GPU_BOUNDED;
}

// The loops of a fused plan try their own plans next.
int prange_gpu_fail_guard(prange_gpu *gpu) {
  if (gpu->leader)
    return wait_for_turn(gpu);
  if (gpu->device_array && !gpu->is_fused) {
    forget_false_ranges(gpu);
    return run_in_order(gpu);
  }
  finish(gpu);
  if (!gpu->is_fused)
    prange_gpu_host_loops();
  return prange_give_up_early(gpu->site, "guard");
}

int prange_gpu_give_up(prange_gpu *gpu) {
  if (gpu->leader && !gpu->has_effects)
    return wait_for_turn(gpu);
  if (gpu->device_array)
    prange_fail(gpu->site, "the loop cannot run on the GPU, and '%s' is device memory", gpu->device_array);
  if (gpu->has_effects)
    prange_fail(gpu->site, "the loop has begun on the GPU, and cannot finish there");
  finish(gpu);
  prange_gpu_host_loops();
  return PRANGE_GPU_USE_CPU;
}
