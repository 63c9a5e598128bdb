#include "ir/expr.h"

#include <math.h>
#include <string.h>

#include "ir/fold.h"
#include "ir/unit.h"

Var *var_new(const char *name, const Type *type) { return MAKE(Var, .name = name, .type = type, .is_temporary = true); }

Var *var_clone(const Var *var) { return arena_copy(var, sizeof *var); }

Exprs exprs_of(int count, const Expr *const *items) {
  return (Exprs){arena_copy((const void *)items, (size_t)count * sizeof *items), count, count};
}

// Many nodes fold away, so one goes to the arena only if it stays.
static const Expr *folded(const Expr *node) {
  const Expr *simpler = fold_expr(node);
  return simpler == node ? arena_copy(node, sizeof *node) : simpler;
}
#define FOLDED(...) folded(&(Expr){__VA_ARGS__})

const Expr *expr_int(const Type *type, int64_t value) {
  return MAKE(Expr, .kind = EXPR_INT, .type = type, .bits = wrap_bits(type, (uint64_t)value));
}

const Expr *expr_long(int64_t value) { return expr_int(type_long(), value); }

const Expr *expr_float(const Type *type, long double value) {
  long double rounded = type->size == 4 ? (float)value : type->size == 8 ? (double)value : value;
  return MAKE(Expr, .kind = EXPR_FLOAT, .type = type, .real = rounded);
}

const Expr *expr_string(const char *text) {
  const Type *type = type_array(type_integer(1, true), (int64_t)strlen(text) + 1);
  return expr_address(expr_index(MAKE(Expr, .kind = EXPR_STRING, .type = type, .text = text), expr_long(0)));
}

const Expr *expr_zero(const Type *type) {
  if (type->kind == TYPE_FLOAT)
    return expr_float(type, 0);
  if (type->kind == TYPE_COMPLEX)
    return expr_binary(OP_MAKE_COMPLEX, expr_zero(type->element), expr_zero(type->element));
  return type_is_scalar(type) ? expr_int(type, 0) : expr_aggregate(type, (Exprs){0});
}

const Expr *expr_var(Var *var) { return MAKE(Expr, .kind = EXPR_VAR, .type = var->type, .var = var); }

const Expr *expr_function(Function *function) {
  return MAKE(Expr, .kind = EXPR_FUNCTION, .type = type_pointer(function->type), .function = function);
}

const Expr *expr_index(const Expr *base, const Expr *index) {
  return FOLDED(.kind = EXPR_INDEX, .type = base->type->element, .operands = EXPRS(base, index));
}

const Expr *expr_deref(const Expr *pointer) { return expr_index(pointer, expr_int(type_int(), 0)); }

const Expr *expr_field(const Expr *record, const Field *field) {
  return FOLDED(.kind = EXPR_FIELD, .type = field->type, .operands = EXPRS(record), .field = field,
                .may_alias = record->may_alias || record->type->is_union);
}

const Expr *expr_address(const Expr *lvalue) {
  return FOLDED(.kind = EXPR_ADDRESS, .type = type_pointer(lvalue->type), .loc = lvalue->loc,
                .operands = EXPRS(lvalue));
}

const Expr *expr_offset(const Expr *pointer, const Expr *bytes) {
  if (expr_is_int(bytes, 0))
    return pointer;
  return expr_cast(pointer->type, expr_address(expr_index(expr_cast(type_bytes(), pointer), bytes)));
}

const Expr *expr_unary(Op op, const Expr *operand) {
  const Type *type = operand->type;
  if (op == OP_NOT)
    type = type_int();
  else if ((op == OP_REAL || op == OP_IMAGINARY) && type->kind == TYPE_COMPLEX)
    type = type->element;
  return FOLDED(.kind = EXPR_UNARY, .op = op, .type = type, .operands = EXPRS(operand));
}

static const Type *binary_type(Op op, const Type *left, const Type *right) {
  if (op_is_comparison(op) || op == OP_AND_THEN || op == OP_OR_ELSE)
    return type_int();
  if (op == OP_DISTANCE)
    return type_long();
  if (op == OP_MAKE_COMPLEX)
    return type_complex(left);
  return right->kind == TYPE_COMPLEX ? right : left;
}

const Expr *expr_binary(Op op, const Expr *left, const Expr *right) {
  const Type *type = binary_type(op, left->type, right->type);
  return FOLDED(.kind = EXPR_BINARY, .op = op, .type = type, .operands = EXPRS(left, right));
}

const Expr *expr_select(const Expr *test, const Expr *if_true, const Expr *if_false) {
  return FOLDED(.kind = EXPR_SELECT, .type = if_true->type, .operands = EXPRS(test, if_true, if_false));
}

const Expr *expr_cast(const Type *type, const Expr *operand) {
  if (type == operand->type)
    return operand;
  return FOLDED(.kind = EXPR_CAST, .type = type, .loc = operand->loc, .operands = EXPRS(operand));
}

const Expr *expr_call(Function *function, Exprs arguments) {
  return MAKE(Expr, .kind = EXPR_CALL, .type = function->type->element, .operands = arguments, .function = function);
}

const Expr *expr_aggregate(const Type *type, Exprs elements) {
  return MAKE(Expr, .kind = EXPR_AGGREGATE, .type = type, .operands = elements);
}

const Expr *expr_at(const Expr *expr, Loc loc) {
  Expr *copy = arena_copy(expr, sizeof *expr);
  copy->loc = loc;
  return copy;
}

const Expr *expr_with_operands(const Expr *expr, Exprs operands) {
  Expr copy = *expr;
  copy.operands = operands;
  return folded(&copy);
}

bool expr_is_int(const Expr *expr, int64_t value) { return expr->kind == EXPR_INT && expr->bits == (uint64_t)value; }

bool expr_is_var(const Expr *expr, const Var *var) { return expr->kind == EXPR_VAR && expr->var == var; }

bool expr_is_lvalue(const Expr *expr) {
  if (expr->kind == EXPR_FIELD)
    return expr_is_lvalue(operand(expr, 0));
  return expr->kind == EXPR_VAR || expr->kind == EXPR_INDEX || expr->kind == EXPR_STRING;
}

static bool same_payload(const Expr *a, const Expr *b) {
  switch (a->kind) {
  case EXPR_INT: return a->bits == b->bits;
  case EXPR_FLOAT: return a->real == b->real && signbit(a->real) == signbit(b->real);
  case EXPR_STRING: return memcmp(a->text, b->text, (size_t)a->type->size) == 0;
  case EXPR_VAR: return a->var == b->var;
  case EXPR_FUNCTION:
  case EXPR_CALL:
    return a->function == b->function ||
           (a->function->is_library && b->function->is_library && string_equal(a->function->name, b->function->name));
  case EXPR_FIELD:
  case EXPR_AGGREGATE: return a->field == b->field;
  case EXPR_UNARY:
  case EXPR_BINARY: return a->op == b->op;
  case EXPR_INDEX:
  case EXPR_ADDRESS:
  case EXPR_SELECT:
  case EXPR_CAST: break;
  }
  return true;
}

bool expr_equal(const Expr *a, const Expr *b) {
  if (a == b)
    return true;
  if (a->kind != b->kind || a->type != b->type || a->operands.count != b->operands.count || !same_payload(a, b))
    return false;
  for (int i = 0; i < a->operands.count; i++)
    if (!expr_equal(operand(a, i), operand(b, i)))
      return false;
  return true;
}

const Expr *lvalue_root(const Expr *lvalue) {
  while (lvalue->kind == EXPR_FIELD || (lvalue->kind == EXPR_INDEX && operand(lvalue, 0)->type->kind == TYPE_ARRAY))
    lvalue = operand(lvalue, 0);
  return lvalue;
}

Var *lvalue_variable(const Expr *lvalue) {
  const Expr *root = lvalue_root(lvalue);
  return root->kind == EXPR_VAR ? root->var : NULL;
}

bool op_is_comparison(Op op) { return op >= OP_LESS && op <= OP_NOT_EQUAL; }

Op op_mirrored(Op comparison) {
  static const Op mirrored[] = {OP_GREATER, OP_GREATER_EQUAL, OP_LESS, OP_LESS_EQUAL, OP_EQUAL, OP_NOT_EQUAL};
  return mirrored[comparison - OP_LESS];
}

Op op_negated(Op comparison) {
  static const Op negated[] = {OP_GREATER_EQUAL, OP_GREATER, OP_LESS_EQUAL, OP_LESS, OP_NOT_EQUAL, OP_EQUAL};
  return negated[comparison - OP_LESS];
}
