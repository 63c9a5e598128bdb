// runtime/cpu/check.c: tests the user's assertions under --check, while the loop runs in order.
// Each byte that the loop touches has a shadow: its latest writer, its first reader, and what accumulates into it.
#include "runtime/cpu/support.h"
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 256, FIRST_CAPACITY = 16 };

typedef struct Place {
  const char *what;
  int line;
  int kind; // of an update
} Place;

typedef struct Visit {
  uint32_t iteration; // from 1; 0 if there was none
  uint32_t place;
} Visit;

typedef struct Shadow {
  Visit write, read, update;
} Shadow;

typedef struct Page {
  long number;
  Shadow *shadows; // NULL in a free slot
} Page;

typedef struct Private {
  long low, high;
  const char *name;
} Private;

struct prange_checker {
  prange_site site;
  const char *counter;
  long *counter_values; // by iteration
  Place *places;
  Private *privates;
  Page *pages; // a hash table, at most half full
  size_t iteration_count, place_count, private_count, page_count, page_slots;
};

static void *require_memory(const prange_site *site, void *memory) {
  if (!memory)
    prange_fail(site, "no memory left to check this loop");
  return memory;
}

// Makes room for one more in an array that doubles whenever its count reaches a power of two.
static void *with_room(const prange_checker *checker, void *items, size_t count, size_t size) {
  bool is_full = (count & (count - 1)) == 0;
  return is_full ? require_memory(&checker->site, realloc(items, (count ? 2 * count : 1) * size)) : items;
}

static Page *page_slot(const prange_checker *checker, long number) {
  size_t slot = (size_t)number * 0x9e3779b97f4a7c15U >> 24;
  for (;; slot++) {
    Page *page = &checker->pages[slot & (checker->page_slots - 1)];
    if (!page->shadows || page->number == number)
      return page;
  }
}

static void resize_pages(prange_checker *checker, size_t slots) {
  Page *old = checker->pages;
  size_t old_slots = checker->page_slots;
  checker->pages = require_memory(&checker->site, calloc(slots, sizeof(Page)));
  checker->page_slots = slots;
  for (size_t i = 0; i < old_slots; i++)
    if (old[i].shadows)
      *page_slot(checker, old[i].number) = old[i];
  free(old);
}

static long page_number(long address) { return (long)((unsigned long)address / PAGE_BYTES); }
static long page_offset(long address) { return (long)((unsigned long)address % PAGE_BYTES); }

static Shadow *shadow_of(prange_checker *checker, long address) {
  if (2 * checker->page_count >= checker->page_slots)
    resize_pages(checker, 2 * checker->page_slots);
  Page *page = page_slot(checker, page_number(address));
  if (!page->shadows) {
    *page = (Page){page_number(address), require_memory(&checker->site, calloc(PAGE_BYTES, sizeof(Shadow)))};
    checker->page_count++;
  }
  return &page->shadows[page_offset(address)];
}

static uint32_t place_number(prange_checker *checker, const char *what, int line) {
  for (uint32_t i = 0; i < checker->place_count; i++)
    if (checker->places[i].what == what && checker->places[i].line == line)
      return i;
  checker->places = with_room(checker, checker->places, checker->place_count, sizeof(Place));
  checker->places[checker->place_count] = (Place){what, line, 0};
  return (uint32_t)checker->place_count++;
}

static const Private *private_at(const prange_checker *checker, long address) {
  for (size_t i = 0; i < checker->private_count; i++)
    if (checker->privates[i].low <= address && address < checker->privates[i].high)
      return &checker->privates[i];
  return NULL;
}

static long counter_value_of(const prange_checker *checker, size_t iteration) {
  return iteration ? checker->counter_values[iteration - 1] : 0;
}

static void require_same_iteration(const prange_checker *checker, Visit now, const char *verb, Visit before,
                                   const char *earlier_verb) {
  if (!before.iteration || before.iteration == now.iteration)
    return;
  const Place *here = &checker->places[now.place];
  const Place *there = &checker->places[before.place];
  prange_fail(&checker->site,
              "iterations of this loop are not independent: iteration %s = %ld %s %s (line %d), which iteration "
              "%s = %ld %s as %s (line %d)",
              checker->counter, counter_value_of(checker, now.iteration), verb, here->what, here->line,
              checker->counter, counter_value_of(checker, before.iteration), earlier_verb, there->what, there->line);
}

// A thread accumulates into a copy, so not even the same iteration may touch the memory in another way.
static void require_no_visit(const prange_checker *checker, Visit update, Visit other, const char *verb) {
  if (!update.iteration || !other.iteration)
    return;
  const Place *here = &checker->places[update.place], *there = &checker->places[other.place];
  prange_fail(&checker->site,
              "iterations of this loop are not independent: iteration %s = %ld accumulates into %s (line %d), which "
              "iteration %s = %ld %s as %s (line %d)",
              checker->counter, counter_value_of(checker, update.iteration), here->what, here->line, checker->counter,
              counter_value_of(checker, other.iteration), verb, there->what, there->line);
}

static void check_private_read(const prange_checker *checker, const Shadow *shadow, Visit now, const char *name) {
  const Place *here = &checker->places[now.place];
  if (shadow->write.iteration != now.iteration)
    prange_fail(&checker->site, "'%s' is not private: iteration %s = %ld reads %s (line %d) before it writes it", name,
                checker->counter, counter_value_of(checker, now.iteration), here->what, here->line);
}

static void check_byte(prange_checker *checker, long address, Visit now, bool is_write) {
  Shadow *shadow = shadow_of(checker, address);
  const Private *private = private_at(checker, address);
  require_no_visit(checker, shadow->update, now, is_write ? "writes" : "reads");
  if (!private) {
    require_same_iteration(checker, now, is_write ? "writes" : "reads", shadow->write, "writes");
    if (is_write)
      require_same_iteration(checker, now, "writes", shadow->read, "reads");
  } else if (!is_write) {
    check_private_read(checker, shadow, now, private->name);
  }
  if (is_write)
    shadow->write = now;
  else if (!shadow->read.iteration)
    shadow->read = now;
}

prange_checker *prange_check_begin(const char *file, int line, const char *counter) {
  prange_site site = {.file = file, .line = line};
  prange_checker *checker = require_memory(&site, malloc(sizeof *checker));
  *checker = (prange_checker){.site = site, .counter = counter};
  resize_pages(checker, FIRST_CAPACITY);
  return checker;
}

void prange_check_iteration(prange_checker *checker, long counter_value) {
  if (checker->iteration_count == UINT32_MAX)
    prange_fail(&checker->site, "this loop has too many iterations to check");
  checker->counter_values = with_room(checker, checker->counter_values, checker->iteration_count, sizeof(long));
  checker->counter_values[checker->iteration_count++] = counter_value;
}

void prange_check_access(prange_checker *checker, long address, long size, int is_write, const char *what, int line) {
  Visit now = {(uint32_t)checker->iteration_count, place_number(checker, what, line)};
  for (long i = 0; i < size; i++)
    check_byte(checker, address + i, now, is_write);
}

void prange_check_update(prange_checker *checker, long address, long size, int kind, const char *what, int line) {
  Visit now = {(uint32_t)checker->iteration_count, place_number(checker, what, line)};
  checker->places[now.place].kind = kind;
  for (long i = 0; i < size; i++) {
    Shadow *shadow = shadow_of(checker, address + i);
    require_no_visit(checker, now, shadow->write, "writes");
    require_no_visit(checker, now, shadow->read, "reads");
    if (checker->places[shadow->update.place].kind != kind)
      require_no_visit(checker, now, shadow->update, "accumulates into in another way");
    shadow->update = now;
  }
}

void prange_check_private(prange_checker *checker, long low, long high, const char *name) {
  const Private *known = private_at(checker, low);
  if (low >= high || (known && high <= known->high))
    return;
  checker->privates = with_room(checker, checker->privates, checker->private_count, sizeof(Private));
  checker->privates[checker->private_count++] = (Private){low, high, name};
}

void prange_check_extent(prange_checker *checker, long address, long size, long low, long high, const char *what,
                         int line) {
  if (size > 0 && (address < low || address > high - size))
    prange_fail(&checker->site, "the extent is too small: iteration %s = %ld touches %s (line %d) outside it",
                checker->counter, counter_value_of(checker, checker->iteration_count), what, line);
}

// ---- Values

static bool is_real(char letter) { return letter == 'f' || letter == 'd' || letter == 'l'; }

static long double real_at(const char *bytes, char letter) {
  union {
    float f;
    double d;
    long double l;
  } number;
  memcpy(&number, bytes, letter == 'f' ? sizeof number.f : letter == 'd' ? sizeof number.d : sizeof number.l);
  return letter == 'f' ? number.f : letter == 'd' ? number.d : number.l;
}

// Whether the first two values differ by more than rounding can explain, given the sizes of the numbers in all.
static bool differ(const char *values, size_t count, const char *layout) {
  size_t size = strlen(layout);
  long double scale = 0;
  for (size_t at = 0; at < count * size; at++) {
    long double magnitude = is_real(layout[at % size]) ? fabsl(real_at(values + at, layout[at % size])) : 0;
    scale = magnitude > scale ? magnitude : scale;
  }
  for (size_t at = 0; at < size; at++) {
    const char letter = layout[at], *first = values + at, *second = first + size;
    if (letter == 'b' ? *first != *second
                      : is_real(letter) && fabsl(real_at(first, letter) - real_at(second, letter)) >
                                               scale * (letter == 'f' ? 1e-3L : 1e-7L))
      return true;
  }
  return false;
}

void prange_check_associative(prange_checker *checker, const void *values, const char *layout, const char *function) {
  if (differ(values, 5, layout))
    prange_fail(&checker->site,
                "'%s' is not associative: %s(%s(a, b), c) is not %s(a, %s(b, c)), where iteration %s = %ld gives c, b "
                "comes just before it, and a stands for the earlier values",
                function, function, function, function, function, checker->counter,
                counter_value_of(checker, checker->iteration_count));
}

void prange_check_pure(prange_checker *checker, const void *results, const char *layout, const char *function) {
  if (differ(results, 2, layout))
    prange_fail(&checker->site,
                "'%s' is not pure: in iteration %s = %ld, a second call with the same arguments gives another result",
                function, checker->counter, counter_value_of(checker, checker->iteration_count));
}

// ---- The end

void prange_check_forget(prange_checker *checker, long low, long high) {
  for (long bytes = 0; low < high; low += bytes) {
    bytes = (long)prange_min(PAGE_BYTES - page_offset(low), high - low);
    const Page *page = page_slot(checker, page_number(low));
    if (page->shadows)
      memset(page->shadows + page_offset(low), 0, (size_t)bytes * sizeof(Shadow));
  }
}

void prange_check_end(prange_checker *checker) {
  for (size_t i = 0; i < checker->page_slots; i++)
    free(checker->pages[i].shadows);
  free(checker->pages);
  free(checker->privates);
  free(checker->places);
  free(checker->counter_values);
  free(checker);
}
