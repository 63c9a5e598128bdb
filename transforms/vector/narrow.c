#include "transforms/vector/narrow.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/shapes.h"

enum {
  MOST_SPACING = 4,
  MOST_ARRAYS = 4, // the compiler tests them for overlap itself, and gives up on many
};

static bool has_simple_statements(const Stmt *body) {
  FOR_EACH(stmt, stmt_descendants(body)) {
    bool is_plain = stmt->kind == STMT_BLOCK || stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN;
    if (!is_plain && (stmt->kind != STMT_IF || memory_accesses(BLOCK(stmt->body, stmt->otherwise)).count))
      return false;
  }
  return true;
}

static bool is_simple_operation(const Expr *node) {
  if (node->kind == EXPR_CALL)
    return string_equal(node->function->name, "abs");
  bool divides = node->kind == EXPR_BINARY && (node->op == OP_DIVIDE || node->op == OP_REMAINDER);
  return !type_is_floating(node->type) && (!divides || operand(node, 1)->kind == EXPR_INT);
}

static bool is_among(Exprs exprs, const Expr *expr) {
  FOR_EACH(other, exprs)
    if (expr_equal(other, expr))
      return true;
  return false;
}

static bool is_narrow_stream(const Shapes *shapes, const Expr *access) {
  Shape shape = shape_of_place(shapes, access);
  return access->type->kind == TYPE_INT && access->type->size < 4 && shape.kind == SHAPE_LINEAR &&
         shape.stride->kind == EXPR_INT && shape.stride->bits <= (uint64_t)(MOST_SPACING * access->type->size);
}

// The compiler makes no load that the loop might not, and masks none of these sizes.
static bool has_only_narrow_streams(const Shapes *shapes, const Stmt *body) {
  Exprs sure = {0};
  Vars arrays = {0};
  FOR_EACH(stmt, stmt_descendants(body)) {
    FOR_EACH(load, stmt->kind == STMT_BLOCK ? sure_loads(stmt) : (Exprs){0})
      PUSH(sure, load);
    if (stmt_is_store(stmt))
      PUSH(sure, stmt->target);
  }
  FOR_EACH(access, memory_accesses(body)) {
    if (!is_narrow_stream(shapes, access) || !is_among(sure, access))
      return false;
    PUSH_UNIQUE(arrays, (Var *)access_origin(body, access));
  }
  return arrays.count > 0 && arrays.count <= MOST_ARRAYS;
}

static bool has_only_plain_totals(const Sweep *sweep) {
  FOR_EACH(accumulation, sweep->accumulations)
    if (accumulation->state.count > 1 || accumulation->fold.op > COMBINE_MAX || accumulation->fold.op == COMBINE_ALL ||
        accumulation->fold.op == COMBINE_ANY)
      return false;
  return !sweep->prefixes.count;
}

bool suits_narrow_lanes(const Site *site, Stmt *body, Var *counter, int64_t step) {
  if (!site_minds_costs(site) || !has_only_plain_totals(site->sweep) || !has_simple_statements(body))
    return false;
  FOR_EACH(node, stmt_nodes(body))
    if (!is_simple_operation(node))
      return false;
  const Shapes *shapes = shapes_of(MAKE(LaneBody, body, counter, step, .lossless = lossless_conversions(site->sweep)));
  return shapes && has_only_narrow_streams(shapes, body);
}
