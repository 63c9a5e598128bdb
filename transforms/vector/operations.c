// transforms/vector/operations.c: vector types and operations as IR; see widen.h and prange/vector.h.
#include "ir/library.h"
#include "transforms/vector/widen.h"

static const double operation_price = 0.5;

int isa_vector_bytes(Isa isa) { return isa == ISA_AVX512 ? 64 : 32; }

int isa_registers(Isa isa) { return isa == ISA_AVX512 ? 32 : 16; }

void charge(Widener *widener, double cycles) { widener->cycles += cycles * widener->frequency; }

void give_up(Widener *widener, const char *why) {
  if (!widener->failure)
    widener->failure = why;
}

Stmt *rare_branch(const Expr *test) {
  return stmt_if(library_call("prange_seldom", type_int(), EXPRS(test)), NULL, NULL);
}

bool is_rare_branch(const Stmt *branch) {
  const Expr *test = branch->value;
  return test->kind == EXPR_CALL && string_equal(test->function->name, "prange_seldom") &&
         block_is_empty(branch->otherwise);
}

const Expr *hold(Widener *widener, const char *name, const Expr *value) {
  return value->kind == EXPR_VAR ? value : expr_var(block_define(widener->out, name, value));
}

// ---- Types

const Type *lane_type(const Type *scalar) {
  if (scalar->kind == TYPE_POINTER)
    return type_size();
  return type_is_integer(scalar) && scalar->size < 4 ? type_int() : scalar;
}

const Type *vector_type(Widener *widener, const Type *scalar) {
  const Type *element = lane_type(scalar);
  if ((element->kind != TYPE_INT && element->kind != TYPE_FLOAT) || element->size > 8) {
    give_up(widener, element->kind == TYPE_COMPLEX ? "it computes with complex numbers"
                     : type_is_scalar(element)     ? "it computes with numbers of more than 64 bits"
                                                   : "it handles whole structs or arrays");
    element = type_int();
  }
  widener->needs_wide_lanes |= element->size * widener->gang.lanes > isa_vector_bytes(widener->gang.isa);
  return type_vector(element, widener->gang.lanes);
}

const Expr *lane_count(const Widener *widener) { return expr_int(type_int(), widener->gang.lanes); }

bool has_bit_masks(const Widener *widener) { return widener->gang.isa == ISA_AVX512; }

// ---- Values

const Expr *common_operation(Widener *widener, const char *name, const Type *result, Exprs arguments) {
  charge(widener, operation_price);
  return library_call(format("prange_%s", name), result, arguments);
}

const Expr *isa_operation(Widener *widener, const char *name, const Type *result, Exprs arguments) {
  return common_operation(widener, format("%s_%s", has_bit_masks(widener) ? "avx512" : "avx2", name), result,
                          arguments);
}

void add_operation(Widener *widener, const Expr *operation) {
  block_add(widener->out, stmt_call(NULL, operation->function, operation->operands));
}

static const Expr *binary_of_type(Widener *widener, const Type *type, Op op, const Expr *left, const Expr *right) {
  charge(widener, operation_price);
  return MAKE(Expr, .kind = EXPR_BINARY, .op = op, .type = type, .operands = EXPRS(left, right));
}

const Expr *vector_binary(Widener *widener, Op op, const Expr *left, const Expr *right) {
  // Clang has no ++ for vectors.
  if ((op == OP_ADD || op == OP_SUBTRACT) && expr_is_int(right, 1))
    right = vector_splat(widener, right);
  return binary_of_type(widener, left->type->kind == TYPE_OPAQUE ? left->type : right->type, op, left, right);
}

const Expr *vector_splat(Widener *widener, const Expr *scalar) {
  const Type *type = vector_type(widener, scalar->type);
  return library_call("prange_splat", type, EXPRS(lane_count(widener), expr_cast(type->element, scalar)));
}

const Expr *vector_ramp(Widener *widener, const Type *scalar, const Expr *stride) {
  const Type *type = vector_type(widener, scalar);
  const Expr *step = expr_cast(type->element, stride);
  Exprs numbers = {0};
  for (int lane = 0; lane < widener->gang.lanes; lane++) {
    const Expr *number = expr_int(type->element, lane);
    PUSH(numbers, step->kind == EXPR_INT ? expr_binary(OP_MULTIPLY, number, step) : number);
  }
  const Expr *ramp = expr_aggregate(type, numbers);
  return step->kind == EXPR_INT ? ramp : vector_binary(widener, OP_MULTIPLY, ramp, step);
}

const Expr *vector_resized(Widener *widener, const Expr *integers, int64_t size) {
  const Type *element = integers->type->element, *result = vector_type(widener, type_integer(size, true));
  if (element->size == size)
    return integers;
  if (size == 4)
    return isa_operation(widener, "i64_to_i32", result, EXPRS(integers));
  return common_operation(widener, element->is_signed ? "i32_to_i64" : "u32_to_i64", result, EXPRS(integers));
}

const Expr *vector_select(Widener *widener, const Expr *mask, const Expr *if_on, const Expr *if_off) {
  return isa_operation(widener, "select", if_on->type, EXPRS(mask_for(widener, mask, if_on->type), if_on, if_off));
}

// ---- Masks. One that is a vector fills a register.

const Type *mask_type(const Widener *widener) {
  Gang gang = widener->gang;
  return has_bit_masks(widener) ? type_bit_mask()
                                : type_vector(type_integer(isa_vector_bytes(gang.isa) / gang.lanes, true), gang.lanes);
}

const Expr *mask_for(Widener *widener, const Expr *mask, const Type *vector) {
  return has_bit_masks(widener) ? mask : vector_resized(widener, mask, vector->element->size);
}

const Expr *mask_first_lanes(Widener *widener, const Expr *count) {
  const Type *type = mask_type(widener);
  if (has_bit_masks(widener))
    return library_call("prange_avx512_first_lanes", type, EXPRS(count));
  if (expr_is_int(count, 0) || expr_is_int(count, widener->gang.lanes))
    return vector_splat(widener, expr_int(type->element, expr_is_int(count, 0) ? 0 : -1));
  return vector_binary(widener, OP_LESS, vector_ramp(widener, type->element, expr_long(1)),
                       expr_cast(type->element, count));
}

const Expr *mask_of_part(Part part) {
  return part.mask ? part.mask : mask_first_lanes(part.widener, lane_count(part.widener));
}

const Expr *mask_compare(Part part, Op op, const Expr *left, const Expr *right) {
  static const char *const names[] = {
      [OP_LESS] = "less", [OP_LESS_EQUAL] = "less_equal", [OP_EQUAL] = "equal", [OP_NOT_EQUAL] = "not_equal"};
  Widener *widener = part.widener;
  const Type *type = mask_type(widener);
  if (!has_bit_masks(widener)) {
    const Type *truths = vector_type(widener, type_integer(left->type->element->size, true));
    // Clang's comparisons of long give long long.
    const Expr *holds = MAKE(Expr, .kind = EXPR_CAST, .type = truths,
                             .operands = EXPRS(binary_of_type(widener, truths, op, left, right)));
    holds = vector_resized(widener, holds, type->element->size);
    return part.mask ? vector_binary(widener, OP_AND, holds, part.mask) : holds;
  }
  if (op == OP_GREATER || op == OP_GREATER_EQUAL)
    return mask_compare(part, op_mirrored(op), right, left);
  return part.mask ? isa_operation(widener, format("%s_in", names[op]), type, EXPRS(left, right, part.mask))
                   : isa_operation(widener, names[op], type, EXPRS(left, right));
}

const Expr *mask_or(Widener *widener, const Expr *a, const Expr *b) {
  return has_bit_masks(widener) ? isa_operation(widener, "or", a->type, EXPRS(a, b))
                                : vector_binary(widener, OP_OR, a, b);
}

const Expr *mask_and_not(Widener *widener, const Expr *a, const Expr *b) {
  return has_bit_masks(widener) ? isa_operation(widener, "and_not", a->type, EXPRS(a, b))
                                : vector_binary(widener, OP_AND, a, expr_unary(OP_COMPLEMENT, b));
}

const Expr *mask_bits(Widener *widener, const Expr *mask) {
  return isa_operation(widener, "bits", type_integer(4, false), EXPRS(mask));
}
