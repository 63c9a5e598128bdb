#include "transforms/vector/complex.h"
#include "ir/library.h"
#include "ir/walk.h"

typedef struct Pair {
  const Expr *real, *imaginary; // the second is NULL for a real operand
} Pair;

typedef struct Splitter {
  Map pairs; // of the variables that are split
  Stmt *out; // for temporaries
  bool has_failed;
} Splitter;

static Pair split(Splitter *splitter, const Expr *expr);
static const Expr *rewritten(Splitter *splitter, const Expr *expr);

static bool is_complex(const Expr *expr) { return expr->type->kind == TYPE_COMPLEX; }

static bool has_complex(Exprs nodes) {
  FOR_EACH(node, nodes)
    if (is_complex(node))
      return true;
  return false;
}

bool computes_with_complex_numbers(const Stmt *body) { return has_complex(stmt_nodes(body)); }

static const Expr *plus(const Expr *a, const Expr *b) { return expr_binary(OP_ADD, a, b); }
static const Expr *times(const Expr *a, const Expr *b) { return expr_binary(OP_MULTIPLY, a, b); }
static Pair parts_of(const Expr *whole) { return (Pair){expr_unary(OP_REAL, whole), expr_unary(OP_IMAGINARY, whole)}; }

static const Expr *joined(Pair pair) {
  return pair.imaginary ? expr_binary(OP_MAKE_COMPLEX, pair.real, pair.imaginary) : pair.real;
}

static Pair in_temporaries(Splitter *splitter, Pair pair) {
  Var *real = block_define(splitter->out, "real", pair.real);
  return (Pair){expr_var(real),
                pair.imaginary ? expr_var(block_define(splitter->out, "imaginary", pair.imaginary)) : NULL};
}

static Stmt *assignment(Pair target, Pair value) {
  return BLOCK(stmt_assign(target.real, value.real), stmt_assign(target.imaginary, value.imaginary));
}

static void add_rare_correction(Splitter *splitter, const Expr *test, Stmt *correction) {
  Stmt *branch = rare_branch(test);
  block_add_all(branch->body, correction);
  block_add(splitter->out, branch);
}

// ---- Functions

static const char *precision_suffix(const Type *real) { return real->size == 4 ? "f" : real->size == 8 ? "" : "l"; }

static bool calls(const Expr *expr, const char *name) {
  return expr->kind == EXPR_CALL && expr->operands.count == 1 && is_complex(operand(expr, 0)) &&
         string_equal(expr->function->name, format("%s%s", name, precision_suffix(operand(expr, 0)->type->element)));
}

static const Expr *real_function(const char *name, Exprs arguments) {
  const Type *type = arguments.items[0]->type;
  return library_call(format("%s%s", name, precision_suffix(type)), type, arguments);
}

static const Expr *is_beyond(const Expr *value, long double least, long double most) {
  return expr_unary(OP_NOT, expr_binary(OP_AND_THEN, expr_binary(OP_GREATER, value, expr_float(value->type, least)),
                                        expr_binary(OP_LESS, value, expr_float(value->type, most))));
}

static const Expr *squared_length(Pair z) { return plus(times(z.real, z.real), times(z.imaginary, z.imaginary)); }

// It may have overflowed, or lost digits to underflow.
static const Expr *is_extreme_square(const Expr *square) {
  long double most = square->type->size == 4 ? 0x1p100L : 0x1p900L;
  return is_beyond(square, 1 / most, most);
}

static const Expr *magnitude(Splitter *splitter, Pair z) {
  z = in_temporaries(splitter, z);
  Var *square = block_define(splitter->out, "square", squared_length(z));
  Var *length = block_define(splitter->out, "length", real_function("sqrt", EXPRS(expr_var(square))));
  add_rare_correction(splitter, is_extreme_square(expr_var(square)),
                      BLOCK(stmt_set(length, real_function("hypot", EXPRS(z.real, z.imaginary)))));
  return expr_var(length);
}

static Pair exponential(Splitter *splitter, const Expr *call, Pair z) {
  z = in_temporaries(splitter, z);
  const Expr *scale = expr_var(block_define(splitter->out, "scale", real_function("exp", EXPRS(z.real))));
  Pair power = in_temporaries(splitter, (Pair){times(scale, real_function("cos", EXPRS(z.imaginary))),
                                               times(scale, real_function("sin", EXPRS(z.imaginary)))});
  add_rare_correction(splitter, is_beyond(power.real, -0x1p120L, 0x1p120L),
                      assignment(power, parts_of(expr_with_operands(call, EXPRS(joined(z))))));
  return power;
}

// ---- Operators

static const Expr *is_not_a_number(const Expr *value) { return expr_binary(OP_NOT_EQUAL, value, value); }

static Pair plain_product(Pair a, Pair b) {
  return (Pair){expr_binary(OP_SUBTRACT, times(a.real, b.real), times(a.imaginary, b.imaginary)),
                plus(times(a.real, b.imaginary), times(a.imaginary, b.real))};
}

static Pair product(Splitter *splitter, Pair a, Pair b) {
  a = in_temporaries(splitter, a);
  b = in_temporaries(splitter, b);
  if (!a.imaginary || !b.imaginary)
    return (Pair){times(a.real, b.real), a.imaginary ? times(a.imaginary, b.real) : times(a.real, b.imaginary)};
  Pair result = in_temporaries(splitter, plain_product(a, b));
  add_rare_correction(splitter, is_not_a_number(result.real),
                      assignment(result, parts_of(times(joined(a), joined(b)))));
  return result;
}

static Pair quotient(Splitter *splitter, Pair a, Pair b) {
  a = in_temporaries(splitter, a);
  b = in_temporaries(splitter, b);
  if (!b.imaginary)
    return (Pair){expr_binary(OP_DIVIDE, a.real, b.real), expr_binary(OP_DIVIDE, a.imaginary, b.real)};
  const Expr *imaginary = a.imaginary ? a.imaginary : expr_zero(a.real->type);
  const Expr *square = expr_var(block_define(splitter->out, "square", squared_length(b)));
  const Expr *scale =
      expr_var(block_define(splitter->out, "scale", expr_binary(OP_DIVIDE, expr_float(square->type, 1), square)));
  Pair inverse =
      in_temporaries(splitter, (Pair){times(b.real, scale), times(expr_unary(OP_NEGATE, b.imaginary), scale)});
  Pair result = in_temporaries(splitter, plain_product((Pair){a.real, imaginary}, inverse));
  const Expr *is_odd = expr_binary(OP_OR_ELSE, is_extreme_square(square), is_not_a_number(result.real));
  add_rare_correction(splitter, is_odd, assignment(result, parts_of(expr_binary(OP_DIVIDE, joined(a), joined(b)))));
  return result;
}

static Pair split_binary(Splitter *splitter, const Expr *expr) {
  Op op = expr->op;
  Pair a = split(splitter, operand(expr, 0)), b = split(splitter, operand(expr, 1));
  if (op == OP_MAKE_COMPLEX)
    return (Pair){a.real, b.real};
  if (op == OP_MULTIPLY)
    return product(splitter, a, b);
  if (op == OP_DIVIDE)
    return quotient(splitter, a, b);
  const Expr *real = expr_binary(op, a.real, b.real);
  if (a.imaginary)
    return (Pair){real, b.imaginary ? expr_binary(op, a.imaginary, b.imaginary) : a.imaginary};
  return (Pair){real, op == OP_ADD ? b.imaginary : expr_unary(OP_NEGATE, b.imaginary)};
}

// ---- Expressions

// Temporaries are computed whether or not the operand that needs them is.
static void note_lazy_operands(Splitter *splitter, const Expr *expr) {
  bool is_lazy =
      expr->kind == EXPR_SELECT || (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE));
  for (int k = 1; is_lazy && k < expr->operands.count; k++)
    splitter->has_failed |= has_complex(expr_nodes(operand(expr, k))) && expr_may_trap(operand(expr, k));
}

static const Expr *with_rewritten_operands(Splitter *splitter, const Expr *expr) {
  Exprs operands = {0};
  FOR_EACH(inner, expr->operands)
    PUSH(operands, expr->kind == EXPR_ADDRESS ? with_rewritten_operands(splitter, inner) : rewritten(splitter, inner));
  return operands.count ? expr_with_operands(expr, operands) : expr;
}

static Pair split_place(Splitter *splitter, const Expr *lvalue) {
  if (lvalue->kind == EXPR_VAR) {
    const Pair *pair = map_get(&splitter->pairs, lvalue->var);
    return pair ? *pair : parts_of(lvalue);
  }
  const Expr *address = expr_address(with_rewritten_operands(splitter, lvalue));
  address = expr_cast(type_pointer(lvalue->type->element), address);
  return (Pair){expr_deref(address), expr_index(address, expr_long(1))};
}

static Pair split_unary(Splitter *splitter, const Expr *expr) {
  const Type *part = expr->type->element;
  Pair z = split(splitter, operand(expr, 0));
  if (expr->kind == EXPR_CAST)
    return (Pair){expr_cast(part, z.real), z.imaginary ? expr_cast(part, z.imaginary) : expr_zero(part)};
  if (calls(expr, "cexp"))
    return exponential(splitter, expr, z);
  return (Pair){expr->kind == EXPR_UNARY ? expr_unary(OP_NEGATE, z.real) : z.real, expr_unary(OP_NEGATE, z.imaginary)};
}

static Pair split(Splitter *splitter, const Expr *expr) {
  if (!is_complex(expr))
    return (Pair){rewritten(splitter, expr), NULL};
  splitter->has_failed |= expr->type->element->kind != TYPE_FLOAT;
  if (expr_is_lvalue(expr))
    return split_place(splitter, expr);
  if (expr->kind == EXPR_BINARY)
    return split_binary(splitter, expr);
  if (expr->kind == EXPR_CAST || (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE) || calls(expr, "conj") ||
      calls(expr, "cexp"))
    return split_unary(splitter, expr);
  if (expr->kind != EXPR_SELECT)
    return parts_of(with_rewritten_operands(splitter, expr));
  note_lazy_operands(splitter, expr);
  const Expr *test = rewritten(splitter, operand(expr, 0));
  Pair a = split(splitter, operand(expr, 1)), b = split(splitter, operand(expr, 2));
  return (Pair){expr_select(test, a.real, b.real), expr_select(test, a.imaginary, b.imaginary)};
}

static const Expr *rewritten(Splitter *splitter, const Expr *expr) {
  if (is_complex(expr))
    return joined(split(splitter, expr));
  if (!has_complex(expr_nodes(expr)))
    return expr;
  const Expr *first = operand(expr, 0);
  bool takes_part = expr->kind == EXPR_UNARY && is_complex(first);
  if ((takes_part && expr->op == OP_IMAGINARY) || calls(expr, "cimag"))
    return split(splitter, first).imaginary;
  if ((takes_part && expr->op == OP_REAL) || calls(expr, "creal") ||
      (expr->kind == EXPR_CAST && is_complex(first) && expr->type->kind != TYPE_BOOL))
    return expr_cast(expr->type, split(splitter, first).real);
  if (calls(expr, "cabs"))
    return magnitude(splitter, split(splitter, first));
  note_lazy_operands(splitter, expr);
  return with_rewritten_operands(splitter, expr);
}

// ---- Statements

static Pair split_variable(Splitter *splitter, const Var *var) {
  const Type *part = var->type->element;
  Pair *pair = MAKE(Pair, expr_var(var_new(format("%s_real", var->name), part)),
                    expr_var(var_new(format("%s_imaginary", var->name), part)));
  map_put(&splitter->pairs, var, pair);
  return *pair;
}

static Stmt *declaration(Pair variables, Pair value) {
  return BLOCK(stmt_declare(variables.real->var, value.real), stmt_declare(variables.imaginary->var, value.imaginary));
}

static void rewrite_operands(Splitter *splitter, Stmt *stmt) {
  if (stmt->value)
    stmt->value = rewritten(splitter, stmt->value);
  stmt->arguments = LIST_COPY(stmt->arguments);
  FOR_EACH_REF(argument, stmt->arguments)
    *argument = rewritten(splitter, *argument);
  if (!stmt->target)
    return;
  splitter->has_failed |= stmt->target->kind == EXPR_VAR && is_complex(stmt->target);
  stmt->target = with_rewritten_operands(splitter, stmt->target);
}

static Stmt *split_statement(Stmt *stmt, void *context) {
  Splitter *splitter = context;
  Stmt *block = stmt_block();
  splitter->out = stmt->kind == STMT_LOOP ? stmt->test : block;
  const Pair *declared = stmt->var ? map_get(&splitter->pairs, stmt->var) : NULL;
  bool assigns_parts = stmt->kind == STMT_ASSIGN && is_complex(stmt->target) &&
                       (stmt->target->kind != EXPR_VAR || map_get(&splitter->pairs, stmt->target->var));
  if (declared) {
    Pair value = stmt->value ? split(splitter, stmt->value) : (Pair){0};
    block_add_all(block, declaration(*declared, value));
  } else if (assigns_parts) {
    Pair value = in_temporaries(splitter, split(splitter, stmt->value));
    block_add_all(block, assignment(split_place(splitter, stmt->target), value));
  } else {
    rewrite_operands(splitter, stmt);
    if (block_is_empty(block))
      return stmt;
    block_add(block, stmt);
  }
  return block;
}

static void split_sums(Splitter *splitter, Carries *carries, const SplitSums *sums) {
  Carries all = {0};
  FOR_EACH_REF(carry, *carries) {
    Var *sum = carry->state.items[0];
    if (sum->type->kind != TYPE_COMPLEX || carry->fold.op != COMBINE_ADD || carry->general || carry->is_scan ||
        carries_mind_nan(*carries)) {
      PUSH(all, *carry);
      continue;
    }
    Pair parts = split_variable(splitter, sum);
    block_add_all(sums->before, declaration(parts, parts_of(expr_var(sum))));
    block_add(sums->after, stmt_set(sum, joined(parts)));
    FOR_EACH(part, EXPRS(parts.real, parts.imaginary)) {
      PUSH(all, (Carry){.fold = carry->fold});
      PUSH(LAST(all).state, part->var);
    }
  }
  *carries = all;
}

const SplitSums *split_complex_numbers(Stmt *body, Carries *carries) {
  Splitter splitter = {0};
  const SplitSums *sums = MAKE(SplitSums, stmt_block(), stmt_block());
  split_sums(&splitter, carries, sums);
  FOR_EACH(var, stmt_declared_variables(body))
    if (var->type->kind == TYPE_COMPLEX)
      split_variable(&splitter, var);
  FOR_EACH(var, stmt_addressed_variables(body))
    if (map_get(&splitter.pairs, var))
      return NULL;
  walk_stmt(body, &(Walker){.after_stmt = split_statement, .context = &splitter});
  return splitter.has_failed ? NULL : sums;
}
