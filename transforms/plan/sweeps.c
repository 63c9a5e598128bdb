#include "transforms/plan/sweeps.h"

#include "analysis/cost.h"
#include "analysis/liveness.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/totals.h"

// ---- Slices

static Slice *slice_for(const Draft *draft, Needs needs, bool stops_when_doomed) {
  Vars available = LIST_COPY(needs.available);
  FOR_EACH(total, draft->totals)
    if (total->prefix && (needs.is_approximate || !total_is_rounded(total)))
      PUSH(available, total->variables.items[0]);
  Slice *slice = slice_new(draft->facts, available);
  FOR_EACH(stmt, needs.kept)
    slice_keep(slice, stmt);
  FOR_EACH(stmt, needs.reached) // what is added to a loop goes into its test
    (stmt->kind == STMT_LOOP ? slice_keep : slice_reach)(slice, stmt);
  if (needs.located)
    slice_locate(slice, needs.located);
  FOR_EACH(load, needs.loaded) {
    if (load->stmt->kind == STMT_LOOP)
      slice_keep(slice, load->stmt);
    slice_compute(slice, load->stmt, access_condition(load));
    slice_compute(slice, load->stmt, load->expr);
  }
  if (needs.computed)
    slice_compute(slice, needs.reached.items[0], needs.computed);
  if (stops_when_doomed)
    slice_stop_when_doomed(slice);
  FOR_EACH(access, slice->accesses) {
    const Group *group = group_of(draft, access);
    if (group && !slice->failure && !access->is_private &&
        (group->treatment == GROUP_ACCUMULATED || group->treatment == GROUP_PRIVATE))
      slice->failure = format("'%s', which the loop itself writes", loc_text(access->loc));
  }
  return slice;
}

// Where it can, a slice keeps the checks that end the program, for they may be what keeps its loads from trapping.
Excerpt *excerpt_for(Draft *draft, Needs needs) {
  Slice *slice = slice_for(draft, needs, true);
  return MAKE(Excerpt, .slice = slice->failure && draft->facts->doomed.count ? slice_for(draft, needs, false) : slice,
              .whole = stmt_block());
}

Excerpt *excerpt_locating(Draft *draft, const Access *access) {
  if (!access->size || !access->expr)
    return MAKE(Excerpt, .slice = MAKE(Slice, .failure = "a call"));
  return excerpt_for(
      draft,
      (Needs){.reached = BLOCK(access->stmt)->statements, .located = access, .computed = access_condition(access)});
}

typedef struct Pruner {
  const Draft *draft;
  const Excerpt *excerpt;
  Map pruned;
} Pruner;

static Stmt *prune(Pruner *pruner, const Stmt *stmt);

static void prune_statements(Pruner *pruner, const Stmt *block, Stmt *into) {
  const Slice *slice = pruner->excerpt->slice;
  FOR_EACH(stmt, block->statements) {
    if (CONTAINS(pruner->draft->facts->doomed, stmt)) {
      if (slice_reaches(slice, stmt))
        block_add(into, stmt_exit(pruner->excerpt->whole));
      return;
    }
    Stmt *addition = map_get(&pruner->excerpt->additions, stmt);
    if (addition && stmt->kind != STMT_LOOP)
      block_add(into, addition);
    if (slice_has(slice, stmt))
      block_add(into, prune(pruner, stmt));
  }
}

static Stmt *first_iteration(Stmt *loop, Var *more) {
  const InnerLoop *inner = loop->inner;
  const Expr *upper = expr_cast(type_long(), inner->upper), *first = expr_cast(type_long(), expr_var(inner->counter));
  const Expr *span = inner->step > 0 ? expr_binary(OP_SUBTRACT, upper, first) : expr_binary(OP_SUBTRACT, first, upper);
  Stmt *block = stmt_block();
  block_add_all(block, loop->init);
  block_add(block, stmt_declare(more, expr_binary(OP_DIVIDE, expr_binary(OP_SUBTRACT, span, expr_long(1)),
                                                  expr_long(inner->step > 0 ? inner->step : -inner->step))));
  block_add_all(block, loop->test);
  block_add(block, stmt_if(loop->value, loop->body, NULL));
  return block;
}

static Stmt *prune(Pruner *pruner, const Stmt *stmt) {
  if (!stmt)
    return NULL;
  Stmt *copy = arena_copy(stmt, sizeof *stmt);
  map_put(&pruner->pruned, stmt, copy);
  copy->leaves = stmt->leaves ? map_get(&pruner->pruned, stmt->leaves) : NULL;
  copy->statements = (Stmts){0};
  prune_statements(pruner, stmt, copy);
  Stmt **children[] = {&copy->init, &copy->test, &copy->body, &copy->otherwise, &copy->step};
  for (int i = 0; i < COUNT_OF(children); i++)
    *children[i] = prune(pruner, *children[i]);
  if (stmt->inner)
    copy->inner = MAKE(InnerLoop, stmt->inner->counter, stmt->inner->upper, stmt->inner->step,
                       stmt->inner->uniform_trips, .is_independent = false);
  Stmt *addition = map_get(&pruner->excerpt->additions, stmt);
  if (addition && stmt->kind == STMT_LOOP)
    block_add(copy->test, addition);
  Var *more = map_get(&pruner->excerpt->once, stmt);
  return more ? first_iteration(copy, more) : copy;
}

// The nodes are not shared, so no other code sees them change.
static void make_exact(const Slice *slice) {
  FOR_EACH(root, slice->computed)
    FOR_EACH(node, expr_nodes(root))
      if (type_is_floating(node->type) &&
          (node->kind == EXPR_CALL || (node->kind == EXPR_BINARY && node->op == OP_MULTIPLY)))
        ((Expr *)node)->is_exact = true;
}

// ---- Bodies

static bool counts_plainly(const Carried *carried) { return type_is_integer(carried->var->type) && !carried->may_wrap; }

typedef struct Scope {
  const Stmt *code;
  Vars inductions;
} Scope;

static Stmt *drop_last_step(Stmt *stmt, void *context) {
  const Scope *scope = context;
  Var *var = stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL;
  return var && CONTAINS(scope->inductions, var) && !is_live_after(scope->code, stmt, var) ? NULL : stmt;
}

// Adds a copy of `code`, which starts from the iteration's values of the induction variables.
static void add_copy(Draft *draft, Sweep *sweep, const Stmt *code, Map *copies) {
  Stmt *head = stmt_block();
  const Carried *counter = draft_counter(draft);
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    if (!carried->step || !stmt_mentions(code, carried->var))
      continue;
    Var *own = var_clone(carried->var);
    map_put(copies, carried->var, own);
    block_insert(head, carried == counter ? 0 : head->statements.count,
                 stmt_declare(own, induction_value(draft, carried, expr_var(draft->index))));
  }
  Stmt *copy = stmt_clone(code, copies);
  walk_stmt(copy, &(Walker){.after_stmt = drop_last_step, .context = &(Scope){copy, stmt_declared_variables(head)}});
  Var *own_counter = counter ? map_get(copies, counter->var) : NULL;
  if (block_is_empty(sweep->body) && own_counter && counts_plainly(counter) && !stmt_writes(copy, own_counter))
    sweep->counter = own_counter;
  block_add_all(sweep->body, head);
  block_add(sweep->body, copy);
}

static void add_footprint(Sweep *sweep, const Group *group) {
  if (group && group->footprint)
    PUSH_UNIQUE(sweep->footprints, group->footprint);
}

// A slice has its own copy of each running value, unless it is told to use the scan's.
void sweep_add_excerpt(Draft *draft, Sweep *sweep, Excerpt *excerpt, bool is_exact) {
  const Stmt *loop = draft->loop;
  if (is_exact)
    make_exact(excerpt->slice);
  Pruner pruner = {draft, excerpt, {0}};
  Stmt *whole = excerpt->whole;
  whole->statements = (Stmts)LIST_COPY(excerpt->start);
  map_put(&pruner.pruned, loop, whole);
  prune_statements(&pruner, loop->test, whole);
  block_add(whole, prune(&pruner, loop->body));
  prune_statements(&pruner, loop->step, whole);
  FOR_EACH(total, draft->totals) {
    Var *var = total->variables.items[0];
    if (!total->prefix || !CONTAINS(excerpt->slice->carried, var))
      continue;
    PUSH_UNIQUE(sweep->prefixes, total->prefix);
    if (!map_get(&excerpt->copies, var))
      block_insert(whole, 0, stmt_declare(var, expr_var(total->accumulation->state.items[0])));
  }
  FOR_EACH(access, excerpt->slice->accesses)
    if (access->is_private && !map_get(&excerpt->copies, access->reach.base->var))
      add_private_copy(draft, group_of(draft, access), sweep, &excerpt->copies);
  FOR_EACH(var, excerpt->slice->overwritten)
    block_insert(whole, 0, stmt_declare(var, expr_zero(var->type)));
  add_copy(draft, sweep, whole, &excerpt->copies);
  FOR_EACH(access, excerpt->slice->accesses) {
    if (access->is_private)
      continue;
    add_footprint(sweep, group_of(draft, access));
    if (access->is_after_any_store)
      forbid_writing_in_place(draft, group_of(draft, access));
  }
}

void sweep_add_iteration(Draft *draft, Sweep *sweep, Map *copies) {
  Stmt *whole = stmt_block();
  block_add_all(whole, draft->loop->test);
  block_add(whole, draft->loop->body);
  block_add_all(whole, draft->loop->step);
  add_copy(draft, sweep, whole, copies);
  FOR_EACH(group, draft->groups)
    if (group->treatment != GROUP_CELLS && (group->treatment != GROUP_PRIVATE || group->leftovers))
      add_footprint(sweep, group);
}

Sweep *sweep_new(Draft *draft, SweepKind kind) {
  return MAKE(Sweep, .kind = kind, .index = draft->index, .trips = expr_var(draft->trips), .body = stmt_block());
}

Var *add_plain_accumulation(Sweep *sweep, const char *name, Fold fold, const Type *type) {
  Var *state = var_new(name, type), *incoming = var_new(format("other_%s", name), type);
  Accumulation *accumulation =
      MAKE(Accumulation, .fold = fold, .start = BLOCK(stmt_set(state, fold_identity(fold, type))),
           .merge = BLOCK(stmt_set(state, fold_apply(fold, expr_var(state), expr_var(incoming)))));
  PUSH(accumulation->state, state);
  PUSH(accumulation->incoming, incoming);
  PUSH(sweep->accumulations, accumulation);
  return state;
}

// Dead code may have taken away what a loop's description names.
static void update_inner_loop(Stmt *loop) {
  InnerLoop *inner = arena_copy(loop->inner, sizeof *inner);
  inner->reductions = (__typeof__(inner->reductions)){0};
  FOR_EACH_REF(reduction, loop->inner->reductions)
    if (stmt_writes(loop, reduction->var))
      PUSH(inner->reductions, *reduction);
  loop->inner = inner;
}

void finish_sweep(Draft *draft, Sweep *sweep) {
  remove_dead_code(sweep->body);
  flatten(sweep->body);
  capture_functions(draft, sweep->body);
  if (sweep->counter && (block_is_empty(sweep->body) || sweep->body->statements.items[0]->var != sweep->counter))
    sweep->counter = NULL;
  FOR_EACH(stmt, stmt_descendants(sweep->body)) {
    if (stmt->inner)
      update_inner_loop(stmt);
    if (stmt->scratch)
      PUSH_UNIQUE(sweep->scratches, stmt->scratch);
  }
  sweep->is_uneven =
      iterations_are_uneven(draft->facts) && (sweep->kind == SWEEP_MAIN || stmt_has_kind(sweep->body, STMT_LOOP));
  host_sweep(draft, sweep);
}

// ---- Expectations

const char *guard_by_inspection(Draft *draft, int count, const Expectation *expectations, Footprint *memory,
                                const char *description) {
  if (!count)
    return NULL;
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Var *fails = add_plain_accumulation(sweep, "fails", (Fold){.op = COMBINE_OR}, type_int());
  for (const Expectation *expected = expectations; expected < expectations + count; expected++) {
    Excerpt *excerpt =
        excerpt_for(draft, (Needs){.reached = BLOCK(expected->stmt)->statements, .computed = expected->input});
    if (excerpt->slice->failure)
      return excerpt->slice->failure;
    map_put(&excerpt->additions, expected->stmt,
            stmt_set(fails, expr_binary(OP_OR, expr_var(fails), expr_unary(OP_NOT, expected->test))));
    sweep_add_excerpt(draft, sweep, excerpt, true);
  }
  if (memory)
    PUSH_UNIQUE(sweep->footprints, memory);
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  host_guard(draft, expr_unary(OP_NOT, expr_var(fails)), description);
  return NULL;
}
