#include "analysis/slice.h"

#include "analysis/dependence.h"
#include "analysis/effects.h"
#include "analysis/polynomial.h"
#include "ir/library.h"
#include "ir/walk.h"

static const char reached_only[] = "reached", kept_whole[] = "kept";

Slice *slice_new(const Facts *facts, Vars available) {
  Slice *slice = MAKE(Slice, .facts = facts, .available = available);
  int position = 0;
  const Stmt *loop = facts->loop->stmt;
  slice->iteration = stmt_descendants(BLOCK(loop->test, loop->body, loop->step));
  FOR_EACH(stmt, slice->iteration) {
    map_put(&slice->order, stmt, MAKE(int, position++));
    FOR_EACH(child, stmt_children(stmt))
      map_put(&slice->parents, child, stmt);
  }
  FOR_EACH(access, facts->accesses) {
    const void *key =
        access->expr && !access->is_argument && !access->is_write ? (const void *)access->expr : access->stmt;
    Accesses *list = map_get(&slice->accesses_of, key);
    if (!list)
      map_put(&slice->accesses_of, key, list = NEW(Accesses));
    PUSH(*list, access);
  }
  return slice;
}

bool slice_has(const Slice *slice, const Stmt *stmt) { return map_get(&slice->statements, stmt) == kept_whole; }

bool slice_reaches(const Slice *slice, const Stmt *stmt) { return map_get(&slice->statements, stmt) != NULL; }

static void fail(Slice *slice, const char *why) {
  if (!slice->failure)
    slice->failure = why;
}

static bool encloses(const Slice *slice, const Stmt *outer, const Stmt *inner) {
  while (inner && inner != outer)
    inner = map_get(&slice->parents, inner);
  return inner != NULL;
}

// Within one iteration of the marked loop.
static bool may_precede(const Slice *slice, const Stmt *earlier, const Stmt *later) {
  if (*(const int *)map_get(&slice->order, earlier) < *(const int *)map_get(&slice->order, later))
    return true;
  for (const Stmt *loop = later; loop; loop = map_get(&slice->parents, loop))
    if (loop->kind == STMT_LOOP && encloses(slice, loop, earlier))
      return true;
  return false;
}

static void keep_variable(Slice *slice, Stmt *reader, const Expr *read) {
  Var *var = read->var;
  Term *value = map_get(&slice->facts->values, read);
  FOR_EACH(stmt, slice->iteration)
    if (stmt->var == var || (stmt->target && expr_is_var(stmt->target, var) && may_precede(slice, stmt, reader)))
      slice_keep(slice, stmt);
  FOR_EACH_REF(carried, slice->facts->loop->carried) {
    if (carried->var != var || !carried->incoming)
      continue;
    if (!CONTAINS(slice->available, var) && value && !term_depends_on(value, var)) {
      PUSH_UNIQUE(slice->overwritten, var);
      continue;
    }
    if (!CONTAINS(slice->available, var))
      fail(slice, format("'%s', which other iterations change", var->name));
    PUSH_UNIQUE(slice->carried, var);
  }
}

// As two fields of the iteration's own struct are.
static bool are_side_by_side(const Access *a, const Access *b) {
  if (!a->reach.base || a->reach.base != b->reach.base || a->address->depth > 1 || !a->size || !b->size)
    return false;
  Term *distance = term_difference(b->address, a->address);
  return distance->kind == TERM_CONSTANT &&
         (distance->value >= a->size->range.greatest || -distance->value >= b->size->range.greatest);
}

// Whether the load may get what the store, from the same iteration of the marked loop, has left.
static bool may_feed(const Facts *facts, Access *store, Access *load) {
  if (store->reach.ownership == MEMORY_SHARED && are_side_by_side(store, load))
    return false;
  if (store->reach.ownership == MEMORY_OWN || store->is_private || store->reach.base != load->reach.base ||
      store->order < load->order)
    return true;
  for (const LoopFacts *loop = context_loop(context_common(store->context, load->context)); loop->depth > 1;
       loop = loop->parent) {
    Dependence dependence = dependence_across(facts, loop, store, load);
    if (dependence.kind != DEPENDENCE_NONE || !term_is(dependence.guard, 1))
      return true;
  }
  return false;
}

static int loads_behind(Term *pointer) { return pointer_slot(pointer) ? 1 + loads_behind(pointer_slot(pointer)) : 0; }

// As `out[i][j]` and `length[i]` are, or `out[i][j]` and `in[i][j]`: nothing but their types says that they may meet.
static bool are_unrelated(const Access *store, const Access *load) {
  const Access *row = access_is_in_shared_row(store) ? store : load, *other = row == store ? load : store;
  if (!access_is_in_shared_row(row))
    return false;
  if (!access_is_in_shared_row(other))
    return other->reach.ownership == MEMORY_SHARED && !other->is_private;
  Term *table = pointer_table(store->address);
  Term *distance = term_abs(term_difference(pointer_slot(store->address), pointer_slot(load->address)));
  bool are_fields = distance->kind == TERM_CONSTANT && distance->value && distance->value < table->type->element->size;
  return are_fields || table != pointer_table(load->address) ||
         loads_behind(store->address) != loads_behind(load->address);
}

static bool presume_apart(const Facts *facts, const Access *store, Access *load) {
  if (load->is_watched || !(facts->awaits_inspection || load->is_presumed_intact) || !are_unrelated(store, load))
    return false;
  return load->is_presumed_intact = true;
}

static void keep_access(Slice *slice, Stmt *user, Access *access) {
  PUSH_UNIQUE(slice->accesses, access);
  if (access->is_write && access->reach.ownership != MEMORY_OWN && !access->is_private)
    fail(slice, format("'%s', which the loop itself writes", loc_text(access->loc)));
  if (access->is_write || !access->follows_store)
    return;
  FOR_EACH(store, slice->facts->accesses)
    if (store->is_write && !store->is_set_apart &&
        (!access->is_watched || store->reach.ownership == MEMORY_OWN || store->is_private) &&
        reaches_may_clobber(slice->facts->scene, store->reach, access->reach) &&
        may_precede(slice, store->stmt, user) && may_feed(slice->facts, store, access) &&
        !presume_apart(slice->facts, store, access))
      slice_keep(slice, store->stmt);
}

static void keep_accesses_of(Slice *slice, Stmt *user, const void *key) {
  const Accesses *accesses = map_get(&slice->accesses_of, key);
  if (accesses)
    FOR_EACH(access, *accesses)
      keep_access(slice, user, access);
}

static void keep_inputs(Slice *slice, Stmt *user, const Expr *expr) {
  PUSH(slice->computed, expr);
  FOR_EACH(node, expr_nodes(expr)) {
    if (node->kind == EXPR_VAR)
      keep_variable(slice, user, node);
    keep_accesses_of(slice, user, node);
  }
}

void slice_reach(Slice *slice, Stmt *stmt) {
  if (map_get(&slice->statements, stmt))
    return;
  map_put(&slice->statements, stmt, reached_only);
  Stmt *parent = map_get(&slice->parents, stmt);
  if (parent)
    slice_keep(slice, parent);
  FOR_EACH(exit, slice->iteration)
    if (exit->kind == STMT_EXIT && exit != stmt &&
        (exit->leaves == slice->facts->loop->stmt || encloses(slice, exit->leaves, stmt)) &&
        may_precede(slice, exit, stmt))
      slice_keep(slice, exit);
}

void slice_compute(Slice *slice, Stmt *stmt, const Expr *expr) {
  slice_reach(slice, stmt);
  keep_inputs(slice, stmt, expr);
}

void slice_locate(Slice *slice, const Access *access) {
  slice_reach(slice, access->stmt);
  if (access->is_argument) {
    FOR_EACH(part, EXPRS(access->expr, access->displacement, access->bytes))
      if (part)
        keep_inputs(slice, access->stmt, part);
    return;
  }
  FOR_EACH(inner, access->expr->operands)
    keep_inputs(slice, access->stmt, inner);
}

void slice_stop_when_doomed(Slice *slice) {
  Stmt *last = NULL;
  FOR_EACH(stmt, slice->iteration)
    last = slice_reaches(slice, stmt) ? stmt : last;
  FOR_EACH(doomed, slice->facts->doomed)
    if (last && may_precede(slice, doomed, last))
      slice_reach(slice, doomed);
}

static void keep_call(Slice *slice, const Stmt *call) {
  Function *callee = stmt_callee(call);
  LibraryRole role = library_role(callee);
  bool is_repeatable = role == LIBRARY_UNKNOWN ? callee && !function_effects(callee)->obstacle : role <= LIBRARY_FILL;
  if (!is_repeatable)
    fail(slice, callee ? format("the call of '%s'", callee->name) : "a call through a pointer");
}

void slice_keep(Slice *slice, Stmt *stmt) {
  if (slice_has(slice, stmt) || slice->failure)
    return;
  slice_reach(slice, stmt);
  if (slice_has(slice, stmt))
    return;
  map_put(&slice->statements, stmt, kept_whole);
  FOR_EACH(expr, stmt_operands(stmt))
    keep_inputs(slice, stmt, expr == stmt->target && expr->kind == EXPR_VAR ? expr_long(0) : expr);
  if (stmt->target && stmt->target->kind == EXPR_VAR)
    FOR_EACH(declaration, slice->iteration)
      if (declaration->var == stmt->target->var)
        slice_keep(slice, declaration);
  keep_accesses_of(slice, stmt, stmt);
  if (stmt->kind == STMT_CALL)
    keep_call(slice, stmt);
}
