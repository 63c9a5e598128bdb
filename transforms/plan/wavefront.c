// transforms/plan/wavefront.c: a nest in which every level carries a dependence, as in Gauss-Seidel or an edit
// distance. Iterations of the outer loop start in order, and each keeps a little behind the one before it in the inner
// loop.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/totals.h"

enum {
  LEAD = 4,              // in inner iterations: how far ahead of its place a dependence may reach
  SHORT_STEPS = 64,      // inner iterations between two reports of progress, if they hold no loop
  PROGRESS_LONGS = 2048, // as prange_pace needs
  MOST_THREADS = 256,
  SHORTEST_ITERATION = 4000, // in cycles: with less, waiting costs more than it gains
};

static const LoopFacts *only_inner_loop(const Facts *facts) {
  const LoopFacts *only = NULL;
  FOR_EACH(loop, facts->inner_loops) {
    if (loop->depth == 2 && only)
      return NULL;
    only = loop->depth == 2 ? loop : only;
  }
  return only;
}

static bool has_plain_shape(const Draft *draft) {
  FOR_EACH(cell, draft->cells)
    if (cell->is_written && cell->record)
      return false;
  FOR_EACH(total, draft->totals)
    if (total->role->is_observed || (total_is_rounded(total) && draft->unit->settings.fp != FP_FAST))
      return false;
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.ownership == MEMORY_ANYWHERE)
      return false;
  return !draft->found && !draft->recurrent.count;
}

bool choose_paced_loop(Draft *draft) {
  if (!draft->is_wavefront)
    return true;
  draft->paced = only_inner_loop(draft->facts);
  const Bounds *steps = draft->paced && draft->paced->trips
                            ? affine_bounds(draft->facts, draft->paced->trips, draft->paced->outside)
                            : NULL;
  if (!steps || !has_plain_shape(draft))
    return draft_refuse(draft, (Remark){.text = "the nest is not of a shape that can run as a wavefront"});
  const Expr *threads = library_call("prange_thread_count", type_int(), (Exprs){0});
  Term *fits = term_and(term_fits(steps->greatest, type_int()), term_fits(draft->facts->loop->trips, type_int()));
  host_guard(draft,
             expr_binary(OP_AND_THEN, host_test(draft, fits),
                         expr_binary(OP_LESS_EQUAL, threads, expr_int(type_int(), MOST_THREADS))),
             "the wavefront's progress can be counted");
  draft_remark(
      draft, (Remark){.kind = REMARK_NEST,
                      .loc = draft->paced->stmt->loc,
                      .text = format(
                          "runs as a wavefront: in the loop on line %d, each iteration keeps behind the one before it",
                          draft->paced->stmt->loc.line)});
  return true;
}

const Expr *worthwhile_cost(Draft *draft, const Expr *cost) {
  if (!draft->paced)
    return cost;
  const Expr *each = expr_var(block_define(host_code(draft), "iteration_work", cost));
  return expr_select(expr_binary(OP_GREATER, each, expr_float(cost->type, SHORTEST_ITERATION)), each,
                     expr_zero(cost->type));
}

bool group_in_wavefront(Draft *draft, Accesses accesses) {
  group_new(draft, GROUP_PLAIN, accesses);
  for (int i = 0; i < accesses.count; i++)
    for (int j = 0; j <= i; j++) {
      if (!may_meet(draft, accesses.items[j], accesses.items[i]))
        continue;
      Dependence dependence = dependence_ahead(draft->facts, draft->paced, LEAD, accesses.items[j], accesses.items[i]);
      if (dependence.kind != DEPENDENCE_NONE || !dependence.guards_only_strides) {
        dependence.kind = DEPENDENCE_POSSIBLE;
        return refuse_dependence(draft, &dependence);
      }
      if (!draft_require(draft, dependence.guard,
                         format("the strides of '%s' keep its rows apart", base_name(draft, accesses.items[i]))))
        return false;
    }
  return true;
}

void add_pacing(Draft *draft, Sweep *sweep) {
  if (!draft->paced)
    return;
  Stmt *inner = draft->paced->stmt, *body = stmt_block();
  int64_t steps = stmt_has_kind(inner->body, STMT_LOOP) ? 1 : SHORT_STEPS;
  Var *slots = block_define(host_code(draft), "progress", expr_zero(type_array(type_long(), PROGRESS_LONGS)));
  const Expr *progress = expr_var(block_define(host_code(draft), "progress_at",
                                               expr_address(expr_index(expr_var(slots), expr_long(0))))),
             *index = expr_var(draft->index);
  Var *done = block_define(body, "done", expr_long(0));
  // The inner loop's test runs before its body, and so reaches one step further.
  const Expr *needed = expr_binary(OP_ADD, expr_var(done), expr_long(steps + LEAD + 1));
  Stmt *pace = library_statement("prange_pace", EXPRS(progress, index, expr_var(done), needed));
  block_add(body, stmt_clone(pace, NULL));
  const Expr *is_between = steps > 1 ? expr_binary(OP_AND, expr_var(done), expr_long(steps - 1)) : expr_long(0);
  inner->body = BLOCK(stmt_if(is_between, NULL, pace),
                      stmt_set(done, expr_binary(OP_ADD, expr_var(done), expr_long(1))), inner->body);
  inner->inner = NULL;
  block_add(body, draft->loop->body);
  block_add(body, library_statement("prange_pace_end", EXPRS(progress, index)));
  draft->loop->body = body;
  draft->plan->clauses.schedule = SCHEDULE_DYNAMIC;
  draft->plan->clauses.chunk = expr_long(1);
  draft->plan->host_only = "its iterations wait for each other";
  sweep->is_wavefront = true;
}
