// transforms/normalize/simplify.c: runs the small rewrites in turn, since each makes work for the others.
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

static const Expr *converted(const Type *type, const Expr *value) {
  bool is_round_trip = value->kind == EXPR_CAST && operand(value, 0)->type == type && type->kind == TYPE_FLOAT &&
                       value->type->kind == TYPE_FLOAT && value->type->size > type->size;
  return is_round_trip ? operand(value, 0) : expr_cast(type, value);
}

// `x = c ? y : x` is `if (c) x = y`.
static Stmt *assign_only_changes(Stmt *stmt, void *unused) {
  (void)unused;
  if (stmt->kind != STMT_ASSIGN || !type_is_scalar(stmt->target->type))
    return stmt;
  const Expr *choice = stmt->value->kind == EXPR_CAST ? operand(stmt->value, 0) : stmt->value;
  for (int arm = 1; choice->kind == EXPR_SELECT && arm <= 2; arm++) {
    if (!expr_equal(converted(stmt->target->type, operand(choice, arm)), stmt->target))
      continue;
    Stmt *change =
        stmt_at(stmt_assign(stmt->target, converted(stmt->target->type, operand(choice, 3 - arm))), stmt->loc);
    return stmt_at(stmt_if(arm == 1 ? expr_unary(OP_NOT, operand(choice, 0)) : operand(choice, 0), change, NULL),
                   stmt->loc);
  }
  return stmt;
}

void simplify(Stmt *root) {
  walk_stmt(root, &(Walker){.before_expr = fold_constant});
  for (int round = 0, size = 0; round < MOST_ROUNDS && size != stmt_size(root); round++) {
    size = stmt_size(root);
    flatten(root);
    split_records(root);
    narrow_scopes(root);
    forward_temporaries(root);
    remove_dead_code(root);
  }
  walk_stmt(root, &(Walker){.after_stmt = assign_only_changes});
  forward_stores(root);
}
