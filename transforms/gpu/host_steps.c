// transforms/gpu/host_steps.c: sends the host's loads and stores through the run-time library, tells it each array's
// base and range as soon as they are known, and turns the inspections that no kernel can make into host loops.
#include "transforms/gpu/host_steps.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/claims.h"
#include "transforms/gpu/kernels.h"
#include "transforms/gpu/mappings.h"
#include "transforms/gpu/support.h"

static Exprs with_run(const GpuPlan *gpu, Exprs arguments) {
  Exprs all = EXPRS(expr_var(gpu->run));
  FOR_EACH(argument, arguments)
    PUSH(all, argument);
  return all;
}

static Stmt *tell(const GpuPlan *gpu, const char *name, Exprs arguments) {
  return library_statement(name, with_run(gpu, arguments));
}

// ---- Loads and stores

static const Expr *readable(const GpuPlan *gpu, const Expr *address, const Expr *size) {
  return library_call("prange_gpu_read", type_pointer(type_void()), with_run(gpu, EXPRS(address, size)));
}

static const Expr *size_at(const Expr *address) { return expr_long(address->type->element->size); }

static const Expr *fetched(Target target, const Expr *pointer, void *gpu) {
  (void)pointer;
  return readable(gpu, target.address, size_at(target.address));
}

static const Expr *host_value(const GpuPlan *gpu, const Expr *expr) {
  return redirect_loads(expr, fetched, (void *)gpu);
}

// The new bytes are put together in a variable. A bit-field's neighbours must be read first.
static Stmt *host_store(const GpuPlan *gpu, const Expr *lvalue, const Expr *value) {
  const Expr *place = redirect_loads_in_place(lvalue, fetched, (void *)gpu), *address = target_of(place).address;
  Var *bytes = var_new("stored", address->type->element);
  const Expr *old = expr_deref(expr_cast(address->type, readable(gpu, address, size_at(address))));
  const Expr *copy = expr_address(expr_var(bytes));
  return BLOCK(BLOCK(stmt_declare(bytes, bytes->type == place->type ? NULL : old),
                     stmt_assign(lvalue_moved(place, copy), value),
                     tell(gpu, "prange_gpu_write", EXPRS(address, copy, size_at(address)))));
}

static Stmt *host_call(const GpuPlan *gpu, Stmt *call) {
  const Function *callee = stmt_callee(call);
  const Expr **arguments = call->arguments.items;
  if (callee && string_equal(callee->name, "prange_touch"))
    return tell(gpu, "prange_gpu_touch", call->arguments);
  if (library_role(callee) == LIBRARY_COPY && !call->target)
    return tell(gpu, "prange_gpu_write", EXPRS(arguments[0], readable(gpu, arguments[1], arguments[2]), arguments[2]));
  FOR_EACH(argument, call->arguments)
    if (!type_is_integer(argument->type) && !type_is_floating(argument->type))
      return BLOCK(tell(gpu, "prange_gpu_yield", (Exprs){0}), call);
  return call;
}

static Stmt *through_library(Stmt *stmt, void *context) {
  const GpuPlan *gpu = context;
  for (int i = 0; i < stmt->arguments.count; i++)
    stmt->arguments.items[i] = host_value(gpu, stmt->arguments.items[i]);
  stmt->value = host_value(gpu, stmt->value);
  if (stmt->kind == STMT_CALL)
    return host_call(gpu, stmt);
  if (stmt->target && accessed_pointer(stmt->target))
    return host_store(gpu, stmt->target, stmt->value);
  if (stmt->target)
    stmt->target = redirect_loads_in_place(stmt->target, fetched, context);
  return stmt;
}

static Stmt *host_code(const GpuPlan *gpu, const Stmt *code) {
  Stmt *copy = copy_keeping_variables(code);
  walk_stmt(copy, &(Walker){.after_stmt = through_library, .context = (void *)gpu});
  return copy;
}

static void add_code(GpuPlan *gpu, Stmt *code) {
  if (!block_is_empty(code))
    PUSH(gpu->steps, (Step){.kind = STEP_HOST, .code = code});
}

// ---- Inspections on the host

static void add_library_guard(GpuPlan *gpu, const char *name) {
  PUSH(gpu->steps, (Step){.kind = STEP_GUARD, .test = library_call(name, type_int(), EXPRS(expr_var(gpu->run)))});
}

static void start_states(Stmt *block, const Sweep *sweep) {
  FOR_EACH(accumulation, sweep->accumulations) {
    FOR_EACH(state, accumulation->state)
      block_add(block, stmt_declare(state, NULL));
    block_add(block, accumulation->start);
  }
}

// All iterations are one share, so a scan's states start from its seed.
static void add_host_sweep(GpuPlan *gpu, const Sweep *sweep, const Expr *is_needed) {
  Stmt *code = stmt_block(), *run = stmt_block();
  start_states(code, sweep);
  FOR_EACH(prefix, sweep->prefixes) {
    start_states(run, prefix);
    if (prefix->seed)
      block_add(run, prefix->seed);
  }
  block_add(run, stmt_counting_loop(sweep->index, expr_long(0), sweep->trips, sweep->body));
  block_add(code, is_needed ? stmt_if(is_needed, stmt_clone(run, NULL), NULL) : stmt_clone(run, NULL));
  zero_scratch(code);
  if (sweep->records_touches)
    add_library_guard(gpu, "prange_gpu_touches_begin");
  add_code(gpu, host_code(gpu, code));
  if (sweep->records_touches)
    add_library_guard(gpu, "prange_gpu_touches_end");
}

// ---- Arrays

static const Expr *number_of(const GpuPlan *gpu, const Footprint *array) {
  return expr_int(type_int(), list_find((const void *)gpu->arrays.items, gpu->arrays.count, array));
}

// How many steps must have run for the variable to have the value that the main sweep sees.
static int settled_after(const Plan *plan, const Var *var) {
  int count = 0;
  for (int i = 0; i < plan->steps.count && plan->steps.items[i].sweep != plan->main; i++) {
    const Step *step = &plan->steps.items[i];
    if (step->kind == STEP_HOST && CONTAINS(stmt_written_variables(step->code), var))
      count = i + 1;
    if (step->kind == STEP_SWEEP)
      FOR_EACH(accumulation, step->sweep->accumulations)
        count = CONTAINS(accumulation->state, var) ? i + 1 : count;
  }
  return count;
}

static int all_settled_after(const Plan *plan, Exprs values) {
  int count = 0;
  Vars vars = stmt_free_variables(library_statement("prange_values", values));
  FOR_EACH(var, vars)
    count = settled_after(plan, var) > count ? settled_after(plan, var) : count;
  return count;
}

static void announce_arrays(const Plan *plan, GpuPlan *gpu, int steps_done) {
  Stmt *code = stmt_block();
  for (int i = 0; i < gpu->arrays.count; i++) {
    const Footprint *array = gpu->arrays.items[i];
    const Expr *number = expr_int(type_int(), i), *base = expr_var(array->base);
    if (settled_after(plan, array->base) == steps_done)
      block_add(code, tell(gpu, "prange_gpu_locate", EXPRS(number, base)));
    if (!array->low)
      continue;
    const Expr *low = expr_var(array->low), *high = expr_var(array->high);
    if (all_settled_after(plan, EXPRS(base, low, high)) != steps_done)
      continue;
    if (array->is_tight_if)
      block_add(code, tell(gpu, "prange_gpu_vouch", EXPRS(number, array->is_tight_if)));
    block_add(code, tell(gpu, "prange_gpu_bound", EXPRS(number, low, high)));
  }
  add_code(gpu, code);
}

static void announce_overwritten(GpuPlan *gpu, const Sweep *sweep) {
  Stmt *code = stmt_block();
  FOR_EACH(footprint, sweep->footprints)
    if (footprint->base && footprint->is_overwritten && !expr_is_int(footprint->is_overwritten, 0))
      block_add(code, tell(gpu, "prange_gpu_overwrite",
                           EXPRS(number_of(gpu, footprint), host_value(gpu, footprint->is_overwritten))));
  add_code(gpu, code);
}

static void announce_doubtful_rows(const Plan *plan, GpuPlan *gpu, int steps_done) {
  FOR_EACH(footprint, plan->footprints)
    if (!footprint->base && footprint->is_tight_if &&
        all_settled_after(plan, EXPRS(footprint->is_tight_if)) == steps_done)
      add_code(gpu, BLOCK(stmt_if(expr_unary(OP_NOT, footprint->is_tight_if),
                                  tell(gpu, "prange_gpu_doubt_rows", (Exprs){0}), NULL)));
}

// ---- Measuring. Device memory is not copied, so its whole allocation will often do for a range.

static const Expr *ask_about(const GpuPlan *gpu, const char *name, const Footprint *array) {
  return library_call(name, type_long(), with_run(gpu, EXPRS(number_of(gpu, array))));
}

static const Expr *test_need_to_measure(GpuPlan *gpu, const Sweep *sweep) {
  const Expr *any = expr_int(type_int(), 0);
  FOR_EACH(array, sweep->measures)
    any = expr_binary(OP_OR_ELSE, any, ask_about(gpu, "prange_gpu_must_measure", array));
  Stmt *code = stmt_block();
  Var *is_needed = block_define(code, "must_measure", any);
  add_code(gpu, code);
  return expr_var(is_needed);
}

static void adopt_allocations(GpuPlan *gpu, const Sweep *sweep, const Expr *is_measured) {
  Stmt *code = stmt_block();
  const Accumulation **limits = sweep->accumulations.items;
  FOR_EACH(array, sweep->measures) {
    block_add(code, stmt_set((*limits++)->state.items[0], ask_about(gpu, "prange_gpu_allocation_start", array)));
    block_add(code, stmt_set((*limits++)->state.items[0], ask_about(gpu, "prange_gpu_allocation_end", array)));
  }
  add_code(gpu, BLOCK(stmt_if(expr_unary(OP_NOT, is_measured), code, NULL)));
}

// ---- Steps

// Returns the host's test that it must still inspect the touches itself; NULL if it always must.
static const Expr *add_claims(const Unit *unit, const Plan *plan, GpuPlan *gpu, const Sweep *inspection) {
  Sweep *sweep = claiming_sweep(unit, plan, gpu, inspection);
  if (!sweep)
    return NULL;
  Stmt *code = stmt_block();
  sweep->gpu->is_needed = expr_var(block_define(code, "has_table", sweep->gpu->is_needed));
  add_code(gpu, code);
  PUSH(gpu->steps, (Step){.kind = STEP_SWEEP, .sweep = sweep});
  return expr_binary(OP_OR_ELSE, expr_unary(OP_NOT, sweep->gpu->is_needed), expr_var(sweep->gpu->results.items[0]));
}

// Launches depend on ranges, and the order of a sum on the launch, so reproducible loops always measure.
static void add_sweep(const Unit *unit, const Plan *plan, GpuPlan *gpu, Sweep *sweep) {
  if (gpu->device_step < 0)
    gpu->device_step = gpu->steps.count;
  bool is_optional = sweep->measures.count && unit->settings.fp != FP_REPRODUCIBLE;
  const Expr *is_needed = is_optional ? test_need_to_measure(gpu, sweep) : NULL;
  if (sweep->kind == SWEEP_MAIN)
    announce_overwritten(gpu, sweep);
  if (runs_on_host(sweep)) {
    add_host_sweep(gpu, sweep, sweep->records_touches && !is_needed ? add_claims(unit, plan, gpu, sweep) : is_needed);
  } else {
    sweep->gpu->seed = sweep->seed ? host_code(gpu, sweep->seed) : NULL;
    PUSH(gpu->steps, (Step){.kind = STEP_SWEEP, .sweep = sweep});
    sweep->gpu->is_needed = is_needed ? is_needed : sweep->gpu->is_needed;
  }
  if (is_needed)
    adopt_allocations(gpu, sweep, is_needed);
}

static void note_inspections(const Plan *plan, GpuPlan *gpu) {
  for (int i = 0; plan->steps.items[i].sweep != plan->main; i++) {
    const Sweep *sweep = plan->steps.items[i].sweep;
    FOR_EACH(array, sweep ? gpu->arrays : (Footprints){0}) {
      if (CONTAINS(sweep->footprints, array))
        PUSH_UNIQUE(gpu->inspected, array);
      if (array->low && settled_after(plan, array->high) > i)
        PUSH_UNIQUE(gpu->measured, array);
    }
  }
}

void plan_host_steps(const Unit *unit, const Plan *plan, GpuPlan *gpu) {
  gpu->device_step = -1;
  if (gpu->in_order)
    note_inspections(plan, gpu);
  for (int i = 0; i < plan->steps.count; i++) {
    Step step = plan->steps.items[i];
    announce_arrays(plan, gpu, i);
    announce_doubtful_rows(plan, gpu, i);
    if (step.kind == STEP_SWEEP) {
      add_sweep(unit, plan, gpu, step.sweep);
      continue;
    }
    step.code = step.code ? host_code(gpu, step.code) : NULL;
    step.test = host_value(gpu, step.test);
    PUSH(gpu->steps, step);
  }
}
