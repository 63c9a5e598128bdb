// transforms/plan/tables.c: constant tables are printed beside the loop, where the C compiler and the GPU can see their
// values. That gives them other addresses, so a table whose address matters must be the user's own.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

static void add_tables(Draft *draft, Term *pointer) {
  if (pointer && term_is_pointer(pointer))
    FOR_EACH(origin, pointer_origins(pointer))
      if (origin->kind == TERM_OBJECT && origin->var && origin->var->initializer)
        PUSH_UNIQUE(draft->real_tables, origin->var);
}

static void add_compared_tables(Draft *draft, const Expr *node) {
  bool is_compared = node->kind == EXPR_BINARY && (op_is_comparison(node->op) || node->op == OP_DISTANCE);
  Term *first = node->operands.count ? map_get(&draft->facts->values, operand(node, 0)) : NULL;
  Term *second = is_compared ? map_get(&draft->facts->values, operand(node, 1)) : NULL;
  if (node->kind == EXPR_CAST && node->type->kind == TYPE_INT)
    add_tables(draft, first);
  if (!first || !second || term_is(first, 0) || term_is(second, 0) ||
      (pointer_reach(first, NULL).ownership == MEMORY_OWN && pointer_reach(second, NULL).ownership == MEMORY_OWN))
    return;
  add_tables(draft, first);
  add_tables(draft, second);
}

bool find_real_tables(Draft *draft) {
  int known = draft->real_tables.count;
  FOR_EACH_REF(use, draft->facts->observations) {
    LibraryRole role = library_role(stmt_callee(use->stmt));
    if (role == LIBRARY_UNKNOWN || (use->stmt->target && use->stmt->target->type->kind == TYPE_POINTER))
      add_tables(draft, use->value);
  }
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    add_tables(draft, carried->next);
  FOR_EACH(node, stmt_nodes(draft->loop))
    add_compared_tables(draft, node);
  FOR_EACH(var, stmt_addressed_variables(draft->prologue))
    if (var->initializer)
      PUSH_UNIQUE(draft->real_tables, var);
  FOR_EACH(table, draft->real_tables)
    if (table->storage == STORAGE_STATIC_LOCAL && table->owner != draft->source->function)
      return draft_refuse(
          draft, (Remark){.text = format("the loop keeps or compares the address of '%s', which is static in a helper",
                                         table->name),
                          .advice = "move it to file scope"});
  return draft->real_tables.count == known;
}
