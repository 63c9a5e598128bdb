// transforms/plan/overlap.c: keeps the groups of accesses out of each other's way, by proof or by a guard.
#include "analysis/polynomial.h"
#include "ir/library.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"

// A pointer that is found in memory cannot lead to an object whose address was never stored.
static bool cannot_be_found(const Draft *draft, const Access *found, const Access *based) {
  if (found->reach.ownership != MEMORY_ANYWHERE || based->reach.ownership != MEMORY_SHARED)
    return false;
  FOR_EACH(origin, pointer_origins(found->address))
    if (origin->kind != TERM_LOAD && found->expr)
      return false;
  const Provenance *provenance = reach_provenance(&draft->scene, based->reach);
  return provenance->is_fresh || provenance->is_restrict ||
         (provenance->object && !variable_is_exposed(provenance->object));
}

// Members are told apart only where no range can do that.
static bool are_different_members(const Draft *draft, const Access *a, const Access *b) {
  return (!a->size || !b->size) && !members_may_alias(draft->unit, a->selection, b->selection);
}

bool may_meet(const Draft *draft, const Access *a, const Access *b) {
  return (a->is_write || b->is_write) && !are_different_members(draft, a, b) &&
         !are_separated_parts(draft, a->reach, b->reach) &&
         types_may_alias(draft->unit, a->reach.type, b->reach.type) &&
         reaches_may_overlap(&draft->scene, a->reach, b->reach) && !cannot_be_found(draft, a, b) &&
         !cannot_be_found(draft, b, a);
}

static bool groups_may_meet(const Draft *draft, const Group *a, const Group *b) {
  FOR_EACH(ours, a->accesses)
    FOR_EACH(theirs, b->accesses)
      if (may_meet(draft, ours, theirs))
        return true;
  return false;
}

static Overlap *add_overlap(Draft *draft, Group *a, Group *b) {
  a->wants_range = b->wants_range = true;
  PUSH(draft->overlaps, (Overlap){.written = a->footprint->writes ? a : b, .other = a->footprint->writes ? b : a});
  return &LAST(draft->overlaps);
}

// One of them no longer runs in place or in order, so even a single iteration must keep them apart.
static bool separate_parts(Draft *draft, Group *a, Group *b) {
  bool needs_ranges = false;
  FOR_EACH(ours, a->accesses)
    FOR_EACH(theirs, b->accesses) {
      if (!may_meet(draft, ours, theirs))
        continue;
      if (!ours->size || !theirs->size)
        return refuse_unbounded(draft, ours->size ? theirs : ours, NULL);
      Dependence dependence = dependence_anywhere(draft->facts, ours, theirs);
      if (dependence.kind > DEPENDENCE_ON_DATA) {
        dependence.kind = DEPENDENCE_POSSIBLE;
        return refuse_dependence(draft, &dependence);
      }
      needs_ranges |= dependence.kind == DEPENDENCE_ON_DATA;
      draft->is_doubtful |= dependence.kind == DEPENDENCE_ON_DATA || !dependence.guards_only_strides;
      if (dependence.kind == DEPENDENCE_NONE &&
          !draft_require(draft, dependence.guard,
                         format("%s and %s are different elements", loc_text(ours->loc), loc_text(theirs->loc))))
        return false;
    }
  if (needs_ranges)
    add_overlap(draft, a, b);
  return true;
}

static void inspect_loaded_pointers(const Draft *draft, Group *loaded, Group *other) {
  FOR_EACH(ours, loaded->accesses)
    FOR_EACH(theirs, other->accesses)
      if (may_meet(draft, ours, theirs)) {
        PUSH_UNIQUE(loaded->inspected, ours);
        other->is_touched = true;
        if (other->array && other->base && CONTAINS(draft->anchors, other->base->var))
          other->inspected = other->accesses;
      }
}

bool accumulate_alike(const Group *a, const Group *b) {
  return a->array && b->array && a->array->fold.op != COMBINE_LAST && a->spelled == b->spelled &&
         a->array->fold.nan == b->array->fold.nan && a->array->element == b->array->element;
}

// No other pointer leads to it.
static bool is_unseen(const Group *group) { return group->treatment == GROUP_PRIVATE && !group->leftovers; }

static void avoid(Draft *draft, const Group *watched, Group *other) {
  if (is_unseen(other) || !groups_may_meet(draft, watched, other))
    return;
  other->wants_range = true;
  PUSH_UNIQUE(draft->avoided, other);
}

static bool separate(Draft *draft, Group *a, Group *b) {
  if (a->treatment == GROUP_WATCHED || b->treatment == GROUP_WATCHED) {
    avoid(draft, a->treatment == GROUP_WATCHED ? a : b, a->treatment == GROUP_WATCHED ? b : a);
    return true;
  }
  if (a->base && a->base == b->base)
    return a == b || separate_parts(draft, a, b);
  if (draft_is_trusted(draft) || is_unseen(a) || is_unseen(b))
    return true;
  if (!b->base)
    inspect_loaded_pointers(draft, b, a);
  else if (accumulate_alike(a, b))
    a->footprint->may_be_in_place = b->footprint->may_be_in_place = true;
  else if (groups_may_meet(draft, a, b))
    allow_in_place(draft, add_overlap(draft, a, b));
  return true;
}

// The groups with no base are the last.
bool find_overlaps(Draft *draft) {
  FOR_EACH(base, draft->scene.reloaded) {
    bool has_group = base->kind != TERM_VARIABLE || sealed_variable(draft, base);
    FOR_EACH(group, draft->groups)
      has_group |= group->base == base;
    if (!has_group)
      return draft_refuse(draft, (Remark){.subject = draft_name(draft, base->var),
                                          .text = format("the loop tests whether its own stores change '%s'",
                                                         draft_name(draft, base->var))});
  }
  for (int i = 0; i < draft->groups.count; i++)
    for (int j = i; j < draft->groups.count; j++)
      if (!separate(draft, draft->groups.items[i], draft->groups.items[j]))
        return false;
  return true;
}

const Overlap *overlap_between(const Draft *draft, const Group *a, const Group *b) {
  FOR_EACH_REF(overlap, draft->overlaps)
    if ((overlap->written == a && overlap->other == b) || (overlap->written == b && overlap->other == a))
      return overlap;
  return NULL;
}

void require_distinct(Draft *draft, const Overlap *pair) {
  pair->written->footprint->may_be_in_place = pair->other->footprint->may_be_in_place = false;
  FOR_EACH_REF(overlap, draft->overlaps) {
    if (overlap == pair)
      overlap->is_in_place = NULL;
    if (overlap->is_in_place)
      overlap->written->footprint->may_be_in_place = overlap->other->footprint->may_be_in_place = true;
  }
}

// ---- Guards

// What a group touches of each row of a flat array.
typedef struct Columns {
  Term *stride, *start, *bytes; // the start is an address in row 0
} Columns;

// Of a group that has one element for each iteration, if there may be gaps.
static bool find_elements(const Draft *draft, const Group *group, Columns *columns) {
  const Access *first = group->accesses.items[0];
  Term *counter = draft->facts->loop->counter;
  FOR_EACH(access, group->accesses)
    if (access->address != first->address || access->size != first->size || !access->size ||
        access->size->kind != TERM_CONSTANT)
      return false;
  Polynomial rest,
      stride = polynomial_divide(polynomial_of(first->address, NULL), polynomial_single(1, TERMS(counter)), &rest);
  Term *step = polynomial_term(counter->table, stride);
  bool is_even = step->depth == 0 && polynomial_term(counter->table, rest)->depth == 0;
  *columns = (Columns){term_abs(step), term_replace(first->address, counter, draft_constant(draft, 0)), first->size};
  return is_even && group->treatment == GROUP_PLAIN && term_abs(step)->range.greatest > first->size->value;
}

static bool find_columns(const Draft *draft, const Group *group, Columns *columns) {
  FOR_EACH(access, group->accesses)
    if (!access->size || (group->treatment != GROUP_PLAIN && !draft->row_tables.count))
      return false;
  Layout layout = layout_of(draft->facts, group->accesses);
  Term *least = NULL, *greatest = NULL;
  for (int i = 0; i < group->accesses.count; i++) {
    Bounds bounds;
    if (layout.dimensions.count != 2 || !layout_bounds(draft->facts, &layout, i, 0, &bounds))
      return false;
    least = least ? term_binary(TERM_MIN, least, bounds.least) : bounds.least;
    greatest = greatest ? term_binary(TERM_MAX, greatest, bounds.greatest) : bounds.greatest;
  }
  *columns = (Columns){term_abs(layout.dimensions.items[1].stride), term_add(group->base, least),
                       term_plus(term_difference(greatest, least), 1)};
  return true;
}

static Term *lie_between_each_other(Columns a, Columns b) {
  Term *distance = term_difference(b.start, a.start);
  Term *phase = term_subtract(distance, term_multiply(term_binary(TERM_FLOOR_DIVIDE, distance, a.stride), a.stride));
  return term_and(term_compare(OP_EQUAL, a.stride, b.stride),
                  term_and(term_compare(OP_GREATER_EQUAL, phase, a.bytes),
                           term_compare(OP_LESS_EQUAL, term_add(phase, b.bytes), a.stride)));
}

// Columns of one matrix, real and imaginary parts, and rows that were allocated in turns never touch.
static Term *are_interleaved(const Draft *draft, const Overlap *overlap) {
  Columns a, b;
  bool are_known = (find_elements(draft, overlap->written, &a) && find_elements(draft, overlap->other, &b)) ||
                   (find_columns(draft, overlap->written, &a) && find_columns(draft, overlap->other, &b));
  return are_known ? lie_between_each_other(a, b) : draft_constant(draft, 0);
}

const Expr *overlap_test(Draft *draft, const Overlap *overlap) {
  const Footprint *a = overlap->written->footprint, *b = overlap->other->footprint;
  const Expr *are_apart = library_call("prange_disjoint", type_int(),
                                       EXPRS(expr_var(a->low), expr_var(a->high), expr_var(b->low), expr_var(b->high)));
  Term *interleave = are_interleaved(draft, overlap);
  if (!term_is(interleave, 0))
    are_apart = expr_binary(OP_OR_ELSE, are_apart, host_test(draft, interleave));
  return overlap->is_in_place ? expr_binary(OP_OR_ELSE, are_apart, host_test(draft, overlap->is_in_place)) : are_apart;
}

const char *overlap_text(const Overlap *overlap) {
  const char *written = overlap->written->footprint->name, *other = overlap->other->footprint->name;
  return overlap->written->base == overlap->other->base ? format("the parts of '%s' do not overlap", written)
                                                        : format("'%s' and '%s' do not overlap%s", written, other,
                                                                 overlap->is_in_place ? ", or are the same array" : "");
}

bool range_is_known(const Group *group, bool trusts_rough_ranges) {
  return group->footprint->low && (trusts_rough_ranges || !group->is_rough);
}

void guard_overlaps(Draft *draft, bool trusts_rough_ranges) {
  FOR_EACH_REF(overlap, draft->overlaps) {
    if (overlap->is_guarded || !range_is_known(overlap->written, trusts_rough_ranges) ||
        !range_is_known(overlap->other, trusts_rough_ranges))
      continue;
    host_guard(draft, overlap_test(draft, overlap), overlap_text(overlap));
    overlap->is_guarded = true;
  }
}

const Group *overlap_partner(const Overlap *overlap, const Group *group) {
  return overlap->written == group ? overlap->other : overlap->other == group ? overlap->written : NULL;
}

void forbid_writing_in_place(Draft *draft, const Group *group) {
  FOR_EACH_REF(overlap, draft->overlaps) {
    const Group *partner = overlap_partner(overlap, group);
    if (partner && overlap->is_in_place && partner->footprint->writes)
      draft_require(draft, term_compare(OP_NOT_EQUAL, group->base, partner->base),
                    format("'%s' is not '%s'", partner->footprint->name, group->footprint->name));
  }
}
