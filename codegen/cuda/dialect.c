// codegen/cuda/dialect.c: what CUDA spells differently: complex numbers, the library, and loops that threads share out.
#include "codegen/cuda/dialect.h"
#include "ir/library.h"
#include <string.h>

// Those of C++ and CUDA, and lower-case macros of the headers that come with them.
static const char reserved_words[] =
    " alignas alignof and and_eq bitand bitor blockDim blockIdx bool catch char16_t char32_t char8_t class co_await "
    "co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast errno "
    "explicit export false friend gridDim math_errhandling mutable namespace new noexcept not not_eq nullptr operator "
    "or "
    "or_eq prange private protected public reinterpret_cast requires static_assert static_cast stderr stdin stdout "
    "template this thread_local threadIdx throw true try typeid typename using virtual warpSize wchar_t xor xor_eq ";

static bool is_reserved(const char *name) {
  bool may_be_macro = (strlen(name) > 2 && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz")) ||
                      string_starts_with(name, "M_") || string_starts_with(name, "__") ||
                      string_starts_with(name, "cuda");
  return may_be_macro || strstr(reserved_words, format(" %s ", name));
}

static bool is_complex(const Type *type) { return type->kind == TYPE_COMPLEX; }

static const char *type_name(Printer *printer, const Type *type) {
  return is_complex(type) ? format("prange::Complex<%s>", print_type(printer, type->element)) : NULL;
}

// ---- Expressions

static const char *call_of(Printer *printer, const char *function, Exprs arguments) {
  Strings parts = {0};
  FOR_EACH(argument, arguments)
    PUSH(parts, print_expr(printer, argument));
  return format("%s(%s)", function, string_join(parts, ", "));
}

static const char *function_name(Printer *printer, const Function *function) {
  static const char team_prefix[] = "prange_team_";
  const KernelScope *scope = printer->context;
  if (function->body)
    return NULL;
  if (string_starts_with(function->name, team_prefix))
    return format("%s.%s", scope->team, function->name + strlen(team_prefix));
  return string_equal(function->name, "prange_translate") ? "prange::translate" : gpu_function_name(function);
}

// prange_launch_NAME stands for prange::NAME, which also takes the launch, and the type of its result or last argument.
static const char *launch_call(Printer *printer, const Function *function, Exprs arguments) {
  static const char prefix[] = "prange_launch_";
  if (!function || !string_starts_with(function->name, prefix))
    return NULL;
  const KernelScope *scope = printer->context;
  const Type *result = function->type->element, *type = result->kind == TYPE_VOID ? LAST(arguments)->type : result;
  return format("prange::%s<%s>(%s, %s", function->name + strlen(prefix), print_type(printer, type), scope->launch,
                call_of(printer, "", arguments) + strlen("("));
}

static const char *complex_of(Printer *printer, const Type *type, const Expr *real, const Expr *imaginary) {
  return format("(%s{%s, %s})", print_type(printer, type), print_expr(printer, expr_cast(type->element, real)),
                print_expr(printer, imaginary));
}

static const char *complex_cast(Printer *printer, const Type *to, const Expr *value) {
  if (is_complex(to) && is_complex(value->type))
    return call_of(printer, format("prange::convert<%s>", print_type(printer, to->element)), EXPRS(value));
  if (is_complex(to))
    return complex_of(printer, to, value, expr_zero(to->element));
  bool drops_imaginary = is_complex(value->type) && to->kind != TYPE_BOOL && to->kind != TYPE_VOID;
  return drops_imaginary ? print_operand(printer, expr_cast(to, expr_unary(OP_REAL, value))) : NULL;
}

static const char *complex_part(Printer *printer, const Expr *expr) {
  const Expr *number = operand(expr, 0);
  if (is_complex(number->type))
    return format("%s.%s", print_operand(printer, number), expr->op == OP_REAL ? "real" : "imaginary");
  return print_operand(printer, expr->op == OP_REAL ? number : expr_zero(expr->type));
}

static const char *exact_binary(Printer *printer, const Expr *expr) {
  if (expr->op == OP_MULTIPLY && expr->type->kind == TYPE_FLOAT)
    return call_of(printer, "prange::exact_product", expr->operands);
  return print_operand(printer, expr_binary(expr->op, operand(expr, 0), operand(expr, 1)));
}

static bool is_approximate(const Printer *printer, const Expr *call) {
  const KernelScope *scope = printer->context;
  return scope->unit->settings.fp == FP_FAST && call->kind == EXPR_CALL && !call->is_exact;
}

static bool is_in_arithmetic_kernel(const Printer *printer) {
  const KernelScope *scope = printer->context;
  return scope->kernel && kernel_is_arithmetic(scope->kernel);
}

// One instruction and a product, in place of a root and a division.
static const char *reciprocal_root(Printer *printer, const Expr *quotient) {
  const Expr *numerator = operand(quotient, 0), *root = operand(quotient, 1);
  if (!is_approximate(printer, root) || is_complex(quotient->type) || !string_starts_with(root->function->name, "sqrt"))
    return NULL;
  const char *reciprocal = call_of(printer, format("::r%s", root->function->name), root->operands);
  bool is_one = numerator->kind == EXPR_FLOAT && numerator->real == 1;
  return is_one ? reciprocal : format("(%s * %s)", print_operand(printer, numerator), reciprocal);
}

static const char *expr_text(Printer *printer, const Expr *expr) {
  if (expr->kind == EXPR_FUNCTION)
    return function_name(printer, expr->function);
  if (is_approximate(printer, expr) && string_equal(expr->function->name, "exp") && is_in_arithmetic_kernel(printer))
    return call_of(printer, "prange::straight_exp", expr->operands);
  if (expr->kind == EXPR_CALL) {
    const char *call = launch_call(printer, expr->function, expr->operands);
    return call ? call : call_of(printer, function_name(printer, expr->function), expr->operands);
  }
  if (expr->kind == EXPR_CAST)
    return complex_cast(printer, expr->type, operand(expr, 0));
  if (expr->kind == EXPR_UNARY && (expr->op == OP_REAL || expr->op == OP_IMAGINARY))
    return complex_part(printer, expr);
  if (expr->kind != EXPR_BINARY)
    return NULL;
  if (expr->op == OP_MAKE_COMPLEX)
    return complex_of(printer, expr->type, operand(expr, 0), operand(expr, 1));
  if (expr->is_exact)
    return exact_binary(printer, expr);
  return expr->op == OP_DIVIDE ? reciprocal_root(printer, expr) : NULL;
}

// ---- Statements

const char *cuda_fold_lambda(Printer *printer, Fold fold, const Type *type) {
  Var *earlier = var_new("earlier", type), *later = var_new("later", type);
  const char *parameters = format("%s, %s", print_variable(printer, earlier), print_variable(printer, later));
  return format("[](%s) -> %s { return %s; }", parameters, print_type(printer, type),
                print_expr(printer, fold_apply(fold, expr_var(earlier), expr_var(later))));
}

static const char *spread_x_call(Printer *printer, const Spread *spread, const char *count) {
  const KernelScope *scope = printer->context;
  if (spread->unroll == 1)
    return format("prange::spread_x(%s, %s, ", scope->team, count);
  if (!spread->prefetches.count)
    return format("prange::spread_x<%d, %s>(%s, ", spread->unroll, spread->is_narrow ? "int" : "long", count);
  const char *index = print_variable(printer, spread->index);
  return format("prange::spread_x_fetching<%d>(%s, [&](%s) { %s; }, ", spread->unroll, count, index,
                call_of(printer, "prange::prefetch", spread->prefetches));
}

// The call up to the body's lambda.
static const char *spread_call(Printer *printer, const Spread *spread) {
  const KernelScope *scope = printer->context;
  const char *count = spread == scope->kernel->staged ? scope->launch : print_expr(printer, spread->count);
  switch (spread->axis) {
  case AXIS_X: return spread_x_call(printer, spread, count);
  case AXIS_Y: return format("prange::spread_y(%s, ", count);
  case AXIS_Z: return format("prange::spread_z(%s, ", count);
  case AXIS_TEAM: return format("%s.spread<%d>(%s, ", scope->team, spread->unroll, count);
  case AXIS_STRIP:
    return format("prange::spread_strip<%d, %s>(%s, %s, ", spread->unroll, spread->is_narrow ? "int" : "long",
                  print_expr(printer, spread->part), count);
  case AXIS_SLICE:
    return format("prange::spread_slice<%d>(%s, %s, %s, ", spread->unroll, print_expr(printer, spread->part),
                  print_expr(printer, spread->parts), count);
  case AXIS_SEARCH:
    return format("prange::search(%s, %s, %s, ", scope->launch, count, print_name(printer, scope->first_found));
  case AXIS_SHARE: break;
  }
  return format("%s.each(", scope->share);
}

static void print_spread(Printer *printer, const Stmt *loop, const Spread *spread) {
  const KernelScope *scope = printer->context;
  const char *call = spread_call(printer, spread);
  text_locate(printer->out, loop->loc);
  text_open(printer->out, "%s[&](%s)", call, print_variable(printer, spread->index));
  print_statements(printer, loop->body);
  text_close_with(printer->out, ");");
  if (spread->axis != AXIS_TEAM)
    return;
  FOR_EACH_REF(reduction, spread->inner->reductions) {
    const char *name = print_name(printer, reduction->var);
    text_line(printer->out, "%s = %s.reduce(%s, %s);", name, scope->team, name,
              cuda_fold_lambda(printer, reduction->fold, reduction->var->type));
  }
}

static void print_abort(Printer *printer, const Stmt *call) {
  const char *file = call->loc.file ? call->loc.file->name : "";
  if (string_equal(stmt_callee(call)->name, "__assert_fail"))
    text_line(printer->out, "%s;", call_of(printer, "prange::fail", call->arguments));
  else
    text_line(printer->out, "prange::fail(\"%s() is not reached\", %s, %d, \"a kernel\");", stmt_callee(call)->name,
              quote_c_string(file, strlen(file)), call->loc.line);
}

static bool print_statement(Printer *printer, const Stmt *stmt) {
  const KernelScope *scope = printer->context;
  const Spread *spread = scope->kernel ? map_get(&scope->kernel->spreads, stmt) : NULL;
  const char *bins = stmt->kind == STMT_UPDATE ? map_get(&scope->bins, stmt->array) : NULL;
  const char *call = launch_call(printer, stmt_callee(stmt), stmt->arguments);
  if (spread)
    print_spread(printer, stmt, spread);
  else if (bins)
    text_line(printer->out, "%s;",
              call_of(printer, format("%s.update", bins), EXPRS(expr_address(stmt->target), stmt->value)));
  else if (call)
    text_line(printer->out, "%s;", call);
  else if (library_role(stmt_callee(stmt)) == LIBRARY_ABORT)
    print_abort(printer, stmt);
  else
    return false;
  return true;
}

const Dialect cuda_dialect = {
    .type = type_name,
    .expr = expr_text,
    .stmt = print_statement,
    .is_reserved = is_reserved,
    .function_prefix = "static __device__ inline",
    .table_prefix = "static __device__ const",
    .is_cxx = true,
};
