#include "transforms/vector/shapes.h"
#include "ir/fold.h"
#include "ir/plan.h"
#include "ir/walk.h"
#include "transforms/vector/liveness.h"

struct Shapes {
  const LaneBody *lanes;
  const Liveness *liveness;
  Vars written;
  Map variables; // Var to Shape
  Map divergent, blended;
  Stmts enclosing;
  bool has_changed;
};

static const Shape uniform = {SHAPE_UNIFORM, NULL}, varying = {SHAPE_VARYING, NULL};

static Shape linear(const Expr *stride) { return (Shape){SHAPE_LINEAR, stride}; }

Shape shape_of_variable(const Shapes *shapes, const Var *var) {
  const Shape *shape = map_get(&shapes->variables, var);
  return shape ? *shape : uniform;
}

bool is_divergent(const Shapes *shapes, const Stmt *stmt) { return map_get(&shapes->divergent, stmt); }

bool must_blend(const Shapes *shapes, const Stmt *assignment) { return map_get(&shapes->blended, assignment); }

// ---- Expressions

// A stride counts only modulo 2^64, as addresses do.
static const Expr *stride_binary(Op op, const Expr *left, const Expr *right) {
  bool is_trivial = left->kind == EXPR_INT && right->kind == EXPR_INT;
  return is_trivial || op != OP_MULTIPLY || expr_is_int(left, 1) || expr_is_int(right, 1)
             ? expr_binary(op, left, right)
             : wrapping_binary(op, left, right);
}

static Shape combined(Op op, Shape left, Shape right) {
  if (left.kind == SHAPE_VARYING || right.kind == SHAPE_VARYING)
    return varying;
  if (right.kind == SHAPE_UNIFORM)
    return left;
  return linear(stride_binary(op, left.kind == SHAPE_LINEAR ? left.stride : expr_long(0), right.stride));
}

static Shape scaled(const Shapes *shapes, Shape shape, const Expr *factor) {
  if (shape.kind != SHAPE_LINEAR)
    return shape;
  if (expr_reads_memory(factor) || expr_may_trap(factor) || expr_mentions_any(factor, shapes->written))
    return varying;
  return linear(stride_binary(OP_MULTIPLY, shape.stride, expr_cast(type_long(), factor)));
}

Shape shape_of_place(const Shapes *shapes, const Expr *lvalue) {
  if (lvalue->kind == EXPR_FIELD)
    return shape_of_place(shapes, operand(lvalue, 0));
  if (lvalue->kind == EXPR_VAR || lvalue->kind == EXPR_STRING)
    return uniform;
  if (lvalue->kind != EXPR_INDEX)
    return shape_of(shapes, lvalue).kind == SHAPE_UNIFORM ? uniform : varying;
  const Expr *base = operand(lvalue, 0);
  Shape start = base->type->kind == TYPE_ARRAY ? shape_of_place(shapes, base) : shape_of(shapes, base);
  Shape index = shape_of(shapes, operand(lvalue, 1));
  return combined(OP_ADD, start,
                  index.kind == SHAPE_LINEAR ? scaled(shapes, index, expr_long(lvalue->type->size)) : index);
}

// Where C defines no overflow, or wraps just as addresses do.
static bool cannot_wrap_early(const Shapes *shapes, const Type *type) {
  return type->kind == TYPE_INT &&
         (type->size == 8 || (type->size == 4 && type->is_signed && !shapes->lanes->signed_wraps));
}

static Shape shape_of_arithmetic(const Shapes *shapes, const Expr *expr, Shape left, Shape right) {
  const Expr *second = operand(expr, 1);
  if (!cannot_wrap_early(shapes, expr->type))
    return varying;
  if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
    return combined(expr->op, left, right);
  if (expr->op == OP_MULTIPLY && right.kind == SHAPE_UNIFORM)
    return scaled(shapes, left, second);
  if (expr->op == OP_MULTIPLY && left.kind == SHAPE_UNIFORM)
    return scaled(shapes, right, operand(expr, 0));
  if (expr->op == OP_SHIFT_LEFT && second->kind == EXPR_INT && second->bits < 31)
    return scaled(shapes, left, expr_long(1L << second->bits));
  return varying;
}

static bool keeps_linear(const Shapes *shapes, const Expr *cast) {
  const Type *to = cast->type;
  if (to->kind == TYPE_POINTER || (to->kind == TYPE_INT && to->size == 8))
    return true;
  FOR_EACH(known, shapes->lanes->lossless)
    if (expr_equal(cast, known))
      return true;
  return to->kind == TYPE_INT && to->size < 8 && type_holds(to, operand(cast, 0)->type);
}

Shape shape_of(const Shapes *shapes, const Expr *expr) {
  if (expr->kind == EXPR_VAR)
    return shape_of_variable(shapes, expr->var);
  if (expr->kind == EXPR_ADDRESS)
    return shape_of_place(shapes, operand(expr, 0));
  if (expr->kind == EXPR_INDEX || expr->kind == EXPR_FIELD)
    return shape_of_place(shapes, expr).kind == SHAPE_UNIFORM ? uniform : varying;

  Shape first[2] = {uniform, uniform};
  bool is_uniform = true;
  for (int k = 0; k < expr->operands.count; k++) {
    Shape shape = shape_of(shapes, operand(expr, k));
    is_uniform &= shape.kind == SHAPE_UNIFORM;
    if (k < 2)
      first[k] = shape;
  }
  if (is_uniform)
    return uniform;
  if (expr->kind == EXPR_BINARY)
    return shape_of_arithmetic(shapes, expr, first[0], first[1]);
  return expr->kind == EXPR_CAST && keeps_linear(shapes, expr) ? first[0] : varying;
}

// ---- Guesses

typedef enum Trend { TREND_FLAT, TREND_RISING, TREND_UNKNOWN } Trend;

static Trend greater(Trend a, Trend b) { return a > b ? a : b; }

static Trend trend_of(const Shapes *shapes, const Expr *expr, Vars open);

static Trend trend_of_variable(const Shapes *shapes, Var *var, Vars open) {
  if (CONTAINS(open, var) || open.count > 8)
    return CONTAINS(open, var) ? TREND_FLAT : TREND_UNKNOWN;
  Trend trend = CONTAINS(shapes->lanes->carried, var) ? TREND_UNKNOWN : TREND_FLAT;
  open = LIST_COPY(open);
  PUSH(open, var);
  FOR_EACH(stmt, stmt_descendants(shapes->lanes->body))
    if (trend != TREND_UNKNOWN && stmt_written_variable(stmt) == var && stmt->value)
      trend = greater(trend, stmt->kind == STMT_CALL ? TREND_UNKNOWN : trend_of(shapes, stmt->value, open));
  return trend;
}

static Trend trend_of(const Shapes *shapes, const Expr *expr, Vars open) {
  Shape shape = shape_of(shapes, expr);
  if (shape.kind != SHAPE_VARYING)
    return shape.kind == SHAPE_UNIFORM ? TREND_FLAT : expr_is_int(shape.stride, 1) ? TREND_RISING : TREND_UNKNOWN;
  if (expr->type->kind != TYPE_INT)
    return TREND_UNKNOWN;
  if (expr->kind == EXPR_VAR)
    return trend_of_variable(shapes, expr->var, open);
  if (expr->kind == EXPR_CAST)
    return trend_of(shapes, operand(expr, 0), open);
  if (expr->kind == EXPR_SELECT)
    return greater(trend_of(shapes, operand(expr, 1), open), trend_of(shapes, operand(expr, 2), open));
  if (expr->kind != EXPR_BINARY)
    return TREND_UNKNOWN;
  Trend left = trend_of(shapes, operand(expr, 0), open), right = trend_of(shapes, operand(expr, 1), open);
  if (expr->op == OP_ADD && left == TREND_FLAT)
    return right;
  bool follows_left = expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_REMAINDER || expr->op == OP_AND;
  return right == TREND_FLAT && (follows_left || left == TREND_FLAT) ? left : TREND_UNKNOWN;
}

bool is_mostly_consecutive(const Shapes *shapes, const Expr *expr) {
  return shape_of(shapes, expr).kind == SHAPE_VARYING && trend_of(shapes, expr, (Vars){0}) == TREND_RISING;
}

// ---- Statements. Facts only ever move towards varying and divergent, until none changes.

static void note(Shapes *shapes, Map *facts, const Stmt *stmt) {
  shapes->has_changed |= !map_get(facts, stmt);
  map_put(facts, stmt, stmt);
}

static void assign_shape(Shapes *shapes, const Var *var, Shape shape) {
  Shape *known = map_get(&shapes->variables, var);
  if (!known) {
    map_put(&shapes->variables, var, arena_copy(&shape, sizeof shape));
    shapes->has_changed = true;
    return;
  }
  bool agrees = known->kind == shape.kind && (shape.kind != SHAPE_LINEAR || expr_equal(known->stride, shape.stride));
  if (!agrees && known->kind != SHAPE_VARYING) {
    *known = varying;
    shapes->has_changed = true;
  }
}

static void visit_definition(Shapes *shapes, const Stmt *stmt, const LiveSet *awaited) {
  const Var *var = stmt->var ? stmt->var : stmt->target && stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL;
  if (!var || !stmt->value)
    return;
  if (!stmt->var && live_has(shapes->liveness, awaited, var))
    note(shapes, &shapes->blended, stmt);
  bool is_regular = stmt->kind != STMT_CALL && !must_blend(shapes, stmt);
  assign_shape(shapes, var, is_regular ? shape_of(shapes, stmt->value) : varying);
}

static void visit_exit(Shapes *shapes, const Stmt *exit) {
  for (int k = shapes->enclosing.count - 1; shapes->enclosing.items[k] != exit->leaves; k--) {
    if (is_divergent(shapes, shapes->enclosing.items[k])) {
      note(shapes, &shapes->divergent, exit);
      note(shapes, &shapes->divergent, exit->leaves);
    }
  }
}

// `awaited` is what is live wherever the lanes that are switched off will go on.
static void visit(Shapes *shapes, Stmt *stmt, LiveSet awaited) {
  if (stmt->kind == STMT_EXIT)
    visit_exit(shapes, stmt);
  if (stmt->kind != STMT_BLOCK && !stmt->body) {
    visit_definition(shapes, stmt, &awaited);
    return;
  }
  if (stmt->value && shape_of(shapes, stmt->value).kind != SHAPE_UNIFORM)
    note(shapes, &shapes->divergent, stmt);
  PUSH(shapes->enclosing, stmt);
  FOR_EACH(child, stmt_children(stmt)) {
    LiveSet others = {0};
    if (is_divergent(shapes, stmt) && child != stmt->init) {
      bool is_first_arm = stmt->kind == STMT_IF && child == stmt->body;
      others = is_first_arm ? live_before(shapes->liveness, stmt->otherwise) : live_after(shapes->liveness, stmt);
    }
    visit(shapes, child, live_union(awaited, others));
  }
  shapes->enclosing.count--;
}

const Shapes *shapes_of(const LaneBody *lanes) {
  const Liveness *liveness = liveness_of(lanes->body, lanes->carried);
  if (!liveness)
    return NULL;
  Shapes *shapes = MAKE(Shapes, .lanes = lanes, .liveness = liveness, .written = stmt_written_variables(lanes->body));
  assign_shape(shapes, lanes->counter, linear(expr_long(lanes->step)));
  if (lanes->lane)
    assign_shape(shapes, lanes->lane, linear(expr_long(1)));
  FOR_EACH(var, lanes->carried)
    assign_shape(shapes, var, varying);
  do {
    shapes->has_changed = false;
    visit(shapes, lanes->body, live_after(liveness, lanes->body));
  } while (shapes->has_changed);
  return shapes;
}

int count_live_vectors(const Shapes *shapes) {
  int most = shapes->lanes->carried.count;
  FOR_EACH(stmt, stmt_descendants(shapes->lanes->body)) {
    if (stmt->kind != STMT_LOOP || stmt_has_kind(stmt->body, STMT_LOOP))
      continue;
    LiveSet live = live_before(shapes->liveness, stmt);
    int count = 0;
    FOR_EACH(var, shapes->written)
      count += shape_of_variable(shapes, var).kind == SHAPE_VARYING && live_has(shapes->liveness, &live, var) &&
               stmt_mentions(stmt, var);
    most = count > most ? count : most;
  }
  return most;
}
