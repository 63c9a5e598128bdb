// transforms/vector/widen_math.c: calls of <math.h> for all lanes of a part; see widen.h.
#include "ir/library.h"
#include "transforms/vector/widen.h"
#include <math.h>
#include <stdlib.h>

// Whether the call is of the function that has this name for double.
static bool calls(const Expr *call, const char *name) {
  if (call->kind != EXPR_CALL || !call->operands.count)
    return false;
  const Type *type = operand(call, 0)->type;
  return type->kind == TYPE_FLOAT && type->size <= 8 &&
         string_equal(call->function->name, type->size == 4 ? format("%sf", name) : name);
}

static const Expr *as_bits(Widener *widener, const Expr *vector) {
  return expr_cast(vector_type(widener, type_integer(vector->type->element->size, true)), vector);
}

static const Expr *sign_bit(const Type *type) {
  return expr_int(type_integer(type->size, true), INT64_MIN >> (64 - 8 * type->size));
}

static const Expr *magnitude_bits(Widener *widener, const Expr *x) {
  return vector_binary(widener, OP_AND, as_bits(widener, x), expr_unary(OP_COMPLEMENT, sign_bit(x->type->element)));
}

static const Expr *with_sign_of(Widener *widener, const Expr *x, const Expr *sign) {
  const Expr *bit = vector_binary(widener, OP_AND, as_bits(widener, sign), sign_bit(x->type->element));
  return expr_cast(x->type, vector_binary(widener, OP_OR, magnitude_bits(widener, x), bit));
}

// The instruction gives its second operand if either is NaN.
static const Expr *extreme_of_numbers(Part part, const char *instruction, const Expr *a, const Expr *b) {
  Widener *widener = part.widener;
  a = hold(widener, "first", a);
  b = hold(widener, "second", b);
  const Expr *is_number = mask_compare((Part){.widener = widener}, OP_EQUAL, b, b);
  return vector_select(widener, is_number, common_operation(widener, instruction, a->type, EXPRS(a, b)), a);
}

// Adding just under a half, away from zero, cannot round up by mistake.
static const Expr *rounded(Widener *widener, const Expr *x) {
  const Type *type = x->type->element;
  const Expr *half = vector_splat(widener, expr_float(type, type->size == 4 ? 0x1.fffffep-2L : 0x1.fffffffffffffp-2L));
  x = hold(widener, "unrounded", x);
  return isa_operation(widener, "trunc", x->type,
                       EXPRS(vector_binary(widener, OP_ADD, x, with_sign_of(widener, half, x))));
}

static const Expr *argument(Part part, const Expr *call, int position) {
  return widen_value(part, operand(call, position));
}

// Functions whose vector form gives the scalar one's bits.
static const Expr *widen_exact(Part part, const Expr *call) {
  static const char *const roundings[] = {"floor", "ceil", "trunc", "rint"};
  Widener *widener = part.widener;
  const Type *type = vector_type(widener, call->type);
  for (int k = 0; k < COUNT_OF(roundings); k++)
    if (calls(call, roundings[k]))
      return isa_operation(widener, roundings[k], type, EXPRS(argument(part, call, 0)));
  if (calls(call, "nearbyint"))
    return isa_operation(widener, "rint", type, EXPRS(argument(part, call, 0)));
  if (calls(call, "sqrt")) {
    charge(widener, (double)type->size / 4);
    return common_operation(widener, "lanes_sqrt", type, EXPRS(argument(part, call, 0)));
  }
  if (calls(call, "round"))
    return rounded(widener, argument(part, call, 0));
  if (calls(call, "fabs"))
    return expr_cast(type, magnitude_bits(widener, argument(part, call, 0)));
  if (!calls(call, "copysign") && !calls(call, "fma") &&
      (widener->gang.fp == FP_STRICT || (!calls(call, "fmin") && !calls(call, "fmax"))))
    return NULL;
  const Expr *a = argument(part, call, 0), *b = argument(part, call, 1);
  if (calls(call, "fma"))
    return common_operation(widener, "lanes_fma", type, EXPRS(a, b, argument(part, call, 2)));
  if (calls(call, "copysign"))
    return with_sign_of(widener, a, b);
  return extreme_of_numbers(part, calls(call, "fmin") ? "lanes_min" : "lanes_max", a, b);
}

static const Expr *real_call(const char *name, const Expr *x) {
  return library_call(x->type->size == 4 ? format("%sf", name) : name, x->type, EXPRS(x));
}

// Functions that plain operators and other functions can express.
static const Expr *spelled_out(const Expr *call) {
  const char *name = call->function->name;
  const Expr *x = call->operands.count ? operand(call, 0) : NULL;
  if (library_is_absolute(call->function))
    return expr_select(expr_binary(OP_LESS, x, expr_zero(x->type)), expr_unary(OP_NEGATE, x), x);
  if (string_equal(name, "__builtin_isnan"))
    return expr_binary(OP_NOT_EQUAL, x, x);
  if (string_equal(name, "__builtin_isfinite") && x->type->kind == TYPE_FLOAT && x->type->size <= 8)
    return expr_binary(OP_LESS, real_call("fabs", x), expr_float(x->type, INFINITY));
  if (calls(call, "lrint") || calls(call, "lround"))
    return expr_cast(call->type, real_call(calls(call, "lrint") ? "rint" : "round", x));
  return NULL;
}

static const Expr *positive_power(Widener *widener, const Expr *x, int halves) {
  const Expr *power = halves % 2 ? common_operation(widener, "lanes_sqrt", x->type, EXPRS(x)) : x;
  charge(widener, halves % 2 ? (double)x->type->size / 4 : 0);
  for (int left = halves - 2; left > 0; left -= 2)
    power = vector_binary(widener, OP_MULTIPLY, power, x);
  return power;
}

// A small power that is a multiple of one half, if its roundings add up to no more than the library's error.
static const Expr *widen_small_power(Part part, const Expr *call) {
  enum { MOST_ROUNDINGS = 4 };
  Widener *widener = part.widener;
  long double exponent = operand(call, 1)->kind == EXPR_FLOAT ? operand(call, 1)->real : 0;
  int halves = exponent > -8 && exponent < 8 ? (int)(2 * exponent) : 0, factors = abs(halves) / 2;
  if (!halves || halves != 2 * exponent || factors - 1 + abs(halves) % 2 * 2 + (halves < 0) > MOST_ROUNDINGS)
    return NULL;
  const Expr *x = hold(widener, "base", argument(part, call, 0)), *one = expr_float(x->type->element, 1);
  if (halves % 2) {
    // Such a power of minus zero or minus infinity is that of its magnitude.
    const Expr *magnitude = hold(widener, "magnitude", expr_cast(x->type, magnitude_bits(widener, x)));
    const Expr *doubled = vector_binary(widener, OP_ADD, x, x);
    x = hold(widener, "base",
             vector_select(widener, mask_compare((Part){.widener = widener}, OP_EQUAL, doubled, x), magnitude, x));
  }
  if (halves > 0)
    return positive_power(widener, x, halves);
  // The opposite power may overflow where this one is subnormal. Inverting first costs roundings, dividing twice time.
  charge(widener, (double)x->type->size / 5 * (halves < -4 ? 2 : 1));
  if (halves == -1)
    return vector_binary(widener, OP_DIVIDE, one, positive_power(widener, x, 1));
  if (halves >= -4)
    return positive_power(widener, hold(widener, "inverse", vector_binary(widener, OP_DIVIDE, one, x)), -halves);
  const Expr *next = vector_binary(widener, OP_DIVIDE, one, positive_power(widener, x, -halves - 2));
  return vector_binary(widener, OP_DIVIDE, next, x);
}

static const Expr *widen_approximate(Part part, const Expr *call, const char *name) {
  Widener *widener = part.widener;
  const Type *type = vector_type(widener, call->type);
  bool is_inline = string_equal(name, "exp");
  Exprs arguments = {0};
  FOR_EACH(scalar, call->operands) {
    const Expr *vector = widen_value(part, scalar);
    // The library is slow on odd values, such as lanes that are off may hold.
    if (part.mask && !is_inline)
      vector = vector_select(widener, part.mask, vector, vector_splat(widener, expr_float(call->type, 1)));
    PUSH(arguments, vector);
  }
  charge(widener, is_inline ? 10 : 25);
  return common_operation(widener, format("%s_%s", name, type->name), type, arguments);
}

const Expr *widen_call(Part part, const Expr *call) {
  const Expr *plain = spelled_out(call);
  if (plain)
    return widen_value(part, plain);
  const Expr *exact = widen_exact(part, call);
  if (exact || call->is_exact || part.widener->gang.fp == FP_STRICT)
    return exact;
  const Expr *power = calls(call, "pow") ? widen_small_power(part, call) : NULL;
  if (power)
    return power;
  if (calls(call, "exp"))
    return widen_approximate(part, call, "exp");
  for (const VectorFunction *function = vector_functions; function->name; function++)
    if (calls(call, function->name))
      return widen_approximate(part, call, function->name);
  return NULL;
}

// Only AVX-512's estimate takes denormal numbers.
const Expr *widen_reciprocal_root(Part part, const Expr *quotient) {
  Widener *widener = part.widener;
  const Expr *dividend = operand(quotient, 0), *root = operand(quotient, 1);
  if (quotient->op != OP_DIVIDE || !calls(root, "sqrt") || root->is_exact || widener->gang.isa != ISA_AVX512 ||
      shape_of(widener->shapes, root).kind == SHAPE_UNIFORM)
    return NULL;
  const Expr *x = argument(part, root, 0);
  const Expr *reciprocal = isa_operation(widener, "rsqrt", x->type, EXPRS(lane_count(widener), x));
  charge(widener, (double)root->type->size);
  if (dividend->kind == EXPR_FLOAT && dividend->real == 1)
    return reciprocal;
  return vector_binary(widener, OP_MULTIPLY, widen_value(part, dividend), reciprocal);
}
