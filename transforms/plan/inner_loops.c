// transforms/plan/inner_loops.c: tells the back ends how the loops inside count, and which are independent too.
#include "analysis/polynomial.h"
#include "ir/fold.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

static const Carried *counter_in(const LoopFacts *loop, const Expr *side) {
  const Expr *bare =
      side->kind == EXPR_CAST && type_is_integer(side->type) && side->type->size >= operand(side, 0)->type->size
          ? operand(side, 0)
          : side;
  FOR_EACH_REF(carried, loop->carried)
    if (expr_is_var(bare, carried->var) && type_is_integer(bare->type) && carried->step &&
        carried->step->kind == TERM_CONSTANT && !carried->may_wrap && !stmt_writes(loop->stmt->body, carried->var))
      return carried;
  return NULL;
}

static InnerLoop *counted_form(Draft *draft, const LoopFacts *loop) {
  const Expr *test = loop->stmt->value;
  if (!loop_is_exact(loop) || !block_is_empty(loop->stmt->test) || test->kind != EXPR_BINARY ||
      !op_is_comparison(test->op))
    return NULL;
  int side = counter_in(loop, operand(test, 0)) ? 0 : 1;
  const Carried *counter = counter_in(loop, operand(test, side));
  const Expr *limit = operand(test, 1 - side);
  Op op = side ? op_mirrored(test->op) : test->op;
  if (!counter || expr_mentions_any(limit, stmt_written_variables(BLOCK(loop->stmt->body, loop->stmt->step))) ||
      limit->type->size > 8)
    return NULL;
  int64_t step = (int64_t)counter->step->value;
  if (op == OP_NOT_EQUAL ? step * step != 1 : (step > 0) != (op == OP_LESS || op == OP_LESS_EQUAL))
    return NULL;
  if (op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL)
    limit = expr_binary(step > 0 ? OP_ADD : OP_SUBTRACT, expr_cast(type_long(), limit), expr_long(1));
  else if (limit->type != counter->var->type)
    limit = expr_cast(type_long(), limit);
  const Expr *trips =
      loop->trips->depth == 0
          ? host_number(draft, "inner_trips", term_binary(TERM_MAX, loop->trips, draft_constant(draft, 0)))
          : NULL;
  return MAKE(InnerLoop, .counter = counter->var, .upper = limit, .step = step, .uniform_trips = trips);
}

// ---- Variables

// `count++` has a closed form, and is a sum all the same if nothing looks at it.
static bool only_counts(const Stmt *loop, const Var *var) {
  FOR_EACH(stmt, stmt_descendants(BLOCK(loop->body, loop->step)))
    if (!(stmt->kind == STMT_ASSIGN && expr_is_var(stmt->target, var)))
      FOR_EACH(expr, stmt_operands(stmt))
        if (expr_mentions(expr, var))
          return false;
  return type_is_integer(var->type);
}

static bool is_reduction(const Draft *draft, const Role *role) {
  bool minds_order = type_is_floating(role->carried->var->type) && draft->unit->settings.fp == FP_STRICT;
  return role->kind == CARRIED_FOLD && !role->is_observed && !minds_order && role->fold.op != COMBINE_ALL &&
         role->fold.op != COMBINE_ANY;
}

// Threads that each know only their own extreme pass its test more often than the loop does, so no load may need that.
static bool guards_no_load(const Draft *draft, const LoopFacts *loop, const Var *extreme) {
  FOR_EACH(access, draft->facts->accesses) {
    bool is_safe = !context_is_in_loop(access->context, loop) || !context_depends_on(access->context, extreme);
    FOR_EACH(other, draft->facts->accesses)
      is_safe |= !access->is_write && other->address == access->address && other->size == access->size &&
                 context_is_within(access->context, other->context) && !context_depends_on(other->context, extreme);
    if (!is_safe)
      return false;
  }
  return true;
}

// A thread takes any assignment to it for a sign that the extreme has changed.
static bool is_set_only_when_chosen(const Draft *draft, const LoopFacts *loop, const Var *payload) {
  FOR_EACH_REF(assignment, draft->facts->assignments)
    if (assignment->var == payload && context_is_in_loop(assignment->context, loop) &&
        term_depends_on(assignment->value, payload))
      return false;
  return true;
}

// The minimum or maximum that all payloads follow, if a GPU's threads can share the loop; else NULL.
static const Role *only_leader(const Draft *draft, const LoopFacts *loop, Roles roles) {
  const Role *leader = NULL;
  FOR_EACH_REF(role, roles) {
    if (role->kind != CARRIED_PAYLOAD)
      continue;
    if ((leader && role->leader != leader) || role->is_observed || role->carried->var->type->size > 8 ||
        !is_set_only_when_chosen(draft, loop, role->carried->var))
      return NULL;
    leader = role->leader;
  }
  bool is_plain = leader && leader->fold.nan == NAN_SKIPPED && !leader->starts_afresh && !leader->loses_place &&
                  leader->carried->var->type->size <= 8;
  return is_plain && draft_is_for_gpu(draft) && guards_no_load(draft, loop, leader->carried->var) ? leader : NULL;
}

static bool has_choice(const InnerLoop *inner) {
  FOR_EACH_REF(reduction, inner->reductions)
    if (reduction->part != CHOICE_NONE)
      return true;
  return false;
}

static bool find_reductions(const Draft *draft, const LoopFacts *loop, InnerLoop *inner) {
  FOR_EACH_REF(carried, loop->carried) {
    if (!carried->step || carried->var == inner->counter)
      continue;
    if (!only_counts(loop->stmt, carried->var))
      return false;
    PUSH(inner->reductions, (InnerReduction){.var = carried->var, .fold.op = COMBINE_ADD});
  }
  Roles roles = classify_carried(draft->facts, loop);
  const Role *leader = only_leader(draft, loop, roles);
  FOR_EACH_REF(role, roles) {
    bool is_payload = leader && role->kind == CARRIED_PAYLOAD;
    if ((!is_payload && !is_reduction(draft, role)) || (leader && role->fold.nan == NAN_RESTARTS))
      return false;
    ChoicePart part = role != leader ? CHOICE_NONE : role->keeps_ties ? CHOICE_FIRST : CHOICE_LAST;
    PUSH(inner->reductions, is_payload ? (InnerReduction){role->carried->var, {.op = COMBINE_LAST}, CHOICE_PAYLOAD}
                                       : (InnerReduction){role->carried->var, role->fold, part});
  }
  return true;
}

// ---- Memory

static bool belongs_to_iteration(const Access *access, const LoopFacts *loop) {
  const Term *object = access->reach.ownership == MEMORY_OWN ? access->reach.base : NULL;
  return object && (object->stmt ? stmt_contains(loop->stmt->body, object->stmt)
                                 : CONTAINS(stmt_declared_variables(loop->stmt->body), object->var));
}

static bool is_guarded_already(const Draft *draft, Term *guard) {
  FOR_EACH(conjunct, term_conjuncts(guard))
    if (!term_is(conjunct, 1) && !CONTAINS(draft->guards, conjunct))
      return false;
  return true;
}

// What must be guarded for a loop's accesses to stay apart.
typedef struct Provisos {
  LIST(const Overlap *) distinct; // pairs of arrays that must not be the same
  LIST(Dependence) strides;
} Provisos;

// As for the planes of an image. Rows that overlap would most likely fail the marked loop's own guard.
static bool needs_only_more_strides(const Draft *draft, const Dependence *dependence) {
  if (!dependence->guards_only_strides || dependence->first->reach.base != dependence->second->reach.base)
    return false;
  Dependence outer = dependence_across(draft->facts, draft->facts->loop, dependence->first, dependence->second);
  return outer.kind == DEPENDENCE_NONE && !term_is(outer.guard, 1) && is_guarded_already(draft, outer.guard);
}

static bool stay_apart(const Draft *draft, const LoopFacts *loop, Access *a, Access *b, Provisos *provisos) {
  if (!may_meet(draft, a, b))
    return true;
  if (!a->reach.base || !b->reach.base || (a->reach.base != b->reach.base && draft_is_trusted(draft)))
    return false;
  const Overlap *overlap =
      a->reach.base == b->reach.base ? NULL : overlap_between(draft, group_of(draft, a), group_of(draft, b));
  if (a->reach.base != b->reach.base && (!overlap || !overlap->is_in_place))
    return overlap || !group_of(draft, a)->array;
  Dependence dependence =
      dependence_across(draft->facts, loop, access_in_place(overlap, a), access_in_place(overlap, b));
  if (dependence.kind == DEPENDENCE_NONE &&
      (term_is(dependence.guard, 1) || (!draft_is_trusted(draft) && is_guarded_already(draft, dependence.guard))))
    return true;
  if (dependence.kind == DEPENDENCE_NONE && !draft_is_trusted(draft) && needs_only_more_strides(draft, &dependence)) {
    PUSH(provisos->strides, dependence);
    return true;
  }
  if (overlap)
    PUSH_UNIQUE(provisos->distinct, overlap);
  return overlap != NULL;
}

static bool is_update(const Draft *draft, const Access *access) {
  const Group *group = group_of(draft, access);
  return group && group->treatment == GROUP_ACCUMULATED && !draft_is_trusted(draft);
}

static bool require_rows_apart(Draft *draft, const Dependence *dependence) {
  return !term_is(dependence->guard, 0) &&
         draft_require(draft, dependence->guard,
                       format("the strides of '%s' keep its rows apart", base_name(draft, dependence->first)));
}

// A nest that can be reordered is worth more than a product that may be its own factor.
static bool make_memory_independent(Draft *draft, const LoopFacts *loop, bool ignores_updates) {
  Accesses inside = {0};
  Provisos provisos = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (context_is_in_loop(access->context, loop) && !belongs_to_iteration(access, loop) &&
        !(ignores_updates && is_update(draft, access)))
      PUSH(inside, access);
  for (int i = 0; i < inside.count; i++)
    for (int j = 0; j <= i; j++)
      if (!stay_apart(draft, loop, inside.items[j], inside.items[i], &provisos))
        return false;
  FOR_EACH(overlap, provisos.distinct)
    require_distinct(draft, overlap);
  FOR_EACH_REF(dependence, provisos.strides)
    if (!require_rows_apart(draft, dependence))
      return false;
  return true;
}

static bool is_spelled_fixed(const LoopFacts *loop, const Access *access) {
  return access->expr && !expr_mentions_any(access->expr, stmt_written_variables(loop->stmt));
}

// A wavefront needs such guards anyway.
static bool never_touches(Draft *draft, const LoopFacts *loop, Access *store, Access *other) {
  if (!may_meet(draft, store, other))
    return true;
  if (!store->reach.base || !other->reach.base || draft_is_trusted(draft))
    return false;
  if (store->reach.base != other->reach.base) {
    const Overlap *overlap = overlap_between(draft, group_of(draft, store), group_of(draft, other));
    return overlap && !overlap->is_in_place;
  }
  Dependence dependence = dependence_within(draft->facts, loop, store, other);
  return dependence.kind == DEPENDENCE_NONE &&
         (is_guarded_already(draft, dependence.guard) ||
          (draft->is_wavefront && dependence.guards_only_strides && require_rows_apart(draft, &dependence)));
}

// As `a[i][j] -= a[i][k] * a[k][j]` does while k < j.
static bool keeps_fixed_elements_apart(Draft *draft, const LoopFacts *loop) {
  Accesses stores = {0}, moving = {0};
  if (stmt_has_kind(loop->stmt->body, STMT_LOOP))
    return false;
  FOR_EACH(access, draft->facts->accesses) {
    if (!context_is_in_loop(access->context, loop))
      continue;
    if (!is_spelled_fixed(loop, access))
      PUSH(moving, access);
    else if (access->is_write)
      PUSH(stores, access);
  }
  FOR_EACH(store, stores)
    FOR_EACH(other, moving)
      if (!never_touches(draft, loop, store, other))
        return false;
  return stores.count > 0;
}

// As a nest over the pairs is from `d[i][i] = 0`. Only tiles ask, so other loops are not examined.
static bool is_apart_from_rest(Draft *draft, const LoopFacts *loop) {
  enum { MOST_ACCESSES = 4 };
  Accesses inside = {0}, outside = {0};
  bool stores = false;
  FOR_EACH(access, draft->facts->accesses) {
    bool is_inside = stmt_contains(loop->stmt, access->stmt);
    PUSH(*(is_inside ? &inside : &outside), access);
    stores |= !is_inside && access->is_write;
  }
  if (!stores || outside.count > MOST_ACCESSES || loop->depth != 2 || stmt_loop_depth(loop->stmt) < 2)
    return false;
  FOR_EACH(ours, inside)
    FOR_EACH(theirs, outside)
      if (!never_touches(draft, draft->facts->loop, theirs, ours))
        return false;
  return true;
}

static Wide pace_of(Polynomial sum, const LoopFacts *loop) {
  FOR_EACH_REF(monomial, sum)
    if (monomial->factors.count == 1 && monomial->factors.items[0] == loop->counter)
      return monomial->coefficient < 0 ? -monomial->coefficient : monomial->coefficient;
  return 0;
}

// The sum of the two counters may be clamped or wrapped before it is a subscript.
static bool is_window(const Draft *draft, const LoopFacts *loop) {
  FOR_EACH(access, draft->facts->accesses)
    FOR_EACH(part, context_loop(access->context) == loop ? term_parts(access->address) : (Terms){0}) {
      Polynomial sum =
          part->kind == TERM_ADD && part->depth == loop->depth ? polynomial_of(part, NULL) : (Polynomial){0};
      for (const LoopFacts *outer = loop->parent; outer && pace_of(sum, loop); outer = outer->parent)
        if (pace_of(sum, outer) == pace_of(sum, loop))
          return true;
    }
  return false;
}

static bool has_ordered_call(const Draft *draft, const Stmt *loop) {
  FOR_EACH(stmt, stmt_descendants(loop))
    if (stmt->kind == STMT_CALL &&
        (draft->facts->obstacles.count || library_role(stmt_callee(stmt)) == LIBRARY_RUNTIME))
      return true;
  return false;
}

bool describe_inner_loops(Draft *draft) {
  FOR_EACH(loop, draft->facts->inner_loops) {
    InnerLoop *inner = counted_form(draft, loop);
    loop->stmt->inner = inner;
    if (!inner)
      continue;
    bool only_reduces = !draft->checker && !has_ordered_call(draft, loop->stmt) && find_reductions(draft, loop, inner);
    inner->is_independent = only_reduces && make_memory_independent(draft, loop, false);
    inner->is_independent_but_for_updates = only_reduces && !inner->is_independent && !has_choice(inner) &&
                                            draft_is_for_gpu(draft) && make_memory_independent(draft, loop, true);
    if (!inner->is_independent && !inner->is_independent_but_for_updates)
      inner->reductions.count = 0;
    inner->is_window = inner->is_independent && inner->uniform_trips && is_window(draft, loop);
    inner->is_apart_from_rest = inner->is_independent && is_apart_from_rest(draft, loop);
    inner->keeps_fixed_elements_apart = !inner->is_independent && keeps_fixed_elements_apart(draft, loop);
    FOR_EACH_REF(reduction, inner->reductions)
      inner->is_independent_without_nan |= inner->is_independent && reduction->fold.nan == NAN_RESTARTS;
    inner->is_independent_but_for_choice = inner->is_independent && has_choice(inner);
    inner->is_independent &= !inner->is_independent_without_nan && !inner->is_independent_but_for_choice;
  }
  return true;
}
