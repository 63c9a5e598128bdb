// transforms/plan/recurrences.c: the stage that takes off the disguises, and the one that is `y[i - 1]`.
#include "transforms/plan/recurrences.h"

#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

void undo_trial(Draft *draft, Stmt *original) {
  draft->loop = original;
  draft_examine(draft);
}

const Role *role_of_variable(Roles roles, const Var *var) {
  FOR_EACH_REF(role, roles)
    if (role->carried->var == var)
      return role;
  return NULL;
}

void add_first_load(Draft *draft, const Access *load, Term *address, Term *is_used) {
  PUSH(draft->cells, MAKE(Cell, .var = var_new("first", load->expr->type), .name = base_name(draft, load),
                          .loc = load->loc, .address = address, .is_used = is_used, .may_alias = !load->reach.type));
}

bool always_runs(const Draft *draft, const Context *context) {
  return context_without_assertions(context) == context_without_assertions(draft->facts->loop->inside);
}

const Assignment *only_assignment(const Facts *facts, const Var *var) {
  const Assignment *found = NULL;
  FOR_EACH_REF(assignment, facts->assignments) {
    if (assignment->var == var && found)
      return NULL;
    found = assignment->var == var ? assignment : found;
  }
  return found;
}

static bool is_element(const Access *access) {
  return access->expr && !access->is_argument && access->reach.ownership == MEMORY_SHARED &&
         type_is_scalar(access->expr->type) && !(access->expr->kind == EXPR_FIELD && access->expr->field->is_bit_field);
}

// ---- The previous element

typedef struct Recurrence {
  Accesses writes, reads; // of this iteration's element, and of the previous one's
  Accesses rereads;       // of this iteration's, once it is written
  Access *old;            // reads this iteration's, which may stay as it is
  Var *running;
  bool starts_unset; // the first iteration has no previous element
  bool skips_first;  // nor does it write its own
} Recurrence;

static bool is_at(const Facts *facts, Access *access, const Access *model, Term *address) {
  return is_element(access) && access->reach.base == model->reach.base && access->expr->type == model->expr->type &&
         term_is(term_difference(plain_address(facts, access), address), 0);
}

// Whether it and another lie in the two arms of an `if` that always runs.
static bool has_twin(const Draft *draft, const Access *access, Accesses others) {
  const Context *arm = context_without_assertions(access->context);
  FOR_EACH(other, others) {
    const Context *other_arm = context_without_assertions(other->context);
    if (arm->condition && arm->parent == other_arm->parent && other_arm->condition == term_not(arm->condition) &&
        context_without_assertions(arm->parent) == context_without_assertions(draft->facts->loop->inside))
      return true;
  }
  return false;
}

static bool always_happens(const Draft *draft, Accesses accesses) {
  FOR_EACH(access, accesses)
    if (always_runs(draft, access->context) || has_twin(draft, access, accesses))
      return true;
  return false;
}

// As under `if (i > 0)`.
static bool happen_after_first(const Draft *draft, Accesses accesses) {
  const LoopFacts *loop = draft->facts->loop;
  Term *is_later = term_compare(OP_GREATER, loop->counter, draft_constant(draft, 0));
  const Context *arm = context_without_assertions(accesses.items[0]->context);
  return accesses.count == 1 && arm->condition && always_runs(draft, arm->parent) &&
         affine_implies(draft->facts->scene, arm, is_later) &&
         affine_implies(draft->facts->scene, MAKE(Context, loop->inside, .condition = is_later), arm->condition);
}

static bool is_read_too(const Facts *facts, const Access *write) {
  FOR_EACH(access, facts->accesses)
    if (!access->is_write && access->reach.base == write->reach.base && access->address != write->address)
      return true;
  return false;
}

static bool find_recurrence(Draft *draft, Access *write, Recurrence *recurrence) {
  const Facts *facts = draft->facts;
  if (write->address->depth != 1 || !is_read_too(facts, write))
    return false;
  Term *counter = facts->loop->counter, *own = plain_address(facts, write);
  Term *previous = term_replace(own, counter, term_plus(counter, -1)), *stride = term_difference(own, previous);
  if (stride->depth > 0 || term_is(stride, 0) || !term_is_predictable(own))
    return false;
  FOR_EACH(access, facts->accesses)
    if (is_at(facts, access, write, access->is_write ? own : previous) &&
        (access->is_write || !CONTAINS(draft->recurrent, write->reach.base) ||
         !affine_implies(facts->scene, access->context, term_not(term_truth(counter)))))
      PUSH(*(access->is_write ? &recurrence->writes : &recurrence->reads), access);
  recurrence->starts_unset = true;
  FOR_EACH(read, recurrence->reads)
    recurrence->starts_unset &=
        affine_implies(facts->scene, read->context, term_compare(OP_GREATER, counter, draft_constant(draft, 0)));
  if (!recurrence->reads.count)
    return false;
  FOR_EACH(access, facts->accesses)
    if (!access->is_write && is_at(facts, access, write, own) && comes_after_another(access, recurrence->writes))
      PUSH(recurrence->rereads, access);
  FOR_EACH(other, facts->accesses)
    if (other->is_write && !CONTAINS(recurrence->writes, other) &&
        reaches_may_clobber(facts->scene, other->reach, write->reach) &&
        (other->reach.base != write->reach.base || !never_meet(facts, other, write)))
      return false;
  if (always_happens(draft, recurrence->writes))
    return true;
  recurrence->skips_first = recurrence->starts_unset && happen_after_first(draft, recurrence->writes) &&
                            happen_after_first(draft, ACCESSES(recurrence->reads.items[0]));
  if (recurrence->skips_first)
    return true;
  FOR_EACH(access, facts->accesses)
    if (!recurrence->old && is_at(facts, access, write, own))
      recurrence->old = access;
  return recurrence->old && !recurrence->old->is_write && always_runs(draft, recurrence->old->context);
}

static Stmt *remember_store(Stmt *stmt, void *context) {
  const Recurrence *recurrence = context;
  Stmt *block = stmt_block();
  if (recurrence->old && recurrence->old->stmt == stmt)
    block_add(block, stmt_at(stmt_set(recurrence->running, recurrence->old->expr), stmt->loc));
  FOR_EACH(write, recurrence->writes)
    if (write->stmt == stmt) {
      block_add(block, stmt_at(stmt_set(recurrence->running, stmt->value), stmt->loc));
      stmt->value = expr_var(recurrence->running);
    }
  if (block_is_empty(block))
    return stmt;
  block_add(block, stmt);
  return block;
}

// A value that each iteration replaces is no accumulation.
static bool accumulates(Draft *draft, const Var *running) {
  const Role *role = role_of_variable(classify_carried(draft->facts, draft->facts->loop), running);
  if (role)
    return role->kind == CARRIED_CONFLICT ? moves_by_elements(draft, role)
                                          : role->kind == CARRIED_FOLD || role->may_be_kept;
  draft_remark(draft, (Remark){.kind = REMARK_ACCUMULATION, .subject = draft_name(draft, running), .text = "scan"});
  return true;
}

static bool try_previous_element(Draft *draft, const Recurrence *found) {
  Recurrence recurrence = *found;
  Access *read = recurrence.reads.items[0];
  const Type *type = read->expr->type;
  Term *first = term_replace(plain_address(draft->facts, read), draft->facts->loop->counter,
                             draft_constant(draft, recurrence.skips_first));
  Term *is_plain = draft_constant(draft, 1);
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.base == read->reach.base && is_element(access))
      is_plain = term_and(is_plain, access_offset(draft->facts, access)->is_valid);
  // If the first iteration may not read the element before its own, only the loop can load that.
  Var *number = NULL, *before = var_new("previous", type);
  Stmt *original = stmt_clone(draft->loop, NULL);
  if (!recurrence.starts_unset && !always_happens(draft, recurrence.reads))
    number = add_iteration_number(draft);
  recurrence.running = var_new("running", type);
  recurrence.running->is_temporary = false;
  map_put(&draft->names, recurrence.running, base_name(draft, read));
  Map replacements = {0};
  FOR_EACH(access, recurrence.reads) {
    const Expr *previous = expr_at(expr_var(before), access->loc);
    map_put(&replacements, access->expr, number ? expr_select(expr_var(number), previous, access->expr) : previous);
  }
  FOR_EACH(access, recurrence.rereads)
    map_put(&replacements, access->expr, expr_at(expr_var(recurrence.running), access->loc));
  draft_replace(draft, &replacements);
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = remember_store, .context = &recurrence});
  block_insert(draft->loop->body, 0, stmt_declare(before, expr_var(recurrence.running)));
  draft_simplify(draft);
  if (!accumulates(draft, recurrence.running)) {
    undo_trial(draft, original);
    return false;
  }
  PUSH(draft->recurrent, read->reach.base);
  draft_require(draft, is_plain, format("the subscripts of '%s' do not wrap", base_name(draft, read)));
  const Expr *value = expr_zero(type);
  if ((recurrence.starts_unset && !recurrence.skips_first) || number) {
    PUSH(draft->unset, recurrence.running);
  } else {
    Term *is_read = term_compare(OP_GREATER, term_variable(draft->scene.terms, draft->trips),
                                 draft_constant(draft, recurrence.skips_first));
    value = expr_select(host_test(draft, is_read), expr_deref(host_value(draft, type_pointer(type), first)), value);
    add_first_load(draft, read, first, draft_constant(draft, 1));
  }
  block_add(host_code(draft), stmt_declare(recurrence.running, value));
  return type->kind != TYPE_POINTER || index_moving_pointers(draft);
}

static bool expose_previous_element(Draft *draft) {
  FOR_EACH(write, draft->facts->accesses) {
    Recurrence recurrence = {0};
    if (write->is_write && is_element(write) && write->stmt->kind == STMT_ASSIGN &&
        find_recurrence(draft, write, &recurrence))
      return try_previous_element(draft, &recurrence);
  }
  return false;
}

// ---- The stage

static Vars variables_to_unmask(const Draft *draft) {
  Vars vars = {0};
  bool has_conflict = false;
  FOR_EACH_REF(role, classify_carried(draft->facts, draft->facts->loop)) {
    PUSH(vars, role->carried->var);
    has_conflict |= role->kind == CARRIED_CONFLICT;
  }
  return has_conflict ? vars : (Vars){0};
}

bool expose_recurrences(Draft *draft) {
  if (draft_is_fused(draft))
    return true;
  while (expose_previous_element(draft))
    continue;
  FOR_EACH(var, variables_to_unmask(draft))
    if (!expose_capped_count(draft, var) && !expose_sentinel(draft, var))
      expose_champion(draft, var, draft_constant(draft, 1));
  return !draft->refusal;
}
