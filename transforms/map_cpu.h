// transforms/map_cpu.h: a sweep as CPU threads run it.
#pragma once
#include "ir/plan.h"

// An array accumulation goes to a private copy that lies `shift` bytes from the user's array.
typedef struct PrivateCopy {
  const ArrayAccumulation *array;
  Var *shift; // long
} PrivateCopy;

// A thread calls one function for each share of the iterations. Its parameters are `begin` and `end`, and the share's
// states, the shifts and the host variables are its locals.
typedef struct CpuSweep {
  Var *begin, *end;  // long: the share is [begin, end)
  Stmt *body;        // one iteration, with no STMT_UPDATE: it assigns to the private copies
  Stmt *atomic_body; // one iteration that updates the user's arrays atomically; NULL if there is no need or no way
  LIST(PrivateCopy) copies;
  int64_t granule;            // shares should begin at multiples of this
  struct VectorSweep *vector; // NULL if the sweep has only scalar code
} CpuSweep;
