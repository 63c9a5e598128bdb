// transforms/plan/prepare.c: all that comes before the main sweep, cheapest first. Each sweep waits for the guards that
// can be tested without it, so that it reads what the loop would.
#include "analysis/cost.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/fences.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/recurrences.h"
#include "transforms/plan/search.h"
#include "transforms/plan/totals.h"

// Under `auto`, a loop with no more iterations than this and no loop or call inside is not worth a guard.
enum { FEW_ITERATIONS = 32 };

static void bound_scratch(Draft *draft) {
  FOR_EACH_REF(request, draft->facts->observations) {
    const Bounds *bytes = request->stmt->scratch ? affine_bounds(draft->facts, request->value, request->context) : NULL;
    if (!bytes)
      continue;
    Term *zero = draft_constant(draft, 0),
         *most = term_select(bytes->is_reached, term_binary(TERM_MAX, bytes->greatest, zero), zero);
    host_code(draft);
    const Expr *bound = term_expr_clamped(&draft->writer, most);
    ((Scratch *)request->stmt->scratch)->bound =
        bound->kind == EXPR_INT
            ? bound
            : expr_var(block_define(host_code(draft), format("%s_bytes", request->stmt->var->name), bound));
  }
}

bool estimate_work(Draft *draft) {
  const Facts *facts = draft->facts;
  if (draft->source->marking != LOOP_MARKED && facts->loop->trips->range.greatest <= FEW_ITERATIONS &&
      !facts->inner_loops.count && !stmt_has_kind(draft->loop, STMT_CALL))
    return draft_refuse(draft, (Remark){.text = "the loop does too little work to gain from threads"});
  host_code(draft);
  const Expr *cost =
      draft->checker ? expr_float(type_float(8), 1e9) : worthwhile_cost(draft, iteration_cost(facts, &draft->writer));
  draft->plan->work = block_define(host_code(draft), "work",
                                   expr_binary(OP_MULTIPLY, expr_cast(cost->type, expr_var(draft->trips)), cost));
  PUSH(draft->plan->steps, (Step){.kind = STEP_SIZE});
  bound_scratch(draft);
  return true;
}

// ---- Ranges

static bool needs_guard(const Draft *draft, const Group *group) {
  FOR_EACH_REF(overlap, draft->overlaps)
    if (!overlap->is_guarded && (overlap->written == group || overlap->other == group))
      return true;
  return is_touched_whole(group);
}

static bool is_bounded_by_count(const Draft *draft, const Group *group) {
  return group->filter && (group->filter->is_dense || !draft_is_for_gpu(draft));
}

static bool wants_range(const Draft *draft, const Group *group) {
  bool is_unseen = group->treatment == GROUP_CELLS || (group->treatment == GROUP_PRIVATE && !group->leftovers);
  bool may_stream = group->footprint->writes && !group->footprint->reads && !group->filter;
  return group->base &&
         (group->wants_range || is_touched_whole(group) || ((draft_is_for_gpu(draft) || may_stream) && !is_unseen));
}

// A GPU can sweep only arrays whose ranges are known; its host must do any other measuring.
static bool are_settled(Groups groups) {
  FOR_EACH(group, groups)
    if (group->unbounded.count)
      return false;
  return true;
}

static Groups measurable_groups(Draft *draft, bool waits) {
  Groups ready = {0};
  FOR_EACH(group, draft->groups) {
    Groups needed = {0};
    const char *cause = NULL;
    bool is_wanted = draft_is_for_gpu(draft)
                         ? waits || !group->footprint->is_tight
                         : !group->footprint->low && (group->wants_range || needs_guard(draft, group));
    if (group->unbounded.count && is_wanted && !measuring_needs(draft, group, &needed, &cause) &&
        (!waits || are_settled(needed)))
      PUSH(ready, group);
  }
  return ready;
}

static void measure_ranges(Draft *draft) {
  for (;;) {
    guard_overlaps(draft, false);
    watch_calls_when_ready(draft);
    Groups ready = measurable_groups(draft, true);
    if (!ready.count)
      ready = measurable_groups(draft, false);
    if (!ready.count)
      return;
    add_measuring_sweep(draft, ready, NULL);
  }
}

// A table of 128 entries with a byte as its subscript seems to have 256. It is measured only if that gets in the way.
static void refine_rough_ranges(Draft *draft) {
  Groups rough = {0};
  const Expr *all_pass = expr_int(type_int(), 1);
  FOR_EACH_REF(overlap, draft->overlaps) {
    Group *both[] = {overlap->written, overlap->other};
    for (int i = 0; i < 2 && !overlap->is_guarded && both[0]->footprint->low && both[1]->footprint->low; i++) {
      const char *cause = NULL;
      bool is_by_data = false;
      FOR_EACH(access, both[i]->unbounded)
        is_by_data |= !access_is_affine(draft->facts, access);
      if (!is_by_data || measuring_needs(draft, both[i], &(Groups){0}, &cause))
        continue;
      PUSH_UNIQUE(rough, both[i]);
      all_pass = expr_binary(OP_AND_THEN, all_pass, overlap_test(draft, overlap));
    }
  }
  if (rough.count && !draft_is_for_gpu(draft))
    add_measuring_sweep(draft, rough,
                        expr_var(block_define(host_code(draft), "must_measure", expr_unary(OP_NOT, all_pass))));
}

static bool refuse_unknown_ranges(Draft *draft) {
  FOR_EACH(group, draft->groups) {
    const char *cause = NULL;
    if (!group->footprint->low &&
        (needs_guard(draft, group) || (group->treatment == GROUP_PRIVATE && group->wants_range))) {
      const Access *obstacle = measuring_needs(draft, group, &(Groups){0}, &cause);
      return refuse_unbounded(draft, obstacle, cause);
    }
  }
  return true;
}

// Analysis took two loads to be equal although a store through another pointer stands between them.
static void guard_reused_loads(Draft *draft) {
  FOR_EACH(group, draft->groups)
    if (CONTAINS(draft->scene.reloaded, group->base))
      forbid_writing_in_place(draft, group);
  FOR_EACH(group, draft->groups)
    FOR_EACH(access, group->accesses)
      if (!access->is_write && access->value && access->value->load->spans_store && access->value->load->is_relied_on)
        forbid_writing_in_place(draft, group);
}

static bool is_read_in_every_iteration(const Draft *draft, const Group *group, const Access *write) {
  FOR_EACH(access, group->accesses)
    if (!access->is_write && access->address == write->address && access->size == write->size &&
        context_is_within(draft->facts->loop->inside, context_without_assertions(access->context)))
      return true;
  return false;
}

static bool is_swept_already(const Draft *draft, const Footprint *footprint) {
  FOR_EACH_REF(step, draft->plan->steps)
    if (step->sweep && CONTAINS(step->sweep->footprints, footprint))
      return true;
  return false;
}

// The output of a loop that stops early may be shorter than its range, so a GPU measures it once the stop is known.
static void doubt_outputs_of_search(Draft *draft) {
  FOR_EACH(group, draft->groups) {
    bool may_be_shorter = false;
    FOR_EACH(access, group->accesses)
      may_be_shorter |= access->is_write && !is_read_in_every_iteration(draft, group, access);
    if (!may_be_shorter || group->filter || !group->footprint->is_tight)
      continue;
    group->footprint->is_tight = false;
    if (group->base && group->treatment != GROUP_CELLS && !is_swept_already(draft, group->footprint)) {
      group->unbounded = group->accesses;
      group->least = group->end = NULL;
    }
  }
}

static bool has_scan(const Draft *draft) {
  FOR_EACH(total, draft->totals)
    if (total_is_scan(total))
      return true;
  return false;
}

static void drop_unless_rows_follow(Plan *plan, const Sweep *listing) {
  Step *own = NULL;
  FOR_EACH_REF(step, plan->steps) {
    FOR_EACH(footprint, own && step->sweep ? step->sweep->footprints : (Footprints){0})
      if (!footprint->base)
        return;
    own = step->sweep == listing ? step : own;
  }
  if (own)
    *own = (Step){.kind = STEP_HOST, .code = stmt_block()};
}

// If they follow row pointers, a GPU must be told of those rows first.
static bool add_search_and_prefixes(Draft *draft) {
  if (draft->found || has_scan(draft))
    fence_unknown_stores(draft);
  const Sweep *listing =
      draft_is_for_gpu(draft) && (draft->found || has_scan(draft)) ? add_sweep_over_rows(draft) : NULL;
  if ((draft->found && !add_search_sweep(draft)) || !add_prefix_sweeps(draft))
    return false;
  if (listing)
    drop_unless_rows_follow(draft->plan, listing);
  return true;
}

bool prepare_sweeps(Draft *draft) {
  answer_stops(draft);
  FOR_EACH(group, draft->groups)
    if (wants_range(draft, group) && !is_bounded_by_count(draft, group) && !bound_statically(draft, group))
      return false;
  guard_reused_loads(draft);
  measure_ranges(draft);
  if (!add_search_and_prefixes(draft))
    return false;
  FOR_EACH(group, draft->groups)
    if (wants_range(draft, group) && is_bounded_by_count(draft, group))
      bound_filter(draft, group);
  if (draft->found)
    doubt_outputs_of_search(draft);
  measure_ranges(draft);
  refine_rough_ranges(draft);
  guard_overlaps(draft, true);
  if (!refuse_unknown_ranges(draft) || !refuse_unwatched_calls(draft))
    return false;
  FOR_EACH(group, draft->groups)
    guard_confinement(draft, group);
  if (!add_touching_sweep(draft))
    return false;
  if (!guard_sentinels(draft))
    return false;
  FOR_EACH(group, draft->groups)
    if (!guard_updates(draft, group) || !guard_lengths(draft, group) || !inspect_for_leftovers(draft, group))
      return false;
  guard_reused_loads(draft);
  return !draft->refusal;
}
