// transforms/cpu/sharing.h: what the units are that threads share out.
// They are the sweep's iterations, unless it is a perfect nest. Then they are the iterations of its two outer loops
// together, so that few long rows still keep all threads busy; or square blocks of those, where an array is walked
// across its rows or the `tile` clause asks.
#pragma once
#include "transforms/cpu/version.h"

// Sets the version's trips, and appends to its share the loops that run `body`, a copy of the sweep's.
void share_out(const Site *site, CpuVersion *version, Stmt *body);
void explain_sharing(const Site *site);
void withdraw_sharing_remark(const Site *site); // when the version that usually runs is shared out otherwise

// Whether shares may be cut otherwise than by the sweep's iterations.
bool may_recut(const Site *site);
bool wants_blocks(const Site *site);
