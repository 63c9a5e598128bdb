// transforms/gpu/teams.c: several threads for each iteration, which share out its inner loops: rows, sparse rows,
// pairs. All members run the code between those loops, with the same values, so they never part ways. Only the leader
// stores there. Run time picks the team's size, which may be 1.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/mappings.h"

typedef struct Teamwork {
  Nest *nest;
  const Level *across; // the loop along AXIS_X
  Levels shared_loops;
  Stmts leader_stores;
} Teamwork;

typedef enum Reach { REACHES_NOTHING = 0, REACHES_OWN = 1, REACHES_SHARED = 2 } Reach;

static int reach_of(const Nest *nest, const Expr *pointer) {
  if (!pointer || pointer->type->kind != TYPE_POINTER)
    return REACHES_NOTHING;
  const PointerGroup *group = pointers_group(nest->pointers, pointer);
  return (group_is_shared(group) ? 0 : REACHES_OWN) | (group_is_private(group) ? 0 : REACHES_SHARED);
}

// The memory that the statement itself may write through pointers.
static int written_by(const Nest *nest, const Stmt *stmt) {
  int reach = stmt->target ? reach_of(nest, accessed_pointer(stmt->target)) : REACHES_NOTHING;
  FOR_EACH(argument, stmt->arguments) {
    bool may_write = argument->type->kind == TYPE_POINTER && library_role(stmt_callee(stmt)) != LIBRARY_ABORT &&
                     !group_is_read_only(nest->sweep, pointers_group(nest->pointers, argument));
    reach |= may_write ? reach_of(nest, argument) : REACHES_NOTHING;
    if (argument->type->kind == TYPE_RECORD) // it may hold pointers
      reach |= REACHES_OWN | REACHES_SHARED;
  }
  return reach;
}

static int written_in(const Nest *nest, const Stmt *root) {
  int reach = REACHES_NOTHING;
  Stmts statements = stmt_descendants(root);
  FOR_EACH(stmt, statements)
    reach |= written_by(nest, stmt);
  return reach;
}

// A NaN makes some minima and maxima depend on the order. Such a loop is run again in order, so it must have no
// effects.
static bool can_be_rerun(const Nest *nest, const Level *level) {
  return level->inner->is_independent_without_nan && !written_in(nest, level->body) &&
         level->loop->init->statements.count == 1;
}

// The variables that are set whenever the loop's minimum or maximum is.
static Vars payloads_of(const InnerLoop *inner) {
  Vars payloads = {0};
  FOR_EACH_REF(reduction, inner->reductions)
    if (reduction->part == CHOICE_PAYLOAD)
      PUSH(payloads, reduction->var);
  return payloads;
}

bool can_be_shared(const Nest *nest, const Level *level) {
  if (!level ||
      !(is_unordered(level->inner) || level->inner->is_independent_but_for_choice || can_be_rerun(nest, level)) ||
      is_short(level) || (written_in(nest, level->body) & REACHES_OWN))
    return false;
  Vars allowed = stmt_declared_variables(level->body);
  FOR_EACH_REF(reduction, level->inner->reductions) {
    if (reduction->fold.op >= COMBINE_LAST && reduction->part != CHOICE_PAYLOAD)
      return false;
    PUSH(allowed, reduction->var);
  }
  Vars written = stmt_written_variables(level->body);
  FOR_EACH(var, written)
    if (!CONTAINS(allowed, var))
      return false;
  return true;
}

static int sequential_references(const Nest *nest, const Level *level) {
  int count = 0;
  FOR_EACH_REF(reference, nest->references)
    count += is_sequential(level, reference);
  return count;
}

static bool has_better_inside(Nest *nest, const Level *level) {
  FOR_EACH(stmt, nest->shares_outer_loops ? (Stmts){0} : stmt_descendants(level->body)) {
    const Level *inner = nest_level(nest, stmt);
    if (can_be_shared(nest, inner) && sequential_references(nest, inner) > sequential_references(nest, level)) {
      nest->inner_trips = inner->trips;
      return true;
    }
  }
  return false;
}

// Returns false if the members would repeat a long loop, or a store that is not the leader's to make.
static bool divide_work(Teamwork *work, Stmt *stmt) {
  Nest *nest = work->nest;
  const Level *level = nest_level(nest, stmt);
  if (can_be_shared(nest, level) && !has_better_inside(nest, level)) {
    PUSH(work->shared_loops, level);
    return divide_work(work, stmt->init) && divide_work(work, stmt->test);
  }
  int reach = written_by(nest, stmt), loops_before = work->shared_loops.count;
  if (reach & REACHES_SHARED) {
    PUSH(work->leader_stores, stmt);
    return stmt->kind != STMT_CALL && !(reach & REACHES_OWN);
  }
  Function *callee = stmt_callee(stmt);
  if (callee && callee->body && stmt_has_kind(callee->body, STMT_LOOP))
    return false;
  Stmts children = stmt_children(stmt);
  FOR_EACH(child, children)
    if (!divide_work(work, child))
      return false;
  return stmt->kind != STMT_LOOP || is_short(level) || work->shared_loops.count > loops_before;
}

// ---- What run time needs to choose the size

// A reference that runs along the loop through memory that neighbouring iterations do not read.
static const Reference *stream_of(const Teamwork *work, const Level *level) {
  FOR_EACH_REF(reference, work->nest->references)
    if (is_sequential(level, reference) && expr_mentions(reference->address, work->across->index) &&
        !is_sequential(work->across, reference))
      return reference;
  return NULL;
}

// Where loops differ in length, their streams together fill the array.
static const Expr *estimated_trips(const Nest *nest, const Level *level, const Reference *stream) {
  if (level->trips)
    return level->trips;
  const Expr *iterations = expr_binary(OP_OR, nest->sweep->trips, expr_long(1));
  FOR_EACH(footprint, nest->sweep->footprints)
    if (stream && footprint->low && footprint->is_tight && CONTAINS(stream->group->bases, footprint->base)) {
      const Expr *bytes = expr_binary(OP_SUBTRACT, expr_var(footprint->high), expr_var(footprint->low));
      return expr_binary(OP_DIVIDE, expr_binary(OP_DIVIDE, bytes, expr_long(stream->size)), iterations);
    }
  return expr_reads_memory(level->inner->upper) ? expr_long(4L * SHORT_LOOP)
                                                : expr_binary(OP_DIVIDE, iterations, expr_long(2));
}

static void describe(const Teamwork *work) {
  const Level *typical = work->shared_loops.items[0];
  FOR_EACH(level, work->shared_loops)
    if (stream_of(work, level) && !stream_of(work, typical))
      typical = level;
  const Reference *stream = stream_of(work, typical);
  Kernel *kernel = work->nest->kernel;
  kernel->team_trips = estimated_trips(work->nest, typical, stream);
  kernel->team_element = stream ? stream->size : 0;
  FOR_EACH(level, work->shared_loops)
    kernel->updates_collide |= level->inner->is_independent_but_for_updates;
}

// ---- Rewriting

static const Expr *leads(void) { return library_call("prange_team_leads", type_int(), (Exprs){0}); }
static Stmt *meeting(void) { return library_statement("prange_team_sync", (Exprs){0}); }

// Returns the loop that the team shares.
static Stmt *share_loop(Nest *nest, const Level *level) {
  bool stores = written_in(nest, level->body) & REACHES_SHARED;
  Stmt *block = spread_level(nest, level, AXIS_TEAM), *others_start = stmt_block();
  int position = 0;
  while (!map_get(&nest->kernel->spreads, block->statements.items[position]))
    position++;
  Stmt *loop = block->statements.items[position];
  FOR_EACH_REF(reduction, level->inner->reductions)
    block_add(others_start, stmt_set(reduction->var, fold_identity(reduction->fold, reduction->var->type)));
  if (!block_is_empty(others_start))
    block_insert(block, position, stmt_if(expr_unary(OP_NOT, leads()), others_start, NULL));
  if (stores) {
    block_insert(block, position, meeting());
    block_add(block, meeting());
  }
  return loop;
}

typedef struct Stamping {
  Var *payload, *stamp, *index;
} Stamping;

static Stmt *add_stamp(Stmt *stmt, void *context) {
  const Stamping *stamping = context;
  const Expr *number = expr_binary(OP_ADD, expr_var(stamping->index), expr_int(stamping->index->type, 1));
  return stmt_written_variable(stmt) == stamping->payload ? BLOCK(stmt, stmt_set(stamping->stamp, number)) : stmt;
}

// All members start from the same minimum or maximum, and note the last step that changed their own.
static void share_choice(Nest *nest, const Level *level) {
  InnerLoop *inner = arena_copy(level->inner, sizeof *inner);
  InnerReduction leader = {0};
  inner->reductions.count = inner->reductions.capacity = 0;
  FOR_EACH_REF(reduction, level->inner->reductions) {
    if (reduction->part == CHOICE_NONE)
      PUSH(inner->reductions, *reduction);
    else if (reduction->part != CHOICE_PAYLOAD)
      leader = *reduction;
  }
  Level plain = *level;
  plain.inner = inner;
  const Spread *spread = map_get(&nest->kernel->spreads, share_loop(nest, &plain));
  Vars payloads = payloads_of(level->inner);
  Stamping stamping = {payloads.items[0], var_new("stamp", spread->index->type), spread->index};
  walk_stmt(level->body, &(Walker){.after_stmt = add_stamp, .context = &stamping});
  Exprs arguments =
      EXPRS(expr_int(type_int(), leader.fold.op == COMBINE_MAX), expr_int(type_int(), leader.part == CHOICE_FIRST),
            expr_var(stamping.stamp), expr_var(leader.var));
  FOR_EACH(payload, payloads)
    PUSH(arguments, expr_var(payload));
  block_insert(level->loop, 0, stmt_declare(stamping.stamp, expr_zero(stamping.stamp->type)));
  block_add(level->loop, library_statement("prange_team_choose", arguments));
}

typedef struct NanWatch {
  const InnerLoop *inner;
  Var *has_nan;
} NanWatch;

static Stmt *note_nan(Var *has_nan, Var *var) {
  return stmt_set(has_nan,
                  expr_binary(OP_OR, expr_var(has_nan), expr_binary(OP_NOT_EQUAL, expr_var(var), expr_var(var))));
}

static Stmt *watch_for_nan(Stmt *stmt, void *context) {
  const NanWatch *watch = context;
  FOR_EACH_REF(reduction, watch->inner->reductions)
    if (reduction->fold.nan == NAN_RESTARTS && stmt_written_variable(stmt) == reduction->var)
      return BLOCK(stmt, note_nan(watch->has_nan, reduction->var));
  return stmt;
}

static void share_loop_unless_nan(Nest *nest, const Level *level) {
  Stmt *in_order = stmt_clone(level->loop, NULL), *start = stmt_block(), *restart = stmt_block();
  InnerLoop *inner = arena_copy(level->inner, sizeof *inner);
  NanWatch watch = {level->inner, block_define(start, "has_nan", expr_int(type_int(), 0))};
  FOR_EACH_REF(reduction, inner->reductions) {
    block_add(restart, stmt_set(reduction->var, expr_var(block_define(start, "before", expr_var(reduction->var)))));
    if (reduction->fold.nan == NAN_RESTARTS)
      block_add(start, note_nan(watch.has_nan, reduction->var));
  }
  walk_stmt(level->body, &(Walker){.after_stmt = watch_for_nan, .context = &watch});
  inner->reductions = LIST_COPY(inner->reductions);
  PUSH(inner->reductions, (InnerReduction){.var = watch.has_nan, .fold.op = COMBINE_OR});
  Level watched = *level;
  watched.inner = inner;
  share_loop(nest, &watched);
  Stmt *shared = arena_copy(level->loop, sizeof *shared);
  block_add_all(start, BLOCK(shared, stmt_if(expr_var(watch.has_nan), BLOCK(restart, in_order), NULL)));
  *level->loop = *start;
}

void map_teams(Nest *nest, GridPlan grid) {
  Teamwork work = {.nest = nest, .across = grid.axes.items[0]};
  if (nest->kernel->pads.count || !pass_is_enabled(nest->unit, "collapse") ||
      !divide_work(&work, grid.innermost->body) || !work.shared_loops.count)
    return;
  describe(&work);
  FOR_EACH(store, work.leader_stores) {
    Stmt *moved = arena_copy(store, sizeof *store);
    *store = *BLOCK(meeting(), stmt_if(leads(), moved, NULL), meeting());
  }
  FOR_EACH(loop, work.shared_loops) {
    if (loop->inner->is_independent_without_nan)
      share_loop_unless_nan(nest, loop);
    else if (payloads_of(loop->inner).count)
      share_choice(nest, loop);
    else
      share_loop(nest, loop);
  }
}
