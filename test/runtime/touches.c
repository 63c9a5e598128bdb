// An inspection agrees with a comparison of every pair of touches, whether they are ordered, dense, sparse or long.
// RUN: %cc -O2 -fopenmp -I%prange_include %s -o %t -L%prange_lib -lprange && %t | FileCheck %s
#include <assert.h>
#include <prange.h>
#include <prange/runtime.h>
#include <stdio.h>

enum { TRIPS = 24, SHARES = 3, ACCESSES = 3, ROUNDS = 6000 };
enum { RISING, FALLING, SHUFFLED, ORDERS };

typedef struct Touch {
  long iteration, low, high;
  int access, is_write;
} Touch;

static Touch touches[TRIPS * ACCESSES];
static int count;

static long below(long limit) {
  static long draws;
  return prange_integer(1, draws++, 0, limit - 1);
}

// Each iteration stays in a slot of its own, apart from a rare stray touch.
static void invent_touches(void) {
  long size = 1L << below(below(8) ? 4 : 34), pitch = size * (1 + below(3)) << (below(2) ? 0 : 12);
  long order = below(ORDERS), accesses = 1 + below(ACCESSES), writers = below(1 << ACCESSES), spread = below(2);
  count = 0;
  for (long i = 0; i < TRIPS; i++)
    for (int access = 0; access < accesses; access++) {
      long slot = order == RISING ? i : order == FALLING ? TRIPS - i : i * 7 % TRIPS;
      long low = 4096 + slot * pitch + spread * below(pitch / size) * size;
      if (!below(60))
        low = 4096 + below(TRIPS) * pitch + below(2) * below(size);
      int is_write = writers >> access & 1;
      touches[count++] = (Touch){is_write || below(200) ? i : -1, low, low + (below(30) ? size : 0), access, is_write};
    }
}

static int pairs_are_independent(void) {
  for (const Touch *a = touches; a < touches + count; a++)
    for (const Touch *b = touches; b < touches + count; b++)
      if (a->is_write && a->iteration != b->iteration && !prange_disjoint(a->low, a->high, b->low, b->high))
        return 0;
  return 1;
}

static int inspect(int threads) {
  static prange_site site = {.file = "touches.c"};
  prange_run run;
  prange_touches logs;
  assert(prange_begin(&run, &site, TRIPS, 1e9, threads) && prange_touches_reserve(&run, &logs, SHARES));
  for (int i = 0; i < count; i++) {
    Touch touch = touches[i];
    prange_touch(prange_touches_log(&logs, i * SHARES / count), touch.access, touch.iteration, touch.low, touch.high,
                 touch.is_write);
  }
  int verdict = prange_touches_are_independent(&run, &logs);
  prange_end(&run);
  return verdict;
}

int main(void) {
  int independent = 0, wrong = 0;
  for (int round = 0; round < ROUNDS; round++) {
    invent_touches();
    independent += pairs_are_independent();
    wrong += inspect(round % 20 ? 1 : 2) != pairs_are_independent();
  }
  // CHECK: 0 wrong; {{[2-4][0-9][0-9][0-9]}} of 6000 independent
  printf("%d wrong; %d of %d independent\n", wrong, independent, ROUNDS);
}
