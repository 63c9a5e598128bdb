// transforms/map_cpu.c: how each sweep is shared out among threads, and the plain code that they run.
#include "ir/walk.h"
#include "transforms/cpu/prepare.h"
#include "transforms/cpu/sharing.h"
#include "transforms/cpu/stand_in.h"
#include "transforms/cpu/update.h"
#include "transforms/cpu/version.h"
#include "transforms/passes.h"
#include "transforms/vector/cost.h"

enum {
  CACHE_LINE = 64,
  CYCLES_PER_TOUCH = 40, // to record it, and compare it with the others
  HEAVY_CYCLES = 30,
};

static Var *search_state(const Sweep *sweep) {
  FOR_EACH(accumulation, sweep->accumulations)
    if (accumulation->fold.op == COMBINE_FIRST)
      return accumulation->state.items[0];
  return NULL;
}

static int count_touches(const Stmt *body) {
  int count = 0;
  Stmts statements = stmt_descendants(body);
  FOR_EACH(stmt, statements)
    count += stmt_is_touch(stmt);
  return count;
}

static CpuSweep *cpu_sweep_new(const Sweep *sweep) {
  const Type *pointer = type_pointer(type_void());
  return MAKE(CpuSweep, .begin = var_new("begin", type_long()), .end = var_new("end", type_long()),
              .buffers = var_new("buffers", pointer), .log = var_new("log", pointer), .team = var_new("team", pointer),
              .buffer_align = CACHE_LINE, .first = search_state(sweep));
}

// ---- Shares

static void choose_cut(const Unit *unit, const Plan *plan, const Sweep *sweep) {
  CpuSweep *cpu = sweep->cpu;
  if (sweep->kind == SWEEP_INSPECT && !sweep->prefixes.count)
    return;
  if (cpu->first) {
    cpu->cut = CUT_SEARCH;
    cpu->is_dynamic = true;
    return;
  }
  // A prefix sweep is cut for the main one.
  bool is_uneven = sweep->is_uneven || plan->main->is_uneven;
  Schedule schedule = plan->clauses.schedule;
  cpu->is_dynamic = schedule == SCHEDULE_AUTO ? is_uneven : schedule != SCHEDULE_STATIC;
  cpu->chunk = plan->clauses.chunk;
  if (unit->settings.fp == FP_REPRODUCIBLE && !sweep->is_wavefront)
    cpu->cut = CUT_REPRODUCIBLE;
  else if (schedule == SCHEDULE_GUIDED)
    cpu->cut = CUT_GUIDED;
  else
    cpu->cut = cpu->is_dynamic ? CUT_UNEVEN : CUT_EVEN;
}

static const char *describe_schedule(const Plan *plan, const CpuSweep *cpu) {
  static const char *const names[] = {
      [SCHEDULE_STATIC] = "static", [SCHEDULE_DYNAMIC] = "dynamic", [SCHEDULE_GUIDED] = "guided"};
  if (cpu->cut == CUT_SEARCH)
    return "threads search short shares in ascending order, and stop at the first hit";
  if (plan->main->is_wavefront)
    return "threads take one iteration at a time, in order";
  if (plan->clauses.schedule != SCHEDULE_AUTO)
    return format("%s schedule, as the pragma asks", names[plan->clauses.schedule]);
  if (cpu->is_dynamic)
    return "dynamic schedule, because iterations differ in length";
  return cpu->cut == CUT_REPRODUCIBLE ? "static schedule, with shares that do not depend on the threads"
                                      : "static schedule, with one share for each thread";
}

// ---- Accumulated arrays

// Atomic updates come in no fixed order, which only floating-point arithmetic can tell.
static bool may_be_atomic(const Unit *unit, const CpuSweep *cpu) {
  FOR_EACH_REF(copy, cpu->copies)
    if (!update_can_be_atomic(copy->array) || (unit->settings.fp != FP_FAST && type_is_floating(copy->array->element)))
      return false;
  return cpu->copies.count > 0 && !cpu->has_windows;
}

static const char *describe_array(const CpuSweep *cpu, const ArrayAccumulation *array) {
  if (cpu->has_windows)
    return format("each thread accumulates into a copy of '%s' that grows with the range it meets", array->name);
  if (!array->footprint->low)
    return format("the range of '%s' is unknown, so %s", array->name,
                  cpu->atomic ? "threads update it atomically" : "one thread updates it");
  return format("each thread accumulates into a copy of '%s'; if the copies would be too large, %s", array->name,
                cpu->atomic ? "threads update it atomically" : "fewer threads run");
}

// ---- The pass

// A heavy loop gains enough from its lanes, even on one thread.
static double extra_cycles(const Site *site) {
  const Sweep *sweep = site->sweep, *main = site->plan->main;
  if (site->unit->settings.fp == FP_REPRODUCIBLE || sweep->kind == SWEEP_SEARCH)
    return 0;
  if (sweep->records_touches)
    return CYCLES_PER_TOUCH * count_touches(sweep->body);
  if (sweep->kind == SWEEP_INSPECT && stmt_has_kind(sweep->body, STMT_CALL))
    return stmt_cycles(sweep->body);
  bool is_extra = sweep->kind != SWEEP_MAIN || sweep->cpu->has_windows;
  return is_extra && main && stmt_cycles(main->body) < HEAVY_CYCLES ? 0.5 : 0;
}

// Touches that are nested as deep as the loop's own work are as many as its innermost trips.
static double extra_share(const Site *site) {
  const Sweep *sweep = site->sweep, *main = site->plan->main;
  int depth = main && sweep->records_touches && sweep->cpu->extra_cycles > 0 ? stmt_loop_depth(main->body) : 0;
  if (!depth || stmt_loop_depth(sweep->body) < depth)
    return 0;
  double cycles = 1;
  int touches = 0;
  FOR_EACH(loop, stmt_innermost_loops(main->body))
    cycles += stmt_cycles(loop->body);
  FOR_EACH(loop, stmt_innermost_loops(sweep->body))
    touches += count_touches(loop);
  return CYCLES_PER_TOUCH * touches / cycles;
}

static void explain(const Site *site) {
  const CpuSweep *cpu = site->sweep->cpu;
  site_remark(site, (Remark){.kind = REMARK_CHOICE, .text = describe_schedule(site->plan, cpu)});
  FOR_EACH_REF(copy, cpu->copies)
    site_remark(
        site, (Remark){.kind = REMARK_CHOICE, .subject = copy->array->name, .text = describe_array(cpu, copy->array)});
  explain_sharing(site);
}

static void map_sweep(const Site *site) {
  const Sweep *sweep = site->sweep;
  CpuSweep *cpu = sweep->cpu;
  choose_cut(site->unit, site->plan, sweep);
  FOR_EACH(array, sweep->arrays)
    if (array->fold.op != COMBINE_LAST)
      PUSH(cpu->copies,
           (PrivateCopy){array, var_new("shift", type_long()), var_new("window", type_pointer(type_void())),
                         var_new("low", type_long()), var_new("bytes", type_long()), var_new("first", type_int()),
                         var_new("end", type_int())});
  cpu->extra_cycles = extra_cycles(site);
  cpu->extra_share = extra_share(site);

  CpuVersion *plain = version_new(sweep, NULL, ISA_PORTABLE);
  share_out(site, plain, prepared_body(site));
  version_lower(sweep, plain);
  PUSH(cpu->versions, plain);
  if (may_be_atomic(site->unit, cpu)) {
    cpu->atomic = version_new(sweep, "atomic", ISA_PORTABLE);
    share_out(site, cpu->atomic, prepared_body(site));
    version_lower(sweep, cpu->atomic);
  }
  explain(site);
}

static void add_stand_in(Plan *plan, Sweep *inspection) {
  Sweep *stand_in = arena_copy(plan->main, sizeof *stand_in);
  stand_in->cpu = cpu_sweep_new(stand_in);
  stand_in->cpu->has_windows = true;
  inspection->cpu->stand_in = plan->main->cpu->stand_in = stand_in;
}

void map_to_cpu(Unit *unit) {
  FOR_EACH(plan, unit_plans(unit)) {
    FOR_EACH_REF(step, plan->steps)
      if (step->sweep)
        step->sweep->cpu = cpu_sweep_new(step->sweep);
    Sweep *inspection = find_needless_inspection(unit, plan);
    if (inspection)
      add_stand_in(plan, inspection);
    FOR_EACH(sweep, plan_cpu_sweeps(plan))
      map_sweep(&(Site){unit, plan, sweep});
  }
}
