// transforms/plan/main_sweep.c: the sweep that does the loop's work, and the host code that hands back its results.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/check.h"
#include "transforms/plan/clauses.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/recurrences.h"
#include "transforms/plan/search.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

static bool does_more_than_abort(const Stmt *stmt, const void *unused) {
  (void)unused;
  return stmt->kind == STMT_CALL && library_role(stmt_callee(stmt)) != LIBRARY_ABORT;
}

// Only one thread may print its message and exit.
static void add_last_words(const Draft *draft) {
  FOR_EACH(block, stmt_descendants(draft->loop))
    for (int i = block->statements.count; i-- > 0;) {
      Stmt *rest = block_of(block->statements.count - i, block->statements.items + i);
      if (CONTAINS(draft->facts->doomed, block->statements.items[i]) && stmt_any(rest, does_more_than_abort, NULL))
        block_insert(block, i, library_statement("prange_last_words", (Exprs){0}));
    }
}

static void add_body(Draft *draft, Sweep *sweep) {
  Map copies = {0};
  add_last_words(draft);
  add_checks(draft);
  add_pacing(draft, sweep);
  FOR_EACH(group, draft->groups) {
    rewrite_updates(draft, group);
    if (group->array)
      PUSH(sweep->arrays, group->array);
    if (group->treatment == GROUP_PRIVATE)
      add_private_copy(draft, group, sweep, &copies);
  }
  FOR_EACH(total, draft->totals)
    use_states(total, &copies);
  sweep_add_iteration(draft, sweep, &copies);
  FOR_EACH(total, draft->totals)
    add_total(draft, total, sweep);
  add_user_reductions(draft, sweep);
  drop_sentinel_checks(sweep);
  if (draft->found)
    finish_search(draft, sweep);
}

bool add_main_sweep(Draft *draft) {
  Plan *plan = draft->plan;
  plan->main = sweep_new(draft, SWEEP_MAIN);
  add_body(draft, plan->main);
  finish_sweep(draft, plan->main);
  FOR_EACH(group, draft->groups) {
    if (group->treatment != GROUP_PRIVATE || group->leftovers || plan->in_order)
      PUSH(plan->footprints, group->footprint);
  }
  if (plan->in_order)
    plan->in_order->footprints = plan->footprints;
  deliver_totals(draft);
  Stmt *ending = BLOCK(draft->epilogue, draft->finish, draft->write_back);
  remove_dead_code(ending);
  flatten(ending);
  block_add_all(host_code(draft), ending);
  return !draft->refusal;
}
