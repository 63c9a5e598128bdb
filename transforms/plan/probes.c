#include "transforms/plan/probes.h"

#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/enclosure.h"
#include "transforms/plan/totals.h"

// In bytes. With a longer stride, other iterations' elements probably lie in between.
enum { LONGEST_DENSE_STRIDE = 256 };

// ---- An access as code

const Expr *access_pointer(const Access *access) {
  const Expr *expr = access->expr;
  if (access->is_argument)
    return access->displacement ? expr_offset(expr, access->displacement) : expr;
  if (expr->kind == EXPR_FIELD && expr->field->is_bit_field)
    return expr_offset(expr_cast(type_bytes(), expr_address(operand(expr, 0))), expr_long(expr->field->offset));
  return expr_address(expr);
}

const Expr *access_bytes(const Access *access) {
  return access->size->kind == TERM_CONSTANT ? expr_long((int64_t)access->size->value) : access->bytes;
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

const Expr *bytes_from(const Expr *pointer, Var *base) {
  const Expr *place = pointer->kind == EXPR_ADDRESS ? operand(pointer, 0) : NULL;
  if (place && place->kind == EXPR_INDEX && expr_is_var(operand(place, 0), base))
    return expr_binary(OP_MULTIPLY, expr_cast(type_long(), operand(place, 1)), expr_long(place->type->size));
  return expr_binary(OP_DISTANCE, expr_cast(type_bytes(), pointer), expr_cast(type_bytes(), expr_var(base)));
}

// ---- Probes

static bool implies_the_same(const Access *access, const Access *other) {
  return access->address == other->address && access->size == other->size &&
         access->is_presumed_intact == other->is_presumed_intact &&
         context_is_within(access->context, context_without_assertions(other->context));
}

Probes probes_for(Accesses accesses) {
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

bool is_steady_in(const Access *access, const LoopFacts *loop) {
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

Placement place_probe(Draft *draft, Access *access, Var *base) {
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

const Slice *probing_slice(Draft *draft, Access *access) {
  const Slice *exact = excerpt_locating(draft, access)->slice;
  const Enclosure *enclosure = exact->failure ? enclosure_of(draft, access) : NULL;
  return enclosure ? excerpt_enclosing(draft, enclosure, stmt_block())->slice : exact;
}

Stmt *folding(Combine op, Var *var, const Expr *value) {
  return stmt_set(var, fold_apply((Fold){.op = op}, expr_var(var), value));
}
