// transforms/plan/inspect.c: sweeps that evaluate addresses before the loop runs, to measure ranges or to see whether
// iterations keep apart. An inner loop that moves an address evenly is not run: its first iteration tells all.
#include "analysis/polynomial.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/enclosure.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

// In bytes. With a longer stride, other iterations' elements probably lie in between.
enum { LONGEST_DENSE_STRIDE = 256 };

// ---- An access as code

const Expr *access_pointer(const Access *access) {
  const Expr *expr = access->expr;
  if (access->is_argument)
    return access->displacement ? expr_offset(expr, expr_long(access->displacement)) : expr;
  if (expr->kind == EXPR_FIELD && expr->field->is_bit_field)
    return expr_offset(expr_cast(type_bytes(), expr_address(operand(expr, 0))), expr_long(expr->field->offset));
  return expr_address(expr);
}

const Expr *access_bytes(const Access *access) {
  return access->size->kind == TERM_CONSTANT ? expr_long((int64_t)access->size->value)
                                             : expr_cast(type_long(), LAST(access->stmt->arguments));
}

static const Expr *condition_within(const Expr *expr, const Expr *node) {
  if (expr == node)
    return expr_int(type_int(), 1);
  bool is_logical = expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE);
  for (int i = 0; i < expr->operands.count; i++) {
    const Expr *inner = condition_within(operand(expr, i), node);
    if (!inner)
      continue;
    bool if_false = is_logical ? expr->op == OP_OR_ELSE : i == 2;
    if (i == 0 || (!is_logical && expr->kind != EXPR_SELECT))
      return inner;
    return expr_binary(OP_AND_THEN, if_false ? expr_unary(OP_NOT, operand(expr, 0)) : operand(expr, 0), inner);
  }
  return NULL;
}

const Expr *access_condition(const Access *access) {
  FOR_EACH(root, stmt_operands(access->stmt))
    if (condition_within(root, access->expr))
      return condition_within(root, access->expr);
  return expr_int(type_int(), 1);
}

static const Expr *bytes_from(const Expr *pointer, Var *base) {
  const Expr *place = pointer->kind == EXPR_ADDRESS ? operand(pointer, 0) : NULL;
  if (place && place->kind == EXPR_INDEX && expr_is_var(operand(place, 0), base))
    return expr_binary(OP_MULTIPLY, expr_cast(type_long(), operand(place, 1)), expr_long(place->type->size));
  return expr_binary(OP_DISTANCE, expr_cast(type_bytes(), pointer), expr_cast(type_bytes(), expr_var(base)));
}

// ---- Probes

typedef struct Probe {
  Access *access;
  bool is_write;
} Probe;
typedef LIST(Probe) Probes;

static bool implies_the_same(const Access *access, const Access *other) {
  return access->address == other->address && access->size == other->size &&
         context_is_within(access->context, context_without_assertions(other->context));
}

// Leaves out an access that happens only where another of the same bytes does.
static Probes probes_for(Accesses accesses) {
  Probes probes = {0};
  FOR_EACH(access, accesses) {
    Probe *covering = NULL;
    FOR_EACH_REF(probe, probes) {
      if (implies_the_same(probe->access, access) && !implies_the_same(access, probe->access))
        probe->access = access;
      covering = implies_the_same(access, probe->access) ? probe : covering;
    }
    if (covering)
      covering->is_write |= access->is_write;
    else
      PUSH(probes, (Probe){access, access->is_write});
  }
  return probes;
}

// Whether the access happens in every iteration of `loop`, or in none.
static bool is_steady_in(const Access *access, const LoopFacts *loop) {
  for (const Context *context = access->context; context != loop->inside && context != loop->outside;
       context = context->parent)
    if (context->loop
            ? !loop_is_exact(context->loop)
            : !context->is_assertion && term_varies_with(context->condition, loop) && context->parent->loop != loop)
      return false;
  return loop_is_exact(loop) && !term_varies_with(access->size, loop);
}

// In bytes for each iteration, for the host to compute; NULL if the address does not move evenly.
static Term *stride_in(const Draft *draft, Access *access, const LoopFacts *loop) {
  Polynomial rest, stride = polynomial_divide(polynomial_of(access->address, NULL),
                                              polynomial_single(1, TERMS(loop->counter)), &rest);
  Term *step = polynomial_term(draft->scene.terms, stride);
  return step->depth == 0 && !term_varies_with(polynomial_term(draft->scene.terms, rest), loop) ? step : NULL;
}

static bool leaves_no_trace(const Slice *slice, const Stmt *loop) {
  Vars own = stmt_declared_variables(loop);
  FOR_EACH(stmt, stmt_descendants(loop))
    if (stmt->target && slice_has(slice, stmt) && !CONTAINS(own, stmt_written_variable(stmt)))
      return false;
  return true;
}

static const Expr *add(const Expr *a, const Expr *b) { return expr_binary(OP_ADD, a, b); }

// An excerpt that reaches `block` for each range [low, high) that an access touches.
typedef struct Placement {
  Excerpt *excerpt;
  Stmt *block;
  const Expr *low, *high;
  int period;         // that all their strides are multiples of; 0 if there are none
  bool is_exact;      // else the ranges only enclose what it touches
  const Expr *origin; // from which an enclosure counts; else NULL
} Placement;

static int common_period(int period, Term *stride) {
  int other = stride->kind == TERM_CONSTANT ? (int)term_abs(stride)->value : 1;
  for (int rest; other; period = other, other = rest)
    rest = period % other;
  return period;
}

// Widens the range by the iterations of the inner loops that the excerpt can skip.
static void skip_inner_loops(Draft *draft, Placement *at, Access *access, bool must_be_dense) {
  Term *zero = draft_constant(draft, 0);
  for (const LoopFacts *loop = context_loop(access->context); loop->depth > 1; loop = loop->parent) {
    Term *stride = loop->stmt->inner && is_steady_in(access, loop) ? stride_in(draft, access, loop) : NULL;
    if (!stride || (must_be_dense && term_abs(stride)->range.greatest > LONGEST_DENSE_STRIDE) ||
        !leaves_no_trace(at->excerpt->slice, loop->stmt) ||
        (stride != zero && !context_is_within(access->context, loop->inside)))
      continue;
    Var *more = var_new("more", type_long());
    map_put(&at->excerpt->once, loop->stmt, more);
    at->low = add(at->low, expr_binary(OP_MULTIPLY, expr_var(more),
                                       host_number(draft, "stride", term_binary(TERM_MIN, stride, zero))));
    at->high = add(at->high, expr_binary(OP_MULTIPLY, expr_var(more),
                                         host_number(draft, "stride", term_binary(TERM_MAX, stride, zero))));
    at->period = must_be_dense ? common_period(at->period, stride) : 1;
  }
}

static Placement place_around(Draft *draft, const Enclosure *enclosure, Var *base) {
  Stmt *use = stmt_block();
  TermWriter writer = {.code = use};
  const Expr *origin = base ? expr_long(0) : expr_cast(type_long(), expr_var(enclosure->base->var));
  Placement placement = {excerpt_enclosing(draft, enclosure, use),
                         stmt_block(),
                         add(origin, term_expr_clamped(&writer, enclosure->hull.least)),
                         add(origin, term_expr_clamped(&writer, term_plus(enclosure->hull.greatest, 1))),
                         1,
                         false,
                         origin};
  block_add(use, stmt_if(term_expr(&writer, enclosure->hull.is_reached), placement.block, NULL));
  bool is_fixed = enclosure->sources.count > 0;
  FOR_EACH(source, enclosure->sources)
    is_fixed &= source->value->depth == 1;
  if (is_fixed)
    skip_inner_loops(draft, &placement, LAST(enclosure->sources), false);
  return placement;
}

// The ranges count from `base`, or are addresses if that is NULL.
static Placement place_probe(Draft *draft, Access *access, Var *base) {
  Placement placement = {excerpt_locating(draft, access), stmt_block(), .is_exact = !access->is_doubtful};
  if (placement.excerpt->slice->failure)
    return place_around(draft, enclosure_of(draft, access), base);
  const Expr *pointer = access_pointer(access);
  placement.low =
      expr_var(block_define(placement.block, "at", base ? bytes_from(pointer, base) : expr_cast(type_long(), pointer)));
  stmt_at(LAST(placement.block->statements), access->loc);
  placement.high = add(placement.low, access_bytes(access));
  skip_inner_loops(draft, &placement, access, !base);
  map_put(&placement.excerpt->additions, access->stmt, stmt_if(access_condition(access), placement.block, NULL));
  return placement;
}

// What place_probe would run; it has a failure if there is no way.
static const Slice *probing_slice(Draft *draft, Access *access) {
  const Slice *exact = excerpt_locating(draft, access)->slice;
  const Enclosure *enclosure = exact->failure ? enclosure_of(draft, access) : NULL;
  return enclosure ? excerpt_enclosing(draft, enclosure, stmt_block())->slice : exact;
}

// ---- Measuring

const Access *measuring_needs(Draft *draft, const Group *group, Groups *needed, const char **cause) {
  FOR_EACH_REF(probe, probes_for(group->unbounded)) {
    const Slice *slice = probing_slice(draft, probe->access);
    if ((*cause = slice->failure))
      return probe->access;
    FOR_EACH(access, slice->accesses)
      if (group_of(draft, access) && !access->is_private)
        PUSH_UNIQUE(*needed, group_of(draft, access));
  }
  return NULL;
}

typedef struct Measure {
  Group *group;
  Var *least, *end;
  bool is_exact;
  Var *sure_end; // of the accesses that are known exactly, if a GPU needs to know; else NULL
} Measure;

static Measure measure_new(Sweep *sweep, Group *group) {
  const char *name = group->footprint->base->name;
  PUSH(sweep->measures, group->footprint);
  Var *least = add_plain_accumulation(sweep, format("%s_least", name), (Fold){.op = COMBINE_MIN}, type_long());
  Var *end = add_plain_accumulation(sweep, format("%s_end", name), (Fold){.op = COMBINE_MAX}, type_long());
  return (Measure){.group = group, .least = least, .end = end, .is_exact = true};
}

static Stmt *folding(Combine op, Var *var, const Expr *value) {
  return stmt_set(var, fold_apply((Fold){.op = op}, expr_var(var), value));
}

static void add_measure(Draft *draft, Sweep *sweep, Measure *measure) {
  Var *base = measure->group->footprint->base;
  LIST(Placement) placements = {0};
  bool has_exact = measure->group->end != NULL;
  FOR_EACH_REF(probe, probes_for(measure->group->unbounded)) {
    PUSH(placements, place_probe(draft, probe->access, base));
    measure->is_exact &= LAST(placements).is_exact;
    has_exact |= LAST(placements).is_exact;
  }
  if (!measure->is_exact && has_exact && draft_is_for_gpu(draft) && !draft->found)
    measure->sure_end =
        add_plain_accumulation(sweep, format("%s_sure_end", base->name), (Fold){.op = COMBINE_MAX}, type_long());
  FOR_EACH_REF(at, placements) {
    block_add(at->block, folding(COMBINE_MIN, measure->least, at->low));
    block_add(at->block, folding(COMBINE_MAX, measure->end, at->high));
    if (measure->sure_end && at->is_exact)
      block_add(at->block, folding(COMBINE_MAX, measure->sure_end, at->high));
    sweep_add_excerpt(draft, sweep, at->excerpt, true);
  }
}

// All from the base up to a byte that is really touched belongs to one object.
static const Expr *lies_in_object(Draft *draft, Measure measure) {
  Term *sure_end = term_variable(draft->scene.terms, measure.sure_end);
  if (measure.group->end)
    sure_end = term_binary(TERM_MAX, sure_end, measure.group->end);
  return host_test(draft,
                   term_and(term_compare(OP_GREATER_EQUAL, term_variable(draft->scene.terms, measure.least),
                                         draft_constant(draft, 0)),
                            term_compare(OP_LESS_EQUAL, term_variable(draft->scene.terms, measure.end), sure_end)));
}

static void adopt_measure(Draft *draft, Measure measure, const Expr *is_needed) {
  Group *group = measure.group;
  Footprint *footprint = group->footprint, rough = *footprint;
  footprint->is_tight_if = measure.sure_end ? lies_in_object(draft, measure) : NULL;
  Term *least = term_variable(draft->scene.terms, measure.least), *end = term_variable(draft->scene.terms, measure.end);
  set_span(draft, group, group->least ? term_binary(TERM_MIN, least, group->least) : least,
           group->end ? term_binary(TERM_MAX, end, group->end) : end);
  if (is_needed) {
    block_add(host_code(draft), stmt_if(is_needed,
                                        BLOCK(stmt_set(rough.low, expr_var(footprint->low)),
                                              stmt_set(rough.high, expr_var(footprint->high))),
                                        NULL));
    *footprint = rough;
  }
  footprint->is_tight = draft_is_for_gpu(draft) && measure.is_exact;
  group->is_rough = false;
  group->unbounded.count = 0;
}

void add_measuring_sweep(Draft *draft, Groups groups, const Expr *is_needed) {
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  LIST(Measure) measures = {0};
  FOR_EACH(group, groups)
    PUSH(measures, measure_new(sweep, group));
  FOR_EACH_REF(measure, measures)
    add_measure(draft, sweep, measure);
  FOR_EACH(footprint, sweep->footprints)
    sweep->reads_unbounded |= !footprint->low || !footprint->is_tight;
  advance_scans(draft, sweep);
  if (is_needed && !sweep->prefixes.count)
    sweep->trips = expr_select(is_needed, sweep->trips, expr_long(0));
  finish_sweep(draft, sweep);
  FOR_EACH_REF(measure, measures)
    adopt_measure(draft, *measure, is_needed);
}

// ---- Touching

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
  const Expr *owner = footprint->writes ? add(expr_var(draft->trips), expr_long(touching->count)) : expr_long(-1);
  block_add(touching->sweep->body,
            stmt_if(is_first_iteration(draft),
                    touch(touching, owner, expr_var(footprint->low), expr_var(footprint->high), footprint->writes),
                    NULL));
}

// Updates of one array do not conflict with each other.
static const Expr *updates_owner(const Draft *draft, const Group *group) {
  int position = list_find((const void *)draft->groups.items, draft->groups.count, group);
  return add(expr_var(draft->trips), expr_long(INT32_MAX + (long)position));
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
  const Expr *owner = group->array ? updates_owner(draft, group) : is_common ? expr_long(-1) : expr_var(draft->index);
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

bool add_touching_sweep(Draft *draft) {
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
