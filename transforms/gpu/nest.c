// transforms/gpu/nest.c: see nest.h.
#include "transforms/gpu/nest.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include <stdlib.h>

enum { LARGEST_DEFINITION = 128, SMALL_BODY = 400, SEQUENTIAL_BYTES = 16 }; // the first two count nodes

// ---- The survey

typedef struct Surveyor {
  Nest *nest;
  Vars reassigned;
  Map definitions;
} Surveyor;

static const Expr *expanded(const Surveyor *surveyor, const Expr *expr);

static const Expr *definition_of(const Expr *expr, void *context) {
  return expr->kind == EXPR_VAR ? map_get(&((Surveyor *)context)->definitions, expr->var) : NULL;
}

static const Expr *expanded(const Surveyor *surveyor, const Expr *expr) {
  return walk_expr(expr, &(Walker){.before_expr = definition_of, .context = (void *)surveyor});
}

static const Expr *counter_at(const InnerLoop *inner, const Expr *first, const Expr *index) {
  const Type *type = inner->counter->type;
  const Type *sum_type = type->size >= 4 && llabs(inner->step) == 1 ? type : type_long();
  const Expr *distance = expr_binary(OP_MULTIPLY, expr_cast(sum_type, index), expr_int(sum_type, llabs(inner->step)));
  return expr_cast(type, expr_binary(inner->step > 0 ? OP_ADD : OP_SUBTRACT, expr_cast(sum_type, first), distance));
}

static const Expr *first_value(const Stmt *loop) {
  const Expr *first = NULL;
  FOR_EACH(stmt, loop->init->statements)
    if (stmt_writes(stmt, loop->inner->counter))
      first = stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN ? stmt->value : NULL;
  return first;
}

static void note_reference(Surveyor *surveyor, const Expr *lvalue, bool is_store, const Level *level) {
  Nest *nest = surveyor->nest;
  const Expr *pointer = accessed_pointer(lvalue);
  const PointerGroup *group = pointer ? pointers_group(nest->pointers, pointer) : NULL;
  if (!group || group_is_private(group))
    return;
  const Expr *address = expanded(surveyor, target_of(lvalue).address);
  PUSH(nest->references, (Reference){address, group, lvalue->type->size, is_store, level});
  map_put(&nest->expansions, lvalue, address);
}

static void survey(Surveyor *surveyor, Stmt *stmt, const Level *level);

static void survey_counted_loop(Surveyor *surveyor, Stmt *loop, const Level *outer) {
  const InnerLoop *inner = loop->inner;
  Level *level = MAKE(Level, .loop = loop, .body = loop->body, .inner = inner, .trips = inner->uniform_trips,
                      .index = var_new(format("%s_step", inner->counter->name), type_long()), .outer = outer);
  map_put(&surveyor->nest->levels, loop, level);
  survey(surveyor, loop->init, outer);
  survey(surveyor, loop->test, outer);
  const Expr *first = first_value(loop) ? expanded(surveyor, first_value(loop)) : expr_var(inner->counter);
  map_put(&surveyor->definitions, inner->counter, counter_at(inner, first, expr_var(level->index)));
  survey(surveyor, loop->body, level);
  map_put(&surveyor->definitions, inner->counter, NULL);
}

static void survey(Surveyor *surveyor, Stmt *stmt, const Level *level) {
  if (stmt->kind == STMT_LOOP && stmt->inner && stmt->inner->counter->type->kind == TYPE_INT) {
    survey_counted_loop(surveyor, stmt, level);
    return;
  }
  Exprs reads = stmt_own_reads(stmt);
  FOR_EACH(read, reads)
    note_reference(surveyor, read, false, level);
  if (stmt->target)
    note_reference(surveyor, stmt->target, true, level);
  if (stmt->kind == STMT_ASSIGN)
    map_put(&surveyor->nest->expansions, stmt, expanded(surveyor, stmt->value));
  if (stmt->kind == STMT_DECLARE && stmt->value && type_is_scalar(stmt->var->type) &&
      !CONTAINS(surveyor->reassigned, stmt->var)) {
    const Expr *value = expanded(surveyor, stmt->value);
    if (expr_nodes(value).count <= LARGEST_DEFINITION)
      map_put(&surveyor->definitions, stmt->var, value);
  }
  Stmts children = stmt_children(stmt);
  FOR_EACH(child, children)
    survey(surveyor, child, level);
}

void nest_survey(Nest *nest) {
  Surveyor surveyor = {.nest = nest, .reassigned = stmt_addressed_variables(nest->body)};
  Stmts statements = stmt_descendants(nest->body);
  FOR_EACH(stmt, statements)
    if (stmt->kind != STMT_DECLARE && stmt_written_variable(stmt))
      PUSH_UNIQUE(surveyor.reassigned, stmt_written_variable(stmt));
  nest->top = MAKE(Level, .body = nest->body, .index = nest->sweep->index, .trips = nest->sweep->trips);
  survey(&surveyor, nest->body, nest->top);
}

const Level *nest_level(const Nest *nest, const Stmt *loop) { return map_get(&nest->levels, loop); }

bool is_within(const Level *level, const Level *outer) {
  while (level && level != outer)
    level = level->outer;
  return level != NULL;
}

bool is_short(const Level *level) {
  return level && level->trips && level->trips->kind == EXPR_INT && (int64_t)level->trips->bits <= SHORT_LOOP;
}

const Expr *divided_up(const Expr *count, int64_t divisor) {
  return expr_binary(OP_DIVIDE, expr_binary(OP_ADD, count, expr_long(divisor - 1)), expr_long(divisor));
}

// ---- Slopes

static const Expr *combined(Op op, const Expr *left, const Expr *right) {
  return left && right ? expr_binary(op, expr_cast(type_long(), left), expr_cast(type_long(), right)) : NULL;
}

static const Expr *slope(const Var *index, const Expr *expr);

static const Expr *place_slope(const Var *index, const Expr *place) {
  if (place->kind == EXPR_FIELD)
    return place_slope(index, operand(place, 0));
  if (place->kind != EXPR_INDEX)
    return expr_long(0);
  const Expr *base = operand(place, 0);
  return combined(OP_ADD, base->type->kind == TYPE_POINTER ? slope(index, base) : place_slope(index, base),
                  combined(OP_MULTIPLY, slope(index, operand(place, 1)), expr_long(place->type->size)));
}

static const Expr *binary_slope(const Var *index, const Expr *expr) {
  const Expr *left = operand(expr, 0), *right = operand(expr, 1);
  if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
    return combined(expr->op, slope(index, left), slope(index, right));
  if (expr->op == OP_MULTIPLY && !expr_mentions(left, index))
    return combined(OP_MULTIPLY, slope(index, right), left);
  if ((expr->op == OP_MULTIPLY || expr->op == OP_SHIFT_LEFT) && !expr_mentions(right, index))
    return combined(expr->op, slope(index, left), right);
  return NULL;
}

// Narrow types wrap in earnest; an address that wraps in 32 bits or more has left its array.
static const Expr *slope(const Var *index, const Expr *expr) {
  if (!expr_mentions(expr, index))
    return expr_long(0);
  if (type_is_floating(expr->type) || expr->type->size < 4)
    return NULL;
  if (expr->kind == EXPR_VAR)
    return expr_long(1);
  if (expr->kind == EXPR_CAST)
    return slope(index, operand(expr, 0));
  if (expr->kind == EXPR_ADDRESS)
    return place_slope(index, operand(expr, 0));
  if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE)
    return combined(OP_SUBTRACT, expr_long(0), slope(index, operand(expr, 0)));
  return expr->kind == EXPR_BINARY ? binary_slope(index, expr) : NULL;
}

const Expr *slope_along(const Level *level, const Expr *expanded) {
  return expr_mentions_any(expanded, stmt_written_variables(level->body)) ? NULL : slope(level->index, expanded);
}

bool is_sequential(const Level *level, const Reference *reference) {
  const Expr *bytes = slope(level->index, reference->address);
  int64_t step = bytes && bytes->kind == EXPR_INT ? llabs((int64_t)bytes->bits) : 0;
  return step > 0 && (step <= reference->size || step <= SEQUENTIAL_BYTES);
}

// ---- Statements

bool is_unordered(const InnerLoop *inner) {
  FOR_EACH_REF(reduction, inner->reductions)
    if (reduction->fold.nan == NAN_RESTARTS)
      return false;
  return inner->is_independent || inner->is_independent_but_for_updates;
}

static bool is_fixed(const Nest *nest, const Expr *read) {
  const Expr *pointer = accessed_pointer(read);
  const PointerGroup *group = pointer ? pointers_group(nest->pointers, pointer) : NULL;
  FOR_EACH(footprint, nest->sweep->footprints)
    if (group && footprint->may_be_in_place && CONTAINS(group->bases, footprint->base) &&
        !CONTAINS(nest->kernel->restricted, footprint->base))
      return false;
  return !group || group_is_read_only(nest->sweep, group);
}

bool only_reads_fixed_memory(const Nest *nest, const Stmt *code) {
  FOR_EACH(stmt, stmt_descendants(code)) {
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_ALLOCATE || (stmt->target && !stmt_written_variable(stmt)))
      return false;
    FOR_EACH(read, stmt_own_reads(stmt))
      if (!is_fixed(nest, read))
        return false;
  }
  return true;
}

bool is_repeatable(const Nest *nest, const Stmt *stmt) {
  Vars own = stmt_declared_variables(nest->body);
  FOR_EACH(part, stmt_descendants(stmt)) {
    bool sets_own = part->kind == STMT_ASSIGN && CONTAINS(own, stmt_written_variable(part));
    if (!sets_own && part->kind != STMT_DECLARE && part->kind != STMT_BLOCK && part->kind != STMT_IF)
      return false;
  }
  return only_reads_fixed_memory(nest, stmt);
}

Stmts flattened(const Stmt *block) {
  Stmts all = {0};
  FOR_EACH(stmt, block->statements) {
    Stmts parts = stmt->kind == STMT_BLOCK && !stmt_is_left(stmt) ? flattened(stmt) : BLOCK(stmt)->statements;
    FOR_EACH(part, parts)
      PUSH(all, part);
  }
  return all;
}

int64_t widest_element(const Nest *nest) {
  int64_t size = 0;
  FOR_EACH_REF(reference, nest->references)
    size = reference->size > size ? reference->size : size;
  return size;
}

// Small bodies wait mostly for memory, so several at once hide that. Where the hardware deals out the blocks, 16 bytes
// of each array do.
static int unroll_factor(const Nest *nest, const Stmt *body, Axis axis) {
  if (stmt_has_kind(body, STMT_LOOP) || stmt_has_kind(body, STMT_CALL) || stmt_size(body) > SMALL_BODY)
    return 1;
  if (axis == AXIS_SLICE)
    return widest_element(nest) <= 4 ? 8 : 4;
  if (axis == AXIS_X)
    return widest_element(nest) >= 8 && !nest->sweep->accumulations.count && !nest->sweep->arrays.count ? 2 : 4;
  int calls = 0;
  FOR_EACH(node, stmt_nodes(body))
    calls += node->kind == EXPR_CALL;
  return calls > 1 ? 2 : kernel_is_arithmetic(nest->kernel) && widest_element(nest) <= 4 ? 8 : 4;
}

// A compiler moves no load across a branch, and these have some.
static bool has_branches(const Stmt *body) {
  FOR_EACH(node, stmt_nodes(body))
    if (type_is_floating(node->type) && ((node->kind == EXPR_CALL && node->function->name[0] != 'f') ||
                                         (node->kind == EXPR_BINARY && node->op == OP_DIVIDE)))
      return true;
  return stmt_has_kind(body, STMT_UPDATE);
}

// The addresses that every iteration of the sweep loads from, next to those of its neighbours.
static Exprs streams_of(const Nest *nest) {
  Exprs addresses = {0};
  Vars own = stmt_declared_variables(nest->body);
  FOR_EACH(stmt, flattened(nest->body))
    FOR_EACH(read, stmt_own_reads(stmt)) {
      const Expr *address = map_get(&nest->expansions, read);
      bool is_new = address && !expr_reads_memory(address) && !expr_mentions_any(address, own) &&
                    is_sequential(nest->top, &(Reference){.address = address, .size = read->type->size}) &&
                    !group_keeps_host_addresses(pointers_group(nest->pointers, address));
      FOR_EACH(known, addresses)
        is_new = is_new && !expr_equal(known, address);
      if (is_new)
        PUSH(addresses, address);
    }
  return addresses;
}

static const Expr *trip_count(const InnerLoop *inner, const Expr *first) {
  const Expr *upper = inner->upper, *start = expr_cast(upper->type, first);
  const Expr *low = inner->step > 0 ? start : upper, *high = inner->step > 0 ? upper : start;
  const Expr *distance = expr_binary(OP_SUBTRACT, expr_cast(type_long(), high), expr_cast(type_long(), low));
  const Expr *rounded = expr_binary(OP_ADD, distance, expr_long(llabs(inner->step) - 1));
  return expr_select(expr_binary(OP_LESS, low, high), expr_binary(OP_DIVIDE, rounded, expr_long(llabs(inner->step))),
                     expr_long(0));
}

// Turns the loop into a block that has run its head, and returns the counter's first value.
static const Expr *open_up(const Level *level) {
  Stmt *loop = level->loop, *block = stmt_at(stmt_block(), loop->loc);
  const Expr *first = first_value(loop);
  block_add_all(block, loop->init);
  block_add_all(block, loop->test);
  if (!first || first->kind != EXPR_INT)
    first = expr_var(block_define(block, "first", expr_var(level->inner->counter)));
  *loop = *block;
  return first;
}

Stmt *spread_loop(Nest *nest, Spread spread, Stmt *body, Loc loc) {
  Stmt *loop = stmt_at(stmt_counting_loop(spread.index, expr_zero(spread.index->type), spread.count, body), loc);
  if (spread.axis == AXIS_X || spread.axis == AXIS_TEAM || spread.axis == AXIS_SLICE)
    spread.unroll = unroll_factor(nest, body, spread.axis);
  else if (!spread.unroll)
    spread.unroll = 1;
  if (spread.axis == AXIS_X && nest->plan->clauses.block.count) // a thread's steps need blocks of whole warps
    spread.unroll = 1;
  if (spread.unroll > 1 && body == nest->body && has_branches(body) && widest_element(nest) >= 4)
    spread.prefetches = streams_of(nest);
  if (spread.axis == AXIS_X)
    nest->kernel->unroll = spread.unroll;
  map_put(&nest->kernel->spreads, loop, arena_copy(&spread, sizeof spread));
  return loop;
}

Stmt *spread_level(Nest *nest, const Level *level, Axis axis) {
  if (!level->loop) {
    const Var *counter = nest->sweep->counter;
    Spread spread = {
        .axis = axis, .index = level->index, .count = level->trips, .is_narrow = counter && counter->type->size < 8};
    return nest->kernel->body = BLOCK(spread_loop(nest, spread, nest->body, nest->plan->loop->loc));
  }
  const InnerLoop *inner = level->inner;
  Stmt *block = level->loop;
  bool outlives_loop = !CONTAINS(stmt_declared_variables(block->init), inner->counter);
  const Expr *first = open_up(level);
  const Type *index_type =
      axis == AXIS_TEAM && inner->counter->type == type_int() ? type_integer(4, false) : type_long();
  Spread spread = {.axis = axis,
                   .index = var_new(level->index->name, index_type),
                   .is_narrow = inner->counter->type->size < 8,
                   .inner = inner};
  spread.count = expr_var(block_define(block, "count", expr_cast(index_type, trip_count(inner, first))));
  Stmt *body = BLOCK(stmt_set(inner->counter, counter_at(inner, first, expr_var(spread.index))), level->body);
  block_add(block, spread_loop(nest, spread, body, block->loc));
  if (outlives_loop)
    block_add(block, stmt_set(inner->counter, counter_at(inner, first, spread.count)));
  return block;
}

void pin_level(const Level *level, const Expr *index) {
  const Expr *first = open_up(level);
  block_add(level->loop, stmt_set(level->inner->counter, counter_at(level->inner, first, index)));
  block_add(level->loop, level->body);
}
