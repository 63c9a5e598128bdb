// transforms/tile_time.c: lets the parallel loops inside a serial loop wait in a queue, from which run time takes
// several steps together, a cached part of the arrays at a time; see prange/queue.h.
// That is safe if nothing else in the serial loop can tell that they have not run yet.
#include "analysis/alias.h"
#include "ir/walk.h"
#include "transforms/cpu/sharing.h"
#include "transforms/nests/nest.h"
#include "transforms/passes.h"

typedef struct TimeLoop {
  const Unit *unit;
  Plans plans;
  Exprs loads; // from memory, outside the sweeps and not compared with the queue at run time
  bool is_refused;
} TimeLoop;

static bool is_fixed_until_sweep(const Plan *plan, const Var *var) {
  FOR_EACH_REF(step, plan->steps)
    FOR_EACH(stmt, step->code ? stmt_descendants(step->code) : (Stmts){0})
      if (stmt_written_variable(stmt) == var && (!stmt->var || !CONTAINS(step->code->statements, stmt)))
        return false;
  return true;
}

// A stale floating-point number can do no harm before run time finds that it is one.
static bool can_be_checked(const Plan *plan, const Expr *load) {
  if (!type_is_floating(load->type) || expr_reads_memory(expr_address(load)))
    return false;
  FOR_EACH(read, expr_reads(expr_address(load)))
    if (!is_fixed_until_sweep(plan, read->var))
      return false;
  return true;
}

static bool host_steps_only_read(TimeLoop *time, const Plan *plan) {
  const Step *last = &LAST(plan->steps);
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_RESULT || !type_is_scalar(capture->var->type))
      return false;
  FOR_EACH_REF(step, plan->steps) {
    if (step->sweep ? step != last : step->code && !writes_only_variables(step->code))
      return false;
    FOR_EACH(load, step->test ? expr_reads(step->test) : step->code ? memory_accesses(step->code) : (Exprs){0})
      if (load->kind != EXPR_VAR)
        PUSH(*(can_be_checked(plan, load) ? &plan->main->cpu->early_loads : &time->loads), load);
  }
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_VALUE && variable_is_exposed(capture->outer))
      PUSH(time->loads, expr_var(capture->outer));
  return true;
}

static bool can_wait(TimeLoop *time, const Plan *plan) {
  const Sweep *sweep = plan->main;
  if (!plan->bands || time->unit->settings.backend != BACKEND_OPENMP || sweep->cpu->cut != CUT_EVEN ||
      sweep->cpu->chunk || plan->clauses.threads || sweep->accumulations.count ||
      stmt_has_kind(sweep->body, STMT_CALL) || wants_blocks(&(Site){time->unit, plan, sweep}))
    return false;
  FOR_EACH(version, sweep->cpu->versions)
    if (version->buffers.count)
      return false;
  sweep->cpu->early_loads.count = 0;
  return host_steps_only_read(time, plan);
}

static bool add_plans(TimeLoop *time, const SourceLoop *source) {
  Plan *both[] = {source->first_plan, source->plan};
  for (int k = 0; k < COUNT_OF(both); k++) {
    if (both[k] && !can_wait(time, both[k]))
      return false;
    if (both[k])
      PUSH(time->plans, both[k]);
  }
  return true;
}

static bool is_private_number(const Var *var) {
  return var && type_is_scalar(var->type) && var->storage == STORAGE_LOCAL && !variable_is_exposed(var);
}

static bool examine(Stmt *stmt, void *context) {
  TimeLoop *time = context;
  if (stmt->source && stmt->source->plan) {
    time->is_refused |= !add_plans(time, stmt->source);
    return false;
  }
  bool is_definition = stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN;
  bool is_control =
      stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF || stmt->kind == STMT_LOOP || stmt->kind == STMT_EXIT;
  time->is_refused |= is_definition ? !is_private_number(stmt_written_variable(stmt)) : !is_control;
  FOR_EACH(read, stmt_own_reads(stmt))
    if (read->kind != EXPR_VAR || !is_private_number(read->var))
      PUSH(time->loads, read);
  return !time->is_refused;
}

static bool may_be_stored(const TimeLoop *time, const Expr *load) {
  FOR_EACH(plan, time->plans)
    FOR_EACH(stmt, stmt_descendants(plan->main->body))
      if (stmt_is_store(stmt) && !lvalue_variable(stmt->target) &&
          (load->may_alias || stmt->target->may_alias || types_may_alias(time->unit, load->type, stmt->target->type)))
        return true;
  return false;
}

static bool tile_loop(Stmt *loop, void *unit) {
  if (loop->kind == STMT_OPAQUE || (loop->source && loop->source->plan))
    return false;
  if (loop->kind != STMT_LOOP || !loop->anchor || stmt_may_escape(loop))
    return true;
  TimeLoop time = {.unit = unit};
  walk_stmt(loop, &(Walker){.before_stmt = examine, .context = &time});
  FOR_EACH(load, time.loads)
    time.is_refused |= may_be_stored(&time, load);
  if (time.is_refused)
    return true;
  const char *text =
      format("tiled across the steps of the loop on line %d, which also share one team of threads", loop->loc.line);
  FOR_EACH(plan, time.plans) {
    plan->time_loop = loop;
    site_remark(&(Site){unit, plan, plan->main}, (Remark){REMARK_NEST, .text = text});
  }
  return false;
}

void tile_time_loops(Unit *unit) {
  FOR_EACH(function, unit->functions)
    if (pass_is_enabled(unit, "tiling") && !function->has_unstructured_jumps)
      walk_stmt(function->body, &(Walker){.before_stmt = tile_loop, .context = unit});
}
