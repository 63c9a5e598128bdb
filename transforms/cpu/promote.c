#include "transforms/cpu/promote.h"
#include "ir/walk.h"
#include "transforms/cpu/nest.h"

typedef struct Promotion {
  const Site *site;
  const Stmt *body;
  Stmts path; // the loops from the outermost to the one that holds the store
  Stmt *store;
  const Expr *place; // the store's target, as it can be named before the loops
  Var *value;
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

static bool may_promote(const Promotion *promotion) {
  const Stmt *loop = promotion->path.items[0];
  if (!is_fixed_element(promotion) || stmt_has_kind(loop, STMT_CALL))
    return false;
  const Var *origin = access_origin(promotion->body, promotion->store->target);
  if (!origin || (origin->is_address_taken && type_is_scalar(origin->type)))
    return false;
  int uses = 0;
  FOR_EACH(access, memory_accesses(loop)) {
    if (is_promoted(promotion, access))
      uses++;
    else if (!origins_are_apart(promotion->site, origin, access_origin(promotion->body, access)))
      return false;
  }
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

static int count_mentions(const Stmt *root, const Var *var) {
  int count = 0;
  FOR_EACH(node, stmt_nodes(root))
    count += expr_is_var(node, var);
  return count;
}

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

static bool stores_own_elements(const Promotion *promotion, const Stmt *loop) {
  if (stmt_has_kind(loop, STMT_UPDATE) || stmt_has_kind(loop, STMT_ALLOCATE) || stmt_addressed_variables(loop).count)
    return false;
  Exprs accesses = {0};
  FOR_EACH(access, accesses_to_written(promotion->site, promotion->body, loop, loop)) {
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
  inner->reductions.count = inner->reductions.capacity = 0;
  inner->is_independent = stores_own_elements(promotion, loop);
  Vars own = stmt_declared_variables(loop);
  FOR_EACH(var, stmt_written_variables(loop)) {
    if (CONTAINS(own, var) || var == inner->counter)
      continue;
    inner->is_independent &= is_only_summed(loop, var);
    PUSH(inner->reductions, (InnerReduction){var, {.op = COMBINE_ADD}});
  }
  if (!inner->is_independent)
    inner->reductions.count = 0;
}

// ---- The rewrite

static const Expr *has_trips(const Stmt *loop) {
  const Expr *trips = loop->inner->uniform_trips;
  return trips ? expr_binary(OP_GREATER, trips, expr_long(0)) : loop_has_trips(loop);
}

static const Expr *store_runs(const Promotion *promotion) {
  const Expr *runs = NULL;
  FOR_EACH(loop, promotion->path)
    runs = runs ? expr_binary(OP_AND_THEN, runs, has_trips(loop)) : has_trips(loop);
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

// ---- Elements that a loop only reads. The C compiler cannot move a gather, or a load past a vector store.

typedef struct Reading {
  const Site *site;
  const Stmt *body, *loop;
  Vars written;
  Stmt *before;
} Reading;

static bool is_invariant_load(const Reading *reading, const Expr *load) {
  if (!type_is_scalar(load->type) || expr_mentions_any(load, reading->written) || expr_may_trap(expr_address(load)))
    return false;
  const Var *origin = access_origin(reading->body, load);
  FOR_EACH(stmt, stmt_descendants(reading->loop))
    if ((stmt_is_store(stmt) || stmt->kind == STMT_UPDATE) &&
        !origins_are_apart(reading->site, origin, access_origin(reading->body, stmt->target)))
      return false;
  return origin && !origin->is_address_taken;
}

static const Expr *hoist_sure_load(const Expr *expr, void *context) {
  const Reading *reading = context;
  if (expr->kind == EXPR_SELECT || expr->kind == EXPR_ADDRESS ||
      (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE)))
    return expr;
  if ((expr->kind != EXPR_INDEX && expr->kind != EXPR_FIELD) || !is_invariant_load(reading, expr))
    return NULL;
  const Expr *value = expr_select(has_trips(reading->loop), expr, expr_zero(expr->type));
  FOR_EACH(known, reading->before->statements)
    if (expr_equal(known->value, value))
      return expr_var(known->var);
  return expr_var(block_define(reading->before, "fixed", value));
}

static Stmt *hoist_loads(Stmt *loop, void *context) {
  if (!is_plain_counted(loop) || stmt_has_kind(loop, STMT_CALL))
    return loop;
  Reading reading = *(Reading *)context;
  reading.loop = loop;
  reading.written = stmt_written_variables(loop);
  reading.before = stmt_block();
  FOR_EACH(stmt, loop->body->statements) {
    if (stmt->value && stmt->kind != STMT_LOOP)
      stmt->value = walk_expr(stmt->value, &(Walker){.before_expr = hoist_sure_load, .context = &reading});
    if (stmt_may_escape(stmt))
      break;
  }
  block_add(reading.before, loop);
  return reading.before->statements.count > 1 ? reading.before : loop;
}

Stmt *promoted_body(const Site *site) {
  Stmt *body = stmt_clone(site->sweep->body, NULL);
  promote_elements(site, body);
  walk_stmt(body, &(Walker){.after_stmt = hoist_loads, .context = &(Reading){.site = site, .body = body}});
  return body;
}
