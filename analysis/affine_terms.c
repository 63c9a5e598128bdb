// analysis/affine_terms.c: isl's answers as terms that the host can compute; see analysis/affine.h.
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

#include "analysis/affine_state.h"
#include "analysis/polynomial.h"

static Term *integer_term(Scene *scene, __isl_take isl_val *value) {
  uint64_t chunks[2] = {0};
  isl_size count = isl_val_n_abs_num_chunks(value, sizeof chunks[0]);
  bool fits = count >= 0 && count <= 2 && isl_val_get_abs_num_chunks(value, sizeof chunks[0], chunks) == isl_stat_ok &&
              chunks[1] <= UINT16_MAX;
  Wide magnitude = (Wide)(chunks[1] & UINT16_MAX) << 64 | chunks[0];
  Term *term =
      fits ? term_constant(scene->terms, isl_val_is_neg(value) == isl_bool_true ? -magnitude : magnitude) : NULL;
  isl_val_free(value);
  return term;
}

static Term *apply(enum isl_ast_expr_op_type op, Term *a, Term *b) {
  switch (op) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then: return term_and(a, b);
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: return term_or(a, b);
  case isl_ast_expr_op_max: return term_binary(TERM_MAX, a, b);
  case isl_ast_expr_op_min: return term_binary(TERM_MIN, a, b);
  case isl_ast_expr_op_add: return term_normalized(term_add(a, b));
  case isl_ast_expr_op_sub: return term_difference(a, b);
  case isl_ast_expr_op_mul: return term_multiply(a, b);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q: return term_binary(TERM_FLOOR_DIVIDE, a, b);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r: return term_binary(TERM_REMAINDER, a, b);
  case isl_ast_expr_op_eq: return term_compare(OP_EQUAL, a, b);
  case isl_ast_expr_op_le: return term_compare(OP_LESS_EQUAL, a, b);
  case isl_ast_expr_op_lt: return term_compare(OP_LESS, a, b);
  case isl_ast_expr_op_ge: return term_compare(OP_GREATER_EQUAL, a, b);
  case isl_ast_expr_op_gt: return term_compare(OP_GREATER, a, b);
  default: return NULL;
  }
}

static Term *term_of(Scene *scene, __isl_take isl_ast_expr *expr);

static Term *operation_term(Scene *scene, __isl_keep isl_ast_expr *expr) {
  Terms operands = {0};
  for (int i = 0; i < isl_ast_expr_op_get_n_arg(expr); i++) {
    PUSH(operands, term_of(scene, isl_ast_expr_op_get_arg(expr, i)));
    if (!LAST(operands))
      return NULL;
  }
  enum isl_ast_expr_op_type op = isl_ast_expr_op_get_type(expr);
  if (operands.count == 1)
    return op == isl_ast_expr_op_minus ? term_times(operands.items[0], -1) : NULL;
  if (operands.count == 3 && (op == isl_ast_expr_op_cond || op == isl_ast_expr_op_select))
    return term_select(operands.items[0], operands.items[1], operands.items[2]);
  Term *result = operands.count ? operands.items[0] : NULL;
  for (int i = 1; i < operands.count && result; i++)
    result = apply(op, result, operands.items[i]);
  return result;
}

static Term *term_of(Scene *scene, isl_ast_expr *expr) {
  Term *term = NULL;
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expr);
  if (type == isl_ast_expr_id) {
    isl_id *id = isl_ast_expr_get_id(expr);
    term = isl_id_get_user(id);
    isl_id_free(id);
  } else if (type == isl_ast_expr_int) {
    term = integer_term(scene, isl_ast_expr_get_val(expr));
  } else if (type == isl_ast_expr_op) {
    term = operation_term(scene, expr);
  }
  isl_ast_expr_free(expr);
  return term;
}

Term *affine_test(Scene *scene, isl_set *set, isl_set *given) {
  given = isl_set_align_params(given, isl_set_get_space(set));
  set = isl_set_coalesce(isl_set_gist(isl_set_align_params(set, isl_set_get_space(given)), isl_set_copy(given)));
  isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(given)));
  Term *test = term_of(scene, isl_ast_build_expr_from_set(build, set));
  isl_ast_build_free(build);
  isl_set_free(given);
  return test;
}

static Term *extreme_term(Scene *scene, __isl_keep isl_set *values, bool greatest) {
  isl_pw_aff *extreme = isl_pw_aff_coalesce((greatest ? isl_set_dim_max : isl_set_dim_min)(isl_set_copy(values), 0));
  isl_ast_build *build = isl_ast_build_from_context(isl_pw_aff_domain(isl_pw_aff_copy(extreme)));
  Term *term = term_of(scene, isl_ast_build_expr_from_pw_aff(build, extreme));
  isl_ast_build_free(build);
  return term;
}

static __isl_give isl_set *when_reached(Scene *scene, const Context *context) {
  return affine_forget(affine_with_ranges(scene, affine_domain(scene, context, NULL, NULL)), 1);
}

static const Bounds *find_bounds(const Facts *facts, Term *value, const Context *context) {
  Scene *scene = facts->scene;
  isl_set *given = when_reached(scene, facts->loop->inside);
  Bounds bounds = {value, value, affine_test(scene, when_reached(scene, context), given)};
  if (value->depth > 0 && bounds.is_reached && !term_is(bounds.is_reached, 0)) {
    Term *marker = affine_marker(scene, 0);
    isl_set *values = isl_set_intersect(affine_domain(scene, context, NULL, NULL), affine_equal(scene, marker, value));
    values = isl_set_from_params(affine_forget(affine_with_ranges(scene, values), 1));
    int position = isl_set_find_dim_by_name(values, isl_dim_param, format("t%d", marker->id));
    values = isl_set_coalesce(isl_set_move_dims(values, isl_dim_set, 0, isl_dim_param, (unsigned)position, 1));
    bool is_bounded = isl_set_is_bounded(values) == isl_bool_true;
    bounds.least = is_bounded ? extreme_term(scene, values, false) : NULL;
    bounds.greatest = is_bounded ? extreme_term(scene, values, true) : NULL;
    isl_set_free(values);
  } else if (value->depth > 0) {
    bounds.least = bounds.greatest = term_constant(scene->terms, 0);
  }
  return bounds.least && bounds.greatest && bounds.is_reached ? arena_copy(&bounds, sizeof bounds) : NULL;
}

const Bounds *affine_bounds(const Facts *facts, Term *value, const Context *context) {
  Affine *affine = affine_of(facts->scene);
  KnownBoundsList *known = map_get(&affine->bounds, value);
  if (!known)
    map_put(&affine->bounds, value, known = NEW(KnownBoundsList));
  FOR_EACH_REF(entry, *known)
    if (entry->context == context)
      return entry->bounds;
  PUSH(*known, (KnownBounds){context, find_bounds(facts, value, context)});
  return LAST(*known).bounds;
}

// Assertions that the host can test count as conditions, and the others are taken to hold.
static __isl_give isl_set *surely_reached(Scene *scene, const Context *context) {
  isl_set *set = affine_domain(scene, NULL, NULL, NULL);
  for (; context; context = context->parent) {
    if (context->loop) {
      Term *zero = term_constant(scene->terms, 0), *counter = context->loop->counter;
      Term *not_negative = term_intern(
          scene->terms, (Term){.kind = TERM_COMPARE, .op = OP_GREATER_EQUAL, .operands = TERMS(counter, zero)});
      set = isl_set_intersect(set, loop_is_exact(context->loop) ? affine_truth(scene, not_negative)
                                                                : affine_equal(scene, counter, zero));
    } else if (!context->is_assertion || term_is_affine(context->condition)) {
      set = isl_set_intersect(set, affine_truth(scene, context->condition));
    }
  }
  return affine_has_unknowns(set, 1) ? isl_set_free(set) : affine_forget(set, 1);
}

Term *affine_when_reached(Scene *scene, const Context *context, const Context *given) {
  isl_set *surely = surely_reached(scene, context);
  if (!surely || !affine_is_subset(when_reached(scene, context), isl_set_copy(surely))) {
    isl_set_free(surely);
    return NULL;
  }
  return affine_test(scene, surely, when_reached(scene, given));
}
