// transforms/gpu/teams.c: several threads for each iteration, which share out its inner loops: rows, sparse rows,
// pairs. All members run the code between those loops, with the same values, so they never part ways. Only the leader
// stores there. Run time picks the team's size, which may be 1.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/mappings.h"

enum { SHORT_LOOP = 8 };

typedef struct Teamwork {
  Nest *nest;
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

static bool is_short(const Level *level) {
  return level && level->trips && level->trips->kind == EXPR_INT && (int64_t)level->trips->bits <= SHORT_LOOP;
}

static bool can_be_shared(const Nest *nest, const Level *level) {
  if (!level || !level->inner->is_independent || is_short(level) || (written_in(nest, level->body) & REACHES_OWN))
    return false;
  Vars allowed = stmt_declared_variables(level->body);
  FOR_EACH_REF(reduction, level->inner->reductions) {
    Fold fold = reduction->fold;
    if (fold.op >= COMBINE_LAST || fold.nan == NAN_RESTARTS)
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

static bool has_better_inside(const Nest *nest, const Level *level) {
  Stmts statements = stmt_descendants(level->body);
  FOR_EACH(stmt, statements) {
    const Level *inner = nest_level(nest, stmt);
    if (can_be_shared(nest, inner) && sequential_references(nest, inner) > sequential_references(nest, level))
      return true;
  }
  return false;
}

// Returns false if the members would repeat a long loop, or a store that is not the leader's to make.
static bool divide_work(Teamwork *work, Stmt *stmt) {
  const Nest *nest = work->nest;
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

// A reference that runs along the loop through memory that other iterations do not read.
static const Reference *stream_of(const Nest *nest, const Level *level) {
  FOR_EACH_REF(reference, nest->references)
    if (is_sequential(level, reference) && expr_mentions(reference->address, nest->top->index))
      return reference;
  return NULL;
}

// Where loops differ in length, their streams together fill the array.
static const Expr *estimated_trips(const Nest *nest, const Level *level) {
  if (level->trips)
    return level->trips;
  const Reference *stream = stream_of(nest, level);
  const Expr *iterations = expr_binary(OP_OR, nest->sweep->trips, expr_long(1));
  FOR_EACH(footprint, nest->sweep->footprints)
    if (stream && footprint->low && footprint->is_tight && CONTAINS(stream->group->bases, footprint->base)) {
      const Expr *bytes = expr_binary(OP_SUBTRACT, expr_var(footprint->high), expr_var(footprint->low));
      return expr_binary(OP_DIVIDE, expr_binary(OP_DIVIDE, bytes, expr_long(stream->size)), iterations);
    }
  return expr_reads_memory(level->inner->upper) ? expr_long(4L * SHORT_LOOP)
                                                : expr_binary(OP_DIVIDE, iterations, expr_long(2));
}

static void describe(Nest *nest, Levels loops) {
  const Level *typical = loops.items[0];
  FOR_EACH(level, loops)
    if (stream_of(nest, level) && !stream_of(nest, typical))
      typical = level;
  nest->kernel->team_trips = estimated_trips(nest, typical);
  nest->kernel->team_element = stream_of(nest, typical) ? stream_of(nest, typical)->size : 0;
}

// ---- Rewriting

static const Expr *leads(void) { return library_call("prange_team_leads", type_int(), (Exprs){0}); }
static Stmt *meeting(void) { return library_statement("prange_team_sync", (Exprs){0}); }

static void share_loop(Nest *nest, const Level *level) {
  bool stores = written_in(nest, level->body) & REACHES_SHARED;
  Stmt *block = spread_level(nest, level, AXIS_TEAM), *others_start = stmt_block();
  int position = 0;
  while (!map_get(&nest->kernel->spreads, block->statements.items[position]))
    position++;
  FOR_EACH_REF(reduction, level->inner->reductions)
    block_add(others_start, stmt_set(reduction->var, fold_identity(reduction->fold, reduction->var->type)));
  if (!block_is_empty(others_start))
    block_insert(block, position, stmt_if(expr_unary(OP_NOT, leads()), others_start, NULL));
  if (stores) {
    block_insert(block, position, meeting());
    block_add(block, meeting());
  }
}

void map_teams(Nest *nest, const Level *level) {
  Teamwork work = {.nest = nest};
  if (nest->kernel->pads.count || !pass_is_enabled(nest->unit, "collapse") || !divide_work(&work, level->body) ||
      !work.shared_loops.count)
    return;
  describe(nest, work.shared_loops);
  FOR_EACH(store, work.leader_stores) {
    Stmt *moved = arena_copy(store, sizeof *store);
    *store = *BLOCK(meeting(), stmt_if(leads(), moved, NULL), meeting());
  }
  FOR_EACH(loop, work.shared_loops)
    share_loop(nest, loop);
}
