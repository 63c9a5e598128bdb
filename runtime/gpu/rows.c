// runtime/gpu/rows.c: memory that a kernel reaches through host addresses, such as the rows of a `double **`.
// The kernel gets a table of where each range is. Rows are many and small, so they are packed into one copy, and do not
// stay resident; a row that overlaps another array of the loop must share that array's buffer.
#include "runtime/gpu/run.h"
#include <stdlib.h>
#include <string.h>

static const char rows_name[] = "rows";

static int compare_touches(const void *a, const void *b) {
  long left = ((const Touch *)a)->range.low, right = ((const Touch *)b)->range.low;
  return (left > right) - (left < right);
}

static int compare_mappings(const void *a, const void *b) {
  long left = ((const prange_mapping *)a)->low, right = ((const prange_mapping *)b)->low;
  return (left > right) - (left < right);
}

const char *prange_rows_reserve(prange_gpu *gpu, const prange_gpu_sweep *sweep, Rows *rows) {
  if (!gpu->has_rows)
    return NULL;
  Holdings *holdings = prange_run_holdings(gpu);
  if (holdings->touches.count && gpu->doubts_rows)
    return "the lengths of its rows are not known";
  if (holdings->touches.count)
    qsort(holdings->touches.items, (size_t)holdings->touches.count, sizeof(Touch), compare_touches);
  for (long i = 0; i < holdings->touches.count; i++) {
    const Touch *touch = &holdings->touches.items[i];
    prange_set_add(&rows->touched, touch->range);
    if (touch->is_write && !(sweep->flags & PRANGE_GPU_IS_PURE))
      prange_set_add(&rows->written, touch->range);
  }

  const char *error = NULL;
  for (long i = 0; i < rows->touched.count && !error; i++) {
    Range row = rows->touched.items[i];
    bool is_shared = prange_resident_find(gpu->context, row);
    for (int k = 0; k < sweep->array_count; k++) {
      const prange_gpu_array *array = &gpu->arrays[sweep->arrays[k]];
      is_shared |= (array->flags & PRANGE_GPU_BOUNDED) && ranges_overlap(array_range(array), row);
    }
    if (is_shared)
      error = prange_resident_reserve(gpu->context, row);
  }
  return error;
}

// Gives each row that has no buffer a place in the pack; its `shift` is relative to the pack for now.
static const char *place(prange_gpu *gpu, Rows *rows) {
  Context *context = gpu->context;
  for (long i = 0; i < rows->touched.count; i++) {
    Range row = rows->touched.items[i];
    if (prange_resident_find(context, row)) {
      const char *error = prange_resident_reserve(context, row);
      if (error || (error = prange_resident_fill(context, row, gpu->site, rows_name)))
        return error;
      continue;
    }
    long offset = round_up(rows->pack_bytes, 16) + row.low % 16;
    APPEND(rows->packed, (prange_mapping){row.low, row.high, offset - row.low});
    rows->pack_bytes = offset + range_size(row);
  }
  return NULL;
}

static const char *upload(prange_gpu *gpu, void **to, const void *from, long bytes) {
  const char *error = prange_run_allocate(gpu, to, round_up(bytes, 16));
  return error || !bytes ? error : prange_dev_upload(*to, from, (size_t)bytes);
}

static const char *send_pack(prange_gpu *gpu, Rows *rows) {
  if (!rows->packed.count)
    return NULL;
  rows->pack = prange_gpu_malloc((size_t)rows->pack_bytes);
  for (const prange_mapping *row = rows->packed.items; row < rows->packed.items + rows->packed.count; row++)
    memcpy(rows->pack + row->low + row->shift, (void *)row->low, (size_t)(row->high - row->low));
  const char *error = upload(gpu, &rows->device_pack, rows->pack, rows->pack_bytes);
  if (!error)
    prange_context_trace_copy(gpu->site, "device", rows_name, rows->pack_bytes);
  return error;
}

const char *prange_rows_send(prange_gpu *gpu, Rows *rows, prange_launch *launch) {
  const char *error = place(gpu, rows);
  if (error || (error = send_pack(gpu, rows)))
    return error;
  const Context *context = gpu->context;
  long count = 0;
  prange_mapping *table = prange_gpu_malloc((size_t)(rows->packed.count + context->buffers.count) * sizeof *table);
  for (long i = 0; i < rows->packed.count; i++) {
    table[count] = rows->packed.items[i];
    table[count++].shift += (long)rows->device_pack;
  }
  for (long i = 0; i < context->buffers.count; i++) {
    const Buffer *buffer = &context->buffers.items[i];
    table[count++] = (prange_mapping){buffer->range.low, buffer->range.high, buffer->shift};
  }
  qsort(table, (size_t)count, sizeof *table, compare_mappings);
  launch->mapping_count = count;
  error = upload(gpu, (void **)&launch->mappings, table, count * (long)sizeof *table);
  free(table);
  return error;
}

void prange_rows_receive(prange_gpu *gpu, Rows *rows) {
  Context *context = gpu->context;
  if (gpu->has_rows)
    prange_memo_forget(&context->memos, EVERYWHERE);
  for (long i = 0; i < rows->written.count; i++)
    prange_resident_note_write(context, rows->written.items[i], gpu->site, rows_name);
  if (!rows->written.count || !rows->packed.count)
    return;
  prange_context_check(context, prange_dev_download(rows->pack, rows->device_pack, (size_t)rows->pack_bytes));
  prange_context_trace_copy(gpu->site, "host", rows_name, rows->pack_bytes);
  for (const prange_mapping *row = rows->packed.items; row < rows->packed.items + rows->packed.count; row++) {
    Range whole = {row->low, row->high};
    FOR_INSIDE(piece, &rows->written, whole) {
      memcpy((void *)piece.low, rows->pack + piece.low + row->shift, (size_t)range_size(piece));
    }
    prange_set_remove(&context->undefined, whole);
  }
}

void prange_rows_release(Rows *rows) {
  free(rows->touched.items);
  free(rows->written.items);
  free(rows->packed.items);
  free(rows->pack);
}
