// transforms/cpu/prepare.h: the sweep's body as every version starts from it. Short loops are unrolled, and elements
// that an inner loop keeps naming are in variables. The C compiler cannot do that once the body is in lanes.
#pragma once
#include "transforms/cpu/version.h"

Stmt *prepared_body(const Site *site); // a copy
