// transforms/gpu/strips.c: each thread of a grid takes a strip of consecutive rows, unrolled. What the rows of a
// stencil share then stays in registers, and a transposition touches whole sectors on both sides.
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

enum { LARGE_BODY = 1000, LARGEST_BODY = 2500 };  // in nodes, with inner loops unrolled
enum { FEWEST_IN_PLANE = 4, FEWEST_IN_BOX = 19 }; // loads of a stencil
enum { NARROWEST_GRID = 16, STENCIL_WIDTH = 64, SECTOR_BYTES = 32 };

// More than LARGEST_BODY if it cannot be unrolled.
static int64_t unrolled_size(const Nest *nest, const Stmt *stmt) {
  const Level *level = nest_level(nest, stmt);
  if (stmt->kind == STMT_CALL || (stmt->kind == STMT_LOOP && !is_short(level)))
    return LARGEST_BODY + 1;
  int64_t size = 1;
  FOR_EACH(value, stmt_operands(stmt))
    size += expr_nodes(value).count;
  if (level)
    return (int64_t)level->trips->bits * unrolled_size(nest, stmt->body);
  FOR_EACH(child, stmt_children(stmt))
    size += unrolled_size(nest, child);
  return size;
}

// The cache serves a star in three dimensions better, since its rows share few of its loads.
static bool rows_share_loads(const Nest *nest, GridPlan grid) {
  const Level *down = grid.axes.items[1];
  int neighbours = 0;
  FOR_EACH_REF(load, nest->references) {
    if (load->is_store || !expr_mentions(load->address, down->index) || !slope_along(down, load->address))
      continue;
    if (load->level != grid.innermost && is_within(load->level, grid.innermost))
      return true;
    bool has_neighbour = false;
    FOR_EACH_REF(other, nest->references)
      has_neighbour |= !other->is_store && other->group == load->group && !expr_equal(other->address, load->address) &&
                       slope_along(down, other->address);
    neighbours += has_neighbour;
  }
  return neighbours >= (grid.axes.count > 2 ? FEWEST_IN_BOX : FEWEST_IN_PLANE);
}

static const Reference *transposed_reference(const Nest *nest, GridPlan grid) {
  const Level *across = grid.axes.items[0], *down = grid.axes.items[1];
  FOR_EACH_REF(reference, nest->references)
    if (is_sequential(down, reference) && expr_mentions(reference->address, across->index) &&
        !is_sequential(across, reference))
      return reference;
  return NULL;
}

// ---- Updates of one element by all rows, as in a sum of columns, become one

static Stmts column_updates(const Nest *nest, GridPlan grid) {
  Stmts updates = {0};
  Vars own = stmt_declared_variables(nest->body);
  FOR_EACH(stmt, stmt_descendants(grid.innermost->body)) {
    const Expr *address = stmt->kind == STMT_UPDATE ? map_get(&nest->expansions, stmt->target) : NULL;
    if (!address || stmt->array->fold.op == COMBINE_LAST || address->type->element != stmt->target->type ||
        expr_reads_memory(address) || group_keeps_host_addresses(pointers_group(nest->pointers, address)))
      continue;
    bool is_fixed = !expr_mentions_any(address, own);
    FOR_EACH(loop, stmt_descendants(nest->body)) {
      const Level *level = nest_level(nest, loop);
      is_fixed &= !level || CONTAINS(grid.axes, level) || !expr_mentions(address, level->index);
    }
    if (is_fixed && !expr_mentions(address, grid.axes.items[1]->index))
      PUSH(updates, stmt);
  }
  return updates;
}

static void gather_update(const Nest *nest, Stmt *update, Stmt *before, Stmt *after) {
  Fold fold = update->array->fold;
  Var *part = block_define(before, format("%s_part", update->array->name), fold_identity(fold, update->target->type));
  Var *is_updated = block_define(before, "is_updated", expr_zero(type_int()));
  Stmt *whole = arena_copy(update, sizeof *update);
  whole->target = expr_deref(map_get(&nest->expansions, update->target));
  whole->value = expr_var(part);
  block_add(after, stmt_if(expr_var(is_updated), whole, NULL));
  *update = *BLOCK(stmt_set(part, fold_apply(fold, expr_var(part), update->value)),
                   stmt_set(is_updated, expr_int(type_int(), 1)));
}

// ---- The mapping

static Spread spread_of(const Nest *nest, const Level *level, Axis axis) {
  const Var *counter = level->inner ? level->inner->counter : nest->sweep->counter;
  return (Spread){axis, level->index, level->trips, .is_narrow = counter && counter->type->size < 8};
}

static void spread_strips(Nest *nest, GridPlan grid, int rows, Stmts updates) {
  Stmt *before = stmt_block(), *after = stmt_block();
  FOR_EACH(update, updates)
    gather_update(nest, update, before, after);
  FOR_EACH(level, grid.axes)
    if (level->loop)
      pin_level(level, expr_var(level->index));
  Loc loc = nest->plan->loop->loc;
  const Level *down = grid.axes.items[1];
  Spread strips = {AXIS_Y, var_new("strip", type_long()), divided_up(down->trips, rows), .unroll = 1};
  Spread strip = spread_of(nest, down, AXIS_STRIP);
  strip.part = expr_var(strips.index);
  strip.unroll = rows;
  block_add(before, spread_loop(nest, strip, nest->body, loc));
  block_add_all(before, after);
  Stmt *code = spread_loop(nest, spread_of(nest, grid.axes.items[0], AXIS_X), before, loc);
  code = spread_loop(nest, strips, BLOCK(code), loc);
  Kernel *kernel = nest->kernel;
  kernel->extents = EXPRS(grid.axes.items[0]->trips, strips.count);
  if (grid.axes.count > 2) {
    code = spread_loop(nest, spread_of(nest, grid.axes.items[2], AXIS_Z), BLOCK(code), loc);
    PUSH(kernel->extents, grid.axes.items[2]->trips);
  }
  kernel->body = BLOCK(code);
  kernel->strip_rows = rows;
}

bool map_strips(Nest *nest, GridPlan grid) {
  int depth = 0;
  for (const Level *level = grid.innermost; level; level = level->outer)
    depth++;
  int64_t size = unrolled_size(nest, grid.innermost->body);
  if (depth < 2 || depth > grid.axes.count || size > LARGEST_BODY || nest->kernel->pads.count ||
      is_short(grid.axes.items[0]) || is_short(grid.axes.items[1]))
    return false;
  const Reference *transposed = transposed_reference(nest, grid);
  Stmts updates = column_updates(nest, grid);
  if (!transposed && !updates.count && !rows_share_loads(nest, grid))
    return false;
  int64_t element = widest_element(nest);
  int rows = element > 4 || size > LARGE_BODY || (transposed && element == 4) ? 4 : 8;
  kernel_assume(nest->kernel, expr_binary(OP_GREATER_EQUAL, grid.axes.items[0]->trips, expr_long(NARROWEST_GRID)));
  kernel_assume(nest->kernel, expr_binary(OP_GREATER_EQUAL, grid.axes.items[1]->trips, expr_long(rows)));
  nest->kernel->block_width = !transposed ? STENCIL_WIDTH : SECTOR_BYTES / (element < 4 ? (int)element : 4);
  spread_strips(nest, grid, rows, updates);
  return true;
}
