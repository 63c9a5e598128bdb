// transforms/fuse.c: plans neighbouring parallel loops as one. That is right exactly if the iterations of the joint
// loop are independent, so fusion needs no test of its own.
#include "analysis/outline.h"
#include "ir/walk.h"
#include "transforms/passes.h"
#include "transforms/plan/plan_loops.h"

// Each attempt plans all the loops so far again.
enum { MOST_FUSED = 8 };

static bool is_inside_opaque(const SourceLoop *loop) {
  const Stmt *stmt = loop->stmt;
  while (stmt && stmt->kind != STMT_OPAQUE)
    stmt = enclosing_statement(loop->function, stmt);
  return stmt != NULL;
}

static bool has_clauses(const Clauses *clauses) {
  return clauses->independent || clauses->privates.count || clauses->extents.count || clauses->reductions.count ||
         clauses->schedule != SCHEDULE_AUTO || clauses->threads || clauses->tile.count || clauses->block.count;
}

static bool has_sweep(const Plan *plan, bool (*matches)(const Sweep *sweep)) {
  FOR_EACH_REF(step, plan->steps)
    if (step->sweep && matches(step->sweep))
      return true;
  return false;
}

static bool is_search(const Sweep *sweep) { return sweep->kind == SWEEP_SEARCH; }
static bool is_wavefront(const Sweep *sweep) { return sweep->is_wavefront; }
static bool has_prefix(const Sweep *sweep) { return sweep->kind == SWEEP_PREFIX; }
static bool has_calls(const Sweep *sweep) {
  return sweep->kind == SWEEP_MAIN && (stmt_has_kind(sweep->body, STMT_CALL) || sweep->arrays.count);
}
static bool is_nest(const Sweep *sweep) { return sweep->kind == SWEEP_MAIN && stmt_has_kind(sweep->body, STMT_LOOP); }

// The nests that back ends tile as products or convolutions.
static bool is_deep_nest(const Sweep *sweep) {
  FOR_EACH(stmt, stmt_descendants(sweep->body))
    if (sweep->kind == SWEEP_MAIN && stmt->kind == STMT_LOOP && stmt->inner && stmt->inner->is_independent)
      FOR_EACH(inner, stmt_descendants(stmt->body))
        if (inner->kind == STMT_LOOP &&
            !(inner->inner && inner->inner->is_independent && !inner->inner->reductions.count))
          return true;
  return false;
}

// What speaks against even trying; NULL if nothing does.
static const char *objection(const SourceLoop *first, const SourceLoop *later) {
  const Function *function = first->function;
  const Plan *a = first->plan, *b = later->plan;
  if (has_clauses(&first->clauses) || has_clauses(&later->clauses) || first->clauses.place != later->clauses.place)
    return "a loop with clauses runs by itself";
  if (!function->entry || function->has_unstructured_jumps || is_inside_opaque(first))
    return "other threads or jumps may come between the loops";
  if (has_sweep(a, is_search) || has_sweep(b, is_search))
    return "a loop that may stop early runs by itself";
  if (has_sweep(a, is_wavefront) || has_sweep(b, is_wavefront))
    return "a wavefront runs by itself";
  if (has_sweep(a, is_deep_nest) || has_sweep(b, is_deep_nest))
    return "a deep nest gains more from tiling";
  if (has_sweep(a, has_prefix) != has_sweep(b, has_prefix) ||
      (has_sweep(a, has_calls) != has_sweep(b, has_calls) && !has_sweep(a, is_nest)))
    return "one of the loops would lose its vector lanes";
  return NULL;
}

static Remark *note_attempt(SourceLoop *later, const SourceLoop *first, const char *obstacle) {
  const char *text =
      obstacle ? format("not fused into #%d: %s", first->id, obstacle) : format("fused into #%d", first->id);
  return remark_add(&later->remarks,
                    (Remark){.kind = REMARK_FUSION, .is_missed = obstacle != NULL, .loc = later->loc, .text = text});
}

static bool try_fusing(const Unit *unit, SourceLoops loops) {
  SourceLoop *first = loops.items[0], *later = LAST(loops);
  const char *obstacle = loops.count > MOST_FUSED ? "enough loops are fused already" : objection(first, later);
  Verdict verdict = obstacle ? (Verdict){0} : plan_loops(unit, loops);
  if (verdict.plan && !verdict.is_doubtful) {
    first->first_plan = verdict.plan;
    later->status = LOOP_FUSED;
    later->fused_into = first;
    note_attempt(later, first, NULL);
    return true;
  }
  if (verdict.plan)
    obstacle = "only the data can tell whether an iteration needs another of the other loop";
  else if (!obstacle)
    obstacle = verdict.refusal->subject
                   ? format("an iteration may need what another iteration of the other loop does with '%s'",
                            verdict.refusal->subject)
                   : verdict.refusal->text;
  Remark *remark = note_attempt(later, first, obstacle);
  remark->advice = verdict.refusal && !verdict.refusal->subject ? verdict.refusal->advice : NULL;
  return false;
}

// What only the joint plan has.
static void adopt_remarks(SourceLoop *first) {
  FOR_EACH(remark, first->first_plan->remarks) {
    bool is_new = (remark->kind == REMARK_FUSION || remark->kind == REMARK_NEST || remark->kind == REMARK_GUARD) &&
                  !loop_has_remark(first, remark);
    FOR_EACH(later, first->first_plan->fused)
      is_new = is_new && !loop_has_remark(later, remark);
    if (is_new)
      remark_add(&first->remarks, *remark)->text =
          remark->kind == REMARK_GUARD ? format("to run fused, %s", remark->text) : remark->text;
  }
}

static SourceLoop *next_neighbour(const SourceLoop *loop) {
  const Stmt *block = enclosing_statement(loop->function, loop->stmt);
  bool is_after = false;
  FOR_EACH(stmt, block->statements) {
    if (is_after && stmt->source && stmt->source->status == LOOP_PARALLEL)
      return stmt->source;
    is_after |= stmt == loop->stmt;
  }
  return NULL;
}

void fuse_loops(Unit *unit) {
  FOR_EACH(first, unit->loops) {
    if (first->status != LOOP_PARALLEL)
      continue;
    SourceLoops run = {0};
    PUSH(run, first);
    for (SourceLoop *later = next_neighbour(first); later; later = next_neighbour(later)) {
      PUSH(run, later);
      if (!try_fusing(unit, LIST_COPY(run)))
        break;
    }
    if (first->first_plan && first->first_plan->fused.count)
      adopt_remarks(first);
  }
}
