// transforms/plan/filters.c: a count that only grows gives each of its steps elements that no other step has.
#include "analysis/polynomial.h"
#include "ir/fold.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/totals.h"

static Term *advance_of(const Assignment *step) {
  return term_difference(term_unwrapped(step->value, step->var->type),
                         term_unwrapped(step->old_value, step->var->type));
}

// The host's test that the count does not wrap; NULL unless it only grows.
static Term *only_grows(Draft *draft, const Total *count) {
  const Var *var = count->variables.items[0];
  Term *most = draft_constant(draft, 0);
  bool may_wrap = false, is_bounded = true;
  FOR_EACH_REF(step, draft->facts->assignments) {
    if (step->var != var)
      continue;
    if (!affine_implies(&draft->scene, step->context,
                        term_compare(OP_GREATER_EQUAL, advance_of(step), draft_constant(draft, 0))))
      return NULL;
    may_wrap |=
        step->value->kind == TERM_WRAP && (var->type->size < 8 || advance_of(step)->range.greatest > UINT16_MAX);
    is_bounded &= context_loop(step->context)->depth == 1;
    most = term_plus(most, advance_of(step)->range.greatest);
  }
  if (!may_wrap)
    return draft_constant(draft, 1);
  return is_bounded ? term_fits(term_add(count->role->carried->first, term_multiply(most, draft->facts->loop->trips)),
                                var->type)
                    : NULL;
}

// What the host can compute of `place`, rounded down to an element.
static Term *start_near(Term *place, Wide stride) {
  Polynomial fixed = {0};
  FOR_EACH_REF(monomial, polynomial_of(place, NULL)) {
    Polynomial part = polynomial_single(
        monomial->coefficient - (monomial->factors.count ? 0 : (monomial->coefficient % stride + stride) % stride),
        monomial->factors);
    if (polynomial_term(place->table, part)->depth == 0)
      fixed = polynomial_add(fixed, 1, part);
  }
  return polynomial_term(place->table, fixed);
}

// Where the access lies from the first element of `step`.
static Term *place_in_step(const Access *access, const Assignment *step, Wide stride) {
  return term_difference(term_subtract(access->address, access->reach.base), term_times(step->old_value, stride));
}

static bool stays_within_a_step(Draft *draft, const Access *access, Filter *filter) {
  FOR_EACH_REF(step, draft->facts->assignments) {
    if (step->var != filter->count->variables.items[0] ||
        !context_is_within(access->context, context_without_assertions(step->context)))
      continue;
    Term *place = place_in_step(access, step, filter->stride),
         *start = filter->start ? filter->start : start_near(place, filter->stride);
    Term *room = term_times(advance_of(step), filter->stride);
    Term *is_inside = term_and(term_compare(OP_LESS_EQUAL, start, place),
                               term_compare(OP_LESS_EQUAL, term_add(place, access->size), term_add(start, room)));
    if (!affine_implies(&draft->scene, access->context, is_inside))
      continue;
    filter->start = start;
    filter->is_dense |= access->size == room &&
                        context_without_assertions(access->context) == context_without_assertions(step->context);
    return true;
  }
  return false;
}

static int count_steps(const Draft *draft, const Var *var) {
  int steps = 0;
  FOR_EACH_REF(step, draft->facts->assignments)
    steps += step->var == var;
  return steps;
}

// In bytes for each unit of the count.
static Wide stride_of(const Access *access, const Var *var) {
  FOR_EACH_REF(monomial, polynomial_of(access->address, NULL))
    if (monomial->factors.count == 1 && monomial->factors.items[0]->kind != TERM_LOAD &&
        term_depends_on(monomial->factors.items[0], var))
      return monomial->coefficient;
  return 0;
}

static bool try_count(Draft *draft, Accesses accesses, const Total *count) {
  const Var *var = count->variables.items[0];
  Filter filter = {.count = count, .stride = stride_of(accesses.items[0], var)};
  Term *does_not_wrap = filter.stride > 0 ? only_grows(draft, count) : NULL;
  FOR_EACH(access, accesses)
    if (!does_not_wrap || !access->size || !stays_within_a_step(draft, access, &filter))
      return false;
  filter.is_dense &= count_steps(draft, var) == 1;
  draft_require(draft, does_not_wrap, format("'%s' does not wrap", draft_name(draft, var)));
  group_new(draft, GROUP_PLAIN, accesses)->filter = arena_copy(&filter, sizeof filter);
  return true;
}

bool try_filtering(Draft *draft, Accesses accesses) {
  FOR_EACH(total, draft->totals)
    if (total_is_scan(total) && total->role->fold.op == COMBINE_ADD &&
        type_is_integer(total->variables.items[0]->type) && try_count(draft, accesses, total))
      return true;
  return false;
}
