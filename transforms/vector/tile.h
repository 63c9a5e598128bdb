// transforms/vector/tile.h: a contraction as register tiles.
// A tile is a few rows by a few vectors, whose sums stay in registers. The operands of its lanes are first packed into
// a *panel*, in the order in which they are used, and all rows then use that panel. Threads share out the tiles.
#pragma once
#include "transforms/cpu/version.h"

// Returns whether it added any. With `explains`, it records that.
bool add_tiled_versions(const Site *site, Isa isa, bool explains, CpuVersions *versions);
