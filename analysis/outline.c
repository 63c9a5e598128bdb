#include "analysis/outline.h"

#include "ir/walk.h"

typedef struct Outline {
  Map parents;
  Vars declared;
} Outline;

static const Outline *outline_of(const Function *function) {
  if (function->outline)
    return function->outline;
  Outline *outline = MAKE(Outline, .declared = stmt_declared_variables(function->body));
  FOR_EACH(parent, stmt_descendants(function->body))
    FOR_EACH(child, stmt_children(parent))
      map_put(&outline->parents, child, parent);
  return ((Function *)function)->outline = outline;
}

const Stmt *enclosing_statement(const Function *function, const Stmt *stmt) {
  return map_get(&outline_of(function)->parents, stmt);
}

Vars declared_variables(const Function *function) { return outline_of(function)->declared; }
