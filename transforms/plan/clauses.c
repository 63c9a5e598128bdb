#include "transforms/plan/clauses.h"
#include "transforms/plan/check.h"

#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

static const Expr *computed(Draft *draft, const char *name, const Expr *value, const Map *versions) {
  if (!value || value->kind == EXPR_INT)
    return value;
  Var *var = draft_variable(draft, name, value->type);
  block_add(draft->prologue, stmt_set(var, expr_clone(value, versions)));
  return expr_var(var);
}

static Exprs all_computed(Draft *draft, const char *name, Exprs values, const Map *versions) {
  Exprs results = {0};
  FOR_EACH(value, values)
    PUSH(results, computed(draft, name, value, versions));
  return results;
}

static Extent copy_section(Draft *draft, const Section *section, const Map *versions) {
  Extent extent = {
      section,
      draft_variable(draft, "section", section->count ? section->base->type : type_pointer(section->base->type)),
      draft_variable(draft, "first", type_long()), draft_variable(draft, "count", type_long()), NULL};
  const Expr *base = expr_clone(section->base, versions);
  block_add(draft->prologue, stmt_set(extent.base, section->count ? base : expr_address(base)));
  block_add(draft->prologue,
            stmt_set(extent.first, section->first ? expr_clone(section->first, versions) : expr_long(0)));
  block_add(draft->prologue,
            stmt_set(extent.count, section->count ? expr_clone(section->count, versions) : expr_long(1)));
  return extent;
}

static bool may_be_pointed_to(const Expr *lvalue) {
  return lvalue_variable(lvalue) && variable_is_exposed(lvalue_variable(lvalue));
}

void copy_clauses(Draft *draft, Map *versions) {
  const Clauses *given = &draft->source->clauses;
  Clauses *clauses = &draft->plan->clauses;
  if (given->prelude)
    block_add_all(draft->prologue, stmt_clone(given->prelude, versions));
  clauses->chunk = computed(draft, "chunk", given->chunk, versions);
  clauses->threads = computed(draft, "threads", given->threads, versions);
  clauses->tile = all_computed(draft, "tile", given->tile, versions);
  clauses->block = all_computed(draft, "block", given->block, versions);
  FOR_EACH(section, given->extents)
    if (section->count || !type_is_scalar(section->base->type))
      PUSH(draft->extents, copy_section(draft, section, versions));
  FOR_EACH(section, given->privates)
    if (section->count || may_be_pointed_to(section->base))
      PUSH(draft->privates, copy_section(draft, section, versions));
}

// ---- reduce

static bool mentions_place(const Stmt *root, const Expr *place) {
  FOR_EACH(node, stmt_nodes(root))
    if (expr_equal(node, place))
      return true;
  return false;
}

// Turns `t = f(acc, e); acc = t;` into `marker(e)`, and returns whether there was one.
static bool mark_updates(Stmt *block, const Reducer *reducer, const Expr *target) {
  bool has_marked = false;
  for (int i = 0; i < block->statements.count; i++) {
    Stmt *call = block->statements.items[i];
    Stmt *next = i + 1 < block->statements.count ? block->statements.items[i + 1] : stmt_block();
    const Expr *math = call->kind == STMT_ASSIGN && call->value->kind == EXPR_CALL && expr_equal(call->target, target)
                           ? call->value
                           : NULL;
    if (math && math->function == reducer->combine && expr_equal(operand(math, 0), target)) {
      *call = *stmt_at(stmt_call(NULL, reducer->marker, EXPRS(operand(math, 1))), call->loc);
      has_marked = true;
    }
    if (stmt_callee(call) != reducer->combine || !call->target || call->arguments.count != 2 ||
        !expr_equal(call->arguments.items[0], target))
      continue;
    bool is_copied = next->kind == STMT_ASSIGN && expr_equal(next->target, target) &&
                     expr_equal(next->value, call->target) && call->target->var->is_temporary;
    if (!is_copied && !expr_equal(call->target, target))
      continue;
    *call = *stmt_at(stmt_call(NULL, reducer->marker, EXPRS(call->arguments.items[1])), call->loc);
    if (is_copied)
      *next = *stmt_block();
    has_marked = true;
  }
  return has_marked;
}

static Stmt *combine_into(Var *total, Function *combine, const Expr *value) {
  Exprs both = EXPRS(expr_var(total), value);
  return library_is_expression(combine) ? stmt_set(total, expr_call(combine, both))
                                        : stmt_call(expr_var(total), combine, both);
}

// `total = is_set ? f(total, value) : value`.
static Stmt *combination(const Reducer *reducer, Var *total, Var *is_set, const Expr *value) {
  Stmt *joins = combine_into(total, reducer->combine, value);
  return BLOCK(stmt_if(expr_var(is_set), joins, stmt_set(total, value)), stmt_set(is_set, expr_long(1)));
}

static bool hide_user_reduction(Draft *draft, Stmt *loop, const UserReduction *clause, const Expr *target) {
  const char *name = target->kind == EXPR_VAR ? target->var->name : loc_text(target->loc);
  Reducer reducer = {clause->combine, stmt_callee(library_statement("prange_reduce", EXPRS(target))), NULL, NULL};
  bool is_updated = false;
  FOR_EACH(block, stmt_descendants(loop))
    is_updated |= mark_updates(block, &reducer, target);
  if (!is_updated)
    return true;
  Stmt *inlined = BLOCK(stmt_clone(loop, NULL));
  inline_calls(inlined);
  if (mentions_place(inlined, target) ||
      expr_mentions_any(expr_address(target), target->kind == EXPR_VAR ? (Vars){0} : stmt_written_variables(loop)))
    return draft_refuse(draft, (Remark){.loc = clause->loc,
                                        .text = format("the loop uses '%s' other than as '%s = %s(%s, ...)'", name,
                                                       name, clause->combine->name, name)});
  if (draft->unit->settings.fp == FP_STRICT && type_holds_floating(target->type))
    return draft_refuse(
        draft, (Remark){.loc = clause->loc,
                        .text = format("--fp=strict keeps the floating-point reduction into '%s' in order", name)});
  reducer.total = draft_variable(draft, "combined", target->type);
  reducer.is_set = draft_variable(draft, "is_combined", type_int());
  Stmt *joins = stmt_block();
  Var *joined = block_define(joins, "joined", target);
  block_add(joins, combine_into(joined, clause->combine, expr_var(reducer.total)));
  block_add(joins, stmt_assign(target, expr_var(joined)));
  block_add(draft->finish, stmt_if(expr_var(reducer.is_set), joins, NULL));
  inline_calls(draft->finish);
  draft_remark(
      draft, (Remark){.kind = REMARK_ACCUMULATION, .loc = clause->loc, .subject = name, .text = clause->combine->name});
  PUSH(draft->reducers, reducer);
  return true;
}

bool hide_user_reductions(Draft *draft, Stmt *loop, Map *versions) {
  FOR_EACH_REF(clause, draft->source->clauses.reductions)
    if (!hide_user_reduction(draft, loop, clause, expr_clone(clause->target, versions)))
      return false;
  return true;
}

static bool may_be_read(const Draft *draft, const Reducer *reducer, const MemoryEffect *effect, const Access *store) {
  if (!types_may_alias(draft->unit, effect->type, store->reach.type) ||
      !members_may_alias(draft->unit, effect->member, store->selection))
    return false;
  const Provenance *written = reach_provenance(&draft->scene, store->reach);
  if (effect->global)
    return written->object ? written->object == effect->global : !written->is_restrict && !written->is_fresh;
  FOR_EACH_REF(use, draft->facts->observations)
    if (stmt_callee(use->stmt) == reducer->marker && CONTAINS(term_parts(use->value), store->reach.base))
      return true;
  return written->object ? variable_is_exposed(written->object) : !written->is_restrict && !written->is_fresh;
}

// The function runs on other operands than in the serial loop, and at other times.
bool refuse_disturbed_reductions(Draft *draft) {
  FOR_EACH_REF(reducer, draft->reducers)
    FOR_EACH_REF(effect, function_effects(reducer->combine)->memory)
      FOR_EACH(group, draft->groups)
        FOR_EACH(store, group->accesses)
          if (store->is_write && !draft_is_trusted(draft) && may_be_read(draft, reducer, effect, store))
            return draft_refuse(draft, (Remark){.loc = store->loc,
                                                .text = format("'%s' may read what the loop writes of '%s'",
                                                               reducer->combine->name, group->footprint->name),
                                                .advice = "declare the output 'restrict', or add 'independent'"});
  return true;
}

static Accumulation *user_accumulation(const Reducer *reducer) {
  Accumulation *accumulation = MAKE(Accumulation, .fold.op = COMBINE_USER, .is_ordered = true);
  const Type *type = reducer->total->type;
  Var *total = var_new("partial", type), *is_set = var_new("is_set", type_int());
  Var *other = var_new("other", type), *other_is_set = var_new("other_is_set", type_int());
  PUSH(accumulation->state, total);
  PUSH(accumulation->state, is_set);
  PUSH(accumulation->incoming, other);
  PUSH(accumulation->incoming, other_is_set);
  accumulation->start = BLOCK(stmt_set(total, expr_zero(type)), stmt_set(is_set, expr_long(0)));
  accumulation->merge =
      BLOCK(stmt_if(expr_var(other_is_set), combination(reducer, total, is_set, expr_var(other)), NULL));
  return accumulation;
}

static const Expr *combined(Stmt *code, const Reducer *reducer, const Expr *left, const Expr *right) {
  Var *result = block_define(code, "combined", left);
  block_add(code, combine_into(result, reducer->combine, right));
  return expr_var(result);
}

// The one share remembers its latest value, and its total before that.
typedef struct History {
  Var *count, *earlier, *latest;
} History;

static Var *add_memory(Accumulation *accumulation, const char *name, const Type *type) {
  PUSH(accumulation->state, var_new(name, type));
  PUSH(accumulation->incoming, var_new(format("other_%s", name), type));
  block_add(accumulation->start, stmt_set(LAST(accumulation->state), expr_zero(type)));
  return LAST(accumulation->state);
}

static History add_history(Accumulation *accumulation, const Type *type) {
  History history = {.count = add_memory(accumulation, "count", type_long())};
  history.earlier = add_memory(accumulation, "earlier", type);
  history.latest = add_memory(accumulation, "latest", type);
  return history;
}

static Stmt *check_step(const Draft *draft, const Reducer *reducer, const History *history, Var *total, const Expr *c) {
  const Expr *a = expr_var(history->earlier), *b = expr_var(history->latest), *count = expr_var(history->count);
  Stmt *check = stmt_block();
  const Expr *left = combined(check, reducer, expr_var(total), c), *tail = combined(check, reducer, b, c);
  const Expr *right = combined(check, reducer, a, tail);
  block_add(check, check_associative(draft, EXPRS(left, right, a, b, c), reducer->combine));
  return BLOCK(stmt_if(expr_binary(OP_GREATER, count, expr_long(1)), check, NULL),
               stmt_set(history->earlier, expr_var(total)), stmt_set(history->latest, c),
               stmt_set(history->count, expr_binary(OP_ADD, count, expr_long(1))));
}

void add_user_reductions(Draft *draft, Sweep *sweep) {
  FOR_EACH_REF(reducer, draft->reducers) {
    Accumulation *accumulation = user_accumulation(reducer);
    Var *total = accumulation->state.items[0], *is_set = accumulation->state.items[1];
    History history = {0};
    if (draft->checker)
      history = add_history(accumulation, total->type);
    FOR_EACH(stmt, stmt_descendants(sweep->body)) {
      if (stmt_callee(stmt) != reducer->marker)
        continue;
      const Expr *value = stmt->arguments.items[0];
      *stmt = *combination(reducer, total, is_set, value);
      if (draft->checker)
        block_insert(stmt, 0, check_step(draft, reducer, &history, total, value));
    }
    capture_functions(draft, accumulation->merge);
    PUSH(sweep->accumulations, accumulation);
    block_add(draft->epilogue, stmt_set(reducer->total, expr_var(total)));
    block_add(draft->epilogue, stmt_set(reducer->is_set, expr_var(is_set)));
  }
}
