// transforms/vector/stream.h: which stores should go past the caches, and so spare memory a read of what they replace.
#pragma once
#include "transforms/cpu/version.h"

// The host expression (long) for the bytes that the sweep writes through the store's pointer, if it reads none of
// them; else NULL. `body` is the copy of the sweep's in which the store stands.
const Expr *streamable_bytes(const Site *site, const Stmt *body, const Stmt *store);
