// transforms/plan/inspect.c: a sweep before the loop that sees whether its iterations keep apart.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/enclosure.h"
#include "transforms/plan/probes.h"
#include "transforms/plan/totals.h"

typedef struct Touching {
  Sweep *sweep;
  int count;
  Map sure_ends;   // from a row pointer with enclosures to the end of what the iteration surely touches there
  Var *overshoots; // whether some enclosure is not between those two
} Touching;

static Stmt *touch(Touching *touching, const Expr *iteration, const Expr *low, const Expr *high, int manner) {
  return library_statement("prange_touch", EXPRS(expr_int(type_int(), touching->count++), iteration, low, high,
                                                 expr_int(type_int(), manner)));
}

// As prange_touch takes it.
static int manner_of(const Probe *probe, int period) {
  const Term *size = probe->access->size;
  bool has_gaps = size->kind == TERM_CONSTANT && size->value < period;
  return probe->is_write | (has_gaps ? (int)size->value << 4 | period << 16 : 0);
}

static const Expr *is_first_iteration(const Draft *draft) {
  return expr_binary(OP_EQUAL, expr_var(draft->index), expr_long(0));
}

// A range that is written belongs to an iteration beyond the last, so that any other touch conflicts.
static void touch_range(Draft *draft, Touching *touching, const Footprint *footprint) {
  const Expr *owner =
      footprint->writes ? expr_binary(OP_ADD, expr_var(draft->trips), expr_long(touching->count)) : expr_long(-1);
  block_add(touching->sweep->body,
            stmt_if(is_first_iteration(draft),
                    touch(touching, owner, expr_var(footprint->low), expr_var(footprint->high), footprint->writes),
                    NULL));
}

// Updates of one array do not conflict with each other.
static const Expr *updates_owner(const Draft *draft, const Group *group) {
  int position = list_find((const void *)draft->groups.items, draft->groups.count, group);
  return expr_binary(OP_ADD, expr_var(draft->trips), expr_long(INT32_MAX + (long)position));
}

// The loaded pointer that an access counts from, if the iteration has only that one.
static Term *row_of(const Access *access) {
  Terms origins = pointer_origins(access->address);
  return origins.count == 1 && origins.items[0]->depth <= 1 ? origins.items[0] : NULL;
}

static void compare_with_sure_end(Touching *touching, const Access *access, Placement at) {
  Var *sure_end = row_of(access) ? map_get(&touching->sure_ends, row_of(access)) : NULL;
  if (sure_end && at.is_exact)
    block_add(at.block, folding(COMBINE_MAX, sure_end, at.high));
  else if (sure_end)
    block_add(at.block, folding(COMBINE_OR, touching->overshoots,
                                expr_binary(OP_OR_ELSE, expr_binary(OP_LESS, at.low, at.origin),
                                            expr_binary(OP_GREATER, at.high, expr_var(sure_end)))));
}

static void touch_probe(Draft *draft, Touching *touching, const Group *group, const Probe *probe) {
  const LoopFacts *loop = draft->facts->loop;
  Access *access = probe->access;
  bool is_common = !probe->is_write && is_steady_in(access, loop) && !term_varies_with(access->address, loop);
  Placement at = place_probe(draft, access, NULL);
  Stmt *body = touching->sweep->body;
  is_common &= at.is_exact;
  const Expr *owner = group->array                              ? updates_owner(draft, group)
                      : is_common || access->is_presumed_intact ? expr_long(-1)
                                                                : expr_var(draft->index);
  block_add(at.block, touch(touching, owner, at.low, at.high, manner_of(probe, at.period)));
  if (!group->base)
    compare_with_sure_end(touching, access, at);
  touching->sweep->body = stmt_block();
  sweep_add_excerpt(draft, touching->sweep, at.excerpt, true);
  block_add(body, stmt_if(is_common ? is_first_iteration(draft) : expr_long(1), touching->sweep->body, NULL));
  touching->sweep->body = body;
}

bool is_touched_whole(const Group *group) { return group->is_touched && group->base && !group->inspected.count; }

static const Access *first_obstacle(Draft *draft, Accesses accesses, const char **cause) {
  FOR_EACH_REF(probe, probes_for(accesses))
    if ((*cause = probing_slice(draft, probe->access)->failure))
      return probe->access;
  return NULL;
}

static bool is_exact(Draft *draft, const Access *access) {
  return !access->is_doubtful && !excerpt_locating(draft, access)->slice->failure;
}

static Accesses inexact_among(Draft *draft, Accesses accesses) {
  Accesses inexact = {0};
  FOR_EACH_REF(probe, probes_for(accesses))
    if (!is_exact(draft, probe->access))
      PUSH(inexact, probe->access);
  return inexact;
}

// Those that are known exactly come first, since enclosures are compared with them.
static void touch_accesses(Draft *draft, Touching *touching, const Group *group, Accesses accesses) {
  Accesses enclosed = group->footprint->is_tight_if && !group->base ? inexact_among(draft, accesses) : (Accesses){0};
  for (int pass = 0; pass < 2; pass++)
    FOR_EACH_REF(probe, probes_for(accesses))
      if (CONTAINS(enclosed, probe->access) == (pass == 1))
        touch_probe(draft, touching, group, probe);
}

// A GPU needs to know every row, also those that no guard asks about, and may copy only bytes that exist.
static void follow_rows(Draft *draft, Touching *touching, const Group *group) {
  Accesses inexact = inexact_among(draft, group->accesses);
  FOR_EACH(access, inexact)
    if (access->is_doubtful || !row_of(access) || probing_slice(draft, access)->failure)
      return;
  group->footprint->is_tight = !inexact.count;
  if (!inexact.count)
    return;
  if (!touching->overshoots)
    touching->overshoots = add_plain_accumulation(touching->sweep, "overshoots", (Fold){.op = COMBINE_OR}, type_int());
  group->footprint->is_tight_if = expr_unary(OP_NOT, expr_var(touching->overshoots));
  FOR_EACH(access, inexact)
    if (!map_get(&touching->sure_ends, row_of(access)))
      map_put(&touching->sure_ends, row_of(access), block_define(touching->sweep->body, "sure_end", expr_long(0)));
}

static Accesses accesses_to_touch(const Group *group) {
  bool wants_all =
      group->base ? group->is_touched && !is_touched_whole(group) : footprint_may_be_tight(group->footprint);
  return wants_all ? group->accesses : group->inspected;
}

static void finish_touching(Draft *draft, Sweep *sweep) {
  sweep->records_touches = true;
  sweep->counter = NULL;
  finish_sweep(draft, sweep);
}

Sweep *add_sweep_over_rows(Draft *draft) {
  const Group *rows = draft->groups.count ? LAST(draft->groups) : NULL;
  if (!rows || rows->base || rows->treatment != GROUP_PLAIN)
    return NULL;
  Accesses loads = {0};
  FOR_EACH(access, rows->accesses)
    if (!access->is_write)
      PUSH(loads, access);
  if (!loads.count || inexact_among(draft, loads).count)
    return NULL;
  Touching touching = {.sweep = sweep_new(draft, SWEEP_INSPECT)};
  touch_accesses(draft, &touching, rows, loads);
  finish_touching(draft, touching.sweep);
  return touching.sweep;
}

// A load that any slice presumes intact belongs to no iteration, so that its own iteration's stores conflict with it
// too.
static void settle_presumptions(Draft *draft) {
  FOR_EACH(group, draft->groups)
    FOR_EACH(access, !group->base && draft_is_for_gpu(draft) ? group->accesses : accesses_to_touch(group))
      if (access->size && access->expr)
        probing_slice(draft, access);
  draft->facts->awaits_inspection = false;
}

bool add_touching_sweep(Draft *draft) {
  settle_presumptions(draft);
  Touching touching = {.sweep = sweep_new(draft, SWEEP_INSPECT)};
  Term *is_needless = draft_constant(draft, 1);
  FOR_EACH(group, draft->groups) {
    if (!group->base && draft_is_for_gpu(draft))
      follow_rows(draft, &touching, group);
    Accesses accesses = accesses_to_touch(group);
    if (accesses.count || group->is_touched)
      is_needless =
          term_and(is_needless, group->is_cleared && !group->is_touched ? group->is_cleared : draft_constant(draft, 0));
    const char *cause = NULL;
    const Access *obstacle = first_obstacle(draft, accesses, &cause);
    if (obstacle)
      return refuse_unbounded(draft, obstacle, cause);
    if (is_touched_whole(group))
      touch_range(draft, &touching, group->footprint);
    touch_accesses(draft, &touching, group, accesses);
    if (group->inspected.count) {
      draft->is_doubtful = true;
      draft_remark(draft, (Remark){.kind = REMARK_GUARD,
                                   .text = format(
                                       "an inspection finds that no iteration touches what another writes through '%s'",
                                       base_name(draft, group->inspected.items[0]))});
    }
  }
  if (!touching.count)
    return true;
  advance_scans(draft, touching.sweep);
  if (!term_is(is_needless, 0) && !touching.sweep->prefixes.count)
    touching.sweep->trips =
        expr_var(block_define(host_code(draft), "inspected",
                              expr_select(host_test(draft, is_needless), expr_long(0), touching.sweep->trips)));
  finish_touching(draft, touching.sweep);
  return true;
}
