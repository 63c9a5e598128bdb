// analysis/alias.h: whether two pointers or two types can reach the same memory, as far as the text alone tells.
#pragma once
#include "ir/unit.h"

// What is known of where a pointer that the loop receives may point.
typedef struct Provenance {
  const Var *object;   // it points into this variable
  bool is_fresh;       // its function allocated it and has copied it nowhere, so no other pointer reaches it
  bool is_restrict;    // and no other pointer of its function is based on it
  int64_t valid_bytes; // so many bytes from it can surely be read
  const Expr *bytes;   // the size of the allocation, valid at the loop; may be NULL
} Provenance;

Provenance provenance_of_pointer(const Function *function, const Stmt *loop, Var *pointer);
Var *pointer_variable(const Expr *pointer); // that the expression offsets; may be NULL
bool variable_is_exposed(const Var *var);   // whether a pointer may lead to it

// The first value of a stable variable, if other stable variables alone give it; else NULL.
const Expr *stable_value(const Function *function, const Var *var);
// The allocation that is the only source of the pointer's value; may be NULL.
const Stmt *allocation_of(const Function *function, const Var *pointer);
// Whether code outside `loops` may read the object, or what the pointer points to, or hand its address on.
bool memory_is_read_elsewhere(const Function *function, Stmts loops, Var *var);
// The same for one of the pointers that `loop` exchanges, of which all must be asked about.
bool swapped_memory_is_read_elsewhere(const Function *function, Stmt *loop, Var *pointer);

// By C's rules on effective types. A NULL type aliases everything.
bool types_may_alias(const Unit *unit, const Type *a, const Type *b);

// The innermost selection of a struct's member that the lvalue is, or is an element of. NULL if C's rules say nothing.
const Expr *lvalue_member(const Expr *lvalue);
bool members_are_same(const Expr *a, const Expr *b); // these two take NULL too
bool members_may_alias(const Unit *unit, const Expr *a, const Expr *b);
