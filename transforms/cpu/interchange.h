// transforms/cpu/interchange.h: moves an independent loop out through the loops around it, so that
//     for j: c[j] = 0;  for k: for j: c[j] += a[k] * b[k][j];
// becomes
//     for j: { c[j] = 0;  for k: c[j] += a[k] * b[k][j]; }
// Each element still gets its terms in the same order.
#pragma once
#include "transforms/cpu/version.h"

// Makes `block`, a part of `body`, a single independent loop and returns that; or returns NULL and changes nothing.
Stmt *hoist_independent_loop(const Site *site, const Stmt *body, Stmt *block);
