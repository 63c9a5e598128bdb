// runtime/gpu/marks.c: what the user's functions tell the library between loops: where the host touches memory, and
// where `data` blocks begin and end.
#define _GNU_SOURCE
#include "runtime/gpu/run.h"
#include <malloc.h>
#include <stdlib.h>

typedef void Action(Context *context, Range range);

static void outside_sections(Context *context, Range range, Action *action) {
  FOR_OUTSIDE(piece, &context->pinned, range) { action(context, piece); }
}

static int mark(unsigned long address, long size, Action *action) {
  Context *context = prange_context_peek();
  if (!context)
    return 0;
  outside_sections(context, size < 0 ? EVERYWHERE : range_at((void *)address, size), action);
  if (size < 0) // it may hand the user's device arrays to code on another stream
    prange_context_wait(context);
  prange_context_unlock(context);
  return 0;
}

int prange_gpu_host_reads(unsigned long address, long size) { return mark(address, size, prange_resident_write_back); }

int prange_gpu_host_writes(unsigned long address, long size) { return mark(address, size, prange_resident_surrender); }

// The calling thread's stack; everything, if the thread runs on some other one.
static Range own_stack(void) {
  static _Thread_local Range stack;
  pthread_attr_t attributes;
  if (range_is_empty(stack) && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void *low;
    size_t size;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0)
      stack = range_at(low, (long)size);
    pthread_attr_destroy(&attributes);
  }
  long here = (long)__builtin_frame_address(0);
  return stack.low <= here && here < stack.high ? stack : EVERYWHERE;
}

void prange_write_back_stack(Context *context) { outside_sections(context, own_stack(), prange_resident_write_back); }

int prange_gpu_host_writes_stack(void) {
  Range stack = own_stack();
  return mark((unsigned long)stack.low, range_size(stack), prange_resident_surrender);
}

int prange_gpu_host_frees(unsigned long block) {
  return block ? mark(block, (long)malloc_usable_size((void *)block), prange_resident_discard) : 0;
}

int prange_gpu_host_loops(void) {
  Context *context = prange_context_peek();
  if (context) {
    prange_resident_surrender(context, EVERYWHERE);
    prange_context_unlock(context);
  }
  return 0;
}

int prange_gpu_host_needs(unsigned long address, const char *name, const char *file, int line) {
  Allocation allocation;
  if (prange_dev_owns((long)address, &allocation) && !allocation.is_managed)
    prange_fail(&(prange_site){.file = file, .line = line}, "'%s' is device memory, but the loop has no kernel", name);
  return 0;
}

void prange_gpu_leave(int *scope) { // NOLINT(readability-non-const-parameter): the cleanup attribute fixes the type
  (void)scope;
  Context *context = prange_context_peek();
  if (!context)
    return;
  outside_sections(context, EVERYWHERE, prange_resident_surrender);
  if (!context->sections)
    prange_context_wait(context);
  prange_context_unlock(context);
}

void *prange_gpu_data_begin(unsigned long address, long size, int is_out) {
  Allocation allocation;
  Context *context = size > 0 && !prange_dev_owns((long)address, &allocation) ? prange_context_open(NULL, -1) : NULL;
  if (!context)
    return NULL;
  Section *section = prange_gpu_malloc(sizeof *section);
  *section = (Section){.range = range_at((void *)address, size), .context = context, .next = context->sections};
  context->sections = section;
  if (is_out)
    FOR_OUTSIDE(piece, &context->pinned, section->range) { prange_set_add(&context->undefined, piece); }
  prange_set_add(&context->pinned, section->range);
  prange_context_unlock(context);
  return section;
}

void prange_gpu_data_end(void **section) {
  Section *ended = *section;
  if (!ended || prange_is_forked())
    return;
  Context *context = ended->context;
  prange_context_lock(context);
  Section **link = &context->sections;
  while (*link != ended)
    link = &(*link)->next;
  *link = ended->next;

  context->pinned.count = 0;
  for (const Section *other = context->sections; other; other = other->next)
    prange_set_add(&context->pinned, other->range);
  outside_sections(context, ended->range, prange_resident_surrender);
  prange_context_wait(context);
  prange_context_unlock(context);
  free(ended);
}

int prange_gpu_update(unsigned long address, long size, int to_host) {
  Context *context = prange_context_peek();
  if (!context)
    return 0;
  Range range = range_at((void *)address, size);
  if (to_host)
    prange_resident_write_back(context, range);
  else // the next kernel that needs these bytes fetches them
    FOR_INSIDE(piece, &context->pinned, range) { prange_resident_discard(context, piece); }
  prange_context_unlock(context);
  return 0;
}
