// analysis/evaluate_loop.c: runs a loop on symbolic values. A first run only probes how the variables change; the
// second has closed forms for those that step evenly, and is recorded.
#include "analysis/evaluator.h"
#include "analysis/trips.h"
#include "ir/walk.h"

static Vars carried_variables(const Evaluator *evaluator, const Stmt *loop) {
  Stmt *repeated = BLOCK(loop->test, loop->body, loop->step);
  Vars declared = stmt_declared_variables(repeated), carried = {0};
  FOR_EACH(var, stmt_written_variables(repeated))
    if (is_tracked(evaluator, var) && !CONTAINS(declared, var))
      PUSH(carried, var);
  return carried;
}

static LoopFacts *loop_facts_new(Evaluator *evaluator, Stmt *stmt) {
  LoopFacts *loop = MAKE(LoopFacts, .stmt = stmt, .parent = evaluator->loop, .depth = current_depth(evaluator) + 1,
                         .outside = evaluator->path.context);
  FOR_EACH(var, carried_variables(evaluator, stmt)) {
    Term *first = value_on(evaluator, &evaluator->path, var);
    Term *incoming =
        term_intern(evaluator->terms,
                    (Term){.kind = TERM_INCOMING, .type = var->type, .var = var, .loop = loop, .depth = loop->depth});
    incoming->first = first;
    PUSH(loop->carried, (Carried){.var = var, .incoming = incoming, .first = first});
  }
  return loop;
}

typedef struct Round {
  Term *test;
  Path at_test;
} Round;

// One iteration, from `loop->carried`'s values. The body runs under `bound` if given, and else under the test.
static Round evaluate_round(Evaluator *evaluator, LoopFacts *loop, Terms values, Term *bound) {
  Stmt *stmt = loop->stmt;
  evaluator->loop = loop;
  if (loop->depth == 1)
    evaluator->facts->loop = loop;
  evaluator->path.context = MAKE(Context, .parent = loop->outside, .loop = loop);
  for (int i = 0; i < values.count; i++)
    set_value(evaluator, &evaluator->path, loop->carried.items[i].var, values.items[i]);
  const Context *iteration = evaluator->path.context;
  if (bound && loop->trips)
    assume(evaluator,
           term_compare(OP_LESS_EQUAL, loop->counter,
                        term_binary(TERM_MAX, loop->trips, term_constant(evaluator->terms, 0))),
           false);
  const Context *tested = evaluator->path.context;
  evaluate_stmt(evaluator, stmt->test);
  evaluator->stmt = stmt;
  Round round = {.test = stmt->value ? term_truth(evaluate_expr(evaluator, stmt->value))
                                     : term_constant(evaluator->terms, 1)};
  round.at_test = path_copy(evaluator->path);
  if (evaluator->path.context == tested)
    evaluator->path.context = iteration;
  if (bound)
    assume(evaluator, bound, false);
  if (!bound || !term_is(loop->rest, 1))
    loop->rest = round.test;
  loop->inside = evaluator->path.context;
  assume(evaluator, loop->rest, false);
  evaluate_stmt(evaluator, stmt->body);
  evaluate_stmt(evaluator, stmt->step);
  loop->at_end = evaluator->path.is_live ? evaluator->path.context : loop->inside;
  FOR_EACH_REF(carried, loop->carried) {
    carried->next = evaluator->path.is_live ? value_on(evaluator, &evaluator->path, carried->var)
                                            : values.items[carried - loop->carried.items];
    if (carried->incoming)
      carried->incoming->next = carried->next;
  }
  evaluator->loop = loop->parent;
  return round;
}

// Loads that the probe made before it saw the loop's stores only seemed invariant.
static Terms unstable_loads(const Evaluator *evaluator, const Facts *probed, int first_store) {
  Terms unstable = {0};
  FOR_EACH(access, probed->accesses) {
    bool is_clobbered = false;
    for (int i = first_store; i < evaluator->stores.count && !access->is_write; i++) {
      access->value->load->spans_store |= access->value->depth < evaluator->stores.items[i].depth;
      is_clobbered |= reaches_may_clobber(evaluator->scene, evaluator->stores.items[i].reach, access->reach);
    }
    if (is_clobbered)
      PUSH(unstable, access->value);
  }
  return unstable;
}

static Terms incoming_values(const LoopFacts *loop) {
  Terms values = {0};
  FOR_EACH_REF(carried, loop->carried)
    PUSH(values, carried->incoming);
  return values;
}

static Probe probe_loop(Evaluator *evaluator, Stmt *stmt) {
  Facts *facts = evaluator->facts;
  Path entry = path_copy(evaluator->path);
  int arrivals = evaluator->arrivals.count, stores = evaluator->stores.count;
  evaluator->facts = MAKE(Facts, .scene = evaluator->scene, .loop = facts->loop);
  Probe probe = {.loop = loop_facts_new(evaluator, stmt)};
  int probed_depth = evaluator->probed_depth;
  evaluator->probed_depth = probe.loop->depth;
  probe.test = evaluate_round(evaluator, probe.loop, incoming_values(probe.loop), NULL).test;
  evaluator->probed_depth = probed_depth;
  probe.loop->has_exits = evaluator->arrivals.count > arrivals;
  for (int i = stores; i < evaluator->stores.count; i++)
    evaluator->stores.items[i].depth = probe.loop->depth;
  probe.unstable = unstable_loads(evaluator, evaluator->facts, stores);
  if (probe.loop->depth == 1) // what other iterations store is a matter for the dependence test
    evaluator->stores.count = stores;
  evaluator->arrivals.count = arrivals;
  evaluator->facts = facts;
  evaluator->path = entry;
  return probe;
}

static Term *outgoing(LoopFacts *loop, Term *value, const Type *type) {
  return term_intern(
      value->table,
      (Term){.kind = TERM_OUTGOING, .type = type, .loop = loop, .depth = loop->depth - 1, .operands = TERMS(value)});
}

// A value as code after the loop sees it.
static Term *after_loop(LoopFacts *loop, Term *value, const Type *type) {
  if (loop_is_exact(loop))
    value = term_replace(value, loop->counter, term_binary(TERM_MAX, loop->trips, term_constant(value->table, 0)));
  Term *closed = value;
  FOR_EACH(cursor, loop->cursors)
    closed = term_replace(closed, cursor, outgoing(loop, cursor, cursor->type));
  return closed->depth < loop->depth ? closed : outgoing(loop, value, type);
}

static void leave_loop(Evaluator *evaluator, LoopFacts *loop, Path *path) {
  for (int i = 0; i < path->values.count; i++)
    if (path->values.items[i])
      path->values.items[i] = after_loop(loop, path->values.items[i], evaluator->numbered.items[i]->type);
  path->context = loop->outside;
}

// Joins the ways out of the loop, and moves exits that lead further out to just after it.
static void finish_loop(Evaluator *evaluator, LoopFacts *loop, const Round *round, int first_arrival) {
  PUSH(loop->control, round->test);
  for (int i = first_arrival; i < evaluator->arrivals.count; i++)
    PUSH(loop->control, path_condition(evaluator, &evaluator->arrivals.items[i].path, loop->outside));
  evaluator->path = round->at_test;
  evaluator->path.is_live &= !term_is(round->test, 1);
  join_arrivals(evaluator, loop->stmt, first_arrival, loop->inside);
  leave_loop(evaluator, loop, &evaluator->path);
  for (int i = first_arrival; i < evaluator->arrivals.count; i++) {
    Path *path = &evaluator->arrivals.items[i].path;
    Term *which =
        term_unknown(evaluator->terms, type_bool(), loop->depth, TERMS(path_condition(evaluator, path, loop->outside)));
    Term *is_taken = term_truth(after_loop(loop, which, type_bool()));
    leave_loop(evaluator, loop, path);
    path->context = MAKE(Context, .parent = evaluator->path.context, .condition = is_taken);
    assume(evaluator, term_not(is_taken), false);
  }
}

void evaluate_iterations(Evaluator *evaluator, Stmt *stmt) {
  if (!evaluator->path.is_live)
    return;
  int first_arrival = evaluator->arrivals.count, first_store = evaluator->stores.count;
  Probe probe = probe_loop(evaluator, stmt);
  LoopFacts *loop = loop_facts_new(evaluator, stmt);
  if (loop->depth > 1)
    PUSH(evaluator->facts->inner_loops, loop);
  Terms values = count_trips(evaluator->terms, &probe, loop);
  Term *bound = loop->trips ? term_compare(OP_LESS, loop->counter, loop->trips) : NULL;
  Round round = evaluate_round(evaluator, loop, values, bound);
  loop->has_exits |= evaluator->arrivals.count > first_arrival; // the probe may have seen better that they are dead
  finish_loop(evaluator, loop, &round, first_arrival);
  for (int i = first_store; i < evaluator->stores.count; i++)
    evaluator->stores.items[i].depth = loop->depth - 1;
}
