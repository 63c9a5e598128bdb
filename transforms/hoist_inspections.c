// transforms/hoist_inspections.c: an inspection inside a serial loop that cannot change what it reads is made once for
// that whole loop. Its inputs may still change, as swapped pointers do, so run time keeps its findings by them.
#include "analysis/alias.h"
#include "analysis/effects.h"
#include "ir/cpu.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/passes.h"

// As in prange/memo.h.
enum { MOST_MEMO_VALUES = 32 };

// The user's memory that an inspection reads.
typedef struct Reading {
  const Unit *unit;
  const SourceLoop *loop;
  Types types;      // NULL stands for any
  Vars roots;       // the user's variables that lead to it
  bool is_isolated; // nothing else does
} Reading;

static bool is_isolated(const SourceLoop *loop, Var *var) {
  if (var->type->kind != TYPE_POINTER)
    return !variable_is_exposed(var);
  Provenance provenance = provenance_of_pointer(loop->function, loop->stmt, var);
  return provenance.is_fresh || provenance.is_restrict;
}

static Var *root_of(const Plan *plan, const Footprint *footprint) {
  FOR_EACH_REF(capture, plan->captures)
    if (capture->var == footprint->base && capture->outer &&
        (capture->kind == CAPTURE_ADDRESS) != (capture->outer->type->kind == TYPE_POINTER))
      return capture->outer;
  return NULL;
}

static const Type *aliasing_type(const Expr *lvalue) {
  return lvalue->may_alias || (lvalue->kind == EXPR_FIELD && lvalue->field->is_bit_field) ? NULL : lvalue->type;
}

static Reading reading_of(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  Reading reading = {unit, plan->loop, .is_isolated = true};
  FOR_EACH(footprint, sweep->footprints) {
    Var *root = root_of(plan, footprint);
    reading.is_isolated &= root && is_isolated(plan->loop, root);
    if (root)
      PUSH(reading.roots, root);
  }
  FOR_EACH(stmt, stmt_descendants(sweep->body)) {
    FOR_EACH(read, stmt_own_reads(stmt))
      if (!lvalue_variable(read))
        PUSH(reading.types, aliasing_type(read));
    Function *callee = stmt_callee(stmt);
    if (stmt->kind == STMT_CALL && !callee) {
      PUSH(reading.types, NULL);
      reading.is_isolated = false;
    } else if (callee) {
      FOR_EACH_REF(effect, function_effects(callee)->memory)
        PUSH(reading.types, effect->type);
    }
  }
  return reading;
}

// `pointer` leads to what is written, and may be NULL.
static bool may_disturb(const Reading *reading, const Type *type, const Expr *pointer) {
  if (!pointer || !expr_mentions_any(pointer, reading->roots)) {
    Var *root = pointer ? pointer_variable(pointer) : NULL;
    if (reading->is_isolated || (root && is_isolated(reading->loop, root)))
      return false;
  }
  FOR_EACH(read, reading->types)
    if (types_may_alias(reading->unit, read, type))
      return true;
  return false;
}

// As `%n` does.
static bool may_store_count(const Stmt *call) {
  FOR_EACH(argument, call->arguments)
    if (argument->type->kind == TYPE_POINTER && type_is_integer(argument->type->element) &&
        argument->type->element->size > 1)
      return true;
  return false;
}

static bool call_may_disturb(const Reading *reading, const Stmt *call) {
  Function *callee = stmt_callee(call);
  if (library_role(callee) == LIBRARY_OUTPUT || library_role(callee) == LIBRARY_HIDDEN_STATE)
    return string_equal(callee->name, "strtok") || may_store_count(call);
  if (function_ends_program(callee))
    return false;
  if (!callee || function_effects(callee)->obstacle)
    return true;
  FOR_EACH_REF(effect, function_effects(callee)->memory) {
    const Expr *pointer = effect->target == EFFECT_ARGUMENT && effect->argument < call->arguments.count
                              ? call->arguments.items[effect->argument]
                              : NULL;
    if (effect->is_write && may_disturb(reading, effect->type, pointer))
      return true;
  }
  return false;
}

static bool may_change(const Stmt *stmt, const void *key) {
  const Reading *reading = key;
  if (stmt->kind == STMT_OPAQUE || (stmt->kind == STMT_CALL && call_may_disturb(reading, stmt)))
    return true;
  const Expr *place = stmt->target ? stmt->target : stmt->var ? expr_var(stmt->var) : NULL;
  const Var *var = place ? lvalue_variable(place) : NULL;
  if (!place || (var && !variable_is_exposed(var) && (type_is_scalar(var->type) || !CONTAINS(reading->roots, var))))
    return false;
  const Expr *root = lvalue_root(place);
  return may_disturb(reading, aliasing_type(place), var ? expr_address(root) : operand(root, 0));
}

static const Stmt *outermost_calm_loop(const Stmt *around, const Reading *reading) {
  if (around == reading->loop->stmt || around->kind == STMT_OPAQUE)
    return NULL;
  if (around->kind == STMT_LOOP && around->anchor && !stmt_any(around, may_change, reading))
    return around;
  FOR_EACH(child, stmt_children(around))
    if (stmt_contains(child, reading->loop->stmt))
      return outermost_calm_loop(child, reading);
  return NULL;
}

static bool fits_long(const Var *var) {
  return var->initializer || var->type->kind == TYPE_POINTER || (type_is_integer(var->type) && var->type->size <= 8);
}

static bool can_be_remembered(const Sweep *sweep) {
  Vars values = stmt_free_variables(sweep->body);
  FOR_EACH(var, values)
    if (!fits_long(var))
      return false;
  return sweep->kind == SWEEP_INSPECT && sweep->footprints.count && !sweep->prefixes.count && !sweep->arrays.count &&
         !sweep->cpu->stand_in && values.count + 2 <= MOST_MEMO_VALUES;
}

void hoist_inspections(Unit *unit) {
  FOR_EACH(plan, unit_plans(unit))
    FOR_EACH_REF(step, plan->steps) {
      const Function *function = plan->loop->function;
      if (!step->sweep || plan->gpu || function->has_unstructured_jumps || !can_be_remembered(step->sweep))
        continue;
      Reading reading = reading_of(unit, plan, step->sweep);
      const Stmt *loop = step->sweep->cpu->holds_during = outermost_calm_loop(function->body, &reading);
      if (loop && plan == plan->loop->plan)
        remark_add(&plan->loop->remarks,
                   (Remark){.kind = REMARK_INVARIANT,
                            .loc = plan->loop->loc,
                            .subject = step->sweep->footprints.count ? step->sweep->footprints.items[0]->name : NULL,
                            .text = format("it is inspected once for the whole loop on line %d", loop->loc.line)});
    }
}
