#include "transforms/vector/triangle.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/shapes.h"

static const Expr *plus(const Expr *a, const Expr *b) { return expr_binary(OP_ADD, a, b); }
static const Expr *minus(const Expr *a, const Expr *b) { return expr_binary(OP_SUBTRACT, a, b); }

static const Expr *not_negative(const Expr *a) {
  return library_call("prange_greatest", type_long(), EXPRS(a, expr_long(0)));
}

static const Expr *in_row(const Expr *bound, Var *position, const Expr *row) {
  return expr_cast(type_long(), expr_substitute(bound, position, row));
}

// ---- Squaring

enum { NO_SLOPE = 99 };

static int64_t slope_of(const Site *site, const Contraction *nest, const Stmt *body, const Expr *bound) {
  if (expr_may_trap(bound) || expr_reads_memory(bound) || expr_mentions_any(bound, stmt_written_variables(body)))
    return NO_SLOPE;
  Shape shape =
      shape_of(shapes_of(MAKE(LaneBody, stmt_block(), site->sweep->index, 1, .lossless = nest->lossless)), bound);
  if (shape.kind != SHAPE_LINEAR)
    return shape.kind == SHAPE_UNIFORM ? 0 : NO_SLOPE;
  return expr_is_int(shape.stride, 1) ? 1 : expr_is_int(shape.stride, -1) ? -1 : NO_SLOPE;
}

// The loops whose trips differ from row to row, if all have the same bounds.
static Stmts uneven_loops(Stmt *body, Triangle *triangle) {
  Stmts loops = {0};
  FOR_EACH(loop, stmt_descendants(body)) {
    if (!is_plain_counted(loop) || loop->inner->uniform_trips)
      continue;
    const Expr *first = expand_definitions(body, loop_first_value(loop));
    const Expr *upper = expand_definitions(body, loop->inner->upper);
    if (loop->inner->step != 1 || !loop->init->statements.items[0]->var ||
        (loops.count && (!expr_equal(first, triangle->first) || !expr_equal(upper, triangle->upper))))
      return (Stmts){0};
    *triangle = (Triangle){.first = first, .upper = upper};
    PUSH(loops, loop);
  }
  return loops;
}

static void skip_rows(Contraction *nest, Triangle *triangle, Stmt *body, const Expr *count) {
  Dimension *rows = &nest->dimensions.items[0];
  const Expr *index = plus(expr_var(rows->position), count);
  rows->trips = minus(rows->trips, count);
  stmt_substitute(body, rows->position, index);
  triangle->first = expr_substitute(triangle->first, rows->position, index);
  triangle->upper = expr_substitute(triangle->upper, rows->position, index);
  FOR_EACH(conversion, nest->lossless)
    PUSH(nest->lossless, expr_substitute(conversion, rows->position, index));
}

const Triangle *square_triangle(const Site *site, Contraction *nest, Stmt *body) {
  Triangle *triangle = NEW(Triangle);
  Stmts loops = uneven_loops(body, triangle);
  if (!loops.count)
    return NULL;
  int64_t first_slope = slope_of(site, nest, body, triangle->first);
  int64_t upper_slope = slope_of(site, nest, body, triangle->upper), growth = upper_slope - first_slope;
  if (first_slope * upper_slope != 0 || growth * growth != 1)
    return NULL;

  Dimension *rows = &nest->dimensions.items[0];
  const Expr *first = in_row(triangle->first, rows->position, expr_long(0));
  const Expr *upper = in_row(triangle->upper, rows->position, expr_long(0)), *width = minus(upper, first);
  triangle->columns = not_negative(growth > 0 ? plus(width, minus(rows->trips, expr_long(1))) : width);
  triangle->start = first_slope ? minus(upper, triangle->columns) : first;
  if (growth > 0)
    skip_rows(nest, triangle, body, not_negative(minus(expr_long(1), width)));
  else
    rows->trips = library_call("prange_least", type_long(), EXPRS(rows->trips, width));
  FOR_EACH(loop, loops) {
    InnerLoop *inner = arena_copy(loop->inner, sizeof *inner);
    inner->upper = plus(triangle->start, triangle->columns);
    inner->uniform_trips = triangle->columns;
    loop->init->statements.items[0]->value = expr_cast(inner->counter->type, triangle->start);
    loop->inner = inner;
  }
  return triangle;
}

int triangle_dimension(const Contraction *nest) {
  int found = -1, count = 0;
  FOR_EACH(stmt, stmt_descendants(nest->point))
    if (stmt->inner && stmt->inner->uniform_trips == nest->triangle->columns)
      return -1;
  for (int k = 0; k < nest->dimensions.count; k++) {
    count += nest->dimensions.items[k].trips == nest->triangle->columns;
    found = nest->dimensions.items[k].trips == nest->triangle->columns ? k : found;
  }
  return count == 1 ? found : -1;
}

// ---- Masking. The steps of the sums need none: each row and each column has some point that makes their loads.

static bool is_harmless_outside(const Site *site, const Contraction *nest) {
  Vars computed = stmt_written_variables(nest->point), counters = {0};
  FOR_EACH(stmt, stmt_descendants(nest->point))
    if (stmt->inner)
      PUSH(counters, stmt->inner->counter);
  FOR_EACH(access, memory_accesses(nest->point))
    FOR_EACH(read, expr_reads(expand_definitions(nest->point, expr_address(access))))
      if (read->kind != EXPR_VAR || (CONTAINS(computed, read->var) && !CONTAINS(counters, read->var)))
        return false;
  FOR_EACH(node, stmt_nodes(nest->point))
    if (node->kind == EXPR_BINARY && (node->op == OP_DIVIDE || node->op == OP_REMAINDER) &&
        type_is_integer(node->type) && operand(node, 1)->kind != EXPR_INT)
      return false;
  FOR_EACH_REF(shared, nest->operands) {
    if (!is_never_written(site, nest->point, shared->place))
      return false;
    FOR_EACH(load, memory_accesses(LAST(shared->loops)->body))
      if (!CONTAINS(sure_loads(LAST(shared->loops)->body), load))
        return false;
  }
  return true;
}

static const Expr *mask_load(const Expr *expr, void *is_inside) {
  if (expr->kind == EXPR_ADDRESS)
    return expr;
  bool is_load = expr->kind == EXPR_INDEX || expr->kind == EXPR_FIELD;
  return is_load ? expr_select(is_inside, expr, expr_zero(expr->type)) : NULL;
}

static bool is_step(const Contraction *nest, const Stmt *loop) {
  FOR_EACH_REF(shared, nest->operands)
    if (LAST(shared->loops) == loop)
      return true;
  return false;
}

static void mask(const Contraction *nest, Stmt *stmt, const Expr *is_inside) {
  if (stmt_is_store(stmt)) {
    *stmt = *stmt_if(is_inside, arena_copy(stmt, sizeof *stmt), NULL);
    return;
  }
  if (stmt->value)
    stmt->value = walk_expr(stmt->value, &(Walker){.before_expr = mask_load, .context = (void *)is_inside});
  FOR_EACH(child, is_step(nest, stmt) ? (Stmts){0} : stmt_children(stmt))
    mask(nest, child, is_inside);
}

bool mask_triangle(const Site *site, Contraction *nest) {
  if (!is_harmless_outside(site, nest))
    return false;
  const Triangle *triangle = nest->triangle;
  const Expr *counter = nest->dimensions.items[nest->lanes].counter;
  bool has_fixed_start = !expr_mentions(triangle->first, nest->dimensions.items[0].position);
  mask(nest, nest->point,
       has_fixed_start ? expr_binary(OP_LESS, counter, expr_cast(counter->type, triangle->upper))
                       : expr_binary(OP_GREATER_EQUAL, counter, expr_cast(counter->type, triangle->first)));
  return true;
}

const Expr *triangle_meets(const Contraction *nest, const Expr *first_row, const Expr *row_end,
                           const Expr *first_column, const Expr *column_end) {
  const Triangle *triangle = nest->triangle;
  const Dimension *rows = &nest->dimensions.items[0];
  const Expr *last_row = minus(library_call("prange_least", type_long(), EXPRS(row_end, rows->trips)), expr_long(1));
  const Expr *meets = expr_int(type_int(), 0);
  FOR_EACH(row, EXPRS(first_row, last_row)) {
    const Expr *first = minus(in_row(triangle->first, rows->position, row), triangle->start);
    const Expr *end = minus(in_row(triangle->upper, rows->position, row), triangle->start);
    meets = expr_binary(
        OP_OR_ELSE, meets,
        expr_binary(OP_AND_THEN, expr_binary(OP_LESS, first, column_end), expr_binary(OP_LESS, first_column, end)));
  }
  return meets;
}
