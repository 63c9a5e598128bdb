// transforms/normalize/simplify.c: runs the small rewrites in turn, since each makes work for the others.
#include "analysis/alias.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

enum { MOST_ROUNDS = 10 };

static const Expr *fold_constant(const Expr *expr, void *unused) {
  (void)unused;
  if (expr->kind == EXPR_ADDRESS && operand(expr, 0)->kind == EXPR_VAR)
    return expr;
  bool is_constant = expr->kind == EXPR_VAR && expr->var->initializer && type_is_scalar(expr->type);
  return is_constant ? expr_at(expr_cast(expr->type, expr->var->initializer), expr->loc) : NULL;
}

static const Expr *small_integer(const Expr *real) {
  const Expr *integer = real->kind == EXPR_CAST && real->type->size == 8 ? operand(real, 0) : real;
  return type_is_integer(integer->type) && integer->type->size <= 4 ? expr_cast(type_long(), integer) : NULL;
}

// `most = fmax(most, count)` on integers, which a double holds exactly.
static const Expr *compare_as_integers(const Expr *expr, void *unused) {
  (void)unused;
  const Expr *call = expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT ? operand(expr, 0) : expr;
  bool is_max = call != expr && call->kind == EXPR_CALL && string_equal(call->function->name, "fmax");
  if (!is_max && !(call != expr && call->kind == EXPR_CALL && string_equal(call->function->name, "fmin")))
    return expr;
  const Expr *a = small_integer(operand(call, 0)), *b = small_integer(operand(call, 1));
  return a && b ? expr_cast(expr->type, expr_select(expr_binary(is_max ? OP_GREATER : OP_LESS, b, a), b, a)) : expr;
}

static const Expr *converted(const Type *type, const Expr *value) {
  bool is_round_trip = value->kind == EXPR_CAST && operand(value, 0)->type == type && type->kind == TYPE_FLOAT &&
                       value->type->kind == TYPE_FLOAT && value->type->size > type->size;
  return is_round_trip ? operand(value, 0) : expr_cast(type, value);
}

static Stmt *assign_only_changes(Stmt *stmt, void *unused);

// `m = MAX(MAX(m, a), b)` is two steps.
static Stmt *in_two_steps(const Stmt *stmt, const Expr *inner) {
  const Var *var = stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL;
  const Expr *test = operand(stmt->value, 0);
  if (!var || variable_is_exposed(var) || inner->kind != EXPR_SELECT || !expr_mentions(inner, var) ||
      test->kind != EXPR_BINARY || !op_is_comparison(test->op) ||
      !(expr_equal(operand(test, 0), inner) || expr_equal(operand(test, 1), inner)) ||
      expr_mentions(expr_replace(stmt->value, inner, expr_zero(inner->type)), var))
    return NULL;
  Stmt *steps = BLOCK(stmt_at(stmt_assign(stmt->target, inner), stmt->loc),
                      stmt_at(stmt_assign(stmt->target, expr_replace(stmt->value, inner, stmt->target)), stmt->loc));
  walk_stmt(steps, &(Walker){.after_stmt = assign_only_changes});
  return steps;
}

// `x = c ? y : x` is `if (c) x = y`.
static Stmt *assign_only_changes(Stmt *stmt, void *unused) {
  (void)unused;
  if (stmt->kind != STMT_ASSIGN || !type_is_scalar(stmt->target->type))
    return stmt;
  const Expr *choice = stmt->value->kind == EXPR_CAST ? operand(stmt->value, 0) : stmt->value;
  for (int arm = 1; choice->kind == EXPR_SELECT && arm <= 2; arm++) {
    Stmt *steps = choice == stmt->value ? in_two_steps(stmt, operand(choice, arm)) : NULL;
    if (steps)
      return steps;
    if (!expr_equal(converted(stmt->target->type, operand(choice, arm)), stmt->target))
      continue;
    Stmt *change =
        stmt_at(stmt_assign(stmt->target, converted(stmt->target->type, operand(choice, 3 - arm))), stmt->loc);
    return stmt_at(stmt_if(arm == 1 ? expr_unary(OP_NOT, operand(choice, 0)) : operand(choice, 0), change, NULL),
                   stmt->loc);
  }
  return stmt;
}

static bool reads_place(const Expr *expr, const Expr *place) {
  FOR_EACH(read, expr_reads(expr))
    if (expr_equal(read, place))
      return true;
  return false;
}

// In `if (c && x > most[k]) most[k] = x`, the update gets an `if` of its own.
static Stmt *isolate_update(Stmt *stmt, void *unused) {
  (void)unused;
  const Stmt *store =
      stmt->kind == STMT_IF && stmt->body->statements.count == 1 ? stmt->body->statements.items[0] : NULL;
  if (!store || store->kind != STMT_ASSIGN || store->target->kind == EXPR_VAR || !block_is_empty(stmt->otherwise))
    return stmt;
  const Expr *comparison = NULL, *others = expr_int(type_int(), 1);
  FOR_EACH(test, expr_conjuncts(stmt->value)) {
    if (comparison && expr_may_trap(test))
      return stmt;
    if (!comparison && reads_place(test, store->target))
      comparison = test;
    else
      others = expr_binary(OP_AND_THEN, others, test);
  }
  if (!comparison || comparison == stmt->value)
    return stmt;
  return stmt_at(stmt_if(others, stmt_at(stmt_if(comparison, stmt->body, NULL), stmt->loc), NULL), stmt->loc);
}

void simplify(Stmt *root) {
  walk_stmt(root, &(Walker){.before_expr = fold_constant, .after_expr = compare_as_integers});
  for (int round = 0, size = 0; round < MOST_ROUNDS && size != stmt_size(root); round++) {
    size = stmt_size(root);
    flatten(root);
    split_records(root);
    narrow_scopes(root);
    forward_temporaries(root);
    remove_dead_code(root);
  }
  walk_stmt(root, &(Walker){.after_stmt = assign_only_changes});
  walk_stmt(root, &(Walker){.after_stmt = isolate_update});
  forward_stores(root);
}
