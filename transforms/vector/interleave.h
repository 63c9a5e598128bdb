// transforms/vector/interleave.h: gives each lane its own copy of the arrays that an iteration has to itself.
// Element k of a lane lies at k times `width`, plus the lane's number, so that lanes at one element move as a vector.
#pragma once
#include "transforms/cpu/version.h"

typedef struct PrivateArray {
  Var *storage;      // points to the copies of all lanes
  const Expr *bytes; // host expression: of one copy
} PrivateArray;

typedef struct Interleaving {
  Var *lane, *width; // long: a lane's number in the gang, and how many lanes the gang has
  LIST(PrivateArray) arrays;
  const char *failure;
} Interleaving;

// Rewrites the body, which is of no use after a failure.
Interleaving interleave_arrays(Stmt *body);

// Declares `width` and the storage. Copies that would not fit the cache rule the version out.
void interleave_reserve(const Interleaving *interleaving, int width, const Sweep *sweep, CpuVersion *version,
                        Stmt *block);
