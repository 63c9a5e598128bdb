// runtime/gpu/residency.h: which side holds the current bytes of each host address, and the copies that change that.
// The context is locked. Copies happen only when the other side asks.
#pragma once
#include "runtime/gpu/context.h"

static inline Range array_range(const prange_gpu_array *array) {
  return array->flags & PRANGE_GPU_BOUNDED ? (Range){array->low, array->high} : EVERYWHERE;
}

// ---- The device asks. A function that can fail returns the reason, and then no data is lost.

// Makes one buffer cover `range`. That may move others, so ask for shifts only after the last call.
const char *prange_resident_reserve(Context *context, Range range);
Buffer *prange_resident_find(const Context *context, Range range); // the first that overlaps it, or NULL
const char *prange_resident_fill(Context *context, Range range, prange_site *site, const char *name);
void prange_resident_note_write(Context *context, Range range, prange_site *site, const char *name);

// ---- The host asks

void prange_resident_write_back(Context *context, Range range); // it will read
void prange_resident_discard(Context *context, Range range);    // the device's bytes no longer matter
void prange_resident_surrender(Context *context, Range range);  // it will read and write
