// runtime/gpu/residency.c: the map from host addresses to device buffers.
#include "runtime/gpu/residency.h"

enum { ALIGNMENT = 16 }; // the widest access that a kernel makes; an address keeps its remainder on the device

Buffer *prange_resident_find(const Context *context, Range range) {
  for (long i = 0; i < context->buffers.count; i++)
    if (ranges_overlap(context->buffers.items[i].range, range))
      return &context->buffers.items[i];
  return NULL;
}

static void *device_address(const Buffer *buffer, long address) { return (void *)(address + buffer->shift); }

static void release(Context *context, Buffer *buffer) {
  prange_context_check(context, prange_dev_release(buffer->memory));
  *buffer = context->buffers.items[--context->buffers.count];
}

static void absorb(Context *context, Buffer *into, Buffer *old) {
  FOR_INSIDE(piece, &context->valid, old->range) {
    prange_context_check(context, prange_dev_move(device_address(into, piece.low), device_address(old, piece.low),
                                                  (size_t)range_size(piece)));
  }
  into->name = old->name;
  into->site = old->site;
  release(context, old);
}

// A section of a `data` block gets its whole buffer at once, so that it never has to move.
static Range with_sections(const Context *context, Range range) {
  Range whole = range;
  for (const Section *section = context->sections; section; section = section->next)
    if (ranges_overlap(section->range, range))
      whole = range_hull(whole, section->range);
  return whole;
}

const char *prange_resident_reserve(Context *context, Range range) {
  Buffer *old = prange_resident_find(context, range);
  if (range_is_empty(range) || (old && old->range.low <= range.low && range.high <= old->range.high))
    return NULL;
  range = with_sections(context, range);
  Buffer buffer = {.range = range};
  for (long i = 0; i < context->buffers.count; i++)
    if (ranges_overlap(context->buffers.items[i].range, range))
      buffer.range = range_hull(buffer.range, context->buffers.items[i].range);

  long start = buffer.range.low & -ALIGNMENT;
  const char *error = prange_dev_allocate(&buffer.memory, (size_t)round_up(buffer.range.high - start, ALIGNMENT));
  if (error)
    return error;
  buffer.shift = (long)buffer.memory - start;
  while ((old = prange_resident_find(context, range)))
    absorb(context, &buffer, old);
  APPEND(context->buffers, buffer);
  return NULL;
}

const char *prange_resident_fill(Context *context, Range range, prange_site *site, const char *name) {
  const Buffer *buffer = prange_resident_find(context, range);
  FOR_OUTSIDE(missing, &context->valid, range) {
    FOR_OUTSIDE(piece, &context->undefined, missing) {
      double started = prange_profile_clock();
      const char *error =
          prange_dev_upload(device_address(buffer, piece.low), (void *)piece.low, (size_t)range_size(piece));
      if (error)
        return error;
      prange_timeline_span("upload", site, started, name);
      prange_context_trace_copy(site, "device", name, range_size(piece));
    }
    prange_set_add(&context->valid, missing);
  }
  return NULL;
}

void prange_resident_note_write(Context *context, Range range, prange_site *site, const char *name) {
  Buffer *buffer = prange_resident_find(context, range);
  if (!buffer)
    return;
  buffer->name = name;
  buffer->site = site;
  prange_set_add(&context->valid, range);
  prange_set_add(&context->dirty, range);
  prange_set_remove(&context->undefined, range);
}

void prange_resident_write_back(Context *context, Range range) {
  if (range_is_empty(prange_set_first_inside(&context->dirty, range)))
    return;
  for (long i = 0; i < context->buffers.count; i++) {
    const Buffer *buffer = &context->buffers.items[i];
    Range part = range_meet(buffer->range, range);
    FOR_INSIDE(piece, &context->dirty, part) {
      double started = prange_profile_clock();
      prange_context_check(context, prange_dev_download((void *)piece.low, device_address(buffer, piece.low),
                                                        (size_t)range_size(piece)));
      prange_timeline_span("download", buffer->site, started, buffer->name);
      prange_context_trace_copy(buffer->site, "host", buffer->name, range_size(piece));
    }
  }
  prange_set_remove(&context->dirty, range);
}

void prange_resident_discard(Context *context, Range range) {
  prange_set_remove(&context->valid, range);
  prange_set_remove(&context->dirty, range);
  prange_set_remove(&context->undefined, range);
  prange_memo_forget(&context->memos, range);
  for (long i = context->buffers.count; i-- > 0;) {
    Buffer *buffer = &context->buffers.items[i];
    if (ranges_overlap(buffer->range, range) && range_is_empty(prange_set_first_inside(&context->valid, buffer->range)))
      release(context, buffer);
  }
}

void prange_resident_surrender(Context *context, Range range) {
  prange_resident_write_back(context, range);
  prange_resident_discard(context, range);
}
