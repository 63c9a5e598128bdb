// prange/tune_imports.h: how code compiled at run time reaches the library, which the program keeps hidden.
// The tuner fills in a table when it loads that code. Code that needs any other function fails to link, and is not
// used.
#pragma once
#include <prange/openmp.h>
#include <prange/vector.h>

#define PRANGE_IMPORTS(X)                                                                                              \
  X(void *, prange_scratch_grow, (prange_scratch * scratch, unsigned long size, unsigned long align),                  \
    (scratch, size, align))                                                                                            \
  X(void, prange_out_of_stack, (const prange_site *site, const char *array), (site, array))                            \
  X(prange_window *, prange_window_open, (const prange_windows *windows, long which, const void *identity, long size), \
    (windows, which, identity, size))                                                                                  \
  X(int, prange_window_grow, (prange_window * window, long address), (window, address))                                \
  X(void, prange_yield, (void), ())                                                                                    \
  X(void, prange_last_words, (void), ())                                                                               \
  X(int, prange_thread_id, (void), ())                                                                                 \
  X(int, prange_thread_count, (void), ())                                                                              \
  PRANGE_VECTOR_IMPORTS(X)

#ifdef PRANGE_HAS_VECTORS
#define PRANGE_VECTOR_IMPORTS(X) X(int, prange_should_stream, (long bytes), (bytes))
#else
#define PRANGE_VECTOR_IMPORTS(X)
#endif

#ifdef PRANGE_VERSION
#define PRANGE_IMPORT_SLOT(result, name, parameters, arguments)                                                        \
  __attribute__((visibility("default"))) result(*name##_import) parameters;                                            \
  result name parameters { return name##_import arguments; }
PRANGE_IMPORTS(PRANGE_IMPORT_SLOT)

// What the tuner looks up.
#define PRANGE_OFFER(function) __attribute__((visibility("default"))) void *const prange_offer = function;
#endif
