#include "analysis/trips.h"

#include "analysis/polynomial.h"
#include "ir/fold.h"

static bool is_fixed(const Probe *probe, Term *term) {
  if (term->depth >= probe->loop->depth)
    return false;
  FOR_EACH(part, term_parts(term))
    if (CONTAINS(probe->unstable, part))
      return false;
  return true;
}

static bool may_wrap(const Carried *probed) { return probed->next->kind == TERM_WRAP; }

static Term *step_of(const Probe *probe, const Carried *probed) {
  const Type *type = probed->var->type;
  if (!term_is_integer(probed->incoming) || type->kind == TYPE_BOOL || type->size > 8)
    return NULL;
  Term *step = term_normalized(term_subtract(term_unwrapped(probed->next, type), probed->incoming));
  if (!is_fixed(probe, step) || term_is_pointer(step))
    return NULL;
  return may_wrap(probed) ? term_wrap(type_integer(type->size, true), step) : step;
}

// One side of a comparison: start + slope * iteration, provided that nothing in `unwrapped` wraps.
typedef struct Line {
  Term *start, *slope;
} Line;

typedef struct Unwrapped {
  Line line;
  const Type *type;
  const Var *var; // if it is a variable's own wrap
} Unwrapped;

typedef struct Counting {
  const Probe *probe;
  LoopFacts *loop;
  LIST(Unwrapped) unwrapped;
} Counting;

static bool as_line(Counting *counting, Term *term, Line *line) {
  Line a, b;
  if (is_fixed(counting->probe, term)) {
    *line = (Line){term, term_constant(term->table, 0)};
    return true;
  }
  for (int i = 0; i < counting->loop->carried.count; i++) {
    const Carried *probed = &counting->probe->loop->carried.items[i], *carried = &counting->loop->carried.items[i];
    if (term != probed->incoming || !carried->step)
      continue;
    *line = (Line){carried->first, carried->step};
    if (may_wrap(probed))
      PUSH(counting->unwrapped, (Unwrapped){*line, carried->var->type, carried->var});
    return true;
  }
  bool is_linear = term->kind == TERM_WRAP || term->kind == TERM_ADD || term->kind == TERM_MULTIPLY;
  if (!is_linear || !as_line(counting, term_operand(term, 0), &a))
    return false;
  if (term->kind == TERM_WRAP) {
    *line = a;
    PUSH(counting->unwrapped, (Unwrapped){a, term->type, NULL});
    return true;
  }
  if (!as_line(counting, term_operand(term, 1), &b))
    return false;
  if (term->kind == TERM_ADD)
    *line = (Line){term_add(a.start, b.start), term_add(a.slope, b.slope)};
  else
    *line = (Line){term_multiply(a.start, b.start),
                   term_add(term_multiply(a.slope, b.start), term_multiply(a.start, b.slope))};
  return term->kind == TERM_ADD || term_is(a.slope, 0) || term_is(b.slope, 0);
}

typedef struct Bound {
  Term *trips;
  Terms assumed;
  Vars in_range; // the variables that do not wrap before the test fails
} Bound;

// A bare counter that steps by a power of two and wraps would never get past its bound, and C lets us assume that a
// loop with no other exit ends. With a step of one and a strict test it cannot even reach the end of its type.
static bool cannot_wrap(const Counting *counting, const Term *test, const Unwrapped *unwrapped, Op op) {
  Term *slope = unwrapped->line.slope;
  if (counting->unwrapped.count != 1 || !unwrapped->var || slope->kind != TERM_CONSTANT || op == OP_NOT_EQUAL)
    return false;
  int side = term_operand(test, 0)->kind == TERM_INCOMING && term_operand(test, 0)->var == unwrapped->var ? 0 : 1;
  Term *limit = term_operand(test, 1 - side);
  if (term_operand(test, side)->kind != TERM_INCOMING || !is_fixed(counting->probe, limit))
    return false;
  Wide stride = slope->value < 0 ? -slope->value : slope->value;
  if (stride == 1 && (op == OP_LESS || op == OP_GREATER) && term_is(term_fits(limit, unwrapped->type), 1))
    return true;
  return counting->loop->depth > 1 && !counting->probe->loop->has_exits && is_fixed(counting->probe, limit) &&
         (stride & (stride - 1)) == 0;
}

static void assume_no_wrap(const Counting *counting, const Term *test, Op op, Bound *bound) {
  Term *trips = term_binary(TERM_MAX, bound->trips, term_constant(test->table, 0));
  FOR_EACH_REF(unwrapped, counting->unwrapped) {
    if (unwrapped->var)
      PUSH(bound->in_range, (Var *)unwrapped->var);
    if (cannot_wrap(counting, test, unwrapped, op))
      continue;
    Line line = unwrapped->line;
    bool only_rises_from_signed = !unwrapped->var && !unwrapped->type->is_signed && line.slope->range.least >= 0 &&
                                  counting->unwrapped.count == 1 && term_operand(test, 0)->kind == TERM_WRAP &&
                                  term_operand(term_operand(test, 0), 0)->kind == TERM_INCOMING &&
                                  term_operand(term_operand(test, 0), 0)->type->size <= unwrapped->type->size;
    if (only_rises_from_signed) {
      PUSH(bound->assumed, term_compare(OP_GREATER_EQUAL, line.start, term_constant(test->table, 0)));
      continue;
    }
    if (!unwrapped->var)
      PUSH(bound->assumed, term_fits(line.start, unwrapped->type));
    PUSH(bound->assumed, term_fits(term_add(line.start, term_multiply(line.slope, trips)), unwrapped->type));
  }
}

// For `gap + slope * iteration != 0`.
static bool bound_by_inequality(const Counting *counting, Term *gap, Term *slope, Bound *bound) {
  if (slope->kind != TERM_CONSTANT || slope->value == 0)
    return false;
  Term *distance = term_normalized(slope->value > 0 ? term_times(gap, -1) : gap), *stride = term_abs(slope);
  Term *zero = term_constant(gap->table, 0);
  bound->trips = term_binary(TERM_FLOOR_DIVIDE, distance, stride);
  // Without wrapping or another exit, passing the bound would be undefined.
  if (counting->unwrapped.count || counting->probe->loop->has_exits || counting->loop->depth == 1) {
    PUSH(bound->assumed, term_compare(OP_GREATER_EQUAL, distance, zero));
    PUSH(bound->assumed, term_compare(OP_EQUAL, term_binary(TERM_REMAINDER, distance, stride), zero));
  }
  return true;
}

// A wrapping counter with a step of one meets every value of its type.
static bool bound_modulo(const Counting *counting, const Term *test, Term *gap, Term *slope, Bound *bound) {
  if (counting->unwrapped.count != 1 || !term_is(term_abs(slope), 1))
    return false;
  const Type *type = counting->unwrapped.items[0].type;
  bool is_bare = true;
  FOR_EACH(side, test->operands)
    is_bare &= is_fixed(counting->probe, side) ? term_is(term_fits(side, type), 1) : side->kind == TERM_INCOMING;
  if (is_bare)
    bound->trips =
        term_wrap(type_integer(type->size, false), term_normalized(term_is(slope, 1) ? term_times(gap, -1) : gap));
  return is_bare;
}

static bool bound_of(const Probe *probe, LoopFacts *loop, Term *test, Bound *bound) {
  bool is_negated = test->kind == TERM_NOT;
  test = is_negated ? term_operand(test, 0) : test;
  Counting counting = {probe, loop, {0}};
  Line left, right;
  if (test->kind != TERM_COMPARE || !term_is_integer(term_operand(test, 0)) ||
      !as_line(&counting, term_operand(test, 0), &left) || !as_line(&counting, term_operand(test, 1), &right))
    return false;
  Op op = is_negated ? op_negated(test->op) : test->op;
  bool rises = op != OP_GREATER && op != OP_GREATER_EQUAL;
  Term *gap = term_difference(rises ? left.start : right.start, rises ? right.start : left.start);
  Term *slope = term_difference(rises ? left.slope : right.slope, rises ? right.slope : left.slope);
  if (op == OP_NOT_EQUAL && bound_modulo(&counting, test, gap, slope, bound))
    return true;
  if (op == OP_EQUAL || (op == OP_NOT_EQUAL && !bound_by_inequality(&counting, gap, slope, bound)))
    return false;
  if (op != OP_NOT_EQUAL) {
    bool is_strict = op == OP_LESS || op == OP_GREATER;
    PUSH(bound->assumed, term_compare(OP_GREATER, slope, term_constant(test->table, 0)));
    bound->trips = term_binary(TERM_FLOOR_DIVIDE, term_difference(term_plus(slope, -is_strict), gap), slope);
  }
  assume_no_wrap(&counting, test, op, bound);
  FOR_EACH(assumption, bound->assumed)
    if (term_is(assumption, 0) || assumption->depth > 0)
      return false;
  return true;
}

static Vars bound_by_test(const Probe *probe, LoopFacts *loop) {
  Vars in_range = {0};
  loop->rest = term_constant(probe->test->table, 1);
  FOR_EACH(conjunct, term_conjuncts(probe->test)) {
    Bound bound = {0};
    if (!bound_of(probe, loop, conjunct, &bound)) {
      loop->rest = probe->test;
      continue;
    }
    loop->trips = loop->trips ? term_binary(TERM_MIN, loop->trips, bound.trips) : bound.trips;
    PUSH_UNIQUE(loop->bounds, bound.trips);
    FOR_EACH(assumption, bound.assumed)
      if (!term_is(assumption, 1))
        PUSH_UNIQUE(loop->assumed, assumption);
    FOR_EACH(var, bound.in_range)
      PUSH(in_range, var);
  }
  return in_range;
}

// ---- Counts that cannot wrap

// No run is long enough for more than MOST_STEPS steps.
enum { LONGEST_STEP = 16, MOST_TERMS = 200 };
#define MOST_STEPS ((Wide)1 << 56)

// Whether `value` comes from `start` by steps that add little or nothing.
static bool creeps_from(const Term *value, const Term *start, int *budget) {
  if ((*budget)-- <= 0)
    return false;
  switch (value->kind) {
  case TERM_INCOMING:
    return value == start || (value->depth > start->depth && creeps_from(value->first, start, budget) &&
                              creeps_from(value->next, value, budget));
  case TERM_CONSTANT: return value->value <= LONGEST_STEP;
  case TERM_OUTGOING: return creeps_from(term_operand(value, 0), start, budget);
  case TERM_SELECT:
    return creeps_from(term_operand(value, 1), start, budget) && creeps_from(term_operand(value, 2), start, budget);
  case TERM_WRAP:
    return term_operand(value, 0)->range.least >= 0 && value->type == start->type &&
           creeps_from(term_operand(value, 0), start, budget);
  case TERM_ADD:
    return term_operand(value, 1)->range.greatest <= LONGEST_STEP && creeps_from(term_operand(value, 0), start, budget);
  default: return false;
  }
}

// With this range, adding to an unsigned count is plain arithmetic.
static void narrow_count(const LoopFacts *loop, Term *incoming, const Carried *probed) {
  if (loop->depth == 1 || incoming->type->kind != TYPE_INT || incoming->type->is_signed || incoming->type->size != 8 ||
      !creeps_from(probed->next, probed->incoming, &(int){MOST_TERMS}))
    return;
  Wide greatest = incoming->first->range.greatest + LONGEST_STEP * MOST_STEPS;
  incoming->range.greatest = greatest < incoming->range.greatest ? greatest : incoming->range.greatest;
}

// ---- Loops that data end

// Whether the two next values add up to `sum`, whichever way their choices go.
static bool add_up_to(Term *a, Term *b, Term *sum) {
  if (a->kind != TERM_SELECT || b->kind != TERM_SELECT || term_operand(a, 0) != term_operand(b, 0))
    return term_is(term_difference(term_add(a, b), sum), 0);
  return add_up_to(term_operand(a, 1), term_operand(b, 1), sum) &&
         add_up_to(term_operand(a, 2), term_operand(b, 2), sum);
}

// As in a merge, where each iteration advances one of two cursors.
static void find_cursors(const Probe *probe, LoopFacts *loop) {
  for (int i = 0; i < loop->carried.count; i++)
    for (int j = 0; j < i; j++) {
      const Carried *a = &probe->loop->carried.items[i], *b = &probe->loop->carried.items[j];
      if (type_is_integer(a->var->type) && type_is_integer(b->var->type) && a->next->kind == TERM_SELECT &&
          b->next->kind == TERM_SELECT && add_up_to(a->next, b->next, term_plus(term_add(a->incoming, b->incoming), 1)))
        loop->cursors = TERMS(loop->carried.items[i].incoming, loop->carried.items[j].incoming);
    }
}

Term *iterations_so_far(const LoopFacts *loop) {
  Term *sum = loop->cursors.count ? term_constant(loop->counter->table, 0) : loop->counter;
  FOR_EACH(cursor, loop->cursors)
    sum = term_add(sum, term_subtract(cursor, cursor->first));
  return sum;
}

// Invariants can bound a variable that a varying gap moves. Its closed form would be a product, which tells isl
// nothing.
static bool is_better_left_open(const LoopFacts *loop, const Carried *carried) {
  return loop->depth > 1 && !loop->trips && carried->step && carried->step->depth > 0 &&
         type_is_integer(carried->var->type);
}

Terms count_trips(TermTable *terms, const Probe *probe, LoopFacts *loop) {
  loop->has_exits = probe->loop->has_exits;
  for (int i = 0; i < loop->carried.count; i++)
    loop->carried.items[i].step = step_of(probe, &probe->loop->carried.items[i]);
  Vars in_range = bound_by_test(probe, loop);
  Wide most = loop->trips && loop->trips->range.greatest < INT64_MAX ? loop->trips->range.greatest : INT64_MAX;
  loop->counter = term_intern(
      terms, (Term){.kind = TERM_COUNTER, .value = most < 0 ? 0 : most, .loop = loop, .depth = loop->depth});

  if (loop->depth > 1 && !loop->trips)
    find_cursors(probe, loop);

  Terms values = {0};
  for (int i = 0; i < loop->carried.count; i++) {
    Carried *carried = &loop->carried.items[i];
    const Carried *probed = &probe->loop->carried.items[i];
    if (is_better_left_open(loop, carried))
      carried->step = NULL;
    if (!carried->step) {
      carried->incoming->next = probed->next; // until the second run knows better: it tells where a pointer leads
      narrow_count(loop, carried->incoming, probed);
      PUSH(values, carried->incoming);
      continue;
    }
    carried->incoming = NULL;
    Term *exact = term_add(carried->first, term_multiply(iterations_so_far(loop), carried->step));
    carried->may_wrap = may_wrap(probed) && !CONTAINS(in_range, carried->var);
    PUSH(values, carried->may_wrap ? term_wrap(carried->var->type, exact) : exact);
  }
  return values;
}
