// codegen/openmp/vector.h: what printing a vector version takes, beyond plain C.
#pragma once
#include "ir/cpu.h"
#include "ir/print.h"

extern const Dialect vector_dialect;

const char *vector_attributes(Isa isa); // to put before a function; empty, or ends in a space
// Only the headers and math functions that the unit's versions use.
void vector_print_includes(Text *out, const Unit *unit);
