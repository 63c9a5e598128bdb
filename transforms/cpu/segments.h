// transforms/cpu/segments.h: measures the subscripts of sparse rows in one long loop. Rows mostly follow each other in
// their index array, and a least or greatest value does not care which row it came from.
#pragma once
#include "transforms/cpu/version.h"

// For a sweep that measures: the code for a whole share, in which inner loops are put off until the next one would not
// continue them. `body` is a copy of the sweep's, and is used up. NULL if it has no such loop.
Stmt *join_segments(const Site *site, Stmt *body);
