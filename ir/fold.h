// ir/fold.h: the simplifications that every constructor applies. They never change a value, though they may drop a
// trap.
#pragma once
#include "ir/expr.h"

const Expr *fold_expr(const Expr *expr); // looks at this node only

uint64_t wrap_bits(const Type *type, uint64_t bits);      // converted to an integer or pointer type
__int128 bits_value(const Type *type, uint64_t bits);     // as a number
bool type_holds(const Type *wider, const Type *narrower); // integers: whether every value survives the conversion
bool type_holds_value(const Type *type, __int128 value);
__int128 type_least(const Type *type); // of an integer or pointer type; a stand-in of 2^100 for the 128-bit ones
__int128 type_greatest(const Type *type);
