#include "transforms/plan/find_sentinel.h"

#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/recurrences.h"
#include "transforms/plan/sweeps.h"

// ---- The test

static Exprs conditions_in(const Stmt *body) {
  Exprs conditions = {0};
  FOR_EACH(stmt, stmt_descendants(body))
    if (stmt->kind == STMT_IF)
      PUSH(conditions, stmt->value);
  FOR_EACH(node, stmt_nodes(body)) {
    bool is_binary = node->kind == EXPR_BINARY;
    if (is_binary && op_is_comparison(node->op))
      PUSH(conditions, node);
    if (node->kind == EXPR_SELECT || (node->kind == EXPR_UNARY && node->op == OP_NOT))
      PUSH(conditions, operand(node, 0));
    if (is_binary && (node->op == OP_AND_THEN || node->op == OP_OR_ELSE))
      FOR_EACH(side, node->operands)
        PUSH(conditions, side);
  }
  return conditions;
}

Term *sentinel_truth_of(const Sentinel *sentinel, const Expr *condition) {
  Term *value = map_get(&sentinel->draft->facts->values, condition);
  return value ? term_truth(value) : draft_constant(sentinel->draft, 0);
}

static bool find_test(Sentinel *sentinel) {
  FOR_EACH(condition, conditions_in(sentinel->draft->loop->body)) {
    Term *truth = sentinel_truth_of(sentinel, condition), *test = truth->kind == TERM_NOT ? term_not(truth) : truth;
    if (test->kind != TERM_COMPARE || (sentinel->test && test != sentinel->test))
      continue;
    Term *asked = term_operand(test, 0);
    if (asked->kind != TERM_INCOMING || asked->var != sentinel->carried->var || term_operand(test, 1)->depth > 0 ||
        !expr_mentions(condition, asked->var))
      continue;
    sentinel->test = test;
    PUSH(sentinel->askers, condition);
  }
  return sentinel->test != NULL;
}

Term *sentinel_is_none_with(const Sentinel *sentinel, Term *value) {
  return term_replace(sentinel->is_none, term_operand(sentinel->test, 0), value);
}

// A count that starts at zero or above stays there.
static bool is_never_none_again(Sentinel *sentinel) {
  Draft *draft = sentinel->draft;
  const Var *var = sentinel->carried->var;
  Term *zero = draft_constant(draft, 0);
  sentinel->start = draft_constant(draft, 1);
  FOR_EACH_REF(assignment, draft->facts->assignments) {
    if (assignment->var != var)
      continue;
    const Context *context = assignment->context;
    Term *value = assignment->value, *exact = var->type->size == 8 ? term_unwrapped(value, var->type) : value;
    if (var->type->kind == TYPE_INT && term_is(term_difference(exact, assignment->old_value), 1)) {
      value = exact;
      context = MAKE(Context, context, .condition = term_compare(OP_GREATER_EQUAL, assignment->old_value, zero));
      sentinel->start = term_compare(OP_GREATER_EQUAL, sentinel->carried->first, zero);
    }
    if (!term_is_integer(value) ||
        !affine_implies(&draft->scene, context, term_not(sentinel_is_none_with(sentinel, value))))
      return false;
  }
  return true;
}

// Without a proof, the sentinel is taken to be what the test finds equal or less.
static void choose_side(Sentinel *sentinel) {
  Op op = sentinel->test->op;
  Term *likely = op == OP_EQUAL || op == OP_LESS || op == OP_LESS_EQUAL ? sentinel->test : term_not(sentinel->test);
  FOR_EACH(side, TERMS(term_not(likely), likely)) {
    sentinel->is_none = side;
    if ((sentinel->is_proved = is_never_none_again(sentinel)))
      return;
  }
}

// ---- The region

static bool is_involved(const Stmt *stmt, const void *key) {
  const Sentinel *sentinel = key;
  FOR_EACH(root, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(root))
      if (CONTAINS(sentinel->askers, node))
        return true;
  return stmt_written_variable(stmt) == sentinel->carried->var;
}

// The shortest run of statements that holds all tests and assignments of the variable.
static void find_region(Sentinel *sentinel, Stmt *block) {
  int first = -1, last = -1;
  for (int i = 0; i < block->statements.count; i++)
    if (stmt_any(block->statements.items[i], is_involved, sentinel)) {
      first = first < 0 ? i : first;
      last = i;
    }
  Stmt *only = block->statements.items[first];
  Stmts inside = {0};
  FOR_EACH(child, only->kind == STMT_BLOCK ? BLOCK(only)->statements : stmt_children(only))
    if (stmt_any(child, is_involved, sentinel))
      PUSH(inside, child);
  if (first == last && !is_involved(only, sentinel) && inside.count == 1) {
    find_region(sentinel, inside.items[0]);
    return;
  }
  sentinel->block = block;
  sentinel->position = first;
  sentinel->region = block_of(last - first + 1, block->statements.items + first);
}

bool draft_carries(const Draft *draft, const Var *var) {
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (carried->var == var)
      return carried->incoming && !map_get(&draft->arrivals, var);
  return false;
}

static bool only_sets_variables(const Sentinel *sentinel) {
  const Stmt *region = sentinel->region;
  FOR_EACH(stmt, stmt_descendants(region))
    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_IF && stmt->kind != STMT_DECLARE &&
        (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_VAR))
      return false;
  Vars own = stmt_declared_variables(region);
  FOR_EACH(var, stmt_written_variables(region))
    if (CONTAINS(own, var) ? count_mentions(region, var) != count_mentions(sentinel->draft->loop, var)
                           : !draft_carries(sentinel->draft, var))
      return false;
  return true;
}

static bool depends_on_test(const Sentinel *sentinel, const Assignment *assignment) {
  for (const Context *context = assignment->context; context; context = context->parent)
    if (context->condition && CONTAINS(term_parts(context->condition), sentinel->test))
      return true;
  return CONTAINS(term_parts(assignment->value), sentinel->test);
}

static bool find_affected(Sentinel *sentinel) {
  Draft *draft = sentinel->draft;
  FOR_EACH_REF(assignment, draft->facts->assignments)
    if (stmt_contains(sentinel->region, assignment->stmt) && draft_carries(draft, assignment->var) &&
        depends_on_test(sentinel, assignment))
      PUSH_UNIQUE(sentinel->affected, assignment->var);
  FOR_EACH_REF(assignment, draft->facts->assignments)
    if (CONTAINS(sentinel->affected, assignment->var) && !stmt_contains(sentinel->region, assignment->stmt))
      return false;
  return sentinel->affected.count > 0;
}

static bool has_conflict(Roles roles, Vars vars) {
  FOR_EACH(var, vars)
    if (role_of_variable(roles, var)->kind == CARRIED_CONFLICT)
      return true;
  return false;
}

bool find_sentinel(Sentinel *sentinel, const Var *var) {
  Draft *draft = sentinel->draft;
  Roles roles = classify_carried(draft->facts, draft->facts->loop);
  if (!draft_carries(draft, var) || stmt_mentions(BLOCK(draft->loop->test, draft->loop->step), var))
    return false;
  sentinel->carried = role_of_variable(roles, var)->carried;
  if (!find_test(sentinel))
    return false;
  find_region(sentinel, draft->loop->body);
  if (!only_sets_variables(sentinel) || !find_affected(sentinel) || !has_conflict(roles, sentinel->affected))
    return false;
  choose_side(sentinel);
  return true;
}
