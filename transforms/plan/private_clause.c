// transforms/plan/private_clause.c: gives each iteration a copy of what `private` names. The copy takes the place of
// that name alone, so guards see to it that the loop has no other way into the memory, and stays inside the copy.
#include "analysis/coverage.h"
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/check.h"
#include "transforms/plan/clauses.h"
#include "transforms/plan/memory.h"

static void make_section_private(Draft *draft, Extent *extent, const Expr *base) {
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
  allocation->var = extent->copy = copy;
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
    if (extent->section->count)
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

// ---- Guards

static bool may_lead_into(const Draft *draft, const Group *group, const Extent *extent) {
  Term *start = map_get(&draft->scene.definitions, extent->base);
  Reach section = start ? pointer_reach(start, extent->base->type->element) : (Reach){.ownership = MEMORY_ANYWHERE};
  FOR_EACH(access, group->accesses)
    if (group->base && reaches_may_overlap(&draft->scene, access->reach, section))
      return true;
  return false;
}

// Measuring what data decide would cost as much as the clause saves, so then the pointer stands for its range.
static void keep_out(Draft *draft, const Group *group, const Extent *extent) {
  Term *least = NULL, *end = NULL;
  bool is_affine = true;
  FOR_EACH(access, group->accesses)
    is_affine &= access_is_affine(draft->facts, access);
  if (!is_affine || !span_of(draft, group->accesses, &least, &end)) {
    least = draft_constant(draft, 0);
    end = draft_constant(draft, 1);
  }
  host_code(draft);
  Exprs ranges = EXPRS(extent_address(extent, false), extent_address(extent, true), group_address(draft, group, least),
                       group_address(draft, group, end));
  host_guard(draft, library_call("prange_disjoint", type_int(), ranges),
             format("'%s' does not lead into the private '%s'", group->footprint->name, extent->section->name));
}

static bool keep_inside(Draft *draft, const Extent *extent) {
  Term *bytes = term_times(term_variable(draft->scene.terms, extent->count), extent->base->type->element->size);
  FOR_EACH(access, draft->facts->accesses) {
    Bounds hull;
    if (!access->reach.base || access->reach.base->var != extent->copy || !access_is_affine(draft->facts, access) ||
        !access_hull(draft->facts, access, &hull) || !hull_is_tight(draft->facts, access, ACCESSES(access)))
      continue;
    Term *is_inside = term_and(term_compare(OP_GREATER_EQUAL, hull.least, draft_constant(draft, 0)),
                               term_compare(OP_LESS, hull.greatest, bytes));
    if (!draft_require(draft, term_or(term_not(hull.is_reached), is_inside),
                       format("the loop touches only the private part of '%s'", extent->section->name)))
      return false;
  }
  return true;
}

static void keep_apart(Draft *draft, const Extent *a, const Extent *b) {
  Exprs ranges =
      EXPRS(extent_address(a, false), extent_address(a, true), extent_address(b, false), extent_address(b, true));
  host_code(draft);
  host_guard(draft, library_call("prange_disjoint", type_int(), ranges),
             format("the private '%s' and '%s' do not overlap", a->section->name, b->section->name));
}

// As `p < end` does, if `p` walks through a copy and `end` was set before the loop.
static bool refuse_comparisons(Draft *draft) {
  FOR_EACH_REF(telling, address_tellings(draft->facts))
    if (telling->kind == TELLS_BY_COMPARING && telling->origin->kind == TERM_OBJECT)
      return draft_refuse(draft, (Remark){.loc = telling->loc,
                                          .text = "a pointer into a private copy is compared with another",
                                          .advice = "compute both inside the loop"});
  return true;
}

// A copy is never null.
static void guard_null_tests(Draft *draft, const Extent *extent) {
  bool is_tested = false;
  FOR_EACH_REF(telling, address_tellings(draft->facts))
    is_tested |= telling->kind == TELLS_IF_NULL && telling->origin->var == extent->copy;
  if (is_tested && extent->section->base->kind != EXPR_ADDRESS)
    draft_require(draft, term_truth(term_variable(draft->scene.terms, extent->base)),
                  format("'%s' is not null", extent->section->name));
}

bool guard_private_clause(Draft *draft) {
  FOR_EACH_REF(extent, draft->privates) {
    for (const Extent *other = draft->privates.items; other < extent; other++)
      if (extent->copy || other->copy)
        keep_apart(draft, other, extent);
    FOR_EACH(group, draft->groups)
      if (may_lead_into(draft, group, extent))
        keep_out(draft, group, extent);
    if (extent->copy && !keep_inside(draft, extent))
      return false;
    if (extent->copy)
      guard_null_tests(draft, extent);
  }
  return !draft->privates.count || refuse_comparisons(draft);
}
