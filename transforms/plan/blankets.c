// transforms/plan/blankets.c: scratch that each iteration starts by filling whole, in another shape than it is used in:
// cleared by memset, say, and then subscripted by row and column. isl cannot relate those, but the host can compare
// their ranges.
#include "analysis/coverage.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

// The context below `since`, as if that were the whole iteration; NULL if it differs between iterations.
static const Context *in_any_iteration(const LoopFacts *loop, const Context *context, const Context *since) {
  if (context == since)
    return loop->inside;
  const Context *outer = in_any_iteration(loop, context->parent, since);
  if (!outer || context->is_assertion)
    return outer;
  FOR_EACH(part, context->condition ? term_parts(context->condition) : (Terms){0})
    if (part->depth == 1)
      return NULL;
  return MAKE(Context, .parent = outer, .loop = context->loop, .condition = context->condition);
}

static int dimension_count(const Draft *draft, Access *access) {
  return layout_of(draft->facts, ACCESSES(access)).dimensions.count;
}

// Where data decide a subscript, measuring is better than what its type allows.
static bool keep_under(Draft *draft, Access *access, Blanket *blanket) {
  if (!access_is_affine(draft->facts, access) && !excerpt_locating(draft, access)->slice->failure)
    return blanket->needs_measuring = true;
  Bounds hull;
  if (!access_hull(draft->facts, access, &hull))
    return false;
  Term *is_inside = term_and(term_compare(OP_GREATER_EQUAL, hull.least, blanket->least),
                             term_compare(OP_LESS, hull.greatest, blanket->end));
  blanket->holds = term_and(blanket->holds, term_or(term_not(hull.is_reached), is_inside));
  return true;
}

bool find_blanket(Draft *draft, Accesses accesses, Blanket *blanket) {
  const LoopFacts *loop = draft->facts->loop;
  Access *first = accesses.items[0];
  if (!first->is_write || first->is_doubtful || !access_is_affine(draft->facts, first) || first->size->depth > 0 ||
      CONTAINS(term_parts(first->address), loop->counter))
    return false;
  const Context *common = first->context;
  bool has_other_shape = false;
  for (int i = 1; i < accesses.count; i++) {
    Access *access = accesses.items[i];
    if (!access->size || context_loop(context_common(first->context, access->context)) != loop)
      return false;
    common = context_common(common, access->context);
    has_other_shape |= dimension_count(draft, access) != dimension_count(draft, first) ||
                       (dimension_count(draft, access) > 1 && !access_is_affine(draft->facts, access));
  }
  const Context *context = has_other_shape ? in_any_iteration(loop, first->context, common) : NULL;
  Access *steady = arena_copy(first, sizeof *first);
  steady->context = context;
  steady->offset = NULL;
  blanket->holds = context ? range_is_overwritten(draft->facts, ACCESSES(steady)) : NULL;
  if (!blanket->holds || !span_of(draft, ACCESSES(steady), &blanket->least, &blanket->end))
    return false;
  blanket->holds = term_and(blanket->holds, access_offset(draft->facts, steady)->is_valid);
  for (int i = 1; i < accesses.count; i++)
    if (!keep_under(draft, accesses.items[i], blanket))
      return false;
  return true;
}
