// transforms/cpu/prefetch.h: which loads walk through fresh memory as the sweep goes on, and so gain from a prefetch.
#pragma once
#include "transforms/cpu/version.h"

// Among those of `part`, which stands in `body`, a copy of the sweep's. The caller checks that they are contiguous.
Exprs streamed_loads(const Site *site, const Stmt *body, const Stmt *part);

// For a body with no loop inside, run one iteration at a time.
void add_prefetches(const Site *site, Stmt *body);
