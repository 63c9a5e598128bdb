// transforms/gpu/map_gpu.c: decides which plans get kernels, and says what was decided.
#include "ir/walk.h"
#include "transforms/gpu/host_steps.h"
#include "transforms/gpu/kernels.h"
#include "transforms/gpu/one_pass.h"
#include "transforms/gpu/relay.h"
#include "transforms/gpu/residency.h"
#include "transforms/gpu/support.h"
#include "transforms/passes.h"

static void add_arrays(GpuPlan *gpu, Footprints footprints) {
  FOR_EACH(footprint, footprints) {
    if (footprint->base)
      PUSH_UNIQUE(gpu->arrays, footprint);
    else
      gpu->has_rows = true;
  }
}

// A loop that is given device memory cannot fall back on the user's code.
static bool may_need_order(const Plan *plan) {
  bool may_give_up = false;
  FOR_EACH_REF(step, plan->steps)
    may_give_up |= step->kind == STEP_GUARD || (step->kind == STEP_SWEEP && step->sweep->records_touches) ||
                   (step->kind == STEP_HOST && stmt_has_kind(step->code, STMT_IF));
  FOR_EACH_REF(step, plan->steps) {
    if (step->kind == STEP_SIZE)
      break;
    Exprs nodes = step->code ? stmt_nodes(step->code) : (Exprs){0};
    FOR_EACH(node, nodes)
      may_give_up |= node->kind == EXPR_INDEX;
  }
  return may_give_up && plan->in_order && !plan->fused.count;
}

static bool is_final(const Unit *unit, const Plan *plan) {
  const SourceLoop *loop = plan->loop;
  FOR_EACH(other, unit->loops)
    if (other->function == loop->function && other->id > loop->id && other->plan && !CONTAINS(plan->fused, other) &&
        !stmt_contains(loop->stmt, other->stmt))
      return false;
  FOR_EACH(stmt, stmt_descendants(loop->function->body))
    if (stmt->kind == STMT_LOOP && stmt != loop->stmt && stmt_contains(stmt, loop->stmt))
      return false;
  return true;
}

static GpuPlan *map_plan(const Unit *unit, const Plan *plan) {
  GpuPlan *gpu = MAKE(GpuPlan, .run = var_new("gpu", type_pointer(type_void())), .is_final = is_final(unit, plan));
  FOR_EACH_REF(step, plan->steps)
    if (step->kind == STEP_SWEEP)
      add_arrays(gpu, step->sweep->footprints);
  add_arrays(gpu, plan->footprints);
  const Plan *joined = with_scan_in_one_pass(unit, plan, gpu);
  gpu->has_one_pass = joined != plan;
  FOR_EACH_REF(step, joined->steps)
    if (step->kind == STEP_SWEEP && !step->sweep->gpu && !runs_on_host(step->sweep))
      step->sweep->gpu = make_kernels(unit, plan, step->sweep);
  if (may_need_order(plan) && !sweep_obstacle(unit, plan->in_order)) {
    gpu->in_order = plan->in_order;
    gpu->in_order->gpu = make_kernels(unit, plan, gpu->in_order);
  }
  for (const SourceLoop *outer = plan->loop->parent; outer; outer = outer->parent)
    gpu->is_inside_fallback |= outer->plan != NULL;
  plan_host_steps(unit, joined, gpu);
  return gpu;
}

// ---- Remarks

static void warn(SourceLoop *loop, const char *text, const Remark *cause) {
  bool is_marked = loop->marking == LOOP_MARKED;
  Remark *remark = remark_add(&loop->remarks, (Remark){.kind = is_marked ? REMARK_WARNING : REMARK_CHOICE,
                                                       .loc = loop->loc,
                                                       .text = text,
                                                       .advice = cause->advice});
  if (cause->loc.file && cause->loc.line != loop->loc.line)
    remark_add_note(remark, cause->loc, "the cause is here");
}

static void choose(SourceLoop *loop, RemarkKind kind, const char *text) {
  remark_add(&loop->remarks, (Remark){.kind = kind, .loc = loop->loc, .text = text});
}

static const char *transfer_text(const Footprint *array, bool stays) {
  const char *in = stays ? "copied in unless it is there already" : "copied in before the loop";
  const char *out = stays ? "copied out when the host needs it" : "copied out after the loop";
  if (!array->writes)
    return in;
  if (!array->is_overwritten || expr_is_int(array->is_overwritten, 0))
    return format("%s, and %s", in, out);
  return array->is_overwritten->kind == EXPR_INT ? out : format("%s; %s only if part of it is not written", out, in);
}

static void explain_transfers(const Plan *plan) {
  SourceLoop *loop = plan->loop;
  Strings explained = {0};
  FOR_EACH(array, plan->main->footprints) {
    bool is_bounded = !array->base || (array->low && footprint_may_be_tight(array));
    const char *text =
        array->base ? transfer_text(array, plan->gpu->residency) : "the rows in use are packed and copied for each run";
    const char *line = format("%s %s", array->name, is_bounded ? text : "");
    if (strings_contain(explained, line))
      continue;
    PUSH(explained, line);
    if (is_bounded)
      remark_add(&loop->remarks,
                 (Remark){.kind = REMARK_TRANSFER, .loc = loop->loc, .subject = array->name, .text = text});
    else
      warn(loop,
           format("the extent of '%s' is not known, so this loop runs on the GPU only if that is device memory or in a "
                  "'data' block",
                  array->name),
           &(Remark){.advice = format("add 'extent(%s[first:count])' to the pragma", array->name)});
  }
}

static void explain_kernel(SourceLoop *loop, const Kernel *kernel) {
  if (kernel->next)
    choose(loop, REMARK_NEST, "the next inner nest has a kernel of its own");
  if (kernel->layout == LAYOUT_TILES)
    choose(loop, REMARK_NEST, "its sum of products is tiled through shared memory and registers");
  else if (kernel->layout == LAYOUT_SCAN)
    choose(loop, REMARK_CHOICE, "the scan takes one pass");
  else if (kernel->layout == LAYOUT_SHARES)
    choose(loop, REMARK_CHOICE, "each GPU thread takes consecutive iterations, because their order matters");
  else if (kernel->extents.count > 1)
    choose(loop, REMARK_NEST, format("%d nested loops form one grid", kernel->extents.count));
  else if (!kernel->team_trips)
    choose(loop, REMARK_CHOICE, "each iteration runs on one GPU thread");
  if (kernel->strip_rows)
    choose(loop, REMARK_NEST,
           format("each thread takes %d rows, and keeps what they share in registers", kernel->strip_rows));
  if (kernel->is_jammed)
    choose(loop, REMARK_NEST, "several iterations go through their inner loop together, and share its loads");
  if (kernel->team_trips)
    choose(loop, REMARK_CHOICE, "a team of up to a block of threads shares the inner loops of each iteration");
  FOR_EACH(pad, kernel->pads)
    choose(loop, REMARK_CHOICE,
           format("'%s': in shared memory%s%s", pad->name, pad->needs_shared ? "" : " if it fits, else in a pool",
                  pad->lane_bytes ? ", interleaved across the warp" : ""));
  if (kernel->merges_loops)
    choose(loop, REMARK_NEST, "nested loops of irregular length are merged, so that a warp's threads wait less");
  if (kernel->translates)
    choose(loop, REMARK_CHOICE, "some pointers keep the host's addresses, which each access looks up");
}

static void explain_kernels(SourceLoop *loop, const GpuSweep *gpu) {
  int usual = 0;
  for (; gpu->kernels.items[usual]->slicing; usual++)
    choose(loop, REMARK_CHOICE, "if iterations are few and long, many blocks share the reduction in each");
  for (const Kernel *kernel = gpu->kernels.items[usual]; kernel; kernel = kernel->next)
    explain_kernel(loop, kernel);
}

// ---- The pass

static void map_loop(const Unit *unit, SourceLoop *loop) {
  if (loop->clauses.place == PLACE_CPU || !loop->plan)
    return;
  const Remark *cause = plan_obstacle(unit, loop->plan);
  if (!cause)
    loop->plan->gpu = map_plan(unit, loop->plan);
  else if (!unit->settings.check)
    warn(loop, format("this loop uses OpenMP and not the GPU, because %s", cause->text), cause);
}

// Loops with different back ends do better unfused.
static void map_fusion(const Unit *unit, SourceLoop *loop) {
  Plan *plan = loop->first_plan;
  int with_kernels = loop->plan->gpu != NULL;
  FOR_EACH(later, plan->fused)
    with_kernels += later->plan->gpu != NULL;
  if (with_kernels > plan->fused.count && !plan_obstacle(unit, plan)) {
    plan->gpu = map_plan(unit, plan);
  } else if (with_kernels > 0) {
    FOR_EACH(later, plan->fused) {
      later->status = LOOP_PARALLEL;
      later->fused_into = NULL;
      remark_add(&later->remarks, (Remark){.kind = REMARK_FUSION,
                                           .is_missed = true,
                                           .loc = later->loc,
                                           .text = "the fused loop could not run on the GPU"});
    }
    loop->first_plan = NULL;
  }
}

void map_to_gpu(Unit *unit) {
  FOR_EACH(loop, unit->loops)
    map_loop(unit, loop);
  FOR_EACH(loop, unit->loops)
    if (loop->first_plan)
      map_fusion(unit, loop);

  Plans plans = unit_plans(unit);
  FOR_EACH(function, unit->functions) {
    const Residency *residency = find_residency(unit, function);
    FOR_EACH(plan, plans)
      if (plan->gpu && plan->loop->function == function)
        plan->gpu->residency = residency;
  }
  link_relays(unit);
  FOR_EACH(loop, unit->loops) {
    const Plan *plan = loop->first_plan ? loop->first_plan : loop->plan;
    loop->backend = plan && plan->gpu ? unit->settings.backend : BACKEND_OPENMP;
    if (plan && plan->gpu && loop->status != LOOP_FUSED) {
      explain_transfers(plan);
      if (plan->gpu->has_one_pass && plan->main->gpu->kernels.items[0]->layout != LAYOUT_SCAN)
        choose(loop, REMARK_CHOICE, "the scan takes one pass if its output is device memory, and otherwise two");
      explain_kernels(loop, plan->main->gpu);
    }
  }
  FOR_EACH(loop, unit->loops)
    if (loop->parent && loop->status == LOOP_NESTED)
      loop->backend = loop->parent->backend;
}
