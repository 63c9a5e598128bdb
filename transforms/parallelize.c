// transforms/parallelize.c: gives each loop its verdict, from the outside in.
#include "ir/walk.h"
#include "transforms/passes.h"
#include "transforms/plan/plan_loops.h"

static bool is_inside(const SourceLoop *loop, const SourceLoop *outer) {
  while (loop && loop != outer)
    loop = loop->parent;
  return loop != NULL;
}

static const SourceLoop *marked_loop_inside(const Unit *unit, const SourceLoop *outer) {
  FOR_EACH(loop, unit->loops)
    if (loop != outer && loop->marking == LOOP_MARKED && is_inside(loop, outer))
      return loop;
  return NULL;
}

static const SourceLoop *parallel_ancestor(const SourceLoop *loop) {
  const SourceLoop *outer = loop->parent;
  while (outer && !outer->plan)
    outer = outer->parent;
  return outer;
}

static bool has_parallel_level(const Unit *unit, const Stmt *nest) {
  FOR_EACH(stmt, stmt_descendants(nest)) {
    SourceLoop *loop = stmt->source;
    const Plan *plan = loop && loop->marking == LOOP_AUTO ? plan_loops(unit, (SourceLoops){&loop, 1, 1}).plan : NULL;
    if (plan)
      FOR_EACH(footprint, plan->main->footprints)
        if (footprint->writes)
          return true;
  }
  return false;
}

// Whether one of the deepest nests inside would otherwise be left to one thread, but for its sums.
static bool needs_wavefront(const Unit *unit, const SourceLoop *loop) {
  int depth = stmt_loop_depth(loop->stmt->body);
  FOR_EACH(stmt, loop->stmt->body->statements)
    if (depth > 0 && stmt_loop_depth(stmt) == depth && !has_parallel_level(unit, stmt))
      return true;
  return false;
}

static Verdict best_plan(const Unit *unit, SourceLoop *loop) {
  Verdict verdict = plan_loops(unit, (SourceLoops){&loop, 1, 1});
  if (verdict.plan || loop->marking != LOOP_AUTO || !verdict.refusal->subject || !needs_wavefront(unit, loop))
    return verdict;
  Verdict wavefront = plan_wavefront(unit, loop);
  return wavefront.plan ? wavefront : verdict;
}

static bool follows_loaded_pointers(const Plan *plan) {
  FOR_EACH(footprint, plan->footprints)
    if (!footprint->base)
      return true;
  return false;
}

// Equal subscripts conflict wherever the rows are, so an error there is the loop's. Between rows may lie other data,
// which a copy to a GPU must not take along.
static const Remark *try_even_rows(const Unit *unit, SourceLoop *loop, Verdict general) {
  if (!general.is_doubtful || !follows_loaded_pointers(general.plan))
    return NULL;
  Verdict even = plan_even_rows(unit, loop);
  if (!even.is_doubtful && unit->settings.backend == BACKEND_OPENMP && !unit->settings.check &&
      pass_is_enabled(unit, "rows"))
    loop->first_plan = even.plan;
  return !even.plan && even.refusal->kind == REMARK_ERROR ? even.refusal : NULL;
}

static void adopt_remarks(SourceLoop *loop) {
  FOR_EACH(remark, (loop->first_plan ? loop->first_plan : loop->plan)->remarks)
    PUSH(loop->remarks, remark);
  FOR_EACH(remark, loop->first_plan ? loop->plan->remarks : (Remarks){0})
    if (remark->kind == REMARK_GUARD && !loop_has_remark(loop, remark))
      remark_add(&loop->remarks, *remark)->text = format("or else, %s", remark->text);
}

static void decide(const Unit *unit, SourceLoop *loop, SourceLoops *doubtful) {
  const SourceLoop *holder = parallel_ancestor(loop),
                   *marked = loop->marking == LOOP_AUTO ? marked_loop_inside(unit, loop) : NULL;
  SourceLoops alone = {&loop, 1, 1};
  if (loop->marking == LOOP_OFF) {
    loop_refuse(loop, &(Remark){.loc = loop->loc, .text = "'#pragma prange off' leaves it alone"});
  } else if (holder) {
    loop->status = LOOP_NESTED;
    // The user's own code runs if the outer loop's guard fails, and then this loop has its turn.
    Verdict verdict = CONTAINS(*doubtful, holder) && loop->anchor ? plan_loops(unit, alone) : (Verdict){0};
    loop->plan = verdict.plan;
    if (verdict.is_doubtful)
      PUSH(*doubtful, loop);
  } else if (marked) {
    loop_refuse(
        loop, &(Remark){.loc = loop->loc, .text = format("the loop on line %d inside it is marked", marked->loc.line)});
  } else {
    Verdict verdict = best_plan(unit, loop);
    const Remark *refusal = verdict.plan ? try_even_rows(unit, loop, verdict) : verdict.refusal;
    if (refusal) {
      loop_refuse(loop, refusal);
      return;
    }
    loop->status = LOOP_PARALLEL;
    loop->plan = verdict.plan;
    adopt_remarks(loop);
    if (verdict.is_doubtful)
      PUSH(*doubtful, loop);
  }
}

void parallelize_loops(Unit *unit) {
  SourceLoops doubtful = {0};
  FOR_EACH(loop, unit->loops)
    if (loop->status == LOOP_UNDECIDED)
      decide(unit, loop, &doubtful);
}
