#include "transforms/cpu/stand_in.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"

static bool is_accumulated(const Sweep *sweep, const Footprint *footprint) {
  FOR_EACH(array, sweep->arrays)
    if (array->footprint == footprint && array->fold.op != COMBINE_LAST)
      return true;
  return false;
}

static bool leaves_no_trace(const Sweep *main) {
  FOR_EACH(footprint, main->footprints)
    if (footprint->writes && !is_accumulated(main, footprint))
      return false;
  FOR_EACH(array, main->arrays)
    if (!array->footprint->low)
      return false;
  return !main->prefixes.count && !stmt_has_kind(main->body, STMT_CALL) && !main->scratches.count;
}

// Each footprint that it measures has two accumulations: its least offset, and its end.
static bool measures_only_arrays(const Sweep *inspection, const Sweep *main) {
  FOR_EACH(footprint, inspection->measures)
    if (!is_accumulated(main, footprint))
      return false;
  return inspection->measures.count && inspection->accumulations.count == 2 * inspection->measures.count &&
         !inspection->prefixes.count && expr_equal(inspection->trips, main->trips);
}

// The host variables that the steps from `first` to before `end` set; NULL if they may also change memory.
static Vars *results_of(const Step *first, const Step *end) {
  Vars *results = NEW(Vars);
  FOR_EACH(accumulation, first->sweep->accumulations)
    PUSH(*results, accumulation->state.items[0]);
  for (const Step *step = first; step < end; step++) {
    if (step->code && !writes_only_variables(step->code))
      return NULL;
    FOR_EACH(var, step->code ? stmt_written_variables(step->code) : (Vars){0})
      PUSH(*results, var);
  }
  return results;
}

Sweep *find_needless_inspection(const Unit *unit, Plan *plan) {
  Step *inspection = NULL, *main = plan->steps.items;
  if (!plan->main || plan->gpu || unit->settings.fp == FP_REPRODUCIBLE || !leaves_no_trace(plan->main))
    return NULL;
  for (; main->sweep != plan->main; main++)
    inspection = main->sweep ? main : inspection;
  Sweep *sweep = inspection ? inspection->sweep : NULL;
  const Vars *results = sweep && measures_only_arrays(sweep, plan->main) ? results_of(inspection, main) : NULL;
  if (!results || !stmt_mentions_any(plan->main->body, *results))
    return results ? sweep : NULL;

  // Invariant code was put right before the main sweep.
  Step invariants = main[-1];
  results = results_of(inspection, main - 1);
  if (!invariants.code || stmt_mentions_any(BLOCK(invariants.code, plan->main->body), *results))
    return NULL;
  for (Step *step = main - 1; step > inspection; step--)
    step[0] = step[-1];
  *inspection = invariants;
  return sweep;
}
