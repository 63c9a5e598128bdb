// transforms/vector/widen_division.c: integer quotients and remainders for all lanes of a part; see widen.h.
// No instruction has them, but a quotient of doubles truncates to the right integer while both are below 2^52.
#include "transforms/vector/widen.h"

enum { RARITY = 20, LARGE_DIVISOR = 1 << 14 };

// The compiler multiplies in place of dividing by a constant, though only for 32 bits or a power of two.
bool divides_by_multiplying(const Expr *division) {
  const Expr *divisor = operand(division, 1);
  return divisor->kind == EXPR_INT && (int64_t)divisor->bits > 0 &&
         (division->type->size <= 4 || (divisor->bits & (divisor->bits - 1)) == 0);
}

// `guess`, unless `is_wrong` holds; then the lanes divide in turn.
static const Expr *checked(Part part, const Expr *division, const Expr *guess, const Expr *is_wrong) {
  Widener *widener = part.widener;
  Var *result = block_define(widener->out, "divided", expr_cast(vector_type(widener, division->type), guess));
  Stmt *outer = widener->out, *branch = rare_branch(is_wrong);
  widener->out = branch->body;
  widener->frequency /= RARITY;
  const Expr *exact = widen_lane_by_lane(part, division);
  block_add(widener->out, stmt_set(result, exact));
  widener->frequency *= RARITY;
  widener->out = outer;
  block_add(outer, branch);
  return expr_var(result);
}

static const Expr *unsigned_operand(Part part, const Expr *division, int position) {
  const Type *natural = vector_type(part.widener, type_integer(division->type->size, false));
  return hold(part.widener, position ? "divisor" : "dividend",
              expr_cast(natural, widen_value(part, operand(division, position))));
}

// As in `(x + 1) % width`: the dividend is seldom twice the divisor.
static const Expr *wrap_around(Part part, const Expr *remainder) {
  Widener *widener = part.widener;
  const Expr *dividend = unsigned_operand(part, remainder, 0), *divisor = unsigned_operand(part, remainder, 1);
  const Type *natural = dividend->type->element;
  const Expr *is_less = mask_compare(part, OP_LESS, dividend, divisor);
  const Expr *reduced =
      hold(widener, "reduced",
           vector_select(widener, is_less, dividend, vector_binary(widener, OP_SUBTRACT, dividend, divisor)));
  const Expr *fails = mask_bits(widener, mask_compare(part, OP_GREATER_EQUAL, reduced, divisor));
  // With a divisor of at most a quarter of the range, no negative dividend passes for a large one.
  const Expr *is_huge = expr_binary(OP_GREATER, expr_cast(natural, operand(remainder, 1)),
                                    expr_int(natural, (int64_t)1 << (8 * natural->size - 2)));
  return checked(part, remainder, reduced, expr_binary(OP_OR_ELSE, fails, is_huge));
}

static const Expr *divide_as_doubles(Part part, const Expr *division) {
  Widener *widener = part.widener;
  const Expr *dividend = unsigned_operand(part, division, 0), *divisor = unsigned_operand(part, division, 1);
  const Type *natural = dividend->type->element;
  bool is_long = natural->size == 8;
  charge(widener, (part.mask ? 6.0 : 3.0) * widener->gang.lanes); // the divider is busy with lanes that are off too
  const Expr *result =
      is_long ? isa_operation(widener, "divide_64", dividend->type, EXPRS(dividend, divisor))
              : common_operation(widener, "divide_32", dividend->type, EXPRS(lane_count(widener), dividend, divisor));
  if (division->op == OP_REMAINDER)
    result = vector_binary(widener, OP_SUBTRACT, dividend, vector_binary(widener, OP_MULTIPLY, result, divisor));
  if (!is_long && division->type->is_signed)
    return expr_cast(vector_type(widener, division->type), result);
  const Expr *most = vector_splat(widener, expr_int(natural, ((int64_t)1 << (is_long ? 52 : 31)) - 1));
  const Expr *are_large = mask_compare(part, OP_GREATER, vector_binary(widener, OP_OR, dividend, divisor), most);
  return checked(part, division, result, mask_bits(widener, are_large));
}

// With a large divisor, any quotient is so small that a rounded product is at most one too much.
static const Expr *divide_by_estimate(Part part, const Expr *division) {
  Widener *widener = part.widener;
  const Type *real = type_float(8), *natural = type_size();
  const Expr *dividend = unsigned_operand(part, division, 0), *divisor = expr_cast(natural, operand(division, 1));
  const Expr *inverse = expr_binary(OP_DIVIDE, expr_float(real, 1), expr_cast(real, divisor));
  const Expr *estimate = vector_binary(widener, OP_MULTIPLY, widen_conversion(part, dividend, natural, real), inverse);
  // From 2^52 on, a double is an integer and has it in its low bits.
  estimate = expr_cast(dividend->type, vector_binary(widener, OP_ADD, estimate, expr_float(real, 0x1p52L)));
  estimate = hold(widener, "estimate", vector_binary(widener, OP_AND, estimate, expr_int(natural, (1L << 52) - 1)));
  charge(widener, 2);
  const Expr *rest =
      hold(widener, "rest",
           vector_binary(widener, OP_SUBTRACT, dividend, vector_binary(widener, OP_MULTIPLY, estimate, divisor)));
  const Expr *excess = vector_binary(widener, OP_SHIFT_RIGHT, rest, expr_int(natural, 63));
  const Expr *result = division->op == OP_DIVIDE
                           ? vector_binary(widener, OP_SUBTRACT, estimate, excess)
                           : vector_binary(widener, OP_ADD, rest,
                                           vector_binary(widener, OP_AND, expr_unary(OP_NEGATE, excess), divisor));
  if (!division->type->is_signed)
    return result;
  const Expr *are_negative =
      mask_compare(part, OP_GREATER, dividend, vector_splat(widener, expr_int(natural, INT64_MAX)));
  return checked(part, division, result, mask_bits(widener, are_negative));
}

// A hash or a random number that is reduced to a fixed range uses all its bits.
static bool is_likely_small(const Widener *widener, const Expr *division) {
  return division->type == type_int() || shape_of(widener->shapes, operand(division, 0)).kind != SHAPE_VARYING ||
         shape_of(widener->shapes, operand(division, 1)).kind != SHAPE_UNIFORM;
}

const Expr *widen_integer_division(Part part, const Expr *division) {
  const Shapes *shapes = part.widener->shapes;
  const Expr *dividend = operand(division, 0);
  if (division->op == OP_REMAINDER && shape_of(shapes, operand(division, 1)).kind == SHAPE_UNIFORM &&
      dividend->kind != EXPR_VAR && is_mostly_consecutive(shapes, division))
    return wrap_around(part, division);
  const Expr *divisor = operand(division, 1);
  if (division->type->size == 8 && divisor->kind == EXPR_INT && divisor->bits >= LARGE_DIVISOR &&
      divisor->bits < 1UL << 62)
    return divide_by_estimate(part, division);
  return division->type->size >= 4 && is_likely_small(part.widener, division) ? divide_as_doubles(part, division)
                                                                              : widen_lane_by_lane(part, division);
}
