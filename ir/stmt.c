#include "ir/stmt.h"

Stmt *stmt_block(void) { return MAKE(Stmt, .kind = STMT_BLOCK); }

Stmt *stmt_new(StmtKind kind, Loc loc) {
  Stmt *stmt = MAKE(Stmt, .kind = kind, .loc = loc);
  if (kind == STMT_IF || kind == STMT_LOOP || kind == STMT_OPAQUE || kind == STMT_TRANSFER)
    stmt->body = stmt_block();
  if (kind == STMT_IF)
    stmt->otherwise = stmt_block();
  if (kind == STMT_LOOP) {
    stmt->init = stmt_block();
    stmt->test = stmt_block();
    stmt->step = stmt_block();
  }
  return stmt;
}

Stmt *stmt_declare(Var *var, const Expr *value) { return MAKE(Stmt, .kind = STMT_DECLARE, .var = var, .value = value); }

Stmt *stmt_assign(const Expr *target, const Expr *value) {
  return MAKE(Stmt, .kind = STMT_ASSIGN, .target = target, .value = value);
}

Stmt *stmt_set(Var *var, const Expr *value) { return stmt_assign(expr_var(var), expr_cast(var->type, value)); }

Stmt *stmt_call(const Expr *target, Function *function, Exprs arguments) {
  return MAKE(Stmt, .kind = STMT_CALL, .target = target, .value = expr_function(function), .arguments = arguments);
}

static Stmt *as_block(Stmt *stmt) { return stmt && stmt->kind == STMT_BLOCK ? stmt : BLOCK(stmt); }

Stmt *stmt_if(const Expr *test, Stmt *body, Stmt *otherwise) {
  return MAKE(Stmt, .kind = STMT_IF, .value = test, .body = as_block(body), .otherwise = as_block(otherwise));
}

Stmt *stmt_exit(Stmt *leaves) { return MAKE(Stmt, .kind = STMT_EXIT, .leaves = leaves); }

Stmt *stmt_counting_loop(Var *counter, const Expr *begin, const Expr *end, Stmt *body) {
  Stmt *loop = stmt_new(STMT_LOOP, (Loc){0});
  block_add(loop->init, stmt_declare(counter, expr_cast(counter->type, begin)));
  loop->value = expr_binary(OP_LESS, expr_var(counter), expr_cast(counter->type, end));
  block_add(loop->step, stmt_set(counter, expr_binary(OP_ADD, expr_var(counter), expr_int(counter->type, 1))));
  loop->body = as_block(body);
  return loop;
}

Stmt *stmt_at(Stmt *stmt, Loc loc) {
  stmt->loc = loc;
  return stmt;
}

void block_add(Stmt *block, Stmt *stmt) { PUSH(block->statements, stmt); }

void block_add_all(Stmt *block, const Stmt *other) {
  FOR_EACH(stmt, other->statements)
    block_add(block, stmt);
}

// Builds a new list, so that a FOR_EACH over the old one is not disturbed.
void block_insert(Stmt *block, int position, Stmt *stmt) {
  Stmts old = block->statements;
  block->statements = (Stmts){0};
  for (int i = 0; i <= old.count; i++)
    block_add(block, i == position ? stmt : old.items[i - (i > position)]);
}

Var *block_define(Stmt *block, const char *name, const Expr *value) {
  Var *var = var_new(name, value->type);
  block_add(block, stmt_declare(var, value));
  return var;
}

bool block_is_empty(const Stmt *block) { return !block || (block->kind == STMT_BLOCK && !block->statements.count); }

Stmt *block_of(int count, Stmt *const *statements) {
  Stmt *block = stmt_block();
  for (int i = 0; i < count; i++)
    if (statements[i])
      block_add(block, statements[i]);
  return block;
}

Function *stmt_callee(const Stmt *stmt) {
  return stmt->kind == STMT_CALL && stmt->value->kind == EXPR_FUNCTION ? stmt->value->function : NULL;
}

Var *stmt_written_variable(const Stmt *stmt) {
  if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ALLOCATE)
    return stmt->var;
  return stmt->target ? lvalue_variable(stmt->target) : NULL;
}
