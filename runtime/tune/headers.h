// runtime/tune/headers.h: prange's headers, which the library carries so that a program needs no installation.
#pragma once
#include "runtime/tune/text.h"

#pragma GCC visibility push(hidden)

char *prange_with_headers(const char *source); // in place of their #include lines; from malloc, or NULL
Digest prange_headers_digest(void);

#pragma GCC visibility pop
