// transforms/normalize/dead_code.c: removes variables that nothing reads, and conditions that decide nothing.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

typedef struct Sweeper {
  Names names;
  Map needed;
  bool has_removed;
} Sweeper;

static bool note_needs(Stmt *stmt, void *context) {
  Sweeper *sweeper = context;
  const Var *own = stmt->kind == STMT_ASSIGN ? stmt_written_variable(stmt) : NULL;
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr))
      if (node->kind == EXPR_VAR && node->var != own)
        map_put(&sweeper->needed, node->var, node);
  return true;
}

static Stmt *unless_dead(Stmt *stmt, void *context) {
  Sweeper *sweeper = context;
  const Var *var = stmt_written_variable(stmt);
  bool is_dead = var && name_is_own(&sweeper->names, var) && !map_get(&sweeper->needed, var);
  is_dead |= stmt->kind == STMT_IF && block_is_empty(stmt->body) && block_is_empty(stmt->otherwise);
  is_dead |= stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR && expr_is_var(stmt->value, var);
  sweeper->has_removed |= is_dead;
  return is_dead ? NULL : stmt;
}

void remove_dead_code(Stmt *root) {
  Sweeper sweeper;
  do {
    sweeper = (Sweeper){.names = names_in(root)};
    walk_stmt(root, &(Walker){.before_stmt = note_needs, .context = &sweeper});
    walk_stmt(root, &(Walker){.after_stmt = unless_dead, .context = &sweeper});
  } while (sweeper.has_removed);
}
