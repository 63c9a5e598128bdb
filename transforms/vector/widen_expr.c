// transforms/vector/widen_expr.c: expressions for all lanes of a part; see widen.h.
#include "ir/fold.h"
#include "ir/walk.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/widen.h"

static bool is_uniform(const Widener *widener, const Expr *expr) {
  return shape_of(widener->shapes, expr).kind == SHAPE_UNIFORM;
}

static bool place_needs_a_lane_on(const Widener *widener, const Expr *lvalue) {
  for (int k = 0; k < lvalue->operands.count; k++) {
    const Expr *inner = operand(lvalue, k);
    if (type_is_scalar(inner->type) ? needs_a_lane_on(widener, inner) : place_needs_a_lane_on(widener, inner))
      return true;
  }
  return false;
}

bool needs_a_lane_on(const Widener *widener, const Expr *expr) {
  if (is_uniform(widener, expr))
    return expr_may_trap(expr);
  return expr_is_var(expr, widener->lanes->lane) || place_needs_a_lane_on(widener, expr);
}

// A scalar of the lanes' type where that will do, else a vector.
static const Expr *widen_operand(Part part, const Expr *expr) {
  if (!is_uniform(part.widener, expr))
    return widen_value(part, expr);
  charge(part.widener, expr_cycles(expr) / part.widener->gang.parts);
  return expr_cast(vector_type(part.widener, expr->type)->element, expr);
}

// ---- Conversions

// Lanes of int, reduced to the range of a narrower type.
static const Expr *wrapped(Widener *widener, const Expr *vector, const Type *type) {
  if (!type_is_integer(type) || type->size >= 4)
    return vector;
  const Expr *unused = expr_int(type_int(), 32 - 8 * type->size);
  if (!type->is_signed)
    return vector_binary(widener, OP_AND, vector, expr_int(type_int(), (1 << 8 * type->size) - 1));
  return vector_binary(widener, OP_SHIFT_RIGHT, vector_binary(widener, OP_SHIFT_LEFT, vector, unused), unused);
}

static const char *short_name(const Type *type) {
  return format("%c%ld", type->kind == TYPE_FLOAT ? 'f' : type->is_signed ? 'i' : 'u', 8 * type->size);
}

static bool is_listed(const char *name, int count, const char *const *names) {
  return strings_contain((Strings){(const char **)names, count, count}, name);
}

// Between lane types of which at least one is floating.
static const Expr *convert_number(Widener *widener, const Expr *vector, const Type *to) {
  static const char *const common[] = {"i32_to_f32", "i32_to_f64", "f32_to_i32",
                                       "f64_to_i32", "f32_to_f64", "f64_to_f32"};
  static const char *const in_each_isa[] = {"i64_to_f64", "u64_to_f64"};
  static const char *const in_avx512[] = {"i64_to_f32", "u64_to_f32", "u32_to_f32", "f64_to_i64", "f32_to_i64"};
  const Type *from = vector->type->element, *result = vector_type(widener, to);
  const char *name = format("%s_to_%s", short_name(from), short_name(to));
  if (is_listed(name, COUNT_OF(common), common))
    return common_operation(widener, name, result, EXPRS(vector));
  if (is_listed(name, COUNT_OF(in_each_isa), in_each_isa) ||
      (has_bit_masks(widener) && is_listed(name, COUNT_OF(in_avx512), in_avx512)))
    return isa_operation(widener, name, result, EXPRS(vector));
  if (from != type_integer(4, false))
    return NULL;
  // By way of a double, which holds the integer exactly.
  const Expr *exact = convert_number(widener, vector_resized(widener, vector, 8), type_float(8));
  return to->size == 8 ? exact : convert_number(widener, exact, to);
}

const Expr *widen_conversion(Part part, const Expr *vector, const Type *from, const Type *to) {
  Widener *widener = part.widener;
  const Type *result = vector_type(widener, to);
  if (vector->type->element->kind == TYPE_INT && result->element->kind == TYPE_INT)
    vector = expr_cast(result, vector_resized(widener, vector, result->element->size));
  else if (vector->type != result)
    vector = convert_number(widener, vector, result->element);
  return !vector || type_holds(to, from) ? vector : wrapped(widener, vector, to);
}

static const Expr *truth_value(Part part, const Expr *test) {
  Widener *widener = part.widener;
  const Expr *one = vector_splat(widener, expr_int(type_int(), 1)),
             *zero = vector_splat(widener, expr_zero(type_int()));
  return vector_select(widener, widen_test(part, test), one, zero);
}

static const Expr *widen_linear(Part part, const Expr *expr, const Type *type) {
  Widener *widener = part.widener;
  const Expr *first = expr_cast(vector_type(widener, type)->element, first_lane_of_part(part, expr));
  return vector_binary(widener, OP_ADD, vector_ramp(widener, type, shape_of(widener->shapes, expr).stride), first);
}

static const Expr *widen_cast(Part part, const Expr *cast) {
  const Expr *inner = operand(cast, 0);
  if (cast->type->kind == TYPE_BOOL)
    return truth_value(part, inner);
  if (type_is_integer(cast->type) && shape_of(part.widener->shapes, inner).kind == SHAPE_LINEAR)
    return wrapped(part.widener, widen_linear(part, inner, cast->type), cast->type);
  const Expr *vector = widen_value(part, inner);
  const Expr *converted = widen_conversion(part, vector, inner->type, cast->type);
  if (converted)
    return converted;
  Var *lane = var_new("lane", type_int());
  const Expr *value =
      expr_cast(cast->type, from_lane(hold(part.widener, "lanes", vector), expr_var(lane), inner->type));
  const Expr *result = hold(part.widener, "results", expr_zero(vector_type(part.widener, cast->type)));
  add_for_each_lane(part, lane, store_in_lane(result, expr_var(lane), value), 2);
  return result;
}

// ---- Operands that only some lanes evaluate

typedef const Expr *Widening(Part part, const Expr *expr);

static const Expr *empty_like(Widener *widener, const Type *type) {
  return type == mask_type(widener) ? mask_first_lanes(widener, expr_long(0)) : expr_zero(type);
}

// A block that leaves the widened expression in a variable, which it makes if there is none yet.
static Stmt *evaluation(Part part, Widening *widen, const Expr *expr, Var **result) {
  Widener *widener = part.widener;
  Stmt *outer = widener->out, *block = widener->out = stmt_block();
  const Expr *value = widen(part, expr);
  widener->out = outer;
  if (!*result)
    *result = block_define(outer, "chosen", empty_like(widener, value->type));
  block_add(block, stmt_set(*result, value));
  return block;
}

static const Expr *widen_in_lanes(Part part, const Expr *mask, Widening *widen, const Expr *expr) {
  part.mask = mask;
  if (!needs_a_lane_on(part.widener, expr))
    return widen(part, expr);
  Var *result = NULL;
  Stmt *block = evaluation(part, widen, expr, &result);
  block_add(part.widener->out, stmt_if(mask_bits(part.widener, mask), block, NULL));
  return expr_var(result);
}

// The instructions for the minimum and maximum do exactly what `a < b ? a : b` does.
static const Expr *widen_extreme(Part part, const Expr *select) {
  const Expr *test = operand(select, 0), *a = operand(select, 1), *b = operand(select, 2);
  if (select->type->kind != TYPE_FLOAT || test->kind != EXPR_BINARY || (test->op != OP_LESS && test->op != OP_GREATER))
    return NULL;
  bool is_straight = expr_equal(operand(test, 0), a) && expr_equal(operand(test, 1), b);
  if (!is_straight && !(expr_equal(operand(test, 0), b) && expr_equal(operand(test, 1), a)))
    return NULL;
  const Expr *left = widen_value(part, a), *right = widen_value(part, b);
  return common_operation(part.widener, is_straight == (test->op == OP_LESS) ? "lanes_min" : "lanes_max", left->type,
                          EXPRS(left, right));
}

static const Expr *widen_select(Part part, const Expr *select) {
  Widener *widener = part.widener;
  const Expr *test = operand(select, 0), *extreme = widen_extreme(part, select);
  if (extreme)
    return extreme;
  if (is_uniform(widener, test)) {
    Var *result = NULL;
    Stmt *if_true = evaluation(part, widen_value, operand(select, 1), &result);
    Stmt *if_false = evaluation(part, widen_value, operand(select, 2), &result);
    block_add(widener->out, stmt_if(test, if_true, if_false));
    return expr_var(result);
  }
  const Expr *holds = hold(widener, "holds", widen_test(part, test));
  const Expr *if_true = widen_in_lanes(part, holds, widen_value, operand(select, 1));
  const Expr *fails = mask_and_not(widener, mask_of_part(part), holds);
  return vector_select(widener, holds, if_true, widen_in_lanes(part, fails, widen_value, operand(select, 2)));
}

const Expr *widen_test(Part part, const Expr *expr) {
  Widener *widener = part.widener;
  if (is_uniform(widener, expr))
    return expr_select(expr, mask_of_part(part), mask_first_lanes(widener, expr_long(0)));
  if (expr->kind == EXPR_CAST && (expr->type->kind == TYPE_BOOL || type_holds(expr->type, operand(expr, 0)->type)))
    return widen_test(part, operand(expr, 0));
  if (expr->kind == EXPR_UNARY && expr->op == OP_NOT)
    return mask_and_not(widener, mask_of_part(part), widen_test(part, operand(expr, 0)));
  if (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE)) {
    const Expr *left = hold(widener, "holds", widen_test(part, operand(expr, 0)));
    if (expr->op == OP_AND_THEN)
      return widen_in_lanes(part, left, widen_test, operand(expr, 1));
    const Expr *undecided = hold(widener, "fails", mask_and_not(widener, mask_of_part(part), left));
    return mask_or(widener, left, widen_in_lanes(part, undecided, widen_test, operand(expr, 1)));
  }
  bool compares = expr->kind == EXPR_BINARY && op_is_comparison(expr->op);
  if (is_taken_in_turn(widener, compares ? operand(expr, 0)->type : expr->type)) {
    const Expr *truths =
        compute_in_turn(part, compares ? expr : expr_binary(OP_NOT_EQUAL, expr, expr_zero(expr->type)));
    return mask_compare(part, OP_NOT_EQUAL, truths, vector_splat(widener, expr_zero(type_int())));
  }
  const Expr *left = widen_value(part, compares ? operand(expr, 0) : expr);
  const Expr *right = widen_value(part, compares ? operand(expr, 1) : expr_zero(expr->type));
  return mask_compare(part, compares ? expr->op : OP_NOT_EQUAL, left, right);
}

// ---- Arithmetic

static const Expr *widen_shift(Part part, const Expr *shift) {
  const Expr *value = widen_value(part, operand(shift, 0)), *count = operand(shift, 1);
  count = is_uniform(part.widener, count) ? expr_cast(value->type->element, count)
                                          : widen_value(part, expr_cast(value->type->element, count));
  return vector_binary(part.widener, shift->op, value, count);
}

static const Expr *widen_arithmetic(Part part, const Expr *expr) {
  Widener *widener = part.widener;
  const Expr *left = operand(expr, 0), *right = operand(expr, 1);
  bool divides = expr->op == OP_DIVIDE || expr->op == OP_REMAINDER;
  if (divides && type_is_integer(expr->type) && !divides_by_multiplying(expr))
    return widen_integer_division(part, expr);
  if (expr->op == OP_DISTANCE)
    return widen_lane_by_lane(part, expr);
  if (expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT)
    return widen_shift(part, expr);
  const Expr *root = widen_reciprocal_root(part, expr);
  if (root)
    return root;
  bool multiplies_longs = expr->op == OP_MULTIPLY && expr->type->kind == TYPE_INT && expr->type->size == 8;
  charge(widener, divides ? isa_vector_bytes(widener->gang.isa) / 5.0 : multiplies_longs ? 2 : 0);
  if (multiplies_longs && has_bit_masks(widener) && left->kind != EXPR_INT &&
      (right->kind != EXPR_INT || right->bits > 64)) {
    const Expr *factor = widen_value(part, left);
    return isa_operation(widener, "multiply_64", factor->type, EXPRS(factor, widen_value(part, right)));
  }
  left = widen_operand(part, left);
  const Expr *result = vector_binary(widener, expr->op, left, widen_operand(part, right));
  return expr->is_exact ? common_operation(widener, "lanes_exact", result->type, EXPRS(result)) : result;
}

static const Expr *widen_varying(Part part, const Expr *expr) {
  Widener *widener = part.widener;
  switch (expr->kind) {
  case EXPR_VAR: return expr_var(vectors_of(widener, expr->var)->of[part.number]);
  case EXPR_INDEX:
  case EXPR_FIELD: return widen_load(part, expr);
  case EXPR_ADDRESS: return widen_address(part, operand(expr, 0));
  case EXPR_CAST: return widen_cast(part, expr);
  case EXPR_SELECT: return widen_select(part, expr);
  case EXPR_UNARY:
    if (expr->op == OP_NOT)
      return truth_value(part, expr);
    if (expr->op != OP_NEGATE && expr->op != OP_COMPLEMENT)
      break;
    charge(widener, 0.5);
    return wrapped(widener, expr_unary(expr->op, widen_value(part, operand(expr, 0))), expr->type);
  case EXPR_BINARY:
    if (op_is_comparison(expr->op) || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE)
      return truth_value(part, expr);
    return wrapped(widener, widen_arithmetic(part, expr), expr->type);
  default: break;
  }
  const Expr *call = expr->kind == EXPR_CALL ? widen_call(part, expr) : NULL;
  return call ? call : widen_lane_by_lane(part, expr);
}

const Expr *widen_value(Part part, const Expr *expr) {
  Widener *widener = part.widener;
  const Type *type = vector_type(widener, expr->type);
  if (widener->failure)
    return expr_zero(type);
  ShapeKind shape = shape_of(widener->shapes, expr).kind;
  if (shape == SHAPE_UNIFORM)
    return vector_splat(widener, widen_operand(part, expr));
  if (shape == SHAPE_LINEAR)
    return widen_linear(part, expr, expr->type);
  if (is_taken_in_turn(widener, expr->type))
    return expr_zero(type); // the attempt around it is too wide
  Attempt attempt = attempt_begin(widener);
  const Expr *value = widen_varying(part, expr);
  return attempt_was_too_wide(widener, attempt) ? compute_in_turn(part, expr) : value;
}
