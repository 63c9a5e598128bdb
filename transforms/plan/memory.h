// transforms/plan/memory.h: what the stages that deal with shared memory ask of each other.
#pragma once
#include "analysis/addresses.h"
#include "transforms/plan/draft.h"

// ---- groups.c

Group *group_of(const Draft *draft, const Access *access); // NULL for the iteration's own memory
Group *group_new(Draft *draft, Treatment treatment, Accesses accesses);
Access *cell_access(const Draft *draft, const Cell *cell);
bool any_write(Accesses accesses);
bool comes_after_another(const Access *access, Accesses others); // in the iteration, whenever it happens

// ---- arrays.c. Each try_* takes accesses of one base that conflict, and returns whether they have become a group.

bool try_accumulating(Draft *draft, Accesses accesses);
bool are_whole_elements(const Draft *draft, Accesses accesses, const Type *element); // counting from their base
bool are_updates(const Draft *draft, Accesses accesses);
bool are_floating_updates(const Draft *draft, Accesses accesses);
bool guard_updates(Draft *draft, const Group *group); // by an inspection, if they fold only some values
void rewrite_updates(Draft *draft, const Group *group);

// ---- anchors.c

void group_updated_rows(Draft *draft); // those that have no anchor

// ---- even_rows.c

bool is_row_of_scratch(const Draft *draft, const Access *load); // whose rows must all be reached from one base

// ---- privates.c

bool looks_like_scratch(const Draft *draft,
                        Accesses accesses); // each iteration starts by filling the same place, and reads it
bool try_privatizing(Draft *draft, Accesses accesses);
bool guard_lengths(Draft *draft, const Group *group);
void guard_confinement(Draft *draft, const Group *group); // once its range is known
void add_private_copy(Draft *draft, const Group *group, Sweep *sweep, Map *copies);

// ---- blankets.c

typedef struct Blanket {
  Term *least, *end;    // the bytes from the base that the first access writes
  Term *holds;          // the host's test that it writes all of those, and that the others stay within them
  bool needs_measuring; // as far as data do not decide that
} Blanket;

bool find_blanket(Draft *draft, Accesses accesses, Blanket *blanket);

// ---- sight.c

bool tells_address(const Draft *draft, const Term *base, TellingKind kind);
bool can_be_replaced(const Draft *draft, Reach reach);                  // by a copy, as far as the loop itself can tell
const Var *sealed_variable(const Draft *draft, const Term *base);       // the user's, if only the loops read its memory
const Stmt *code_repeating_loop(const Draft *draft, const Var *memory); // while that lives; may be NULL
bool is_same_in_every_run(const Draft *draft, const Stmt *repeating, Term *test);
bool rests_on_overlap_guard(const Draft *draft, Accesses accesses); // a store might change what decides them

// ---- leftovers.c

// With none of these, the last iteration writes all.
typedef struct Leftovers {
  Stmt *writing; // each iteration that reaches this statement writes all, and no other writes any
  Var *last_writer;
  Accesses stamped; // the writes, if elements have different last writers
  Footprint *stamps;
  Var *first; // the element that the first stamp is for
} Leftovers;

// NULL if they cannot be kept. The host will test `guard`.
const Leftovers *plan_leftovers(Draft *draft, Accesses writes, Term *guard);
bool inspect_for_leftovers(Draft *draft, const Group *group);
const Expr *keep_leftovers(Draft *draft, const Group *group, const Expr *copy); // returns the pointer to work on

// ---- filters.c

// Accesses that stay within the elements by which a running count has just advanced, as in `out[k++] = x`.
typedef struct Filter {
  const Total *count;
  Wide stride;
  Term *start; // the offset of a count of 0
  bool is_dense;
} Filter;

bool try_filtering(Draft *draft, Accesses accesses);

// ---- in_place.c

void allow_in_place(const Draft *draft, Overlap *overlap);       // where that is safe
Access *access_in_place(const Overlap *overlap, Access *access); // as it is if the test holds; `overlap` may be NULL

// ---- overlap.c

bool accumulate_alike(const Group *a, const Group *b); // so that they may overlap
bool may_meet(const Draft *draft, const Access *a, const Access *b);
const Overlap *overlap_between(const Draft *draft, const Group *a, const Group *b); // NULL if they need no guard
void require_distinct(Draft *draft, const Overlap *pair);                           // before its guard is made
const Group *overlap_partner(const Overlap *overlap, const Group *group);           // NULL if `group` is no part of it
const char *overlap_text(const Overlap *overlap);
bool range_is_known(const Group *group, bool trusts_rough_ranges);
const Expr *overlap_test(Draft *draft, const Overlap *overlap);
void guard_overlaps(Draft *draft, bool trusts_rough_ranges);    // of the groups whose ranges are known
void forbid_writing_in_place(Draft *draft, const Group *group); // may be NULL

// ---- ranges.c

bool span_of(Draft *draft, Accesses accesses, Term **least, Term **end); // in bytes from the base
Term *object_size(Draft *draft, Term *base);                             // NULL if unknown
bool bound_statically(Draft *draft, Group *group);
void bound_filter(Draft *draft, Group *group);
const Expr *group_address(Draft *draft, const Group *group, Term *offset); // long
void set_span(Draft *draft, Group *group, Term *least, Term *end);
const Extent *extent_of(const Draft *draft, const Group *group); // NULL if no clause gives one
const Expr *extent_address(const Extent *extent, bool of_end);

// ---- probes.c

const Expr *access_pointer(const Access *access);
const Expr *access_bytes(const Access *access);     // long
const Expr *access_condition(const Access *access); // under which its statement makes it

// ---- measure.c

// The groups whose ranges measuring `group` needs. Returns an access that cannot be measured, with the cause, or NULL.
const Access *measuring_needs(Draft *draft, const Group *group, Groups *needed, const char **cause);
void add_measuring_sweep(Draft *draft, Groups groups, const Expr *is_needed); // `is_needed` may be NULL

// ---- inspect.c

bool is_touched_whole(const Group *group); // an inspection takes its range for its accesses
bool add_touching_sweep(Draft *draft);
Sweep *add_sweep_over_rows(Draft *draft); // touches all that is read through loaded pointers; NULL if it cannot

// ---- watch.c

void group_watched_reads(Draft *draft); // once the cells have groups
void watch_calls_when_ready(Draft *draft);
bool refuse_unwatched_calls(Draft *draft);

// ---- wavefront.c. The first and the last change nothing unless the draft is a wavefront.

const Expr *worthwhile_cost(Draft *draft, const Expr *cost); // of an iteration; 0 if it is too short to wait for
bool group_in_wavefront(Draft *draft, Accesses accesses);    // of one base
void add_pacing(Draft *draft, Sweep *sweep);
