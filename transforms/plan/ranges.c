// transforms/plan/ranges.c: the addresses that a group spans, as far as the host can tell without an inspection.
#include "analysis/coverage.h"
#include "analysis/polynomial.h"
#include "ir/library.h"
#include "transforms/plan/memory.h"

// An object this small is copied to a GPU whole, which is cheaper than finding out what is used of it.
enum { SMALL_OBJECT = 16 * 1024 };

static Term *extreme_of(TermKind kind, Term *a, Term *b) {
  Term *difference = term_difference(a, b);
  if (difference->kind == TERM_CONSTANT)
    return (difference->value < 0) == (kind == TERM_MIN) ? a : b;
  return term_binary(kind, a, b);
}

bool span_of(Draft *draft, Accesses accesses, Term **least, Term **end) {
  LIST(Bounds) parts = {0}; // one for each condition under which some are reached
  FOR_EACH(access, accesses) {
    Bounds hull, *part = NULL;
    if (!access_hull(draft->facts, access, &hull))
      return false;
    FOR_EACH_REF(known, parts)
      part = known->is_reached == hull.is_reached ? known : part;
    if (part)
      *part = (Bounds){extreme_of(TERM_MIN, part->least, hull.least),
                       extreme_of(TERM_MAX, part->greatest, hull.greatest), hull.is_reached};
    else
      PUSH(parts, hull);
  }
  Term *far = draft_constant(draft, (Wide)1 << 61);
  FOR_EACH_REF(part, parts) {
    Term *first =
        term_select(part->is_reached, term_normalized(part->least), parts.count > 1 ? far : draft_constant(draft, 0));
    Term *beyond = term_select(part->is_reached, term_normalized(term_plus(part->greatest, 1)),
                               parts.count > 1 ? term_times(far, -1) : draft_constant(draft, 0));
    *least = part == parts.items ? first : term_binary(TERM_MIN, *least, first);
    *end = part == parts.items ? beyond : term_binary(TERM_MAX, *end, beyond);
  }
  return true;
}

Term *object_size(Draft *draft, Term *base) {
  const Expr *bytes = captured_expr(draft, reach_provenance(&draft->scene, (Reach){MEMORY_SHARED, base, NULL})->bytes);
  return bytes ? examine_host_expr(&draft->scene, bytes) : NULL;
}

const Expr *group_address(Draft *draft, const Group *group, Term *offset) {
  return expr_binary(OP_ADD, expr_cast(type_long(), expr_var(group->footprint->base)),
                     term_expr_clamped(&draft->writer, offset));
}

void set_span(Draft *draft, Group *group, Term *least, Term *end) {
  Footprint *footprint = group->footprint;
  Stmt *code = host_code(draft);
  footprint->low = block_define(code, format("%s_low", footprint->base->name), group_address(draft, group, least));
  footprint->high = block_define(code, format("%s_high", footprint->base->name), group_address(draft, group, end));
}

void bound_filter(Draft *draft, Group *group) {
  const Filter *filter = group->filter;
  Term *last = term_variable(draft->scene.terms, filter->count->accumulation->state.items[0]);
  set_span(draft, group, term_add(term_times(filter->count->role->carried->first, filter->stride), filter->start),
           term_add(term_times(last, filter->stride), filter->start));
  group->footprint->is_tight = true;
}

const Extent *extent_of(const Draft *draft, const Group *group) {
  FOR_EACH_REF(extent, draft->extents) {
    Term *start = map_get(&draft->scene.definitions, extent->base);
    if (group->base && group->treatment != GROUP_CELLS &&
        (start ? pointer_reach(start, NULL).base == group->base
               : string_equal(extent->section->name, group->footprint->name)))
      return extent;
  }
  return NULL;
}

const Expr *extent_address(const Extent *extent, bool of_end) {
  const Expr *index =
      of_end ? expr_binary(OP_ADD, expr_var(extent->first), expr_var(extent->count)) : expr_var(extent->first);
  int64_t size = extent->base->type->element->size;
  return expr_binary(OP_ADD, expr_cast(type_long(), expr_var(extent->base)),
                     expr_binary(OP_MULTIPLY, index, expr_long(size ? size : 1)));
}

static void use_extent(Draft *draft, Group *group, const Extent *extent) {
  Footprint *footprint = group->footprint;
  footprint->low =
      block_define(host_code(draft), format("%s_low", footprint->base->name), extent_address(extent, false));
  footprint->high =
      block_define(host_code(draft), format("%s_high", footprint->base->name), extent_address(extent, true));
  footprint->is_tight = true;
  group->unbounded.count = 0;
}

// A copy to a GPU must not run past the object's end, so there a range must be reached or be known to exist.
static bool is_bounded(Draft *draft, const Group *group, Access *access, const Term *size) {
  Bounds hull;
  if (!access_is_affine(draft->facts, access) || !access_hull(draft->facts, access, &hull))
    return false;
  bool is_shared_with_gpu = draft_is_for_gpu(draft) && group->treatment != GROUP_CELLS;
  return !is_shared_with_gpu || size ||
         hull_is_tight(draft->facts, access, CONTAINS(group->accesses, access) ? group->accesses : ACCESSES(access));
}

// A share may pass a test of a running value that the serial loop fails. With `is_vouched_for`, only tests of `&&` and
// `||` count, whose later iterations the user has declared safe.
static bool tests_partial_result(const Draft *draft, Term *test, bool is_vouched_for) {
  FOR_EACH_REF(role, draft->roles) {
    bool is_logical = role->fold.op == COMBINE_ALL || role->fold.op == COMBINE_ANY;
    if ((is_logical || !(is_vouched_for || role->is_observed)) && term_depends_on(test, role->carried->var))
      return true;
  }
  return false;
}

// The context with one condition to a link, and without such tests.
static const Context *as_shares_see(const Draft *draft, const Context *context, bool is_vouched_for) {
  if (!context || context == draft->facts->loop->inside)
    return context;
  const Context *outer = as_shares_see(draft, context->parent, is_vouched_for);
  if (context->loop)
    return MAKE(Context, .parent = outer, .loop = context->loop);
  FOR_EACH(test, term_conjuncts(context->condition))
    if (!tests_partial_result(draft, test, is_vouched_for))
      outer = MAKE(Context, .parent = outer, .condition = test, .is_assertion = context->is_assertion);
  return outer;
}

static bool has_link(const Context *context, const Context *link) {
  while (context && (context->loop != link->loop || context->condition != link->condition))
    context = context->parent;
  return context != NULL;
}

static bool is_implied(const Context *weaker, const Context *stronger) {
  while (weaker && has_link(stronger, weaker))
    weaker = weaker->parent;
  return !weaker;
}

// No inspection can tell where a share loads under such a test. Returns NULL if an earlier load has the same bytes
// anyway, and otherwise the load without the tests that are safe to drop.
static Access *as_loaded_by_shares(const Draft *draft, const Group *group, Access *access) {
  bool is_tested = false;
  for (const Context *link = access->context; link; link = link->parent)
    is_tested |= link->condition && tests_partial_result(draft, link->condition, false);
  if (!is_tested || access->is_write || !draft_is_for_gpu(draft))
    return access;
  FOR_EACH(other, group->accesses)
    if (other->order < access->order && other->address == access->address && other->size == access->size &&
        is_implied(as_shares_see(draft, other->context, true), as_shares_see(draft, access->context, true)))
      return NULL;
  Access *wider = arena_copy(access, sizeof *access);
  wider->context = as_shares_see(draft, access->context, true);
  wider->offset = NULL;
  return hull_is_tight(draft->facts, wider, ACCESSES(wider)) ? wider : access;
}

// The whole of what the types, the declared dimensions or the allocation allow.
static void bound_roughly(Draft *draft, Group *group, Term *size) {
  Term *least = NULL, *end = NULL, *zero = draft_constant(draft, 0);
  bool has_span = span_of(draft, group->accesses, &least, &end);
  if (!has_span && !size)
    return;
  if (size) {
    least = has_span ? term_binary(TERM_MAX, least, zero) : zero;
    end = has_span ? term_binary(TERM_MIN, end, size) : size;
  }
  set_span(draft, group, least, end);
  group->footprint->is_tight = size != NULL;
  bool is_worth_copying = size && (size->range.greatest <= SMALL_OBJECT ||
                                   reach_provenance(&draft->scene, group->accesses.items[0]->reach)->is_fresh);
  group->is_rough = draft_is_for_gpu(draft) ? !is_worth_copying : !size;
  if (!group->is_rough)
    group->unbounded.count = 0;
}

static void note_overwriting(Draft *draft, const Group *group) {
  Footprint *footprint = group->footprint;
  bool is_wanted = footprint->writes && (draft_is_for_gpu(draft) || !footprint->reads) &&
                   group->treatment == GROUP_PLAIN && !draft->found;
  Term *is_overwritten = is_wanted ? range_is_overwritten(draft->facts, group->accesses) : NULL;
  if (is_overwritten)
    footprint->is_overwritten = host_test(draft, is_overwritten);
}

static bool is_repeated(const Access *access) {
  const LoopFacts *innermost = context_loop(access->context);
  for (const LoopFacts *loop = innermost->parent; loop && loop->depth > 1; loop = loop->parent)
    if (!CONTAINS(term_parts(access->address), loop->counter))
      return CONTAINS(term_parts(access->address), innermost->counter);
  return false;
}

static void note_rows(Draft *draft, const Group *group) {
  bool has_repeats = false;
  FOR_EACH(access, group->accesses)
    has_repeats |= is_repeated(access);
  if (!has_repeats || !group->footprint->writes || !draft_is_for_gpu(draft) || group->treatment != GROUP_PLAIN ||
      draft->found)
    return;
  Term *stride = NULL, *least = NULL, *end = NULL;
  FOR_EACH(access, group->accesses) {
    Polynomial within, step = polynomial_divide(access_offset(draft->facts, access)->polynomial,
                                                polynomial_single(1, TERMS(draft->facts->loop->counter)), &within);
    Term *own_stride = polynomial_term(draft->scene.terms, step);
    const Bounds *bounds = affine_bounds(draft->facts, polynomial_term(draft->scene.terms, within), access->context);
    if (!bounds || !step.count || own_stride->depth > 0 || (stride && stride != own_stride) || access->size->depth > 0)
      return;
    Term *first = term_select(bounds->is_reached, bounds->least, draft_constant(draft, INT32_MAX));
    Term *beyond =
        term_select(bounds->is_reached, term_add(bounds->greatest, access->size), draft_constant(draft, INT32_MIN));
    least = stride ? term_binary(TERM_MIN, least, first) : first;
    end = stride ? term_binary(TERM_MAX, end, beyond) : beyond;
    stride = own_stride;
  }
  const Expr *start = host_number(draft, "row_start", least),
             *bytes = host_number(draft, "row_bytes", term_difference(end, least));
  group->footprint->rows =
      MAKE(Rows, .start = start, .bytes = bytes, .stride = host_number(draft, "row_stride", stride));
}

bool bound_statically(Draft *draft, Group *group) {
  Term *size = object_size(draft, group->base);
  Accesses bounded = {0};
  FOR_EACH(access, group->accesses) {
    Access *load = as_loaded_by_shares(draft, group, access);
    if (load)
      PUSH(*(is_bounded(draft, group, load, size) ? &bounded : &group->unbounded), load);
    if (!draft_require(draft, access_offset(draft->facts, access)->is_valid,
                       format("the subscripts of '%s' do not wrap", group->footprint->name)))
      return false;
  }
  span_of(draft, bounded, &group->least, &group->end);
  if (group->unbounded.count && extent_of(draft, group)) {
    use_extent(draft, group, extent_of(draft, group));
  } else if (group->unbounded.count) {
    if (!group->is_confined)
      bound_roughly(draft, group, size);
  } else {
    bool is_clipped = size && draft_is_for_gpu(draft);
    set_span(draft, group, is_clipped ? term_binary(TERM_MAX, group->least, draft_constant(draft, 0)) : group->least,
             is_clipped ? term_binary(TERM_MIN, group->end, size) : group->end);
    group->footprint->is_tight = draft_is_for_gpu(draft);
    note_overwriting(draft, group);
    note_rows(draft, group);
  }
  return true;
}
