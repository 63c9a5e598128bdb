// transforms/gpu/jam.c: several iterations of a loop go through its inner loop together. What they all load there is
// then loaded once, and stays in registers: the other bodies of an n-body sum, or the point among many centres.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

enum { SMALL_LOOP = 160, LARGEST_LOOP = 400 }; // in nodes
enum { FEWEST_ITERATIONS = 2048 };             // of a sweep; fewer need all the threads that they can get

// An iteration, cut around its inner loop.
typedef struct Thirds {
  Stmt *before, *loop, *after;
} Thirds;

static Thirds thirds_of(const Stmt *body) {
  Thirds thirds = {stmt_block(), NULL, stmt_block()};
  FOR_EACH(stmt, flattened(body)) {
    if (!thirds.loop && stmt->kind == STMT_LOOP)
      thirds.loop = stmt;
    else
      block_add(thirds.loop ? thirds.after : thirds.before, stmt);
  }
  return thirds;
}

static bool has_fixed_head(const Level *outer, const Stmt *loop) {
  const Stmt *start = loop->init->statements.count == 1 ? loop->init->statements.items[0] : NULL;
  Vars changing = stmt_written_variables(outer->loop ? outer->loop : outer->body);
  PUSH(changing, outer->index);
  return start && start->var == loop->inner->counter && start->value && loop->step->statements.count == 1 &&
         !expr_mentions_any(start->value, changing) && !expr_mentions_any(loop->inner->upper, changing) &&
         !expr_reads_memory(start->value) && !expr_reads_memory(loop->inner->upper);
}

// A sweep's iterations are independent, so they may also store early. A repeated one does not store, and may then load
// other values than it would have: no address must depend on those.
static bool may_store_early(const Nest *nest, const Level *outer, const Stmt *before) {
  Vars own = stmt_declared_variables(nest->body);
  FOR_EACH_REF(reference, nest->references)
    if (expr_reads_memory(reference->address) || expr_mentions_any(reference->address, own))
      return false;
  return outer == nest->top && !stmt_has_kind(before, STMT_CALL) && !stmt_addressed_variables(nest->body).count;
}

// The inner loop's level, if it and all before it may run early, and more than once.
static const Level *jammable_loop(const Nest *nest, const Level *outer) {
  Thirds thirds = thirds_of(outer->body);
  const Level *inner = thirds.loop ? nest_level(nest, thirds.loop) : NULL;
  if (!inner || is_short(inner) || !inner->inner->is_independent || !has_fixed_head(outer, thirds.loop) ||
      stmt_is_left(outer->body) || stmt_may_escape(outer->body) || stmt_size(thirds.loop) > LARGEST_LOOP ||
      stmt_has_kind(thirds.before, STMT_LOOP) || stmt_has_kind(thirds.after, STMT_LOOP))
    return NULL;
  const Stmt *early = BLOCK(thirds.before, thirds.loop);
  Vars own = stmt_declared_variables(outer->body), addressed = stmt_addressed_variables(nest->body);
  FOR_EACH(var, stmt_free_variables(early))
    if (!CONTAINS(own, var) && (stmt_writes(outer->body, var) || CONTAINS(addressed, var)))
      return NULL;
  bool is_before_harmless = only_reads_fixed_memory(nest, thirds.before) || may_store_early(nest, outer, thirds.before);
  return is_before_harmless && only_reads_fixed_memory(nest, thirds.loop) ? inner : NULL;
}

// The loads that move with `inner`, and among them those that do not with `outer`.
static int count_loads(const Nest *nest, const Level *inner, const Level *outer) {
  int count = 0;
  FOR_EACH_REF(reference, nest->references)
    count +=
        expr_mentions(reference->address, inner->index) && !(outer && expr_mentions(reference->address, outer->index));
  return count;
}

// A copy of the level's iteration `index`.
static Stmt *iteration_at(const Level *level, Var *index) {
  if (!level->loop) {
    Map copies = {0};
    map_put(&copies, level->index, index);
    return stmt_clone(level->body, &copies);
  }
  Stmt *copy = stmt_clone(level->loop, NULL);
  pin_level(&(Level){.loop = copy, .body = copy->body, .inner = copy->inner}, expr_var(index));
  return copy;
}

static Stmt *store_only_if(Stmt *stmt, void *test) {
  return stmt->target && !stmt_written_variable(stmt) ? stmt_if(test, stmt, NULL) : stmt;
}

// Iterations `group` * `count` and on. Any beyond the last repeat that one, without its stores and its end.
static Stmt *jammed(const Level *level, Var *group, int count) {
  Stmt *code = stmt_block(), *steps = stmt_block(), *ends = stmt_block(), *loop = NULL;
  InnerLoop *inner = NULL;
  const Expr *first = expr_binary(OP_MULTIPLY, expr_cast(type_long(), expr_var(group)), expr_long(count));
  const Expr *last = expr_binary(OP_SUBTRACT, level->trips, expr_long(1));
  for (int i = 0; i < count; i++) {
    const Expr *wanted = expr_binary(OP_ADD, first, expr_long(i));
    Var *index =
        block_define(code, "member", i ? library_call("prange_min", type_long(), EXPRS(wanted, last)) : wanted);
    Thirds thirds = thirds_of(iteration_at(level, index));
    const Expr *exists = expr_binary(OP_LESS_EQUAL, wanted, last);
    if (i)
      walk_stmt(thirds.before, &(Walker){.after_stmt = store_only_if, .context = (void *)exists});
    block_add_all(code, thirds.before);
    block_add(ends, i ? stmt_if(exists, thirds.after, NULL) : thirds.after);
    block_add(steps, thirds.loop->body);
    if (!loop) {
      loop = thirds.loop;
      inner = arena_copy(loop->inner, sizeof *inner);
      continue;
    }
    stmt_substitute(thirds.loop->body, thirds.loop->inner->counter, expr_var(inner->counter));
    FOR_EACH_REF(reduction, thirds.loop->inner->reductions)
      PUSH(inner->reductions, *reduction);
  }
  loop->body = steps;
  loop->inner = inner;
  block_add(code, loop);
  block_add_all(code, ends);
  return code;
}

static bool jam_inner_loop(const Nest *nest, const Level *level) {
  const Level *inner = level && level->trips && !is_short(level) ? jammable_loop(nest, level) : NULL;
  if (!inner || !count_loads(nest, inner, level) || !has_fixed_head(nest->top, level->loop) ||
      stmt_size(inner->loop) > SMALL_LOOP)
    return false;
  int count = widest_element(nest) > 4 ? 4 : 8;
  InnerLoop *groups = arena_copy(level->inner, sizeof *groups);
  const Type *type = groups->counter->type == type_int() ? type_int() : type_long();
  groups->counter = var_new(format("%s_group", groups->counter->name), type);
  groups->uniform_trips = divided_up(level->trips, count);
  groups->upper = expr_cast(type, groups->uniform_trips);
  groups->step = 1;
  Stmt *loop =
      stmt_counting_loop(groups->counter, expr_zero(type), groups->upper, jammed(level, groups->counter, count));
  loop->inner = groups;
  *level->loop = *stmt_at(loop, level->loop->loc);
  return true;
}

// Those that form the grid have other threads for their neighbours.
bool jam_inner_loops(Nest *nest) {
  const Level *innermost = choose_grid(nest).innermost;
  bool has_changed = false;
  FOR_EACH(stmt, nest->kernel->pads.count ? (Stmts){0} : flattened(innermost->body))
    has_changed |= jam_inner_loop(nest, nest_level(nest, stmt));
  return has_changed;
}

static bool loads_several_arrays(const Nest *nest, const Level *inner) {
  const PointerGroup *group = NULL;
  FOR_EACH_REF(reference, nest->references) {
    if (!expr_mentions(reference->address, inner->index))
      continue;
    if (group && group != reference->group)
      return true;
    group = reference->group;
  }
  return false;
}

// The cache keeps up with a loop that loads one record, has branches, or computes in double precision.
const Sweep *jammed_sweep(Nest *nest) {
  const Level *inner = nest->kernel->pads.count ? NULL : jammable_loop(nest, nest->top);
  if (!inner || choose_grid(nest).innermost != nest->top || !can_be_shared(nest, inner) ||
      stmt_has_kind(inner->body, STMT_LOOP) || stmt_has_kind(inner->body, STMT_IF) || widest_element(nest) > 4 ||
      !loads_several_arrays(nest, inner) || count_loads(nest, inner, nest->top) != count_loads(nest, inner, NULL))
    return NULL;
  int count = stmt_size(inner->loop) > SMALL_LOOP ? 2 : 4;
  Sweep *sweep = arena_copy(nest->sweep, sizeof *sweep);
  sweep->body = jammed(nest->top, sweep->index, count);
  sweep->trips = divided_up(sweep->trips, count);
  kernel_assume(nest->kernel, expr_binary(OP_GREATER_EQUAL, nest->sweep->trips, expr_long(FEWEST_ITERATIONS)));
  return sweep;
}
