#include "transforms/vector/rows.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/shapes.h"

typedef struct Copier {
  const Site *site;
  Stmt *body;
  const Shapes *shapes;
  const Expr *load, *replacement;
} Copier;

static const Expr *replace_load(const Expr *expr, void *context) {
  const Copier *copier = context;
  return expr->kind == EXPR_ADDRESS ? expr : expr_equal(expr, copier->load) ? copier->replacement : NULL;
}

static bool is_reused_row(const Copier *copier, const Stmt *outer, const Stmt *inner, const Expr *load) {
  Shape shape = shape_of_place(copier->shapes, load);
  const Expr *place = expand_definitions(outer, load);
  Var *counter = inner->inner->counter;
  bool is_gathered = shape.kind == SHAPE_LINEAR && !expr_is_int(shape.stride, load->type->size);
  return is_gathered && type_is_scalar(load->type) && expr_mentions(place, counter) &&
         !expr_mentions_any(expr_substitute(place, counter, loop_first_value(inner)), stmt_written_variables(outer)) &&
         !expr_may_trap(expr_address(place)) && is_never_written(copier->site, copier->body, load);
}

// Its elements have at least four bytes, as lanes do.
static void copy_row(Copier *copier, const Stmt *outer, Stmt *inner, const Expr *load, Stmt *before) {
  const Type *element = load->type->size < 4 ? type_int() : load->type;
  const Expr *trips = inner->inner->uniform_trips;
  const Expr *bytes = expr_binary(OP_MULTIPLY, expr_cast(type_wide(), trips), expr_int(type_wide(), element->size));
  bytes = library_call("prange_clamp", type_long(), EXPRS(bytes));
  Var *row = var_new("row", type_pointer(element)), *k = var_new("k", type_long()), *counter = inner->inner->counter;
  Scratch *scratch = MAKE(Scratch, .name = "row", .align = element->align, .bound = bytes);
  block_add(before, MAKE(Stmt, .kind = STMT_ALLOCATE, .var = row, .value = bytes, .scratch = scratch));

  const Expr *source = expr_substitute(expand_definitions(outer, load), counter,
                                       expr_cast(counter->type, loop_counter_after(inner, expr_var(k))));
  Stmt *copy = stmt_assign(expr_index(expr_var(row), expr_var(k)), expr_cast(element, source));
  Stmt *fill = stmt_counting_loop(k, expr_long(0), trips, copy);
  fill->inner = MAKE(InnerLoop, k, trips, 1, trips, .is_independent = false);
  block_add(before, stmt_if(loop_runs(outer), fill, NULL));

  const Expr *position = expr_binary(OP_SUBTRACT, expr_cast(type_long(), expr_var(counter)),
                                     expr_cast(type_long(), loop_first_value(inner)));
  copier->load = load;
  copier->replacement = expr_cast(load->type, expr_index(expr_var(row), position));
  walk_stmt(inner->body, &(Walker){.before_expr = replace_load, .context = copier});
}

static bool walks_evenly(const Stmt *loop) {
  return is_plain_counted(loop) && loop->inner->uniform_trips && loop->inner->step == 1 &&
         loop_first_value(loop)->kind == EXPR_INT;
}

static void copy_rows_of(Copier *copier, const Stmt *outer, Stmt *before) {
  FOR_EACH(inner, outer->body->statements) {
    for (bool has_copied = walks_evenly(inner); has_copied;) {
      has_copied = false;
      FOR_EACH(load, sure_loads(inner->body))
        if (!has_copied && (has_copied = is_reused_row(copier, outer, inner, load)))
          copy_row(copier, outer, inner, load, before);
    }
    if (stmt_may_escape(inner))
      break;
  }
}

void copy_reused_rows(const Site *site, Stmt *body) {
  const Sweep *sweep = site->sweep;
  Copier copier = {site, body,
                   .shapes = shapes_of(MAKE(LaneBody, body, sweep->index, 1, .lossless = lossless_conversions(sweep)))};
  Stmt *rewritten = stmt_block();
  FOR_EACH(stmt, body->statements) {
    if (copier.shapes && is_plain_counted(stmt) && !stmt_has_kind(stmt, STMT_CALL))
      copy_rows_of(&copier, stmt, rewritten);
    block_add(rewritten, stmt);
  }
  body->statements = rewritten->statements;
}
