#include "transforms/plan/look_ahead.h"

#include "ir/walk.h"
#include "transforms/plan/fences.h"
#include "transforms/plan/memory.h"

typedef LIST(Excerpt *) Excerpts;

// `same` is still as it was when the slice stops. Stores through other pointers are for the guards on overlap.
static bool sees_true_values(const Draft *draft, const Slice *slice, Accesses same) {
  FOR_EACH(input, slice->accesses)
    FOR_EACH(store, draft->facts->accesses)
      if (store->is_write && store->reach.ownership != MEMORY_OWN && !CONTAINS(same, store) &&
          store->reach.base == input->reach.base && reaches_may_clobber(&draft->scene, store->reach, input->reach) &&
          !never_meet(draft->facts, store, input))
        return false;
  return !slice->failure;
}

static Excerpt *noting_exits(Draft *draft, Var *is_over) {
  Stmts exits = {0};
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (stmt->kind == STMT_EXIT && stmt->leaves == draft->loop)
      PUSH(exits, stmt);
  Excerpt *excerpt = excerpt_for(draft, (Needs){.reached = exits});
  FOR_EACH(exit, exits)
    map_put(&excerpt->additions, exit, stmt_set(is_over, expr_long(1)));
  return excerpt;
}

static Excerpt *noting_access(Draft *draft, const Access *access, Var *is_reached) {
  Excerpt *excerpt = excerpt_locating(draft, access);
  map_put(&excerpt->additions, access->stmt,
          stmt_if(access_condition(access), stmt_set(is_reached, expr_long(1)), NULL));
  return excerpt;
}

static Stmt *iteration_of(Draft *draft, Excerpts excerpts, Var *is_reached) {
  Stmt *iteration = stmt_block();
  FOR_EACH(excerpt, excerpts) {
    fence_host_slice(draft, excerpt->slice);
    Sweep trial = {.body = stmt_block()};
    sweep_add_excerpt(draft, &trial, excerpt, true);
    block_add(iteration, stmt_if(expr_var(is_reached), NULL, trial.body));
    FOR_EACH(input, excerpt->slice->accesses)
      if (input->is_after_any_store && input->reach.base)
        PUSH_UNIQUE(draft->scene.reloaded, input->reach.base);
  }
  capture_functions(draft, iteration);
  return iteration;
}

Term *look_ahead(Draft *draft, Accesses same) {
  const LoopFacts *loop = draft->facts->loop;
  if (!loop->trips || !term_is(loop->rest, 1) || stmt_has_kind(draft->loop, STMT_ALLOCATE))
    return NULL;
  Var *is_reached = var_new("is_reached", type_int()), *is_over = var_new("is_over", type_int());
  Excerpts excerpts = {0};
  FOR_EACH(access, same)
    if (!comes_after_another(access, same))
      PUSH(excerpts, noting_access(draft, access, is_reached));
  if (loop->has_exits)
    PUSH(excerpts, noting_exits(draft, is_over));
  FOR_EACH(excerpt, excerpts)
    if (!sees_true_values(draft, excerpt->slice, same))
      return NULL;
  Stmt *iteration = iteration_of(draft, excerpts, is_reached);
  if (stmt_mentions_any(iteration, draft->late))
    return NULL;
  Stmt *search = stmt_counting_loop(draft->index, expr_long(0), host_number(draft, "most", loop->trips), iteration);
  const Expr *is_known = expr_binary(OP_OR, expr_var(is_reached), expr_var(is_over));
  search->value = expr_binary(OP_AND_THEN, search->value, expr_unary(OP_NOT, is_known));
  block_add(host_code(draft), stmt_declare(is_reached, expr_zero(type_int())));
  block_add(host_code(draft), stmt_declare(is_over, expr_zero(type_int())));
  block_add(host_code(draft), stmt_if(expr_var(same.items[0]->reach.base->var), stmt_clone(search, NULL), NULL));
  return term_truth(term_variable(draft->scene.terms, is_reached));
}
