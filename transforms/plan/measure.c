// transforms/plan/measure.c: a sweep before the loop that measures the ranges which subscripts from data reach.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/enclosure.h"
#include "transforms/plan/fences.h"
#include "transforms/plan/probes.h"
#include "transforms/plan/totals.h"

const Access *measuring_needs(Draft *draft, const Group *group, Groups *needed, const char **cause) {
  FOR_EACH_REF(probe, probes_for(group->unbounded)) {
    const Slice *slice = probing_slice(draft, probe->access);
    if ((*cause = slice->failure))
      return probe->access;
    FOR_EACH(access, slice->accesses)
      if (group_of(draft, access) && !access->is_private)
        PUSH_UNIQUE(*needed, group_of(draft, access));
  }
  return NULL;
}

typedef struct Measure {
  Group *group;
  Var *least, *end;
  bool is_exact;
  Var *sure_end; // of the accesses that are known exactly, if a GPU needs to know; else NULL
} Measure;

static Measure measure_new(Sweep *sweep, Group *group) {
  const char *name = group->footprint->base->name;
  PUSH(sweep->measures, group->footprint);
  Var *least = add_plain_accumulation(sweep, format("%s_least", name), (Fold){.op = COMBINE_MIN}, type_long());
  Var *end = add_plain_accumulation(sweep, format("%s_end", name), (Fold){.op = COMBINE_MAX}, type_long());
  return (Measure){.group = group, .least = least, .end = end, .is_exact = true};
}

static void add_measure(Draft *draft, Fences *fences, Measure *measure) {
  Sweep *sweep = fences->sweep;
  Var *base = measure->group->footprint->base;
  LIST(Placement) placements = {0};
  bool has_exact = measure->group->end != NULL;
  FOR_EACH_REF(probe, probes_for(measure->group->unbounded)) {
    PUSH(placements, place_probe(draft, probe->access, base));
    measure->is_exact &= LAST(placements).is_exact;
    has_exact |= LAST(placements).is_exact;
  }
  if (!measure->is_exact && has_exact && draft_is_for_gpu(draft) && !draft->found)
    measure->sure_end =
        add_plain_accumulation(sweep, format("%s_sure_end", base->name), (Fold){.op = COMBINE_MAX}, type_long());
  FOR_EACH_REF(at, placements) {
    block_add(at->block, folding(COMBINE_MIN, measure->least, at->low));
    block_add(at->block, folding(COMBINE_MAX, measure->end, at->high));
    if (measure->sure_end && at->is_exact)
      block_add(at->block, folding(COMBINE_MAX, measure->sure_end, at->high));
    fence_loads(draft, fences, at->excerpt);
    sweep_add_excerpt(draft, sweep, at->excerpt, true);
  }
}

// All from the base up to a byte that is really touched belongs to one object.
static const Expr *lies_in_object(Draft *draft, Measure measure) {
  Term *sure_end = term_variable(draft->scene.terms, measure.sure_end);
  if (measure.group->end)
    sure_end = term_binary(TERM_MAX, sure_end, measure.group->end);
  return host_test(draft,
                   term_and(term_compare(OP_GREATER_EQUAL, term_variable(draft->scene.terms, measure.least),
                                         draft_constant(draft, 0)),
                            term_compare(OP_LESS_EQUAL, term_variable(draft->scene.terms, measure.end), sure_end)));
}

static void adopt_measure(Draft *draft, Measure measure, const Expr *is_needed) {
  Group *group = measure.group;
  Footprint *footprint = group->footprint, rough = *footprint;
  footprint->is_tight_if = measure.sure_end ? lies_in_object(draft, measure) : NULL;
  Term *least = term_variable(draft->scene.terms, measure.least), *end = term_variable(draft->scene.terms, measure.end);
  set_span(draft, group, group->least ? term_binary(TERM_MIN, least, group->least) : least,
           group->end ? term_binary(TERM_MAX, end, group->end) : end);
  if (is_needed) {
    block_add(host_code(draft), stmt_if(is_needed,
                                        BLOCK(stmt_set(rough.low, expr_var(footprint->low)),
                                              stmt_set(rough.high, expr_var(footprint->high))),
                                        NULL));
    *footprint = rough;
  }
  footprint->is_tight = draft_is_for_gpu(draft) && measure.is_exact;
  group->is_rough = false;
  group->unbounded.count = 0;
}

void add_measuring_sweep(Draft *draft, Groups groups, const Expr *is_needed) {
  fence_unknown_stores(draft);
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  LIST(Measure) measures = {0};
  FOR_EACH(group, groups)
    PUSH(measures, measure_new(sweep, group));
  Fences fences = {.sweep = sweep};
  FOR_EACH_REF(measure, measures)
    add_measure(draft, &fences, measure);
  FOR_EACH(footprint, sweep->footprints)
    sweep->reads_unbounded |= !footprint->low || !footprint->is_tight;
  advance_scans(draft, sweep);
  if (is_needed && !sweep->prefixes.count)
    sweep->trips = expr_select(is_needed, sweep->trips, expr_long(0));
  finish_sweep(draft, sweep);
  guard_fences(draft, &fences);
  FOR_EACH_REF(measure, measures)
    adopt_measure(draft, *measure, is_needed);
}
