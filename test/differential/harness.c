// harness.c: see harness.h. The arrays have room for every subscript that patterns.py can make.
#include "harness.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ORIGIN = 1024, REGION = 24576, REGIONS = 3, SIDE_ORIGIN = 16, SIDE = 1024, BLOCK = 1024 };

static const int element_sizes[] = {sizeof(int), sizeof(unsigned), sizeof(long),  sizeof(short),
                                    1,           sizeof(float),    sizeof(double)};

typedef union Pool {
  int ints[REGIONS * REGION];
  long longs[REGIONS * REGION];
  short shorts[REGIONS * REGION];
  float floats[REGIONS * REGION];
  double doubles[REGIONS * REGION];
  unsigned char bytes[sizeof(long) * REGIONS * REGION];
} Pool;

static Pool pool, fresh_pool;
static void *rows[SIDE];
static struct {
  int idx[SIDE], start[SIDE], count;
  struct item items[SIDE];
  double w[SIDE];
} side;

static unsigned long digest;
static unsigned long random_state;

static int below(int limit) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (int)((random_state >> 33) % (unsigned long)limit);
}

void keep(long value) {
  digest = (digest ^ (unsigned long)value) * 0x9e3779b97f4a7c15U;
  digest ^= digest >> 29;
}

void *hide(void *pointer) { return pointer; }

// All values are exact, but the sign of a zero or a NaN may differ.
void keep_real(double value) {
  value = isnan(value) ? 0.1 : value + 0.0;
  keep_bytes(&value, sizeof value);
}

void keep_bytes(const void *bytes, unsigned long size) {
  for (unsigned long at = 0; at < size; at += sizeof(long)) {
    long word = 0;
    memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
    keep(word);
  }
}

static void fill_pool(enum element element) {
  for (int i = 0; i < REGIONS * REGION; i++) {
    int value = below(120) - 20;
    switch (element) {
    case INT:
    case UNSIGNED: fresh_pool.ints[i] = value; break;
    case LONG: fresh_pool.longs[i] = value; break;
    case SHORT: fresh_pool.shorts[i] = (short)value; break;
    case UNSIGNED_CHAR: fresh_pool.bytes[i] = (unsigned char)value; break;
    case FLOAT: fresh_pool.floats[i] = (float)value; break;
    case DOUBLE: fresh_pool.doubles[i] = value; break;
    }
  }
  pool = fresh_pool;
}

// Few blocks change, so this is far cheaper than a digest of everything.
static void keep_and_restore_pool(enum element element) {
  for (int at = 0; at < REGIONS * REGION * element_sizes[element]; at += BLOCK)
    if (memcmp(pool.bytes + at, fresh_pool.bytes + at, BLOCK) != 0) {
      keep(at);
      keep_bytes(pool.bytes + at, BLOCK);
      memcpy(pool.bytes + at, fresh_pool.bytes + at, BLOCK);
    }
}

// SIDE numbers below `limit`, in that order over the first `limit` places from the origin.
static void fill_indices(int *all, enum order order, int limit, int trips) {
  int *indices = all + SIDE_ORIGIN;
  for (int i = 0; i < SIDE; i++)
    all[i] = below(limit);
  for (int i = 0; order != RANDOM && i < limit; i++) {
    int other = order == RISING || order == FALLING ? i : below(i + 1);
    indices[i] = indices[other];
    indices[other] = order == FALLING ? limit - 1 - i : i;
  }
  if (order == ONE_REPEAT && trips > 1)
    indices[trips - 1 - below(trips / 2)] = indices[below(trips / 2)];
}

static void *array_at(struct position position, enum element element) {
  return pool.bytes + (long)(position.region * REGION + ORIGIN + position.offset) * element_sizes[element];
}

static void fill_side(const struct call *call, enum element element) {
  int row_numbers[SIDE];
  fill_indices(row_numbers, call->rows, call->n + 8, call->n);
  fill_indices(side.idx, call->idx, call->n + 8, call->n);
  side.count = call->n;
  for (int i = 0; i < SIDE; i++) {
    rows[i] = array_at((struct position){2, 8192 + row_numbers[i] * call->ld}, element);
    side.start[i] = i <= SIDE_ORIGIN || i > SIDE_ORIGIN + 160 ? 0 : side.start[i - 1] + below(6);
    side.items[i] = (struct item){below(100), (short)below(100), below(32), below(512), below(100), {i, below(9), 2}};
    side.w[i] = call->has_nan && !below(12) ? NAN : below(40) - 20.5;
  }
  if (call->start != RISING)
    side.start[SIDE_ORIGIN + call->n / 2] = 0;
}

static void keep_side(void) {
  keep_bytes(side.idx, sizeof side.idx);
  keep(side.count);
  for (const struct item *item = side.items; item < side.items + SIDE; item++) {
    keep((long)item->key * 65536 + item->tag);
    keep(item->low * 512 + item->high);
    keep_real(item->mass);
    keep_bytes(item->cells, sizeof item->cells);
  }
}

void run_calls(int kernel, enum element element, const struct call *calls, int count,
               long (*enter)(const struct arguments *arguments)) {
  random_state = (unsigned long)kernel;
  fill_pool(element);
  for (const struct call *call = calls; call < calls + count; call++) {
    random_state = (unsigned long)kernel + (unsigned long)call->n;
    digest = 0;
    fill_side(call, element);
    keep(enter(&(struct arguments){call->n, call->m, call->ld, call->off, call->inc, call->step,
                                   array_at(call->a, element), array_at(call->b, element), array_at(call->c, element),
                                   rows + SIDE_ORIGIN, side.idx + SIDE_ORIGIN, side.start + SIDE_ORIGIN, &side.count,
                                   side.items + SIDE_ORIGIN, side.w + SIDE_ORIGIN}));
    keep_and_restore_pool(element);
    keep_side();
    printf("kernel %d call %d: %016lx\n", kernel, (int)(call - calls), digest);
    (void)fflush(stdout);
  }
}
