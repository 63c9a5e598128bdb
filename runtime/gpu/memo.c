// runtime/gpu/memo.c: the results of recent inspections.
#include "runtime/gpu/memo.h"
#include "runtime/gpu/residency.h"
#include <stdlib.h>
#include <string.h>

static bool is_repeatable(const prange_gpu_sweep *sweep) {
  return (sweep->flags & PRANGE_GPU_IS_PURE) && !(sweep->flags & PRANGE_GPU_TRANSLATES) && !sweep->prefix &&
         !(sweep->flags & PRANGE_GPU_IS_TRACED) && sweep->result;
}

// Returns the result, if the memo has the sweep's arguments.
static const char *match(const Memo *memo, const prange_gpu_sweep *sweep) {
  if (memo->kernel != sweep->kernels)
    return NULL;
  const char *at = memo->bytes;
  for (int i = 0; i < sweep->argument_count; at += sweep->arguments[i++].size)
    if (memcmp(at, sweep->arguments[i].value, (size_t)sweep->arguments[i].size) != 0)
      return NULL;
  return at;
}

bool prange_memo_recall(const Memos *memos, prange_gpu_sweep *sweep) {
  for (int i = 0; i < MEMO_COUNT; i++) {
    const char *result = match(&memos->items[i], sweep);
    if (result) {
      memcpy(sweep->result, result, (size_t)sweep->result_size);
      return true;
    }
  }
  return false;
}

static void clear(Memo *memo) {
  free(memo->bytes);
  free(memo->inputs.items);
  *memo = (Memo){0};
}

void prange_memo_store(Memos *memos, const prange_gpu *gpu, const prange_gpu_sweep *sweep) {
  if (!is_repeatable(sweep))
    return;
  long size = sweep->result_size;
  for (int i = 0; i < sweep->argument_count; i++)
    size += sweep->arguments[i].size;
  Memo *memo = &memos->items[memos->next++ % MEMO_COUNT];
  clear(memo);
  memo->kernel = sweep->kernels;
  char *at = memo->bytes = prange_gpu_malloc((size_t)size);
  for (int i = 0; i < sweep->argument_count; at += sweep->arguments[i++].size)
    memcpy(at, sweep->arguments[i].value, (size_t)sweep->arguments[i].size);
  memcpy(at, sweep->result, (size_t)sweep->result_size);
  for (int i = 0; i < sweep->array_count; i++)
    prange_set_add(&memo->inputs, array_range(&gpu->arrays[sweep->arrays[i]]));
}

void prange_memo_forget(Memos *memos, Range changed) {
  for (Memo *memo = memos->items; memo < memos->items + MEMO_COUNT; memo++)
    if (!range_is_empty(prange_set_first_inside(&memo->inputs, changed)))
      clear(memo);
}
