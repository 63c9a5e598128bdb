#include "analysis/dependence.h"

#include <isl/point.h>
#include <isl/val.h>

// SPEC: a conflict that needs a longer run than this is guarded.
enum { LONG_RUN = 64 };

typedef struct Question {
  const Facts *facts;
  const LoopFacts *loop;
  bool includes_same_iteration;
  Term *const *positions; // for dependence_ahead
  int lead;
  int shortest_row; // 0 for whole addresses
  Layout layout;
  bool is_exact;
} Question;

// Dimensions in which both accesses stay at one subscript while the loop runs cannot tell iterations apart.
static Layout pair_layout(const Question *question, Access *first, Access *second) {
  Layout all = layout_in_rows(question->facts, ACCESSES(first, second), question->shortest_row);
  Layout layout = {.accesses = all.accesses};
  FOR_EACH_REF(dimension, all.dimensions) {
    Term *const *subscripts = dimension->subscripts.items;
    if (dimension == all.dimensions.items || subscripts[0] != subscripts[1] ||
        subscripts[0]->depth >= question->loop->depth)
      PUSH(layout.dimensions, *dimension);
  }
  return layout;
}

// What one side touches, with its iteration in the marker `side`.
static __isl_give isl_set *touched(Question *question, int side) {
  Scene *scene = question->facts->scene;
  const Context *context = question->layout.accesses.items[side]->context;
  isl_set *certain = affine_domain(scene, context, NULL, &question->is_exact);
  isl_set *elements = layout_elements(scene, &question->layout, side);
  question->is_exact &= !affine_has_unknowns(certain, 1) && !affine_has_unknowns(elements, 1);
  isl_set_free(certain);
  isl_set *set = isl_set_intersect(affine_domain(scene, context, NULL, NULL), elements);
  set = isl_set_intersect(set, affine_equal(scene, affine_marker(scene, side), question->loop->counter));
  if (question->positions)
    set = isl_set_intersect(set, affine_equal(scene, affine_marker(scene, 2 + side), question->positions[side]));
  return affine_forget(affine_with_ranges(scene, set), question->loop->depth);
}

static Term *is_earlier_and_ahead(const Question *question, int side) {
  Scene *scene = question->facts->scene;
  return term_and(term_compare(OP_LESS, affine_marker(scene, side), affine_marker(scene, 1 - side)),
                  term_compare(OP_GREATER, affine_marker(scene, 2 + side),
                               term_plus(affine_marker(scene, 3 - side), question->lead)));
}

static __isl_give isl_set *conflicts(Question *question) {
  Scene *scene = question->facts->scene;
  isl_set *first = touched(question, 0);
  isl_set *both = isl_set_intersect(first, touched(question, 1));
  if (question->positions)
    return isl_set_intersect(
        both, affine_truth(scene, term_or(is_earlier_and_ahead(question, 0), is_earlier_and_ahead(question, 1))));
  if (question->includes_same_iteration)
    return both;
  return isl_set_intersect(
      both, affine_truth(scene, term_compare(OP_NOT_EQUAL, affine_marker(scene, 0), affine_marker(scene, 1))));
}

// The parameters for which every loop around the accesses is long, or as long as it can be.
static __isl_give isl_set *long_runs(const Question *question, int long_run, int long_inner_run) {
  Scene *scene = question->facts->scene;
  isl_set *all = affine_domain(scene, NULL, NULL, NULL);
  FOR_EACH(access, question->layout.accesses)
    for (const LoopFacts *loop = context_loop(access->context); loop; loop = loop->parent) {
      isl_set *runs = affine_with_ranges(scene, affine_domain(scene, loop->inside, loop->outside, NULL));
      for (const LoopFacts *outer = loop->parent; outer; outer = outer->parent)
        runs = isl_set_intersect(runs, affine_domain(scene, outer->inside, outer->outside, NULL));
      Term *is_late = term_compare(
          OP_GREATER_EQUAL, loop->counter,
          term_constant(scene->terms, (loop->depth > question->loop->depth ? long_inner_run : long_run) - 1));
      isl_set *long_ones = isl_set_intersect(isl_set_copy(runs), affine_truth(scene, is_late));
      bool is_short = affine_is_empty(isl_set_copy(long_ones));
      isl_set_free(is_short ? long_ones : runs);
      all = isl_set_intersect(all, affine_forget(is_short ? runs : long_ones, 1));
    }
  return all;
}

// The parts of an access that subscript a row of a matrix or an array in a struct.
static Exprs elements_of_rows(const Access *access) {
  Exprs elements = {0};
  for (const Expr *part = access->expr; part && (part->kind == EXPR_INDEX || part->kind == EXPR_FIELD);
       part = operand(part, 0)) {
    const Expr *row = operand(part, 0);
    if (part->kind == EXPR_INDEX && row->kind != EXPR_VAR && row->type->kind == TYPE_ARRAY && row->type->count > 1)
      PUSH(elements, part);
  }
  return elements;
}

// A matrix with room for 20 columns may have n rows and n columns, and then no loop over it is long. Some of the room
// may be a halo.
static int run_within_rows(const Question *question) {
  int64_t run = LONG_RUN;
  FOR_EACH(access, question->layout.accesses)
    FOR_EACH(element, elements_of_rows(access)) {
      Term *subscript = map_get(&question->facts->values, operand(element, 1));
      int64_t most = operand(element, 0)->type->count / 2 + 1;
      FOR_EACH(part, subscript && term_is_affine(subscript) ? term_parts(subscript) : (Terms){0})
        if (part->kind == TERM_COUNTER && (!part->loop->trips || part->loop->trips->kind != TERM_CONSTANT) &&
            most < run)
          run = most;
    }
  return (int)run;
}

// A constant stride hints at the same, in a nest.
static int run_across_rows(const Question *question) {
  bool are_declared = true, is_nest = false;
  FOR_EACH(access, question->layout.accesses) {
    are_declared &= elements_of_rows(access).count > 0;
    is_nest |= context_loop(access->context)->depth > question->loop->depth;
  }
  return !question->shortest_row ? LONG_RUN : are_declared ? 2 : is_nest ? USUAL_ROW : LONG_RUN;
}

static bool holds_in_long_runs(const Question *question, int long_run, int long_inner_run, __isl_take isl_set *set) {
  isl_set *runs = long_runs(question, long_run, long_inner_run);
  bool are_possible = !affine_is_empty(isl_set_copy(runs));
  return affine_is_subset(runs, set) && are_possible;
}

// Addresses are equal only if subscripts are, provided that each stride exceeds all that the smaller ones can span.
static Term *strides_are_long_enough(const Question *question) {
  const Layout *layout = &question->layout;
  Term *holds = term_constant(question->facts->scene->terms, 1), *zero = term_plus(holds, -1), *both_reached = holds;
  Terms spans = {0};
  for (int i = 0; i < layout->dimensions.count && layout->dimensions.count > 1; i++) {
    Bounds a, b;
    if (!layout_bounds(question->facts, layout, 0, i, &a) || !layout_bounds(question->facts, layout, 1, i, &b)) {
      if (i != 1 || layout->dimensions.count != 2)
        return NULL;
      PUSH(spans, term_plus(zero, 1)); // the only stride is never the smaller one
      continue;
    }
    PUSH(spans, term_binary(TERM_MAX, term_difference(a.greatest, b.least), term_difference(b.greatest, a.least)));
    both_reached = term_and(both_reached, i ? both_reached : term_and(a.is_reached, b.is_reached));
  }
  for (int i = 1; i < spans.count; i++) {
    Term *stride = term_abs(layout->dimensions.items[i].stride), *spanned = spans.items[0];
    for (int j = 1; j < spans.count; j++) {
      Term *other = term_abs(layout->dimensions.items[j].stride);
      if (j != i)
        spanned = term_add(spanned, term_select(term_compare(OP_LESS_EQUAL, other, stride),
                                                term_multiply(other, spans.items[j]), zero));
    }
    holds = term_and(
        holds, term_or(term_compare(OP_LESS_EQUAL, spans.items[i], zero), term_compare(OP_GREATER, stride, spanned)));
  }
  return term_or(term_not(both_reached), holds);
}

// Parts of one array that lie far apart need not agree on strides.
Term *hulls_are_apart(const Facts *facts, Access *first, Access *second) {
  Bounds a, b;
  if (term_difference(first->address, second->address)->kind == TERM_CONSTANT ||
      first->reach.base != second->reach.base || !access_hull(facts, first, &a) || !access_hull(facts, second, &b))
    return term_constant(facts->scene->terms, 0);
  return term_or(term_compare(OP_LESS, a.greatest, b.least), term_compare(OP_LESS, b.greatest, a.least));
}

static bool moves_with(const Access *access, const LoopFacts *loop) {
  return CONTAINS(term_parts(access->address), loop->counter);
}

static DependenceKind kind_of_meeting(const Question *question) {
  Bounds hull;
  FOR_EACH(access, question->layout.accesses)
    if (!access_is_affine(question->facts, access) ||
        (moves_with(access, question->loop) && !access_hull(question->facts, access, &hull)))
      return DEPENDENCE_ON_DATA;
  return DEPENDENCE_POSSIBLE;
}

// The host's test that equal subscripts never occur. NULL, with the reason in `dependence`, if it would be of no use.
static Term *subscripts_never_meet(Question *question, Dependence *dependence) {
  Scene *scene = question->facts->scene;
  isl_set *when = affine_forget(affine_forget_markers(conflicts(question)), 1);
  Term *meet = affine_is_empty(isl_set_copy(when)) ? term_constant(scene->terms, 0) : NULL;
  if (!meet) {
    dependence->kind = kind_of_meeting(question);
    if (holds_in_long_runs(question, run_within_rows(question), run_within_rows(question), isl_set_copy(when)))
      dependence->kind = question->is_exact ? DEPENDENCE_CERTAIN : dependence->kind;
    else if (dependence->kind == DEPENDENCE_POSSIBLE)
      meet = affine_test(scene, isl_set_copy(when),
                         affine_forget(affine_domain(scene, question->facts->loop->inside, NULL, NULL), 1));
  }
  isl_set_free(when);
  return meet ? term_not(meet) : NULL;
}

// isl does not know that `(size_t)n` is `n`, and would give each a value of its own.
static __isl_give isl_set *without_wraps(Scene *scene, __isl_take isl_set *set) {
  FOR_EACH(atom, affine_atoms(set))
    if (atom->kind == TERM_WRAP)
      set = isl_set_intersect(set, affine_equal(scene, atom, term_operand(atom, 0)));
  return set;
}

static __isl_give isl_set *forgetting_wraps(Scene *scene, __isl_take isl_set *set) {
  set = without_wraps(scene, set);
  FOR_EACH(atom, affine_atoms(set))
    if (atom->kind == TERM_WRAP)
      set = affine_forget_atom(set, atom);
  return set;
}

Term *guard_against(const Facts *facts, Accesses accesses, isl_set *set) {
  Scene *scene = facts->scene;
  isl_set *when = affine_forget(affine_forget_markers(set), 1);
  Term *happens = NULL;
  if (affine_is_empty(isl_set_copy(when)))
    happens = term_constant(scene->terms, 0);
  else if (!holds_in_long_runs(&(Question){.facts = facts, .loop = facts->loop, .layout.accesses = accesses}, LONG_RUN,
                               LONG_RUN, forgetting_wraps(scene, isl_set_copy(when))))
    happens =
        affine_test(scene, isl_set_copy(when), affine_forget(affine_domain(scene, facts->loop->inside, NULL, NULL), 1));
  isl_set_free(when);
  return happens ? term_not(happens) : NULL;
}

static Dependence work_out(Question *question, Access *first, Access *second) {
  const Facts *facts = question->facts;
  Dependence dependence = {.kind = DEPENDENCE_ON_DATA, .first = first, .second = second};
  if (!first->size || !second->size)
    return dependence;
  question->layout = pair_layout(question, first, second);
  Term *never_meet = subscripts_never_meet(question, &dependence);
  Term *long_enough = never_meet ? strides_are_long_enough(question) : NULL;
  if (!long_enough) {
    dependence.kind = never_meet ? DEPENDENCE_ON_DATA : dependence.kind;
    return dependence;
  }
  Term *guard = never_meet;
  if (!affine_implies(facts->scene, facts->loop->inside, long_enough)) {
    guard = term_or(term_and(never_meet, long_enough), hulls_are_apart(facts, first, second));
    dependence.rows_overlap =
        holds_in_long_runs(question, run_across_rows(question), 2, affine_truth(facts->scene, term_not(guard)));
  }
  dependence.kind = dependence.rows_overlap ? kind_of_meeting(question) : DEPENDENCE_NONE;
  dependence.guards_only_strides = term_is(never_meet, 1);
  dependence.guard =
      term_and(term_and(access_offset(facts, first)->is_valid, access_offset(facts, second)->is_valid), guard);
  return dependence;
}

static bool work_out_in_rows(Question question, int shortest_row, Access *first, Access *second,
                             Dependence *dependence) {
  Accesses both = ACCESSES(first, second);
  if (!first->size || !second->size ||
      layout_in_rows(question.facts, both, shortest_row).dimensions.count ==
          layout_of(question.facts, both).dimensions.count)
    return false;
  question.shortest_row = shortest_row;
  *dependence = work_out(&question, first, second);
  dependence->shortest_row = shortest_row;
  return dependence->kind != DEPENDENCE_ON_DATA && !dependence->rows_overlap;
}

// Rows of a constant length make the question small, and its guard one on strides. Whole addresses are exact, but would
// blame a[3 * i + k] for a loop over k that is never so long.
static Dependence work_out_either_way(const Question *question, Access *first, Access *second) {
  Dependence in_rows;
  if (work_out_in_rows(*question, USUAL_ROW, first, second, &in_rows))
    return in_rows;
  Question flat = *question;
  Dependence whole = work_out(&flat, first, second);
  bool is_rescued = whole.kind > DEPENDENCE_ON_DATA && work_out_in_rows(*question, 2, first, second, &in_rows) &&
                    in_rows.kind == DEPENDENCE_NONE && in_rows.guards_only_strides;
  // It may as well be an upsampling, whose rows are meant to overlap.
  if (is_rescued && !term_is(in_rows.guard, 1) && !elements_of_rows(first).count)
    in_rows.guards_only_strides = false;
  return is_rescued ? in_rows : whole;
}

typedef struct KnownAnswer {
  Question question;
  Dependence dependence;
} KnownAnswer;
typedef LIST(KnownAnswer) KnownAnswers;

static bool are_alike(const Facts *facts, Access *a, Access *b) {
  const Offset *ours = access_offset(facts, a), *theirs = access_offset(facts, b);
  return a->context == b->context && a->size == b->size && ours->is_valid == theirs->is_valid &&
         polynomial_equal(ours->polynomial, theirs->polynomial);
}

static bool asks_the_same(const Question *question, Access *first, Access *second, const KnownAnswer *known) {
  const Dependence *old = &known->dependence;
  bool may_lie_apart = !term_is(old->guard ? old->guard : first->address, 1) &&
                       (first->reach.base == second->reach.base) != (old->first->reach.base == old->second->reach.base);
  return known->question.loop == question->loop &&
         known->question.includes_same_iteration == question->includes_same_iteration && !may_lie_apart &&
         are_alike(question->facts, first, old->first) && are_alike(question->facts, second, old->second);
}

static Member fixed_bytes(const Access *access) {
  bool is_fixed = access->address->depth == 0 && access->size && access->size->kind == TERM_CONSTANT;
  return is_fixed ? (Member){access->address, (int64_t)access->size->value} : access->member;
}

static bool are_different_members(const Access *first, const Access *second) {
  Member a = fixed_bytes(first), b = fixed_bytes(second);
  Term *distance = a.address && b.address ? term_difference(b.address, a.address) : NULL;
  return distance && distance->kind == TERM_CONSTANT && (distance->value >= a.size || -distance->value >= b.size);
}

// Most arrays of a loop are subscripted alike.
static Dependence answer(Question *question, Access *first, Access *second) {
  Scene *scene = question->facts->scene;
  if (are_different_members(first, second))
    return (Dependence){DEPENDENCE_NONE, first, second, term_constant(scene->terms, 1), .guards_only_strides = true};
  Term *key = polynomial_term(scene->terms, access_offset(question->facts, first)->polynomial);
  KnownAnswers *answers = map_get(&scene->dependences, key);
  if (!answers)
    map_put(&scene->dependences, key, answers = NEW(KnownAnswers));
  FOR_EACH_REF(known, *answers)
    if (asks_the_same(question, first, second, known)) {
      Dependence dependence = known->dependence;
      dependence.first = first;
      dependence.second = second;
      return dependence;
    }
  Dependence dependence = work_out_either_way(question, first, second);
  PUSH(*answers, (KnownAnswer){*question, dependence});
  return dependence;
}

Dependence dependence_across(const Facts *facts, const LoopFacts *loop, Access *first, Access *second) {
  return answer(&(Question){.facts = facts, .loop = loop, .is_exact = true}, first, second);
}

Dependence dependence_anywhere(const Facts *facts, Access *first, Access *second) {
  return answer(&(Question){.facts = facts, .loop = facts->loop, .includes_same_iteration = true, .is_exact = true},
                first, second);
}

bool never_meet(const Facts *facts, Access *first, Access *second) {
  Dependence dependence = dependence_anywhere(facts, first, second);
  return dependence.kind == DEPENDENCE_NONE && term_is(dependence.guard, 1);
}

Dependence dependence_within(const Facts *facts, const LoopFacts *loop, Access *first, Access *second) {
  return answer(&(Question){.facts = facts, .loop = loop, .includes_same_iteration = true}, first, second);
}

Dependence dependence_ahead(const Facts *facts, Term *const positions[2], int lead, Access *first, Access *second) {
  return work_out_either_way(&(Question){.facts = facts, .loop = facts->loop, .positions = positions, .lead = lead},
                             first, second);
}

// Narrows the set to the value of `atom` that is nearest to zero, preferring positive ones, and returns that value.
static Term *pick_small(Scene *scene, isl_set **set, Term *atom) {
  for (Wide limit = 0; limit < (Wide)1 << 64; limit = limit < 8 ? limit + 1 : 2 * limit)
    for (int negative = 0; negative <= (limit > 8); negative++) {
      Term *within = term_and(term_compare(OP_GREATER_EQUAL, atom, term_constant(scene->terms, negative ? -limit : 0)),
                              term_compare(OP_LESS_EQUAL, atom, term_constant(scene->terms, limit)));
      isl_set *narrowed = isl_set_intersect(isl_set_copy(*set), affine_truth(scene, within));
      int position = isl_set_find_dim_by_name(narrowed, isl_dim_param, format("t%d", atom->id));
      isl_point *point = isl_set_sample_point(narrowed);
      isl_val *value = position >= 0 && isl_point_is_void(point) == isl_bool_false
                           ? isl_point_get_coordinate_val(point, isl_dim_param, position)
                           : NULL;
      Term *picked = value ? term_constant(scene->terms, isl_val_get_num_si(value)) : NULL;
      isl_val_free(value);
      isl_point_free(point);
      if (picked) {
        *set = isl_set_intersect(*set, affine_equal(scene, atom, picked));
        return picked;
      }
    }
  return NULL;
}

const Witness *dependence_witness(const Facts *facts, const Dependence *dependence) {
  Scene *scene = facts->scene;
  Question question = {.facts = facts, .loop = facts->loop, .shortest_row = dependence->shortest_row};
  question.layout = pair_layout(&question, dependence->first, dependence->second);
  isl_set *set = without_wraps(scene, conflicts(&question));
  Witness witness = {.offset = term_constant(scene->terms, 0)};
  Terms atoms = TERMS(affine_marker(scene, 0), affine_marker(scene, 1));
  for (int i = 0; i < question.layout.dimensions.count; i++)
    PUSH(atoms, affine_marker(scene, FIRST_SUBSCRIPT_MARKER + i));
  int first_parameter = atoms.count;
  FOR_EACH(atom, affine_atoms(set))
    PUSH_UNIQUE(atoms, atom);
  bool is_complete = true;
  for (int i = 0; i < atoms.count && is_complete; i++) {
    Term *value = pick_small(scene, &set, atoms.items[i]);
    is_complete = value != NULL;
    if (value && i < 2) {
      witness.iterations[i] = value->value;
    } else if (value && i < first_parameter) {
      witness.offset = term_add(term_multiply(question.layout.dimensions.items[i - 2].stride, value), witness.offset);
    } else if (value) {
      PUSH(witness.atoms, atoms.items[i]);
      PUSH(witness.values, value);
    }
  }
  isl_set_free(set);
  return is_complete ? arena_copy(&witness, sizeof witness) : NULL;
}
