#include "analysis/term_expr.h"

#include "ir/fold.h"
#include "ir/library.h"
#include "ir/print.h"
#include "ir/walk.h"

enum { LARGEST_INLINE_EXPRESSION = 24 };

static bool fits_long(const Term *term) { return term->range.least > INT64_MIN && term->range.greatest <= INT64_MAX; }

static const Type *type_for(const Term *term) {
  bool is_narrow = fits_long(term) || term->kind == TERM_COMPARE;
  FOR_EACH(inner, term->operands)
    is_narrow &= fits_long(inner);
  return is_narrow ? type_long() : type_wide();
}

const Expr *term_expr_as(TermWriter *writer, const Type *type, Term *term) {
  const Expr *value = term_expr(writer, term);
  if (type->kind == TYPE_POINTER && value->type->kind != TYPE_POINTER)
    value = expr_cast(type_long(), value);
  return expr_cast(type, value);
}

const Expr *term_expr_clamped(TermWriter *writer, Term *term) {
  if (term->range.least >= -((Wide)1 << 62) && term->range.greatest <= (Wide)1 << 62)
    return term_expr_as(writer, type_long(), term);
  return library_call("prange_clamp", type_long(), EXPRS(term_expr_as(writer, type_wide(), term)));
}

static const Expr *constant_expr(Wide value) {
  if (value >= INT64_MIN && value <= INT64_MAX)
    return expr_long((int64_t)value);
  const Expr *low = expr_cast(type_wide(), expr_int(type_size(), (int64_t)value));
  const Expr *unit = expr_binary(OP_SHIFT_LEFT, expr_int(type_wide(), 1), expr_int(type_int(), 64));
  return expr_binary(OP_ADD, expr_binary(OP_MULTIPLY, expr_int(type_wide(), (int64_t)(value >> 64)), unit), low);
}

static bool is_negated(const Term *term) {
  const Term *factor = term->kind == TERM_MULTIPLY ? term_operand(term, 1) : term;
  return factor->kind == TERM_CONSTANT && factor->value < 0;
}

static Term *negation_of(Term *term) {
  return term->kind == TERM_MULTIPLY ? term_times(term_operand(term, 0), -term_operand(term, 1)->value)
                                     : term_times(term, -1);
}

static const Expr *arithmetic_expr(TermWriter *writer, Term *term) {
  Term *left = term_operand(term, 0), *right = term_operand(term, 1);
  bool subtracts = term->kind == TERM_ADD && is_negated(right);
  const Type *type = type_for(term);
  const Expr *a = term_expr_as(writer, type, left),
             *b = term_expr_as(writer, type, subtracts ? negation_of(right) : right);
  if (term->kind == TERM_ADD || term->kind == TERM_MULTIPLY)
    return expr_binary(subtracts ? OP_SUBTRACT : term->kind == TERM_ADD ? OP_ADD : OP_MULTIPLY, a, b);
  bool rounds_alike = term->kind != TERM_FLOOR_DIVIDE || left->range.least >= 0;
  if (term->kind <= TERM_FLOOR_DIVIDE && right->range.least > 0 && rounds_alike)
    return expr_binary(term->kind == TERM_REMAINDER ? OP_REMAINDER : OP_DIVIDE, a, b);
  if (term->kind == TERM_FLOOR_DIVIDE && right->kind == TERM_CONSTANT && right->value > 0 &&
      right->value <= INT64_MAX && !(right->value & (right->value - 1)))
    return expr_binary(OP_SHIFT_RIGHT, a, expr_int(type_int(), __builtin_ctzll((uint64_t)right->value)));
  static const char *const helpers[] = {[TERM_DIVIDE] = "prange_divide",
                                        [TERM_REMAINDER] = "prange_remainder",
                                        [TERM_FLOOR_DIVIDE] = "prange_floor_divide",
                                        [TERM_MIN] = "prange_min",
                                        [TERM_MAX] = "prange_max"};
  return library_call(helpers[term->kind], type, EXPRS(a, b));
}

static const Type *common_type(Term *a, Term *b) {
  if (!term_is_integer(a))
    return a->type;
  return fits_long(a) && fits_long(b) ? type_long() : type_wide();
}

static const Expr *operation_expr(TermWriter *writer, const Term *term) {
  Exprs operands = {0};
  for (int i = 0; i < term->operands.count; i++)
    PUSH(operands, term_expr_as(writer, operand(term->shape, i)->type, term_operand(term, i)));
  return expr_with_operands(term->shape, operands);
}

static const Expr *build(TermWriter *writer, Term *term) {
  Term *const *inner = term->operands.items;
  switch (term->kind) {
  case TERM_CONSTANT: return constant_expr(term->value);
  case TERM_VARIABLE: return expr_var(term->var);
  case TERM_COMPARE: {
    const Type *type = common_type(inner[0], inner[1]);
    return expr_binary(term->op, term_expr_as(writer, type, inner[0]), term_expr_as(writer, type, inner[1]));
  }
  case TERM_NOT: return expr_unary(OP_NOT, term_expr(writer, inner[0]));
  case TERM_AND:
  case TERM_OR:
    return expr_binary(term->kind == TERM_AND ? OP_AND_THEN : OP_OR_ELSE, term_expr(writer, inner[0]),
                       term_expr(writer, inner[1]));
  case TERM_SELECT: {
    const Type *type = common_type(inner[1], inner[2]);
    return expr_select(term_expr(writer, inner[0]), term_expr_as(writer, type, inner[1]),
                       term_expr_as(writer, type, inner[2]));
  }
  case TERM_WRAP: return term_expr_as(writer, term->type, inner[0]);
  case TERM_OPERATION: return operation_expr(writer, term);
  default: return arithmetic_expr(writer, term);
  }
}

const Expr *term_expr(TermWriter *writer, Term *term) {
  const Expr *expr = map_get(&writer->named, term);
  if (expr)
    return expr;
  expr = build(writer, term);
  if (expr->type->kind == TYPE_POINTER)
    expr = expr_cast(type_long(), expr);
  if (writer->code && expr_nodes(expr).count > LARGEST_INLINE_EXPRESSION)
    expr = expr_var(
        block_define(writer->code, term->range.greatest <= 1 && term->range.least >= 0 ? "holds" : "part", expr));
  map_put(&writer->named, term, expr);
  return expr;
}

static const Expr *drop_conversion(const Expr *expr, void *unused) {
  (void)unused;
  if (expr->kind == EXPR_INT && type_holds_value(type_int(), bits_value(expr->type, expr->bits)))
    return expr_int(type_int(), (int64_t)expr->bits);
  return expr->kind == EXPR_CAST && expr->type->size >= 8 && type_is_integer(expr->type) ? operand(expr, 0) : expr;
}

const char *term_text(Term *term) {
  return dump_expr(walk_expr(term_expr(&(TermWriter){0}, term), &(Walker){.after_expr = drop_conversion}));
}
