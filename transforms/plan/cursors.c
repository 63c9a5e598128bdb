// transforms/plan/cursors.c: a pointer that moves unevenly, as in `if (keep) *out++ = x`, becomes an index from where
// it starts. The index can then be a sum, a scan or a filter's count.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/recurrences.h"

typedef struct Cursor {
  Var *pointer, *index;
} Cursor;

static const Expr *at_index(const Expr *expr, void *context) {
  const Cursor *cursor = context;
  return expr_is_var(expr, cursor->pointer) ? expr_address(expr_index(expr, expr_var(cursor->index))) : NULL;
}

static Stmt *set_index(Stmt *stmt, void *context) {
  const Cursor *cursor = context;
  if (!stmt->target || stmt->target->kind != EXPR_ADDRESS)
    return stmt;
  return stmt_at(stmt_set(cursor->index, expr_binary(OP_DISTANCE, stmt->value, expr_var(cursor->pointer))), stmt->loc);
}

bool moves_by_elements(const Draft *draft, const Role *role) {
  const Var *pointer = role->carried->var;
  int64_t size = pointer->type->kind == TYPE_POINTER ? pointer->type->element->size : 0;
  if (role->kind != CARRIED_CONFLICT || !size || draft_is_fused(draft) || map_get(&draft->arrivals, pointer) ||
      stmt_mentions(draft->loop->test, pointer))
    return false;
  FOR_EACH_REF(step, draft->facts->assignments) {
    if (step->var != pointer)
      continue;
    FOR_EACH_REF(monomial, polynomial_of(term_subtract(step->value, step->old_value), NULL))
      if (step->stmt->kind != STMT_ASSIGN || monomial->coefficient % size ||
          (monomial->factors.count && term_is_pointer(monomial->factors.items[0])))
        return false;
  }
  return true;
}

bool index_moving_pointers(Draft *draft) {
  bool has_changed = false;
  FOR_EACH_REF(role, classify_carried(draft->facts, draft->facts->loop)) {
    if (!moves_by_elements(draft, role))
      continue;
    Cursor cursor = {role->carried->var,
                     draft_variable(draft, format("%s_index", role->carried->var->name), type_long())};
    cursor.index->is_temporary = false;
    map_put(&draft->names, cursor.index, draft_name(draft, cursor.pointer));
    walk_stmt(draft->loop, &(Walker){.before_expr = at_index, .after_stmt = set_index, .context = &cursor});
    block_insert(draft->finish, 0, stmt_set(cursor.pointer, at_index(expr_var(cursor.pointer), &cursor)));
    has_changed = true;
  }
  if (has_changed)
    draft_simplify(draft);
  return true;
}
