// ir/uses.c: what code reads, writes and mentions; see ir/walk.h.
#include "ir/walk.h"

// Calls `visit` for each lvalue that evaluating `expr` reads; with `is_place`, `expr` itself is located but not read.
static void visit_reads(const Expr *expr, bool is_place, void (*visit)(const Expr *lvalue, void *context),
                        void *context) {
  for (int i = 0; i < expr->operands.count; i++) {
    const Expr *inner = operand(expr, i);
    bool selects_part = expr->kind == EXPR_FIELD || (expr->kind == EXPR_INDEX && inner->type->kind == TYPE_ARRAY);
    visit_reads(inner, expr->kind == EXPR_ADDRESS || selects_part, visit, context);
  }
  if (!is_place && expr_is_lvalue(expr))
    visit(expr, context);
}

static void collect_read(const Expr *lvalue, void *list) { PUSH(*(Exprs *)list, lvalue); }

Exprs expr_reads(const Expr *expr) {
  Exprs reads = {0};
  visit_reads(expr, false, collect_read, &reads);
  return reads;
}

Exprs stmt_own_reads(const Stmt *stmt) {
  Exprs reads = {0};
  if (stmt->value)
    visit_reads(stmt->value, false, collect_read, &reads);
  FOR_EACH(argument, stmt->arguments)
    visit_reads(argument, false, collect_read, &reads);
  if (stmt->target)
    visit_reads(stmt->target, stmt->kind != STMT_UPDATE, collect_read, &reads);
  return reads;
}

static void note_memory_read(const Expr *lvalue, void *found) {
  *(bool *)found |= lvalue->kind != EXPR_VAR || !type_is_scalar(lvalue->type);
}

bool expr_reads_memory(const Expr *expr) {
  bool found = false;
  visit_reads(expr, false, note_memory_read, &found);
  return found;
}

static bool is_risky_division(const Expr *expr) {
  if (expr->kind != EXPR_BINARY || (expr->op != OP_DIVIDE && expr->op != OP_REMAINDER) || !type_is_integer(expr->type))
    return false;
  const Expr *divisor = operand(expr, 1);
  return divisor->kind != EXPR_INT || expr_is_int(divisor, 0) || expr_is_int(divisor, -1);
}

bool expr_may_trap(const Expr *expr) {
  FOR_EACH(read, expr_reads(expr))
    for (const Expr *part = read; part->kind == EXPR_INDEX || part->kind == EXPR_FIELD; part = operand(part, 0))
      if (part->kind == EXPR_INDEX)
        return true;
  FOR_EACH(node, expr_nodes(expr))
    if (is_risky_division(node))
      return true;
  return false;
}

bool expr_mentions(const Expr *expr, const Var *var) {
  if (!expr)
    return false;
  FOR_EACH(inner, expr->operands)
    if (expr_mentions(inner, var))
      return true;
  return expr_is_var(expr, var);
}

bool expr_mentions_any(const Expr *expr, Vars vars) {
  FOR_EACH(var, vars)
    if (expr_mentions(expr, var))
      return true;
  return false;
}

static bool mentions(const Stmt *stmt, const void *var) {
  FOR_EACH(argument, stmt->arguments)
    if (expr_mentions(argument, var))
      return true;
  return stmt->var == var || expr_mentions(stmt->value, var) || expr_mentions(stmt->target, var);
}

static bool writes(const Stmt *stmt, const void *var) { return stmt_written_variable(stmt) == var; }

bool stmt_mentions(const Stmt *root, const Var *var) { return stmt_any(root, mentions, var); }
bool stmt_writes(const Stmt *root, const Var *var) { return stmt_any(root, writes, var); }

bool stmt_mentions_any(const Stmt *root, Vars vars) {
  FOR_EACH(var, vars)
    if (stmt_mentions(root, var))
      return true;
  return false;
}

int count_mentions(const Stmt *root, const Var *var) {
  int count = 0;
  FOR_EACH(node, stmt_nodes(root))
    count += expr_is_var(node, var);
  return count;
}

// Variables in order of first appearance.
typedef struct VarSet {
  Vars list;
  Map seen;
} VarSet;

static void add_variable(VarSet *set, Var *var) {
  if (!var || map_get(&set->seen, var))
    return;
  map_put(&set->seen, var, var);
  PUSH(set->list, var);
}

Vars stmt_declared_variables(const Stmt *root) {
  VarSet set = {0};
  FOR_EACH(stmt, stmt_descendants(root))
    add_variable(&set, stmt->var);
  return set.list;
}

Vars stmt_written_variables(const Stmt *root) {
  VarSet set = {0};
  FOR_EACH(stmt, stmt_descendants(root))
    add_variable(&set, stmt_written_variable(stmt));
  return set.list;
}

Vars stmt_free_variables(const Stmt *root) {
  VarSet set = {0};
  FOR_EACH(var, stmt_declared_variables(root))
    map_put(&set.seen, var, var);
  FOR_EACH(node, stmt_nodes(root))
    if (node->kind == EXPR_VAR)
      add_variable(&set, node->var);
  return set.list;
}

Vars stmt_addressed_variables(const Stmt *root) {
  VarSet set = {0};
  FOR_EACH(node, stmt_nodes(root))
    if (node->kind == EXPR_ADDRESS)
      add_variable(&set, lvalue_variable(operand(node, 0)));
  return set.list;
}
