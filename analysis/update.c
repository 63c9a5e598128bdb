#include "analysis/update.h"

#include "ir/fold.h"
#include "ir/walk.h"

static bool holds(const Expr *expr, const Expr *target) {
  FOR_EACH(node, expr_nodes(expr))
    if (expr_equal(node, target))
      return true;
  return false;
}

// Conversions that the operator commutes with.
static const Expr *without_conversions(const Expr *expr, const Type *type) {
  while (expr->kind == EXPR_CAST && expr->type->kind == type->kind && operand(expr, 0)->type->kind == type->kind &&
         expr->type->size >= type->size)
    expr = operand(expr, 0);
  return expr;
}

static bool fold_of(Op op, const Type *type, Fold *fold) {
  switch (op) {
  case OP_ADD:
  case OP_SUBTRACT: fold->op = COMBINE_ADD; return true;
  case OP_MULTIPLY: fold->op = COMBINE_MULTIPLY; return true;
  case OP_DIVIDE: fold->op = COMBINE_MULTIPLY; return type_is_floating(type);
  case OP_AND: fold->op = COMBINE_AND; return true;
  case OP_OR: fold->op = COMBINE_OR; return true;
  case OP_XOR: fold->op = COMBINE_XOR; return true;
  default: return false;
  }
}

// The operand is the value with the identity in place of the target.
static const Expr *arithmetic_operand(const Expr *value, const Expr *target, Fold *fold) {
  const Type *type = target->type;
  value = without_conversions(value, type);
  Fold inner_fold = {0};
  if (value->kind != EXPR_BINARY || value->type->kind != type->kind || value->type->size < type->size ||
      !fold_of(value->op, type, fold))
    return NULL;
  bool is_inverse = value->op == OP_SUBTRACT || value->op == OP_DIVIDE;
  int side = holds(operand(value, 0), target) ? 0 : 1;
  if (holds(operand(value, 1 - side), target) || (side == 1 && is_inverse))
    return NULL;
  const Expr *rest = expr_cast(type, operand(value, 1 - side)),
             *inner = without_conversions(operand(value, side), type);
  if (is_inverse)
    rest = wrapping_binary(value->op, fold_identity(*fold, type), rest);
  if (expr_equal(inner, target))
    return rest;
  inner = arithmetic_operand(inner, target, &inner_fold);
  return inner && inner_fold.op == fold->op ? fold_apply(*fold, inner, rest) : NULL;
}

static bool is_same_value(const Expr *compared, const Expr *value) {
  bool widens =
      compared->kind == EXPR_CAST && (type_holds(compared->type, value->type) ||
                                      (compared->type->kind == TYPE_FLOAT && value->type->kind == TYPE_FLOAT &&
                                       compared->type->size > value->type->size));
  bool narrows_back = value->kind == EXPR_CAST && expr_equal(compared, operand(value, 0)) &&
                      compared->type->kind == TYPE_FLOAT && value->type->kind == TYPE_FLOAT;
  return expr_equal(compared, value) || (widens && expr_equal(operand(compared, 0), value)) || narrows_back;
}

// `test` decides whether `value` replaces the target, or with `is_negated` whether it does not.
static bool match_extreme(const Expr *test, bool is_negated, const Expr *value, Update *update) {
  if (test->kind == EXPR_UNARY && test->op == OP_NOT)
    return match_extreme(operand(test, 0), !is_negated, value, update);
  if (test->kind != EXPR_BINARY || test->op < OP_LESS || test->op > OP_GREATER_EQUAL || holds(value, update->target))
    return false;
  int side = is_same_value(operand(test, 0), value) ? 0 : 1;
  Op op = side ? op_mirrored(test->op) : test->op;
  bool is_greater = op == OP_GREATER || op == OP_GREATER_EQUAL;
  update->fold = (Fold){is_greater != is_negated ? COMBINE_MAX : COMBINE_MIN,
                        is_negated && value->type->kind == TYPE_FLOAT ? NAN_RESTARTS : NAN_SKIPPED};
  update->operand = value;
  update->compared = operand(test, side);
  return is_same_value(operand(test, side), value) && is_same_value(operand(test, 1 - side), update->target);
}

static bool match_extreme_call(const Expr *value, Update *update) {
  const Expr *call = without_conversions(value, value->type);
  if (call->kind != EXPR_CALL || call->type->size < value->type->size ||
      (!string_starts_with(call->function->name, "fmin") && !string_starts_with(call->function->name, "fmax")))
    return false;
  int side = expr_equal(without_conversions(operand(call, 0), value->type), update->target) ? 0 : 1;
  update->fold = (Fold){string_starts_with(call->function->name, "fmin") ? COMBINE_MIN : COMBINE_MAX, NAN_DROPPED};
  update->operand = expr_cast(value->type, operand(call, 1 - side));
  return expr_equal(without_conversions(operand(call, side), value->type), update->target) &&
         !holds(update->operand, update->target);
}

// On values that are 0 or 1, `&&` and `||` are `&` and `|`. So are those on a _Bool, which is updated as its byte.
static bool match_logical(const Expr *value, Update *update) {
  const Expr *target = update->target;
  bool is_bool = target->type->kind == TYPE_BOOL;
  value = value->kind == EXPR_CAST ? operand(value, 0) : value;
  if (value->kind != EXPR_BINARY || !type_is_integer(target->type) ||
      !(value->op == OP_AND_THEN || value->op == OP_OR_ELSE ||
        (is_bool && (value->op == OP_AND || value->op == OP_OR))))
    return false;
  int side = holds(operand(value, 0), target) ? 0 : 1;
  const Expr *own = operand(value, side), *rest = operand(value, 1 - side);
  if (!expr_equal(own->kind == EXPR_CAST && is_bool ? operand(own, 0) : own, target) || holds(rest, target))
    return false;
  const Type *type = is_bool ? type_bytes()->element : target->type;
  update->fold.op = value->op == OP_AND_THEN || value->op == OP_AND ? COMBINE_AND : COMBINE_OR;
  rest = value->op == OP_AND ? expr_binary(OP_AND, rest, expr_int(rest->type, 1)) : rest;
  update->operand = expr_cast(type, expr_cast(type_bool(), rest));
  update->target = is_bool ? expr_deref(expr_cast(type_bytes(), expr_address(target))) : target;
  update->must_be_truth = !is_bool;
  update->tries_more = side == 0 && value->op >= OP_AND_THEN && expr_may_trap(rest);
  return true;
}

static Stmt *only_assignment(const Stmt *block) {
  return block->statements.count == 1 && block->statements.items[0]->kind == STMT_ASSIGN ? block->statements.items[0]
                                                                                         : NULL;
}

bool match_update(Stmt *stmt, Update *update) {
  Stmt *assignment = stmt->kind == STMT_ASSIGN                                  ? stmt
                     : stmt->kind == STMT_IF && block_is_empty(stmt->otherwise) ? only_assignment(stmt->body)
                                                                                : NULL;
  if (!assignment)
    return false;
  const Expr *target = assignment->target, *value = assignment->value;
  bool is_number = target->type->kind == TYPE_INT || type_is_floating(target->type);
  if ((!is_number && target->type->kind != TYPE_BOOL) || target->kind == EXPR_VAR ||
      (target->kind == EXPR_FIELD && target->field->is_bit_field))
    return false;
  *update = (Update){.stmt = stmt, .target = target, .written = target};
  if (stmt == assignment && match_logical(value, update))
    return true;
  if (!is_number)
    return false;
  if (stmt != assignment)
    return match_extreme(stmt->value, false, value, update);
  if (match_extreme_call(value, update))
    return true;
  update->fold = (Fold){0};
  update->operand = arithmetic_operand(value, target, &update->fold);
  return update->operand != NULL;
}
