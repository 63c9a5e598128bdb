// transforms/plan/anchors.c: accumulations through row pointers, as in `sum[label[i]][d] += x`. Their addresses are
// written as distances from one pointer, the anchor, so that they form an accumulated array with holes between its
// rows. A GPU could not copy that array, so there the updates keep their addresses, and form a group with no base.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

static bool is_own_slot(const Draft *draft, Term *slot) {
  Term *offset = pointer_slot(slot) ? term_difference(slot, pointer_origins(slot).items[0]) : slot;
  bool is_own = term_is_affine(offset) && CONTAINS(term_parts(offset), draft->facts->loop->counter);
  FOR_EACH(part, term_parts(offset))
    is_own &= part->depth == 0 || part->kind != TERM_REMAINDER;
  return is_own;
}

// Whether many iterations may well get the same row.
static bool is_in_shared_row(const Draft *draft, const Access *access) {
  Term *last = NULL;
  for (Term *slot = pointer_slot(access->address); slot; last = slot, slot = pointer_slot(slot))
    if (is_own_slot(draft, slot))
      return false;
  return last && pointer_reach(last, NULL).ownership == MEMORY_SHARED;
}

static Term *table_of(const Access *access) {
  bool is_slot = !access->is_write && access->expr && !access->is_argument && access->expr->type->kind == TYPE_POINTER;
  return is_slot ? NULL : pointer_table(access->address);
}

static bool is_element_of_row(const Access *access) {
  const Expr *place = access->expr;
  if (!place || access->is_argument || pointer_origins(access->address).count != 1)
    return false;
  bool is_aligned = place->type->size == place->type->align && place->type->size <= 8;
  for (; place->kind == EXPR_FIELD || (place->kind == EXPR_INDEX && operand(place, 0)->type->kind == TYPE_ARRAY);
       place = operand(place, 0))
    is_aligned &= operand(place, 0)->type->align >= access->expr->type->size &&
                  (place->kind == EXPR_INDEX ||
                   (!place->field->is_bit_field && place->field->offset % access->expr->type->size == 0));
  return is_aligned && place->kind == EXPR_INDEX;
}

// As a position is read beside the force that is updated.
static bool reads_another_member(const Draft *draft, const Term *table, const Access *access) {
  FOR_EACH(store, draft->facts->accesses)
    if (store->is_write && table_of(store) == table &&
        (access->is_write || members_may_alias(draft->unit, store->selection, access->selection)))
      return false;
  return true;
}

static Terms tables_of_shared_rows(const Draft *draft) {
  Terms tables = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (access->is_write && is_in_shared_row(draft, access) && !draft->is_wavefront)
      PUSH_UNIQUE(tables, table_of(access));
  return tables;
}

// The accesses to what is written of the table's rows; none unless they are updates that may be reordered.
static Accesses updates_of_rows(const Draft *draft, const Term *table) {
  Accesses accesses = {0};
  FOR_EACH(access, draft->facts->accesses) {
    if (table_of(access) != table || reads_another_member(draft, table, access))
      continue;
    if (!is_element_of_row(access))
      return (Accesses){0};
    PUSH(accesses, access);
  }
  bool minds_order = draft->unit->settings.fp == FP_STRICT && are_floating_updates(draft, accesses);
  return are_updates(draft, accesses) && !minds_order ? accesses : (Accesses){0};
}

static void anchor_table(Draft *draft, Term *table, Accesses accesses, Map *replacements) {
  const Expr *start = expr_cast(type_pointer(accesses.items[0]->expr->type), expr_var(table->var));
  Var *anchor = block_define(host_code(draft), format("%s_anchor", table->var->name), start);
  map_put(&draft->names, anchor, draft_name(draft, table->var));
  PUSH(draft->anchors, anchor);
  FOR_EACH(access, accesses) {
    const Expr *index = expr_binary(OP_DISTANCE, expr_address(access->expr), expr_var(anchor));
    map_put(replacements, access->expr, expr_at(expr_index(expr_var(anchor), index), access->expr->loc));
  }
}

bool anchor_updated_rows(Draft *draft) {
  Map replacements = {0};
  FOR_EACH(table, tables_of_shared_rows(draft)) {
    Accesses accesses = updates_of_rows(draft, table);
    if (accesses.count && draft_is_for_gpu(draft) && draft->unit->settings.fp == FP_REPRODUCIBLE &&
        are_floating_updates(draft, accesses))
      draft->plan->host_only =
          format("atomic updates of the rows of '%s' would not be reproducible", draft_name(draft, table->var));
    if (accesses.count && !draft_is_for_gpu(draft))
      anchor_table(draft, table, accesses, &replacements);
  }
  if (replacements.count) {
    draft_replace(draft, &replacements);
    draft_examine(draft);
  }
  return true;
}

static bool is_same_in_all_iterations(const LoopFacts *loop, const Access *access) {
  for (const Context *context = access->context; context != loop->inside && context; context = context->parent)
    if (context->condition && !context->is_assertion && term_varies_with(context->condition, loop))
      return false;
  return !term_varies_with(access->address, loop);
}

// Rows that every iteration writes are scratch, which only guards can make private.
bool doubt_shared_rows(Draft *draft) {
  FOR_EACH(access, draft->facts->accesses)
    if (draft_is_trusted(draft) && access->is_write && is_in_shared_row(draft, access) &&
        is_same_in_all_iterations(draft->facts->loop, access) && !updates_of_rows(draft, table_of(access)).count) {
      draft->is_distrusted = true;
      return false;
    }
  return true;
}

void group_updated_rows(Draft *draft) {
  FOR_EACH(table, draft_is_for_gpu(draft) ? tables_of_shared_rows(draft) : (Terms){0}) {
    Accesses accesses = updates_of_rows(draft, table);
    if (accesses.count && try_accumulating(draft, accesses))
      FOR_EACH(access, accesses)
        access->is_set_apart = access->is_write;
  }
}
