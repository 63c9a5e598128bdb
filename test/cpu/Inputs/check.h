// Inputs and checksums for the tests of the CPU back end. Values are small integers, so that sums are exact in any order.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// Around every multiple of the lanes, of a gang and of a tile.
static const int sizes[] = {0, 1, 3, 4, 7, 8, 9, 15, 17, 31, 33, 64, 65, 130, 263, 1031};
#define FOR_SIZES(n) for (int at_ = 0, n = 0; at_ < 16 && (n = sizes[at_], 1); at_++)

// Memory that ends where a page does, so that one lane too many faults.
static inline void *before_guard_page(size_t bytes) {
  size_t page = 4096, mapped = (bytes + page - 1) / page * page;
  char *start = mmap(NULL, mapped + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + mapped, page, PROT_NONE) != 0)
    abort();
  return start + mapped - bytes;
}

static unsigned long random_state = 1;

static inline long next_random(long below) {
  random_state = random_state * 6364136223846793005UL + 1442695040888963407UL;
  return (long)(random_state >> 33) % below;
}

// `count` values from `least` to `most`.
#define ARRAY(type, count, least, most)                                                                                \
  ({                                                                                                                   \
    type *array_ = before_guard_page((count) * sizeof(type));                                                          \
    for (long k_ = 0; k_ < (count); k_++)                                                                              \
      array_[k_] = (type)((least) + next_random((most) - (least) + 1));                                                \
    array_;                                                                                                            \
  })

#define SHOW(array, count)                                                                                             \
  ({                                                                                                                   \
    unsigned long hash_ = 0;                                                                                           \
    for (long k_ = 0; k_ < (count); k_++)                                                                              \
      hash_ = hash_ * 1000003 + (unsigned long)(long)((array)[k_] * 16);                                               \
    printf("line %d, %ld elements: %lx\n", __LINE__, (long)(count), hash_);                                            \
  })
