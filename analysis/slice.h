// analysis/slice.h: the statements of an iteration that some of its values depend on.
// A slice can run before the loop does, for any iteration, and computes what the loop will.
#pragma once
#include "analysis/facts.h"

typedef struct Slice {
  const Facts *facts;
  Vars available; // carried variables whose running values the slice may use
  Map statements; // those that it keeps
  Exprs computed; // the expressions that it evaluates
  Accesses accesses;
  Vars carried;        // those of `available` that it uses
  Vars overwritten;    // other carried variables, which it sets before it reads them
  const char *failure; // completes "this depends on ..."; NULL if the slice is valid
  Stmts iteration;     // all its statements, in order
  Map order, parents, accesses_of;
} Slice;

Slice *slice_new(const Facts *facts, Vars available);
void slice_keep(Slice *slice, Stmt *stmt);                      // the statement, and all that it needs
void slice_reach(Slice *slice, Stmt *stmt);                     // only what decides whether it runs
void slice_compute(Slice *slice, Stmt *stmt, const Expr *expr); // the same, and what `expr` needs there
void slice_locate(Slice *slice, const Access *access);          // the same, for its address and size
void slice_stop_when_doomed(Slice *slice); // reaches the paths that end the program before its last statement
bool slice_reaches(const Slice *slice, const Stmt *stmt);
bool slice_has(const Slice *slice, const Stmt *stmt);
