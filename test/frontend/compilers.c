// The user's files see their compiler's macros and flags, whichever compiler that is.
// RUN: %{same} %cc -O2 -funsigned-char -fshort-enums -Wp,-DLEVEL=4 %s
// RUN: %{same} %clang -DLEVEL=2 %s
#include "Inputs/each.h"
#include <stdlib.h>

#if defined(__clang__)
#define VENDOR __clang_major__
#else
#define VENDOR (100 * __GNUC__)
void *acquire(void) __attribute__((malloc(free)));
#endif
#ifndef __OPTIMIZE__
#define __OPTIMIZE__ 7
#endif

enum small { ONLY };
static double at(int i) { return VENDOR + 1e4 * __OPTIMIZE__ + (char)(200 + i) + LEVEL * sizeof(enum small) / 64.0; }
