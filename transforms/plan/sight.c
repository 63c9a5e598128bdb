// transforms/plan/sight.c: who could notice that a loop works on a copy of some memory, or leaves it unwritten.
#include "analysis/addresses.h"
#include "analysis/effects.h"
#include "analysis/outline.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

// ---- The loop itself

static bool may_be_kept(const Facts *facts, const Observation *use) {
  Function *callee = stmt_callee(use->stmt);
  for (int i = 0; callee && i < use->stmt->arguments.count; i++)
    if (map_get(&facts->values, use->stmt->arguments.items[i]) == use->value &&
        (i >= 64 || function_effects(callee)->passed_on >> i & 1))
      return true;
  return use->stmt->kind != STMT_CALL;
}

bool tells_address(const Draft *draft, const Term *base, TellingKind kind) {
  FOR_EACH_REF(telling, address_tellings(draft->facts))
    if (telling->origin == base && telling->kind == kind)
      return true;
  return false;
}

// Whether the loop reaches the memory by offsets from the base only, and keeps no pointer to it.
static bool stays_in_sight(const Draft *draft, const Term *base) {
  FOR_EACH(var, stmt_free_variables(draft->loop)) {
    Term *definition = map_get(&draft->scene.definitions, var);
    if (definition && CONTAINS(term_parts(definition), base))
      return false;
  }
  FOR_EACH_REF(use, draft->facts->observations)
    if (CONTAINS(pointer_origins(use->value), base) && may_be_kept(draft->facts, use))
      return false;
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (CONTAINS(pointer_origins(carried->next), base))
      return false;
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.base == base ? !access->expr : CONTAINS(pointer_origins(access->address), base))
      return false;
  return true;
}

bool can_be_replaced(const Draft *draft, Reach reach) {
  const Var *object = reach_provenance(&draft->scene, reach)->object;
  return stays_in_sight(draft, reach.base) && !tells_address(draft, reach.base, TELLS_BY_COMPARING) &&
         !tells_address(draft, reach.base, TELLS_AS_INTEGER) &&
         (!is_lent_to_unknown_code(draft, reach.base) || (object && type_is_scalar(object->type)));
}

// ---- Other code

const Var *sealed_variable(const Draft *draft, const Term *base) {
  Stmts loops = {0};
  FOR_EACH(source, draft->sources)
    PUSH(loops, source->stmt);
  FOR_EACH_REF(capture, draft->plan->captures)
    if (capture->var == base->var && capture->outer &&
        (capture->kind == CAPTURE_ADDRESS) != (capture->outer->type->kind == TYPE_POINTER) &&
        stays_in_sight(draft, base) && !stmt_mentions(draft->prologue, base->var) &&
        (CONTAINS(draft->unswapped, base->var) ||
         !memory_is_read_elsewhere(draft->source->function, loops, capture->outer)))
      return capture->outer;
  return NULL;
}

// ---- A later run of the loop, which is the user's own code if a guard fails

const Stmt *code_repeating_loop(const Draft *draft, const Var *memory) {
  const Function *function = draft->source->function;
  const Stmt *repeating = NULL;
  for (const Stmt *outer = draft->source->stmt; (outer = enclosing_statement(function, outer));)
    if (outer->kind == STMT_LOOP && !CONTAINS(stmt_declared_variables(outer->body), memory))
      repeating = outer;
  return function->has_unstructured_jumps ? function->body : repeating;
}

bool is_same_in_every_run(const Draft *draft, const Stmt *repeating, Term *test) {
  FOR_EACH(part, term_parts(test)) {
    bool is_steady = part->kind != TERM_VARIABLE;
    FOR_EACH_REF(capture, draft->plan->captures)
      is_steady |= capture->var == part->var && capture->outer && !stmt_writes(repeating, capture->outer);
    if (!is_steady)
      return false;
  }
  return true;
}

static bool may_be_overwritten(const Draft *draft, const Term *part) {
  const Reach *reach = part->load && part->load->spans_store && term_is_integer(part) ? &part->load->reach : NULL;
  FOR_EACH(cell, draft->cells)
    if (cell->var == part->var && !cell->is_written)
      reach = &cell_access(draft, cell)->reach;
  FOR_EACH(store, draft->facts->accesses)
    if (reach && store->is_write && store->reach.base != reach->base &&
        reaches_may_overlap(&draft->scene, store->reach, *reach))
      return true;
  return false;
}

bool rests_on_overlap_guard(const Draft *draft, Accesses accesses) {
  Terms deciding = {0};
  FOR_EACH(access, accesses) {
    PUSH(deciding, access->size ? term_add(access->address, access->size) : access->address);
    for (const Context *context = access->context; context != draft->facts->loop->inside && context;
         context = context->parent)
      if (context->condition && !context->is_assertion)
        PUSH(deciding, context->condition);
  }
  FOR_EACH(term, deciding)
    FOR_EACH(part, term_parts(term))
      if (may_be_overwritten(draft, part))
        return true;
  return false;
}
