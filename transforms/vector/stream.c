#include "transforms/vector/stream.h"
#include "transforms/nests/nest.h"

const Expr *streamable_bytes(const Site *site, const Stmt *body, const Stmt *store) {
  const Var *origin = access_origin(body, store->target);
  const Footprint *found = NULL;
  if (!origin || site->sweep->is_wavefront || !pass_is_enabled(site->unit, "streaming"))
    return NULL;
  FOR_EACH(footprint, site->sweep->footprints) {
    if (footprint->base != origin)
      continue;
    if (found || footprint->reads)
      return NULL;
    found = footprint;
  }
  if (found && found->low)
    return expr_binary(OP_SUBTRACT, expr_var(found->high), expr_var(found->low));
  return found ? expr_binary(OP_MULTIPLY, site->sweep->trips, expr_long(store->target->type->size)) : NULL;
}
