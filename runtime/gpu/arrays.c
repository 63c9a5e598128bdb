// runtime/gpu/arrays.c: brings the arrays of a sweep to the device, and records what it has written.
#include "runtime/gpu/run.h"

const char prange_unbounded[] = "the extent of an array in host memory is not known";
static const char doubted[] = "its subscripts may reach beyond an array; add 'extent' to the pragma";

static prange_gpu_array *array_of(const prange_gpu *gpu, const prange_gpu_sweep *sweep, int position) {
  return &gpu->arrays[sweep->arrays[position]];
}

static bool has(const prange_gpu_array *array, int flags) { return (array->flags & flags) == flags; }

static bool travels(const prange_gpu_array *array) {
  return !has(array, PRANGE_GPU_IN_PLACE) && !range_is_empty(array_range(array));
}

static bool is_written(const prange_gpu_array *array, const prange_gpu_sweep *sweep) {
  return has(array, PRANGE_GPU_WRITES) && !(sweep->flags & PRANGE_GPU_IS_PURE);
}

static bool is_overwritten(const prange_gpu_array *array, const prange_gpu_sweep *sweep) {
  return has(array, PRANGE_GPU_OVERWRITTEN) && is_written(array, sweep) && (sweep->flags & PRANGE_GPU_IS_TRACED);
}

int prange_gpu_stands_alone(const prange_gpu *gpu, int array) {
  const prange_gpu_array *own = &gpu->arrays[array];
  for (const prange_gpu_array *other = gpu->arrays; other < gpu->arrays + gpu->array_count; other++) {
    bool may_share = !has(other, PRANGE_GPU_LOCATED) || other->allocation_low == own->allocation_low;
    if (other != own && may_share && ((own->flags | other->flags) & PRANGE_GPU_WRITES))
      return 0;
  }
  return has(own, PRANGE_GPU_IN_PLACE) && !gpu->has_rows;
}

// A rough range must not fail a guard, nor keep a small histogram out of shared memory.
int prange_gpu_must_measure(const prange_gpu *gpu, int array) {
  const prange_gpu_array *own = &gpu->arrays[array];
  bool is_large = own->allocation_high - own->allocation_low > BLOCK_COPIES_BYTES;
  return !prange_gpu_stands_alone(gpu, array) || (is_large && has(own, PRANGE_GPU_WRITES));
}

long prange_gpu_allocation_start(const prange_gpu *gpu, int array) {
  const prange_gpu_array *own = &gpu->arrays[array];
  return own->allocation_low - own->base;
}

long prange_gpu_allocation_end(const prange_gpu *gpu, int array) {
  const prange_gpu_array *own = &gpu->arrays[array];
  return own->allocation_high - own->base;
}

// A `data` block tells how far an array extends, where the subscripts do not.
static bool make_tight(const prange_gpu *gpu, prange_gpu_array *array) {
  if (!travels(array) || has(array, PRANGE_GPU_BOUNDED | PRANGE_GPU_TIGHT))
    return true;
  Range known = {0};
  for (const Section *section = gpu->context->sections; section; section = section->next)
    if (section->range.low <= array->base && array->base < section->range.high)
      known = range_hull(known, section->range);
  if (range_is_empty(known) && !gpu->is_empty)
    return false;
  known = range_meet(known, array_range(array));
  array->low = known.low;
  array->high = known.high;
  array->flags |= PRANGE_GPU_BOUNDED | PRANGE_GPU_TIGHT;
  return true;
}

static Range group_range(const prange_gpu *gpu, const prange_gpu_sweep *sweep, int group) {
  Range hull = {0};
  for (int i = 0; i < sweep->array_count; i++)
    if (array_of(gpu, sweep, i)->group == group && travels(array_of(gpu, sweep, i)))
      hull = range_hull(hull, array_range(array_of(gpu, sweep, i)));
  return hull;
}

const char *prange_arrays_reserve(prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  Context *context = gpu->context;
  const char *error = NULL;
  for (int i = 0; i < sweep->array_count; i++)
    if (!make_tight(gpu, array_of(gpu, sweep, i)))
      return has(array_of(gpu, sweep, i), PRANGE_GPU_DOUBTED) ? doubted : prange_unbounded;
  for (int i = 0; i < sweep->array_count && !error; i++)
    error = prange_resident_reserve(context, group_range(gpu, sweep, array_of(gpu, sweep, i)->group));
  for (int i = 0; i < sweep->array_count && !error; i++) {
    prange_gpu_array *array = array_of(gpu, sweep, i);
    const Buffer *buffer = prange_resident_find(context, group_range(gpu, sweep, array->group));
    array->device = (void *)(array->base + (buffer ? buffer->shift : 0));
  }
  return error;
}

const char *prange_arrays_fill(prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  const char *error = NULL;
  for (int i = 0; i < sweep->array_count && !error; i++) {
    const prange_gpu_array *array = array_of(gpu, sweep, i);
    if (travels(array) && !is_overwritten(array, sweep))
      error = prange_resident_fill(gpu->context, array_range(array), gpu->site, array->name);
  }
  return error;
}

void prange_arrays_note_writes(prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  for (int i = 0; i < sweep->array_count; i++) {
    const prange_gpu_array *array = array_of(gpu, sweep, i);
    if (!is_written(array, sweep))
      continue;
    prange_memo_forget(&gpu->context->memos, array_range(array));
    if (travels(array))
      prange_resident_note_write(gpu->context, array_range(array), gpu->site, array->name);
  }
}
