#include "transforms/plan/clauses.h"

#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/check.h"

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
      draft_variable(draft, "first", type_long()), draft_variable(draft, "count", type_long())};
  const Expr *base = expr_clone(section->base, versions);
  block_add(draft->prologue, stmt_set(extent.base, section->count ? base : expr_address(base)));
  block_add(draft->prologue,
            stmt_set(extent.first, section->first ? expr_clone(section->first, versions) : expr_long(0)));
  block_add(draft->prologue,
            stmt_set(extent.count, section->count ? expr_clone(section->count, versions) : expr_long(1)));
  return extent;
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
  if (draft->unit->settings.check && (given->independent || given->privates.count || given->extents.count))
    draft->checker = draft_variable(draft, "checker", type_pointer(type_void()));
  FOR_EACH(section, given->extents)
    if (section->count || !type_is_scalar(section->base->type))
      PUSH(draft->extents, copy_section(draft, section, versions));
  FOR_EACH(section, given->privates)
    if (section->count)
      PUSH(draft->privates, copy_section(draft, section, versions));
}

// ---- private

static void make_section_private(Draft *draft, const Extent *extent, const Expr *base) {
  Var *copy = var_new(extent->section->name, base->type);
  const Expr *shifted = extent->section->first && !expr_is_int(extent->section->first, 0)
                            ? expr_address(expr_index(expr_var(copy), expr_unary(OP_NEGATE, expr_var(extent->first))))
                            : expr_var(copy);
  stmt_replace(draft->loop->body, base, shifted);
  const Expr *array =
      base->kind == EXPR_ADDRESS && operand(base, 0)->kind == EXPR_INDEX ? operand(operand(base, 0), 0) : NULL;
  if (array && array->type->kind == TYPE_ARRAY && expr_is_int(operand(operand(base, 0), 1), 0))
    stmt_replace(draft->loop->body, array, expr_deref(expr_cast(type_pointer(array->type), shifted)));
  const Expr *count = expr_select(expr_binary(OP_GREATER, expr_var(extent->count), expr_long(0)),
                                  expr_var(extent->count), expr_long(0));
  Stmt *allocation = stmt_new(STMT_ALLOCATE, extent->section->loc);
  allocation->var = copy;
  allocation->value = expr_binary(OP_MULTIPLY, count, expr_long(base->type->element->size));
  check_as_private(draft, expr_var(copy), allocation->value, copy->name);
  block_insert(draft->loop->body, 0, allocation);
}

// A call that was not inlined would still see the real variable.
static bool callee_may_use(const Stmt *call, const void *key) {
  const Var *global = key;
  Function *callee = stmt_callee(call);
  if (!callee || !callee->body)
    return false;
  FOR_EACH_REF(effect, function_effects(callee)->memory)
    if (effect->global == global)
      return true;
  return false;
}

static bool is_shared_with_callee(const Draft *draft, const Section *section) {
  FOR_EACH(node, expr_nodes(section->base))
    if (node->kind == EXPR_VAR && node->var->storage == STORAGE_GLOBAL &&
        (stmt_any(draft->loop, callee_may_use, node->var) ||
         (!stmt_mentions(draft->loop, node->var) && stmt_has_kind(draft->loop, STMT_CALL))))
      return true;
  return false;
}

static bool is_mentioned_elsewhere(const Stmt *stmt, const Stmt *loop, const Var *var) {
  FOR_EACH(expr, stmt_operands(stmt))
    if (stmt != loop && expr_mentions(expr, var))
      return true;
  FOR_EACH(child, stmt_children(stmt))
    if (stmt != loop && is_mentioned_elsewhere(child, loop, var))
      return true;
  return false;
}

static bool is_read_by_name(const Stmt *body, const Var *var) {
  FOR_EACH(stmt, stmt_descendants(body))
    FOR_EACH(read, stmt_own_reads(stmt))
      if (expr_is_var(read, var))
        return true;
  return false;
}

static void make_lent_variable_private(Draft *draft, Var *var) {
  const SourceLoop *source = draft->source;
  Stmt *loop = draft->loop;
  bool is_only_here = var->starts_unset && !is_mentioned_elsewhere(source->function->body, source->stmt, var);
  bool is_looked_at = type_is_scalar(var->type) && !stmt_writes(loop, var) && is_read_by_name(loop->body, var);
  if ((!is_only_here && !is_looked_at) || stmt_mentions(BLOCK(loop->test, loop->step), var) ||
      expr_mentions(loop->value, var) || stmt_may_escape(loop->body))
    return;
  Var *copy = var_clone(var);
  stmt_substitute(loop->body, var, expr_var(copy));
  Var *first = is_only_here ? NULL : block_define(draft->prologue, var->name, expr_var(var));
  loop->body = BLOCK(stmt_declare(copy, first ? expr_var(first) : NULL), loop->body,
                     first ? stmt_set(var, expr_var(copy)) : NULL);
  draft_remark(draft, (Remark){.kind = REMARK_PRIVATE, .subject = var->name});
}

// Under `independent`, a variable that is lent to calls and then looked at may be where they leave their results.
static void make_lent_variables_private(Draft *draft) {
  Vars outer = stmt_free_variables(draft->source->stmt);
  FOR_EACH(var, stmt_addressed_variables(draft->loop->body))
    if (var->storage == STORAGE_LOCAL && CONTAINS(outer, var) && stmt_has_kind(draft->loop, STMT_CALL))
      make_lent_variable_private(draft, var);
}

bool apply_private_clause(Draft *draft, Map *versions) {
  FOR_EACH(section, draft->source->clauses.privates)
    if (is_shared_with_callee(draft, section))
      return draft_refuse(
          draft,
          (Remark){.loc = section->loc,
                   .text = format("a call uses the global '%s' by itself, so it cannot be private", section->name),
                   .advice = "pass it as an argument"});
  FOR_EACH_REF(extent, draft->privates)
    make_section_private(draft, extent, expr_clone(extent->section->base, versions));
  FOR_EACH(section, draft->source->clauses.privates) {
    draft_remark(draft, (Remark){.kind = REMARK_PRIVATE, .loc = section->loc, .subject = section->name});
    const Expr *whole = expr_clone(section->base, versions);
    if (section->count || (whole->kind == EXPR_VAR && stmt_mentions(draft->loop->step, whole->var)))
      continue;
    Var *copy = var_new(section->name, whole->type);
    stmt_replace(draft->loop->body, whole, expr_var(copy));
    check_as_private(draft, expr_address(expr_var(copy)), expr_long(copy->type->size), copy->name);
    block_insert(draft->loop->body, 0, stmt_declare(copy, NULL));
  }
  if (draft_is_trusted(draft))
    make_lent_variables_private(draft);
  return true;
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

void add_user_reductions(Draft *draft, Sweep *sweep) {
  FOR_EACH_REF(reducer, draft->reducers) {
    Accumulation *accumulation = user_accumulation(reducer);
    Var *total = accumulation->state.items[0], *is_set = accumulation->state.items[1];
    FOR_EACH(stmt, stmt_descendants(sweep->body))
      if (stmt_callee(stmt) == reducer->marker)
        *stmt = *combination(reducer, total, is_set, stmt->arguments.items[0]);
    PUSH(sweep->accumulations, accumulation);
    block_add(draft->epilogue, stmt_set(reducer->total, expr_var(total)));
    block_add(draft->epilogue, stmt_set(reducer->is_set, expr_var(is_set)));
  }
}
