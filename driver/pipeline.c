#include "driver/pipeline.h"
#include "driver/dump.h"
#include "driver/system/console.h"
#include "driver/system/words.h"
#include "ir/verify.h"
#include "transforms/passes.h"

typedef enum Targets { TARGET_ALL, TARGET_GPU } Targets;

typedef struct Pass {
  const char *name;
  void (*run)(Unit *unit);
  Targets targets;
  const char *outcome;
} Pass;

// clang-format off
static const Pass pipeline[] = {
    // name         run                targets     what holds afterwards
    {"parallelize", parallelize_loops, TARGET_ALL, "every loop has a status, and a parallel one has a plan"},
    {"fusion",      fuse_loops,        TARGET_ALL, "neighbours that can share a sweep have a fused plan"},
    {"invariants",  hoist_invariants,  TARGET_ALL, "what no iteration changes is computed on the host"},
    {"map-gpu",     map_to_gpu,        TARGET_GPU, "a plan has kernels, or a warning that says why not"},
    {"map-cpu",     map_to_cpu,        TARGET_ALL, "every sweep has its bodies for threads"},
    {"inspections", hoist_inspections, TARGET_ALL, "an inspection is not repeated while what it reads stays the same"},
    {"vectors",     vectorize_sweeps,  TARGET_ALL, "sweeps that gain from vector lanes or tiles have bodies with them"},
    {"time-tiling", tile_time_loops,   TARGET_ALL, "sweeps that a serial loop repeats may run several steps together"},
    {"teams",       hold_teams,        TARGET_ALL, "loops that follow each other share a team of threads"},
};
// clang-format on

// Those that are not rows of the table are parts of a pass, which asks pass_is_enabled itself.
Strings pipeline_optional_passes(void) {
  return WORDS("fusion", "hoisting", "invariants", "inspections", "rows", "collapse", "tiling", "time-tiling", "teams",
               "vectors", "streaming", "costs", "residency", "relay", "overlap");
}

void pipeline_disable(Settings *settings, const char *name) {
  PUSH(settings->disabled, name);
  if (string_equal(name, "hoisting")) {
    PUSH(settings->disabled, "invariants");
    PUSH(settings->disabled, "inspections");
  }
}

static bool has_kind(Remarks remarks, RemarkKind kind) {
  FOR_EACH(remark, remarks)
    if (remark->kind == kind)
      return true;
  return false;
}

bool unit_has_remark(const Unit *unit, RemarkKind kind) {
  FOR_EACH(loop, unit->loops)
    if (has_kind(loop->remarks, kind))
      return true;
  return has_kind(unit->remarks, kind);
}

static void require_sound(const char *fault, const char *stage, Loc loc) {
  if (fault)
    console_fail(EXIT_INTERNAL, "internal fault: '%s' left broken IR for %s:%d: %s", stage, loc.file->name, loc.line,
                 fault);
}

static void check_functions(const Unit *unit, bool dump_ir) {
  FOR_EACH(function, unit->functions) {
    if (dump_ir)
      dump_function(function);
    require_sound(verify_function(function), "frontend", function->loc);
  }
}

static void check_plans(const Unit *unit, const Pass *pass, bool dump_ir) {
  if (dump_ir)
    fprintf(stderr, "// ==== after %s: %s\n", pass->name, pass->outcome);
  Plans plans = unit_plans(unit);
  FOR_EACH(plan, plans) {
    if (dump_ir)
      dump_plan(plan);
    require_sound(verify_plan(plan), pass->name, plan->loop->loc);
  }
}

static bool applies(const Pass *pass, const Unit *unit) {
  return pass_is_enabled(unit, pass->name) && (pass->targets == TARGET_ALL || unit->settings.backend != BACKEND_OPENMP);
}

void pipeline_run(Unit *unit, bool dump_ir) {
  check_functions(unit, dump_ir);
  for (const Pass *pass = pipeline; pass < pipeline + COUNT_OF(pipeline); pass++) {
    if (!applies(pass, unit))
      continue;
    pass->run(unit);
    check_plans(unit, pass, dump_ir);
    if (unit_has_remark(unit, REMARK_ERROR))
      return;
  }
}
