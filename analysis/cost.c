#include "analysis/cost.h"

#include "ir/walk.h"

enum { DIVISION_COST = 6, MATH_COST = 20, CALL_COST = 100, GUESSED_TRIPS = 16 };

static double node_cost(const Expr *node) {
  if (node->kind == EXPR_CALL)
    return MATH_COST;
  if (node->kind == EXPR_BINARY)
    return node->op == OP_DIVIDE || node->op == OP_REMAINDER ? DIVISION_COST : 0.3;
  return node->kind == EXPR_INDEX ? 0.5 : 0;
}

static const Expr *real(double value) { return expr_float(type_float(8), value); }

// Half way through the loops around it. NULL if that depends on data.
static Term *typical_trips(const LoopFacts *loop) {
  Term *trips = loop->trips;
  for (const LoopFacts *outer = loop->parent; outer && trips && trips->depth > 0; outer = outer->parent) {
    Term *middle = outer->trips ? term_binary(TERM_FLOOR_DIVIDE, outer->trips, term_constant(trips->table, 2)) : NULL;
    trips = middle ? term_replace(trips, outer->counter, middle) : trips;
  }
  return trips && trips->depth == 0 ? trips : NULL;
}

static const Expr *mean_trips(const Facts *facts, TermWriter *writer, const Stmt *stmt) {
  FOR_EACH(loop, facts->inner_loops) {
    Term *typical = loop->stmt == stmt ? typical_trips(loop) : NULL;
    if (!typical)
      continue;
    const Expr *trips = expr_cast(
        type_float(8), term_expr_clamped(writer, term_binary(TERM_MAX, typical, term_constant(typical->table, 0))));
    return loop_is_exact(loop) ? trips : expr_binary(OP_MULTIPLY, trips, real(0.5));
  }
  return real(GUESSED_TRIPS);
}

typedef struct Cost {
  double fixed;
  const Expr *of_loops;
} Cost;

static const Expr *total(Cost cost) {
  return cost.of_loops ? expr_binary(OP_ADD, real(cost.fixed), cost.of_loops) : real(cost.fixed);
}

static void add_cost(const Facts *facts, TermWriter *writer, const Stmt *stmt, Cost *cost) {
  Cost repeated = {.fixed = 0.5}, *own = stmt->kind == STMT_LOOP ? &repeated : cost;
  own->fixed += stmt->kind == STMT_CALL ? CALL_COST : 0;
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr))
      own->fixed += node_cost(node);
  FOR_EACH(child, stmt_children(stmt))
    add_cost(facts, writer, child, own);
  own->fixed = (double)(int64_t)(8 * own->fixed + 0.5) / 8;
  if (stmt->kind != STMT_LOOP)
    return;
  const Expr *all = expr_binary(OP_MULTIPLY, mean_trips(facts, writer, stmt), total(repeated));
  cost->of_loops = cost->of_loops ? expr_binary(OP_ADD, cost->of_loops, all) : all;
}

const Expr *iteration_cost(const Facts *facts, TermWriter *writer) {
  Cost cost = {.fixed = 0.5};
  add_cost(facts, writer, facts->loop->stmt->body, &cost);
  return total(cost);
}

static bool is_decided_by_iteration(const Context *context) {
  for (; context && context != context_loop(context)->inside; context = context->parent)
    if (context->condition && !context->is_assertion && context->condition->depth > 0)
      return true;
  return false;
}

bool iterations_are_uneven(const Facts *facts) {
  FOR_EACH(loop, facts->inner_loops)
    if (!loop_is_exact(loop) || CONTAINS(term_parts(loop->trips), facts->loop->counter) ||
        !term_is_predictable(loop->trips) || is_decided_by_iteration(loop->outside))
      return true;
  return stmt_has_kind(facts->loop->stmt, STMT_CALL) && !facts->doomed.count;
}
