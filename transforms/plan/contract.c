// transforms/plan/contract.c: finishes a fusion. Inner loops over one range become one too, and a temporary array that
// the fused loop no longer needs becomes a variable.
#include "analysis/polynomial.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

// ---- Inner loops

static const LoopFacts *facts_of(const Draft *draft, const Stmt *stmt) {
  FOR_EACH(loop, draft->facts->inner_loops)
    if (loop->stmt == stmt && loop_is_exact(loop) && block_is_empty(stmt->test) && stmt->init->statements.count == 1 &&
        stmt->init->statements.items[0]->var && stmt->step->statements.count == 1 &&
        !stmt_writes(stmt->body, stmt->init->statements.items[0]->var))
      return loop;
  return NULL;
}

static const Carried *own_counter(const LoopFacts *loop) {
  FOR_EACH_REF(carried, loop->carried)
    if (carried->step && carried->var == loop->stmt->init->statements.items[0]->var &&
        stmt_writes(loop->stmt->step, carried->var))
      return carried;
  return NULL;
}

static bool writes_what_other_names(const Stmt *loop, const Stmt *other) {
  FOR_EACH(var, stmt_written_variables(loop))
    if (type_is_scalar(var->type) && stmt_mentions(other, var))
      return true;
  return false;
}

static bool count_alike(const LoopFacts *a, const LoopFacts *b) {
  const Carried *ours = a && b ? own_counter(a) : NULL, *theirs = ours ? own_counter(b) : NULL;
  return theirs && a->trips == b->trips && a->trips->depth < a->depth && term_is_predictable(a->trips) &&
         ours->first == theirs->first && term_is_predictable(ours->first) && ours->step == theirs->step &&
         ours->var->type == theirs->var->type && !writes_what_other_names(a->stmt, b->stmt) &&
         !writes_what_other_names(b->stmt, a->stmt);
}

// Different arrays are kept apart by guards, unless the outer loop lets them be one.
static bool may_alternate(const Draft *draft, const LoopFacts *merged, Access *a, Access *b) {
  const Facts *facts = draft->facts;
  if (!may_meet(draft, a, b))
    return true;
  if (!a->reach.base || !b->reach.base)
    return false;
  Dependence inner = dependence_across(facts, merged, a, b);
  if (inner.kind == DEPENDENCE_NONE && term_is(inner.guard, 1))
    return true;
  return a->reach.base != b->reach.base && dependence_across(facts, facts->loop, a, b).kind != DEPENDENCE_NONE;
}

static bool can_merge(const Draft *draft, const Stmt *merged, const Stmt *first_body) {
  const LoopFacts *loop = facts_of(draft, merged);
  FOR_EACH(a, draft->facts->accesses)
    if (loop && stmt_contains(first_body, a->stmt))
      FOR_EACH(b, draft->facts->accesses)
        if (context_is_in_loop(b->context, loop) && !stmt_contains(first_body, b->stmt) &&
            !may_alternate(draft, loop, a, b))
          return false;
  return loop != NULL;
}

static bool try_merging(Draft *draft, Stmt *block, int position) {
  Stmt *first = block->statements.items[position], *second = block->statements.items[position + 1],
       *first_body = first->body;
  if (!count_alike(facts_of(draft, first), facts_of(draft, second)) || stmt_has_kind(BLOCK(first, second), STMT_CALL))
    return false;
  Map copies = {0};
  map_put(&copies, second->init->statements.items[0]->var, first->init->statements.items[0]->var);
  first->body = BLOCK(first_body, stmt_clone(second->body, &copies));
  block->statements.items[position + 1] = stmt_block();
  draft_examine(draft);
  if (can_merge(draft, first, first_body)) {
    draft_remark(draft, (Remark){.kind = REMARK_NEST,
                                 .loc = second->loc,
                                 .text = format("the inner loops on lines %d and %d are fused too", first->loc.line,
                                                second->loc.line)});
    draft_simplify(draft);
    return true;
  }
  first->body = first_body;
  block->statements.items[position + 1] = second;
  draft_examine(draft);
  return false;
}

static void merge_inner_loops(Draft *draft, Stmt *block) {
  for (int i = 0; i + 1 < block->statements.count;)
    i += !try_merging(draft, block, i);
  FOR_EACH(stmt, block->statements)
    if (stmt->kind == STMT_LOOP)
      merge_inner_loops(draft, stmt->body);
}

// ---- Temporaries

// Every access is to one element for each iteration of one loop, and each read follows a write of it.
static bool holds_one_value(Accesses accesses) {
  const Access *first = accesses.items[0];
  FOR_EACH(access, accesses) {
    if (!access->expr || access->is_argument || access->expr->kind != EXPR_INDEX ||
        !type_is_scalar(access->expr->type) || access->expr->type != first->expr->type ||
        !term_is(term_difference(access->address, first->address), 0) || !term_is_predictable(access->address))
      return false;
    bool is_written = access->is_write;
    FOR_EACH(write, accesses)
      is_written |=
          write->is_write && write->order < access->order && context_is_within(access->context, write->context);
    if (!is_written || !context_is_in_loop(access->context, context_loop(first->context)))
      return false;
  }
  return true;
}

// Beside the loops, only its allocation and `free` may name the pointer: a failure must reach the user's own test.
static bool is_used_outside(const Draft *draft, const Stmt *stmt, const Var *pointer) {
  FOR_EACH(source, draft->sources)
    if (stmt == source->stmt)
      return false;
  FOR_EACH(expr, stmt_operands(stmt))
    if (expr_mentions(expr, pointer) && library_role(stmt_callee(stmt)) != LIBRARY_FREE &&
        !(expr == stmt->target && expr->kind == EXPR_VAR))
      return true;
  FOR_EACH(child, stmt_children(stmt))
    if (is_used_outside(draft, child, pointer))
      return true;
  return false;
}

static bool postpone_allocation(Draft *draft, const Var *pointer) {
  const Function *function = draft->source->function;
  const Stmt *allocation = pointer->type->kind == TYPE_POINTER ? allocation_of(function, pointer) : NULL;
  if (!allocation || !allocation->callee_anchor || !library_builtin_name(stmt_callee(allocation)) ||
      pointer->is_const || draft->unit->settings.backend != BACKEND_OPENMP ||
      is_used_outside(draft, function->body, pointer))
    return false;
  PUSH(draft->plan->postponed, (Postponed){pointer, allocation});
  return true;
}

static void contract_temporary(Draft *draft, const Term *base, Map *replacements) {
  Accesses accesses = {0};
  FOR_EACH(access, draft->facts->accesses) {
    if (access->reach.base == base)
      PUSH(accesses, access);
    else if (CONTAINS(pointer_origins(access->address), base))
      return;
  }
  FOR_EACH(cell, draft->cells)
    if (pointer_reach(cell->address, NULL).base == base)
      return;
  const Var *array = sealed_variable(draft, base);
  if (!array || !holds_one_value(accesses))
    return;
  Var *value = var_new(format("%s_value", array->name), accesses.items[0]->expr->type);
  value->is_temporary = false;
  block_insert(context_loop(accesses.items[0]->context)->stmt->body, 0, stmt_declare(value, NULL));
  FOR_EACH(access, accesses)
    map_put(replacements, access->expr, expr_at(expr_var(value), access->loc));
  draft_remark(draft, (Remark){.kind = REMARK_FUSION,
                               .subject = array->name,
                               .text = format("the temporary '%s' is never stored%s", array->name,
                                              postpone_allocation(draft, array) ? " or allocated" : "")});
}

bool contract_fused_loop(Draft *draft) {
  if (!draft_is_fused(draft))
    return true;
  merge_inner_loops(draft, draft->loop->body);
  Terms bases = {0};
  Map replacements = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (access->is_write && access->reach.ownership == MEMORY_SHARED)
      PUSH_UNIQUE(bases, access->reach.base);
  FOR_EACH(base, bases)
    contract_temporary(draft, base, &replacements);
  if (replacements.count) {
    draft_replace(draft, &replacements);
    draft_simplify(draft);
  }
  return true;
}
