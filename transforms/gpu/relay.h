// transforms/gpu/relay.h: lets a loop launch the next one before it waits for its own results.
#pragma once
#include "ir/gpu.h"

// Needs every plan's kernels and residency. Links a loop with results to the next loop of its block, where only
// arithmetic on variables lies between them, and the next one needs those results in its main kernel at most.
void link_relays(const Unit *unit);
