// runtime/tune/builder.h: compiled variants, from memory, from the cache, or from a compiler on a thread of its own.
// One compilation runs at a time. The caller lets only one thread at a time in.
#pragma once
#include "runtime/tune/target.h"

#pragma GCC visibility push(hidden)

typedef enum Effort { EFFORT_LOOK_UP, EFFORT_START, EFFORT_WAIT } Effort;

typedef struct Order {
  const Compiler *compiler;
  const prange_site *site;
  const char *source;
  Digest origin; // of the source, the compiler and the hardware
  Line flags, summary;
} Order;

typedef struct Delivery {
  void *code; // NULL if it is not ready
  bool has_failed;
  double seconds; // of compiling; told once
} Delivery;

Delivery prange_build(const Order *order, Effort effort);
bool prange_builder_is_busy(void); // any thread may ask
void prange_builder_stop(void);    // for good

#pragma GCC visibility pop
