// runtime/cpu/windows.c: private copies that grow with the range of the updates. Each is allocated by its own thread.
#include "runtime/cpu/support.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_MARGIN = 64 }; // elements

static void release_window(void *window) { free(((prange_window *)window)->memory); }

// A window's memory is up to twice its range.
int prange_windows_reserve(prange_run *run, prange_windows *windows, long count, double updates, int arrays) {
  *windows = (prange_windows){prange_reserve_owners(run, count, sizeof(prange_window), release_window), count};
  for (long k = 0; windows->each && k < count; k++)
    windows->each[k].most_bytes = prange_most_copy_bytes(2 * updates * arrays, 2 * count * arrays);
  return windows->each != NULL;
}

prange_window *prange_window_open(const prange_windows *windows, long which, const void *identity, long size) {
  prange_window *window = &windows->each[which];
  window->element_size = size;
  memcpy(window->identity, identity, (size_t)size);
  return window;
}

static void fill(char *memory, long bytes, const char *element, long size) {
  memcpy(memory, element, (size_t)size);
  for (long done = size; done < bytes; done *= 2)
    memcpy(memory + done, memory, (size_t)prange_min(done, bytes - done));
}

static bool move_window(prange_window *window, long low, long bytes) {
  long size = window->element_size, margin = (bytes / size / 2 + LEAST_MARGIN) * size, capacity = bytes + 2 * margin;
  char *memory = malloc((size_t)capacity);
  if (!memory)
    return false;
  fill(memory, capacity, window->identity, size);
  if (window->bytes)
    memcpy(memory + margin + (window->low - low), window->memory + (window->low + window->shift - (long)window->memory),
           (size_t)window->bytes);
  free(window->memory);
  window->memory = memory;
  window->capacity = capacity;
  window->shift = (long)memory + margin - low;
  return true;
}

int prange_window_grow(prange_window *window, long address) {
  prange_wide low = address, high = (prange_wide)address + window->element_size, start = (long)window->memory;
  if (window->bytes) {
    low = prange_min(low, window->low);
    high = prange_max(high, window->low + window->bytes);
  }
  bool has_room = window->memory && low + window->shift >= start && high + window->shift <= start + window->capacity;
  if (high - low > window->most_bytes || (!has_room && !move_window(window, (long)low, (long)(high - low)))) {
    window->is_too_large = true;
    return 0;
  }
  window->low = (long)low;
  window->bytes = (long)(high - low);
  return 1;
}

int prange_windows_fit(const prange_windows *windows) {
  for (long k = 0; k < windows->count; k++)
    if (windows->each[k].is_too_large)
      return 0;
  return 1;
}

void prange_windows_measure(const prange_windows *windows, const void *base, long *least, long *end) {
  *least = LONG_MAX;
  *end = LONG_MIN;
  for (const prange_window *window = windows->each; window < windows->each + windows->count; window++) {
    if (!window->bytes)
      continue;
    *least = (long)prange_min(*least, window->low - (long)base);
    *end = (long)prange_max(*end, window->low + window->bytes - (long)base);
  }
}
