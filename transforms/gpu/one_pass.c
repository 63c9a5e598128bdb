// transforms/gpu/one_pass.c: joins a prefix sweep to the main one, if the host can do without its total in between.
// A filter's total only bounds its output, and device memory that has an allocation to itself needs no bound.
#include "transforms/gpu/one_pass.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/kernels.h"

enum { LARGEST_STATE = 32 }; // in bytes

// The steps between the two sweeps.
typedef struct Interlude {
  Steps free, bound; // the second need the total
  Vars unknown;      // without it
} Interlude;

// The order in which blocks merge their states varies from run to run.
static bool has_joinable_prefix(const Unit *unit, const Sweep *main) {
  if (!main || main->prefixes.count != 1 || main->accumulations.count || main->arrays.count || main->scratches.count)
    return false;
  const Sweep *prefix = main->prefixes.items[0];
  int64_t size = 0;
  FOR_EACH(accumulation, prefix->accumulations)
    FOR_EACH(state, accumulation->state) {
      size += state->type->size;
      if (unit->settings.fp != FP_FAST && type_holds_floating(state->type))
        return false;
    }
  return !prefix->prefixes.count && !prefix->scratches.count && size <= LARGEST_STATE;
}

static bool is_test_of_ranges(const GpuPlan *gpu, const Expr *test) {
  FOR_EACH(node, expr_nodes(test)) {
    bool is_limit = node->kind != EXPR_VAR;
    FOR_EACH(array, gpu->arrays)
      is_limit |= expr_is_var(node, array->low) || expr_is_var(node, array->high);
    if (!is_limit)
      return false;
  }
  return true;
}

static bool sort_step(Interlude *interlude, const GpuPlan *gpu, Step step) {
  if (step.kind == STEP_GUARD) {
    bool is_bound = expr_mentions_any(step.test, interlude->unknown);
    PUSH(*(is_bound ? &interlude->bound : &interlude->free), step);
    return !is_bound || is_test_of_ranges(gpu, step.test);
  }
  if (step.kind != STEP_HOST)
    return false;
  FOR_EACH(stmt, step.code->statements) {
    bool is_bound = stmt_mentions_any(stmt, interlude->unknown);
    if (stmt->kind != STMT_DECLARE)
      return false;
    if (is_bound)
      PUSH(interlude->unknown, stmt->var);
    PUSH(*(is_bound ? &interlude->bound : &interlude->free), (Step){.kind = STEP_HOST, .code = BLOCK(stmt)});
  }
  return true;
}

static bool is_needed_later(const Plan *plan, int main_position, Vars vars) {
  FOR_EACH(footprint, plan->main->footprints)
    if (footprint->is_overwritten && expr_mentions_any(footprint->is_overwritten, vars))
      return true;
  for (const Step *step = plan->steps.items + main_position + 1; step < plan->steps.items + plan->steps.count; step++)
    if (step->kind != STEP_HOST || stmt_mentions_any(step->code, vars))
      return true;
  return stmt_mentions_any(plan->main->body, vars);
}

// NULL if every range is known without the total.
static const Expr *needs_no_bounds(const GpuPlan *gpu, Vars unknown) {
  const Expr *all = NULL;
  for (int i = 0; i < gpu->arrays.count; i++) {
    if (!CONTAINS(unknown, gpu->arrays.items[i]->low) && !CONTAINS(unknown, gpu->arrays.items[i]->high))
      continue;
    const Expr *test =
        library_call("prange_gpu_stands_alone", type_int(), EXPRS(expr_var(gpu->run), expr_int(type_int(), i)));
    all = all ? expr_binary(OP_AND_THEN, all, test) : test;
  }
  return all;
}

static Sweep *joint_sweep(const Sweep *main) {
  const Sweep *prefix = main->prefixes.items[0];
  Sweep *joint = arena_copy(main, sizeof *main);
  joint->prefixes.count = 0;
  joint->accumulations = prefix->accumulations;
  joint->seed = prefix->seed;
  joint->body = BLOCK(prefix->body, main->body);
  joint->footprints = LIST_COPY(main->footprints);
  FOR_EACH(footprint, prefix->footprints)
    PUSH_UNIQUE(joint->footprints, footprint);
  return joint;
}

static int position_of(const Plan *plan, const Sweep *sweep) {
  int position = 0;
  while (plan->steps.items[position].sweep != sweep)
    position++;
  return position;
}

static void add_steps(Plan *plan, const Step *first, int count) {
  for (int i = 0; i < count; i++)
    PUSH(plan->steps, first[i]);
}

const Plan *with_scan_in_one_pass(const Unit *unit, const Plan *plan, const GpuPlan *gpu) {
  if (!has_joinable_prefix(unit, plan->main) || gpu->has_rows)
    return plan;
  const Sweep *prefix = plan->main->prefixes.items[0];
  const Step *steps = plan->steps.items;
  int first = position_of(plan, prefix), last = position_of(plan, plan->main);
  Interlude interlude = {0};
  FOR_EACH(accumulation, prefix->accumulations)
    FOR_EACH(state, accumulation->state)
      PUSH(interlude.unknown, state);
  int states = interlude.unknown.count;
  for (int i = first + 1; i < last; i++)
    if (!sort_step(&interlude, gpu, steps[i]))
      return plan;
  Vars derived = {interlude.unknown.items + states, interlude.unknown.count - states, 0};
  const Expr *is_possible = needs_no_bounds(gpu, interlude.unknown);
  Sweep *joint = joint_sweep(plan->main);
  if (is_needed_later(plan, last, derived) || (interlude.bound.count && !is_possible) ||
      !(joint->gpu = make_one_pass_kernel(unit, plan, joint)))
    return plan;

  Plan *joined = arena_copy(plan, sizeof *plan);
  joined->steps.count = joined->steps.capacity = 0;
  add_steps(joined, steps, first);
  add_steps(joined, interlude.free.items, interlude.free.count);
  PUSH(joined->steps, (Step){.kind = STEP_SWEEP, .sweep = joint});
  if (is_possible) {
    joint->gpu->is_needed = is_possible;
    joint->gpu->replaces = plan->main;
    add_steps(joined, steps + first, 1);
    add_steps(joined, interlude.bound.items, interlude.bound.count);
  } else {
    joined->main = joint;
    plan->main->gpu = joint->gpu;
  }
  add_steps(joined, steps + last + !is_possible, plan->steps.count - last - !is_possible);
  return joined;
}
