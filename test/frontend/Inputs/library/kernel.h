#pragma once
#include "weight.h"

static inline void weigh(int n, int *a) {
#pragma prange
  for (int i = 0; i < n; i++)
    a[i] = weight(i) + __LINE__;
}
static const char *const kernel_file = __FILE__;
