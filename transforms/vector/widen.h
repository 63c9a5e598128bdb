// transforms/vector/widen.h: a loop body rewritten so that each lane of a vector runs one iteration.
//
// A *gang* of neighbouring iterations runs together. It has `parts` vectors of `lanes` lanes for each varying value, so
// that the processor has independent work. A uniform value stays a scalar, and so does a linear one, as its value in
// the first lane. Integers narrower than int lie in lanes of int, and pointers in lanes of unsigned long.
// Lanes that skip a statement are masked: they touch no memory and call nothing.
#pragma once
#include "ir/cpu.h"
#include "transforms/vector/shapes.h"

enum { MOST_PARTS = 8, MOST_LANES = 16 };

typedef struct Gang {
  Isa isa;
  FloatMode fp;
  int lanes, parts;
} Gang;

int isa_vector_bytes(Isa isa);
int isa_registers(Isa isa);

// One vector variable for each part.
typedef struct Parts {
  Var *of[MOST_PARTS];
} Parts;

typedef struct Frame {
  const Stmt *source;
  Stmt *widened;
  const Parts *mask; // its own, if it is divergent; else NULL
} Frame;

typedef struct Widener {
  Gang gang;
  const LaneBody *lanes;
  const Shapes *shapes;
  Map vectors;      // a varying Var to its Parts
  Map firsts;       // a linear Var to the Var that holds its first lane
  Map streams;      // a store to the test that it should go past the caches
  Exprs prefetched; // loads
  const CpuSweep *cpu;
  const struct Carries *carries;

  Stmt *out;         // the block being written
  const Parts *mask; // NULL while all lanes are on
  LIST(Frame) frames;

  double cycles, frequency; // the price so far, and how often `out` runs
  bool needs_wide_lanes;    // it met a value of eight bytes, for which `lanes` is too many
  bool takes_wide_in_turn;  // or else computes such values one lane at a time, where it can
  const char *failure;      // why the result is of no use
} Widener;

// One part of the gang, with the mask of its lanes that are on, or NULL.
typedef struct Part {
  Widener *widener;
  int number;
  const Expr *mask;
} Part;

// ---- widen_stmt.c

// Appends the body to `out`, for the lanes in `mask`.
void widen_body(Widener *widener, const Parts *mask);
const Parts *vectors_of(Widener *widener, const Var *var);
Var *first_lane_of(Widener *widener, const Var *var);

// ---- widen_expr.c. These may append the temporaries that they need.

const Expr *widen_value(Part part, const Expr *expr);
const Expr *widen_test(Part part, const Expr *expr); // the mask of lanes that are on, and in which it holds
const Expr *widen_conversion(Part part, const Expr *vector, const Type *from, const Type *to); // NULL if there is none
// Whether it could trap with all lanes off, since it has scalar loads or divisions.
bool needs_a_lane_on(const Widener *widener, const Expr *expr);

// ---- widen_division.c

bool divides_by_multiplying(const Expr *division); // then the C compiler's operator will do
const Expr *widen_integer_division(Part part, const Expr *division);

// ---- widen_math.c

const Expr *widen_call(Part part, const Expr *call);                // NULL if there is no vector form
const Expr *widen_reciprocal_root(Part part, const Expr *quotient); // NULL unless it is one, and may be estimated

// ---- widen_memory.c

const Expr *widen_load(Part part, const Expr *lvalue);
const Expr *widen_address(Part part, const Expr *lvalue);
void widen_store(Part part, const Stmt *assignment);
bool is_contiguous(const Widener *widener, const Expr *lvalue);
const Expr *contiguous_load(Part part, const Expr *lvalue, const Expr *address);
const Expr *contiguous_store(Part part, const Stmt *assignment, const Expr *address, const Expr *value);

// ---- widen_strided.c. All lanes must be on, and `first` is the first one's address.

int short_spacing(const Widener *widener, const Expr *lvalue); // in elements from lane to lane; 0 unless it suits these
const Expr *load_spaced(Part part, const Expr *lvalue, const Expr *first);
void store_spaced(Part part, const Stmt *assignment, const Expr *first, const Expr *value); // gaps need bit masks

// ---- lanes.c: scalar views of a gang, for what has no vector form

const Expr *first_lane(Widener *widener,
                       const Expr *expr); // uniform or linear; as a long if it is a narrower linear one
const Expr *first_lane_of_part(Part part, const Expr *expr);
const Expr *value_in_lane(Part part, const Expr *expr, const Expr *lane);
const Expr *place_in_lane(Part part, const Expr *lvalue, const Expr *lane);
const Expr *from_lane(const Expr *vector, const Expr *lane, const Type *type);
Stmt *store_in_lane(const Expr *vector, const Expr *lane, const Expr *value);
void add_for_each_lane(Part part, Var *lane, Stmt *body, double cycles);
const Expr *widen_lane_by_lane(Part part, const Expr *expr);

// ---- wide.c: values of eight bytes in a gang with too many lanes for them. Their vectors are mere arrays.

typedef struct Attempt {
  int statements;
  double cycles;
  bool needed_wide_lanes;
} Attempt;

Attempt attempt_begin(Widener *widener);
bool attempt_was_too_wide(Widener *widener, Attempt attempt); // if so, its code is taken back
bool is_taken_in_turn(const Widener *widener, const Type *scalar);
const Type *array_of_lanes(const Widener *widener, const Type *scalar);
const Expr *compute_in_turn(Part part, const Expr *expr);
void assign_in_turn(Part part, const Expr *target, const Expr *value);

// ---- operations.c: the vocabulary of prange/vector.h

void charge(Widener *widener, double cycles);
void give_up(Widener *widener, const char *why);
Stmt *rare_branch(const Expr *test); // an `if` with empty arms
bool is_rare_branch(const Stmt *branch);
const Expr *hold(Widener *widener, const char *name, const Expr *value); // in a temporary, unless it is a variable

const Type *lane_type(const Type *scalar);
const Type *vector_type(Widener *widener, const Type *scalar);
const Expr *lane_count(const Widener *widener);
bool has_bit_masks(const Widener *widener);

const Expr *common_operation(Widener *widener, const char *name, const Type *result, Exprs arguments);
const Expr *isa_operation(Widener *widener, const char *name, const Type *result, Exprs arguments);
void add_operation(Widener *widener, const Expr *operation);
const Expr *vector_binary(Widener *widener, Op op, const Expr *left, const Expr *right); // one may be a scalar
const Expr *vector_splat(Widener *widener, const Expr *scalar);
const Expr *vector_ramp(Widener *widener, const Type *scalar, const Expr *stride); // 0, stride, 2 stride, ...
const Expr *vector_resized(Widener *widener, const Expr *integers, int64_t size);  // extended by their own sign
const Expr *vector_select(Widener *widener, const Expr *mask, const Expr *if_on, const Expr *if_off);

const Type *mask_type(const Widener *widener);
const Expr *mask_first_lanes(Widener *widener, const Expr *count);            // from 0 to `lanes`
const Expr *mask_of_part(Part part);                                          // never NULL
const Expr *mask_for(Widener *widener, const Expr *mask, const Type *vector); // in the form that its elements need
const Expr *mask_compare(Part part, Op op, const Expr *left, const Expr *right);
const Expr *mask_or(Widener *widener, const Expr *a, const Expr *b);
const Expr *mask_and_not(Widener *widener, const Expr *a, const Expr *b);
const Expr *mask_bits(Widener *widener, const Expr *mask); // unsigned
