// transforms/vector/lanes.c: one lane of a gang as scalar code; see widen.h.
#include "ir/library.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/widen.h"

static const double lane_price = 1.5; // to take a value out of a vector, or put it in

static const Type *first_lane_type(const Type *type) { return type->size < 8 ? type_long() : type; }

Var *first_lane_of(Widener *widener, const Var *var) {
  if (!map_get(&widener->firsts, var))
    map_put(&widener->firsts, var, var_new(var->name, first_lane_type(var->type)));
  return map_get(&widener->firsts, var);
}

static bool selects_part(const Expr *lvalue) {
  return lvalue->kind == EXPR_FIELD || (lvalue->kind == EXPR_INDEX && operand(lvalue, 0)->type->kind == TYPE_ARRAY);
}

static const Expr *first_place(Widener *widener, const Expr *lvalue) {
  Exprs operands = LIST_COPY(lvalue->operands);
  for (int k = 0; k < operands.count && k < 2; k++)
    operands.items[k] = (k == 0 && selects_part(lvalue) ? first_place : first_lane)(widener, operands.items[k]);
  return expr_with_operands(lvalue, operands);
}

// Narrow integers are computed as long, where the first lane cannot overflow even if it is off.
const Expr *first_lane(Widener *widener, const Expr *expr) {
  if (shape_of(widener->shapes, expr).kind == SHAPE_UNIFORM)
    return expr;
  if (expr->kind == EXPR_VAR)
    return expr_var(first_lane_of(widener, expr->var));
  if (expr->kind == EXPR_ADDRESS)
    return expr_address(first_place(widener, operand(expr, 0)));
  const Type *type = first_lane_type(expr->type);
  const Expr *left = expr_cast(type, first_lane(widener, operand(expr, 0)));
  if (expr->kind == EXPR_CAST)
    return left;
  const Expr *right = expr_cast(type, first_lane(widener, operand(expr, 1)));
  return expr->op == OP_SHIFT_LEFT ? expr_binary(OP_MULTIPLY, left, expr_int(type, 1L << right->bits))
                                   : expr_binary(expr->op, left, right);
}

static const Expr *advanced(const Expr *first, const Expr *stride, const Expr *lanes) {
  const Type *type = first->type;
  if (type->kind != TYPE_POINTER)
    return expr_binary(OP_ADD, first, expr_binary(OP_MULTIPLY, expr_cast(type, lanes), expr_cast(type, stride)));
  if (expr_is_int(stride, type->element->size))
    return expr_address(expr_index(first, lanes));
  return expr_offset(first, expr_binary(OP_MULTIPLY, lanes, stride));
}

static const Expr *lane_in_gang(Part part, const Expr *lane) {
  return expr_binary(OP_ADD, expr_long((int64_t)part.number * part.widener->gang.lanes), expr_cast(type_long(), lane));
}

const Expr *first_lane_of_part(Part part, const Expr *expr) {
  Shape shape = shape_of(part.widener->shapes, expr);
  return advanced(first_lane(part.widener, expr), shape.stride, lane_in_gang(part, expr_long(0)));
}

const Expr *from_lane(const Expr *vector, const Expr *lane, const Type *type) {
  return expr_cast(type, expr_index(vector, lane));
}

Stmt *store_in_lane(const Expr *vector, const Expr *lane, const Expr *value) {
  return stmt_assign(expr_index(vector, lane), expr_cast(vector->type->element, value));
}

static const Expr *operation_in_lane(Part part, const Expr *expr, const Expr *lane) {
  Exprs operands = {0};
  FOR_EACH(inner, expr->operands)
    PUSH(operands, value_in_lane(part, inner, lane));
  charge(part.widener, expr->type->kind == TYPE_COMPLEX ? part.widener->gang.lanes * operation_cycles(expr) : 0);
  return expr_with_operands(expr, operands);
}

const Expr *value_in_lane(Part part, const Expr *expr, const Expr *lane) {
  Widener *widener = part.widener;
  Shape shape = shape_of(widener->shapes, expr);
  if (shape.kind == SHAPE_UNIFORM)
    return expr;
  if (shape.kind == SHAPE_LINEAR)
    return expr_cast(expr->type, advanced(first_lane(widener, expr), shape.stride, lane_in_gang(part, lane)));
  if (expr->type->kind == TYPE_COMPLEX && !expr_is_lvalue(expr) && expr->kind != EXPR_SELECT)
    return operation_in_lane(part, expr, lane);
  return from_lane(hold(widener, "lanes", widen_value(part, expr)), lane, expr->type);
}

const Expr *place_in_lane(Part part, const Expr *lvalue, const Expr *lane) {
  if (!expr_is_lvalue(lvalue))
    return value_in_lane(part, lvalue, lane);
  Exprs operands = LIST_COPY(lvalue->operands);
  for (int k = 0; k < operands.count && k < 2; k++)
    operands.items[k] = (k == 0 && selects_part(lvalue) ? place_in_lane : value_in_lane)(part, operands.items[k], lane);
  return expr_with_operands(lvalue, operands);
}

void add_for_each_lane(Part part, Var *lane, Stmt *body, double cycles) {
  Widener *widener = part.widener;
  charge(widener, widener->gang.lanes * (lane_price + cycles));
  if (!part.mask) {
    block_add(widener->out, stmt_counting_loop(lane, expr_long(0), lane_count(widener), body));
    return;
  }
  Stmt *loop = stmt_new(STMT_LOOP, (Loc){0});
  Var *rest = block_define(loop->init, "rest", mask_bits(widener, part.mask));
  const Expr *fewer = expr_binary(OP_SUBTRACT, expr_var(rest), expr_int(rest->type, 1));
  loop->value = expr_var(rest);
  block_add(loop->step, stmt_set(rest, expr_binary(OP_AND, expr_var(rest), fewer)));
  block_add(loop->body, stmt_declare(lane, library_call("prange_lowest_lane", lane->type, EXPRS(expr_var(rest)))));
  block_add(loop->body, body);
  block_add(widener->out, loop);
}

const Expr *widen_lane_by_lane(Part part, const Expr *expr) {
  Widener *widener = part.widener;
  Var *lane = var_new("lane", type_int());
  const Expr *scalar = (expr_is_lvalue(expr) ? place_in_lane : operation_in_lane)(part, expr, expr_var(lane));
  const Expr *result = expr_var(block_define(widener->out, "results", expr_zero(vector_type(widener, expr->type))));
  add_for_each_lane(part, lane, store_in_lane(result, expr_var(lane), scalar), operation_cycles(expr) + lane_price);
  return result;
}
