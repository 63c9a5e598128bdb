// analysis/evaluator.h: the state of a symbolic run, shared by the evaluate_*.c files behind analysis/facts.h.
#pragma once
#include "analysis/facts.h"

// One way of getting to a point.
typedef struct Path {
  bool is_live;
  const Context *context;
  Terms values; // by variable number; NULL or absent if it still has its first value
} Path;

typedef struct Arrival {
  const Stmt *leaves;
  Path path;
} Arrival;

typedef struct Store {
  Reach reach;
  int depth;
  const Access *access; // NULL for what an unknown call does
} Store;

typedef struct Evaluator {
  Scene *scene;
  TermTable *terms;
  Facts *facts; // a scratch one while a loop is only being probed
  Vars numbered;
  Map numbers;
  Vars in_memory; // local variables that are objects, not values
  Path path;
  LoopFacts *loop;
  Stmt *stmt;
  LIST(Arrival) arrivals; // exits whose targets have not ended yet
  LIST(Store) stores;
  int probed_depth; // of the innermost loop that is only being probed, whose later stores are not known yet
  int budget;
  bool is_doomed;
} Evaluator;

Term *evaluate_expr(Evaluator *evaluator, const Expr *expr);
void evaluate_assignment(Evaluator *evaluator, const Expr *target, Term *value);
void evaluate_call(Evaluator *evaluator, Stmt *stmt);
void evaluate_stmt(Evaluator *evaluator, Stmt *stmt);
void evaluate_iterations(Evaluator *evaluator, Stmt *stmt);

int current_depth(const Evaluator *evaluator);
bool is_tracked(const Evaluator *evaluator, const Var *var); // it has a value, and is not memory
Term *value_on(Evaluator *evaluator, const Path *path, Var *var);
void set_value(Evaluator *evaluator, Path *path, Var *var, Term *value);
Term *object_address(Evaluator *evaluator, Var *var, const Stmt *allocation);
void assume(Evaluator *evaluator, Term *condition, bool is_assertion);
Terms reloads_in(const Evaluator *evaluator, Term *term); // loads that stand for values on both sides of a store
void observe(Evaluator *evaluator, Term *value, bool is_division);
Access *record_access(Evaluator *evaluator, Access access);

Path path_copy(Path path);
Term *path_condition(const Evaluator *evaluator, const Path *path, const Context *since);
// Takes the arrivals from `first` on that leave `stmt`, and joins them with the current path.
void join_arrivals(Evaluator *evaluator, const Stmt *stmt, int first, const Context *entry);
