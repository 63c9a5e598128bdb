#include "transforms/cpu/prefetch.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/shapes.h"

enum { MOST_STREAMS = 4, LEAST_STRIDE = 4, CACHE_LINE = 64 };

static bool is_shared(const Sweep *sweep, const Var *origin) {
  FOR_EACH(footprint, sweep->footprints)
    if (origin && footprint->base == origin)
      return true;
  return false;
}

// Of an array that is read at several places, as by a stencil, most are in the cache already.
static bool is_first_and_only(const Stmt *body, Exprs loads, const Expr *load) {
  const Expr *first = NULL;
  FOR_EACH(other, loads) {
    if (access_origin(body, other) != access_origin(body, load))
      continue;
    first = first ? first : other;
    if (!expr_equal(other, load))
      return false;
  }
  return first == load;
}

Exprs streamed_loads(const Site *site, const Stmt *body, const Stmt *part) {
  Exprs loads = {0}, streamed = {0};
  FOR_EACH(stmt, stmt_descendants(part))
    FOR_EACH(read, stmt_own_reads(stmt))
      if (read->kind != EXPR_VAR)
        PUSH(loads, read);
  FOR_EACH(load, loads)
    if (streamed.count < MOST_STREAMS && is_shared(site->sweep, access_origin(body, load)) &&
        expr_mentions(expand_definitions(body, load), site->sweep->index) && is_first_and_only(body, loads, load))
      PUSH(streamed, load);
  return streamed;
}

void add_prefetches(const Site *site, Stmt *body) {
  const Sweep *sweep = site->sweep;
  const Shapes *shapes = shapes_of(MAKE(LaneBody, body, sweep->index, 1, .lossless = lossless_conversions(sweep)));
  if (!shapes || !sweep->arrays.count || stmt_has_kind(body, STMT_LOOP))
    return;
  FOR_EACH(load, streamed_loads(site, body, body)) {
    Shape shape = shape_of_place(shapes, load);
    const Expr *address = expand_definitions(body, expr_address(lvalue_root(load)));
    if (shape.kind == SHAPE_LINEAR && shape.stride->kind == EXPR_INT && shape.stride->bits >= LEAST_STRIDE &&
        shape.stride->bits <= CACHE_LINE && !expr_may_trap(address) &&
        !expr_mentions_any(address, stmt_written_variables(body)))
      block_insert(body, 0, library_statement("prange_prefetch", EXPRS(address)));
  }
}
