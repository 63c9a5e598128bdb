// transforms/gpu/contraction.c: recognises a nest that sums a function of two arrays' elements, however its loops are
// ordered and its subscripts written, and restates it as a matrix product. Each loop moves the one factor (a row), the
// other (a column), both (a batch), or not the result (a step). A convolution is one too: its rows are the pixels.
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/mappings.h"

enum { LEAST_SIDE = 8, LEAST_AREA = 512, LEAST_DEPTH = 4 };      // below these, most of a tile would be padding
enum { LEAST_NARROW_COLUMNS = 3 };                               // convolutions and the tuner have narrower tiles
enum { LEAST_SLIDING_ROWS = 1 << 17, LEAST_SLIDING_DEPTH = 26 }; // below these, a plain grid does as well
enum { MOST_BATCHES = 65535 };

typedef struct Factor {
  const Expr *address; // expanded
  Var *value;
} Factor;

typedef struct Product {
  Nest *nest;
  Levels levels; // outermost first
  Stmt *update;  // target = target + scale * term
  Op op;
  const Expr *scale, *term;
  LIST(Factor) factors;
  Levels batches, rows, columns, steps;
} Product;

// ---- The loops

static Stmts besides(const Level *level, const Stmt *inner) {
  Stmts statements = flattened(level->body), others = {0};
  FOR_EACH(stmt, statements)
    if (stmt != inner)
      PUSH(others, stmt);
  return others;
}

static bool all_repeatable(const Nest *nest, Stmts statements) {
  FOR_EACH(stmt, statements)
    if (stmt->kind != STMT_DECLARE || !is_repeatable(nest, stmt))
      return false;
  return true;
}

static bool find_levels(Product *product) {
  for (const Level *level = product->nest->top;;) {
    PUSH(product->levels, level);
    Stmts statements = flattened(level->body), loops = {0};
    FOR_EACH(stmt, statements)
      if (stmt_has_kind(stmt, STMT_LOOP))
        PUSH(loops, stmt);
    if (!loops.count) {
      product->update = statements.count ? LAST(statements) : NULL;
      return product->update && product->update->kind == STMT_ASSIGN;
    }
    level = nest_level(product->nest, loops.items[0]);
    if (loops.count > 1 || !level || !level->trips ||
        !is_repeatable(product->nest, BLOCK(level->loop->init, level->loop->test)))
      return false;
  }
}

static bool is_step(const Product *product, const Level *level) {
  const Expr *target = product->update->target;
  if (!level->loop)
    return false;
  if (target->kind != EXPR_VAR) {
    const Expr *slope = slope_along(level, map_get(&product->nest->expansions, target));
    return slope && expr_is_int(slope, 0);
  }
  FOR_EACH_REF(reduction, level->inner->reductions)
    if (reduction->var == target->var)
      return true;
  return false;
}

// Code that runs once for each result may be anything; all the rest is repeated or skipped, so it must not matter.
static bool is_perfect_enough(const Product *product) {
  int count = product->levels.count, once = count - product->steps.count - 1;
  for (int i = 0; i < count; i++) {
    const Level *level = product->levels.items[i];
    bool is_result_loop = !CONTAINS(product->steps, level);
    if (is_result_loop && level->loop && (!level->inner->is_independent || level->inner->reductions.count))
      return false;
    const Stmt *inner = i + 1 < count ? product->levels.items[i + 1]->loop : product->update;
    bool runs_once = i == once && product->steps.items[0] == product->levels.items[i + 1];
    if (!runs_once && !all_repeatable(product->nest, besides(level, inner)))
      return false;
  }
  return true;
}

// ---- The product

static bool depends_on_host_only(const Product *product, const Expr *expr) {
  FOR_EACH(level, product->levels)
    if (expr_mentions(expr, level->index))
      return false;
  return !expr_reads_memory(expr) && !expr_mentions_any(expr, stmt_declared_variables(product->nest->body));
}

// Then the address is the sum of one term for each loop.
static bool is_affine(const Product *product, const Expr *address) {
  const Expr *origin = address;
  FOR_EACH(level, product->levels) {
    const Expr *slope = slope_along(level, address);
    if (!slope || !depends_on_host_only(product, slope))
      return false;
    origin = expr_substitute(origin, level->index, expr_long(0));
  }
  return depends_on_host_only(product, origin);
}

static bool is_only_read(const Nest *nest, const PointerGroup *group) {
  FOR_EACH_REF(reference, nest->references)
    if (reference->is_store && reference->group == group)
      return false;
  return group_is_shared(group);
}

// Puts a variable in place of each load that can be fetched by the tile.
static const Expr *take_factor(const Expr *expr, void *context) {
  Product *product = context;
  const Expr *load = expr->kind == EXPR_CAST ? operand(expr, 0) : expr, *pointer = accessed_pointer(load);
  if (!pointer || expr->type != product->update->target->type || load->type->kind == TYPE_COMPLEX ||
      target_of(load).address->type->element != load->type || !is_affine(product, expr_address(load)) ||
      !is_only_read(product->nest, pointers_group(product->nest->pointers, pointer)))
    return NULL;
  FOR_EACH_REF(factor, product->factors)
    if (expr_equal(factor->address, expr_address(load)))
      return expr_var(factor->value);
  PUSH(product->factors, (Factor){expr_address(load), var_new("factor", expr->type)});
  return expr_var(LAST(product->factors).value);
}

// A tile is fetched whole, so no load may depend on a test.
static bool has_choice(const Expr *expr) {
  FOR_EACH(node, expr_nodes(expr))
    if (node->kind == EXPR_SELECT || (node->kind == EXPR_BINARY && (node->op == OP_AND_THEN || node->op == OP_OR_ELSE)))
      return true;
  return false;
}

static const Expr *times(const Expr *so_far, const Expr *more) {
  return so_far ? expr_binary(OP_MULTIPLY, so_far, more) : more;
}

static bool add_factors(Product *product, const Expr *expr) {
  if (depends_on_host_only(product, expr)) {
    product->scale = times(product->scale, expr);
    return true;
  }
  if (expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY && !expr->is_exact)
    return add_factors(product, operand(expr, 0)) && add_factors(product, operand(expr, 1));
  product->term = times(product->term, walk_expr(expr, &(Walker){.before_expr = take_factor, .context = product}));
  return !has_choice(expr) && depends_on_host_only(product, product->term);
}

static bool find_factors(Product *product) {
  const Expr *target = product->update->target, *value = map_get(&product->nest->expansions, product->update);
  const Expr *address = map_get(&product->nest->expansions, target);
  const Type *type = target->type;
  bool is_number = (type->kind == TYPE_FLOAT || type->kind == TYPE_INT) && (type->size == 4 || type->size == 8);
  if (!is_number || value->kind != EXPR_BINARY || (value->op != OP_ADD && value->op != OP_SUBTRACT) ||
      (target->kind != EXPR_VAR && !address))
    return false;
  product->op = value->op;
  for (int side = 0; side <= (value->op == OP_ADD); side++) {
    const Expr *old = operand(value, side);
    if (address ? expr_is_lvalue(old) && expr_equal(expr_address(old), address) : expr_equal(old, target))
      return add_factors(product, operand(value, 1 - side)) && product->factors.count == 2;
  }
  return false;
}

static bool moves_along(const Level *level, const Expr *address) {
  return is_sequential(level, &(Reference){.address = address, .size = address->type->element->size});
}

static bool moves_with_results(const Product *product, Factor factor) {
  FOR_EACH(level, product->levels)
    if (!CONTAINS(product->steps, level) && expr_mentions(factor.address, level->index))
      return true;
  return false;
}

// Neighbouring results read overlapping windows of it, which have several dimensions.
static bool slides(const Product *product, Factor factor) {
  return product->steps.count > 1 && moves_along(LAST(product->rows), factor.address) &&
         moves_along(LAST(product->steps), factor.address);
}

// Neighbouring threads finish neighbouring columns, so those are the side of the innermost result loop.
static bool classify_levels(Product *product) {
  const Level *last_result = NULL;
  FOR_EACH(level, product->levels) {
    if (is_step(product, level))
      PUSH(product->steps, level);
    else
      last_result = level;
  }
  Factor *factors = product->factors.items, first = factors[0];
  bool has_columns = moves_with_results(product, factors[0]) && moves_with_results(product, factors[1]);
  if (expr_mentions(first.address, last_result->index) == has_columns) {
    factors[0] = factors[1];
    factors[1] = first;
  }
  FOR_EACH(level, product->levels) {
    if (CONTAINS(product->steps, level))
      continue;
    bool moves_left = expr_mentions(factors[0].address, level->index);
    bool moves_right = expr_mentions(factors[1].address, level->index);
    PUSH(*(!moves_right ? &product->rows : moves_left ? &product->batches : &product->columns), level);
  }
  return product->steps.count && product->rows.count && !CONTAINS(product->batches, last_result) &&
         (product->columns.count || (!has_columns && slides(product, factors[0])));
}

// ---- Restating it

static const Expr *total_trips(Levels levels) {
  const Expr *total = expr_long(1);
  FOR_EACH(level, levels)
    total = expr_binary(OP_MULTIPLY, total, level->trips);
  return total;
}

// No loop at all counts as one of a single trip.
static Exprs trips_of(Levels levels) {
  Exprs trips = {0};
  FOR_EACH(level, levels)
    PUSH(trips, level->trips);
  return trips.count ? trips : EXPRS(expr_long(1));
}

// Declares the levels' indices from their joint position, the innermost moving fastest.
static void declare_indices(Stmt *block, Levels levels, const Expr *position) {
  for (int i = levels.count - 1; i >= 0; i--) {
    const Expr *trips = expr_cast(position->type, levels.items[i]->trips);
    const Expr *index = i > 0 ? expr_binary(OP_REMAINDER, position, trips) : position;
    block_add(block, stmt_declare(levels.items[i]->index, expr_cast(type_long(), index)));
    position = expr_binary(OP_DIVIDE, position, trips);
  }
}

static Stmt *address_function(const Product *product, const Contraction *tiles, Levels lines, Var *line,
                              const Expr *address) {
  Stmt *block = stmt_block(), *result = stmt_new(STMT_RETURN, product->update->loc);
  declare_indices(block, product->batches, expr_var(tiles->batch));
  declare_indices(block, lines, expr_var(line));
  declare_indices(block, product->steps, expr_var(tiles->step));
  result->value = address;
  block_add(block, result);
  return stmt_clone(block, NULL);
}

// Several loops of steps make a step's address dear, and fetching along the depth computes the fewest.
static bool is_along_depth(const Product *product, Levels lines, const Expr *address) {
  return !lines.count || !moves_along(LAST(lines), address) || product->steps.count > 1;
}

// The iteration as written, with each loop of steps cut down to one pass that adds the whole sum.
static Stmt *finish_function(const Product *product, const Contraction *tiles) {
  Stmt *block = stmt_block(), *update = product->update;
  const Expr *sum = expr_var(tiles->sum);
  update->value = expr_binary(product->op, update->target, times(product->scale, sum));
  declare_indices(block, product->batches, expr_var(tiles->batch));
  declare_indices(block, product->rows, expr_var(tiles->row));
  declare_indices(block, product->columns, expr_var(tiles->column));
  FOR_EACH(level, product->levels)
    if (level->loop)
      pin_level(level, CONTAINS(product->steps, level) ? expr_long(0) : expr_var(level->index));
  block_add_all(block, product->nest->body);
  return block;
}

static void require(Kernel *kernel, const Expr *lesser, const Expr *greater) {
  kernel_assume(kernel, expr_binary(OP_LESS_EQUAL, lesser, greater));
}

static void require_size(Kernel *kernel, Levels levels, int64_t least, int64_t most) {
  for (int i = 0; i < levels.count && levels.count > 1; i++)
    require(kernel, expr_long(1), levels.items[i]->trips);
  require(kernel, expr_long(least), total_trips(levels));
  require(kernel, total_trips(levels), expr_long(most));
}

// A few results with very long sums would keep only a few blocks busy.
static void require_worthwhile_sizes(const Product *product, Kernel *kernel) {
  bool has_narrow_tiles = kernel->contraction->is_convolution || product->nest->unit->settings.tune;
  require_size(kernel, product->batches, 1, MOST_BATCHES);
  if (!product->columns.count) {
    require_size(kernel, product->rows, LEAST_SLIDING_ROWS, 1L << 30);
    require_size(kernel, product->steps, LEAST_SLIDING_DEPTH, 1L << 30);
    return;
  }
  require_size(kernel, product->rows, LEAST_SIDE, 1L << 30);
  require_size(kernel, product->columns, has_narrow_tiles ? LEAST_NARROW_COLUMNS : LEAST_SIDE, 1L << 30);
  require_size(kernel, product->steps, LEAST_DEPTH, 1L << 30);
  const Expr *area = times(total_trips(product->rows), total_trips(product->columns));
  require(kernel, expr_long(LEAST_AREA), area);
  require(kernel, expr_binary(OP_DIVIDE, total_trips(product->steps), total_trips(product->batches)), area);
}

static void restate(const Product *product) {
  const Type *position = type_integer(4, false);
  Factor left = product->factors.items[0], right = product->factors.items[1];
  Contraction *tiles =
      MAKE(Contraction, .batch = var_new("batch", position), .row = var_new("row", position),
           .column = var_new("column", position), .step = var_new("step", position), .left_value = left.value,
           .right_value = right.value, .term = product->term, .sum = var_new("total", left.value->type),
           .depth = total_trips(product->steps), .rows = trips_of(product->rows), .columns = trips_of(product->columns),
           .steps = trips_of(product->steps), .has_columns = product->columns.count > 0,
           .is_convolution = product->steps.count > 1,
           .left_along_depth = is_along_depth(product, product->rows, left.address),
           .right_along_depth = is_along_depth(product, product->columns, right.address));
  left.value->name = "left";
  right.value->name = "right";
  tiles->left = address_function(product, tiles, product->rows, tiles->row, left.address);
  tiles->right = address_function(product, tiles, product->columns, tiles->column, right.address);
  tiles->finish = finish_function(product, tiles);

  Kernel *kernel = product->nest->kernel;
  kernel->layout = LAYOUT_TILES;
  kernel->contraction = tiles;
  kernel->body = BLOCK(tiles->left, tiles->right, tiles->finish);
  kernel->extents = EXPRS(total_trips(product->columns), total_trips(product->rows), total_trips(product->batches));
  require_worthwhile_sizes(product, kernel);
}

bool map_contraction(Nest *nest) {
  const Sweep *sweep = nest->sweep;
  FOR_EACH_REF(reference, nest->references)
    if (group_keeps_host_addresses(reference->group))
      return false;
  if (sweep->accumulations.count || sweep->arrays.count || sweep->prefixes.count || nest->kernel->pads.count ||
      stmt_has_kind(nest->body, STMT_EXIT) || stmt_has_kind(nest->body, STMT_CALL))
    return false;
  Product product = {.nest = nest};
  if (!find_levels(&product) || !find_factors(&product) || !classify_levels(&product) || !is_perfect_enough(&product))
    return false;
  restate(&product);
  return !nest->kernel->condition || !expr_is_int(nest->kernel->condition, 0);
}
