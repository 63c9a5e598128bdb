// analysis/affine_atoms.c: what is known of the terms that isl takes for parameters; see analysis/affine.h.
// Each fact can be satisfied whatever the other parameters are, so it also holds where its atom is never computed.
#include "analysis/affine_state.h"

enum { MOST_PIECES_OF_FACT = 4 };

static bool is_concise(__isl_keep isl_set *fact) { return fact && isl_set_n_basic_set(fact) <= MOST_PIECES_OF_FACT; }

static __isl_give isl_pw_aff *number(Scene *scene, Wide value) {
  return affine_value(scene, term_constant(scene->terms, value));
}

static __isl_give isl_set *within_range(Scene *scene, __isl_take isl_set *set, Term *term, Wide largest) {
  if (term->range.least >= -largest)
    set = isl_set_intersect(set, isl_pw_aff_ge_set(affine_value(scene, term), number(scene, term->range.least)));
  if (term->range.greatest <= largest)
    set = isl_set_intersect(set, isl_pw_aff_le_set(affine_value(scene, term), number(scene, term->range.greatest)));
  return set;
}

// What a remainder by a variable satisfies, also where it is not evaluated.
static Term *remainder_facts(Term *remainder) {
  Term *zero = term_constant(remainder->table, 0);
  Term *limit = term_binary(TERM_MAX, term_abs(term_operand(remainder, 1)), term_plus(zero, 1));
  Term *is_negative = term_and(term_compare(OP_LESS, term_operand(remainder, 0), zero),
                               term_compare(OP_GREATER, remainder, term_times(limit, -1)));
  Term *is_natural = term_compare(OP_GREATER_EQUAL, remainder, zero);
  return term_and(
      term_intern(zero->table, (Term){.kind = TERM_COMPARE, .op = OP_LESS, .operands = TERMS(remainder, limit)}),
      term_or(is_natural, is_negative));
}

// The values that `atom` can have if it is `value`, or one of its arms, in some iteration of its loop.
static __isl_give isl_set *values_in_loop(Scene *scene, Term *atom, Term *value, const Context *where) {
  if (value == atom)
    return affine_truth(scene, term_constant(scene->terms, 0));
  Term *test = value->kind == TERM_SELECT ? term_operand(value, 0) : NULL;
  if (test && !term_is_affine(test))
    return isl_set_union(
        values_in_loop(scene, atom, term_operand(value, 1), MAKE(Context, .parent = where, .condition = test)),
        values_in_loop(scene, atom, term_operand(value, 2),
                       MAKE(Context, .parent = where, .condition = term_not(test))));
  Term *marker = affine_marker(scene, 0);
  isl_set *set =
      isl_set_intersect(affine_domain(scene, where, atom->loop->outside, NULL), affine_equal(scene, marker, value));
  set = affine_forget(affine_with_ranges(scene, set), atom->loop->depth);
  return affine_forget_atom(isl_set_intersect(set, affine_equal(scene, marker, atom)), marker);
}

// That `value` has gone at most `distance` from `first` in the direction of `sign`. Terms would fold it by their
// ranges.
static __isl_give isl_set *is_within(Scene *scene, Term *value, Term *first, int sign, Term *distance) {
  isl_pw_aff *gone =
      isl_pw_aff_sub(affine_value(scene, sign > 0 ? value : first), affine_value(scene, sign > 0 ? first : value));
  return isl_pw_aff_le_set(gone, affine_value(scene, distance));
}

// By induction over the iterations: a variable never moves in one direction, or moves there one step at a time.
static __isl_give isl_set *invariants_of(Scene *scene, Term *atom) {
  const LoopFacts *loop = atom->loop;
  isl_set *proved = affine_truth(scene, term_constant(scene->terms, 1));
  for (int sign = -1; sign <= 1; sign += 2)
    for (int pace = 0; pace <= 1; pace++) {
      Term *distance = term_times(loop->counter, pace);
      isl_set *before = is_within(scene, atom, atom->first, sign, distance);
      isl_set *given = isl_set_intersect(affine_domain(scene, loop->at_end, NULL, NULL), isl_set_copy(before));
      given = isl_set_intersect(given, isl_set_copy(proved));
      isl_set *broken =
          isl_set_subtract(given, is_within(scene, atom->next, atom->first, sign, term_plus(distance, pace)));
      if (affine_is_empty(affine_with_ranges(scene, broken))) {
        proved = isl_set_intersect(proved, before);
        break;
      }
      isl_set_free(before);
    }
  return proved;
}

// That `value` has not passed `limit` in the direction of `sign`.
static __isl_give isl_set *stays_before(Scene *scene, Term *value, Term *limit, int sign) {
  return is_within(scene, value, limit, sign, term_constant(scene->terms, 0));
}

// As the ends of a binary search do, two variables may only close in on each other. Then neither passes the other's
// first value.
static __isl_give isl_set *closes_in_on(Scene *scene, Term *atom, Term *other, int sign) {
  isl_set *given = isl_set_intersect(affine_domain(scene, atom->loop->at_end, NULL, NULL),
                                     stays_before(scene, other, other->first, sign));
  isl_set *kept = isl_set_intersect(
      stays_before(scene, other->next, other->first, sign),
      isl_set_union(affine_equal(scene, atom->next, atom), stays_before(scene, atom->next, other->first, sign)));
  if (!affine_is_empty(affine_with_ranges(scene, isl_set_subtract(given, kept))))
    return NULL;
  return isl_set_union(affine_equal(scene, atom, atom->first), stays_before(scene, atom, other->first, sign));
}

static __isl_give isl_set *with_limits_of_partners(Scene *scene, Term *atom, __isl_take isl_set *values) {
  FOR_EACH_REF(carried, atom->loop->carried) {
    Term *other = carried->incoming;
    bool is_partner = other && other != atom && type_is_integer(carried->var->type) &&
                      CONTAINS(term_parts(atom->next), other) && CONTAINS(term_parts(other->next), atom);
    for (int sign = -1; is_partner && sign <= 1; sign += 2) {
      isl_set *limit = closes_in_on(scene, atom, other, sign);
      values = limit ? isl_set_intersect(values, limit) : values;
    }
  }
  return values;
}

static __isl_give isl_set *values_at_start(Scene *scene, Term *atom) {
  isl_set *values = isl_set_coalesce(isl_set_union(affine_with_ranges(scene, affine_equal(scene, atom, atom->first)),
                                                   values_in_loop(scene, atom, atom->next, atom->loop->at_end)));
  if (!is_concise(values)) {
    isl_set_free(values);
    return invariants_of(scene, atom);
  }
  return isl_set_intersect(values, invariants_of(scene, atom));
}

static __isl_give isl_set *find_loop_facts(Scene *scene, Term *atom) {
  LoopFacts *loop = atom->loop;
  if (atom->kind == TERM_INCOMING)
    return with_limits_of_partners(scene, atom, values_at_start(scene, atom));
  const Context *at_test = MAKE(Context, .parent = loop->outside, .loop = loop);
  if (loop->trips) { // term_compare would fold a constant bound away
    Terms sides = TERMS(loop->counter, term_binary(TERM_MAX, loop->trips, term_constant(scene->terms, 0)));
    Term *is_in_range = term_intern(scene->terms, (Term){.kind = TERM_COMPARE, .op = OP_LESS_EQUAL, .operands = sides});
    at_test = MAKE(Context, .parent = at_test, .condition = is_in_range);
  }
  return values_in_loop(scene, atom, term_operand(atom, 0), at_test);
}

static __isl_give isl_set *loop_facts(Scene *scene, Term *atom);

// A proof about an outer loop's variable needs the facts of the inner loop, so it must not start from within theirs.
static void work_out_outer_loops(Scene *scene, const LoopFacts *loop) {
  Terms inputs = LIST_COPY(loop->control);
  FOR_EACH_REF(carried, loop->carried)
    PUSH(inputs, carried->first);
  FOR_EACH(input, inputs)
    FOR_EACH(part, term_parts(input))
      if (part->kind == TERM_INCOMING && context_is_in_loop(loop->outside, part->loop) && term_is_from_inner_loop(part))
        isl_set_free(loop_facts(scene, part));
}

// Where an inner loop stops, or which of its counter's values it picks, is unknown but within bounds.
static __isl_give isl_set *loop_facts(Scene *scene, Term *atom) {
  Map *known = &affine_of(scene)->loop_facts;
  if (!map_get(known, atom))
    work_out_outer_loops(scene, atom->loop);
  if (!map_get(known, atom)) {
    isl_set *anything = affine_truth(scene, term_constant(scene->terms, 1)); // while it is being worked out
    PUSH(affine_of(scene)->kept_sets, anything);
    map_put(known, atom, anything);
    isl_set *facts = isl_set_coalesce(find_loop_facts(scene, atom));
    PUSH(affine_of(scene)->kept_sets, facts);
    if (is_concise(facts))
      map_put(known, atom, facts);
  }
  return isl_set_copy(map_get(known, atom));
}

// The limits of wide types say little and slow isl down, so only proofs that are about them ask for them.
isl_set *affine_with_ranges_up_to(Scene *scene, isl_set *set, Wide largest) {
  Terms atoms = affine_atoms(set);
  for (int i = 0; i < atoms.count; i++) {
    if (!term_is_from_inner_loop(atoms.items[i]))
      continue;
    isl_set *facts = loop_facts(scene, atoms.items[i]);
    FOR_EACH(term, affine_atoms(facts))
      PUSH_UNIQUE(atoms, term);
    set = isl_set_intersect(set, facts);
  }
  FOR_EACH(term, affine_atoms(set))
    if (term->kind == TERM_REMAINDER && term->depth > 0)
      set = isl_set_intersect(set, affine_truth(scene, remainder_facts(term)));
    else if (term->kind == TERM_WRAP && term->depth > 1 && term_operand(term, 0)->range.least >= 0)
      set = isl_set_intersect(set,
                              isl_pw_aff_le_set(affine_value(scene, term), affine_value(scene, term_operand(term, 0))));
  FOR_EACH(term, affine_atoms(set))
    if (term->kind != TERM_COUNTER && !term_is_pointer(term))
      set = within_range(scene, set, term, largest);
  return set;
}

isl_set *affine_with_ranges(Scene *scene, isl_set *set) { return affine_with_ranges_up_to(scene, set, UINT16_MAX); }
