// witness.c: watches two iterations of a serial loop, and prints whether they collide.
// The kernel is compiled with -fsanitize=thread only to make it announce each access: the hooks are the ones below.
// Its shared variables are all static, so whatever lies on the stack or the heap belongs to one iteration.
#include "harness.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TOUCHES = 1 << 16, NEITHER = -1 };

typedef struct Touch {
  uintptr_t low, high;
  bool is_write;
} Touch;

extern char end[]; // of static memory

static uintptr_t watched_low, watched_high;
static long counters[2];
static Touch touches[2][MOST_TOUCHES];
static int touch_counts[2];
static int current = NEITHER;

void witness_loop(const volatile void *place, unsigned long size, long first, long second) {
  watched_low = (uintptr_t)place;
  watched_high = place ? watched_low + size : (uintptr_t)end;
  counters[0] = first;
  counters[1] = second;
  touch_counts[0] = touch_counts[1] = 0;
}

void witness_iteration(long counter) { current = counter == counters[0] ? 0 : counter == counters[1] ? 1 : NEITHER; }

void witness_end(void) { current = NEITHER; }

static void announce(const void *address, unsigned long size, bool is_write) {
  Touch touch = {(uintptr_t)address, (uintptr_t)address + size, is_write};
  if (current == NEITHER || touch.high <= watched_low || watched_high <= touch.low)
    return;
  for (const Touch *other = touches[!current]; other < touches[!current] + touch_counts[!current]; other++)
    if ((is_write || other->is_write) && touch.low < other->high && other->low < touch.high)
      puts("collision");
  if (touch_counts[current] < MOST_TOUCHES)
    touches[current][touch_counts[current]++] = touch;
}

void *witness_copy(void *to, const void *from, unsigned long size) {
  announce(from, size, false);
  announce(to, size, true);
  return memmove(to, from, size);
}

void *witness_fill(void *to, int byte, unsigned long size) {
  announce(to, size, true);
  return memset(to, byte, size);
}

#define DEFINE_HOOKS(size)                                                                                             \
  void __tsan_read##size(void *address) { announce(address, size, false); }                                            \
  void __tsan_write##size(void *address) { announce(address, size, true); }
DEFINE_HOOKS(1)
DEFINE_HOOKS(2)
DEFINE_HOOKS(4)
DEFINE_HOOKS(8)
DEFINE_HOOKS(16)

void __tsan_read_range(void *address, unsigned long size) { announce(address, size, false); }
void __tsan_write_range(void *address, unsigned long size) { announce(address, size, true); }
void __tsan_init(void) {}
void __tsan_func_entry(void) {}
void __tsan_func_exit(void) {}
