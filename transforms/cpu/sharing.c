#include "transforms/cpu/sharing.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/cpu/prefetch.h"
#include "transforms/nests/nest.h"
#include "transforms/vector/shapes.h"

enum { BLOCK_SIDE = 32, CACHE_LINE = 64, COLLAPSED_GRANULE = 64 };

bool may_recut(const Site *site) {
  const Sweep *sweep = site->sweep;
  return sweep->kind == SWEEP_MAIN && !sweep->prefixes.count && !sweep->cpu->first && !sweep->cpu->chunk;
}

static Stmt *second_loop(const Site *site, const Stmt *body) {
  return may_recut(site) ? perfectly_nested_loop(site, body, body) : NULL;
}

// Whether some access moves by whole rows in the inner loop, and by one element in the outer.
static bool is_transposing(const Site *site, Stmt *body, const Stmt *loop) {
  const Sweep *sweep = site->sweep;
  if (stmt_has_kind(loop->body, STMT_LOOP))
    return false;
  const Shapes *outer = shapes_of(MAKE(LaneBody, body, sweep->index, 1, .lossless = lossless_conversions(sweep)));
  const Shapes *inner = shapes_of(MAKE(LaneBody, loop->body, loop->inner->counter, .step = loop->inner->step));
  if (!outer || !inner)
    return false;
  FOR_EACH(access, memory_accesses(loop->body)) {
    Shape down = shape_of_place(outer, access), across = shape_of_place(inner, access);
    if (down.kind == SHAPE_LINEAR && expr_is_int(down.stride, access->type->size) && across.kind == SHAPE_LINEAR &&
        (across.stride->kind != EXPR_INT || (int64_t)across.stride->bits > CACHE_LINE))
      return true;
  }
  return false;
}

bool wants_blocks(const Site *site) {
  Stmt *body = site->sweep->body;
  const Stmt *loop = second_loop(site, body);
  FOR_EACH(accumulation, site->sweep->accumulations)
    if (accumulation->is_ordered)
      return false;
  return loop && pass_is_enabled(site->unit, "tiling") &&
         (site->plan->clauses.tile.count || is_transposing(site, body, loop));
}

static const Expr *least(const Expr *a, const Expr *b) {
  return library_call("prange_least", type_long(), EXPRS(a, b));
}

static const Expr *greatest(const Expr *a, const Expr *b) {
  return library_call("prange_greatest", type_long(), EXPRS(a, b));
}

// Makes the loop, the last statement of `body`, run only its trips [from, to).
static void restrict_loop(Stmt *body, Stmt *loop, const Expr *from, const Expr *to) {
  InnerLoop *inner = arena_copy(loop->inner, sizeof *inner);
  const Expr *counter = expr_var(inner->counter);
  body->statements.count--;
  inner->upper = expr_var(block_define(body, "stop", loop_counter_after(loop, to)));
  inner->uniform_trips = NULL;
  block_add(body, loop);
  loop->init->statements.items[0]->value = expr_cast(counter->type, loop_counter_after(loop, from));
  loop->value = expr_binary(inner->step > 0 ? OP_LESS : OP_GREATER, expr_cast(type_long(), counter), inner->upper);
  loop->inner = inner;
}

static void collapse(const Sweep *sweep, CpuVersion *version, Stmt *body, Stmt *loop) {
  const Expr *begin = expr_var(sweep->cpu->begin), *end = expr_var(sweep->cpu->end);
  const Expr *columns = greatest(loop->inner->uniform_trips, expr_long(0));
  version->trips = expr_binary(OP_MULTIPLY, sweep->trips, columns);
  version->granule = stmt_has_kind(loop->body, STMT_LOOP) ? 1 : COLLAPSED_GRANULE;

  columns = expr_var(block_define(version->share, "columns", columns));
  const Expr *row_start = expr_binary(OP_MULTIPLY, expr_var(sweep->index), columns);
  restrict_loop(body, loop, greatest(expr_binary(OP_SUBTRACT, begin, row_start), expr_long(0)),
                least(expr_binary(OP_SUBTRACT, end, row_start), columns));
  Stmt *rows = stmt_counting_loop(sweep->index, expr_binary(OP_DIVIDE, begin, columns), end, body);
  rows->value = expr_binary(OP_LESS, row_start, end);
  block_add(version->share, rows);
}

// One side of the blocks.
typedef struct Side {
  const Expr *trips, *size;
} Side;

static Side block_side(const Site *site, int position, const Expr *trips) {
  Exprs asked = site->plan->clauses.tile;
  const Expr *size = !asked.count ? expr_long(BLOCK_SIDE) : position < asked.count ? asked.items[position] : trips;
  return (Side){trips, asked.count ? greatest(least(size, trips), expr_long(1)) : size};
}

static const Expr *block_count(Side side) {
  return library_call("prange_pieces", type_long(), EXPRS(side.trips, side.size));
}

static Var *define_start(Stmt *block, const char *name, Side side, const Expr *position) {
  return block_define(block, name, expr_binary(OP_MULTIPLY, position, side.size));
}

static const Expr *block_end(Side side, Var *start) {
  return least(expr_binary(OP_ADD, expr_var(start), side.size), side.trips);
}

static void cut_into_blocks(const Site *site, CpuVersion *version, Stmt *body, Stmt *loop) {
  const Sweep *sweep = site->sweep;
  Side rows = block_side(site, 0, sweep->trips), columns = block_side(site, 1, loop->inner->uniform_trips);
  version->trips = expr_binary(OP_MULTIPLY, block_count(rows), block_count(columns));
  version->granule = 1;

  Var *block = var_new("block", type_long());
  Stmt *each = stmt_block();
  const Expr *across = expr_var(block_define(version->share, "across", block_count(columns)));
  Var *top = define_start(each, "top", rows, expr_binary(OP_DIVIDE, expr_var(block), across));
  Var *left = define_start(each, "left", columns, expr_binary(OP_REMAINDER, expr_var(block), across));
  restrict_loop(body, loop, expr_var(left), block_end(columns, left));
  block_add(each, stmt_counting_loop(sweep->index, expr_var(top), block_end(rows, top), body));
  block_add(version->share, stmt_counting_loop(block, expr_var(sweep->cpu->begin), expr_var(sweep->cpu->end), each));
}

// A short row of fixed length is left whole, for the compiler to unroll.
static bool wants_collapse(const Site *site, const Stmt *loop) {
  const Expr *trips = loop ? loop->inner->uniform_trips : NULL;
  bool is_short = trips && trips->kind == EXPR_INT && (int64_t)trips->bits <= COLLAPSED_GRANULE &&
                  !stmt_has_kind(loop->body, STMT_LOOP);
  return loop && !is_short && pass_is_enabled(site->unit, "collapse");
}

void share_out(const Site *site, CpuVersion *version, Stmt *body) {
  Stmt *loop = second_loop(site, body);
  if (loop && wants_blocks(site)) {
    cut_into_blocks(site, version, body, loop);
  } else if (wants_collapse(site, loop)) {
    collapse(site->sweep, version, body, loop);
  } else {
    add_prefetches(site, body);
    block_add(version->share, version_share_loop(site->sweep, body));
  }
}

static const char *describe_sharing(const Site *site) {
  const Stmt *loop = second_loop(site, site->sweep->body);
  if (wants_blocks(site))
    return format("tiled with the loop over '%s', %s", loop->inner->counter->name,
                  site->plan->clauses.tile.count ? "as the pragma asks" : "since an array is walked across its rows");
  if (wants_collapse(site, loop))
    return format("collapsed with the loop over '%s', so that threads can share a row", loop->inner->counter->name);
  return NULL;
}

void explain_sharing(const Site *site) {
  const char *text = describe_sharing(site);
  if (text)
    site->sweep->cpu->sharing = site_remark(site, (Remark){REMARK_NEST, .text = text});
  if (site->plan->clauses.tile.count && pass_is_enabled(site->unit, "tiling") && !wants_blocks(site))
    site_remark(site, (Remark){REMARK_NEST, .is_missed = true,
                               .text = "'tile' needs a perfect nest of independent loops that may run in any order"});
}

void withdraw_sharing_remark(const Site *site) {
  Remarks kept = {0};
  FOR_EACH(remark, site->plan->loop->remarks)
    if (remark != site->sweep->cpu->sharing)
      PUSH(kept, remark);
  site->plan->loop->remarks = kept;
}
