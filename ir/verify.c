#include "ir/verify.h"

#include "ir/print.h"
#include "ir/walk.h"

typedef struct Verifier {
  const char *fault;
  bool checks_scope; // a user's function may name globals, and variables that unstructured code declared
  Vars in_scope;
  Stmts enclosing;
} Verifier;

static void require(Verifier *verifier, bool holds, const char *rule, const Expr *expr) {
  if (!holds && !verifier->fault)
    verifier->fault = expr ? format("%s: %s", rule, dump_expr(expr)) : rule;
}

static bool operands_agree(const Expr *expr) {
  const Type *left = operand(expr, 0)->type, *right = operand(expr, 1)->type;
  if (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE || expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT)
    return type_is_scalar(left) && type_is_scalar(right);
  return left == right || (left->kind == TYPE_COMPLEX && left->element == right) ||
         (right->kind == TYPE_COMPLEX && right->element == left);
}

static void verify_expr(Verifier *verifier, const Expr *expr) {
  if (!expr)
    return;
  FOR_EACH(inner, expr->operands)
    verify_expr(verifier, inner);
  if (expr->kind == EXPR_VAR && verifier->checks_scope)
    require(verifier, expr->var->initializer || CONTAINS(verifier->in_scope, expr->var), "a variable is not in scope",
            expr);
  if (expr->kind == EXPR_BINARY)
    require(verifier, operands_agree(expr), "operands differ in type", expr);
  if (expr->kind == EXPR_SELECT)
    require(verifier, operand(expr, 1)->type == operand(expr, 2)->type, "arms differ in type", expr);
  if (expr->kind == EXPR_INDEX)
    require(verifier, type_is_integer(operand(expr, 1)->type), "a subscript is no integer", expr);
  if (expr->kind == EXPR_ADDRESS)
    require(verifier, expr_is_lvalue(operand(expr, 0)), "the address of a value is taken", expr);
}

static void verify_stmt(Verifier *verifier, const Stmt *stmt, bool keeps_scope);

static void verify_children(Verifier *verifier, const Stmt *stmt) {
  FOR_EACH(child, stmt_children(stmt)) {
    require(verifier, stmt->kind == STMT_BLOCK || child->kind == STMT_BLOCK, "a part of a statement is no block", NULL);
    if (child == stmt->body)
      verify_expr(verifier, stmt->value);
    verify_stmt(verifier, child, child == stmt->init || child == stmt->test);
  }
}

static void verify_stmt(Verifier *verifier, const Stmt *stmt, bool keeps_scope) {
  if (!stmt)
    return;
  if (stmt->var)
    PUSH(verifier->in_scope, stmt->var);
  if (stmt->kind == STMT_DECLARE && stmt->value)
    require(verifier, stmt->var->type == stmt->value->type, "an initial value has another type", stmt->value);
  if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_UPDATE)
    require(verifier, stmt->target->type == stmt->value->type, "an assigned value has another type", stmt->value);
  if (stmt->target)
    require(verifier, expr_is_lvalue(stmt->target), "a value is assigned to", stmt->target);
  if (stmt->kind == STMT_EXIT)
    require(verifier, CONTAINS(verifier->enclosing, stmt->leaves), "an exit leaves something that it is not in", NULL);
  if (!stmt->body)
    FOR_EACH(expr, stmt_operands(stmt))
      verify_expr(verifier, expr);

  int outer_scope = verifier->in_scope.count;
  PUSH(verifier->enclosing, (Stmt *)stmt);
  verify_children(verifier, stmt);
  verifier->enclosing.count--;
  if (!keeps_scope)
    verifier->in_scope.count = outer_scope;
}

const char *verify_function(const Function *function) {
  Verifier verifier = {0};
  verify_stmt(&verifier, function->body, false);
  return verifier.fault;
}

static void verify_sweep(Verifier *verifier, const Sweep *sweep) {
  verify_expr(verifier, sweep->trips);
  FOR_EACH(accumulation, sweep->accumulations) {
    FOR_EACH(state, accumulation->state)
      PUSH(verifier->in_scope, state);
    int outer_scope = verifier->in_scope.count;
    FOR_EACH(incoming, accumulation->incoming)
      PUSH(verifier->in_scope, incoming);
    verify_stmt(verifier, accumulation->start, false);
    verify_stmt(verifier, accumulation->merge, false);
    verifier->in_scope.count = outer_scope;
  }
  verify_stmt(verifier, sweep->seed, false);
  int outer_scope = verifier->in_scope.count;
  if (sweep->index)
    PUSH(verifier->in_scope, sweep->index);
  verify_stmt(verifier, sweep->body, false);
  verifier->in_scope.count = outer_scope;
}

const char *verify_plan(const Plan *plan) {
  Verifier verifier = {.checks_scope = true};
  FOR_EACH_REF(capture, plan->captures)
    PUSH(verifier.in_scope, capture->var);
  FOR_EACH_REF(step, plan->steps) {
    verify_stmt(&verifier, step->code, true);
    verify_expr(&verifier, step->test);
    if (step->sweep)
      verify_sweep(&verifier, step->sweep);
  }
  if (plan->in_order)
    verify_sweep(&verifier, plan->in_order);
  return verifier.fault;
}
