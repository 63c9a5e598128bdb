// ir/gpu.h: a plan as a GPU runs it: host code that reaches memory through the run-time library, and kernels.
#pragma once
#include "ir/plan.h"

typedef enum Axis {
  AXIS_X, // of the grid
  AXIS_Y,
  AXIS_Z,
  AXIS_TEAM,   // the threads that run one iteration together
  AXIS_SHARE,  // one thread's consecutive iterations
  AXIS_STRIP,  // the `unroll` consecutive iterations of strip number `part`
  AXIS_SLICE,  // iteration `part`, and those a multiple of `parts` later
  AXIS_SEARCH, // like AXIS_X, up to the first find
} Axis;

// A loop from 0 to `count` whose iterations threads share out.
typedef struct Spread {
  Axis axis;
  Var *index;
  const Expr *count;
  bool is_narrow; // the user counts it in an `int` or less
  int unroll;
  const Expr *part, *parts;
  Exprs prefetches;       // on AXIS_X: addresses that the body loads too late for the loads of several steps to overlap
  const InnerLoop *inner; // on AXIS_TEAM: its reductions are merged over the team afterwards
} Spread;

// In each batch, results[row][column] get the sum over all steps of term(left(row, step), right(column, step)).
typedef struct Contraction {
  Var *batch, *row, *column, *step;    // unsigned
  Var *left_value, *right_value, *sum; // of one type
  const Expr *term;
  const Expr *depth;                        // host expression (long)
  Exprs rows, columns, steps;               // host expressions (long): the trips of their loops, outermost first
  Stmt *left, *right;                       // blocks that return a factor's address
  bool left_along_depth, right_along_depth; // consecutive steps are neighbours in memory
  bool has_columns;                         // otherwise all results share the right factor, as with one filter
  bool is_convolution;                      // it has several loops of steps, and may well have few columns
  Stmt *finish;                             // does an iteration's work, given `sum`
} Contraction;

// A thread's scratch buffer.
typedef struct Pad {
  const char *name;
  Var *memory;
  const Expr *bytes; // host expression (long)
  int64_t align;
  int64_t lane_bytes; // the size of the elements in which a warp's buffers are interleaved, or 0
  Var *pitch;         // stands for the distance between a buffer's elements, until all pads are known
  bool needs_shared;
} Pad;
typedef LIST(Pad *) Pads;

// How the host cuts a long inner loop; see transforms/gpu/slices.c.
typedef struct Slicing {
  Var *slices; // long; 0 if that would gain nothing
  Exprs sizes; // the arguments of prange_gpu_slice
} Slicing;

// The body of a scan is two blocks: the prefix sweep's iteration, and the main sweep's.
typedef enum Layout { LAYOUT_GRID, LAYOUT_SHARES, LAYOUT_TILES, LAYOUT_SCAN, LAYOUT_SINGLE } Layout;

typedef struct Kernel {
  const char *name;          // what tells it from the sweep's other kernels; NULL for the plain one
  const Expr *condition;     // host test that it applies; NULL for the plain one
  const struct Kernel *next; // does the next part of every iteration; may be NULL
  Layout layout;
  Stmt *body;
  Map spreads;                 // from loops of the body to their Spread
  Exprs extents;               // host expressions (long): the iterations along each axis, roughly
  int unroll;                  // along AXIS_X
  const Spread *staged;        // that of the sweep's own iterations, if a launch may have only some of them; else NULL
  int strip_rows, block_width; // 0 unless threads take strips
  const Slicing *slicing;      // may be NULL

  const Expr *team_trips; // host expression (long): about how long the loops on AXIS_TEAM are; NULL if there are none
  int64_t team_element;   // the size of the elements that those loops stream through, or 0
  bool updates_collide;   // the members of a team may update one element at once
  bool has_fixed_teams;   // it is also compiled for some sizes of team
  const Contraction *contraction;
  Pads pads;

  Vars rebased;    // host pointers for which it gets the device's address; all others keep the host's
  Vars restricted; // those of them that are the only way to their memory
  Vars aligned;    // and those that are multiples of 16
  bool translates; // it looks up where host addresses are
  bool is_pure;    // it changes none of the user's memory
  bool may_abort;
  bool is_jammed;    // see transforms/gpu/jam.c
  bool merges_loops; // see transforms/gpu/divergence.c
} Kernel;

typedef struct GpuSweep {
  LIST(const Kernel *) kernels; // the first that applies runs; the last has no condition
  Vars results;                 // the host variables that it sets
  Stmt *seed;
  const Expr *is_needed;     // host test for a sweep with one kernel; NULL if it always runs
  const Sweep *replaces;     // if it runs, the steps up to and including this sweep do not; may be NULL
  const Expr *cleared_bytes; // host expression (long): of the workspace that it needs; may be NULL
  Stmt *handover;            // with a Relay: one thread runs it on the merged states, and it calls prange::pass_on
  Vars relayed; // the host variables whose values come from the previous loop's handover, if that launches it
} GpuSweep;

// As PRANGE_RELAY_... in <prange/gpu_launch.h>.
enum { RELAY_DEPTH = 4, RELAY_CELLS = 64, RELAY_CELL_BYTES = 16 };

typedef struct RelayArgument {
  const Expr *value; // host expression
  Var *result;       // for a result: the variable that starts with `value`, and gets it
} RelayArgument;

// A plan that runs the next loop between launching its main kernel and waiting for that kernel's results. The user's
// statements in between run afterwards, as ever, and the next loop then finds its work done.
typedef struct Relay {
  const Plan *next;
  const Plan *called;            // the plan with all that the later loops capture, and with those among `fused`
  LIST(RelayArgument) arguments; // for the captures of `next` as it is called
} Relay;

// What a function must tell the run-time library before one of its statements, for data to stay on the device.
typedef enum MarkKind { MARK_READS, MARK_WRITES, MARK_WRITES_STACK, MARK_FREES } MarkKind;

typedef struct Mark {
  MarkKind kind;
  const Stmt *before;
  const Expr *address; // of the user's variables, with no load; NULL stands for anything
  int64_t size;
} Mark;

typedef struct Residency {
  LIST(Mark) marks;
  bool has_own_arrays; // on its stack
} Residency;

typedef struct GpuPlan {
  Var *run;                       // the prange_gpu, which the steps hand to the library
  LIST(Step) steps;               // in place of the plan's. Each sweep among them has kernels.
  int device_step;                // the device is taken before this one
  Footprints arrays;              // those with a base, numbered as the library knows them
  Footprints inspected, measured; // of those: what sweeps before the main one read, and what gets its range from them
  bool has_rows;                  // some footprint has no base
  bool is_final;                  // no kernel of its function can run after it
  bool has_one_pass;              // a sweep of its own does the work of a prefix sweep and the main one
  bool is_inside_fallback;        // it runs within a loop that has fallen back on the host, and may touch anything next
  Sweep *in_order;                // NULL if there is no need, or no kernel
  const Residency *residency;     // of the loop's function; NULL if nothing stays on the device
  const Relay *relay;             // may be NULL
  bool may_follow;                // it is the `next` of one
} GpuPlan;

// What the user's file calls. With a relay, the entry's result counts the plans that have run.
const Plan *plan_as_called(const Plan *plan);
int plans_before(const Plan *called, const SourceLoop *later); // that many run before the one that does its work

// Its teams go over data that all iterations share, so arithmetic limits it and not memory.
static inline bool kernel_is_arithmetic(const Kernel *kernel) {
  return kernel->team_trips && !kernel->team_element && !kernel->updates_collide;
}

void kernel_assume(Kernel *kernel, const Expr *test); // adds to its condition

// How kernels spell a function of the C library or of prange's; NULL if they cannot call it.
const char *gpu_function_name(const Function *function);
