// transforms/plan/count.c: gives the loop a trip count, and its induction variables their last values.
#include "analysis/liveness.h"
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/search.h"

static bool require_countable(Draft *draft, const LoopFacts *loop) {
  FOR_EACH(assumption, loop->assumed)
    if (!draft_require(
            draft, assumption,
            format("the loop on line %d ends as it counts: %s", loop->stmt->loc.line, draft_text(draft, assumption))))
      return false;
  return true;
}

bool require_countable_loops(Draft *draft) {
  FOR_EACH(inner, draft->facts->inner_loops)
    if (!require_countable(draft, inner))
      return false;
  return require_countable(draft, draft->facts->loop);
}

static bool refuse_uncounted(Draft *draft) {
  const char *cause = "its test does not compare a counter with a fixed bound";
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (!carried->step && expr_mentions(draft->loop->value, carried->var))
      cause = format("'%s' does not change by the same amount in each iteration", draft_name(draft, carried->var));
  return draft_refuse(
      draft, (Remark){.text = format("the number of iterations is not known when the loop starts, because %s", cause),
                      .advice = "count with a variable that only the loop's head changes"});
}

static const Expr *stepped(Draft *draft, const Expr *from, const Expr *times, Term *step, bool may_wrap) {
  if (from->type->kind == TYPE_POINTER)
    return pointer_plus(draft, from, times, step);
  const Type *type = may_wrap || (from->type->size == 8 && !from->type->is_signed) ? type_size() : type_long();
  bool falls = step->kind == TERM_CONSTANT && step->value < 0;
  const Expr *stride = host_number(draft, "step", falls ? term_times(step, -1) : step);
  const Expr *distance = expr_binary(OP_MULTIPLY, expr_cast(type, times), expr_cast(type, stride));
  return expr_cast(from->type, expr_binary(falls ? OP_SUBTRACT : OP_ADD, expr_cast(type, from), distance));
}

const Expr *induction_value(Draft *draft, const Carried *carried, const Expr *iteration) {
  const Expr *first = host_value(draft, carried->var->type, carried->first);
  return stepped(draft, first, iteration, carried->step, carried->may_wrap);
}

// What changes only as the loop is left stands still till then, but needs its first value to be counted so.
bool is_induction(const Draft *draft, const Carried *carried) {
  FOR_EACH(late, draft->late)
    if (carried->step && term_is(carried->step, 0) && stmt_mentions(map_get(&draft->arrivals, late), carried->var))
      return false;
  return carried->step != NULL;
}

// The body gets a copy of each induction variable that it steps, so only the loop's `step` changes the real one.
static bool step_in_head(Draft *draft) {
  Stmt *loop = draft->loop;
  bool has_changed = false;
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    Var *var = carried->var;
    if (!is_induction(draft, carried) || !stmt_writes(loop->body, var) || stmt_writes(loop->test, var))
      continue;
    Var *copy = var_clone(var);
    stmt_substitute(BLOCK(loop->body, loop->step), var, expr_var(copy));
    block_add(loop->test, stmt_declare(copy, expr_var(var)));
    const Expr *next = stepped(draft, expr_var(var), expr_long(1), carried->step, carried->may_wrap);
    if (type_is_integer(var->type) && !carried->may_wrap)
      next = expr_cast(var->type, expr_binary(OP_ADD, expr_var(var),
                                              expr_cast(var->type, host_number(draft, "step", carried->step))));
    block_add(loop->step, stmt_set(var, next));
    has_changed = true;
  }
  return has_changed;
}

static bool keep_last_values(Draft *draft) {
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    if (!carried->step || CONTAINS(draft->inductions, carried->var))
      continue;
    PUSH(draft->inductions, carried->var);
    if (map_get(&draft->arrivals, carried->var))
      return refuse_late_value(draft, carried->var);
    if (!is_read_after_loop(draft, carried->var) && !stmt_mentions(draft->loop->test, carried->var))
      continue;
    const Expr *last = induction_value(draft, carried, expr_var(draft->plan->trips));
    block_add(
        draft->epilogue,
        stmt_set(carried->var, expr_var(block_define(host_code(draft), format("last_%s", carried->var->name), last))));
  }
  return true;
}

static void repeat_last_test(Draft *draft) {
  Stmt *last_test = stmt_clone(draft->loop->test, NULL);
  capture_functions(draft, last_test);
  block_insert(draft->finish, 0, draft->found ? stmt_if(expr_var(draft->found), NULL, last_test) : last_test);
}

bool is_read_after_loop(const Draft *draft, const Var *var) {
  FOR_EACH_REF(capture, draft->plan->captures)
    if (capture->var == var && capture->kind == CAPTURE_RESULT)
      return true;
  return var == draft->plan->outcome || stmt_mentions(draft->finish, var) || stmt_mentions(draft->write_back, var);
}

// A count that nothing in the loop uses is a sum to the user.
static void explain_counts(Draft *draft) {
  const Stmt *loop = draft->loop;
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    Var *var = carried->var;
    if (carried->step && !var->is_temporary && !stmt_mentions(loop->body, var) && !stmt_mentions(loop->test, var) &&
        !expr_mentions(loop->value, var))
      draft_remark(draft, (Remark){.kind = REMARK_ACCUMULATION, .subject = draft_name(draft, var), .text = "+"});
  }
}

bool count_iterations(Draft *draft) {
  if (!draft->facts->loop->trips)
    return refuse_uncounted(draft);
  if (draft_is_fused(draft) && (draft->facts->loop->bounds.count != 1 || !loop_is_exact(draft->facts->loop)))
    return draft_refuse(draft, (Remark){.text = "the loops do not run over the same range"});
  if (!term_is(draft->facts->loop->rest, 1) && !turn_test_into_exits(draft))
    return false;
  bool has_copies = step_in_head(draft);
  if (has_copies)
    draft_examine(draft);
  if (!draft->facts->loop->trips || !term_is(draft->facts->loop->rest, 1))
    return refuse_uncounted(draft);
  if (draft->facts->loop->has_exits && !mark_exits(draft))
    return false;
  if (has_copies || draft->found)
    draft_simplify(draft);
  host_code(draft);
  const Expr *trips =
      term_expr_clamped(&draft->writer, term_binary(TERM_MAX, draft->facts->loop->trips, draft_constant(draft, 0)));
  draft->trips = draft->plan->trips = block_define(host_code(draft), "trips", trips);
  explain_counts(draft);
  if (!require_countable_loops(draft) || !keep_last_values(draft))
    return false;
  repeat_last_test(draft);
  return true;
}

// A count that has lost its cap may now step evenly.
bool count_new_inductions(Draft *draft) {
  const Var *count = NULL;
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (carried->step && !CONTAINS(draft->inductions, carried->var))
      count = carried->var;
  if (!count)
    return true;
  if (draft->found)
    return draft_refuse(draft, (Remark){.text = format("'%s' counts up to a cap in a loop that may stop early",
                                                       draft_name(draft, count)),
                                        .advice = "make the cap part of the loop's bound"});
  if (step_in_head(draft))
    draft_simplify(draft);
  return keep_last_values(draft);
}
