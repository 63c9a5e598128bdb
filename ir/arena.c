#include "ir/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// AddressSanitizer sees an overrun only if each object has a chunk of its own.
#ifdef PRANGE_SANITIZE
enum { CHUNK_BYTES = 0, ALIGNMENT = 16 };
#else
enum { CHUNK_BYTES = 1 << 18, ALIGNMENT = 16 };
#endif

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

static void add_chunk(size_t size) {
  Chunk *chunk = calloc(1, sizeof(Chunk) + size);
  if (!chunk) {
    fputs("prange: error: out of memory\n", stderr);
    exit(1);
  }
  chunk->next = chunks;
  chunk->size = size;
  chunks = chunk;
}

void *arena_alloc(size_t bytes) {
  bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (!chunks || chunks->size - chunks->used < bytes)
    add_chunk(bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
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
    free(chunks);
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

char *format_list(const char *pattern, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, pattern, again) + 1;
  va_end(again);
  char *text = arena_alloc(size);
  vsnprintf(text, size, pattern, arguments);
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

bool string_equal(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

bool string_starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool strings_contain(Strings list, const char *text) {
  FOR_EACH(item, list)
    if (string_equal(item, text))
      return true;
  return false;
}
