// runtime/gpu/host_access.c: the loads and stores of an entry function's own code, whichever side holds the bytes.
#include "runtime/gpu/run.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, LARGEST_VIEW = 1 << 20, SINGLE_READS = 8, RECENT_TOUCHES = 4, FEW_TOUCHES = 1024 };
enum { UPDATE_HASH_BITS = 15 };

void prange_run_drop_views(prange_gpu *gpu) { memset(gpu->views, 0, sizeof gpu->views); }

static Context *lock_context(prange_gpu *gpu) {
  if (!gpu->context)
    return prange_context_peek();
  prange_context_lock(gpu->context);
  return gpu->context;
}

// A few reads fetch just what they need. If more follow, the code is walking through an array.
static Range widened(prange_gpu *gpu, Range needed) {
  if (gpu->view_count < SINGLE_READS)
    return needed;
  gpu->view_bytes = min_long(max_long(2 * gpu->view_bytes, 64), LARGEST_VIEW);
  return range_hull(needed, (Range){needed.low & -gpu->view_bytes, round_up(needed.high, gpu->view_bytes)});
}

static prange_gpu_view mirror_of(prange_gpu *gpu, Range range) {
  Context *context = prange_run_context(gpu);
  char **mirror = &prange_run_holdings(gpu)->mirrors[gpu->view_count % MIRRORS];
  long skew = range.low % 16; // keeps the alignment
  free(*mirror);
  *mirror = prange_gpu_malloc((size_t)(skew + range_size(range)));
  prange_context_check(context, prange_dev_download(*mirror + skew, (void *)range.low, (size_t)range_size(range)));
  prange_context_trace_copy(gpu->site, "host", gpu->device_array, range_size(range));
  gpu->has_read_device = 1;
  return (prange_gpu_view){range.low, range.high, (long)(*mirror + skew) - range.low};
}

static prange_gpu_view host_view(prange_gpu *gpu, Range needed, Range wanted) {
  Range pages = {needed.low & -PAGE_BYTES, round_up(needed.high, PAGE_BYTES)}; // the next may be device memory
  Range view = range_meet(wanted, pages);
  Context *context = lock_context(gpu);
  if (context) {
    prange_resident_write_back(context, wanted);
    prange_context_unlock(context);
  }
  return (prange_gpu_view){view.low, view.high, 0};
}

static const char *name_of(const prange_gpu *gpu, const Allocation *allocation) {
  for (int i = 0; i < gpu->array_count; i++)
    if (allocation->low <= gpu->arrays[i].base && gpu->arrays[i].base < allocation->high)
      return gpu->arrays[i].name;
  return "a pointer";
}

static bool is_device_memory(prange_gpu *gpu, long address, Allocation *allocation) {
  return prange_dev_owns(address, allocation) &&
         prange_run_finds_device_memory(gpu, address, name_of(gpu, allocation), allocation);
}

const void *prange_gpu_fetch(prange_gpu *gpu, long address, long size) {
  Range needed = {address, address + size}, wanted = widened(gpu, needed);
  long slot = gpu->view_count++ % PRANGE_GPU_VIEWS;
  Allocation allocation;
  if (is_device_memory(gpu, address, &allocation))
    gpu->views[slot] = mirror_of(gpu, range_meet(wanted, (Range){allocation.low, allocation.high}));
  else
    gpu->views[slot] = host_view(gpu, needed, wanted);
  return (void *)(address + gpu->views[slot].shift);
}

void prange_gpu_write(prange_gpu *gpu, void *to, const void *from, long size) {
  Allocation allocation;
  bool is_remote = is_device_memory(gpu, (long)to, &allocation) && prange_run_context(gpu);
  Context *context = lock_context(gpu);
  if (is_remote) {
    prange_context_check(context, prange_dev_upload(to, from, (size_t)size));
    prange_context_trace_copy(gpu->site, "device", gpu->device_array, size);
    context->pending = gpu->site;
  } else {
    memmove(to, from, (size_t)size);
  }
  if (context) {
    prange_resident_discard(context, range_at(to, size));
    prange_context_unlock(context);
  }
  prange_run_drop_views(gpu);
}

void prange_gpu_yield(prange_gpu *gpu) {
  prange_gpu_host_loops();
  prange_run_drop_views(gpu);
}

// ---- Touches

int prange_gpu_touches_begin(prange_gpu *gpu) {
  Holdings *holdings = prange_run_holdings(gpu);
  holdings->inspection = (prange_run){.site = gpu->site, .threads = 1};
  return prange_touches_reserve(&holdings->inspection, &holdings->checker, 1);
}

static int compare_touches(const void *a, const void *b) {
  const Touch *left = a, *right = b;
  if (left->is_write != right->is_write)
    return left->is_write - right->is_write;
  return (left->range.low > right->range.low) - (left->range.low < right->range.low);
}

static bool absorb(Touch *known, Touch touch) {
  bool meets =
      known->is_write == touch.is_write && known->range.low <= touch.range.high && touch.range.low <= known->range.high;
  if (meets)
    known->range = range_hull(known->range, touch.range);
  return meets;
}

// Gathers and histograms touch the same rows again and again, and the list must not grow with their iterations.
static void merge_touches(Holdings *holdings) {
  Touch *touches = holdings->touches.items;
  qsort(touches, (size_t)holdings->touches.count, sizeof *touches, compare_touches);
  long kept = 1;
  for (long i = 1; i < holdings->touches.count; i++)
    if (!absorb(&touches[kept - 1], touches[i]))
      touches[kept++] = touches[i];
  holdings->touches.count = holdings->merged_touches = kept;
}

static void remember(Holdings *holdings, Touch touch) {
  for (long i = holdings->touches.count; i-- > max_long(0, holdings->touches.count - RECENT_TOUCHES);)
    if (absorb(&holdings->touches.items[i], touch))
      return;
  APPEND(holdings->touches, touch);
  if (holdings->touches.count > 4 * holdings->merged_touches + FEW_TOUCHES)
    merge_touches(holdings);
}

// All updates of an array have one owner, beyond INT32_MAX, so most of a histogram's touches say nothing new.
static bool is_known_update(Holdings *holdings, Update update) {
  if (update.owner < INT32_MAX)
    return false;
  if (!holdings->updates)
    holdings->updates = prange_gpu_malloc(sizeof(Update) << UPDATE_HASH_BITS);
  Update *slot = &holdings->updates[(unsigned long)update.range.low * 0x9e3779b97f4a7c15 >> (64 - UPDATE_HASH_BITS)];
  bool is_known = memcmp(slot, &update, sizeof update) == 0;
  *slot = update;
  return is_known;
}

void prange_gpu_touch(prange_gpu *gpu, int access, long iteration, long low, long high, int manner) {
  Holdings *holdings = gpu->holdings;
  if (is_known_update(holdings, (Update){{low, high}, iteration, manner}))
    return;
  prange_touch(prange_touches_log(&holdings->checker, 0), access, iteration, low, high, manner);
  if (gpu->has_rows && low < high)
    remember(holdings, (Touch){{low, high}, manner & 1});
}

// Rows that are device memory need no copy, but they rule out the CPU.
static void keep_host_touches(prange_gpu *gpu) {
  Holdings *holdings = gpu->holdings;
  long kept = 0;
  Allocation allocation = {0};
  for (long i = 0; i < holdings->touches.count; i++) {
    long address = holdings->touches.items[i].range.low;
    if (!(allocation.low <= address && address < allocation.high) && !is_device_memory(gpu, address, &allocation))
      holdings->touches.items[kept++] = holdings->touches.items[i];
  }
  holdings->touches.count = kept;
}

int prange_gpu_touches_end(prange_gpu *gpu) {
  Holdings *holdings = gpu->holdings;
  int are_independent = prange_touches_are_independent(&holdings->inspection, &holdings->checker);
  for (long i = 0; i < holdings->touches.count; i++)
    gpu->has_checked_rows |= are_independent && holdings->touches.items[i].is_write;
  keep_host_touches(gpu);
  prange_release_memory(&holdings->inspection);
  holdings->inspection = (prange_run){0};
  free(holdings->updates);
  holdings->updates = NULL;
  return are_independent;
}
