// transforms/gpu/nest.h: the counted loops of a kernel, and how its addresses move with them.
#pragma once
#include "transforms/gpu/pointers.h"

typedef struct Level {
  Stmt *loop; // NULL for the sweep itself
  Stmt *body;
  const InnerLoop *inner;
  Var *index;        // long: counts its iterations from 0
  const Expr *trips; // host expression (long); NULL if it varies
  const struct Level *outer;
} Level;
typedef LIST(const Level *) Levels;

// A load or a store of memory that is not the thread's own.
typedef struct Reference {
  const Expr *address; // expanded
  const PointerGroup *group;
  int64_t size;
  bool is_store;
  const Level *level; // the innermost around it
} Reference;

// A kernel in the making. `body` is its own copy of one iteration.
typedef struct Nest {
  const Unit *unit;
  const Plan *plan;
  const Sweep *sweep;
  Kernel *kernel;
  Stmt *body;
  Pointers *pointers;

  Level *top;
  Map levels;     // from loops
  Map expansions; // from a statement to its value, and from an lvalue to its address, with the definitions of local
                  // variables put in, and with counters in terms of their levels' indices
  LIST(Reference) references;
} Nest;

void nest_survey(Nest *nest);
const Level *nest_level(const Nest *nest, const Stmt *loop); // NULL if it is not counted

// How much an expanded integer or address grows from one iteration to the next; NULL if not by a fixed amount.
const Expr *slope_along(const Level *level, const Expr *expanded);
bool is_sequential(const Level *level, const Reference *reference); // it moves by about its own size
bool is_within(const Level *level, const Level *outer);             // or the same

bool is_unordered(const InnerLoop *inner); // its iterations may run at once, if updates are atomic

// Whether any number of threads may run it, in any order with the sweep's other work: it only sets the iteration's own
// variables, from memory that the sweep does not change.
bool is_repeatable(const Nest *nest, const Stmt *stmt);
Stmts flattened(const Stmt *block); // with inner blocks dissolved, where nothing leaves them

// Replaces the level's loop by one that threads share out.
Stmt *spread_level(Nest *nest, const Level *level, Axis axis);
// Replaces it by the one iteration that `index` names.
void pin_level(const Level *level, const Expr *index);
