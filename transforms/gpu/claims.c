// transforms/gpu/claims.c: see claims.h.
#include "transforms/gpu/claims.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/kernels.h"
#include "transforms/gpu/support.h"

enum { LARGEST_CELL = 16, OWNER_BYTES = 4, CELLS_PER_ITERATION = 64, SPARE_CELLS = 1 << 20, MOST_ITERATIONS = 1 << 30 };

// Each written array has a table over its range, and gets all touches that fall in that.
typedef struct Claims {
  Footprints arrays;
  int64_t cell; // in bytes
  Var *is_doubtful;
} Claims;

static bool is_touch(const Stmt *stmt) {
  return stmt_callee(stmt) && string_equal(stmt_callee(stmt)->name, "prange_touch");
}

static int64_t dividing(int64_t cell, int64_t size) { return size > 0 && (size & -size) < cell ? size & -size : cell; }

static int64_t cell_size(const Stmt *body, Footprints arrays) {
  int64_t cell = LARGEST_CELL;
  FOR_EACH(array, arrays)
    cell = dividing(cell, array->base->type->element->size);
  FOR_EACH(stmt, stmt_descendants(body)) {
    const Expr *high = is_touch(stmt) ? stmt->arguments.items[3] : NULL;
    if (high && high->kind == EXPR_BINARY && operand(high, 1)->kind == EXPR_INT)
      cell = dividing(cell, (int64_t)operand(high, 1)->bits);
  }
  return cell;
}

static const Expr *cells_before(const Claims *claims, int array) {
  const Expr *count = expr_long(0);
  for (Footprint **at = claims->arrays.items; at < claims->arrays.items + array; at++) {
    const Expr *bytes = expr_binary(OP_SUBTRACT, expr_cast(type_wide(), expr_var((*at)->high)),
                                    expr_cast(type_wide(), expr_var((*at)->low)));
    const Expr *size = library_call("prange_max", type_long(),
                                    EXPRS(library_call("prange_clamp", type_long(), EXPRS(bytes)), expr_long(0)));
    count = expr_binary(OP_ADD, count,
                        expr_binary(OP_ADD, expr_binary(OP_DIVIDE, size, expr_long(claims->cell)), expr_long(1)));
  }
  return count;
}

static Stmt *claim_touch(Stmt *stmt, void *context) {
  const Claims *claims = context;
  if (!is_touch(stmt))
    return stmt;
  const Expr **touch = stmt->arguments.items;
  const Expr *is_write = expr_binary(OP_AND, touch[4], expr_int(type_int(), 1)); // the other bits describe gaps
  Stmt *code = stmt_block();
  for (int i = 0; i < claims->arrays.count; i++) {
    const Footprint *array = claims->arrays.items[i];
    Exprs arguments = EXPRS(cells_before(claims, i), expr_long(claims->cell), expr_var(array->low),
                            expr_var(array->high), touch[1], touch[2], touch[3], is_write);
    const Expr *clashes = library_call("prange_launch_claim", type_int(), arguments);
    block_add(code, stmt_set(claims->is_doubtful, expr_binary(OP_OR, expr_var(claims->is_doubtful), clashes)));
  }
  return code;
}

static const Accumulation *flag_accumulation(Var *flag) {
  Fold fold = {.op = COMBINE_OR};
  Var *other = var_new(format("other_%s", flag->name), flag->type);
  Accumulation *accumulation = MAKE(Accumulation, .fold = fold, .start = BLOCK(stmt_set(flag, expr_zero(flag->type))),
                                    .merge = BLOCK(stmt_set(flag, fold_apply(fold, expr_var(flag), expr_var(other)))));
  PUSH(accumulation->state, flag);
  PUSH(accumulation->incoming, other);
  return accumulation;
}

static bool is_known_before(const Plan *plan, const Sweep *sweep, Var *var) {
  bool is_later = false;
  FOR_EACH_REF(step, plan->steps) {
    is_later |= step->sweep == sweep;
    if (is_later && step->code && CONTAINS(stmt_written_variables(step->code), var))
      return false;
  }
  return var != NULL;
}

Sweep *claiming_sweep(const Unit *unit, const Plan *plan, const GpuPlan *gpu, const Sweep *inspection) {
  Claims claims = {.is_doubtful = var_new("is_doubtful", type_int())};
  if (gpu->has_rows || inspection->reads_unbounded || inspection->accumulations.count)
    return NULL;
  FOR_EACH(array, inspection->footprints)
    if (!is_known_before(plan, inspection, array->low) || !array->is_tight)
      return NULL;
  FOR_EACH(array, gpu->arrays) {
    if (!array->writes ||
        !(stmt_mentions(inspection->body, array->base) || (array->low && stmt_mentions(inspection->body, array->low))))
      continue;
    if (!is_known_before(plan, inspection, array->low) || !is_known_before(plan, inspection, array->high))
      return NULL;
    PUSH(claims.arrays, array);
  }
  if (!claims.arrays.count)
    return NULL;
  claims.cell = cell_size(inspection->body, claims.arrays);

  Sweep *sweep = arena_copy(inspection, sizeof *sweep);
  sweep->body = stmt_clone(inspection->body, NULL);
  sweep->records_touches = false;
  walk_stmt(sweep->body, &(Walker){.after_stmt = claim_touch, .context = &claims});
  sweep->accumulations = (Accumulations){0};
  PUSH(sweep->accumulations, flag_accumulation(claims.is_doubtful));
  if (sweep_obstacle(unit, sweep)) // it may hold calls that were hoisted out of the loop itself
    return NULL;
  sweep->gpu = make_kernels(unit, plan, sweep);

  const Expr *cells = cells_before(&claims, claims.arrays.count);
  const Expr *most = expr_binary(OP_ADD, expr_binary(OP_MULTIPLY, sweep->trips, expr_long(CELLS_PER_ITERATION)),
                                 expr_long(SPARE_CELLS));
  sweep->gpu->is_needed = expr_binary(OP_LESS, sweep->trips, expr_long(MOST_ITERATIONS));
  for (int i = 1; i <= claims.arrays.count; i++) // one at a time, since the sum of rough ranges could overflow
    sweep->gpu->is_needed =
        expr_binary(OP_AND_THEN, sweep->gpu->is_needed, expr_binary(OP_LESS, cells_before(&claims, i), most));
  sweep->gpu->cleared_bytes = expr_binary(OP_MULTIPLY, cells, expr_long(OWNER_BYTES));
  return sweep;
}
