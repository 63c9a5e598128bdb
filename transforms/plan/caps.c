// transforms/plan/caps.c: a count that stops at a cap, as in `if (keep && k < most) out[k++] = x`. It goes on counting
// instead, which makes it a plain scan, and is cut back after the loop.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/recurrences.h"

static const Assignment *only_increment(const Draft *draft, const Var *count) {
  const Assignment *step = only_assignment(draft->facts, count);
  bool adds_one = step && term_is(term_difference(term_unwrapped(step->value, count->type), step->old_value), 1);
  return adds_one && context_loop(step->context)->depth == 1 ? step : NULL;
}

// The cap, if `test` is `count < cap`.
static Term *cap_in(const Draft *draft, const Expr *test, const Carried *count) {
  Term *value = map_get(&draft->facts->values, test);
  if (!value || value->kind != TERM_COMPARE || (value->op != OP_LESS && value->op != OP_GREATER))
    return NULL;
  Term *cap = term_operand(value, value->op == OP_LESS);
  return term_operand(value, value->op != OP_LESS) == count->incoming && cap->depth == 0 ? cap : NULL;
}

// A count that goes on would evaluate what the user's `&&` skips once the cap is reached.
static bool refuse_shielded_test(Draft *draft, const Expr *shielded, const Expr *below, const Var *count) {
  return draft_refuse(
      draft, (Remark){.loc = shielded->loc,
                      .subject = draft_name(draft, count),
                      .text = format("whether this test is made depends on the count '%s'", draft_name(draft, count)),
                      .advice = format("test '%s' last, if the other tests are safe in every iteration",
                                       loc_text(below->loc))});
}

static bool uncap(Draft *draft, Stmt *choice, const Carried *count) {
  Var *var = count->var;
  const Expr *below = NULL, *others = expr_int(type_int(), 1);
  const Expr *shielded = NULL;
  FOR_EACH(test, expr_conjuncts(choice->value)) {
    shielded = below && expr_may_trap(test) ? test : shielded;
    if (!below && cap_in(draft, test, count))
      below = test;
    else
      others = expr_binary(OP_AND_THEN, others, test);
  }
  if (!below || expr_mentions(others, var) || stmt_may_escape(choice->body) ||
      (below != choice->value && !block_is_empty(choice->otherwise)) ||
      count_mentions(draft->loop, var) != count_mentions(choice->body, var) + 1)
    return false;
  if (shielded)
    return refuse_shielded_test(draft, shielded, below, var);
  Term *most = term_binary(TERM_MAX, cap_in(draft, below, count), count->first);
  draft_require(draft, term_fits(term_add(count->first, draft->facts->loop->trips), var->type),
                format("'%s' could count all iterations", draft_name(draft, var)));
  const Expr *limit = host_value(draft, type_wide(), most);
  limit = expr_var(block_define(host_code(draft), "cap", limit));
  const Expr *is_beyond = expr_binary(OP_GREATER, expr_cast(limit->type, expr_var(var)), limit);
  block_insert(draft->finish, 0, stmt_if(is_beyond, stmt_set(var, limit), NULL));
  Stmt *counts_on = stmt_clone(only_increment(draft, var)->stmt, NULL);
  if (stmt_free_variables(counts_on).count > 1)
    counts_on = stmt_set(var, wrapping_binary(OP_ADD, expr_var(var), expr_int(var->type, 1)));
  *choice =
      *stmt_at(stmt_if(others, stmt_if(below, choice->body, BLOCK(choice->otherwise, counts_on)), NULL), choice->loc);
  draft_simplify(draft);
  return true;
}

bool expose_capped_count(Draft *draft, Var *var) {
  const Role *role = role_of_variable(classify_carried(draft->facts, draft->facts->loop), var);
  if (!role || role->kind != CARRIED_CONFLICT || var->type->kind != TYPE_INT || map_get(&draft->arrivals, var))
    return false;
  const Assignment *step = only_increment(draft, var);
  FOR_EACH(stmt, stmt_descendants(draft->loop->body))
    if (step && stmt->kind == STMT_IF && CONTAINS(stmt->body->statements, step->stmt))
      return uncap(draft, stmt, role->carried);
  return false;
}
