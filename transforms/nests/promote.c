#include "transforms/nests/promote.h"
#include "ir/walk.h"

typedef struct Promotion {
  const Site *site;
  const Stmt *body;
  Stmts path; // the loops from the outermost to the one that holds the store
  Stmt *store;
  const Expr *place; // the store's target, as it can be named before the loops
  Var *value, *is_touched;
} Promotion;

// Finds a store that each trip of `loop`, or of plain loops inside it, surely makes.
static bool find_store(Promotion *promotion, Stmt *loop, int *skipped) {
  if (!is_plain_counted(loop) || (promotion->path.count && !loop->inner->uniform_trips) ||
      stmt_has_kind(loop, STMT_EXIT))
    return false;
  PUSH(promotion->path, loop);
  FOR_EACH(stmt, loop->body->statements) {
    if (stmt_is_store(stmt) && (*skipped)-- == 0) {
      promotion->store = stmt;
      return true;
    }
    if (find_store(promotion, stmt, skipped))
      return true;
  }
  promotion->path.count--;
  return false;
}

static bool is_promoted(const Promotion *promotion, const Expr *access) {
  return access->type == promotion->place->type && expr_is_lvalue(access) && access->kind != EXPR_VAR &&
         expr_equal(expand_definitions(promotion->path.items[0], access), promotion->place);
}

static bool is_fixed_element(const Promotion *promotion) {
  const Expr *place = promotion->place;
  const Stmt *loop = promotion->path.items[0];
  if (!type_is_scalar(place->type) || (place->kind == EXPR_FIELD && place->field->is_bit_field))
    return false;
  FOR_EACH(var, stmt_written_variables(loop))
    if (expr_mentions(place, var) && (var != lvalue_variable(place) || CONTAINS(stmt_declared_variables(loop), var)))
      return false;
  return !expr_reads_memory(expr_address(place));
}

static bool is_proved_apart(const Promotion *promotion, const Expr *access) {
  const Stmt *loop = promotion->path.items[0];
  Vars written = stmt_written_variables(loop);
  return loop->inner && loop->inner->keeps_fixed_elements_apart && expr_mentions(access, loop->inner->counter) &&
         !expr_mentions_any(promotion->store->target, written);
}

// How often the loop names the element; 0 if it may also reach it in another way.
static int count_uses(const Promotion *promotion) {
  const Stmt *loop = promotion->path.items[0];
  if (!is_fixed_element(promotion) || stmt_has_kind(loop, STMT_CALL))
    return 0;
  const Var *origin = access_origin(promotion->body, promotion->store->target);
  if (!origin || (origin->is_address_taken && type_is_scalar(origin->type)))
    return 0;
  int uses = 0;
  FOR_EACH(access, memory_accesses(loop)) {
    if (is_promoted(promotion, access))
      uses++;
    else if (!is_proved_apart(promotion, access) &&
             !origins_are_apart(promotion->site, origin, access_origin(promotion->body, access)) &&
             !places_are_distinct(promotion->place, expand_definitions(loop, access)))
      return 0;
  }
  return uses;
}

static bool may_promote(const Promotion *promotion) {
  int uses = count_uses(promotion);
  if (!uses)
    return false;
  // Only the innermost loop's body is sure to run exactly when the element is loaded.
  FOR_EACH(access, memory_accesses(LAST(promotion->path)->body))
    uses -= is_promoted(promotion, access);
  return uses == 0;
}

static const Expr *replace_element(const Expr *expr, void *context) {
  const Promotion *promotion = context;
  if (expr->kind == EXPR_ADDRESS && is_promoted(promotion, operand(expr, 0)))
    return expr;
  return is_promoted(promotion, expr) ? expr_var(promotion->value) : NULL;
}

// ---- Reductions

static bool is_term_of(const Expr *sum, const Var *var) {
  if (sum->kind != EXPR_BINARY || (sum->op != OP_ADD && sum->op != OP_SUBTRACT))
    return expr_is_var(sum, var);
  return is_term_of(operand(sum, 0), var) || (sum->op == OP_ADD && is_term_of(operand(sum, 1), var));
}

static bool is_only_summed(const Stmt *loop, const Var *var) {
  int sums = 0;
  FOR_EACH(stmt, stmt_descendants(loop))
    sums += stmt->kind == STMT_ASSIGN && expr_is_var(stmt->target, var) && is_term_of(stmt->value, var);
  return (var->type->kind == TYPE_INT || var->type->kind == TYPE_FLOAT) && count_mentions(loop, var) == 2 * sums;
}

static bool is_only_set(const Stmt *loop, const Var *flag) {
  int sets = 0;
  FOR_EACH(stmt, stmt_descendants(loop))
    sets += stmt->kind == STMT_ASSIGN && expr_is_var(stmt->target, flag) && stmt->value->kind == EXPR_BINARY &&
            stmt->value->op == OP_OR && expr_is_var(operand(stmt->value, 0), flag);
  return count_mentions(loop, flag) == 2 * sets;
}

static bool stores_own_elements(const Promotion *promotion, const Stmt *loop) {
  if (stmt_has_kind(loop, STMT_ALLOCATE) || stmt_addressed_variables(loop).count)
    return false;
  Exprs written = accesses_to_written(promotion->site, promotion->body, loop, loop), accesses = {0};
  FOR_EACH(stmt, stmt_descendants(loop))
    if (stmt->kind == STMT_UPDATE)
      PUSH(written, stmt->target);
  FOR_EACH(access, written) {
    PUSH(accesses, expand_definitions(loop->body, access));
    if (expr_mentions_any(LAST(accesses), stmt_written_variables(loop->body)))
      return false;
  }
  return are_own_elements(promotion->site, promotion->body, accesses, loop->inner->counter);
}

// The loop may now be independent, if it only adds to the variables that it writes.
static void note_reductions(const Promotion *promotion, Stmt *loop) {
  InnerLoop *inner = arena_copy(loop->inner, sizeof *inner);
  loop->inner = inner;
  inner->is_independent_without_nan = inner->is_independent_but_for_updates = false;
  inner->is_independent_but_for_choice = false;
  inner->reductions.count = inner->reductions.capacity = 0;
  inner->is_independent = stores_own_elements(promotion, loop);
  Vars own = stmt_declared_variables(loop);
  FOR_EACH(var, stmt_written_variables(loop)) {
    if (CONTAINS(own, var) || var == inner->counter)
      continue;
    bool is_flag = is_only_set(loop, var);
    inner->is_independent &= is_flag || is_only_summed(loop, var);
    PUSH(inner->reductions, (InnerReduction){.var = var, .fold.op = is_flag ? COMBINE_OR : COMBINE_ADD});
  }
  if (!inner->is_independent)
    inner->reductions.count = 0;
}

// ---- The rewrite

static const Expr *store_runs(const Promotion *promotion) {
  const Expr *runs = NULL;
  FOR_EACH(loop, promotion->path)
    runs = runs ? expr_binary(OP_AND_THEN, runs, loop_runs(loop)) : loop_runs(loop);
  return runs;
}

static void promote(Promotion *promotion, Stmt *before, Stmt *after) {
  const Expr *place = promotion->place;
  const Var *origin = access_origin(promotion->body, promotion->store->target);
  promotion->value = var_new(format("%s_element", origin ? origin->name : "an"), place->type);
  const Expr *runs = expr_var(block_define(before, "runs", store_runs(promotion)));
  block_add(before, stmt_declare(promotion->value, expr_select(runs, place, expr_zero(place->type))));
  block_add(after, stmt_if(runs, stmt_at(stmt_assign(place, expr_var(promotion->value)), promotion->store->loc), NULL));
  walk_stmt(LAST(promotion->path)->body, &(Walker){.before_expr = replace_element, .context = promotion});
  FOR_EACH(loop, promotion->path)
    note_reductions(promotion, loop);
}

static void promote_in(const Site *site, Stmt *body, Stmt *stmt);

static void promote_in_block(const Site *site, Stmt *body, Stmt *block) {
  Stmt *rewritten = stmt_block();
  FOR_EACH(stmt, block->statements) {
    Stmt *after = stmt_block();
    for (int position = 0;;) {
      Promotion promotion = {.site = site, .body = body};
      int skipped = position;
      if (!find_store(&promotion, stmt, &skipped))
        break;
      promotion.place = expand_definitions(stmt, promotion.store->target);
      if (may_promote(&promotion))
        promote(&promotion, rewritten, after);
      else
        position++;
    }
    promote_in(site, body, stmt);
    block_add(rewritten, stmt);
    block_add_all(rewritten, after);
  }
  block->statements = rewritten->statements;
}

static void promote_in(const Site *site, Stmt *body, Stmt *stmt) {
  if (stmt->kind == STMT_BLOCK) {
    promote_in_block(site, body, stmt);
    return;
  }
  FOR_EACH(child, stmt_children(stmt))
    promote_in(site, body, child);
}

void promote_elements(const Site *site, Stmt *body) { promote_in(site, body, body); }

Stmt *promoted_body(const Site *site) {
  Stmt *body = stmt_clone(site->sweep->body, NULL);
  promote_elements(site, body);
  return body;
}

// ---- Sums into an element that only some trips add to. The element is touched afterwards, and only if one did.

static Stmt *count_addition(Stmt *stmt, void *context) {
  const Promotion *promotion = context;
  if (stmt->kind != STMT_ASSIGN || !expr_is_var(stmt->target, promotion->value))
    return stmt;
  return BLOCK(stmt, stmt_set(promotion->is_touched,
                              expr_binary(OP_OR, expr_var(promotion->is_touched), expr_int(type_int(), 1))));
}

static bool is_only_added_to(const Promotion *promotion) {
  const Stmt *loop = promotion->path.items[0];
  if (promotion->place->type->kind != TYPE_FLOAT || promotion->site->unit->settings.fp == FP_STRICT ||
      stmt_may_escape(loop) || !count_uses(promotion))
    return false;
  Promotion trial = *promotion;
  Stmt *copy = stmt_clone(loop, NULL);
  trial.path = BLOCK(copy)->statements;
  walk_stmt(copy, &(Walker){.before_expr = replace_element, .context = &trial});
  return is_only_summed(copy, promotion->value);
}

static void promote_sum(Promotion *promotion, Stmt *before, Stmt *after) {
  Fold sum = {.op = COMBINE_ADD};
  Stmt *loop = promotion->path.items[0];
  const Expr *place = promotion->place;
  block_add(before, stmt_declare(promotion->value, fold_identity(sum, place->type)));
  promotion->is_touched = block_define(before, "is_touched", expr_zero(type_int()));
  Stmt *store = stmt_assign(place, fold_apply(sum, place, expr_var(promotion->value)));
  block_add(after, stmt_if(expr_var(promotion->is_touched), stmt_at(store, promotion->store->loc), NULL));
  walk_stmt(loop, &(Walker){.before_expr = replace_element, .after_stmt = count_addition, .context = promotion});
  FOR_EACH(stmt, stmt_descendants(loop))
    if (stmt->inner && stmt_writes(stmt, promotion->value))
      note_reductions(promotion, stmt);
}

static Stmt *promote_sums_in(Stmt *loop, void *context) {
  const Promotion *around = context;
  Stmt *before = stmt_block(), *after = stmt_block();
  FOR_EACH(store, loop->kind == STMT_LOOP ? stmt_descendants(loop) : (Stmts){0}) {
    if (!stmt_is_store(store))
      continue;
    Promotion promotion = {around->site,
                           around->body,
                           BLOCK(loop)->statements,
                           store,
                           expand_definitions(loop, store->target),
                           .value = var_new("added", store->target->type)};
    if (is_only_added_to(&promotion))
      promote_sum(&promotion, before, after);
  }
  block_add(before, loop);
  block_add_all(before, after);
  return block_is_empty(after) ? loop : before;
}

void promote_rare_sums(const Site *site, Stmt *body) {
  walk_stmt(body, &(Walker){.after_stmt = promote_sums_in, .context = &(Promotion){.site = site, .body = body}});
}
