// transforms/nests/promote.h: keeps an element that an inner loop updates, as in `y[i] += a[i][j] * x[j]`, in a
// variable. The loop may then turn out to be a reduction, and its InnerLoop says so.
#pragma once
#include "transforms/nests/nest.h"

Stmt *promoted_body(const Site *site);                // a copy of the sweep's
void promote_elements(const Site *site, Stmt *body);  // in a copy
void promote_rare_sums(const Site *site, Stmt *body); // the same for floating-point sums that only some trips add to
