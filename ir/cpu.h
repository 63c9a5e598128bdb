// ir/cpu.h: a sweep as CPU threads run it.
// Its iterations are cut into shares. Each worker, which is usually a thread, calls one function that takes share after
// share. That function exists in several versions, of which run time picks one.
#pragma once
#include "ir/plan.h"

typedef enum Isa {
  ISA_PORTABLE,
  ISA_EXACT_AVX2, // never fuses a multiply and an add
  ISA_AVX2,
  ISA_AVX512,
} Isa;

const char *isa_name(Isa isa); // as prange/vector.h has it, in lower case

// The types of prange/vector.h. They are opaque but for `name`, and for a vector's `element` and `count`. Operators
// work lane by lane, a cast keeps the bits, and a subscript selects a lane.
const Type *type_vector(const Type *element, int lanes);
const Type *type_bit_mask(void);

// What prange/vector_math.h can take from the C library, by the names for double. A NULL name ends the table.
typedef struct VectorFunction {
  const char *name;
  int arguments;
} VectorFunction;
extern const VectorFunction vector_functions[];

typedef struct CpuVersion {
  const char *name; // what tells it from the other versions; NULL for the plain one
  Isa isa;
  const Expr *condition;     // host test that it is worth running; may be NULL
  const Expr *trips;         // host expression (long): what is cut into shares, be it iterations or tiles
  const Expr *owns_elements; // host test that no two shares update one element, so none needs a copy; may be NULL
  int64_t granule;           // shares should begin at multiples of this
  Stmt *share;               // a block that runs [begin, end)
  Exprs buffers;             // host expressions (long): bytes to set aside for each of a worker's buffers; may be 0
} CpuVersion;
typedef LIST(CpuVersion *) CpuVersions;

// An accumulated array of which each worker has a copy, `shift` bytes from the user's.
typedef struct PrivateCopy {
  const ArrayAccumulation *array;
  Var *shift; // long; 0 if the worker is alone, and updates the user's array
  // If the copy is a prange_window, it has the `bytes` from the array's offset `low` at the address `shift`. As ints,
  // the subscripts from `first` to before `end` lie in it.
  Var *window, *low, *bytes, *first, *end;
} PrivateCopy;

typedef enum Cut {
  CUT_EVEN,
  CUT_UNEVEN,
  CUT_GUIDED,
  CUT_REPRODUCIBLE,
  CUT_SEARCH, // short shares in ascending order
} Cut;

typedef struct CpuSweep {
  // What a version's code may name, beside the host variables, the shifts and the accumulations' states.
  Var *begin, *end; // long
  Var *buffers;     // the worker's row of prange_scratch
  Var *log;         // the share's touches
  Var *team;        // the prange_team

  CpuVersions versions; // the first that applies runs; the last is portable and has no condition
  CpuVersion *atomic;   // updates the user's arrays in place of copies; NULL if there is no need or no way
  LIST(PrivateCopy) copies;
  int64_t buffer_align;

  // Where an inspection only measures the arrays that the main sweep accumulates into, both have this stand-in. It does
  // the main sweep's work first, into windows that grow with the range. They run only if a window gets too large.
  const Sweep *stand_in;
  bool has_windows;
  const Stmt *holds_during; // the serial loop throughout which an inspection finds the same; may be NULL
  double extra_cycles; // for each iteration, if it is work that the serial loop does not have, and threads must repay
  double extra_share;  // likewise for such work in inner loops, as a multiple of the loop's own

  Exprs early_loads; // if it may wait in the queue: what the host has read, which no waiting sweep may write

  Cut cut;
  bool is_dynamic;       // workers take shares as they come free, not in turn
  const Expr *chunk;     // the user's share size; may be NULL
  Var *first;            // of a search, the state that holds the least index found
  const Remark *sharing; // tells how the plain version is cut, if not by iterations
} CpuSweep;

// The statements that must follow a loop with this body. gcc 12 vectorises several signed sums that wrap through
// unsigned arithmetic wrongly, if code after the loop converts them to unsigned again.
Stmt *settle_wrapping_sums(const Stmt *body);

typedef LIST(const Sweep *) Sweeps;
Sweeps plan_cpu_sweeps(const Plan *plan); // in order, stand-ins included
