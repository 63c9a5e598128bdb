// transforms/nests/nest.h: what the rewrites of loop nests ask about a copy of a sweep's body. In doubt, the answer is
// the one that forbids the rewrite.
#pragma once
#include "ir/plan.h"

// A sweep where it stands.
typedef struct Site {
  const Unit *unit;
  const Plan *plan;
  const Sweep *sweep;
} Site;

// ---- Variables and memory

// `expr` with the variables that `scope` defines once, from no memory, replaced by their definitions.
const Expr *expand_definitions(const Stmt *scope, const Expr *expr);

Exprs memory_accesses(const Stmt *root);            // the lvalues that it reads or writes, other than whole variables
Exprs sure_loads(const Stmt *block);                // those that its own statements make whenever it runs
bool stmt_is_store(const Stmt *stmt);               // an assignment to such an lvalue
const Expr *narrowest_subscript(const Expr *index); // as an int if that holds it, else as a long
bool writes_only_variables(const Stmt *root);

// The host pointer, local array or allocation that the lvalue lies in; NULL if unknown. `body` is the whole iteration.
const Var *access_origin(const Stmt *body, const Expr *lvalue);
// Of two origins, one being written: whether they cannot overlap.
bool origins_are_apart(const Site *site, const Var *a, const Var *b);
bool origins_are_apart_unless_equal(const Site *site, const Var *a, const Var *b);
// Whether two lvalues, evaluated at one time, are a constant distance apart and do not overlap.
bool places_are_distinct(const Expr *a, const Expr *b);
// Whether no store or update of `body` can touch what the lvalue names.
bool is_never_written(const Site *site, const Stmt *body, const Expr *lvalue);

// ---- Loops

// A loop with an InnerLoop, an integer counter and nothing else in its head.
bool is_plain_counted(const Stmt *loop);
const Expr *loop_first_value(const Stmt *loop); // of a plain counted loop, as are the next three
const Expr *loop_has_trips(const Stmt *loop);   // valid just before it
const Expr *loop_runs(const Stmt *loop);        // the same, but a host expression if the trips are uniform
const Expr *loop_counter_after(const Stmt *loop, const Expr *trips); // long

// The last statement of `block`, if it is a plain independent loop of uniform trips, and all before it may be repeated
// for each of its iterations. Its reductions are all states of the sweep.
Stmt *perfectly_nested_loop(const Site *site, const Stmt *body, const Stmt *block);

// The conversion that gives the user's counter, if it narrows.
Exprs lossless_conversions(const Sweep *sweep);

// ---- Independence

// The accesses in `part` that may touch what some store in `scope` does.
Exprs accesses_to_written(const Site *site, const Stmt *body, const Stmt *scope, const Stmt *part);
// Whether each array is always named alike, and by an element that moves with `counter`. All other variables in the
// accesses must be fixed.
bool are_own_elements(const Site *site, const Stmt *body, Exprs accesses, Var *counter);
