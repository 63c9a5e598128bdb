// transforms/vector/rows.h: an iteration that reads its own row again and again, as a point does against each centre,
// first copies it. In lanes the copies are interleaved, so the row is gathered once and from then on moves as vectors.
#pragma once
#include "transforms/cpu/version.h"

void copy_reused_rows(const Site *site, Stmt *body); // a copy of the sweep's, to run in lanes
