#include "ir/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 16, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct Chunk {
  struct Chunk *next;
  size_t used, size;
  _Alignas(ALIGNMENT) char bytes[];
} Chunk;

typedef struct Cleanup {
  struct Cleanup *next;
  void (*run)(void *);
  void *object;
} Cleanup;

static Chunk *chunks;
static Cleanup *cleanups;

#ifdef PRANGE_SANITIZE
// AddressSanitizer sees an overrun only if each object has a block of its own.
static size_t block_size(size_t needed) { return needed; }
static void *take_block(size_t size) { return calloc(1, size); }
static void return_block(Chunk *chunk) { free(chunk); }
#else
// Taking memory from the system in small pages would be a quarter of prange's time, and zeroing it again a tenth.
static size_t block_size(size_t needed) { return (needed + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES; }

static void *take_block(size_t size) {
  char *start = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  size_t before = block_size((uintptr_t)start + 1) - (uintptr_t)start;
  munmap(start, before);
  if (before < HUGE_PAGE_BYTES)
    munmap(start + before + size, HUGE_PAGE_BYTES - before);
  madvise(start + before, size, MADV_HUGEPAGE);
  return start + before;
}

static void return_block(Chunk *chunk) { munmap(chunk, sizeof(Chunk) + chunk->size); }
#endif

// Zeroed.
static Chunk *new_chunk(size_t bytes) {
  size_t size = block_size(sizeof(Chunk) + bytes);
  Chunk *chunk = take_block(size);
  if (!chunk) {
    fputs("prange: error: out of memory\n", stderr);
    exit(1);
  }
  chunk->next = chunks;
  chunk->size = size - sizeof(Chunk);
  return chunk;
}

void *arena_alloc(size_t bytes) {
  bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (!chunks || chunks->size - chunks->used < bytes)
    chunks = new_chunk(bytes);
  chunks->used += bytes;
  return chunks->bytes + chunks->used - bytes;
}

void *arena_copy(const void *from, size_t bytes) { return bytes ? memcpy(arena_alloc(bytes), from, bytes) : NULL; }

void arena_on_release(void (*cleanup)(void *), void *object) { cleanups = MAKE(Cleanup, cleanups, cleanup, object); }

void arena_release(void) {
  for (; cleanups; cleanups = cleanups->next)
    cleanups->run(cleanups->object);
  while (chunks) {
    Chunk *next = chunks->next;
    return_block(chunks);
    chunks = next;
  }
}

void *list_grow(void *items, int count, int *capacity, size_t item_size) {
  if (count < *capacity)
    return items;
  *capacity = count < 2 ? 4 : 2 * count;
  void *larger = arena_alloc((size_t)*capacity * item_size);
  return count ? memcpy(larger, items, (size_t)count * item_size) : larger;
}

int list_find(const void *items, int count, const void *item) {
  for (int i = 0; i < count; i++)
    if (memcmp((const char *)items + i * sizeof item, (const void *)&item, sizeof item) == 0)
      return i;
  return -1;
}

typedef struct MapSlot {
  const void *key, *value;
} MapSlot;

static MapSlot *find_slot(const Map *map, const void *key) {
  size_t at = (uintptr_t)key * 0x9e3779b97f4a7c15U >> 32;
  while (map->slots[at %= map->capacity].key && map->slots[at].key != key)
    at++;
  return &map->slots[at];
}

void *map_get(const Map *map, const void *key) {
  return map && map->capacity && key ? (void *)find_slot(map, key)->value : NULL;
}

static void grow_map(Map *map) {
  Map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
  larger.slots = NEW_ARRAY(MapSlot, larger.capacity);
  for (size_t i = 0; i < map->capacity; i++)
    if (map->slots[i].key)
      *find_slot(&larger, map->slots[i].key) = map->slots[i];
  *map = larger;
}

void map_put(Map *map, const void *key, const void *value) {
  if (2 * map->count >= map->capacity)
    grow_map(map);
  MapSlot *slot = find_slot(map, key);
  map->count += !slot->key;
  *slot = (MapSlot){key, value};
}

// Most patterns have no conversion but %s, which the C library is slow at. Returns the length, or -1 if there is
// another or the text does not fit.
static int join_quickly(char *text, size_t size, const char *pattern, va_list arguments) {
  size_t length = 0;
  for (const char *at = pattern; *at; at++) {
    bool converts = *at == '%';
    const char *piece = !converts ? at : *++at == 's' ? va_arg(arguments, const char *) : NULL;
    size_t count = piece && converts ? strlen(piece) : 1;
    if (!piece || length + count >= size)
      return -1;
    memcpy(text + length, piece, count); // NOLINT(bugprone-not-null-terminated-result): the length is returned
    length += count;
  }
  return (int)length;
}

char *format_list(const char *pattern, va_list arguments) {
  char brief[512];
  va_list again;
  va_copy(again, arguments);
  int length = join_quickly(brief, sizeof brief, pattern, again);
  va_end(again);
  if (length < 0) {
    va_copy(again, arguments);
    length = vsnprintf(brief, sizeof brief, pattern, again);
    va_end(again);
  }
  if ((size_t)length < sizeof brief)
    return string_slice(brief, (size_t)length);
  char *text = arena_alloc((size_t)length + 1);
  vsnprintf(text, (size_t)length + 1, pattern, arguments);
  return text;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = format_list(pattern, arguments);
  va_end(arguments);
  return text;
}

char *string_slice(const char *text, size_t length) {
  char *slice = arena_alloc(length + 1);
  return length ? memcpy(slice, text, length) : slice;
}

char *string_join(Strings parts, const char *separator) {
  size_t size = 1;
  FOR_EACH(part, parts)
    size += strlen(part) + strlen(separator);
  char *text = arena_alloc(size), *end = text;
  for (int i = 0; i < parts.count; i++)
    end = stpcpy(stpcpy(end, i ? separator : ""), parts.items[i]);
  return text;
}

bool string_equal(const char *a, const char *b) { return a == b || (a && b && *a == *b && strcmp(a, b) == 0); }

bool string_starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool strings_contain(Strings list, const char *text) {
  FOR_EACH(item, list)
    if (string_equal(item, text))
      return true;
  return false;
}
