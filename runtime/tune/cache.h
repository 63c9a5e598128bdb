// runtime/tune/cache.h: entries on disk, which any number of processes share without a lock.
// An entry is whole or counts as absent, and a cache that cannot be used holds nothing and keeps nothing.
#pragma once
#include "runtime/tune/text.h"
#include <time.h>

#pragma GCC visibility push(hidden)

// `kind` is one word, and `summary` one line; both are for people.
void prange_cache_store(Digest key, const char *kind, const char *summary, const void *data, size_t size);
Bytes prange_cache_fetch(Digest key);

const char *prange_cache_path(void);
const char *prange_cache_obstacle(void); // why it cannot be used; NULL if it can

typedef struct CacheListing {
  const char *name;
  const char *kind, *summary; // "damaged" and "" if the file is no valid entry of this format
  long bytes;
  struct timespec used;
} CacheListing;

void prange_cache_list(void (*visit)(const CacheListing *entry, void *context), void *context); // the oldest first
bool prange_cache_clear(void); // touches only files that have the cache's own names

#pragma GCC visibility pop
