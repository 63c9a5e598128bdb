// transforms/plan/in_place.c: when two groups may be the same array, because each iteration keeps to its own elements.
#include "transforms/plan/memory.h"

static bool can_be_in_place(const Draft *draft, const Group *group, const Group *other) {
  return !draft->is_wavefront && group->treatment == GROUP_PLAIN && !group->filter && !group->inspected.count &&
         !(other->footprint->writes && CONTAINS(draft->recurrent, group->base));
}

// As `c[i][j]` and `a[i][k]` would, or two sums `y[i]` and `z[i]`. Nobody passes one array for both, and allowing for
// it would cost the loop its lanes.
static bool would_order_inner_loop(const Draft *draft, Access *ours, Access *theirs) {
  for (const LoopFacts *loop = context_loop(context_common(ours->context, theirs->context)); loop && loop->depth > 1;
       loop = loop->parent)
    if (((ours->is_write && theirs->is_write) || term_varies_with(ours->address, loop) ||
         term_varies_with(theirs->address, loop)) &&
        dependence_across(draft->facts, loop, ours, theirs).kind != DEPENDENCE_NONE)
      return true;
  return false;
}

// Adds to `test` what keeps iterations apart if both have one base; NULL if nothing does.
static Term *keep_to_own_elements(const Draft *draft, Accesses a, Accesses b, Term *test) {
  FOR_EACH(ours, a)
    FOR_EACH(theirs, b) {
      if (!may_meet(draft, ours, theirs))
        continue;
      Dependence dependence = dependence_across(draft->facts, draft->facts->loop, ours, theirs);
      if (dependence.kind != DEPENDENCE_NONE || !dependence.guards_only_strides ||
          would_order_inner_loop(draft, ours, theirs))
        return NULL;
      FOR_EACH(conjunct, term_conjuncts(dependence.guard))
        if (!CONTAINS(draft->guards, conjunct) && !CONTAINS(term_conjuncts(test), conjunct))
          test = term_and(test, conjunct);
    }
  return test;
}

// The host's integers in the addresses, such as a leading dimension.
static Terms shape_of(Accesses accesses) {
  Terms shape = {0};
  FOR_EACH(access, accesses)
    FOR_EACH(part, term_parts(access->address))
      if (part->kind == TERM_VARIABLE && type_is_integer(part->type))
        PUSH_UNIQUE(shape, part);
  return shape;
}

static Terms without(Terms all, Terms unwanted) {
  Terms rest = {0};
  FOR_EACH(term, all)
    if (!CONTAINS(unwanted, term))
      PUSH(rest, term);
  return rest;
}

// One array that is passed twice comes with the same strides, though each argument has its own names for them.
static Term *test_with_equal_shapes(const Draft *draft, const Group *a, const Group *b, Term *test, Map *reshaped) {
  Terms ours = without(shape_of(a->accesses), shape_of(b->accesses));
  Terms theirs = without(shape_of(b->accesses), shape_of(a->accesses));
  if (!ours.count || ours.count != theirs.count)
    return NULL;
  Accesses renamed = {0};
  FOR_EACH(access, b->accesses) {
    PUSH(renamed, arena_copy(access, sizeof *access));
    LAST(renamed)->offset = NULL;
    map_put(reshaped, access, LAST(renamed));
  }
  for (int i = 0; i < ours.count; i++) {
    test = term_and(test, term_compare(OP_EQUAL, ours.items[i], theirs.items[i]));
    FOR_EACH(access, renamed)
      access->address = term_replace(access->address, theirs.items[i], ours.items[i]);
  }
  return keep_to_own_elements(draft, a->accesses, renamed, test);
}

void allow_in_place(const Draft *draft, Overlap *overlap) {
  Group *a = overlap->written, *b = overlap->other;
  if (!can_be_in_place(draft, a, b) || !can_be_in_place(draft, b, a))
    return;
  Term *is_same = term_compare(OP_EQUAL, a->base, b->base);
  overlap->is_in_place = test_with_equal_shapes(draft, a, b, is_same, &overlap->reshaped);
  if (!overlap->is_in_place) {
    overlap->reshaped = (Map){0};
    overlap->is_in_place = keep_to_own_elements(draft, a->accesses, b->accesses, is_same);
  }
  if (overlap->is_in_place)
    a->footprint->may_be_in_place = b->footprint->may_be_in_place = true;
}

Access *access_in_place(const Overlap *overlap, Access *access) {
  Access *reshaped = overlap ? map_get(&overlap->reshaped, access) : NULL;
  return reshaped ? reshaped : access;
}
