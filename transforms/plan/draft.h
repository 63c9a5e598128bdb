// transforms/plan/draft.h: a plan under construction, and the stages that make it. plan_loops.c has their order.
// The stages rewrite a copy of the loop and examine it again, and add host steps and sweeps to the plan as they go.
#pragma once
#include "analysis/carried.h"
#include "analysis/dependence.h"
#include "analysis/slice.h"
#include "analysis/term_expr.h"
#include "analysis/update.h"
#include "ir/plan.h"

// Memory at a fixed address that a host variable stands for. The loop no longer touches it, and must not by any other
// way, so it takes part in every test of overlap.
typedef struct Cell {
  Var *var;
  const char *name;
  Loc loc;
  Term *address, *size; // the size is NULL if it is that of `var`
  Term *is_used;        // the host's test that the loop would touch it
  bool is_written, may_alias;
  bool follows_store, is_fenced; // of any memory, in the iteration; see fences.h
  bool is_doubtful;              // only a guard says that stores from its own base miss it
  Term *is_readable, *record;    // if the host's test holds, the struct at `record` that it is part of is there
  const Type *record_type;
} Cell;

// A clause's `base[first:count]`, as host variables.
typedef struct Extent {
  const Section *section;
  Var *base, *first, *count;
  Var *copy; // the iteration's, of a private section
} Extent;

// `reduce(f: acc)`. Until the main sweep is made, calls of `marker` stand for the updates.
typedef struct Reducer {
  Function *combine, *marker;
  Var *total, *is_set;
} Reducer;

// A carried variable that leads an accumulation.
typedef struct Total {
  const Role *role;
  Accumulation *accumulation;
  Vars variables;        // the loop's, in the order of the states
  Var *stamp, *restarts; // states that only the accumulation has; may be NULL
  Sweep *prefix;         // of a scan, once it has run
} Total;

// An exit whose test depends on a running value, as in `if (sum > limit) break`. The test only decides whether the
// `marker` is reached, and the loop leaves if the `question` says that this is the first iteration to reach it. So the
// running value does not depend on itself through the test.
typedef struct Stop {
  Stmt *marker, *question;
  Var *index; // on the host, once the search has run
} Stop;

// A value that the data give the test of an inner loop.
typedef struct Length {
  const LoopFacts *loop;
  const Expr *bound;
} Length;
typedef LIST(Length) Lengths;

typedef enum Treatment { GROUP_PLAIN, GROUP_CELLS, GROUP_ACCUMULATED, GROUP_PRIVATE, GROUP_WATCHED } Treatment;

// Accesses from one base that share a footprint. Those through loaded pointers form a group with no base.
typedef struct Group {
  Treatment treatment;
  Term *base;
  Accesses accesses;
  Footprint *footprint;
  Accesses inspected; // those that are independent only if an inspection says so
  Term *is_cleared;   // the host's test that they are so anyway; may be NULL
  bool is_touched;    // loaded pointers may lead into it
  bool wants_range;
  bool is_rough;      // its range is only what the types and declared sizes allow
  Accesses unbounded; // those that an inspection must measure
  Term *least, *end;  // the bytes from the base that the others span; NULL if there are none
  const struct Filter *filter;
  ArrayAccumulation *array;
  LIST(Update) updates;
  Combine spelled;                   // their operator as written, where `||` is not `|`
  Term *first_private, *private_end; // the bytes from the base that a private copy has; NULL if measured
  bool is_confined;                  // to those, by a guard on its measured range
  bool may_be_null;                  // and the loop may test that, so a copy must be null with it
  Lengths lengths;                   // it is private only if none of these is negative
  const struct Leftovers *leftovers; // of private memory that is seen after the loop
} Group;
typedef LIST(Group *) Groups;

// Two groups whose ranges must not meet.
typedef struct Overlap {
  Group *written, *other;
  Term *is_in_place; // the host's test that they may be one array; NULL if they may not
  Map reshaped;      // from accesses to what they are if it holds, where it equates strides
  bool is_guarded, is_fenced;
} Overlap;

typedef struct Draft {
  const Unit *unit;
  SourceLoops sources; // more than one in a fused plan
  SourceLoop *source;  // the first
  Plan *plan;
  const Remark *refusal;
  bool is_wavefront, takes_rows_for_even;
  bool is_for_host;        // an earlier draft has found that no GPU can take it
  bool is_distrusted;      // an earlier draft has found that `independent` must not drop the guards
  bool has_parts;          // an earlier draft was refused for what may be only a part of some memory
  bool needs_first_values; // an earlier draft was refused while some arrived late
  bool is_doubtful;        // a guard may fail although the arrays are apart

  // The code. The prologue runs first, and the epilogue after the main sweep; `finish` and `write_back` end it.
  Stmt *prologue, *loop, *epilogue, *finish, *write_back;
  Scene scene;
  Facts *facts;
  TermWriter writer;

  Map captured;     // from the user's variables to the host variables that hold or point to them
  Map names;        // from host variables to what the user calls them
  Map arrivals;     // from variables to the epilogue code that gives them their first values, which they lack till then
  Map wholes;       // from the bases of parts to those that they were cut from
  Vars real_tables; // constants that are captured by address like any other object
  Vars late;        // its keys
  Vars scores;      // those of them whose first values matter only if the loop sets them
  Vars anchors;     // bases that stand for many rows, between which other memory may lie
  Vars unswapped;   // pointers that the loop no longer exchanges, since only its iterations read their memory
  Vars inductions;  // those that have been given their last values
  Vars unset;       // variables that the first iteration does not read
  Terms recurrent;  // the bases whose elements a variable remembers
  LIST(Cell *) cells;
  LIST(struct RowTable *) row_tables;
  LIST(Extent) extents, privates;
  LIST(Reducer) reducers;
  Terms guards;

  Var *checker; // under --check, if the pragma asserts anything
  Var *index;
  Var *trips; // of the sweeps to come; a search shortens it
  Var *found; // of a search: whether an iteration leaves the loop
  LIST(Stop) stops;
  Roles roles;
  LIST(Total *) totals, scans; // the scans are those whose prefix sweeps have run, in that order
  Groups groups;
  Groups avoided; // those that watched calls must not read, until an inspection sees to that
  LIST(Overlap) overlaps;
} Draft;

// ---- The stages. Each returns false once it has refused the loop.

bool extract_loops(Draft *draft);
bool bound_recursive_calls(Draft *draft);
bool capture_variables(Draft *draft);
bool start_on_host(Draft *draft);
bool is_within_limits(Draft *draft); // after each stage
bool find_real_tables(Draft *draft); // false with no refusal asks for a new start
bool refuse_obstacles(Draft *draft);
bool hoist_allocations(Draft *draft);
bool unroll_small_arrays(Draft *draft);
bool promote_memory(Draft *draft);
bool gather_bit_fields(Draft *draft);
bool fix_bounds(Draft *draft);
bool count_swaps(Draft *draft);
bool index_moving_pointers(Draft *draft);
bool count_iterations(Draft *draft);
bool forward_own_elements(Draft *draft);
bool expose_recurrences(Draft *draft);
bool doubt_shared_rows(Draft *draft); // may ask for a new start too
bool anchor_updated_rows(Draft *draft);
bool count_new_inductions(Draft *draft);
bool separate_stops(Draft *draft);
bool contract_fused_loop(Draft *draft);
bool flatten_even_rows(Draft *draft);
bool split_complex_sums(Draft *draft);
bool separate_parts_of_bases(Draft *draft);
bool plan_totals(Draft *draft);
bool check_wavefront(Draft *draft);
bool estimate_work(Draft *draft);
bool guard_even_rows(Draft *draft);
bool group_accesses(Draft *draft);
bool check_unswapped(Draft *draft);
bool find_overlaps(Draft *draft);
bool guard_private_clause(Draft *draft);
bool refuse_disturbed_reductions(Draft *draft);
bool describe_inner_loops(Draft *draft);
bool prepare_sweeps(Draft *draft);
bool describe_bands(Draft *draft);
bool add_main_sweep(Draft *draft);

// ---- draft.c: what the stages share

bool draft_is_fused(const Draft *draft);
bool draft_is_for_gpu(const Draft *draft);
bool draft_is_trusted(const Draft *draft); // by `independent`
bool draft_refuse(Draft *draft, Remark why);
Remark *draft_remark(Draft *draft, Remark remark);
const char *draft_name(const Draft *draft, const Var *var);
const char *draft_text(const Draft *draft, Term *term); // of what the host can compute, in the user's names

void draft_examine(Draft *draft);
void simplify_region(Draft *draft);                  // the prologue, the loop and `finish`, before the host has begun
void draft_simplify(Draft *draft);                   // and examines
void draft_replace(Draft *draft, Map *replacements); // of the loop's expression nodes, which the facts know
const Expr *expr_replace_nodes(const Expr *expr, Map *replacements);
Var *draft_variable(Draft *draft, const char *name, const Type *type); // zeroed before the prologue

Stmt *host_code(Draft *draft); // the block of the last step, which is a host step
const Expr *host_value(Draft *draft, const Type *type, Term *term);
const Expr *host_test(Draft *draft, Term *truth);
const Expr *host_number(Draft *draft, const char *name, Term *term); // a long constant or variable
const Expr *pointer_plus(Draft *draft, const Expr *pointer, const Expr *times, Term *bytes);
void host_sweep(Draft *draft, Sweep *sweep);
void host_guard(Draft *draft, const Expr *test, const char *description);
// Both refuse the loop if the condition cannot hold. `independent` vouches for what is only assumed.
bool draft_require(Draft *draft, Term *condition, const char *description);
bool draft_assume(Draft *draft, Term *condition, const char *description);

Term *draft_constant(const Draft *draft, Wide value);
const Carried *draft_counter(const Draft *draft); // the induction variable that the test asks about; may be NULL
Var *add_iteration_number(Draft *draft);          // a new induction variable that counts from 0
void draft_defer(Draft *draft, Var *var, Stmt *arrival);
bool is_lent_to_unknown_code(const Draft *draft, const Term *base);
const char *base_name(const Draft *draft, const Access *access);

// ---- capture.c

void capture_functions(Draft *draft, Stmt *code); // calls by pointer those that cannot be printed beside the loop
void capture_too(Draft *draft,
                 const Expr *expr); // its variables, which are stable and in scope, unless they are hidden
const Expr *captured_expr(const Draft *draft, const Expr *expr);

// ---- count.c

bool require_countable_loops(Draft *draft); // guards what the trip counts rest on
bool is_induction(const Draft *draft, const Carried *carried);
const Expr *induction_value(Draft *draft, const Carried *carried, const Expr *iteration);
bool is_read_after_loop(const Draft *draft, const Var *var);

// ---- parts.c

bool may_have_parts(const Draft *draft);
bool are_separated_parts(const Draft *draft, Reach a, Reach b); // of one base, and known to be apart

// ---- obstacles.c

bool is_small_enough(const Stmt *loop);
bool refuse_as_too_large(Draft *draft);
