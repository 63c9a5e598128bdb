#include "transforms/vector/contraction.h"
#include "ir/walk.h"
#include "transforms/cpu/interchange.h"
#include "transforms/cpu/sharing.h"
#include "transforms/cpu/update.h"
#include "transforms/nests/nest.h"
#include "transforms/nests/promote.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/shapes.h"
#include "transforms/vector/triangle.h"

enum { MOST_POINT_SIZE = 400, MOST_STEP_CYCLES = 16 };

// ---- Dimensions

static void add_dimension(Contraction *nest, const Stmt *loop) {
  Var *counter = loop->inner->counter, *position = var_new(format("%s_position", counter->name), type_long());
  const Expr *last = expr_binary(OP_SUBTRACT, loop->inner->uniform_trips, expr_long(1));
  const Expr *ascending =
      loop->inner->step > 0 ? expr_var(position) : expr_binary(OP_SUBTRACT, last, expr_var(position));
  const Expr *value = expr_cast(counter->type, loop_counter_after(loop, ascending));
  PUSH(nest->dimensions,
       (Dimension){position, loop->inner->uniform_trips, counter->name, expand_definitions(nest->point, value)});
  block_add(nest->point,
            loop->init->statements.items[0]->var ? stmt_declare(counter, value) : stmt_set(counter, value));
  PUSH(nest->lossless, value);
  PUSH(nest->lossless, expand_definitions(nest->point, value));
}

// Takes the stores beside the body's nest out of it, if they may run at any time. Returns them, with their variables.
static Stmt *take_stores_aside(Stmt *body) {
  Stmt *loop = NULL, *kept = stmt_block(), *aside = stmt_block();
  FOR_EACH(stmt, body->statements) {
    if (!loop && stmt->inner && stmt->inner->is_apart_from_rest)
      loop = stmt;
    else if (stmt_is_store(stmt) || (stmt->kind == STMT_DECLARE && !memory_accesses(stmt).count))
      block_add(aside, stmt);
    else
      return NULL;
    if (!stmt_is_store(stmt))
      block_add(kept, stmt);
  }
  if (!loop || stmt_addressed_variables(body).count)
    return NULL;
  FOR_EACH(var, stmt_declared_variables(aside))
    if (!type_is_scalar(var->type) || stmt_writes(loop, var))
      return NULL;
  body->statements = kept->statements;
  return stmt_clone(aside, NULL);
}

static void flatten(const Site *site, Contraction *nest, const Stmt *body, Stmt *block) {
  Stmt *loop = perfectly_nested_loop(site, body, block);
  if (!loop && (loop = hoist_independent_loop(site, body, block)))
    nest->is_interchanged = true;
  FOR_EACH(stmt, block->statements)
    if (stmt != loop)
      block_add(nest->point, stmt);
  if (!loop)
    return;
  add_dimension(nest, loop);
  flatten(site, nest, body, loop->body);
}

static bool is_plain_point(const Stmt *point) {
  FOR_EACH(stmt, stmt_descendants(point)) {
    const Var *var = stmt_written_variable(stmt);
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_EXIT || stmt->kind == STMT_ALLOCATE ||
        (var && (!type_is_scalar(var->type) || var->is_address_taken)))
      return false;
    if (stmt->kind == STMT_LOOP &&
        (!is_plain_counted(stmt) || !stmt->inner->uniform_trips || !writes_only_variables(stmt)))
      return false;
  }
  return stmt_size(point) <= MOST_POINT_SIZE;
}

// ---- Operands

typedef struct Search {
  Contraction *nest;
  const Var *lane, *row;
  Vars varying; // what the point writes, other than the counters of its loops
  Stmts loops;
  bool is_refused;
} Search;

static bool is_known_operand(const Search *search, const Expr *place) {
  FOR_EACH_REF(known, search->nest->operands)
    if (LAST(known->loops) == LAST(search->loops) && expr_equal(known->place, place))
      return true;
  return false;
}

// Every load that changes along the lanes must be shared by the rows, and be made in every step.
static void find_operands(Search *search, const Stmt *step) {
  const Stmt *point = search->nest->point;
  FOR_EACH(load, sure_loads(step)) {
    const Expr *place = expand_definitions(point, load);
    if (expr_mentions(place, search->lane) && !expr_mentions(place, search->row) && type_is_scalar(place->type) &&
        !expr_mentions_any(place, search->varying) && !expr_reads_memory(expr_address(place)) &&
        !is_known_operand(search, place))
      PUSH(search->nest->operands, (Operand){place, LIST_COPY(search->loops)});
  }
  FOR_EACH(load, memory_accesses(step)) {
    const Expr *place = expand_definitions(point, load);
    search->is_refused |= expr_mentions(place, search->lane) && !is_known_operand(search, place);
  }
  search->is_refused |= stmt_cycles(step) > MOST_STEP_CYCLES;
}

static bool is_shared_bound(const Search *search, const Expr *bound) {
  bound = expand_definitions(search->nest->point, bound);
  FOR_EACH_REF(dimension, search->nest->dimensions)
    if (expr_mentions(bound, dimension->position))
      return false;
  return !expr_mentions_any(bound, search->varying) && !expr_reads_memory(bound);
}

static void search_block(Search *search, const Stmt *block) {
  if (search->loops.count && !stmt_has_kind(block, STMT_LOOP))
    find_operands(search, block);
  FOR_EACH(stmt, block->statements) {
    if (stmt->kind != STMT_LOOP) {
      search->is_refused |= stmt_has_kind(stmt, STMT_LOOP);
      continue;
    }
    search->is_refused |=
        !is_shared_bound(search, loop_first_value(stmt)) || !is_shared_bound(search, stmt->inner->upper);
    PUSH(search->loops, stmt);
    search_block(search, stmt->body);
    search->loops.count--;
  }
}

static bool try_roles(Contraction *nest, int lanes, int rows) {
  Search search = {nest, nest->dimensions.items[lanes].position, .row = nest->dimensions.items[rows].position};
  Vars counters = {0};
  FOR_EACH(stmt, stmt_descendants(nest->point))
    if (stmt->kind == STMT_LOOP && stmt->init->statements.items[0]->var)
      PUSH(counters, stmt->inner->counter);
  FOR_EACH(var, stmt_written_variables(nest->point))
    if (!CONTAINS(counters, var))
      PUSH(search.varying, var);
  nest->lanes = lanes;
  nest->rows = rows;
  nest->operands.count = 0;
  search_block(&search, nest->point);
  return !search.is_refused && nest->operands.count;
}

static bool stores_contiguously(const Contraction *nest, int dimension) {
  const Shapes *shapes =
      shapes_of(MAKE(LaneBody, nest->point, nest->dimensions.items[dimension].position, 1, .lossless = nest->lossless));
  FOR_EACH(stmt, stmt_descendants(nest->point)) {
    Shape shape = stmt_is_store(stmt) ? shape_of_place(shapes, stmt->target) : (Shape){0};
    if (shape.kind == SHAPE_LINEAR && expr_is_int(shape.stride, stmt->target->type->size))
      return true;
  }
  return false;
}

// Lanes are best along the output's rows; among equals, inner dimensions come first.
static bool choose_roles(Contraction *nest) {
  int count = nest->dimensions.count;
  for (int is_picky = 1; is_picky >= 0; is_picky--)
    for (int lanes = count - 1; lanes >= 0; lanes--)
      for (int rows = count - 1; rows >= 0; rows--)
        if (rows != lanes && (!is_picky || stores_contiguously(nest, lanes)) && try_roles(nest, lanes, rows))
          return true;
  return false;
}

// ---- Sweeps over the terms, as in `for (k) for (i) for (j) c[i][j] += a[k][i] * b[k][j]`

// The point's last statement and only effect, if the element that it updates is the same in all iterations.
static Stmt *fixed_update(const Sweep *sweep, const Stmt *point) {
  Stmt *update = block_is_empty(point) ? NULL : LAST(point->statements);
  if (!update || update->kind != STMT_UPDATE || update->array->fold.op > COMBINE_MAX ||
      !writes_only_variables(block_of(point->statements.count - 1, point->statements.items)))
    return NULL;
  const Expr *address = expand_definitions(point, expr_address(update->target));
  if (expr_mentions(address, sweep->index) || expr_reads_memory(address) || expr_may_trap(address) ||
      expr_mentions_any(address, stmt_written_variables(point)))
    return NULL;
  return update;
}

static bool sum_over_block(const Sweep *sweep, Contraction *nest) {
  Stmt *step = nest->point, *update = fixed_update(sweep, step);
  if (!update)
    return false;
  const Expr *element = expand_definitions(step, update->target);
  nest->block = MAKE(SummedBlock, var_new("block_begin", type_long()), var_new("block_end", type_long()));
  nest->point = stmt_block();
  Var *sum = block_define(nest->point, "sum", fold_identity(update->array->fold, element->type));
  LAST(step->statements) = stmt_set(sum, fold_apply(update->array->fold, expr_var(sum), update->value));
  Stmt *loop = stmt_counting_loop(sweep->index, expr_var(nest->block->begin), expr_var(nest->block->end), step);
  loop->inner = MAKE(InnerLoop, sweep->index, expr_var(nest->block->end), 1, expr_long(SUMMED_BLOCK_STEPS),
                     .is_independent = false);
  block_add(nest->point, loop);
  update->target = element;
  update->value = expr_var(sum);
  block_add_all(nest->point, update_privately(sweep->cpu, update));
  return true;
}

static const Contraction *find_summed_contraction(const Site *site, Contraction *nest) {
  if (site->sweep->cpu->has_windows || site->unit->settings.fp == FP_REPRODUCIBLE)
    return NULL;
  Stmt *body = stmt_clone(site->sweep->body, NULL);
  flatten(site, nest, body, body);
  nest->is_interchanged = true;
  bool is_found = nest->dimensions.count >= 2 && sum_over_block(site->sweep, nest) && is_plain_point(nest->point) &&
                  choose_roles(nest);
  return is_found ? nest : NULL;
}

const Contraction *find_contraction(const Site *site) {
  const Sweep *sweep = site->sweep;
  if (!may_recut(site) || sweep->accumulations.count || stmt_size(sweep->body) > 2 * MOST_POINT_SIZE)
    return NULL;
  Contraction *nest = MAKE(Contraction, .point = stmt_block(), .lossless = lossless_conversions(sweep));
  if (sweep->arrays.count)
    return find_summed_contraction(site, nest);
  PUSH(nest->dimensions,
       (Dimension){sweep->index, sweep->trips, .name = sweep->counter ? sweep->counter->name : "index"});
  Stmt *body = stmt_clone(sweep->body, NULL);
  nest->aside = take_stores_aside(body);
  nest->triangle = square_triangle(site, nest, body);
  flatten(site, nest, body, body);
  promote_elements(site, nest->point);
  if (nest->dimensions.count < 2 || !is_plain_point(nest->point))
    return NULL;
  if (!nest->triangle)
    return choose_roles(nest) ? nest : NULL;
  int columns = triangle_dimension(nest);
  return columns > 0 && try_roles(nest, columns, 0) && mask_triangle(site, nest) ? nest : NULL;
}
