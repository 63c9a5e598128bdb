// transforms/cpu/promote.h: keeps an element that an inner loop updates, as in `y[i] += a[i][j] * x[j]`, in a variable.
// The loop may then turn out to be a reduction, and its InnerLoop says so.
// promoted_body also loads the elements that a loop only reads before that loop.
#pragma once
#include "transforms/cpu/version.h"

Stmt *promoted_body(const Site *site);               // a copy of the sweep's
void promote_elements(const Site *site, Stmt *body); // in a copy
