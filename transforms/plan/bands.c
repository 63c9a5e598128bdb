// transforms/plan/bands.c: what each iteration touches, so that run time can tell how far the iterations of one run
// depend on those of the run before, or which part of an array some iterations need on a GPU.
#include "analysis/outline.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

enum { NEAR_BYTES = 64 };

// Neighbouring accesses of one group that move alike, as they are in the first iteration.
typedef struct Bundle {
  Term *stride, *column_stride;
  bool writes;
  Accesses accesses;
} Bundle;
typedef LIST(Bundle) Bundles;

static const LoopFacts *column_loop(const Facts *facts) {
  const LoopFacts *found = NULL;
  FOR_EACH(loop, facts->inner_loops) {
    if (loop->depth == 2 && (found || !loop->stmt->inner || !loop->stmt->inner->uniform_trips))
      return NULL;
    found = loop->depth == 2 ? loop : found;
  }
  return found;
}

// Takes the loop's counter out of the offset.
static Term *take_stride(const Draft *draft, Offset *offset, const LoopFacts *loop) {
  if (!loop)
    return draft_constant(draft, 0);
  Polynomial counter = polynomial_single(1, TERMS(loop->counter));
  return polynomial_term(draft->scene.terms, polynomial_divide(offset->polynomial, counter, &offset->polynomial));
}

static bool belongs_to(const Bundle *bundle, const Bundle *single) {
  const Term *distance = term_difference(bundle->accesses.items[0]->address, single->accesses.items[0]->address);
  return bundle->stride == single->stride && bundle->column_stride == single->column_stride &&
         bundle->writes == single->writes && distance->kind == TERM_CONSTANT && distance->value <= NEAR_BYTES &&
         distance->value >= -NEAR_BYTES;
}

static bool add_to_bundle(const Draft *draft, Bundles *bundles, Access *access) {
  if (!access_is_affine(draft->facts, access) || !term_is(access_offset(draft->facts, access)->is_valid, 1))
    return false;
  Offset *offset = arena_copy(access_offset(draft->facts, access), sizeof *offset);
  Bundle single = {.stride = take_stride(draft, offset, draft->facts->loop), .writes = access->is_write};
  single.column_stride = take_stride(draft, offset, column_loop(draft->facts));
  if (single.stride->depth > 0 || single.column_stride->depth > 0)
    return false;
  Access *first = arena_copy(access, sizeof *access);
  first->offset = offset;
  first->address = term_add(access->reach.base, polynomial_term(draft->scene.terms, offset->polynomial));
  PUSH(single.accesses, first);
  FOR_EACH_REF(bundle, *bundles) {
    if (belongs_to(bundle, &single)) {
      PUSH(bundle->accesses, first);
      return true;
    }
  }
  PUSH(*bundles, single);
  return true;
}

static bool add_bands(Draft *draft, Bands *bands, TermWriter *writer, const Group *group) {
  Bundles bundles = {0};
  if (group->treatment != GROUP_PLAIN || !group->base)
    return false;
  FOR_EACH(access, group->accesses)
    if (!add_to_bundle(draft, &bundles, access))
      return false;
  const Expr *base = expr_cast(type_long(), expr_var(group->footprint->base));
  FOR_EACH_REF(bundle, bundles) {
    Term *least = NULL, *end = NULL;
    if (!span_of(draft, bundle->accesses, &least, &end))
      return false;
    const Expr *low = expr_binary(OP_ADD, base, term_expr_clamped(writer, least));
    const Expr *high = expr_binary(OP_ADD, base, term_expr_clamped(writer, end));
    PUSH(bands->all, (Band){low, high, term_expr_clamped(writer, bundle->stride),
                            term_expr_clamped(writer, bundle->column_stride), bundle->writes, group->footprint});
  }
  return true;
}

static bool is_repeated(const SourceLoop *source) {
  for (const Stmt *inner = source->stmt, *outer; (outer = enclosing_statement(source->function, inner)); inner = outer)
    if (outer->kind == STMT_LOOP && inner == outer->body)
      return true;
  return false;
}

bool describe_bands(Draft *draft) {
  bool is_wanted = draft_is_for_gpu(draft) || (!draft->totals.count && is_repeated(draft->source));
  if (!is_wanted || draft->facts->obstacles.count)
    return true;
  const LoopFacts *inner = column_loop(draft->facts);
  Bands *bands = MAKE(Bands, .columns = inner ? inner->stmt->inner->uniform_trips : expr_long(1), .code = stmt_block());
  TermWriter writer = {.code = bands->code};
  FOR_EACH(group, draft->groups)
    if (group->treatment != GROUP_CELLS && !add_bands(draft, bands, &writer, group))
      return true;
  draft->plan->bands = bands;
  return true;
}
