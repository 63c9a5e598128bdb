// runtime/tune/text.h: short strings, blocks of bytes and their digests.
#pragma once
#include "runtime/cpu/support.h"
#include <stddef.h>

#pragma GCC visibility push(hidden)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// A zeroed Line is empty. What does not fit is cut off.
typedef struct Line {
  char text[2048];
  size_t length;
} Line;

void prange_line_add(Line *line, const char *pattern, ...) PRANGE_PRINTF(2);

typedef struct Bytes {
  char *data; // from malloc, with a null byte after the last; NULL stands for a failure
  size_t size;
} Bytes;

Bytes prange_read_all(int descriptor); // from the start of a regular file
bool prange_write_all(int descriptor, const void *data, size_t size);
int prange_memory_file(const void *data, size_t size);          // a descriptor, or -1
bool prange_describe_file(Line *description, const char *path); // by path, size and date; false if it is not there

// It tells contents apart and finds damage. It is no defence against forgery: the cache's permissions are.
typedef unsigned __int128 Digest;
typedef struct DigestName {
  char text[33];
} DigestName;

Digest prange_digest(Digest earlier, const void *data, size_t size); // 0 if there is nothing earlier
Digest prange_digest_string(Digest earlier, const char *text);
DigestName prange_digest_name(Digest digest);

#pragma GCC visibility pop
