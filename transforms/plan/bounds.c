// transforms/plan/bounds.c: turns the loop's test into a comparison of integers with a bound that the host has.
// People write `i < sqrt(n)`, `i < 1e6` and `i < strlen(s)`.
#include "analysis/effects.h"
#include "ir/fold.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

static bool is_invariant(const Draft *draft, const Expr *expr) {
  return !expr_reads_memory(expr) && !expr_mentions_any(expr, stmt_written_variables(draft->loop));
}

// ---- Calls

// The string must stay as it is, its end included.
static bool watch_string(Draft *draft, const Stmt *call, Var *length) {
  Term *start = examine_host_expr(&draft->scene, call->arguments.items[0]);
  if (!start || pointer_reach(start, NULL).ownership != MEMORY_SHARED)
    return false;
  PUSH(draft->cells, MAKE(Cell, .var = length, .name = "strlen", .loc = call->loc, .address = start,
                          .size = term_plus(term_variable(draft->scene.terms, length), 1),
                          .is_used = draft_constant(draft, 1), .may_alias = true));
  return true;
}

static bool hoist_call(Draft *draft, Stmt *call) {
  Function *callee = stmt_callee(call);
  if (!callee || !call->target || !type_is_scalar(call->target->type))
    return false;
  FOR_EACH(argument, call->arguments)
    if (!is_invariant(draft, argument))
      return false;
  Var *result = var_new(format("%s_result", callee->name), call->target->type);
  bool is_length = library_role(callee) == LIBRARY_READ_STRINGS && string_equal(callee->name, "strlen");
  if (is_length ? !watch_string(draft, call, result)
                : library_role(callee) != LIBRARY_UNKNOWN || !function_is_self_contained(callee))
    return false;
  Stmt *code =
      BLOCK(stmt_declare(result, NULL), stmt_at(stmt_call(expr_var(result), callee, call->arguments), call->loc));
  capture_functions(draft, code);
  block_add_all(host_code(draft), code);
  *call = *stmt_set(call->target->var, expr_var(result));
  return true;
}

// ---- Floating point

static const Expr *hoist_floating(const Expr *expr, void *context) {
  Draft *draft = context;
  const Term *value = map_get(&draft->facts->values, expr);
  if (!value || value->depth == 0 || !type_is_scalar(expr->type) || expr->type->kind == TYPE_POINTER ||
      !is_invariant(draft, expr) || expr_may_trap(expr))
    return NULL;
  return expr_var(block_define(host_code(draft), "bound", expr));
}

// Below this size, the type has every integer, and so rounding the counter cannot change the outcome.
static const Expr *exact_limit(const Type *type) { return expr_float(type, type->size == 4 ? 0x1p24L : 0x1p53L); }

static const Expr *integer_bound(Draft *draft, Op op, const Expr *bound, bool is_natural) {
  const Expr *limit = exact_limit(bound->type);
  const Expr *is_above =
      expr_binary(OP_GREATER, bound, is_natural ? expr_zero(bound->type) : expr_unary(OP_NEGATE, limit));
  host_guard(draft, expr_binary(OP_AND_THEN, is_above, expr_binary(OP_LESS, bound, limit)),
             "the floating-point bound can be counted up to exactly");
  Var *whole = block_define(host_code(draft), "bound", expr_cast(type_long(), bound));
  bool rounds_up = op == OP_LESS || op == OP_GREATER_EQUAL;
  const Expr *was_cut = expr_binary(rounds_up ? OP_LESS : OP_GREATER, expr_cast(bound->type, expr_var(whole)), bound);
  block_add(host_code(draft), stmt_set(whole, expr_binary(rounds_up ? OP_ADD : OP_SUBTRACT, expr_var(whole),
                                                          expr_cast(type_long(), was_cut))));
  return expr_var(whole);
}

static const Expr *compare_integers(const Expr *test, void *context) {
  Draft *draft = context;
  if (test->kind != EXPR_BINARY || test->op < OP_LESS || test->op > OP_GREATER_EQUAL ||
      operand(test, 0)->type->kind != TYPE_FLOAT)
    return test;
  int side = is_invariant(draft, operand(test, 0));
  const Expr *converted = operand(test, side), *bound = operand(test, !side);
  const Expr *counter = converted->kind == EXPR_CAST ? operand(converted, 0) : converted;
  if (counter->type->kind != TYPE_INT || counter->type->size > 8 || !is_invariant(draft, bound) || expr_may_trap(bound))
    return test;
  Op op = side ? op_mirrored(test->op) : test->op;
  const Type *common = type_holds(type_long(), counter->type) ? type_long() : counter->type;
  return expr_binary(op, expr_cast(common, counter),
                     expr_cast(common, integer_bound(draft, op, bound, !common->is_signed)));
}

bool fix_bounds(Draft *draft) {
  Stmt *loop = draft->loop;
  if (!loop->value || (draft->facts->loop->trips && term_is(draft->facts->loop->rest, 1)))
    return true;
  bool has_hoisted = false;
  FOR_EACH(stmt, loop->test->statements)
    has_hoisted |= hoist_call(draft, stmt);
  if (has_hoisted)
    draft_simplify(draft);
  const Expr *test = walk_expr(
      loop->value, &(Walker){.before_expr = hoist_floating, .after_expr = compare_integers, .context = draft});
  if (test != loop->value) {
    loop->value = test;
    draft_examine(draft);
  }
  return true;
}
