// analysis/facts.h: what one iteration of a loop does, found by running it on symbolic values.
// It needs IR whose nodes are not shared, and in which the outer variables are scalars whose address is not taken.
// What cannot be expressed becomes an unknown value or an obstacle, so nothing that the loop does is missed.
#pragma once
#include "analysis/alias.h"
#include "analysis/term.h"

// The circumstances under which code runs: a chain of loops and conditions, innermost first. NULL is "always".
typedef struct Context {
  const struct Context *parent;
  LoopFacts *loop;   // some iteration of this loop; or else
  Term *condition;   // this is true
  bool is_assertion; // if it were not, the program would have ended or be undefined
} Context;

typedef enum Ownership {
  MEMORY_SHARED,   // reached from the pointer variable `base`
  MEMORY_OWN,      // the iteration's own, or constant; `base` is the object, or NULL if it is one of several
  MEMORY_ANYWHERE, // through a pointer that the loop loads or chooses
} Ownership;

typedef struct Reach {
  Ownership ownership;
  Term *base;
  const Type *type; // NULL if any type may be there
} Reach;

// A member of a struct at a fixed address.
typedef struct Member {
  Term *address; // NULL if there is none
  int64_t size;
} Member;

typedef struct Access {
  const Expr *expr; // the lvalue, or a call's pointer argument; NULL for what a callee reaches by itself
  bool is_argument;
  const Expr *displacement, *bytes; // of the address from that argument, and the size; long, or NULL if plain
  bool is_doubtful;                 // a call may touch only some of the bytes, or none
  const Expr *selection;            // of a struct's member, as from lvalue_member
  Stmt *stmt;
  Loc loc;
  Reach reach;
  Term *address;
  Term *size;    // NULL if it may touch any part of its object
  Member member; // that it stays within
  bool is_write;
  Term *value; // stored or loaded
  const Context *context;
  int order;          // in the text
  bool follows_store; // the same iteration may have written it before
  bool is_after_any_store;
  bool is_private;             // each iteration has a copy of its memory, and so may each slice
  bool is_watched;             // a guard keeps it from all shared memory that the loop writes
  bool is_set_apart;           // a store that an inspection keeps from all loads but those of its own update
  bool is_presumed_intact;     // a slice loads it as if no store through another table had been there
  const struct Offset *offset; // analysis/subscripts.h keeps its answer here
} Access;
typedef LIST(Access *) Accesses;

typedef struct Load {
  Reach reach;
  int stores_before;
  bool spans_store;  // it stands for loads on both sides of a store through another pointer
  bool is_relied_on; // and a proof used that they are equal
} Load;

// A variable that outlives an iteration of a loop, and that the loop writes.
typedef struct Carried {
  Var *var;
  Term *incoming; // NULL for an induction variable, which is `first` + `step` * counter, wrapped to its type
  Term *first, *next, *step;
  bool may_wrap;
} Carried;

struct LoopFacts {
  Stmt *stmt;
  LoopFacts *parent;
  int depth;
  const Context *outside, *inside; // of the loop, and of its body
  const Context *at_end;           // of an iteration that goes on to the next
  Term *counter;
  Term *trips;    // the test fails after so many iterations, which may be negative; NULL if unknown
  Term *rest;     // the test, if it asks more than that; else 1
  Terms cursors;  // incoming values whose steps add up to one in each iteration
  Terms bounds;   // the counts that the parts of the test allow, each once
  Terms assumed;  // what `trips` rests on; the host can test these
  bool has_exits; // other than the test
  LIST(Carried) carried;
  Terms control; // whatever decides when it ends
};

typedef struct Assignment {
  Stmt *stmt;
  Var *var;
  Term *old_value, *value;
  const Context *context;
} Assignment;

// A read of a variable that still has the value with which the iteration started.
typedef struct ExposedRead {
  const Expr *expr;
  Term *value;
  const Context *context;
} ExposedRead;

// A value that is used for something other than computing variables: stored, passed, divided by, or ending the program.
typedef struct Observation {
  Stmt *stmt;
  Term *value; // may be NULL, if only the context matters
  const Context *context;
  bool is_division;
} Observation;

// What stays the same while a loop is rewritten and examined again.
typedef struct Scene {
  const Unit *unit;
  TermTable *terms;
  Map definitions;       // from host variables to terms
  Map provenances;       // from pointer variables
  struct Affine *affine; // for analysis/affine.h
  Terms reloaded;        // bases from which a condition took two loads to be equal, with a store in between
  Map dependences;       // for analysis/dependence.h
  Map globals;           // from the user's variables to host pointers to them
} Scene;

typedef struct Facts {
  Scene *scene;
  LoopFacts *loop;
  LIST(LoopFacts *) inner_loops;
  Accesses accesses;
  LIST(Assignment) assignments;
  LIST(ExposedRead) exposed_reads;
  LIST(Observation) observations;
  Stmts obstacles;        // opaque statements and unknown calls, in order
  Stmts doomed;           // the first statement of each path that ends the program
  Map values;             // from expression nodes to terms
  Map reached;            // the statements that can run
  bool awaits_inspection; // of all loaded pointers, which will see to the loads that are presumed intact
  bool is_too_large;
} Facts;

Facts *examine_loop(Scene *scene, Stmt *loop);           // ignores the loop's `init`
Term *examine_host_expr(Scene *scene, const Expr *expr); // NULL unless the host can compute it from variables alone

bool loop_is_exact(const LoopFacts *loop); // it runs exactly `trips` times
bool context_is_within(const Context *inner, const Context *outer);
bool context_is_in_loop(const Context *context, const LoopFacts *loop);
LoopFacts *context_loop(const Context *context); // the innermost
const Context *context_common(const Context *a, const Context *b);
bool contexts_are_opposite(const Context *a, const Context *b); // they lie in the two arms of a test

bool term_varies_with(Term *term, const LoopFacts *loop); // as `loop` goes on and the loops inside it stand still
bool term_depends_on(Term *term, const Var *var);         // on what an earlier iteration of some loop left in it
bool term_is_from_inner_loop(const Term *term);           // an integer that such a loop carries, once that has been run
bool context_depends_on(const Context *context, const Var *var);
const Context *context_without_assertions(const Context *context);

Terms pointer_origins(Term *pointer); // what it may be an offset from
Term *pointer_slot(Term *pointer);    // where it was loaded from; NULL if it has another origin, or several
Term *pointer_table(Term *pointer);   // the base from which loads lead to it; may be NULL
bool access_is_in_shared_row(const Access *access); // through a pointer from a table outside the loop
Reach pointer_reach(Term *pointer, const Type *type);
const Provenance *reach_provenance(const Scene *scene, Reach reach);
bool reaches_may_overlap(const Scene *scene, Reach a, Reach b);
bool reaches_may_clobber(const Scene *scene, Reach a, Reach b); // overlap that no guard between two pointers rules out
