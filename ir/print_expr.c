// ir/print_expr.c: expressions as C; see ir/print.h.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/fold.h"
#include "ir/print_state.h"

// Coarser than C's where parentheses help the reader.
typedef enum Precedence { SELECTION, EITHER, BOTH, BITWISE, COMPARISON, SUM, PRODUCT, PREFIX, POSTFIX } Precedence;

typedef struct Printed {
  const char *text;
  Precedence precedence;
} Printed;

static const Printed operators[] = {
    [OP_NEGATE] = {"-", PREFIX},
    [OP_COMPLEMENT] = {"~", PREFIX},
    [OP_NOT] = {"!", PREFIX},
    [OP_REAL] = {"__real__ ", PREFIX},
    [OP_IMAGINARY] = {"__imag__ ", PREFIX},
    [OP_ADD] = {"+", SUM},
    [OP_SUBTRACT] = {"-", SUM},
    [OP_MULTIPLY] = {"*", PRODUCT},
    [OP_DIVIDE] = {"/", PRODUCT},
    [OP_REMAINDER] = {"%", PRODUCT},
    [OP_SHIFT_LEFT] = {"<<", BITWISE},
    [OP_SHIFT_RIGHT] = {">>", BITWISE},
    [OP_AND] = {"&", BITWISE},
    [OP_OR] = {"|", BITWISE},
    [OP_XOR] = {"^", BITWISE},
    [OP_LESS] = {"<", COMPARISON},
    [OP_LESS_EQUAL] = {"<=", COMPARISON},
    [OP_GREATER] = {">", COMPARISON},
    [OP_GREATER_EQUAL] = {">=", COMPARISON},
    [OP_EQUAL] = {"==", COMPARISON},
    [OP_NOT_EQUAL] = {"!=", COMPARISON},
    [OP_AND_THEN] = {"&&", BOTH},
    [OP_OR_ELSE] = {"||", EITHER},
    [OP_DISTANCE] = {"-", SUM},
};

static Printed render(Printer *printer, const Expr *expr);

static const char *at_least(Printer *printer, const Expr *expr, Precedence needed) {
  Printed printed = render(printer, expr);
  return printed.precedence >= needed ? printed.text : format("(%s)", printed.text);
}

static Printed cast_of(Printer *printer, const Type *type, const char *operand_text) {
  return (Printed){format("(%s)%s", print_type(printer, type), operand_text), PREFIX};
}

static Printed literal(const char *text) { return (Printed){text, text[0] == '-' ? PREFIX : POSTFIX}; }

static Printed render_integer(Printer *printer, const Expr *expr) {
  const Type *type = expr->type;
  int64_t value = (int64_t)expr->bits;
  const char *suffix = type->size == 8 && type->kind == TYPE_INT ? "L" : "";
  const char *digits = NULL;
  if (type->is_signed && value == (type->size == 4 ? INT32_MIN : INT64_MIN))
    digits = format("(%ld%s - 1)", value + 1, suffix);
  else if (type->is_signed || (type->size != 4 && type->size != 8 && value >= 0) ||
           (type->kind == TYPE_POINTER && !value))
    digits = format("%ld%s", value, suffix);
  else
    digits = format(expr->bits > 0xffffff ? "0x%lxU%s" : "%luU%s", expr->bits, suffix);
  return type->kind == TYPE_INT && (type->size == 4 || type->size == 8) ? literal(digits)
                                                                        : cast_of(printer, type, digits);
}

// The fewest digits that read back as the same number.
static const char *shortest_digits(long double value, int64_t size) {
  for (int precision = 6;; precision++) {
    const char *text = format("%.*Lg", precision, value);
    long double read = size == 4 ? strtof(text, NULL) : size == 8 ? strtod(text, NULL) : strtold(text, NULL);
    if (read == value)
      return strpbrk(text, ".e") ? text : format("%s.0", text);
  }
}

static Printed render_float(const Expr *expr) {
  int64_t size = expr->type->size;
  if (isfinite(expr->real))
    return literal(format("%s%s", shortest_digits(expr->real, size), size == 4 ? "f" : size == 8 ? "" : "L"));
  const char *sign = signbit(expr->real) ? "-" : "", *suffix = size == 4 ? "f" : size == 8 ? "" : "l";
  return literal(format(isnan(expr->real) ? "%s__builtin_nan%s(\"\")" : "%s__builtin_inf%s()", sign, suffix));
}

static Printed render_string(Printer *printer, const Expr *string) {
  size_t length = (size_t)string->type->size;
  const char *quoted = quote_c_string(string->text, length - (length && !string->text[length - 1]));
  return cast_of(printer, type_pointer(string->type->element), quoted);
}

// The expression without a conversion that its context would make anyway.
static const Expr *without_widening(const Expr *index) {
  return index->kind == EXPR_CAST && type_holds(index->type, operand(index, 0)->type) ? operand(index, 0) : index;
}

static const Expr *without_conversion(const Expr *value) {
  const Type *to = value->type, *from = value->kind == EXPR_CAST ? operand(value, 0)->type : NULL;
  bool is_implicit =
      from && (type_is_integer(to) || to->kind == TYPE_FLOAT) && (type_is_integer(from) || from->kind == TYPE_FLOAT);
  return is_implicit ? operand(value, 0) : value;
}

static const char *subscript(Printer *printer, const Expr *index, Precedence needed) {
  return index->kind == EXPR_INT && (int64_t)index->bits >= 0 ? format("%lu", index->bits)
                                                              : at_least(printer, without_widening(index), needed);
}

static Printed render_index(Printer *printer, const Expr *expr) {
  const char *base = print_operand(printer, operand(expr, 0));
  return (Printed){format("%s[%s]", base, subscript(printer, operand(expr, 1), SELECTION)), POSTFIX};
}

static Printed render_field(Printer *printer, const Expr *expr) {
  const Expr *record = operand(expr, 0);
  print_type(printer, record->type);
  bool is_arrow = record->kind == EXPR_INDEX && operand(record, 0)->type->kind == TYPE_POINTER &&
                  expr_is_int(operand(record, 1), 0);
  const char *owner = print_operand(printer, is_arrow ? operand(record, 0) : record);
  return (Printed){format("%s%s%s", owner, is_arrow ? "->" : ".", print_field_name(printer, expr->field)), POSTFIX};
}

static bool is_bit_field(const Expr *expr) { return expr->kind == EXPR_FIELD && expr->field->is_bit_field; }

// In C, a bit-field's value does not have its declared type until it is converted.
static Printed render_bit_field(Printer *printer, const Type *type, const Expr *field) {
  return cast_of(printer, type, render_field(printer, field).text);
}

static Printed render_address(Printer *printer, const Expr *expr) {
  const Expr *place = operand(expr, 0);
  const Var *var = lvalue_variable(place);
  if (place->kind == EXPR_STRING)
    return cast_of(printer, expr->type, render(printer, place).text);
  if (var && var->initializer)
    return cast_of(printer, expr->type, format("&%s", print_operand(printer, place)));
  if (place->kind != EXPR_INDEX)
    return (Printed){format("&%s", print_operand(printer, place)), PREFIX};
  if (expr_is_int(operand(place, 1), 0))
    return render(printer, operand(place, 0));
  const char *base = at_least(printer, operand(place, 0), SUM);
  return (Printed){format("%s + %s", base, subscript(printer, operand(place, 1), PRODUCT)), SUM};
}

static Printed render_binary(Printer *printer, const Expr *expr) {
  if (expr->op == OP_MAKE_COMPLEX)
    return (Printed){format("__builtin_complex(%s)", print_arguments(printer, expr->operands)), POSTFIX};
  Printed op = operators[expr->op];
  const Expr *left = operand(expr, 0), *right = operand(expr, 1);
  Precedence right_needs = op.precedence == BITWISE ? PREFIX : op.precedence == EITHER ? BITWISE : op.precedence + 1;
  bool chains = op.precedence >= SUM || (op.precedence <= BOTH && left->kind == EXPR_BINARY && left->op == expr->op);
  const char *left_text = at_least(printer, left, chains ? op.precedence : right_needs);
  bool is_small_wide = right->kind == EXPR_INT && right->type == type_wide() && left->kind != EXPR_INT;
  const char *right_text = is_small_wide && (int64_t)right->bits != INT64_MIN ? format("%ld", (int64_t)right->bits)
                                                                              : at_least(printer, right, right_needs);
  return (Printed){format("%s %s %s", left_text, op.text, right_text), op.precedence};
}

static Printed render_select(Printer *printer, const Expr *expr) {
  const char *test = at_least(printer, operand(expr, 0), EITHER),
             *if_true = at_least(printer, operand(expr, 1), EITHER);
  return (Printed){format("%s ? %s : %s", test, if_true, at_least(printer, operand(expr, 2), SELECTION)), SELECTION};
}

static Printed render_cast(Printer *printer, const Expr *expr) {
  const Expr *inner = operand(expr, 0);
  if (is_bit_field(inner) && expr->type->kind != TYPE_POINTER)
    return render_bit_field(printer, expr->type, inner);
  if (printer_dialect(printer)->is_cxx && inner->type->kind == TYPE_POINTER && expr->type->kind == TYPE_INT &&
      expr->type->size != 8)
    return cast_of(printer, expr->type, cast_of(printer, type_size(), at_least(printer, inner, PREFIX)).text);
  return cast_of(printer, expr->type, at_least(printer, inner, PREFIX));
}

static Printed render(Printer *printer, const Expr *expr) {
  const Dialect *dialect = printer_dialect(printer);
  const char *own = dialect->expr ? dialect->expr(printer, expr) : NULL;
  if (own)
    return (Printed){own, POSTFIX};
  if (expr->is_exact && expr->kind == EXPR_BINARY)
    return (Printed){format("prange_exact(%s)", render_binary(printer, expr).text), POSTFIX};
  switch (expr->kind) {
  case EXPR_INT: return render_integer(printer, expr);
  case EXPR_FLOAT: return render_float(expr);
  case EXPR_STRING: return render_string(printer, expr);
  case EXPR_VAR: return (Printed){print_name(printer, expr->var), POSTFIX};
  case EXPR_FUNCTION: return (Printed){print_function_name(printer, expr->function), POSTFIX};
  case EXPR_INDEX: return render_index(printer, expr);
  case EXPR_FIELD:
    return is_bit_field(expr) ? render_bit_field(printer, expr->type, expr) : render_field(printer, expr);
  case EXPR_ADDRESS: return render_address(printer, expr);
  case EXPR_UNARY:
    return (Printed){format("%s%s", operators[expr->op].text, print_operand(printer, operand(expr, 0))), PREFIX};
  case EXPR_BINARY: return render_binary(printer, expr);
  case EXPR_SELECT: return render_select(printer, expr);
  case EXPR_CAST: return render_cast(printer, expr);
  case EXPR_CALL:
    return (Printed){
        format("%s(%s)", print_function_name(printer, expr->function), print_arguments(printer, expr->operands)),
        POSTFIX};
  case EXPR_AGGREGATE: break;
  }
  return cast_of(printer, expr->type, print_initializer(printer, expr));
}

const char *print_expr(Printer *printer, const Expr *expr) { return render(printer, expr).text; }

const char *print_operand(Printer *printer, const Expr *expr) { return at_least(printer, expr, POSTFIX); }

const char *print_arguments(Printer *printer, Exprs arguments) {
  Strings parts = {0};
  FOR_EACH(argument, arguments)
    PUSH(parts, print_expr(printer, argument));
  return string_join(parts, ", ");
}

// What stands between the braces that initialise an array or struct with `value`.
static Exprs initializer_elements(const Expr *value) {
  const Type *type = value->type;
  Exprs elements = {0};
  for (int i = 0; value->kind == EXPR_AGGREGATE && i < value->operands.count; i++) {
    const Field *field = type->kind == TYPE_RECORD ? type->fields.items[i] : NULL;
    if (!field || field->name || !field->is_bit_field)
      PUSH(elements, operand(value, i));
  }
  for (int64_t i = 0; value->kind != EXPR_AGGREGATE && i < type->count; i++) {
    int64_t character = 0;
    if (value->kind == EXPR_STRING)
      memcpy(&character, value->text + i * type->element->size, (size_t)type->element->size);
    PUSH(elements, value->kind == EXPR_STRING ? expr_int(type->element, character) : expr_index(value, expr_long(i)));
  }
  return elements;
}

const char *print_initializer(Printer *printer, const Expr *value) {
  if (value->kind != EXPR_AGGREGATE && value->type->kind != TYPE_ARRAY)
    return print_expr(printer, value);
  if (value->type->is_union && value->operands.count)
    return format("{.%s = %s}", print_field_name(printer, value->field), print_initializer(printer, operand(value, 0)));
  Strings parts = {0};
  FOR_EACH(element, initializer_elements(value))
    PUSH(parts, print_initializer(printer, element));
  return format("{%s}", string_join(parts, ", "));
}

const char *print_assignment(Printer *printer, const Expr *target, const Expr *value) {
  if (is_bit_field(target))
    return format("%s = %s", render_field(printer, target).text, print_expr(printer, value));
  const char *place = print_expr(printer, target);
  bool is_plain = !printer_dialect(printer)->expr;
  bool is_compound = value->kind == EXPR_BINARY && !value->is_exact && value->op >= OP_ADD && value->op <= OP_XOR &&
                     value->type->kind != TYPE_COMPLEX && expr_equal(operand(value, 0), target);
  if (!is_compound)
    return format("%s = %s", place, print_expr(printer, is_plain ? without_conversion(value) : value));
  if (expr_is_int(operand(value, 1), 1) && value->op <= OP_SUBTRACT && target->kind == EXPR_VAR)
    return format(value->op == OP_ADD ? "%s++" : "%s--", place);
  return format("%s %s= %s", place, operators[value->op].text, print_expr(printer, operand(value, 1)));
}
