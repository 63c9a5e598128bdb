// ir/arena.h: memory that lives as long as the compilation, and the lists, maps and strings built in it.
// Nothing is freed singly. Running out of memory ends the process with a message.
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *arena_alloc(size_t bytes); // zeroed
void *arena_copy(const void *from, size_t bytes);
void arena_on_release(void (*cleanup)(void *), void *object); // cleanups run newest first
void arena_release(void);

#define NEW(T) ((T *)arena_alloc(sizeof(T)))
#define NEW_ARRAY(T, count) ((T *)arena_alloc(sizeof(T) * (size_t)(count)))
#define MAKE(T, ...) ((T *)arena_copy(&(T){__VA_ARGS__}, sizeof(T)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// A zeroed list is empty. Two copies of a list share their items: use LIST_COPY before pushing to both.
#define LIST(T)                                                                                                        \
  struct {                                                                                                             \
    T *items;                                                                                                          \
    int count, capacity;                                                                                               \
  }

void *list_grow(void *items, int count, int *capacity, size_t item_size);
int list_find(const void *items, int count, const void *item); // in a list of pointers; -1 if absent

#define PUSH(list, ...)                                                                                                \
  do {                                                                                                                 \
    __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                                                   \
    (list).items = (__typeof__((list).items))list_grow((list).items, (list).count, &(list).capacity, sizeof pushed_);  \
    (list).items[(list).count++] = pushed_;                                                                            \
  } while (0)
#define CONTAINS(list, pointer) (list_find((list).items, (list).count, pointer) >= 0)
#define PUSH_UNIQUE(list, pointer)                                                                                     \
  do {                                                                                                                 \
    if (!CONTAINS(list, pointer))                                                                                      \
      PUSH(list, pointer);                                                                                             \
  } while (0)
#define LAST(list) ((list).items[(list).count - 1])
#define LIST_COPY(list)                                                                                                \
  ((__typeof__(list)){arena_copy((list).items, (size_t)(list).count * sizeof *(list).items), (list).count,             \
                      (list).count})

// Visits a list of non-null pointers as it was when the loop began. `list` is evaluated once.
#define FOR_EACH(item, list)                                                                                           \
  for (__typeof__(*(list).items) item, *item##_end, *item##_at = LIST_BOUNDS(list, item##_end);                        \
       item##_at != item##_end && ((item = *item##_at), 1); item##_at++)
// Visits a list of values through a pointer to each.
#define FOR_EACH_REF(item, list)                                                                                       \
  for (__typeof__(*(list).items) *item##_end, *item = LIST_BOUNDS(list, item##_end); item != item##_end; item++)
#define LIST_BOUNDS(list, end)                                                                                         \
  __extension__({                                                                                                      \
    __typeof__(list) visited_ = (list);                                                                                \
    (end) = visited_.count ? visited_.items + visited_.count : visited_.items;                                         \
    visited_.items;                                                                                                    \
  })

typedef LIST(const char *) Strings;

// From pointers to pointers. A zeroed map is empty. It cannot be iterated, so output never depends on addresses.
typedef struct Map {
  struct MapSlot *slots;
  size_t count, capacity;
} Map;

void *map_get(const Map *map, const void *key); // NULL if absent
void map_put(Map *map, const void *key, const void *value);

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *format_list(const char *pattern, va_list arguments) __attribute__((format(printf, 1, 0)));
char *string_slice(const char *text, size_t length);
char *string_join(Strings parts, const char *separator);
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *text, const char *prefix);
bool strings_contain(Strings list, const char *text);
