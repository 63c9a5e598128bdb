// runtime/tune/c_compiler.h: the system's C compiler, whose shared objects are loaded into the program.
#pragma once
#include "runtime/tune/target.h"

#pragma GCC visibility push(hidden)

// As in Compiler. The flags name the language.
const char *prange_c_identity(void);
Bytes prange_c_compile(const char *source, const char *const *flags, Line *error);

// A pointer in the loaded code, and what to set it to. A NULL slot ends a list.
typedef struct Import {
  const char *slot;
  void *address;
} Import;

void *prange_c_load(Bytes code, const Import *imports, Line *error); // returns the address of its prange_offer

#pragma GCC visibility pop
