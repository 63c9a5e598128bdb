// transforms/vector/wide.c: keeps a few values of eight bytes from halving the lanes of a whole loop; see widen.h.
#include "ir/walk.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/widen.h"

Attempt attempt_begin(Widener *widener) {
  Attempt attempt = {widener->out->statements.count, widener->cycles, widener->needs_wide_lanes};
  widener->needs_wide_lanes = false;
  return attempt;
}

bool attempt_was_too_wide(Widener *widener, Attempt attempt) {
  if (!widener->needs_wide_lanes || !widener->takes_wide_in_turn) {
    widener->needs_wide_lanes |= attempt.needed_wide_lanes;
    return false;
  }
  widener->out->statements.count = attempt.statements;
  widener->cycles = attempt.cycles;
  widener->needs_wide_lanes = attempt.needed_wide_lanes;
  return true;
}

bool is_taken_in_turn(const Widener *widener, const Type *scalar) {
  const Type *element = lane_type(scalar);
  return widener->takes_wide_in_turn && (element->kind == TYPE_INT || element->kind == TYPE_FLOAT) &&
         element->size == 8;
}

const Type *array_of_lanes(const Widener *widener, const Type *scalar) {
  return type_vector(lane_type(scalar), widener->gang.lanes);
}

typedef struct Turn {
  Part part;
  const Expr *lane;
} Turn;

static const Expr *variable_in_lane(const Expr *expr, void *context) {
  const Turn *turn = context;
  Widener *widener = turn->part.widener;
  if (expr->kind != EXPR_VAR)
    return NULL;
  if (shape_of_variable(widener->shapes, expr->var).kind != SHAPE_VARYING)
    return value_in_lane(turn->part, expr, turn->lane);
  return from_lane(expr_var(vectors_of(widener, expr->var)->of[turn->part.number]), turn->lane, expr->type);
}

static const Expr *in_lane(Part part, const Expr *expr, Var *lane) {
  return walk_expr(expr, &(Walker){.before_expr = variable_in_lane, .context = &(Turn){part, expr_var(lane)}});
}

const Expr *compute_in_turn(Part part, const Expr *expr) {
  Var *lane = var_new("lane", type_int());
  const Expr *results = hold(part.widener, "results", expr_zero(vector_type(part.widener, expr->type)));
  add_for_each_lane(part, lane, store_in_lane(results, expr_var(lane), in_lane(part, expr, lane)),
                    expr_cycles(expr) + 1);
  return results;
}

void assign_in_turn(Part part, const Expr *target, const Expr *value) {
  Var *lane = var_new("lane", type_int());
  const Expr *scalar = in_lane(part, value, lane);
  Stmt *assignment =
      target->kind == EXPR_VAR
          ? store_in_lane(expr_var(vectors_of(part.widener, target->var)->of[part.number]), expr_var(lane), scalar)
          : stmt_assign(in_lane(part, target, lane), scalar);
  add_for_each_lane(part, lane, assignment, expr_cycles(value) + 1);
}
