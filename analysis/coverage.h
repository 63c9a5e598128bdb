// analysis/coverage.h: which memory is surely written, or surely reached. Each answer errs towards "no".
// The accesses of one question have the same base.
#pragma once
#include "analysis/subscripts.h"

// The host's test that each iteration reads only bytes that it has itself written before; NULL if long runs never do.
// `bytes`, which may be NULL, is the size of the object at the base.
Term *reads_are_covered(const Facts *facts, Accesses accesses, Term *bytes);
// Whether the last iteration writes all that any other does, if `given` holds.
bool last_iteration_writes_all(const Facts *facts, Accesses accesses, Term *given);
// Whether each pass through `context`, which lies in no inner loop, writes all that any other does, if `given` holds.
bool each_time_writes_all(const Facts *facts, Accesses accesses, const Context *context, Term *given);
// The host's test that the loop writes every byte from the first that it touches to the last, before reading it.
Term *range_is_overwritten(const Facts *facts, Accesses accesses);
// Whether the access's hull, or one that holds it, begins and ends with bytes that the loop surely touches.
bool hull_is_tight(const Facts *facts, Access *access, Accesses others);
// An inner loop is tested at least once, so what every test loads is loaded wherever the loop is reached.
Access *access_outside_own_test(Access *access);
