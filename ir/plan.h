// ir/plan.h: how a parallel loop runs, in terms that every back end shares.
//
// The user's file calls one entry function with the `captures`. That function takes the `steps` in order, and returns
// 0 if the user's own loop must run instead. No step before the main sweep changes anything that the user can see.
// A variable that a host step declares at its top level is in scope in all later steps; sweeps only read those.
// Beside them, a plan's code names only its own locals and constant tables (variables with an initializer).
#pragma once
#include "ir/unit.h"

// ---- Accumulations

typedef enum Combine {
  COMBINE_ADD,
  COMBINE_MULTIPLY,
  COMBINE_AND,
  COMBINE_OR,
  COMBINE_XOR,
  COMBINE_ALL, // &&
  COMBINE_ANY, // ||
  COMBINE_MIN,
  COMBINE_MAX,
  COMBINE_LAST,  // the latest iteration's value; in an array, every update stores the same one
  COMBINE_FIRST, // the least index that the body stores; iterations beyond it may be skipped, and soon must be
  COMBINE_USER,
} Combine;

// How a floating minimum or maximum treats NaN.
typedef enum NanRule {
  NAN_SKIPPED,  // if (x > m) m = x: a NaN never enters, and never leaves
  NAN_DROPPED,  // fmax(m, x)
  NAN_RESTARTS, // m > x ? m : x
} NanRule;

typedef struct Fold {
  Combine op;
  NanRule nan;
} Fold;

const char *combine_name(Combine op); // as in the report
const Expr *fold_identity(Fold fold, const Type *type);
const Expr *fold_apply(Fold fold, const Expr *earlier, const Expr *later); // integers wrap
const Expr *wrapping_binary(Op op, const Expr *left, const Expr *right); // defined also where signed integers overflow

// Values that the iterations build together. Each share of the iterations (a thread's, a lane's) has its own `state`,
// runs `start`, then its iterations in increasing order; `merge` then joins the shares pairwise.
typedef struct Accumulation {
  Fold fold;
  const char *subject; // the name of the user's variable; NULL if there is none
  Vars state;          // the value first. Alone, it is merged just as fold_apply does.
  Vars incoming;       // a twin of each: the other share's state
  Stmt *start;         // sets `state` to the identity, or to a value that merging may see any number of times
  Stmt *merge;         // state = state, then incoming
  bool is_ordered;     // shares must be contiguous and merged in order; otherwise any split and order will do
} Accumulation;
typedef LIST(const Accumulation *) Accumulations;

// Memory that the sweep touches only by STMT_UPDATE with this operator. The range may have holes that hold other data,
// so merging a private copy skips the elements that still have the identity's bits.
typedef struct ArrayAccumulation {
  const char *name;
  Fold fold;
  const Type *element;
  const struct Footprint *footprint; // the updates lie in its range, at multiples of the element's size from `low`
} ArrayAccumulation;

// ---- Memory

// Iteration `index` stays within `bytes` bytes, from `start` + `index` * `stride` past the base. Host expressions
// (long).
typedef struct Rows {
  const Expr *start, *stride, *bytes;
} Rows;

// Shared memory that a plan reaches through one pointer. Footprints of different pointers overlap only if none is
// written, or `may_be_in_place`. Several may have one `base`, and then they can interleave.
typedef struct Footprint {
  const char *name;
  Var *base;       // the host variable that all its addresses derive from; NULL for pointers that the loop loads
  Var *low, *high; // host variables (long): the addresses [low, high), empty if low >= high; NULL if unknown
  bool is_tight;   // every byte of the range lies in the user's object, so it is safe to copy; with no base, an
                   // inspection touches all of it
  const Expr *is_tight_if; // host test that it is so all the same, though some accesses are only enclosed; may be NULL
  bool reads, writes;
  const Expr *is_overwritten; // host test that all of the range is written and none read first; may be NULL
  bool is_fresh;              // the loop's function allocated it
  bool may_be_in_place;       // its base may equal another's, one of the two being written
  const Rows *rows;           // for a GPU, if each iteration rewrites its own part repeatedly; else NULL
} Footprint;
typedef LIST(Footprint *) Footprints;

static inline bool footprint_may_be_tight(const Footprint *footprint) {
  return footprint->is_tight || footprint->is_tight_if;
}

// The addresses [low, high), moved by `stride` for each iteration of the main sweep, and by `column_stride` for each
// iteration of the loop inside it. All are long.
typedef struct Band {
  const Expr *low, *high, *stride, *column_stride;
  bool writes;
  const Footprint *footprint;
} Band;

// They hold all shared memory that a main sweep touches.
typedef struct Bands {
  LIST(Band) all;
  const Expr *columns; // the trips of the one loop directly inside; else 1, and no band has a column stride
  Stmt *code;          // host code that they need, to run just before the sweep
} Bands;

// Memory that one iteration has to itself, from a STMT_ALLOCATE. A thread keeps one buffer for each.
typedef struct Scratch {
  const char *name;
  int64_t align;
  bool is_zeroed;
  // With may_fail, the memory outlives its block: until the statement runs again or the iteration ends.
  bool may_fail;     // it stands for malloc, so a null pointer is the way to report no memory
  const Expr *bound; // host expression (long): no iteration asks for more bytes; NULL if unknown
} Scratch;

// ---- Sweeps

// In an argmin or argmax: the extreme itself, by the first or last of equal values, or what is set whenever that is.
typedef enum ChoicePart { CHOICE_NONE, CHOICE_FIRST, CHOICE_LAST, CHOICE_PAYLOAD } ChoicePart;

typedef struct InnerReduction {
  Var *var;
  Fold fold;
  ChoicePart part;
} InnerReduction;

// What is known of a loop inside the body. It has the form `for (counter = lower; counter < upper; counter += step)`,
// where nothing else changes the counter, the counter does not wrap, and no exit leaves the loop.
typedef struct InnerLoop {
  Var *counter;              // holds its first value once `init` has run
  const Expr *upper;         // of the counter's type, or long; the same throughout the loop; exclusive in its direction
  int64_t step;              // may be negative: then the test is `counter > upper`
  const Expr *uniform_trips; // host expression (long), if the count is the same wherever the loop starts; else NULL
  // Its iterations may run in any order or at once: each variable from outside it that it writes is the counter or one
  // of `reductions`, and no iteration touches memory that another writes. Updates count as writes.
  bool is_independent;
  bool is_independent_without_nan;     // the same but for reductions with NAN_RESTARTS, which mind order after a NaN
  bool is_independent_but_for_updates; // the same, but iterations may update one element; only in plans for a GPU
  bool is_independent_but_for_choice;  // the same, but some reductions form one argmin or argmax; likewise
  // It has no loop inside, and where it stores to a fixed element, no access that moves with it can touch that.
  bool keeps_fixed_elements_apart;
  bool is_window;          // an enclosing loop slides it along an array, as over the taps of a filter
  bool is_apart_from_rest; // the body also stores outside it, and no memory that either writes is touched by the other
  LIST(InnerReduction) reductions; // the body only folds into these, and never looks at their running values
} InnerLoop;

typedef enum SweepKind {
  SWEEP_SEARCH,  // finds the first iteration that leaves the loop
  SWEEP_INSPECT, // evaluates addresses for guards and copies; may call prange_touch
  SWEEP_PREFIX,  // first half of a scan; see `prefixes`
  SWEEP_MAIN,
  SWEEP_ONCE, // `body` runs once on one thread, has no index, and may assign host variables
} SweepKind;

typedef struct Sweep {
  SweepKind kind;
  Var *index;        // long, from 0 to `trips`
  const Expr *trips; // host expression (long); may be 0
  Var *counter;      // the user's, if the body begins by declaring it as first + index * step, which does not wrap
  Stmt *body;        // a block: one iteration. Iterations may run in any order or at once.
  // After the sweep, each state is a host variable that holds all shares merged. A prefix sweep first runs `seed`,
  // host code that sets the states, and that share comes before all others.
  Accumulations accumulations;
  Stmt *seed;
  // Earlier prefix sweeps over the same range. This sweep must be cut into the same contiguous shares as they were, and
  // each share starts with their states set to the merge of the seed and all shares before it.
  LIST(const struct Sweep *) prefixes;
  LIST(const ArrayAccumulation *) arrays;
  LIST(const Scratch *) scratches;
  Footprints footprints; // what it touches; their ranges are known by the time it runs, if ever
  Footprints measures;   // those whose ranges an inspection finds, if it does nothing else
  bool reads_unbounded;  // an inspection of memory whose range is not known yet
  bool records_touches;  // it calls prange_touch, and fails like a guard unless the touches are free of conflict
  bool is_wavefront; // iterations wait for earlier ones: threads must take them singly and in order, and lanes cannot
  bool is_uneven;    // iterations differ in length
  struct CpuSweep *cpu; // the back ends' decisions
  struct GpuSweep *gpu;
} Sweep;

// ---- The plan

typedef enum StepKind {
  STEP_HOST,  // runs `code`, which may load and store the user's memory
  STEP_GUARD, // gives up unless `test` holds
  STEP_SIZE,  // `trips` and `work` are known: gives up if the loop is empty or tiny, and chooses threads or device
  STEP_SWEEP,
} StepKind;

typedef struct Step {
  StepKind kind;
  Stmt *code;
  const Expr *test;
  const char *description; // of a guard: what must hold
  Sweep *sweep;
} Step;
typedef LIST(Step) Steps;

typedef enum CaptureKind {
  CAPTURE_VALUE,    // `var` gets the value of the user's `outer`
  CAPTURE_ADDRESS,  // `var` points to it
  CAPTURE_FUNCTION, // `var` points to `function`
  CAPTURE_RESULT,   // `var` is copied to `outer` after the last step; if `is_read`, also from it before the first
} CaptureKind;

typedef struct Capture {
  CaptureKind kind;
  Var *var;
  Var *outer; // NULL for the result of a `return` inside the loop
  Function *function;
  bool is_read;
  const SourceLoop *delivered_at; // in a fused plan, the later loop at whose place `outer` gets the result
} Capture;

// A way out of a search, other than `break`.
typedef struct Departure {
  const char *label; // NULL for `return`
} Departure;

// A block that a fused plan has no use for. The user's code allocates it only if that plan gives up.
typedef struct Postponed {
  const Var *pointer;
  const Stmt *allocation;
} Postponed;

typedef struct Plan {
  SourceLoop *loop;
  SourceLoops fused;  // later loops whose work it does too
  const char *symbol; // of the entry function
  LIST(Capture) captures;
  Steps steps;
  Var *trips;      // long
  Var *work;       // double: an estimate in cycles of one core
  Clauses clauses; // the loop's, as host expressions that are valid from STEP_SIZE on
  Sweep *main;     // NULL if a search has nothing else to do
  Sweep *in_order; // a SWEEP_ONCE of the whole loop, with its results; valid after any failed guard
  Footprints footprints;
  Var *outcome; // int, the entry's result after the last step: 1, or 2 plus the position of the departure taken
  LIST(Departure) departures;
  LIST(Postponed) postponed;
  Remarks remarks;
  const Bands *bands;     // NULL unless the loop is for a GPU or stands in another, and its accesses move evenly
  const Stmt *time_loop;  // the serial loop until whose end the main sweep may wait in the CPU's queue; may be NULL
  bool may_use_held_team; // see Function's team_scopes
  const char *host_only;  // why it cannot go to a GPU, if the planner knows
  struct GpuPlan *gpu;    // NULL if the loop has no kernel
} Plan;
typedef LIST(Plan *) Plans;

Plans unit_plans(const Unit *unit); // of all loops, fused ones included
