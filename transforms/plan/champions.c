// transforms/plan/champions.c: a minimum or maximum of which the user keeps only the place, as in `x[i] > x[at]`,
// `p->mass > best->mass` or `fabs(x) > fabs(peak)`. The place's score gets a variable, which the place then follows.
#include "ir/walk.h"
#include "transforms/plan/recurrences.h"

enum { MOST_SCORES = 3 };

typedef struct Champion {
  const Carried *place;
  const Expr *score; // of the place, and of what the loop leaves alone
  Accesses loads;    // that the score makes
  Terms bases;       // of all that they may load
  Var *best;
} Champion;

static const Expr *declared_value(const Stmt *loop, const Expr *expr) {
  FOR_EACH(stmt, stmt_descendants(loop))
    if (stmt->kind == STMT_DECLARE && stmt->value && expr_is_var(expr, stmt->var))
      return stmt->value;
  return expr;
}

static Exprs scores_of(const Draft *draft, const Var *place) {
  Exprs scores = {0};
  Vars written = stmt_written_variables(draft->loop);
  FOR_EACH(node, stmt_nodes(draft->loop->body)) {
    if (node->kind != EXPR_BINARY || node->op < OP_LESS || node->op > OP_GREATER_EQUAL)
      continue;
    FOR_EACH(side, node->operands) {
      const Expr *score = declared_value(draft->loop, side);
      bool is_score = score->kind != EXPR_VAR && score->type->kind != TYPE_POINTER;
      FOR_EACH(var, written)
        is_score &= expr_mentions(score, var) == (var == place);
      if (is_score)
        PUSH(scores, score);
    }
  }
  return scores;
}

static Term *address_at(const Champion *champion, const Access *load, Term *place) {
  return term_replace(load->address, champion->place->incoming, place);
}

// Guards keep the loop's stores from an address that the host knows, and from the array that it lies in.
static bool stays_unchanged(const Draft *draft, Reach reach, bool is_guarded) {
  FOR_EACH(store, draft->facts->accesses)
    if (store->is_write && (is_guarded ? reaches_may_clobber : reaches_may_overlap)(&draft->scene, store->reach, reach))
      return false;
  FOR_EACH(cell, draft->cells)
    if (!is_guarded && cell->is_written &&
        reaches_may_overlap(&draft->scene, pointer_reach(cell->address, cell->may_alias ? NULL : cell->var->type),
                            reach))
      return false;
  return true;
}

// False if anything but the place may change what they give.
static bool find_loads(const Draft *draft, Champion *champion) {
  Terms places = TERMS(champion->place->first);
  FOR_EACH_REF(assignment, draft->facts->assignments)
    if (assignment->var == champion->place->var)
      PUSH(places, assignment->value);
  Exprs nodes = expr_nodes(champion->score);
  FOR_EACH(load, draft->facts->accesses) {
    if (!CONTAINS(nodes, load->expr))
      continue;
    FOR_EACH(place, places) {
      Term *address = address_at(champion, load, place);
      Reach reach = pointer_reach(address, load->reach.type);
      bool is_guarded = reach.ownership == MEMORY_SHARED && (place != champion->place->first || address->depth == 0);
      if (!stays_unchanged(draft, reach, is_guarded))
        return false;
      if (reach.base)
        PUSH_UNIQUE(champion->bases, reach.base);
    }
    PUSH(champion->loads, load);
  }
  return true;
}

static bool is_safe_at_once(const Draft *draft, const Champion *champion) {
  FOR_EACH(load, champion->loads)
    if (!always_runs(draft, load->context))
      return false;
  return !map_get(&draft->arrivals, champion->place->var) && (champion->loads.count || !expr_may_trap(champion->score));
}

static Stmt *follow_place(Stmt *stmt, void *context) {
  const Champion *champion = context;
  if (stmt->kind != STMT_ASSIGN || !expr_is_var(stmt->target, champion->place->var))
    return stmt;
  const Expr *score = expr_substitute(champion->score, champion->place->var, stmt->value);
  return BLOCK(stmt_at(stmt_set(champion->best, score), stmt->loc), stmt);
}

// A score that the loop may never compute is computed after it, and only if there is a rival.
static void add_first_score(Draft *draft, const Champion *champion, bool is_early, Term *is_real) {
  const Expr *zero = expr_zero(champion->best->type);
  block_add(host_code(draft),
            stmt_declare(champion->best, is_early ? expr_select(expr_var(draft->trips), champion->score, zero) : zero));
  if (!is_early) {
    draft_defer(draft, champion->best, stmt_set(champion->best, champion->score));
    PUSH(draft->scores, champion->best);
  }
  FOR_EACH(load, champion->loads) {
    Term *address = address_at(champion, load, champion->place->first);
    if (address->depth == 0 && pointer_reach(address, NULL).ownership == MEMORY_SHARED)
      add_first_load(draft, load, address, is_real);
  }
  FOR_EACH(base, champion->bases)
    PUSH(draft->recurrent, base);
}

static bool try_score(Draft *draft, const Carried *place, const Expr *score, Term *is_real) {
  Champion champion = {place, score, .best = var_new("best", score->type)};
  if (!find_loads(draft, &champion))
    return false;
  bool is_early = is_safe_at_once(draft, &champion);
  Stmt *original = stmt_clone(draft->loop, NULL);
  stmt_replace(draft->loop->body, score, expr_var(champion.best));
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = follow_place, .context = &champion});
  draft_simplify(draft);
  const Role *role = role_of_variable(classify_carried(draft->facts, draft->facts->loop), place->var);
  if (!role || !role->leader || role->leader->carried->var != champion.best ||
      (role->leader->is_observed && !is_early)) {
    undo_trial(draft, original);
    return false;
  }
  champion.best->is_temporary = false;
  map_put(&draft->names, champion.best, score->loc.file ? loc_text(score->loc) : draft_name(draft, place->var));
  add_first_score(draft, &champion, is_early, is_real);
  return true;
}

bool expose_champion(Draft *draft, Var *place, Term *is_real) {
  for (int i = 0; i < MOST_SCORES && !stmt_writes(draft->loop->step, place); i++) {
    Exprs scores = scores_of(draft, place);
    const Role *role =
        i < scores.count ? role_of_variable(classify_carried(draft->facts, draft->facts->loop), place) : NULL;
    if (role && role->kind == CARRIED_CONFLICT && try_score(draft, role->carried, scores.items[i], is_real))
      return true;
  }
  return false;
}
