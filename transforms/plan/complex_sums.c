// transforms/plan/complex_sums.c: sums of complex numbers in a struct. An accumulated array has whole elements from its
// base on, but a complex number is aligned only like its parts. So such a sum becomes two real ones.
#include "transforms/plan/memory.h"

static bool needs_parts(const Draft *draft, Access *store, Update *update) {
  if (!store->is_write || !store->expr || store->is_argument || store->expr->type->kind != TYPE_COMPLEX ||
      store->reach.ownership != MEMORY_SHARED || !match_update(store->stmt, update) || update->fold.op != COMBINE_ADD)
    return false;
  const Type *type = store->expr->type;
  return !are_whole_elements(draft, ACCESSES(store), type) &&
         are_whole_elements(draft, ACCESSES(store), type->element) &&
         dependence_across(draft->facts, draft->facts->loop, store, store).kind != DEPENDENCE_NONE;
}

static Stmt *sum_by_parts(const Update *update) {
  const Type *type = update->target->type;
  Stmt *code = stmt_block();
  Var *term = block_define(code, "term", expr_cast(type, update->operand));
  Var *parts = block_define(code, "parts", expr_cast(type_pointer(type->element), expr_address(update->target)));
  for (int i = 0; i < 2; i++) {
    const Expr *part = expr_at(expr_index(expr_var(parts), expr_long(i)), update->target->loc);
    const Expr *sum = expr_binary(OP_ADD, part, expr_unary(i ? OP_IMAGINARY : OP_REAL, expr_var(term)));
    block_add(code, stmt_at(stmt_assign(part, sum), update->stmt->loc));
  }
  return code;
}

bool split_complex_sums(Draft *draft) {
  if (draft->unit->settings.fp == FP_STRICT || draft->is_wavefront)
    return true;
  LIST(Update) updates = {0};
  FOR_EACH(access, draft->facts->accesses) {
    Update update;
    if (needs_parts(draft, access, &update))
      PUSH(updates, update);
  }
  FOR_EACH_REF(update, updates)
    *update->stmt = *sum_by_parts(update);
  if (updates.count)
    draft_simplify(draft);
  return true;
}
