// runtime/cpu/memory.c: memory that lasts for one run: partial results, private copies and scratch buffers.
// None of it is written here, so each page is first touched by the thread that uses it.
#include "runtime/cpu/support.h"
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
  CACHE_LINE = 64,
  PAGE = 4096,
  LARGE_BLOCK = 4 << 20,
  LARGE_ARRAY = 32 << 20,    // malloc maps one this large by itself
  COPY_GAP = 2 * CACHE_LINE, // the prefetcher fetches lines in pairs
  COPIES_BUDGET = 256 << 20, // bytes, for all copies of one sweep
  BYTES_PER_UPDATE = 32,     // clearing and merging this much costs about as much as an atomic update
  FREE_COPY_BYTES = 16 << 10,
};

typedef struct prange_block {
  struct prange_block *next;
  void (*release)(void *item);
  long count, size;
} Block;

static uintptr_t round_up(uintptr_t value, uintptr_t unit) { return (value + unit - 1) / unit * unit; }

static char *block_items(Block *block) {
  uintptr_t start = (uintptr_t)(block + 1);
  return (char *)(block + 1) + (round_up(start, CACHE_LINE) - start);
}

void prange_prefer_huge_pages(void *memory, long bytes) {
  long offset = (long)((uintptr_t)memory % PAGE);
  if (bytes >= LARGE_BLOCK)
    madvise((char *)memory - offset, (size_t)(bytes + offset), MADV_HUGEPAGE);
}

void prange_expect_first_touch(long low, long high) {
  if (high - low < LARGE_ARRAY)
    return;
  int saved_errno = errno;
  prange_prefer_huge_pages((void *)low, high - low); // NOLINT(performance-no-int-to-ptr)
  errno = saved_errno;
}

void *prange_reserve(prange_run *run, long count, long size, int zeroed) {
  long bytes = 0;
  if (count < 0 || size < 0 || __builtin_mul_overflow(count, size, &bytes) ||
      __builtin_add_overflow(bytes, sizeof(Block) + CACHE_LINE, &bytes))
    return NULL;
  int saved_errno = errno;
  Block *block = zeroed ? calloc(1, (size_t)bytes) : malloc((size_t)bytes);
  if (block)
    prange_prefer_huge_pages(block, bytes);
  errno = saved_errno;
  if (!block)
    return NULL;
  *block = (Block){.next = run->blocks, .count = count, .size = size};
  run->blocks = block;
  return block_items(block);
}

void *prange_reserve_owners(prange_run *run, long count, long size, void (*release)(void *item)) {
  void *items = prange_reserve(run, count, size, true);
  if (items)
    run->blocks->release = release;
  return items;
}

void prange_release_memory(prange_run *run) {
  while (run->blocks) {
    Block *block = run->blocks;
    run->blocks = block->next;
    for (long i = 0; block->release && i < block->count; i++)
      block->release(block_items(block) + i * block->size);
    free(block);
  }
}

long prange_most_copy_bytes(double updates, long count) {
  long most = COPIES_BUDGET / count;
  double worthwhile = updates * BYTES_PER_UPDATE / (double)count;
  bool is_cost_ignored = prange_get_settings()->min_work == 0 || worthwhile >= (double)most;
  return is_cost_ignored ? most : (long)prange_max((long)worthwhile, FREE_COPY_BYTES);
}

long prange_copies_affordable(long bytes, double updates, long wanted) {
  if (bytes <= 0)
    return wanted;
  long count = (long)prange_min(wanted, COPIES_BUDGET / bytes);
  double worthwhile = updates * BYTES_PER_UPDATE / (double)bytes;
  bool is_cost_ignored = bytes <= FREE_COPY_BYTES || prange_get_settings()->min_work == 0;
  return is_cost_ignored || worthwhile >= (double)count ? count : (long)worthwhile;
}

int prange_copies_reserve(prange_run *run, prange_copies *copies, long low, long high, long count) {
  long bytes = prange_clamp(prange_max((prange_wide)high - low, 0));
  long place_in_line = low & (CACHE_LINE - 1);
  long pitch = (long)round_up((uintptr_t)(place_in_line + bytes), CACHE_LINE) + COPY_GAP;
  char *memory = prange_reserve(run, count, pitch, false);
  if (!memory)
    return 0;
  *copies =
      (prange_copies){.memory = memory + place_in_line, .low = low, .bytes = bytes, .pitch = pitch, .count = count};
  return 1;
}

static void release_scratch(void *scratch) { free(((prange_scratch *)scratch)->memory); }

prange_scratch *prange_scratch_reserve(prange_run *run, long count) {
  return prange_reserve_owners(run, count, sizeof(prange_scratch), release_scratch);
}

static bool try_scratch_size(prange_scratch *scratch, unsigned long size, unsigned long align) {
  if (size > PTRDIFF_MAX || posix_memalign(&scratch->memory, align, round_up(size ? size : 1, CACHE_LINE)) != 0)
    return false;
  scratch->size = size;
  return true;
}

void *prange_scratch_grow(prange_scratch *scratch, unsigned long size, unsigned long align) {
  unsigned long doubled = 2 * scratch->size; // so that steadily growing requests seldom come back
  free(scratch->memory);
  *scratch = (prange_scratch){0};
  align = align > CACHE_LINE ? align : CACHE_LINE;
  bool has_grown =
      (doubled > size && try_scratch_size(scratch, doubled, align)) || try_scratch_size(scratch, size, align);
  return has_grown ? scratch->memory : NULL;
}

void prange_out_of_stack(const prange_site *site, const char *array) {
  prange_fail(site, "no memory for the array '%s'", array);
}
