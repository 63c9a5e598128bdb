// ir/library.h: what prange knows of the C library, compiler builtins and its own run-time library.
#pragma once
#include "ir/unit.h"

typedef enum LibraryRole {
  LIBRARY_UNKNOWN,
  LIBRARY_MATH,         // a function of its arguments' values
  LIBRARY_MATH_OUTPUTS, // the same, and writes one object through each pointer: frexp, modf, sincos
  LIBRARY_READ_BYTES,   // reads as many bytes as its last argument says through each pointer: memcmp
  LIBRARY_READ_STRINGS, // reads an unknown length through each pointer: strlen
  LIBRARY_COPY,         // memcpy, memmove
  LIBRARY_FILL,         // memset
  LIBRARY_ALLOCATE,     // malloc, calloc, aligned_alloc
  LIBRARY_REALLOCATE,
  LIBRARY_FREE,
  LIBRARY_ABORT,        // abort, and a failed assertion
  LIBRARY_OUTPUT,       // printf and its kin
  LIBRARY_HIDDEN_STATE, // rand, lgamma, strtok
  LIBRARY_RUNTIME,      // prange_*, declared by the headers that generated code includes
} LibraryRole;

LibraryRole library_role(const Function *function);   // LIBRARY_UNKNOWN for NULL and for the user's own functions
bool library_is_expression(const Function *function); // whether calls to it are EXPR_CALL and not STMT_CALL
bool library_is_absolute(const Function *function);   // of an integer

// How code that includes no header can call it under gcc and Clang alike; NULL if it must be declared.
const char *library_builtin_name(const Function *function);

// For passes that make calls. The parameter types are those of the arguments.
const Expr *library_call(const char *name, const Type *result, Exprs arguments);
Stmt *library_statement(const char *name, Exprs arguments);
