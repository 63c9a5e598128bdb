#include "transforms/plan/plan_loops.h"

#include "ir/walk.h"
#include "transforms/plan/draft.h"

typedef bool Stage(Draft *draft);

// clang-format off
static Stage *const stages[] = {
    // stage              what holds afterwards
    extract_loops,        // one loop with its helpers inlined, which only `break` leaves
    bound_recursive_calls, // of those that stay, it is known which elements they keep to
    capture_variables,    // it names only host variables and its own
    start_on_host,        // the loop's first values are known
    find_real_tables,     // no address of a copied table can be told from the real one
    refuse_obstacles,     // it does nothing that prange cannot follow
    hoist_allocations,    // memory that lives for one iteration is scratch
    unroll_small_arrays,  // the elements of a small shared array have fixed addresses
    promote_memory,       // what lies at a fixed address is in a variable
    gather_bit_fields,    // so is what it contributes to a bit-field there
    fix_bounds,           // its test compares integers
    count_swaps,          // of two buffers that take turns, each access names one
    count_iterations,     // it runs a known number of times
    index_moving_pointers, // a pointer that moves unevenly is an index
    forward_own_elements, // a count that the iteration keeps in an array is in a variable too
    expose_recurrences,   // an accumulation in disguise is in a variable
    count_new_inductions, // one that turns out to step evenly has its last value
    doubt_shared_rows,    // `independent` does not cover scratch behind row pointers
    anchor_updated_rows,  // accumulations through row pointers have a base
    separate_stops,       // no running value depends on whether it stops the loop
    contract_fused_loop,  // fused inner loops and temporaries are gone
    flatten_even_rows,    // in a plan for evenly spaced rows, no access goes through a row pointer
    split_complex_sums,   // a sum that straddles whole elements is two real ones
    separate_parts_of_bases, // scratch has a base to itself
    plan_totals,          // each carried variable has an accumulation
    check_wavefront,      // a wavefront can count the steps of its inner loops
    estimate_work,        // the size step is in place
    guard_even_rows,      // those rows are evenly spaced
    group_accesses,       // accesses from one base are independent, accumulated, private or to be inspected
    check_unswapped,      // buffers whose turns were forgotten are private
    find_overlaps,        // each pair of groups is apart, or is to be guarded
    guard_private_clause, // what a clause made private is reached by its copy alone
    refuse_disturbed_reductions, // the function of `reduce` reads nothing that the loop writes
    describe_inner_loops, // back ends know which inner loops they may reorder
    prepare_sweeps,       // ranges, guards, the search, prefixes and inspections are in place
    describe_bands,       // a loop that is repeated, or for a GPU, knows what each iteration touches
    add_main_sweep,       // the plan is whole
};
// clang-format on

static void drop_empty_steps(Plan *plan) {
  int kept = 0;
  FOR_EACH_REF(step, plan->steps)
    if (step->kind != STEP_HOST || !block_is_empty(step->code))
      plan->steps.items[kept++] = *step;
  plan->steps.count = kept;
}

static Draft *draft_new(const Unit *unit, SourceLoops loops) {
  SourceLoop *first = loops.items[0];
  Plan *plan = MAKE(Plan, .loop = first, .clauses = first->clauses,
                    .symbol = format("prange_%s_%s%d", unit->tag, loops.count > 1 ? "fused" : "loop", first->id));
  for (int i = 1; i < loops.count; i++)
    PUSH(plan->fused, loops.items[i]);
  PUSH(plan->steps, (Step){.kind = STEP_HOST, .code = stmt_block()});
  return MAKE(Draft, .unit = unit, .sources = loops, .source = first, .plan = plan, .prologue = stmt_block(),
              .epilogue = stmt_block(), .finish = stmt_block(), .write_back = stmt_block(),
              .scene = {.unit = unit, .terms = NEW(TermTable)}, .index = var_new("index", type_long()));
}

// Why a plan for threads alone should be tried; NULL if there is no reason. Back ends differ once accesses are grouped.
static const char *cause_to_leave_gpu(const Draft *draft) {
  if (!draft_is_for_gpu(draft))
    return NULL;
  const Remark *refusal = draft->refusal;
  bool may_be_taken = refusal && refusal->kind != REMARK_ERROR && draft->groups.count && !draft_is_fused(draft) &&
                      !draft->takes_rows_for_even;
  return may_be_taken ? refusal->text : draft->plan->host_only;
}

// To look ahead may cost a serial pass, so it is only the second choice.
static bool may_gain_by_looking_ahead(const Draft *draft) {
  return draft->refusal && draft->late.count && !draft->needs_first_values && !draft->groups.count &&
         !draft_is_fused(draft);
}

static bool may_gain_by_parts(const Draft *draft) {
  return draft->refusal && draft->groups.count && !draft->has_parts && !draft_is_fused(draft) && !draft->is_wavefront &&
         may_have_parts(draft);
}

// With what the draft has learnt.
static Draft *draft_again(const Draft *draft) {
  Draft *again = draft_new(draft->unit, draft->sources);
  again->is_wavefront = again->is_doubtful = draft->is_wavefront;
  again->takes_rows_for_even = draft->takes_rows_for_even;
  again->is_for_host = draft->is_for_host;
  again->needs_first_values = draft->needs_first_values;
  again->has_parts = draft->has_parts;
  again->is_distrusted = draft->is_distrusted;
  again->real_tables = draft->real_tables;
  again->plan->host_only = draft->plan->host_only;
  again->plan->clauses.independent = draft_is_trusted(again);
  again->plan->symbol = draft->plan->symbol;
  return again;
}

static Verdict run_stages(Draft *draft) {
  bool is_planned = true;
  for (int i = 0; i < COUNT_OF(stages) && is_planned; i++) {
    bool goes_on = stages[i](draft);
    is_planned = is_within_limits(draft) && goes_on;
  }
  drop_empty_steps(draft->plan);
  affine_release(&draft->scene);
  Verdict verdict = {is_planned ? draft->plan : NULL, draft->refusal, draft->is_doubtful};
  const char *cause = cause_to_leave_gpu(draft);
  if (cause) {
    draft->is_for_host = true;
    draft->plan->host_only = cause;
  } else if (may_gain_by_looking_ahead(draft)) {
    draft->needs_first_values = true;
  } else if (may_gain_by_parts(draft)) {
    draft->has_parts = true;
    Verdict in_parts = run_stages(draft_again(draft));
    return in_parts.plan ? in_parts : verdict;
  } else if (is_planned || draft->refusal) {
    return verdict;
  }
  return run_stages(draft_again(draft));
}

Verdict plan_loops(const Unit *unit, SourceLoops loops) { return run_stages(draft_new(unit, loops)); }

static Draft *draft_alone(const Unit *unit, SourceLoop *loop) {
  SourceLoops alone = {0};
  PUSH(alone, loop);
  return draft_new(unit, alone);
}

Verdict plan_wavefront(const Unit *unit, SourceLoop *loop) {
  Draft *draft = draft_alone(unit, loop);
  draft->is_wavefront = draft->is_doubtful = true;
  return run_stages(draft);
}

Verdict plan_even_rows(const Unit *unit, SourceLoop *loop) {
  Draft *draft = draft_alone(unit, loop);
  draft->takes_rows_for_even = true;
  draft->plan->symbol = format("%s_flat", draft->plan->symbol);
  return run_stages(draft);
}
