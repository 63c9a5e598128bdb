// transforms/plan/bands.c: what each iteration touches, so that run time can tell how far the iterations of one run
// depend on those of the run before.
#include "ir/walk.h"
#include "transforms/plan/memory.h"

// Accesses of one group that move alike, as they are in the first iteration.
typedef struct Bundle {
  Term *stride;
  bool writes;
  Accesses accesses;
} Bundle;
typedef LIST(Bundle) Bundles;

static bool add_to_bundle(const Draft *draft, Bundles *bundles, Access *access) {
  TermTable *terms = draft->scene.terms;
  if (!access_is_affine(draft->facts, access) || !term_is(access_offset(draft->facts, access)->is_valid, 1))
    return false;
  Offset offset = *access_offset(draft->facts, access);
  Polynomial counter = polynomial_single(1, TERMS(draft->facts->loop->counter));
  Term *stride = polynomial_term(terms, polynomial_divide(offset.polynomial, counter, &offset.polynomial));
  Access *first = arena_copy(access, sizeof *access);
  first->offset = arena_copy(&offset, sizeof offset);
  first->address = term_add(access->reach.base, polynomial_term(terms, offset.polynomial));
  Bundle *bundle = NULL;
  FOR_EACH_REF(known, *bundles)
    bundle = known->stride == stride && known->writes == access->is_write ? known : bundle;
  if (!bundle) {
    PUSH(*bundles, (Bundle){.stride = stride, .writes = access->is_write});
    bundle = &LAST(*bundles);
  }
  PUSH(bundle->accesses, first);
  return stride->depth == 0;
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
    PUSH(bands->all, (Band){low, high, term_expr_clamped(writer, bundle->stride), bundle->writes});
  }
  return true;
}

static bool is_repeated(const SourceLoop *source) {
  FOR_EACH(stmt, stmt_descendants(source->function->body))
    if (stmt->kind == STMT_LOOP && stmt_contains(stmt->body, source->stmt))
      return true;
  return false;
}

bool describe_bands(Draft *draft) {
  if (draft_is_for_gpu(draft) || draft->totals.count || draft->facts->obstacles.count || !is_repeated(draft->source))
    return true;
  Bands *bands = MAKE(Bands, .code = stmt_block());
  TermWriter writer = {.code = bands->code};
  FOR_EACH(group, draft->groups)
    if (group->treatment != GROUP_CELLS && !add_bands(draft, bands, &writer, group))
      return true;
  draft->plan->bands = bands;
  return true;
}
