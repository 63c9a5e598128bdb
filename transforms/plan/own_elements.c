// transforms/plan/own_elements.c: an element that the iteration sets and then subscripts by, as in
// `count[i] = 0; ... list[i][count[i]++] = j` or `rows[i] = p; rows[i][j] = x`, is read from a variable, so that
// analysis knows its value.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

static bool can_be_subscript(const Access *access) {
  const Expr *expr = access->expr;
  return expr && !access->is_argument && (type_is_integer(expr->type) || expr->type->kind == TYPE_POINTER) &&
         !(expr->kind == EXPR_FIELD && expr->field->is_bit_field);
}

static bool is_plain_store(const Access *write) {
  return write->is_write && write->stmt->kind == STMT_ASSIGN && write->expr == write->stmt->target &&
         can_be_subscript(write);
}

// One that can move to just before its statement.
static bool is_plain_load(const Access *load) {
  return !load->is_write && can_be_subscript(load) &&
         (load->stmt->kind == STMT_IF || load->stmt->kind == STMT_ASSIGN) && context_loop(load->context)->depth == 1 &&
         expr_is_int(access_condition(load), 1);
}

static bool never_meets(const Draft *draft, Access *element, Access *other) {
  return other->reach.base == element->reach.base && never_meet(draft->facts, element, other);
}

// Then an inspection of rows takes the array as a whole, and no row may lead into it.
static bool is_only_element_used(const Draft *draft, Access *first) {
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.base == first->reach.base && (access->address != first->address || access->size != first->size))
      return false;
  return dependence_across(draft->facts, draft->facts->loop, first, first).kind == DEPENDENCE_NONE;
}

// The accesses of the element that `first` begins with; none if it may be reached otherwise, beside by a guarded
// overlap.
static Accesses accesses_of_element(const Draft *draft, Access *first) {
  Accesses same = {0};
  FOR_EACH(access, draft->facts->accesses) {
    bool is_same = access->expr && !access->is_argument && access->expr->type == first->expr->type &&
                   term_is(term_difference(access->address, first->address), 0) &&
                   (!access->is_write || is_plain_store(access));
    if (is_same && (access == first || comes_after_another(access, ACCESSES(first))))
      PUSH(same, access);
    else if (access->is_write && reaches_may_clobber(&draft->scene, access->reach, first->reach) &&
             !never_meets(draft, first, access) &&
             !(access_is_in_shared_row(access) && is_only_element_used(draft, first)))
      return (Accesses){0};
  }
  return same;
}

static bool is_subscript_of_store(const Draft *draft, Accesses same) {
  FOR_EACH(load, same)
    FOR_EACH(write, draft->facts->accesses)
      if (!load->is_write && load != same.items[0] && write->is_write && write->reach.ownership != MEMORY_OWN &&
          CONTAINS(term_parts(write->address), load->value))
        return any_write(same);
  return false;
}

static void keep_in_variable(Draft *draft, Accesses same) {
  Var *var = var_new(format("own_%s", same.items[0]->reach.base->var->name), same.items[0]->expr->type);
  Map replacements = {0};
  FOR_EACH(access, same)
    if (!access->is_write)
      map_put(&replacements, access->expr, expr_at(expr_var(var), access->loc));
  draft_replace(draft, &replacements);
  FOR_EACH(access, same) {
    if (!access->is_write)
      continue;
    Stmt *store = access->stmt, *both = stmt_block();
    const Expr *value = expr_var(block_define(both, "stored", store->value));
    block_add(both, stmt_at(stmt_assign(store->target, value), store->loc));
    block_add(both, stmt_set(var, value));
    *store = *both;
  }
  const Access *first = same.items[0];
  if (!first->is_write)
    *first->stmt = *BLOCK(stmt_at(stmt_set(var, first->expr), first->loc), arena_copy(first->stmt, sizeof(Stmt)));
  block_insert(draft->loop->body, 0, stmt_declare(var, NULL));
  PUSH_UNIQUE(draft->scene.reloaded, same.items[0]->reach.base);
  draft_simplify(draft);
}

static bool keep_one_in_variable(Draft *draft) {
  FOR_EACH(first, draft->facts->accesses) {
    if (!(is_plain_store(first) || is_plain_load(first)) || first->reach.ownership != MEMORY_SHARED ||
        first->address->depth != 1 || !term_is_predictable(plain_address(draft->facts, first)))
      continue;
    Accesses same = accesses_of_element(draft, first);
    if (is_subscript_of_store(draft, same)) {
      keep_in_variable(draft, same);
      return true;
    }
  }
  return false;
}

// `independent` would drop the guards that this rests on, and needs no help.
bool forward_own_elements(Draft *draft) {
  for (bool goes_on = !draft_is_trusted(draft); goes_on;)
    goes_on = keep_one_in_variable(draft);
  return true;
}
