// ir/clone.c: deep copies; see ir/walk.h.
#include "ir/plan.h"
#include "ir/walk.h"

static void *copy_or_same(const Map *copies, const void *original) {
  void *copy = map_get(copies, original);
  return copy ? copy : (void *)original;
}

const Expr *expr_clone(const Expr *expr, const Map *copies) {
  if (!expr)
    return NULL;
  Expr *copy = arena_copy(expr, sizeof *expr);
  copy->operands = LIST_COPY(expr->operands);
  for (int i = 0; i < copy->operands.count; i++)
    copy->operands.items[i] = expr_clone(operand(expr, i), copies);
  if (expr->kind == EXPR_VAR)
    copy->var = copy_or_same(copies, expr->var);
  return copy;
}

static const InnerLoop *clone_inner_loop(const InnerLoop *inner, const Map *copies) {
  InnerLoop *copy = arena_copy(inner, sizeof *inner);
  copy->counter = copy_or_same(copies, inner->counter);
  copy->upper = expr_clone(inner->upper, copies);
  copy->reductions = LIST_COPY(inner->reductions);
  FOR_EACH_REF(reduction, copy->reductions)
    reduction->var = copy_or_same(copies, reduction->var);
  return copy;
}

static Stmt *clone_tree(const Stmt *stmt, Map *copies) {
  if (!stmt)
    return NULL;
  Stmt *copy = arena_copy(stmt, sizeof *stmt);
  map_put(copies, stmt, copy);
  copy->var = copy_or_same(copies, stmt->var);
  copy->leaves = copy_or_same(copies, stmt->leaves);
  copy->target = expr_clone(stmt->target, copies);
  copy->value = expr_clone(stmt->value, copies);
  copy->arguments = (Exprs){0};
  FOR_EACH(argument, stmt->arguments)
    PUSH(copy->arguments, expr_clone(argument, copies));
  copy->statements = (Stmts){0};
  FOR_EACH(child, stmt->statements)
    block_add(copy, clone_tree(child, copies));
  copy->init = clone_tree(stmt->init, copies);
  copy->test = clone_tree(stmt->test, copies);
  copy->body = clone_tree(stmt->body, copies);
  copy->otherwise = clone_tree(stmt->otherwise, copies);
  copy->step = clone_tree(stmt->step, copies);
  if (stmt->inner)
    copy->inner = clone_inner_loop(stmt->inner, copies);
  return copy;
}

Stmt *stmt_clone(const Stmt *root, Map *copies) {
  Map own = {0};
  copies = copies ? copies : &own;
  FOR_EACH(var, stmt_declared_variables(root))
    if (!map_get(copies, var))
      map_put(copies, var, var_clone(var));
  return clone_tree(root, copies);
}
