// transforms/gpu/accesses.h: sends loads and stores to another address, for memory that is not where its pointer says.
#pragma once
#include "ir/stmt.h"

// The object to move for one access: the lvalue itself, or the record around a bit-field or a packed field.
typedef struct Target {
  const Expr *address;
  int64_t offset; // of the bytes that are really touched
} Target;

// Returns the address to use in place of `target.address`, or NULL to keep it. `pointer` is the one that the access
// goes through, as it was before any change.
typedef const Expr *Redirection(Target target, const Expr *pointer, void *context);

const Expr *accessed_pointer(const Expr *lvalue); // NULL for a variable or a part of one
Target target_of(const Expr *lvalue);
const Expr *lvalue_moved(const Expr *lvalue, const Expr *address); // with its target at `address`

const Expr *redirect_loads(const Expr *expr, Redirection *redirect, void *context);
const Expr *redirect_loads_in_place(const Expr *lvalue, Redirection *redirect, void *context); // not the lvalue itself
