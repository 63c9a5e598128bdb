#include "ir/walk.h"

const Expr *walk_expr(const Expr *expr, const Walker *walker) {
  if (!expr)
    return expr;
  const Expr *replacement = walker->before_expr ? walker->before_expr(expr, walker->context) : NULL;
  if (replacement)
    return replacement;
  Exprs operands = expr->operands;
  for (int i = 0; i < operands.count; i++) {
    const Expr *walked = walk_expr(operands.items[i], walker);
    if (walked == operands.items[i])
      continue;
    if (operands.items == expr->operands.items)
      operands = LIST_COPY(operands);
    operands.items[i] = walked;
  }
  if (operands.items != expr->operands.items)
    expr = expr_with_operands(expr, operands);
  return walker->after_expr ? walker->after_expr(expr, walker->context) : expr;
}

static void walk_operands(Stmt *stmt, const Walker *walker) {
  stmt->value = walk_expr(stmt->value, walker);
  for (int i = 0; i < stmt->arguments.count; i++)
    stmt->arguments.items[i] = walk_expr(stmt->arguments.items[i], walker);
  stmt->target = walk_expr(stmt->target, walker);
}

// Returns whether the statement was entered.
static bool walk_inside(Stmt *stmt, const Walker *walker);

static void walk_statements(Stmt *block, const Walker *walker) {
  if (!walker->after_stmt) {
    FOR_EACH(stmt, block->statements)
      walk_inside(stmt, walker);
    return;
  }
  Stmt *kept = &(Stmt){.kind = STMT_BLOCK};
  FOR_EACH(stmt, block->statements) {
    Stmt *result = walk_inside(stmt, walker) ? walker->after_stmt(stmt, walker->context) : stmt;
    if (result && result != stmt && result->kind == STMT_BLOCK && !stmt_is_left(result))
      block_add_all(kept, result);
    else if (result)
      block_add(kept, result);
  }
  block->statements = kept->statements;
}

static void walk_part(Stmt *block, const Walker *walker) {
  if (block)
    walk_inside(block, walker);
}

static bool walk_inside(Stmt *stmt, const Walker *walker) {
  if (walker->before_stmt && !walker->before_stmt(stmt, walker->context))
    return false;
  if (stmt->statements.count)
    walk_statements(stmt, walker);
  walk_part(stmt->init, walker);
  walk_part(stmt->test, walker);
  if (walker->before_expr || walker->after_expr)
    walk_operands(stmt, walker);
  walk_part(stmt->body, walker);
  walk_part(stmt->otherwise, walker);
  walk_part(stmt->step, walker);
  return true;
}

void walk_stmt(Stmt *root, const Walker *walker) { walk_part(root, walker); }

Stmts stmt_children(const Stmt *stmt) {
  if (stmt->kind == STMT_BLOCK)
    return stmt->statements;
  Stmt *const parts[] = {stmt->init, stmt->test, stmt->body, stmt->otherwise, stmt->step};
  Stmts children = {0};
  for (int i = 0; i < COUNT_OF(parts); i++)
    if (parts[i])
      PUSH(children, parts[i]);
  return children;
}

static bool collect_stmt(Stmt *stmt, void *list) {
  PUSH(*(Stmts *)list, stmt);
  return true;
}

Stmts stmt_descendants(const Stmt *root) {
  Stmts all = {0};
  walk_stmt((Stmt *)root, &(Walker){.before_stmt = collect_stmt, .context = &all});
  return all;
}

Exprs stmt_operands(const Stmt *stmt) {
  Exprs operands = {0};
  if (stmt->value)
    PUSH(operands, stmt->value);
  FOR_EACH(argument, stmt->arguments)
    PUSH(operands, argument);
  if (stmt->target)
    PUSH(operands, stmt->target);
  return operands;
}

static const Expr *collect_expr(const Expr *expr, void *list) {
  PUSH(*(Exprs *)list, expr);
  return NULL;
}

Exprs expr_nodes(const Expr *expr) {
  Exprs nodes = {0};
  walk_expr(expr, &(Walker){.before_expr = collect_expr, .context = &nodes});
  return nodes;
}

Exprs stmt_nodes(const Stmt *root) {
  Exprs nodes = {0};
  walk_stmt((Stmt *)root, &(Walker){.before_expr = collect_expr, .context = &nodes});
  return nodes;
}

// A search that allocates nothing, since passes ask these questions often.
typedef struct Search {
  bool (*matches_stmt)(const Stmt *stmt, const void *key);
  const void *key;
  bool found;
} Search;

static bool search_stmt(Stmt *stmt, void *context) {
  Search *search = context;
  search->found = search->found || search->matches_stmt(stmt, search->key);
  return !search->found;
}

bool stmt_any(const Stmt *root, bool (*matches)(const Stmt *stmt, const void *key), const void *key) {
  Search search = {matches, key, false};
  walk_stmt((Stmt *)root, &(Walker){.before_stmt = search_stmt, .context = &search});
  return search.found;
}

static bool is_same(const Stmt *stmt, const void *other) { return stmt == other; }
static bool has_kind(const Stmt *stmt, const void *kind) { return stmt->kind == *(const StmtKind *)kind; }
static bool leaves(const Stmt *stmt, const void *target) { return stmt->kind == STMT_EXIT && stmt->leaves == target; }

static bool escapes(const Stmt *stmt, const void *root) {
  return stmt->kind == STMT_RETURN || (stmt->kind == STMT_EXIT && !stmt_contains(root, stmt->leaves));
}

bool stmt_contains(const Stmt *root, const Stmt *stmt) { return stmt_any(root, is_same, stmt); }
bool stmt_has_kind(const Stmt *root, StmtKind kind) { return stmt_any(root, has_kind, &kind); }
bool stmt_is_left(const Stmt *stmt) { return stmt_any(stmt, leaves, stmt); }
bool stmt_may_escape(const Stmt *stmt) { return stmt_any(stmt, escapes, stmt); }

static bool count_stmt(Stmt *stmt, void *count) {
  (void)stmt;
  ++*(int *)count;
  return true;
}

static const Expr *count_expr(const Expr *expr, void *count) {
  ++*(int *)count;
  return expr;
}

int stmt_size(const Stmt *root) {
  int count = 0;
  walk_stmt((Stmt *)root, &(Walker){.before_stmt = count_stmt, .after_expr = count_expr, .context = &count});
  return count;
}

Stmts stmt_innermost_loops(const Stmt *root) {
  Stmts loops = {0};
  FOR_EACH(stmt, stmt_descendants(root))
    if (stmt->kind == STMT_LOOP && !stmt_has_kind(stmt->body, STMT_LOOP))
      PUSH(loops, stmt);
  return loops;
}

int stmt_loop_depth(const Stmt *root) {
  int deepest = 0;
  FOR_EACH(child, stmt_children(root)) {
    int depth = stmt_loop_depth(child);
    deepest = depth > deepest ? depth : deepest;
  }
  return deepest + (root->kind == STMT_LOOP);
}

typedef struct Substitution {
  const Var *var;
  const Expr *value;
} Substitution;

static const Expr *replace_var(const Expr *expr, void *context) {
  const Substitution *substitution = context;
  if (!expr_is_var(expr, substitution->var))
    return NULL;
  return expr->loc.file && !substitution->value->loc.file ? expr_at(substitution->value, expr->loc)
                                                          : substitution->value;
}

const Expr *expr_substitute(const Expr *expr, const Var *var, const Expr *value) {
  return walk_expr(expr, &(Walker){.before_expr = replace_var, .context = &(Substitution){var, value}});
}

void stmt_substitute(Stmt *root, const Var *var, const Expr *value) {
  walk_stmt(root, &(Walker){.before_expr = replace_var, .context = &(Substitution){var, value}});
}

static const Expr *replace_equal(const Expr *expr, void *context) {
  const Expr *const *pair = (const Expr *const *)context;
  return expr_equal(expr, pair[0]) ? expr_at(pair[1], expr->loc) : NULL;
}

const Expr *expr_replace(const Expr *expr, const Expr *old, const Expr *replacement) {
  return walk_expr(expr,
                   &(Walker){.before_expr = replace_equal, .context = (void *)(const Expr *[]){old, replacement}});
}

void stmt_replace(Stmt *root, const Expr *old, const Expr *replacement) {
  walk_stmt(root, &(Walker){.before_expr = replace_equal, .context = (void *)(const Expr *[]){old, replacement}});
}

Exprs expr_conjuncts(const Expr *test) {
  if (test->kind != EXPR_BINARY || test->op != OP_AND_THEN)
    return EXPRS(test);
  Exprs all = expr_conjuncts(operand(test, 0));
  FOR_EACH(conjunct, expr_conjuncts(operand(test, 1)))
    PUSH(all, conjunct);
  return all;
}
