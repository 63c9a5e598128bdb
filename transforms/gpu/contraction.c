// transforms/gpu/contraction.c: recognises a nest that sums products of two arrays' elements, however its loops are
// ordered and its subscripts written, and restates it as a matrix product. Each loop moves the one factor (a row), the
// other (a column), or neither the result (a step). A convolution is one too: its rows are the pixels.
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/mappings.h"

enum { LEAST_SIDE = 8, LEAST_DEPTH = 4 }; // below these, most of a tile would be padding

typedef struct Product {
  Nest *nest;
  Levels levels; // outermost first
  Stmt *update;  // target = target + scale * left * right
  Op op;
  const Expr *scale;
  Exprs factors; // their expanded addresses
  Levels rows, columns, steps;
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

static bool add_factors(Product *product, const Expr *expr) {
  if (depends_on_host_only(product, expr)) {
    product->scale = product->scale ? expr_binary(OP_MULTIPLY, product->scale, expr) : expr;
    return true;
  }
  if (expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY && !expr->is_exact)
    return add_factors(product, operand(expr, 0)) && add_factors(product, operand(expr, 1));
  const Expr *load = expr->kind == EXPR_CAST ? operand(expr, 0) : expr, *pointer = accessed_pointer(load);
  if (!pointer || load->type->kind == TYPE_COMPLEX || target_of(load).address->type->element != load->type ||
      !is_affine(product, expr_address(load)))
    return false;
  PUSH(product->factors, expr_address(load));
  return group_is_read_only(product->nest->sweep, pointers_group(product->nest->pointers, pointer));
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

// Neighbouring threads finish neighbouring columns, so those are the side of the innermost result loop.
static bool classify_levels(Product *product) {
  const Level *last_result = NULL;
  FOR_EACH(level, product->levels) {
    if (is_step(product, level))
      PUSH(product->steps, level);
    else
      last_result = level;
  }
  const Expr **factors = product->factors.items;
  if (expr_mentions(factors[0], last_result->index))
    factors = (product->factors = EXPRS(factors[1], factors[0])).items;
  FOR_EACH(level, product->levels) {
    if (CONTAINS(product->steps, level))
      continue;
    bool moves_right = expr_mentions(factors[1], level->index);
    if (moves_right && expr_mentions(factors[0], level->index))
      return false;
    PUSH(*(moves_right ? &product->columns : &product->rows), level);
  }
  return product->steps.count && product->rows.count && product->columns.count;
}

// ---- Restating it

static const Expr *total_trips(Levels levels) {
  const Expr *total = expr_long(1);
  FOR_EACH(level, levels)
    total = expr_binary(OP_MULTIPLY, total, level->trips);
  return total;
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

static Stmt *address_function(const Product *product, Levels lines, Var *line, Var *step, const Expr *address) {
  Stmt *block = stmt_block(), *result = stmt_new(STMT_RETURN, product->update->loc);
  declare_indices(block, lines, expr_var(line));
  declare_indices(block, product->steps, expr_var(step));
  result->value = address;
  block_add(block, result);
  return stmt_clone(block, NULL);
}

static bool moves_along(const Level *level, const Expr *address) {
  return is_sequential(level, &(Reference){.address = address, .size = address->type->element->size});
}

// Several loops of steps make a step's address dear, and fetching along the depth computes the fewest.
static bool is_along_depth(const Product *product, Levels lines, const Expr *address) {
  return !moves_along(LAST(lines), address) || product->steps.count > 1;
}

// The iteration as written, with each loop of steps cut down to one pass that adds the whole sum.
static Stmt *finish_function(const Product *product, const Contraction *tiles) {
  Stmt *block = stmt_block(), *update = product->update;
  const Expr *sum = expr_var(tiles->sum);
  update->value =
      expr_binary(product->op, update->target, product->scale ? expr_binary(OP_MULTIPLY, product->scale, sum) : sum);
  declare_indices(block, product->rows, expr_var(tiles->row));
  declare_indices(block, product->columns, expr_var(tiles->column));
  FOR_EACH(level, product->levels)
    if (level->loop)
      pin_level(level, CONTAINS(product->steps, level) ? expr_long(0) : expr_var(level->index));
  block_add_all(block, product->nest->body);
  return block;
}

static void require(Kernel *kernel, Op op, const Expr *value, int64_t limit) {
  const Expr *test = expr_binary(op, value, expr_long(limit));
  kernel->condition = kernel->condition ? expr_binary(OP_AND_THEN, kernel->condition, test) : test;
}

static void require_size(Kernel *kernel, Levels levels, int64_t least) {
  for (int i = 0; i < levels.count && levels.count > 1; i++)
    require(kernel, OP_GREATER, levels.items[i]->trips, 0);
  require(kernel, OP_GREATER_EQUAL, total_trips(levels), least);
  require(kernel, OP_LESS, total_trips(levels), 1L << 30);
}

static void restate(const Product *product) {
  const Type *position = type_integer(4, false);
  const Expr *left = product->factors.items[0], *right = product->factors.items[1];
  Contraction *tiles =
      MAKE(Contraction, .row = var_new("row", position), .column = var_new("column", position),
           .step = var_new("step", position), .sum = var_new("total", product->update->target->type),
           .depth = total_trips(product->steps), .left_along_depth = is_along_depth(product, product->rows, left),
           .right_along_depth = is_along_depth(product, product->columns, right));
  tiles->left = address_function(product, product->rows, tiles->row, tiles->step, left);
  tiles->right = address_function(product, product->columns, tiles->column, tiles->step, right);
  tiles->finish = finish_function(product, tiles);

  Kernel *kernel = product->nest->kernel;
  kernel->layout = LAYOUT_TILES;
  kernel->contraction = tiles;
  kernel->body = BLOCK(tiles->left, tiles->right, tiles->finish);
  kernel->extents = EXPRS(total_trips(product->columns), total_trips(product->rows));
  require_size(kernel, product->rows, LEAST_SIDE);
  require_size(kernel, product->columns, LEAST_SIDE);
  require_size(kernel, product->steps, LEAST_DEPTH);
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
  return true;
}
