// transforms/vector/narrow.h: which loops are better left to the C compiler's own lanes.
// Ours have at least four bytes. In simple arithmetic on bytes and shorts it finds two or four times as many.
#pragma once
#include "transforms/cpu/version.h"

// `body` is one iteration of a loop over `counter`, or of the sweep if that is its index.
bool suits_narrow_lanes(const Site *site, Stmt *body, Var *counter, int64_t step);
