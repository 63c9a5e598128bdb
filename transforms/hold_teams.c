// transforms/hold_teams.c: lets the parallel loops of a function, or else of a serial loop, share one team of threads;
// see prange/held_team.h. That is right whatever runs between them, unless it might use OpenMP itself or never come
// back.
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/version.h"
#include "transforms/passes.h"

typedef struct Scope {
  Plans plans;
  Functions callees;
  int loops_around; // the statement that is being visited
  int starts;       // of teams, counting those in a loop as two
  bool is_refused;
} Scope;

static void examine(Scope *scope, Stmt *stmt);

static bool is_harmless_library_call(const Function *callee) {
  static const char *const clocks[] = {"clock", "clock_gettime", "gettimeofday", "omp_get_wtime", "time"};
  return library_role(callee) != LIBRARY_UNKNOWN || function_ends_program(callee) ||
         (callee->is_library &&
          strings_contain((Strings){(const char **)clocks, COUNT_OF(clocks), COUNT_OF(clocks)}, callee->name));
}

static void examine_call(Scope *scope, Function *callee) {
  if (!callee || !callee->body) {
    scope->is_refused |= !callee || !is_harmless_library_call(callee);
  } else if (!CONTAINS(scope->callees, callee)) {
    PUSH(scope->callees, callee);
    examine(scope, callee->body);
  }
}

static void examine(Scope *scope, Stmt *stmt) {
  const SourceLoop *source = stmt->source;
  scope->is_refused |= stmt->kind == STMT_OPAQUE;
  if (stmt->kind == STMT_CALL)
    examine_call(scope, stmt_callee(stmt));
  if (source && source->first_plan)
    PUSH_UNIQUE(scope->plans, source->first_plan);
  if (source && source->plan)
    PUSH_UNIQUE(scope->plans, source->plan);
  if (source && source->status == LOOP_PARALLEL)
    scope->starts += scope->loops_around ? 2 : 1;
  scope->loops_around += stmt->kind == STMT_LOOP;
  FOR_EACH(child, scope->is_refused ? (Stmts){0} : stmt_children(stmt))
    examine(scope, child);
  scope->loops_around -= stmt->kind == STMT_LOOP;
}

static bool hold_team(const Unit *unit, Function *function, Stmt *stmt) {
  Scope scope = {0};
  examine(&scope, stmt);
  if (scope.is_refused || scope.starts < 2)
    return false;
  PUSH(function->team_scopes, stmt);
  const char *text = stmt == function->body
                         ? format("one team of threads waits for all loops while '%s' runs", function->name)
                         : format("one team of threads waits for all steps of the loop on line %d", stmt->loc.line);
  FOR_EACH(plan, scope.plans) {
    if (!plan->may_use_held_team && plan->main && !plan->time_loop && plan->loop->status == LOOP_PARALLEL)
      site_remark(&(Site){unit, plan, plan->main}, (Remark){REMARK_CHOICE, .text = text});
    plan->may_use_held_team = true;
  }
  return true;
}

static void hold_in_loops(const Unit *unit, Function *function, Stmt *stmt) {
  if (stmt->kind == STMT_OPAQUE || (stmt->source && stmt->source->plan))
    return;
  if (stmt->kind == STMT_LOOP && stmt->anchor && !stmt_may_escape(stmt) && hold_team(unit, function, stmt))
    return;
  FOR_EACH(child, stmt_children(stmt))
    hold_in_loops(unit, function, child);
}

void hold_teams(Unit *unit) {
  if (unit->settings.backend != BACKEND_OPENMP)
    return;
  FOR_EACH(function, unit->functions)
    if (function->entry && !hold_team(unit, function, function->body) && !function->has_unstructured_jumps)
      hold_in_loops(unit, function, function->body);
}
