// transforms/normalize/flatten.c: control flow with as few blocks and exits as it can have.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

// `ends` are the statements whose end is reached when the block's is.
static void flatten_block(Stmt *block, Stmts ends);

static bool runs_to_an_end(const Stmt *stmt, Stmts ends) {
  if (stmt->kind == STMT_BLOCK)
    return stmt->statements.count && !stmt_is_left(stmt) && runs_to_an_end(LAST(stmt->statements), ends);
  if (stmt->kind == STMT_IF)
    return runs_to_an_end(stmt->body, ends) && runs_to_an_end(stmt->otherwise, ends);
  return stmt->kind == STMT_EXIT && CONTAINS(ends, stmt->leaves);
}

// `if (c) continue; rest` is `if (c) continue; else rest`.
static bool absorb_rest(Stmt *branch, const Stmt *block, int position, Stmts ends) {
  Stmt **goes_on = runs_to_an_end(branch->body, ends)        ? &branch->otherwise
                   : runs_to_an_end(branch->otherwise, ends) ? &branch->body
                                                             : NULL;
  if (!goes_on)
    return false;
  *goes_on = BLOCK(*goes_on);
  for (int i = position + 1; i < block->statements.count; i++)
    block_add(*goes_on, block->statements.items[i]);
  return true;
}

static const Expr *negation(const Expr *test) {
  return test->kind == EXPR_UNARY && test->op == OP_NOT ? operand(test, 0) : expr_unary(OP_NOT, test);
}

static void flatten_branch(Stmt *branch, Stmts ends) {
  flatten_block(branch->body, ends);
  flatten_block(branch->otherwise, ends);
  if (!block_is_empty(branch->body) || block_is_empty(branch->otherwise))
    return;
  branch->value = negation(branch->value);
  branch->body = branch->otherwise;
  branch->otherwise = stmt_block();
}

static bool can_swap(const Stmt *first, const Stmt *second) {
  const Var *var = stmt_written_variable(first);
  bool is_constant = first->kind != STMT_CALL && first->value && first->value->kind == EXPR_INT;
  return is_constant && var && var->storage == STORAGE_LOCAL && !var->is_address_taken && !stmt_mentions(second, var);
}

// Leaves in the loop's `init` only what sets its counter, as far as order allows.
static void move_init_out(Stmt *into, Stmt *loop) {
  Stmt *held = NULL;
  FOR_EACH(stmt, loop->init->statements) {
    const Var *var = held ? stmt_written_variable(held) : NULL;
    bool is_counter = var && expr_mentions(loop->value, var) && stmt_writes(loop->step, var);
    if (is_counter && can_swap(held, stmt)) {
      block_add(into, stmt);
      continue;
    }
    if (held)
      block_add(into, held);
    held = stmt;
  }
  loop->init->statements = BLOCK(held)->statements;
}

static void flatten_block(Stmt *block, Stmts ends) {
  ends = LIST_COPY(ends);
  PUSH(ends, block);
  Stmt *flat = stmt_block();
  for (int i = 0; i < block->statements.count; i++) {
    Stmt *stmt = block->statements.items[i];
    if (stmt->kind == STMT_IF && stmt->value->kind == EXPR_INT)
      stmt = stmt->value->bits ? stmt->body : stmt->otherwise;
    bool is_last = i == block->statements.count - 1 || stmt->kind == STMT_EXIT ||
                   (stmt->kind == STMT_IF && absorb_rest(stmt, block, i, ends));
    Stmts own_ends = is_last ? ends : (Stmts){0};
    if (stmt->kind == STMT_IF)
      flatten_branch(stmt, own_ends);
    else if (stmt->kind == STMT_BLOCK)
      flatten_block(stmt, own_ends);
    else
      FOR_EACH(child, stmt_children(stmt))
        flatten_block(child, (Stmts){0});
    if (stmt->kind == STMT_LOOP && !stmt_may_escape(stmt->init))
      move_init_out(flat, stmt);
    if (stmt->kind == STMT_BLOCK && !stmt_is_left(stmt))
      block_add_all(flat, stmt);
    else if (stmt->kind != STMT_EXIT || !CONTAINS(ends, stmt->leaves))
      block_add(flat, stmt);
    if (is_last)
      break;
  }
  block->statements = flat->statements;
}

void flatten(Stmt *root) { flatten_block(root, (Stmts){0}); }
