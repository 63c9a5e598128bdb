// transforms/plan/leftovers.c: what a loop leaves in its private scratch, where later code can see that.
// If one iteration writes all that any does, it works on the real memory. Otherwise an inspection stamps each element
// with its last writer, and that iteration stores it twice.
#include "analysis/coverage.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

// The stamps are on the caller's stack.
enum { MOST_STAMPS = 16 * 1024 };

// Of the marked loop's children; the marked loop itself if there is none around the access.
static const LoopFacts *outermost_loop_around(const Access *access) {
  const LoopFacts *loop = context_loop(access->context);
  while (loop->depth > 2)
    loop = loop->parent;
  return loop;
}

static bool are_within(Accesses accesses, const Context *context) {
  FOR_EACH(access, accesses)
    if (!context_is_within(access->context, context))
      return false;
  return true;
}

// The statement that just those iterations reach which write, if each of them writes all.
static Stmt *marks_full_writers(const Draft *draft, Accesses writes, Term *guard) {
  const Access *first = writes.items[0];
  const LoopFacts *loop = outermost_loop_around(first);
  const Context *context = context_without_assertions(loop->depth == 2 ? loop->outside : first->context);
  if (!first->size || !are_within(writes, context))
    return NULL;
  if (each_time_writes_all(draft->facts, writes, context, guard))
    return loop->depth == 1                   ? first->stmt
           : block_is_empty(loop->stmt->init) ? NULL
                                              : loop->stmt->init->statements.items[0];
  bool is_one_loop = loop->depth == 2 && loop_is_exact(loop) && are_within(writes, loop->inside);
  Term *runs = is_one_loop ? term_compare(OP_GREATER, loop->trips, draft_constant(draft, 0)) : NULL;
  return runs && each_time_writes_all(draft->facts, writes, context, term_and(guard, runs))
             ? loop->stmt->body->statements.items[0]
             : NULL;
}

static bool can_be_stamped(Draft *draft, Accesses writes) {
  const Type *element = writes.items[0]->reach.base->type->element;
  FOR_EACH(write, writes)
    if (write->stmt->kind != STMT_ASSIGN || write->expr->kind != EXPR_INDEX || write->expr->type != element ||
        excerpt_locating(draft, write)->slice->failure)
      return false;
  return draft->source->marking == LOOP_MARKED && type_is_scalar(element);
}

const Leftovers *plan_leftovers(Draft *draft, Accesses writes, Term *guard) {
  if (!draft->found && last_iteration_writes_all(draft->facts, writes, guard))
    return NEW(Leftovers);
  Stmt *writing = marks_full_writers(draft, writes, guard);
  if (writing)
    return MAKE(Leftovers, .writing = writing);
  return can_be_stamped(draft, writes) ? MAKE(Leftovers, .stamped = writes) : NULL;
}

// ---- Inspections

static bool find_last_writer(Draft *draft, const Group *group, Leftovers *leftovers) {
  Excerpt *excerpt = excerpt_for(draft, (Needs){.reached = BLOCK(leftovers->writing)->statements});
  if (excerpt->slice->failure)
    return refuse_scratch(draft, group->accesses.items[0]);
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Fold latest = {.op = COMBINE_MAX};
  Var *last = leftovers->last_writer = add_plain_accumulation(sweep, "last_writer", latest, type_long());
  map_put(&excerpt->additions, leftovers->writing,
          stmt_set(last, fold_apply(latest, expr_var(last), expr_var(draft->index))));
  sweep_add_excerpt(draft, sweep, excerpt, true);
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  return true;
}

static const Expr *position_of(const Group *group, const Expr *pointer) {
  return expr_binary(OP_DISTANCE, pointer, expr_var(group->base->var));
}

static const Expr *stamp_at(const Leftovers *leftovers, const Expr *position) {
  return expr_index(expr_var(leftovers->stamps->base), expr_binary(OP_SUBTRACT, position, expr_var(leftovers->first)));
}

static const Expr *own_stamp(const Draft *draft) { return expr_binary(OP_ADD, expr_var(draft->index), expr_long(1)); }

static void reserve_stamps(Draft *draft, const Group *group, Leftovers *leftovers) {
  const Footprint *real = group->footprint;
  const Expr *size = expr_long(real->base->type->element->size), *low = expr_var(real->low),
             *high = expr_var(real->high);
  const Expr *count = expr_select(expr_binary(OP_LESS, low, high),
                                  expr_binary(OP_DIVIDE, expr_binary(OP_SUBTRACT, high, low), size), expr_long(1));
  Var *length = block_define(host_code(draft), "stamp_count", count),
      *stamps = var_new("stamps", type_pointer(type_long()));
  host_guard(draft, expr_binary(OP_LESS_EQUAL, expr_var(length), expr_long(MOST_STAMPS)),
             format("'%s' has at most %d elements in use", real->name, MOST_STAMPS));
  Stmt *code = host_code(draft);
  const Expr *bytes = expr_binary(OP_MULTIPLY, expr_var(length), expr_long(8)),
             *start = expr_cast(type_long(), expr_var(stamps));
  block_add(code, MAKE(Stmt, .kind = STMT_ALLOCATE, .var = stamps, .value = bytes));
  block_add(code,
            library_statement("memset", EXPRS(expr_var(stamps), expr_zero(type_int()), expr_cast(type_size(), bytes))));
  leftovers->first = block_define(
      code, "first_stamped",
      expr_binary(OP_DIVIDE, expr_binary(OP_SUBTRACT, low, expr_cast(type_long(), expr_var(real->base))), size));
  leftovers->stamps = MAKE(Footprint, .name = "stamps", .base = stamps, .reads = true, .writes = true);
  leftovers->stamps->low = block_define(code, "stamps_low", start);
  leftovers->stamps->high = block_define(code, "stamps_high", expr_binary(OP_ADD, start, bytes));
}

static bool stamp_elements(Draft *draft, const Group *group, Leftovers *leftovers) {
  reserve_stamps(draft, group, leftovers);
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  const ArrayAccumulation *latest =
      MAKE(ArrayAccumulation, "stamps", {.op = COMBINE_MAX}, type_long(), leftovers->stamps);
  FOR_EACH(write, leftovers->stamped) {
    Excerpt *excerpt = excerpt_locating(draft, write);
    if (excerpt->slice->failure)
      return refuse_scratch(draft, write);
    const Expr *stamp = stamp_at(leftovers, position_of(group, expr_address(write->expr)));
    map_put(&excerpt->additions, write->stmt,
            MAKE(Stmt, .kind = STMT_UPDATE, .loc = write->loc, .target = stamp, .value = own_stamp(draft),
                 .array = latest));
    sweep_add_excerpt(draft, sweep, excerpt, true);
  }
  PUSH(sweep->arrays, latest);
  PUSH(sweep->footprints, leftovers->stamps);
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  draft->plan->host_only = format("the last value of each element of '%s' must be kept", group->footprint->name);
  return true;
}

bool inspect_for_leftovers(Draft *draft, const Group *group) {
  Leftovers *leftovers = (Leftovers *)group->leftovers;
  if (leftovers && leftovers->writing)
    return find_last_writer(draft, group, leftovers);
  return !leftovers || !leftovers->stamped.count || stamp_elements(draft, group, leftovers);
}

// ---- The main sweep

static void store_twice(Draft *draft, const Group *group) {
  const Leftovers *leftovers = group->leftovers;
  Var *real = block_define(host_code(draft), format("real_%s", group->base->var->name), expr_var(group->base->var));
  FOR_EACH(write, leftovers->stamped) {
    Stmt *block = stmt_block();
    const Expr *position = expr_var(block_define(block, "position", position_of(group, expr_address(write->expr))));
    block_add(block, arena_copy(write->stmt, sizeof *write->stmt));
    Stmt *keeps = stmt_assign(expr_index(expr_var(real), position), expr_index(expr_var(group->base->var), position));
    block_add(block, stmt_if(expr_binary(OP_EQUAL, stamp_at(leftovers, position), own_stamp(draft)), keeps, NULL));
    *write->stmt = *block;
  }
}

const Expr *keep_leftovers(Draft *draft, const Group *group, const Expr *copy) {
  const Leftovers *leftovers = group->leftovers;
  if (leftovers->stamped.count) {
    store_twice(draft, group);
    return copy;
  }
  const Expr *last = leftovers->last_writer ? expr_var(leftovers->last_writer)
                                            : expr_binary(OP_SUBTRACT, expr_var(draft->trips), expr_long(1));
  return expr_select(expr_binary(OP_EQUAL, expr_var(draft->index), last), expr_var(group->base->var), copy);
}
