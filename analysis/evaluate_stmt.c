// analysis/evaluate_stmt.c: runs statements on symbolic values, and joins the paths through them.
#include "analysis/effects.h"
#include "analysis/evaluator.h"
#include "ir/walk.h"

// In expression nodes. Each level of nesting doubles the cost, since a loop is probed before it is run.
enum { EVALUATION_BUDGET = 1000000 };

int current_depth(const Evaluator *evaluator) { return evaluator->loop ? evaluator->loop->depth : 0; }

bool is_tracked(const Evaluator *evaluator, const Var *var) {
  return !var->initializer && !CONTAINS(evaluator->in_memory, var);
}

static int number_of(Evaluator *evaluator, Var *var) {
  const int *number = map_get(&evaluator->numbers, var);
  if (number)
    return *number;
  map_put(&evaluator->numbers, var, MAKE(int, evaluator->numbered.count));
  PUSH(evaluator->numbered, var);
  return evaluator->numbered.count - 1;
}

Term *value_on(Evaluator *evaluator, const Path *path, Var *var) {
  int number = number_of(evaluator, var);
  if (number < path->values.count && path->values.items[number])
    return path->values.items[number];
  Term *defined = map_get(&evaluator->scene->definitions, var);
  return defined ? defined : term_variable(evaluator->terms, var);
}

void set_value(Evaluator *evaluator, Path *path, Var *var, Term *value) {
  int number = number_of(evaluator, var);
  while (path->values.count <= number)
    PUSH(path->values, NULL);
  path->values.items[number] = value;
}

Path path_copy(Path path) {
  path.values = LIST_COPY(path.values);
  return path;
}

void assume(Evaluator *evaluator, Term *condition, bool is_assertion) {
  FOR_EACH(reload, reloads_in(evaluator, condition))
    PUSH_UNIQUE(evaluator->scene->reloaded, reload->load->reach.base);
  if (!term_is(condition, 1))
    evaluator->path.context =
        MAKE(Context, .parent = evaluator->path.context, .condition = condition, .is_assertion = is_assertion);
}

void observe(Evaluator *evaluator, Term *value, bool is_division) {
  PUSH(evaluator->facts->observations, (Observation){evaluator->stmt, value, evaluator->path.context, is_division});
}

Term *path_condition(const Evaluator *evaluator, const Path *path, const Context *since) {
  Term *all = term_constant(evaluator->terms, path->is_live);
  for (const Context *context = path->context; context && context != since; context = context->parent)
    if (context->condition && !context->is_assertion)
      all = term_and(context->condition, all);
  return all;
}

// The current path becomes: `other` if `condition` holds, else what it was.
static void merge_values(Evaluator *evaluator, Term *condition, const Path *other) {
  Path *path = &evaluator->path;
  if (!other->is_live)
    return;
  if (!path->is_live) {
    *path = path_copy(*other);
    return;
  }
  for (int i = 0; i < path->values.count || i < other->values.count; i++) {
    Var *var = evaluator->numbered.items[i];
    Term *ours = value_on(evaluator, path, var), *theirs = value_on(evaluator, other, var);
    if (ours != theirs)
      set_value(evaluator, path, var, term_select(condition, theirs, ours));
  }
}

void join_arrivals(Evaluator *evaluator, const Stmt *stmt, int first, const Context *entry) {
  Term *any = path_condition(evaluator, &evaluator->path, entry);
  int kept = first, joined = 0;
  for (int i = evaluator->arrivals.count; i-- > first;) {
    const Arrival *arrival = &evaluator->arrivals.items[i];
    if (arrival->leaves != stmt)
      continue;
    Term *condition = path_condition(evaluator, &arrival->path, entry);
    merge_values(evaluator, condition, &arrival->path);
    any = term_or(condition, any);
    joined++;
  }
  if (!joined)
    return;
  for (int i = first; i < evaluator->arrivals.count; i++)
    if (evaluator->arrivals.items[i].leaves != stmt)
      evaluator->arrivals.items[kept++] = evaluator->arrivals.items[i];
  evaluator->arrivals.count = kept;
  evaluator->path.context = entry;
  if (kept > first)
    assume(evaluator, any, false);
}

static void evaluate_block(Evaluator *evaluator, Stmt *block) {
  const Context *entry = evaluator->path.context;
  int first_arrival = evaluator->arrivals.count;
  bool was_doomed = evaluator->is_doomed,
       may_end = block_is_doomed(block, block->statements.count - (block->statements.count > 0));
  for (int i = 0; i < block->statements.count && evaluator->path.is_live; i++) {
    if (may_end && !evaluator->is_doomed && block_is_doomed(block, i)) {
      evaluator->is_doomed = true;
      PUSH(evaluator->facts->doomed, block->statements.items[i]);
    }
    evaluate_stmt(evaluator, block->statements.items[i]);
  }
  evaluator->is_doomed = was_doomed;
  join_arrivals(evaluator, block, first_arrival, entry);
}

// Returns whether the arm may be left by an exit.
static bool evaluate_arm(Evaluator *evaluator, Stmt *arm, Term *condition, bool other_is_doomed) {
  int arrivals = evaluator->arrivals.count;
  evaluator->path.is_live = !term_is(condition, 0);
  assume(evaluator, condition, other_is_doomed);
  evaluate_stmt(evaluator, arm);
  return evaluator->arrivals.count > arrivals;
}

static void evaluate_if(Evaluator *evaluator, Stmt *stmt) {
  Term *test = term_truth(evaluate_expr(evaluator, stmt->value));
  Path entry = path_copy(evaluator->path);
  bool escapes = evaluate_arm(evaluator, stmt->body, test, block_is_doomed(stmt->otherwise, 0));
  Path taken = evaluator->path;
  evaluator->path = entry;
  escapes |= evaluate_arm(evaluator, stmt->otherwise, term_not(test), block_is_doomed(stmt->body, 0));
  bool both_go_on = taken.is_live && evaluator->path.is_live;
  Term *either = term_or(path_condition(evaluator, &taken, entry.context),
                         path_condition(evaluator, &evaluator->path, entry.context));
  merge_values(evaluator, test, &taken);
  if (!both_go_on)
    return;
  evaluator->path.context = entry.context;
  if (escapes)
    assume(evaluator, either, false);
}

static void evaluate_declaration(Evaluator *evaluator, Stmt *stmt) {
  Term *value = stmt->value ? evaluate_expr(evaluator, stmt->value) : NULL;
  if (stmt->kind == STMT_ALLOCATE) {
    observe(evaluator, value, false);
    value = object_address(evaluator, stmt->var, stmt);
  }
  if (value)
    evaluate_assignment(evaluator, expr_var(stmt->var), value);
  else if (is_tracked(evaluator, stmt->var))
    set_value(evaluator, &evaluator->path, stmt->var,
              term_intern(evaluator->terms,
                          (Term){.kind = TERM_UNKNOWN, .type = stmt->var->type, .var = stmt->var, .depth = 1}));
}

void evaluate_stmt(Evaluator *evaluator, Stmt *stmt) {
  if (!evaluator->path.is_live || evaluator->budget <= 0)
    return;
  evaluator->stmt = stmt;
  map_put(&evaluator->facts->reached, stmt, stmt);
  switch (stmt->kind) {
  case STMT_BLOCK: evaluate_block(evaluator, stmt); break;
  case STMT_DECLARE:
  case STMT_ALLOCATE: evaluate_declaration(evaluator, stmt); break;
  case STMT_ASSIGN:
  case STMT_UPDATE: evaluate_assignment(evaluator, stmt->target, evaluate_expr(evaluator, stmt->value)); break;
  case STMT_CALL: evaluate_call(evaluator, stmt); break;
  case STMT_IF: evaluate_if(evaluator, stmt); break;
  case STMT_LOOP:
    evaluate_stmt(evaluator, stmt->init);
    evaluate_iterations(evaluator, stmt);
    break;
  case STMT_EXIT:
    PUSH(evaluator->arrivals, (Arrival){stmt->leaves, path_copy(evaluator->path)});
    evaluator->path.is_live = false;
    break;
  case STMT_RETURN:
  case STMT_OPAQUE:
  case STMT_TRANSFER: PUSH(evaluator->facts->obstacles, stmt); break;
  }
}

static Evaluator evaluator_new(Scene *scene, Stmt *stmt) {
  return (Evaluator){.scene = scene,
                     .terms = scene->terms,
                     .facts = MAKE(Facts, .scene = scene),
                     .stmt = stmt,
                     .path.is_live = true,
                     .budget = EVALUATION_BUDGET};
}

static Vars variables_in_memory(const Stmt *loop) {
  Vars objects = stmt_addressed_variables(loop);
  FOR_EACH(node, stmt_nodes(loop))
    if (node->kind == EXPR_VAR && !type_is_scalar(node->type))
      PUSH_UNIQUE(objects, node->var);
  FOR_EACH(var, stmt_declared_variables(loop))
    if (!type_is_scalar(var->type))
      PUSH_UNIQUE(objects, var);
  return objects;
}

Facts *examine_loop(Scene *scene, Stmt *loop) {
  Evaluator evaluator = evaluator_new(scene, loop);
  evaluator.in_memory = variables_in_memory(loop);
  evaluate_iterations(&evaluator, loop);
  evaluator.facts->is_too_large = evaluator.budget <= 0;
  return evaluator.facts;
}

Term *examine_host_expr(Scene *scene, const Expr *expr) {
  if (expr_reads_memory(expr))
    return NULL;
  Evaluator evaluator = evaluator_new(scene, stmt_block());
  Term *value = evaluate_expr(&evaluator, expr);
  return value->depth == 0 ? value : NULL;
}
