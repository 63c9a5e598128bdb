// transforms/plan/tables.c: constant tables are printed beside the loop, where the C compiler and the GPU can see their
// values. That gives them other addresses, so a table whose address matters must be the user's own.
#include "analysis/addresses.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/draft.h"

static void add_tables(Draft *draft, Term *pointer) {
  if (pointer && term_is_pointer(pointer))
    FOR_EACH(origin, pointer_origins(pointer))
      if (origin->kind == TERM_OBJECT && origin->var && origin->var->initializer)
        PUSH_UNIQUE(draft->real_tables, origin->var);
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
  FOR_EACH_REF(telling, address_tellings(draft->facts))
    if (telling->kind != TELLS_IF_NULL)
      add_tables(draft, telling->origin);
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
