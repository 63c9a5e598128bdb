// transforms/gpu/nest.h: the counted loops of a kernel, and how its addresses move with them.
#pragma once
#include "transforms/gpu/pointers.h"

enum { SHORT_LOOP = 8 };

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
  bool shares_outer_loops; // a team takes the outermost loops that it can, and not those with the best addresses
  const Expr *inner_trips; // host expression (long): of a loop that a team took in place of one around it; or NULL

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

bool is_short(const Level *level); // by a constant, so it will be unrolled
int64_t widest_element(const Nest *nest);
const Expr *divided_up(const Expr *count, int64_t divisor);

bool is_unordered(const InnerLoop *inner); // its iterations may run at once, if updates are atomic

// Whether any number of threads may run it, in any order with the sweep's other work: it only sets the iteration's own
// variables, from memory that the sweep does not change.
bool is_repeatable(const Nest *nest, const Stmt *stmt);
bool only_reads_fixed_memory(const Nest *nest, const Stmt *code); // so too, but it may loop and set any variable
Stmts flattened(const Stmt *block); // with inner blocks dissolved, where nothing leaves them

Stmt *spread_loop(Nest *nest, Spread spread, Stmt *body, Loc loc); // a new one
// Replaces the level's loop by one that threads share out.
Stmt *spread_level(Nest *nest, const Level *level, Axis axis);
// Replaces it by the one iteration that `index` names.
void pin_level(const Level *level, const Expr *index);
