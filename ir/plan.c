#include "ir/plan.h"

#include <math.h>

#include "ir/fold.h"
#include "ir/library.h"

const char *combine_name(Combine op) {
  static const char *const names[] = {
      [COMBINE_ADD] = "+",   [COMBINE_MULTIPLY] = "*", [COMBINE_AND] = "&",       [COMBINE_OR] = "|",
      [COMBINE_XOR] = "^",   [COMBINE_ALL] = "&&",     [COMBINE_ANY] = "||",      [COMBINE_MIN] = "min",
      [COMBINE_MAX] = "max", [COMBINE_LAST] = "last",  [COMBINE_FIRST] = "first", [COMBINE_USER] = "reduce",
  };
  return names[op];
}

static const Expr *integer_extreme(const Type *type, bool greatest) {
  if (type->size <= 8)
    return expr_int(type, (int64_t)(greatest ? type_greatest(type) : type_least(type)));
  const Expr *ones = expr_unary(OP_COMPLEMENT, expr_zero(type_integer(type->size, false)));
  const Expr *top = expr_cast(type, expr_binary(OP_SHIFT_RIGHT, ones, expr_int(type_int(), type->is_signed)));
  return greatest ? top : expr_unary(OP_COMPLEMENT, top);
}

static const Expr *number(const Type *type, long double value) {
  if (type->kind == TYPE_COMPLEX)
    return expr_binary(OP_MAKE_COMPLEX, number(type->element, value), number(type->element, value == 0 ? value : 0));
  return type->kind == TYPE_FLOAT ? expr_float(type, value) : expr_int(type, (int64_t)value);
}

const Expr *fold_identity(Fold fold, const Type *type) {
  switch (fold.op) {
  case COMBINE_ADD: return number(type, -0.0L);
  case COMBINE_MULTIPLY:
  case COMBINE_ALL: return number(type, 1);
  case COMBINE_AND: return type->size > 8 ? expr_unary(OP_COMPLEMENT, expr_zero(type)) : expr_int(type, -1);
  case COMBINE_FIRST:
  case COMBINE_MIN:
  case COMBINE_MAX:
    if (type->kind != TYPE_FLOAT)
      return integer_extreme(type, fold.op != COMBINE_MAX);
    return number(type, fold.nan == NAN_DROPPED ? NAN : fold.op == COMBINE_MAX ? -INFINITY : INFINITY);
  case COMBINE_OR:
  case COMBINE_XOR:
  case COMBINE_ANY:
  case COMBINE_LAST:
  case COMBINE_USER: break;
  }
  return expr_zero(type);
}

const Expr *wrapping_binary(Op op, const Expr *left, const Expr *right) {
  const Type *type = left->type;
  if (!type_is_integer(type))
    return expr_binary(op, left, right);
  const Type *modular = type_integer(type->size < 4 ? 4 : type->size, false);
  return expr_cast(type, expr_binary(op, expr_cast(modular, left), expr_cast(modular, right)));
}

static const Expr *apply_extreme(Fold fold, const Expr *earlier, const Expr *later) {
  const Type *type = earlier->type;
  Op beats = fold.op == COMBINE_MAX ? OP_GREATER : OP_LESS;
  if (type->kind == TYPE_FLOAT && fold.nan == NAN_DROPPED) {
    const char *precision = type->size == 4 ? "f" : type->size == 8 ? "" : "l";
    return library_call(format("f%s%s", combine_name(fold.op), precision), type, EXPRS(earlier, later));
  }
  if (fold.nan == NAN_RESTARTS)
    return expr_select(expr_binary(beats, earlier, later), earlier, later);
  return expr_select(expr_binary(beats, later, earlier), later, earlier);
}

const Expr *fold_apply(Fold fold, const Expr *earlier, const Expr *later) {
  switch (fold.op) {
  case COMBINE_ADD: return wrapping_binary(OP_ADD, earlier, later);
  case COMBINE_MULTIPLY: return wrapping_binary(OP_MULTIPLY, earlier, later);
  case COMBINE_AND: return wrapping_binary(OP_AND, earlier, later);
  case COMBINE_OR: return wrapping_binary(OP_OR, earlier, later);
  case COMBINE_XOR: return wrapping_binary(OP_XOR, earlier, later);
  case COMBINE_ALL: return expr_cast(earlier->type, expr_binary(OP_AND_THEN, earlier, later));
  case COMBINE_ANY: return expr_cast(earlier->type, expr_binary(OP_OR_ELSE, earlier, later));
  case COMBINE_FIRST:
  case COMBINE_MIN:
  case COMBINE_MAX: return apply_extreme(fold, earlier, later);
  case COMBINE_LAST:
  case COMBINE_USER: break;
  }
  return later;
}

Plans unit_plans(const Unit *unit) {
  Plans plans = {0};
  FOR_EACH(loop, unit->loops) {
    if (loop->first_plan)
      PUSH(plans, loop->first_plan);
    if (loop->plan)
      PUSH(plans, loop->plan);
  }
  return plans;
}
