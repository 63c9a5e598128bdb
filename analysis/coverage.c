#include "analysis/coverage.h"

#include "analysis/dependence.h"

enum { MOST_ACCESSES = 64, MOST_CORNER_DIMENSIONS = 4 };

// An access to one counts as touching all of its run, but a write covers only that field.
static const Field *bit_field_of(const Access *access) {
  const Expr *expr = access->is_argument ? NULL : access->expr;
  return expr && expr->kind == EXPR_FIELD && expr->field->is_bit_field ? expr->field : NULL;
}

static bool covers(const Access *write, const Field *bit_field) {
  return write->is_write && !write->is_doubtful && (!bit_field_of(write) || bit_field_of(write) == bit_field);
}

static bool are_twins(const Access *a, const Access *b) {
  const Context *ours = context_without_assertions(a->context), *theirs = context_without_assertions(b->context);
  return a->address == b->address && a->size == b->size && bit_field_of(a) == bit_field_of(b) &&
         a->is_write == b->is_write && ours && theirs && ours->condition && theirs->condition &&
         ours->parent == theirs->parent && term_not(ours->condition) == theirs->condition;
}

// What both arms of an `if` access is accessed whichever is taken.
static Accesses with_twins_joined(Accesses accesses) {
  accesses = LIST_COPY(accesses);
  for (int i = 0; i < accesses.count && accesses.count < 4 * MOST_ACCESSES; i++)
    for (int j = 0; j < i; j++) {
      const Access *a = accesses.items[i], *b = accesses.items[j];
      if (!are_twins(a, b))
        continue;
      Access *joined = arena_copy(a->order > b->order ? a : b, sizeof *a);
      joined->context = context_without_assertions(a->context)->parent;
      joined->offset = NULL;
      PUSH(accesses, joined);
    }
  return accesses;
}

static bool can_compare(Accesses accesses) {
  FOR_EACH(access, accesses)
    if (!access->size)
      return false;
  return accesses.count <= MOST_ACCESSES;
}

static __isl_give isl_set *nothing(Scene *scene) { return affine_truth(scene, term_constant(scene->terms, 0)); }

static __isl_give isl_set *possibly_touched(Scene *scene, const Layout *layout, int access) {
  isl_set *domain = affine_domain(scene, layout->accesses.items[access]->context, NULL, NULL);
  return affine_with_ranges(scene, isl_set_intersect(domain, layout_elements(scene, layout, access)));
}

// What the access surely touches while the code below `since` runs once, in the iterations for which `only` holds.
static __isl_give isl_set *surely_touched(Scene *scene, const Layout *layout, int access, const Context *since,
                                          Term *only) {
  const LoopFacts *fixed = context_loop(since);
  int depth = fixed ? fixed->depth + 1 : 1;
  bool is_complete = true;
  isl_set *set = affine_domain(scene, layout->accesses.items[access]->context, since, &is_complete);
  set = isl_set_intersect(set, layout_elements(scene, layout, access));
  if (only)
    set = isl_set_intersect(set, affine_truth(scene, only));
  bool has_loops = context_loop(layout->accesses.items[access]->context) != fixed;
  if (!is_complete || (has_loops && affine_has_unknowns(set, depth))) {
    isl_set_free(set);
    return nothing(scene);
  }
  return has_loops ? affine_forget(set, depth) : set;
}

// What `write` has surely written by the time that `read` happens in the same iteration of the marked loop.
static __isl_give isl_set *written_before(Scene *scene, const Layout *layout, int write, const Access *read) {
  const Access *writer = layout->accesses.items[write];
  const Context *common = context_common(read->context, writer->context);
  isl_set *set = writer->order < read->order ? surely_touched(scene, layout, write, common, NULL) : nothing(scene);
  for (const LoopFacts *loop = context_loop(common); loop && loop->depth > 1; loop = loop->parent) {
    Term *now = affine_marker(scene, 0);
    isl_set *earlier = surely_touched(scene, layout, write, loop->outside, term_compare(OP_LESS, loop->counter, now));
    set = isl_set_union(set,
                        affine_forget_atom(isl_set_intersect(earlier, affine_equal(scene, now, loop->counter)), now));
  }
  return set;
}

static __isl_give isl_set *bytes_below(Scene *scene, Term *end) {
  Term *byte = affine_marker(scene, FIRST_SUBSCRIPT_MARKER);
  return affine_truth(scene, term_and(term_compare(OP_GREATER_EQUAL, byte, term_constant(scene->terms, 0)),
                                      term_compare(OP_LESS, byte, end)));
}

// ---- Counts
// A variable of an inner loop is a *count* if all elements below it have been written, as in `kept[n++] = x`.

typedef struct Filling {
  const Facts *facts;
  const Layout *layout;
  Term *is_wanted; // of a byte: it belongs to the member that is read, which is all that a count must vouch for
  Terms assumed;   // counts whose proofs by induction are under way
} Filling;

enum { DEEPEST_INDUCTION = 6 };

static bool is_count(Filling filling, Term *atom);

static __isl_give isl_set *elements_below(Filling filling, Term *count) {
  const Type *element = filling.layout->accesses.items[0]->reach.base->type->element;
  Scene *scene = filling.facts->scene;
  return isl_set_intersect(bytes_below(scene, term_times(count, element->size)),
                           affine_truth(scene, filling.is_wanted));
}

// When code in `context` knows the value that the atom's loop gave it; NULL if that cannot be said.
static __isl_give isl_set *when_computed(Scene *scene, const Term *atom, const Context *context) {
  const Context *outside = atom->loop->outside, *common = context_common(context, outside);
  bool is_complete = atom->kind == TERM_INCOMING ? context_is_in_loop(context, atom->loop)
                                                 : context_loop(common) == context_loop(outside);
  isl_set *domain = affine_domain(scene, outside, common, &is_complete);
  return is_complete ? domain : isl_set_free(domain);
}

// Those of the bytes `wanted` that the iteration may not have written by the time of `read`.
static __isl_give isl_set *unwritten(Filling filling, const Access *read, __isl_take isl_set *wanted) {
  Scene *scene = filling.facts->scene;
  const Layout *layout = filling.layout;
  for (int write = 0; write < layout->accesses.count; write++)
    if (covers(layout->accesses.items[write], bit_field_of(read)))
      wanted = isl_set_subtract(wanted, written_before(scene, layout, write, read));
  if (layout->dimensions.count > 1 || isl_set_is_empty(wanted) != isl_bool_false)
    return wanted;
  FOR_EACH(atom, affine_atoms(wanted)) {
    isl_set *when = term_is_from_inner_loop(atom) ? when_computed(scene, atom, read->context) : NULL;
    if (when && is_count(filling, atom))
      wanted = isl_set_subtract(wanted, isl_set_intersect(isl_set_copy(when), elements_below(filling, atom)));
    isl_set_free(when);
  }
  return wanted;
}

static bool is_filled_below(Filling filling, Term *count, const Context *context, int order) {
  Scene *scene = filling.facts->scene;
  isl_set *wanted = isl_set_intersect(affine_domain(scene, context, NULL, NULL), elements_below(filling, count));
  return affine_is_empty(unwritten(filling, &(Access){.context = context, .order = order}, wanted));
}

static bool is_count(Filling filling, Term *atom) {
  const LoopFacts *loop = atom->loop;
  if (CONTAINS(filling.assumed, atom))
    return true;
  int first = INT32_MAX, end = 0;
  FOR_EACH(access, filling.facts->accesses)
    if (context_is_in_loop(access->context, loop)) {
      first = access->order < first ? access->order : first;
      end = access->order + 1;
    }
  if (!end || filling.assumed.count == DEEPEST_INDUCTION)
    return false;
  filling.assumed = LIST_COPY(filling.assumed);
  PUSH(filling.assumed, atom);
  if (atom->kind == TERM_OUTGOING)
    return is_filled_below(filling, term_operand(atom, 0), MAKE(Context, .parent = loop->outside, .loop = atom->loop),
                           first);
  return is_filled_below(filling, atom->first, loop->outside, first) &&
         is_filled_below(filling, atom->next, loop->at_end, end);
}

// ---- The questions

static Term *is_in_same_member(Scene *scene, const Access *read) {
  const Expr *member = read->is_argument ? NULL : read->expr;
  const Type *element = read->reach.base->type->element;
  if (!member || member->kind != EXPR_FIELD || operand(member, 0)->type != element)
    return term_constant(scene->terms, 1);
  Term *byte = term_binary(TERM_REMAINDER, affine_marker(scene, FIRST_SUBSCRIPT_MARKER),
                           term_constant(scene->terms, element->size));
  Term *start = term_constant(scene->terms, member->field->offset);
  return term_and(term_compare(OP_GREATER_EQUAL, byte, start),
                  term_compare(OP_LESS, byte, term_add(start, read->size)));
}

static __isl_give isl_set *exposed_bytes(const Facts *facts, const Layout *layout, int read, Term *bytes) {
  isl_set *touched = possibly_touched(facts->scene, layout, read);
  if (bytes && layout->dimensions.count == 1)
    touched = isl_set_intersect(touched, bytes_below(facts->scene, bytes));
  const Access *access = layout->accesses.items[read];
  return unwritten((Filling){facts, layout, is_in_same_member(facts->scene, access), {0}}, access, touched);
}

Term *reads_are_covered(const Facts *facts, Accesses accesses, Term *bytes) {
  if (!can_compare(accesses))
    return NULL;
  Layout layout = layout_in_rows(facts, with_twins_joined(accesses), USUAL_ROW);
  Term *all = term_constant(facts->scene->terms, 1);
  for (int read = 0; read < accesses.count && all; read++) {
    Term *covered = accesses.items[read]->is_write
                        ? all
                        : guard_against(facts, accesses, exposed_bytes(facts, &layout, read, bytes));
    all = covered ? term_and(all, covered) : NULL;
  }
  return all;
}

static __isl_give isl_set *surely_written(Scene *scene, const Layout *layout, const Field *bit_field,
                                          const Context *since, Term *only) {
  isl_set *set = nothing(scene);
  for (int i = 0; i < layout->accesses.count; i++)
    if (covers(layout->accesses.items[i], bit_field))
      set = isl_set_union(set, surely_touched(scene, layout, i, since, only));
  return set;
}

static __isl_give isl_set *ever_written(Scene *scene, const Layout *layout, const Field *bit_field, Term *given) {
  isl_set *written = nothing(scene);
  for (int i = 0; i < layout->accesses.count; i++)
    if (layout->accesses.items[i]->is_write && bit_field_of(layout->accesses.items[i]) == bit_field)
      written = isl_set_union(written, affine_forget(possibly_touched(scene, layout, i), 1));
  return isl_set_intersect(written, affine_truth(scene, given));
}

static bool writes_all(Scene *scene, const Layout *layout, const Context *since, Term *only, Term *given) {
  LIST(const Field *) bit_fields = {0};
  FOR_EACH(access, layout->accesses)
    PUSH_UNIQUE(bit_fields, bit_field_of(access));
  FOR_EACH(field, bit_fields)
    if (!affine_is_subset(ever_written(scene, layout, field, given), surely_written(scene, layout, field, since, only)))
      return false;
  return true;
}

bool last_iteration_writes_all(const Facts *facts, Accesses accesses, Term *given) {
  if (!can_compare(accesses) || !loop_is_exact(facts->loop))
    return false;
  Layout layout = layout_in_rows(facts, with_twins_joined(accesses), USUAL_ROW);
  Term *is_last = term_compare(OP_EQUAL, term_plus(facts->loop->counter, 1), facts->loop->trips);
  return writes_all(facts->scene, &layout, NULL, is_last, given);
}

bool each_time_writes_all(const Facts *facts, Accesses accesses, const Context *context, Term *given) {
  if (!can_compare(accesses))
    return false;
  Layout layout = layout_in_rows(facts, accesses, USUAL_ROW);
  return writes_all(facts->scene, &layout, context, NULL, given);
}

static Term *subscript_marker(Scene *scene, int dimension) {
  return affine_marker(scene, FIRST_SUBSCRIPT_MARKER + dimension);
}

Term *range_is_overwritten(const Facts *facts, Accesses accesses) {
  Scene *scene = facts->scene;
  Term *covered = reads_are_covered(facts, accesses, NULL);
  if (!covered || !term_is(covered, 1))
    return NULL;
  Layout layout = layout_in_rows(facts, with_twins_joined(accesses), USUAL_ROW);
  Term *is_dense = term_constant(scene->terms, 1), *in_box = is_dense, *filled = is_dense, *all_reached = is_dense;
  for (int dimension = 0; dimension < layout.dimensions.count; dimension++) {
    Bounds box = {0}, bounds;
    for (int i = 0; i < accesses.count; i++) {
      if (!layout_bounds(facts, &layout, i, dimension, &bounds))
        return NULL;
      box.least = box.least ? term_binary(TERM_MIN, box.least, bounds.least) : bounds.least;
      box.greatest = box.greatest ? term_binary(TERM_MAX, box.greatest, bounds.greatest) : bounds.greatest;
      all_reached = term_and(all_reached, bounds.is_reached);
    }
    if (!box.least)
      return NULL;
    Term *marker = subscript_marker(scene, dimension);
    in_box = term_and(in_box, term_and(term_compare(OP_LESS_EQUAL, box.least, marker),
                                       term_compare(OP_LESS_EQUAL, marker, box.greatest)));
    is_dense = term_and(is_dense, term_compare(OP_EQUAL, term_abs(layout.dimensions.items[dimension].stride), filled));
    filled = term_normalized(term_multiply(filled, term_plus(term_difference(box.greatest, box.least), 1)));
  }
  isl_set *box = isl_set_intersect(affine_forget(affine_domain(scene, facts->loop->inside, NULL, NULL), 1),
                                   affine_truth(scene, term_and(all_reached, in_box)));
  return affine_is_subset(affine_with_ranges(scene, box), surely_written(scene, &layout, NULL, NULL, NULL))
             ? term_and(all_reached, is_dense)
             : NULL;
}

static bool reaches_corners(const Facts *facts, Access *access) {
  Scene *scene = facts->scene;
  Layout layout = layout_in_rows(facts, ACCESSES(access), USUAL_ROW);
  int count = layout.dimensions.count;
  bool reaches = count <= MOST_CORNER_DIMENSIONS;
  for (int corner = 0; reaches && corner < 1 << count; corner++) {
    isl_set *point = affine_forget(affine_domain(scene, access->context, NULL, NULL), 1);
    for (int i = 0; i < count && reaches; i++) {
      Bounds bounds;
      reaches = layout_bounds(facts, &layout, 0, i, &bounds);
      if (reaches)
        point = isl_set_intersect(
            isl_set_intersect(point, affine_truth(scene, bounds.is_reached)),
            affine_equal(scene, subscript_marker(scene, i), corner >> i & 1 ? bounds.greatest : bounds.least));
    }
    reaches &= affine_is_subset(affine_with_ranges(scene, point), surely_touched(scene, &layout, 0, NULL, NULL));
  }
  return reaches;
}

Access *access_outside_own_test(Access *access) {
  const Context *context = access->context;
  const LoopFacts *loop = context_loop(context);
  bool is_in_every_test = loop && loop->depth > 1 && access->stmt == loop->stmt &&
                          (context->loop || (loop->trips && context->parent->loop));
  if (!is_in_every_test || term_varies_with(access->address, loop))
    return access;
  Access *moved = arena_copy(access, sizeof *access);
  moved->context = loop->outside;
  moved->offset = NULL;
  return moved;
}

bool hull_is_tight(const Facts *facts, Access *access, Accesses others) {
  if (!access->size)
    return false;
  Accesses alike = {0};
  FOR_EACH(other, others)
    if (other->address == access->address && other->size == access->size)
      PUSH(alike, access_outside_own_test(other));
  FOR_EACH(other, with_twins_joined(alike))
    if (context_is_within(access->context, context_without_assertions(other->context)) && reaches_corners(facts, other))
      return true;
  return false;
}
