#include "transforms/cpu/segments.h"
#include "ir/fold.h"
#include "ir/walk.h"

typedef struct Joiner {
  const Sweep *sweep;
  Stmt *body;
  Vars own;             // the variables that belong to an iteration
  Stmt *before, *after; // the share's loop
} Joiner;

// Of `for (counter = first; counter < end; counter++)`; else NULL.
static Var *rising_counter(const Stmt *loop) {
  if (loop->kind != STMT_LOOP || !loop->value || loop->init->statements.count != 1 || !block_is_empty(loop->test) ||
      loop->step->statements.count != 1 || loop->value->kind != EXPR_BINARY || loop->value->op != OP_LESS)
    return NULL;
  const Stmt *init = loop->init->statements.items[0], *step = loop->step->statements.items[0];
  Var *counter = stmt_written_variable(init);
  if (!counter || init->kind == STMT_CALL || !init->value || counter->type->kind != TYPE_INT || counter->type->size > 8)
    return NULL;
  const Expr *next = expr_binary(OP_ADD, expr_var(counter), expr_int(counter->type, 1));
  bool rises = step->kind == STMT_ASSIGN && expr_is_var(step->target, counter) && expr_equal(step->value, next);
  return rises && expr_is_var(operand(loop->value, 0), counter) ? counter : NULL;
}

static bool is_used_outside(const Stmt *body, const Stmt *loop, const Var *var) {
  FOR_EACH(stmt, stmt_descendants(body))
    FOR_EACH(expr, stmt_contains(loop, stmt) ? (Exprs){0} : stmt_operands(stmt))
      if (expr_mentions(expr, var))
        return true;
  return false;
}

static bool may_run_later(const Joiner *joiner, const Stmt *loop, const Var *counter) {
  FOR_EACH(var, stmt_free_variables(loop->body))
    if (var != counter && CONTAINS(joiner->own, var))
      return false;
  return !stmt_has_kind(loop->body, STMT_EXIT) && !stmt_has_kind(loop->body, STMT_LOOP) &&
         !stmt_writes(loop->body, counter) && !is_used_outside(joiner->body, loop, counter) &&
         !expr_mentions_any(operand(loop->value, 1), stmt_written_variables(loop));
}

static Stmt *loop_over(const Joiner *joiner, const Stmt *original, Var *first, Var *end) {
  Var *counter = var_new(rising_counter(original)->name, first->type);
  Stmt *body = stmt_clone(original->body, NULL);
  stmt_substitute(body, rising_counter(original), expr_var(counter));
  InnerLoop *inner = MAKE(InnerLoop, .counter = counter, .upper = expr_var(end), .step = 1, .is_independent = true);
  FOR_EACH(accumulation, joiner->sweep->accumulations)
    if (stmt_writes(body, accumulation->state.items[0]))
      PUSH(inner->reductions, (InnerReduction){.var = accumulation->state.items[0], .fold = accumulation->fold});
  Stmt *loop = stmt_counting_loop(counter, expr_var(first), expr_var(end), body);
  loop->inner = inner;
  return loop;
}

static Stmt *put_off(Stmt *loop, void *context) {
  const Joiner *joiner = context;
  const Var *counter = rising_counter(loop);
  if (!counter || !may_run_later(joiner, loop, counter))
    return loop;
  Var *first = block_define(joiner->before, "pending", expr_zero(counter->type));
  Var *end = block_define(joiner->before, "pending_end", expr_zero(counter->type));
  block_add(joiner->after, loop_over(joiner, loop, first, end));

  Stmt *block = stmt_block();
  const Expr *low = expr_var(block_define(block, "low", loop->init->statements.items[0]->value));
  const Expr *high = expr_var(block_define(block, "high", operand(loop->value, 1)));
  Stmt *start_afresh = BLOCK(loop_over(joiner, loop, first, end), stmt_set(first, low));
  block_add(block, stmt_if(expr_binary(OP_NOT_EQUAL, low, expr_var(end)), start_afresh, NULL));
  block_add(block, stmt_set(end, fold_apply((Fold){.op = COMBINE_MAX}, low, high)));
  return block;
}

Stmt *join_segments(const Site *site, Stmt *body) {
  const Sweep *sweep = site->sweep;
  if (sweep->prefixes.count || !writes_only_variables(body))
    return NULL;
  Joiner joiner = {sweep, body, stmt_declared_variables(body), stmt_block(), stmt_block()};
  PUSH(joiner.own, sweep->index);
  walk_stmt(body, &(Walker){.after_stmt = put_off, .context = &joiner});
  if (block_is_empty(joiner.after))
    return NULL;
  block_add(joiner.before, version_share_loop(sweep, body));
  block_add_all(joiner.before, joiner.after);
  return joiner.before;
}
