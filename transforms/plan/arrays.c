// transforms/plan/arrays.c: arrays into which many iterations accumulate.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

typedef __typeof__(((Group *)NULL)->updates) Updates;

static bool find_update(const Draft *draft, const Access *write, Update *update) {
  if (!write->expr || write->is_argument)
    return false;
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (stmt->kind == STMT_IF && CONTAINS(stmt->body->statements, write->stmt) && match_update(stmt, update))
      return true;
  return match_update(write->stmt, update);
}

static bool is_part_of(const Access *read, Updates updates) {
  FOR_EACH_REF(update, updates)
    if (read->expr && stmt_contains(update->stmt, read->stmt) && expr_equal(read->expr, update->written))
      return true;
  return false;
}

static bool match_updates(const Draft *draft, Accesses accesses, Updates *updates) {
  FOR_EACH(access, accesses) {
    Update update;
    if (!access->is_write)
      continue;
    if (!find_update(draft, access, &update) || (update.tries_more && draft->source->marking != LOOP_MARKED))
      return false;
    const Update *model = updates->count ? &updates->items[0] : &update;
    if (model->fold.op != update.fold.op || model->fold.nan != update.fold.nan ||
        model->target->type != update.target->type || model->must_be_truth != update.must_be_truth)
      return false;
    PUSH(*updates, update);
  }
  FOR_EACH(access, accesses)
    if (!access->is_write && !is_part_of(access, *updates))
      return false;
  return true;
}

// ---- Updates in several statements, as in `t = h[k]; t += w; h[k] = t`

static bool exclude_each_other(const Access *a, const Access *b) {
  for (const Context *ours = a->context; ours; ours = ours->parent)
    for (const Context *theirs = b->context; theirs && ours->condition; theirs = theirs->parent)
      if (theirs->condition == term_not(ours->condition) && theirs->parent == ours->parent)
        return true;
  return false;
}

static bool may_store_the_same(const Access *a, const Access *b) {
  Term *distance = term_abs(term_difference(a->address, b->address));
  return (distance->kind != TERM_CONSTANT || distance->value < a->size->value) && !exclude_each_other(a, b);
}

// The load whose value `store` replaces; NULL if another store may come between them.
static const Access *load_before(const Access *store, Accesses accesses) {
  const Access *load = NULL;
  FOR_EACH(other, accesses)
    if (other->order < store->order && !other->is_write && other->address == store->address)
      load = other;
  FOR_EACH(other, accesses)
    if (load && other->is_write && load->order < other->order && other->order < store->order &&
        may_store_the_same(other, store))
      return NULL;
  return load && context_loop(load->context) == context_loop(store->context) ? load : NULL;
}

static bool all_fold(const Draft *draft, Accesses accesses, Combine op) {
  FOR_EACH(access, accesses) {
    Accesses stores = {0};
    FOR_EACH(store, accesses) {
      const Access *load = store->is_write ? load_before(store, accesses) : NULL;
      if (store->is_write && !load)
        return false;
      if (load && load->value == access->value)
        PUSH(stores, store);
    }
    if (!access->is_write && !folds_into_memory(draft->facts, access->value, stores, accesses, op))
      return false;
  }
  return true;
}

// With the identity in place of each load, a store's value is the operand.
static bool match_split_updates(const Draft *draft, Accesses accesses, Updates *updates) {
  FOR_EACH(access, accesses) {
    const Expr *place = access->expr;
    if (!place || access->is_argument || place->type != accesses.items[0]->expr->type ||
        (place->type->kind != TYPE_INT && !type_is_floating(place->type)) ||
        (place->kind == EXPR_FIELD && place->field->is_bit_field) ||
        (access->is_write && access->stmt->kind != STMT_ASSIGN))
      return false;
  }
  for (Combine op = COMBINE_ADD; op <= COMBINE_XOR && !updates->count; op++)
    if (all_fold(draft, accesses, op))
      FOR_EACH(store, accesses)
        if (store->is_write)
          PUSH(*updates, (Update){.stmt = store->stmt, .target = store->expr, .fold.op = op});
  return updates->count > 0;
}

// ---- The group

// Marks, as in `seen[key] = 1`.
static bool match_marks(Accesses accesses, Updates *updates) {
  FOR_EACH(access, accesses) {
    const Expr *target = access->expr;
    if (!access->is_write || access->stmt->kind != STMT_ASSIGN || access->value->depth > 0 ||
        access->value != accesses.items[0]->value || target->type != accesses.items[0]->expr->type ||
        !type_is_scalar(target->type) || target->type->size > 8 || target->type->kind == TYPE_COMPLEX ||
        target->type->kind == TYPE_POINTER || (target->kind == EXPR_FIELD && target->field->is_bit_field))
      return false;
    PUSH(*updates, (Update){access->stmt, target, access->stmt->value, .fold.op = COMBINE_LAST});
  }
  return true;
}

bool are_whole_elements(const Draft *draft, Accesses accesses, const Type *element) {
  FOR_EACH(access, accesses)
    FOR_EACH_REF(monomial, access_offset(draft->facts, access)->polynomial)
      if (access->reach.base && monomial->coefficient % element->size)
        return false;
  return true;
}

// Packed and sparse rows seldom overlap, and an inspection tells at little cost.
static bool is_row_of_its_own(const Draft *draft, Accesses accesses) {
  Access *access = accesses.items[0];
  const LoopFacts *inner = context_loop(access->context);
  if (inner->depth == 1 || !inner->trips || access_is_affine(draft->facts, access) ||
      inner->trips->kind == TERM_FLOOR_DIVIDE || !CONTAINS(term_parts(access->address), inner->counter))
    return false;
  FOR_EACH(other, accesses)
    if (other->address != access->address)
      return false;
  FOR_EACH(part, term_parts(access->address))
    if (part->depth > 0 &&
        (part->kind == TERM_REMAINDER ||
         ((part->kind == TERM_LOAD || part->kind == TERM_OPERATION) && !CONTAINS(term_parts(inner->trips), part))))
      return false;
  return CONTAINS(term_parts(inner->trips), draft->facts->loop->counter);
}

static Updates find_updates(const Draft *draft, Accesses accesses) {
  Updates plain = {0}, split = {0}, marks = {0};
  return match_updates(draft, accesses, &plain)         ? plain
         : match_split_updates(draft, accesses, &split) ? split
         : match_marks(accesses, &marks)                ? marks
                                                        : (Updates){0};
}

bool are_updates(const Draft *draft, Accesses accesses) { return find_updates(draft, accesses).count > 0; }

bool are_floating_updates(const Draft *draft, Accesses accesses) {
  Updates updates = find_updates(draft, accesses);
  return updates.count && updates.items[0].fold.op != COMBINE_LAST && type_is_floating(updates.items[0].target->type);
}

static Combine reported_operator(const Update *update) {
  bool is_logical = update->must_be_truth || (update->written && update->written != update->target);
  return !is_logical ? update->fold.op : update->fold.op == COMBINE_AND ? COMBINE_ALL : COMBINE_ANY;
}

bool try_accumulating(Draft *draft, Accesses accesses) {
  Updates updates = find_updates(draft, accesses);
  if (!updates.count)
    return false;
  Fold fold = updates.items[0].fold;
  const Type *element = updates.items[0].target->type;
  bool minds_order = draft->unit->settings.fp == FP_STRICT && type_is_floating(element) && fold.op != COMBINE_LAST;
  if (minds_order || !are_whole_elements(draft, accesses, element) || is_row_of_its_own(draft, accesses))
    return false;
  Group *group = group_new(draft, GROUP_ACCUMULATED, accesses);
  group->updates = updates;
  group->spelled = reported_operator(&updates.items[0]);
  group->wants_range = fold.op != COMBINE_LAST;
  fold.nan = fold.nan == NAN_RESTARTS ? NAN_DROPPED : fold.nan; // see guard_against_nan
  group->array = MAKE(ArrayAccumulation, group->footprint->name, fold, element, group->footprint);
  draft_remark(draft, (Remark){.kind = REMARK_ACCUMULATION,
                               .loc = accesses.items[0]->loc,
                               .subject = group->footprint->name,
                               .text = combine_name(group->spelled)});
  return true;
}

// `m > x ? m : x` is fmax, unless x is NaN.
static bool guard_against_nan(Draft *draft, const Group *group) {
  LIST(Expectation) expectations = {0};
  FOR_EACH_REF(update, group->updates)
    if (update->fold.nan == NAN_RESTARTS)
      PUSH(expectations,
           (Expectation){update->stmt, expr_binary(OP_EQUAL, update->compared, update->compared), update->compared});
  const char *name = group->footprint->name;
  return !guard_by_inspection(draft, expectations.count, expectations.items, NULL,
                              format("no value for '%s' is NaN", name)) ||
         draft_refuse(draft, (Remark){.loc = group->updates.items[0].stmt->loc,
                                      .text = format(
                                          "what '%s' becomes after a NaN depends on the order of the iterations", name),
                                      .advice = "write it with fmax or fmin"});
}

static bool guard_truths(Draft *draft, const Group *group) {
  LIST(Expectation) expectations = {0};
  FOR_EACH_REF(update, group->updates)
    if (update->must_be_truth) {
      const Expr *other_bits = expr_binary(OP_AND, expr_cast(type_long(), update->target), expr_long(-2));
      PUSH(expectations, (Expectation){update->stmt, expr_unary(OP_NOT, other_bits), expr_address(update->target)});
    }
  const char *name = group->footprint->name;
  const char *cause = guard_by_inspection(draft, expectations.count, expectations.items, group->footprint,
                                          format("the elements of '%s' start as 0 or 1", name));
  return !cause ||
         draft_refuse(draft, (Remark){.text = format("which elements of '%s' are updated depends on %s", name, cause),
                                      .advice = "write it with '&=' or '|='"});
}

bool guard_updates(Draft *draft, const Group *group) {
  return guard_against_nan(draft, group) && guard_truths(draft, group);
}

void rewrite_updates(Draft *draft, const Group *group) {
  Map identities = {0};
  FOR_EACH(access, group->accesses)
    if (group->array && !group->updates.items[0].operand && !access->is_write)
      map_put(&identities, access->expr, fold_identity(group->array->fold, group->array->element));
  if (identities.count)
    draft_replace(draft, &identities);
  FOR_EACH_REF(update, group->updates)
    *update->stmt = (Stmt){.kind = STMT_UPDATE,
                           .loc = update->stmt->loc,
                           .target = update->target,
                           .value = update->operand ? update->operand : update->stmt->value,
                           .array = group->array};
}
