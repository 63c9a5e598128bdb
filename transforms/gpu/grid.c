// transforms/gpu/grid.c: a perfect nest of independent loops as a grid, with neighbouring threads on neighbouring
// addresses. The loops stay where they are: each thread runs the code between them, and its part of each loop.
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

enum { AXES = 3 };

// Each thread has its own states, but any other reduction would need its threads to meet.
static bool only_folds_states(const Nest *nest, const InnerLoop *inner) {
  Vars own = stmt_declared_variables(nest->body);
  FOR_EACH_REF(reduction, inner->reductions)
    if (CONTAINS(own, reduction->var))
      return false;
  return true;
}

static bool is_repeatable_test(const Nest *nest, const Expr *test) {
  return is_repeatable(nest, stmt_if(test, NULL, NULL));
}

// The level that `block` ends in, if all before it can be repeated.
static const Level *nested_level(const Nest *nest, const Stmt *block) {
  Stmts statements = flattened(block);
  if (!statements.count)
    return NULL;
  for (int i = 0; i < statements.count - 1; i++)
    if (!is_repeatable(nest, statements.items[i]))
      return NULL;
  const Stmt *last = LAST(statements);
  if (last->kind == STMT_IF && block_is_empty(last->otherwise) && is_repeatable_test(nest, last->value))
    return nested_level(nest, last->body);
  const Level *level = nest_level(nest, last);
  bool qualifies = level && level->trips && is_unordered(level->inner) && only_folds_states(nest, level->inner) &&
                   is_repeatable(nest, BLOCK(last->init, last->test)) && is_repeatable_test(nest, level->inner->upper);
  return qualifies ? level : NULL;
}

// Scattered stores cost more than scattered loads, and an inner loop's more than an outer one's.
static int coalescing_gain(const Nest *nest, const Level *level) {
  int gain = 0;
  FOR_EACH_REF(reference, nest->references) {
    int weight = reference->is_store ? 3 : 2;
    for (const Level *around = reference->level; around->outer && weight < 1 << 20; around = around->outer)
      weight *= 4;
    gain += is_sequential(level, reference) ? weight : 0;
  }
  return gain;
}

GridPlan choose_grid(const Nest *nest) {
  const Level *innermost = nest->top, *best = nest->top;
  for (const Level *level; pass_is_enabled(nest->unit, "collapse") && (level = nested_level(nest, innermost->body));) {
    innermost = level;
    if (coalescing_gain(nest, level) >= coalescing_gain(nest, best))
      best = level;
  }
  GridPlan grid = {.innermost = innermost};
  PUSH(grid.axes, best);
  for (const Level *level = innermost; level; level = level->outer) {
    int kept_for_top = level != nest->top && best != nest->top; // deeper nests keep some loops in each thread
    if (level != best && grid.axes.count + kept_for_top < AXES)
      PUSH(grid.axes, level);
  }
  return grid;
}

void map_grid(Nest *nest, GridPlan grid) {
  FOR_EACH(level, grid.axes)
    PUSH(nest->kernel->extents, level->trips);
  for (const Level *level = grid.innermost; level; level = level->outer) {
    int axis = list_find((const void *)grid.axes.items, grid.axes.count, level);
    if (axis >= 0)
      spread_level(nest, level, (Axis)axis);
  }
}
