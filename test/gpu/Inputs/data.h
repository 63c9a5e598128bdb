// Inputs of small whole numbers, so that sums are exact in any order, and checksums that notice any element.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline int small_number(long i, int seed) { return (int)((31 * i * i + 7919 * (i + 13L * seed)) % 10007 % 9); }

#define FILL(array, seed)                                                                                              \
  for (size_t i_ = 0; i_ < sizeof(array) / sizeof *(array); i_++)                                                      \
  (array)[i_] = small_number((long)i_, seed)

#define SHOW(array)                                                                                                    \
  do {                                                                                                                 \
    double sum_ = 0;                                                                                                   \
    for (size_t i_ = 0; i_ < sizeof(array) / sizeof *(array); i_++)                                                    \
      sum_ += (double)(array)[i_] * (double)(1 + i_ % 101);                                                            \
    printf("%s %.17g\n", #array, sum_);                                                                                \
  } while (0)

// Device memory in a GPU build, and ordinary memory in the serial one.
#if __has_include(<prange/gpu_memory.h>)
#include <prange/gpu_memory.h>
#else
#define prange_device_alloc malloc
#define prange_device_free free
#define prange_copy_to_device memcpy
#define prange_copy_to_host memcpy
#endif

static inline void *on_device(const void *data, size_t bytes) {
  void *copy = prange_device_alloc(bytes);
  prange_copy_to_device(copy, data, bytes);
  return copy;
}
