#include "transforms/plan/enclosure.h"

#include "analysis/coverage.h"
#include "transforms/plan/memory.h"

static bool can_load_beforehand(Draft *draft, Access *load, const Access *access) {
  return !load->is_write && load->expr && !load->is_argument && load->order < access->order &&
         term_is_integer(load->value) &&
         context_is_within(access->context, context_without_assertions(access_outside_own_test(load)->context)) &&
         !excerpt_for(draft, (Needs){.loaded = ACCESSES(load)})->slice->failure;
}

static const Context *in_this_iteration(const Draft *draft, const Context *context) {
  Term *index = term_variable(draft->scene.terms, draft->index);
  return MAKE(Context, .parent = context, .condition = term_compare(OP_EQUAL, draft->facts->loop->counter, index));
}

// The access as the host would see it in one iteration, if it had the values of the loads.
static Access *with_values_known(const Draft *draft, const Access *access, Accesses loads, Vars values) {
  TermTable *terms = draft->scene.terms;
  Access *known = MAKE(Access, .address = access->address, .size = access->size,
                       .context = in_this_iteration(draft, access->context));
  for (int i = 0; i < loads.count; i++) {
    Term *loaded = loads.items[i]->value, *value = term_variable(terms, values.items[i]);
    known->address = term_replace(known->address, loaded, value);
    known->context = MAKE(Context, .parent = known->context, .condition = term_compare(OP_EQUAL, loaded, value));
  }
  known->reach = pointer_reach(known->address, access->reach.type);
  return known;
}

static Term *unless_obvious(Draft *draft, Term *test) {
  Term *rest = draft_constant(draft, 1);
  FOR_EACH(conjunct, term_conjuncts(test))
    if (!affine_implies(&draft->scene, in_this_iteration(draft, draft->facts->loop->inside), conjunct))
      rest = term_and(rest, conjunct);
  return rest;
}

// A subscript that may wrap may be anything.
static Bounds unless_wrapping(const Draft *draft, Bounds hull, Term *is_valid) {
  Term *far = draft_constant(draft, (Wide)1 << 61);
  return (Bounds){term_select(is_valid, hull.least, term_times(far, -1)), term_select(is_valid, hull.greatest, far),
                  term_or(term_not(is_valid), hull.is_reached)};
}

const Enclosure *enclosure_of(Draft *draft, Access *access) {
  Accesses loads = {0};
  Terms loaded = {0};
  Vars values = {0};
  FOR_EACH(load, draft->facts->accesses)
    if (!CONTAINS(loaded, load->value) && can_load_beforehand(draft, load, access)) {
      PUSH(loads, load);
      PUSH(loaded, load->value);
      PUSH(values, var_new(base_name(draft, load), load->expr->type));
    }
  Access *known = with_values_known(draft, access, loads, values);
  Enclosure *enclosure = MAKE(Enclosure, .base = known->reach.base);
  if (!access_hull(draft->facts, known, &enclosure->hull))
    return NULL;
  enclosure->hull.is_reached = unless_obvious(draft, enclosure->hull.is_reached);
  Bounds hull = enclosure->hull = unless_wrapping(draft, enclosure->hull, known->offset->is_valid);
  Terms used = term_parts(
      term_unknown(draft->scene.terms, NULL, 0, TERMS(enclosure->base, hull.least, hull.greatest, hull.is_reached)));
  for (int i = 0; i < loads.count; i++)
    if (CONTAINS(used, term_variable(draft->scene.terms, values.items[i]))) {
      PUSH(enclosure->sources, loads.items[i]);
      PUSH(enclosure->values, values.items[i]);
    }
  return enclosure;
}

static void add_before(Excerpt *excerpt, const Access *load, Stmt *code) {
  map_put(&excerpt->additions, load->stmt,
          BLOCK(map_get(&excerpt->additions, load->stmt), stmt_if(access_condition(load), code, NULL)));
}

Excerpt *excerpt_enclosing(Draft *draft, const Enclosure *enclosure, Stmt *use) {
  Excerpt *excerpt = excerpt_for(draft, (Needs){.loaded = enclosure->sources});
  for (int i = 0; i < enclosure->sources.count; i++) {
    const Access *load = enclosure->sources.items[i];
    Var *value = enclosure->values.items[i];
    PUSH(excerpt->start, stmt_declare(value, expr_zero(value->type)));
    add_before(excerpt, load, stmt_set(value, load->expr));
  }
  if (enclosure->sources.count)
    add_before(excerpt, LAST(enclosure->sources), use);
  else
    PUSH(excerpt->start, use);
  return excerpt;
}
