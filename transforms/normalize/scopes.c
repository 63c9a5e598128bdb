// transforms/normalize/scopes.c: gives loops their own copies of the variables that older C declares at the top.
#include "analysis/liveness.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

static Var *rename_in(Stmt *stmt, const Var *var) {
  Var *own = var_clone(var);
  stmt_substitute(stmt, var, expr_var(own));
  return own;
}

static void narrow_in_loop(const Stmt *scope, Stmt *loop, const Var *var) {
  Stmt *start = loop->init->statements.count ? LAST(loop->init->statements) : NULL;
  bool is_counter =
      start && start->kind == STMT_ASSIGN && expr_is_var(start->target, var) && loop->init->statements.count == 1;
  if (is_counter && !expr_mentions(start->value, var) && !outlives(scope, loop, var))
    *start = *stmt_at(stmt_declare(rename_in(loop, var), start->value), start->loc);
  else if (stmt_mentions(loop->body, var) && !reads_before_writing(loop->body, var) &&
           !outlives(scope, loop->body, var))
    block_insert(loop->body, 0, stmt_declare(rename_in(loop->body, var), NULL));
}

static void narrow_in_block(Stmt *block, const Names *names) {
  for (int i = 0; i < block->statements.count; i++) {
    const Var *var = block->statements.items[i]->kind == STMT_DECLARE ? block->statements.items[i]->var : NULL;
    if (!var || !name_is_own(names, var) || !type_is_scalar(var->type))
      continue;
    for (int k = i + 1; k < block->statements.count; k++)
      if (stmt_writes(block->statements.items[k], var))
        FOR_EACH(loop, stmt_descendants(block->statements.items[k]))
          if (loop->kind == STMT_LOOP && stmt_writes(loop, var))
            narrow_in_loop(block, loop, var);
  }
}

static void narrow_within(Stmt *stmt, Names *names) {
  if (stmt->kind == STMT_BLOCK && stmt_has_kind(stmt, STMT_LOOP))
    narrow_in_block(stmt, names);
  FOR_EACH(child, stmt_children(stmt))
    if (child != stmt->init && child != stmt->test)
      narrow_within(child, names);
}

void narrow_scopes(Stmt *root) {
  Names names = names_in(root);
  narrow_within(root, &names);
}
