#include "ir/fold.h"

uint64_t wrap_bits(const Type *type, uint64_t bits) {
  if (type->kind == TYPE_BOOL)
    return bits != 0;
  if (type->size >= 8)
    return bits;
  int unused = 64 - 8 * (int)type->size;
  return type->is_signed ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits << unused >> unused;
}

__int128 bits_value(const Type *type, uint64_t bits) { return type->is_signed ? (__int128)(int64_t)bits : bits; }

__int128 type_greatest(const Type *type) {
  if (type->kind == TYPE_BOOL)
    return 1;
  return ((__int128)1 << (type->size > 8 ? 100 : 8 * type->size - type->is_signed)) - 1;
}

__int128 type_least(const Type *type) { return type->is_signed ? -type_greatest(type) - 1 : 0; }

bool type_holds_value(const Type *type, __int128 value) {
  return type_least(type) <= value && value <= type_greatest(type);
}

bool type_holds(const Type *wider, const Type *narrower) {
  if (!type_is_integer(wider) || !type_is_integer(narrower))
    return false;
  if (narrower->size > 8)
    return wider == narrower;
  return type_holds_value(wider, type_least(narrower)) && type_holds_value(wider, type_greatest(narrower));
}

static bool fits_in_bits(const Type *type, __int128 value) { return bits_value(type, (uint64_t)value) == value; }

static bool compute(Op op, __int128 a, __int128 b, __int128 *result) {
  switch (op) {
  case OP_ADD: *result = a + b; return true;
  case OP_SUBTRACT: *result = a - b; return true;
  case OP_MULTIPLY: *result = (__int128)((unsigned __int128)a * (unsigned __int128)b); return true;
  case OP_DIVIDE: *result = b ? a / b : 0; return b != 0;
  case OP_REMAINDER: *result = b ? a % b : 0; return b != 0;
  case OP_SHIFT_LEFT: *result = (__int128)((unsigned __int128)a << (b & 63)); return b >= 0 && b < 64;
  case OP_SHIFT_RIGHT: *result = a >> (b & 63); return b >= 0 && b < 64;
  case OP_AND: *result = a & b; return true;
  case OP_OR: *result = a | b; return true;
  case OP_XOR: *result = a ^ b; return true;
  case OP_LESS: *result = a < b; return true;
  case OP_LESS_EQUAL: *result = a <= b; return true;
  case OP_GREATER: *result = a > b; return true;
  case OP_GREATER_EQUAL: *result = a >= b; return true;
  case OP_EQUAL: *result = a == b; return true;
  case OP_NOT_EQUAL: *result = a != b; return true;
  case OP_AND_THEN: *result = a && b; return true;
  case OP_OR_ELSE: *result = a || b; return true;
  default: return false;
  }
}

// False if C does not define `a op b` for operands of `type`, or 64 bits cannot hold it.
static bool fold_integers(Op op, const Type *type, __int128 a, __int128 b, __int128 *result) {
  bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
  if ((is_shift && b >= 8 * (__int128)type->size) || !compute(op, a, b, result))
    return false;
  if (type->size > 8)
    return fits_in_bits(type, *result);
  *result = bits_value(type, wrap_bits(type, (uint64_t)*result));
  return true;
}

static __int128 value_of(const Expr *constant) { return bits_value(constant->type, constant->bits); }

static const Expr *constant(const Expr *like, __int128 value) {
  const Type *type = like->type;
  if (type->size > 8 && !fits_in_bits(type, value))
    return like;
  return MAKE(Expr, .kind = EXPR_INT, .type = type, .loc = like->loc,
              .bits = wrap_bits(type, type->kind == TYPE_BOOL ? value != 0 : (uint64_t)value));
}

static const Expr *truth_of(const Expr *test) {
  bool is_truth =
      test->kind == EXPR_BINARY && (op_is_comparison(test->op) || test->op == OP_AND_THEN || test->op == OP_OR_ELSE);
  if (is_truth || (test->kind == EXPR_UNARY && test->op == OP_NOT))
    return test;
  return expr_binary(OP_NOT_EQUAL, test, expr_zero(test->type));
}

static const Expr *fold_logical(const Expr *expr) {
  bool decisive = expr->op == OP_OR_ELSE;
  const Expr *left = operand(expr, 0), *right = operand(expr, 1);
  if (left->kind == EXPR_INT)
    return (left->bits != 0) == decisive ? constant(expr, decisive) : truth_of(right);
  if (right->kind == EXPR_INT)
    return (right->bits != 0) == decisive ? constant(expr, decisive) : truth_of(left);
  return expr;
}

static const Expr *fold_binary(const Expr *expr) {
  const Expr *left = operand(expr, 0), *right = operand(expr, 1);
  Op op = expr->op;
  if (op == OP_AND_THEN || op == OP_OR_ELSE)
    return fold_logical(expr);
  if (!type_is_integer(left->type))
    return expr;
  __int128 result = 0;
  if (left->kind == EXPR_INT && right->kind == EXPR_INT)
    return fold_integers(op, left->type, value_of(left), value_of(right), &result) ? constant(expr, result) : expr;
  bool ignores_zero = op == OP_ADD || op == OP_SUBTRACT || op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
  if (ignores_zero ? expr_is_int(right, 0) : (op == OP_MULTIPLY || op == OP_DIVIDE) && expr_is_int(right, 1))
    return left;
  if (op == OP_ADD ? expr_is_int(left, 0) : op == OP_MULTIPLY && expr_is_int(left, 1))
    return right;
  return op == OP_MULTIPLY && (expr_is_int(left, 0) || expr_is_int(right, 0)) ? constant(expr, 0) : expr;
}

static const Expr *fold_unary(const Expr *expr) {
  const Expr *inner = operand(expr, 0);
  if (inner->kind == EXPR_FLOAT && expr->op == OP_NEGATE)
    return expr_at(expr_float(expr->type, -inner->real), expr->loc);
  if (inner->kind != EXPR_INT)
    return expr;
  switch (expr->op) {
  case OP_NEGATE: return constant(expr, -value_of(inner));
  case OP_COMPLEMENT: return constant(expr, ~value_of(inner));
  case OP_NOT: return constant(expr, !inner->bits);
  default: return expr;
  }
}

static const Expr *fold_cast(const Expr *expr) {
  const Expr *inner = operand(expr, 0);
  const Type *to = expr->type;
  if (to == inner->type)
    return inner;
  if (inner->kind == EXPR_INT && (type_is_integer(to) || to->kind == TYPE_POINTER))
    return constant(expr, value_of(inner));
  if (to->kind == TYPE_FLOAT && (inner->kind == EXPR_INT || inner->kind == EXPR_FLOAT))
    return expr_at(expr_float(to, inner->kind == EXPR_INT ? (long double)value_of(inner) : inner->real), expr->loc);
  if (inner->kind != EXPR_CAST)
    return expr;
  const Expr *source = operand(inner, 0);
  bool are_pointers =
      to->kind == TYPE_POINTER && inner->type->kind == TYPE_POINTER && source->type->kind == TYPE_POINTER;
  return are_pointers || (type_is_integer(to) && type_holds(inner->type, source->type)) ? expr_cast(to, source) : expr;
}

// The lvalue `place`, standing where `original` did.
static const Expr *in_place_of(const Expr *original, const Expr *place) {
  Expr *copy = arena_copy(place, sizeof *place);
  copy->loc = original->loc.file ? original->loc : place->loc;
  copy->may_alias |= original->may_alias;
  return copy;
}

static const Expr *fold_index(const Expr *expr) {
  const Expr *base = operand(expr, 0), *index = operand(expr, 1);
  if (base->kind != EXPR_ADDRESS || expr->operands.count > 2)
    return expr;
  const Expr *place = operand(base, 0);
  if (expr_is_int(index, 0))
    return in_place_of(expr, place);
  // From &a[0][0], people index across the rows.
  if (place->kind == EXPR_INDEX && expr_is_int(operand(place, 1), 0) && place->operands.count == 2 &&
      !(operand(place, 0)->kind == EXPR_INDEX && operand(place, 0)->type->kind == TYPE_ARRAY))
    return in_place_of(expr, expr_index(operand(place, 0), index));
  return expr;
}

static const Expr *fold_address(const Expr *expr) {
  const Expr *place = operand(expr, 0);
  bool is_deref =
      place->kind == EXPR_INDEX && operand(place, 0)->type == expr->type && expr_is_int(operand(place, 1), 0);
  return is_deref ? operand(place, 0) : expr;
}

static const Expr *fold_field(const Expr *expr) {
  const Expr *record = operand(expr, 0);
  if (record->kind != EXPR_AGGREGATE || record->type->is_union || expr->field->is_bit_field ||
      !type_is_scalar(expr->type))
    return expr;
  int position = list_find((const void *)record->type->fields.items, record->type->fields.count, expr->field);
  return position < record->operands.count ? operand(record, position) : expr_zero(expr->type);
}

const Expr *fold_expr(const Expr *expr) {
  switch (expr->kind) {
  case EXPR_INDEX: return fold_index(expr);
  case EXPR_FIELD: return fold_field(expr);
  case EXPR_ADDRESS: return fold_address(expr);
  case EXPR_UNARY: return fold_unary(expr);
  case EXPR_BINARY: return fold_binary(expr);
  case EXPR_CAST: return fold_cast(expr);
  case EXPR_SELECT: return operand(expr, 0)->kind == EXPR_INT ? operand(expr, operand(expr, 0)->bits ? 1 : 2) : expr;
  default: return expr;
  }
}
