// transforms/plan/allocations.c: memory that lives for one iteration becomes scratch, which a thread gets once.
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

// Threads may have smaller stacks than the caller.
enum { LARGEST_STACK_OBJECT = 32 * 1024, SCRATCH_ALIGN = 64 };

static bool leads_to(Term *value, const Stmt *allocation, Map *seen) {
  if (!value || map_get(seen, value) || value->kind == TERM_LOAD || value->kind == TERM_COMPARE ||
      value->kind == TERM_REMAINDER)
    return false;
  map_put(seen, value, value);
  FOR_EACH(inner, value->operands)
    if (leads_to(inner, allocation, seen))
      return true;
  return (value->kind == TERM_OBJECT && value->stmt == allocation) || leads_to(value->first, allocation, seen) ||
         leads_to(value->next, allocation, seen);
}

static bool holds_address(Term *value, const Stmt *allocation) { return leads_to(value, allocation, &(Map){0}); }

static bool carries_address(const LoopFacts *loop, const Stmt *allocation) {
  FOR_EACH_REF(carried, loop->carried)
    if (stmt_contains(loop->stmt, allocation) && holds_address(carried->next, allocation))
      return true;
  return false;
}

static bool only_borrows(const Stmt *call) {
  Function *callee = stmt_callee(call);
  LibraryRole role = library_role(callee);
  if (role != LIBRARY_UNKNOWN || !callee)
    return callee && role != LIBRARY_REALLOCATE;
  FOR_EACH_REF(effect, function_effects(callee)->memory)
    if (effect->is_write && !(effect->type && type_is_floating(effect->type)))
      return false;
  return !function_effects(callee)->obstacle;
}

// Blocks that one `free` may release, as after a swap of pointers, are hoisted together or not at all.
typedef struct Family {
  Stmts allocations, frees;
} Family;

static bool add_relatives(Family *family, const Observation *release) {
  PUSH_UNIQUE(family->frees, release->stmt);
  FOR_EACH(origin, pointer_origins(release->value)) {
    if (origin->kind != TERM_OBJECT || !origin->stmt || library_role(stmt_callee(origin->stmt)) != LIBRARY_ALLOCATE)
      return false;
    PUSH_UNIQUE(family->allocations, (Stmt *)origin->stmt);
  }
  return true;
}

static const Expr *alignment_of(const Stmt *call) {
  return string_equal(stmt_callee(call)->name, "aligned_alloc") ? call->arguments.items[0] : expr_long(1);
}

// Why the block cannot be scratch; NULL if it can.
static const char *obstacle_of(const Facts *facts, const Stmt *allocation, Family *family) {
  if (alignment_of(allocation)->kind != EXPR_INT)
    return "its alignment is not a constant";
  FOR_EACH_REF(use, facts->observations) {
    if (!holds_address(use->value, allocation))
      continue;
    if (use->stmt->kind != STMT_CALL)
      return "its address is stored";
    bool is_free = library_role(stmt_callee(use->stmt)) == LIBRARY_FREE;
    if (is_free ? !add_relatives(family, use) : !only_borrows(use->stmt))
      return "a call may keep, move or free it";
  }
  bool is_carried = carries_address(facts->loop, allocation);
  FOR_EACH(inner, facts->inner_loops)
    is_carried |= carries_address(inner, allocation);
  return is_carried || !family->frees.count ? "it outlives the iteration" : NULL;
}

static const Var *holder_of(const Facts *facts, const Stmt *allocation) {
  const Var *holder = allocation->target->var;
  FOR_EACH_REF(assignment, facts->assignments)
    if (assignment->value->kind == TERM_OBJECT && assignment->value->stmt == allocation && holder->is_temporary)
      holder = assignment->var;
  return holder;
}

static Scratch *add_scratch(Draft *draft, Stmt *allocation, Scratch scratch) {
  scratch.align = scratch.align > SCRATCH_ALIGN ? scratch.align : SCRATCH_ALIGN;
  Scratch *added = arena_copy(&scratch, sizeof scratch);
  allocation->scratch = added;
  draft_remark(draft, (Remark){.kind = REMARK_ALLOCATION,
                               .loc = allocation->loc,
                               .subject = scratch.name,
                               .text = "allocated once for each thread"});
  return added;
}

static Stmt *allocation_new(Var *pointer, const Expr *bytes, Loc loc) {
  return MAKE(Stmt, .kind = STMT_ALLOCATE, .loc = loc, .var = pointer, .value = expr_cast(type_long(), bytes));
}

// A product that overflows asks for more than there is.
static const Expr *requested_bytes(const Stmt *call) {
  const Expr *size = LAST(call->arguments), *count = call->arguments.items[0];
  if (!string_equal(stmt_callee(call)->name, "calloc"))
    return size;
  const Expr *most = expr_int(count->type, INT64_MAX);
  return expr_select(
      expr_binary(OP_GREATER, count, expr_binary(OP_DIVIDE, most, expr_binary(OP_OR, size, expr_int(size->type, 1)))),
      most, expr_binary(OP_MULTIPLY, count, size));
}

static void hoist_call(Draft *draft, Stmt *call) {
  const Var *holder = holder_of(draft->facts, call);
  Stmt *allocation = allocation_new(var_new(holder->name, holder->type), requested_bytes(call), call->loc);
  add_scratch(draft, allocation,
              (Scratch){holder->name, (int64_t)alignment_of(call)->bits,
                        string_equal(stmt_callee(call)->name, "calloc"), .may_fail = true});
  *call = *BLOCK(allocation, stmt_set(call->target->var, expr_var(allocation->var)));
}

static void hoist_family(Draft *draft, Stmt *call) {
  Family family = {0};
  PUSH(family.allocations, call);
  const char *obstacle = NULL;
  for (int i = 0; i < family.allocations.count && !obstacle; i++)
    obstacle = obstacle_of(draft->facts, family.allocations.items[i], &family);
  if (obstacle) {
    draft_remark(draft, (Remark){.kind = REMARK_ALLOCATION,
                                 .is_missed = true,
                                 .loc = call->loc,
                                 .subject = holder_of(draft->facts, call)->name,
                                 .text = obstacle});
    return;
  }
  FOR_EACH(release, family.frees)
    *release = *stmt_block();
  FOR_EACH(allocation, family.allocations)
    hoist_call(draft, allocation);
}

static Stmt *move_off_stack(Stmt *stmt, void *context) {
  Draft *draft = context;
  const Var *object = stmt->kind == STMT_DECLARE ? stmt->var : NULL;
  if (!object || object->type->size <= LARGEST_STACK_OBJECT)
    return stmt;
  Stmt *allocation =
      allocation_new(var_new(object->name, type_pointer(object->type)), expr_long(object->type->size), stmt->loc);
  bool is_zeroed = stmt->value && stmt->value->kind == EXPR_AGGREGATE && !stmt->value->operands.count;
  add_scratch(draft, allocation, (Scratch){object->name, object->declared_align, .is_zeroed = is_zeroed});
  const Expr *place = expr_deref(expr_var(allocation->var));
  stmt_substitute(draft->loop, object, place);
  return BLOCK(allocation, stmt->value && !is_zeroed ? stmt_at(stmt_assign(place, stmt->value), stmt->loc) : NULL);
}

bool hoist_allocations(Draft *draft) {
  bool is_enabled = pass_is_enabled(draft->unit, "hoisting");
  int remarks = draft->plan->remarks.count;
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (stmt->kind == STMT_ALLOCATE)
      add_scratch(draft, stmt, (Scratch){stmt->var->name, stmt->var->declared_align, .is_zeroed = false});
    else if (is_enabled && stmt->target && library_role(stmt_callee(stmt)) == LIBRARY_ALLOCATE)
      hoist_family(draft, stmt);
  walk_stmt(draft->loop, &(Walker){.after_stmt = move_off_stack, .context = draft});
  if (draft->plan->remarks.count > remarks)
    draft_simplify(draft);
  return true;
}
