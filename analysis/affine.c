#include "analysis/affine.h"

#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

#include "analysis/affine_state.h"

enum {
  OPERATIONS_PER_QUERY = 400000,
  EFFORT_PER_LOOP = 40000,
  EFFORT_OF_FAILURE = 5000,
  MOST_PIECES = 24,
  MARKER_DEPTH = -1
};

Affine *affine_of(Scene *scene) {
  if (!scene->affine) {
    scene->affine = MAKE(Affine, .context = isl_ctx_alloc());
    isl_options_set_on_error(scene->affine->context, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(scene->affine->context, OPERATIONS_PER_QUERY);
  }
  return scene->affine;
}

void affine_release(Scene *scene) {
  Affine *affine = affine_of(scene);
  FOR_EACH_REF(value, affine->kept_values)
    isl_pw_aff_free(*value);
  FOR_EACH_REF(set, affine->kept_sets)
    isl_set_free(*set);
  isl_ctx_free(affine->context);
  scene->affine = NULL;
}

Term *affine_marker(Scene *scene, int number) {
  return term_intern(scene->terms, (Term){.kind = TERM_UNKNOWN, .value = -1 - number, .depth = MARKER_DEPTH});
}

static __isl_give isl_set *universe(Scene *scene) {
  return isl_set_universe(isl_space_params_alloc(affine_of(scene)->context, 0));
}

static __isl_give isl_val *number(Scene *scene, Wide value) {
  unsigned __int128 magnitude = value < 0 ? -(unsigned __int128)value : (unsigned __int128)value;
  uint64_t chunks[] = {(uint64_t)magnitude, (uint64_t)(magnitude >> 64)};
  isl_val *result = isl_val_int_from_chunks(affine_of(scene)->context, 2, sizeof chunks[0], chunks);
  return value < 0 ? isl_val_neg(result) : result;
}

static __isl_give isl_pw_aff *constant(Scene *scene, Wide value) {
  return isl_pw_aff_val_on_domain(universe(scene), number(scene, value));
}

static __isl_give isl_id *atom_id(isl_ctx *context, Term *term) {
  return isl_id_alloc(context, format("t%d", term->id), term);
}

static __isl_give isl_pw_aff *atom(Scene *scene, Term *term) {
  if (term->load)
    term->load->is_relied_on = true;
  return isl_pw_aff_param_on_domain_id(universe(scene), atom_id(affine_of(scene)->context, term));
}

static bool compares_integers(const Term *term) {
  return term->kind == TERM_COMPARE && term_is_integer(term_operand(term, 0));
}

static bool is_connective(const Term *term) {
  return term->kind == TERM_NOT || term->kind == TERM_AND || term->kind == TERM_OR;
}

// isl would pair each piece of one with each of the other.
static bool have_too_many_pieces(Scene *scene, const Term *term) {
  isl_pw_aff *a = affine_value(scene, term_operand(term, 0)), *b = affine_value(scene, term_operand(term, 1));
  int pairs = isl_pw_aff_n_piece(a) * isl_pw_aff_n_piece(b);
  isl_pw_aff_free(a);
  isl_pw_aff_free(b);
  return pairs > MOST_PIECES;
}

static __isl_give isl_pw_aff *convert_binary(Scene *scene, Term *term) {
  Term *right = term_operand(term, 1);
  bool scales = term->kind >= TERM_MULTIPLY && term->kind <= TERM_FLOOR_DIVIDE;
  if (scales && (right->kind != TERM_CONSTANT || (term->kind != TERM_MULTIPLY && right->value <= 0) ||
                 right->value > INT32_MAX || right->value < INT32_MIN))
    return NULL;
  if (have_too_many_pieces(scene, term))
    return NULL;
  isl_pw_aff *a = affine_value(scene, term_operand(term, 0)), *b = affine_value(scene, right);
  switch (term->kind) {
  case TERM_ADD: return isl_pw_aff_add(a, b);
  case TERM_MULTIPLY: return isl_pw_aff_mul(a, b);
  case TERM_DIVIDE: return isl_pw_aff_tdiv_q(a, b);
  case TERM_REMAINDER: return isl_pw_aff_tdiv_r(a, b);
  case TERM_FLOOR_DIVIDE: return isl_pw_aff_floor(isl_pw_aff_div(a, b));
  case TERM_MIN: return isl_pw_aff_min(a, b);
  default: return isl_pw_aff_max(a, b);
  }
}

static __isl_give isl_pw_aff *convert(Scene *scene, Term *term) {
  if (term->kind == TERM_CONSTANT)
    return constant(scene, term->value);
  if (term->is_disguise)
    return affine_value(scene, term_operand(term, 0));
  if (term->kind >= TERM_ADD && term->kind <= TERM_MAX)
    return convert_binary(scene, term);
  if (compares_integers(term) || is_connective(term))
    return isl_set_indicator_function(affine_truth(scene, term));
  if (term->kind != TERM_SELECT)
    return NULL;
  isl_set *test = affine_truth(scene, term_operand(term, 0));
  isl_pw_aff *if_false = isl_pw_aff_subtract_domain(affine_value(scene, term_operand(term, 2)), isl_set_copy(test));
  return isl_pw_aff_union_add(isl_pw_aff_intersect_params(affine_value(scene, term_operand(term, 1)), test), if_false);
}

// The host can compute a fixed choice such as min(a, b, c), and its cases would multiply with all others.
static int most_pieces(const Term *term) {
  bool is_choice = term->kind == TERM_SELECT || term->kind == TERM_MIN || term->kind == TERM_MAX;
  return term->depth == 0 && is_choice ? 2 : MOST_PIECES;
}

isl_pw_aff *affine_value(Scene *scene, Term *term) {
  Affine *affine = affine_of(scene);
  isl_pw_aff *value = map_get(&affine->values, term);
  if (value)
    return isl_pw_aff_copy(value);
  value = convert(scene, term);
  if (!value || isl_pw_aff_n_piece(value) > most_pieces(term)) {
    isl_pw_aff_free(value);
    isl_ctx_reset_operations(affine->context);
    value = atom(scene, term);
  }
  PUSH(affine->kept_values, value);
  map_put(&affine->values, term, value);
  return isl_pw_aff_copy(value);
}

static __isl_give isl_set *comparison(Op op, __isl_take isl_pw_aff *a, __isl_take isl_pw_aff *b) {
  switch (op) {
  case OP_LESS: return isl_pw_aff_lt_set(a, b);
  case OP_LESS_EQUAL: return isl_pw_aff_le_set(a, b);
  case OP_GREATER: return isl_pw_aff_gt_set(a, b);
  case OP_GREATER_EQUAL: return isl_pw_aff_ge_set(a, b);
  case OP_EQUAL: return isl_pw_aff_eq_set(a, b);
  default: return isl_pw_aff_ne_set(a, b);
  }
}

static __isl_give isl_set *convert_truth(Scene *scene, Term *truth) {
  if (compares_integers(truth) && have_too_many_pieces(scene, truth))
    return NULL;
  if (compares_integers(truth))
    return comparison(truth->op, affine_value(scene, term_operand(truth, 0)),
                      affine_value(scene, term_operand(truth, 1)));
  if (!is_connective(truth))
    return isl_pw_aff_gt_set(affine_value(scene, truth), constant(scene, 0));
  isl_set *a = affine_truth(scene, term_operand(truth, 0));
  if (truth->kind == TERM_NOT)
    return isl_set_complement(a);
  return (truth->kind == TERM_AND ? isl_set_intersect : isl_set_union)(a, affine_truth(scene, term_operand(truth, 1)));
}

isl_set *affine_truth(Scene *scene, Term *truth) {
  Affine *affine = affine_of(scene);
  isl_set *set = map_get(&affine->truths, truth);
  if (set)
    return isl_set_copy(set);
  set = isl_set_coalesce(convert_truth(scene, truth));
  if (!set || isl_set_n_basic_set(set) > MOST_PIECES) {
    isl_set_free(set);
    isl_ctx_reset_operations(affine->context);
    set = isl_pw_aff_gt_set(atom(scene, truth), constant(scene, 0));
  }
  PUSH(affine->kept_sets, set);
  map_put(&affine->truths, truth, set);
  return isl_set_copy(set);
}

isl_set *affine_equal(Scene *scene, Term *a, Term *b) {
  return isl_pw_aff_eq_set(affine_value(scene, a), affine_value(scene, b));
}

bool affine_is_exhausted(const Scene *scene) { return scene->affine && scene->affine->effort > EFFORT_PER_LOOP; }

// Effort is counted and not timed, so that the output never depends on the machine.
static bool begin_query(Scene *scene) {
  Affine *affine = affine_of(scene);
  affine->effort += isl_ctx_last_error(affine->context) == isl_error_quota ? EFFORT_OF_FAILURE : 1;
  isl_ctx_reset_error(affine->context);
  isl_ctx_reset_operations(affine->context);
  return !affine_is_exhausted(scene);
}

isl_set *affine_domain(Scene *scene, const Context *context, const Context *since, bool *is_complete) {
  if (context == since || !context) {
    return begin_query(scene) ? universe(scene) : NULL;
  }
  isl_set *outer = affine_domain(scene, context->parent, since, is_complete);
  if (!outer)
    return NULL;
  affine_of(scene)->effort++;
  if (context->loop) {
    if (is_complete && !loop_is_exact(context->loop))
      *is_complete = false;
    Term *counter = context->loop->counter; // a loop that is only being probed has none yet
    return counter ? isl_set_intersect(outer, isl_pw_aff_nonneg_set(affine_value(scene, counter))) : outer;
  }
  if (context->is_assertion && is_complete)
    return outer;
  isl_set *both = isl_set_intersect(isl_set_copy(outer), affine_truth(scene, context->condition));
  bool is_small = both && isl_set_n_basic_set(both) <= MOST_PIECES;
  if (!is_small && is_complete)
    *is_complete = false;
  isl_set_free(is_small ? outer : both);
  return is_small ? both : outer;
}

Terms affine_atoms(isl_set *set) {
  Terms atoms = {0};
  for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) {
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)i);
    if (id && isl_set_involves_dims(set, isl_dim_param, (unsigned)i, 1) != isl_bool_false)
      PUSH(atoms, isl_id_get_user(id));
    isl_id_free(id);
  }
  return atoms;
}

bool affine_has_unknowns(isl_set *set, int depth) {
  FOR_EACH(term, affine_atoms(set))
    if (term->depth >= depth && term->kind != TERM_COUNTER)
      return true;
  return set == NULL;
}

static __isl_give isl_set *forget_where(__isl_take isl_set *set, int least_depth, int most_depth) {
  for (int i = isl_set_dim(set, isl_dim_param); i-- > 0 && set;) {
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)i);
    const Term *term = isl_id_get_user(id);
    isl_id_free(id);
    if (term && term->depth >= least_depth && term->depth <= most_depth)
      set = isl_set_project_out(set, isl_dim_param, (unsigned)i, 1);
  }
  return set;
}

isl_set *affine_forget(isl_set *set, int depth) { return forget_where(set, depth, INT32_MAX); }
isl_set *affine_forget_markers(isl_set *set) { return forget_where(set, MARKER_DEPTH, MARKER_DEPTH); }

isl_set *affine_forget_atom(isl_set *set, Term *term) {
  return set ? isl_set_project_out_param_id(set, atom_id(isl_set_get_ctx(set), term)) : NULL;
}

bool affine_is_empty(isl_set *set) {
  bool is_empty = isl_set_is_empty(set) == isl_bool_true;
  isl_set_free(set);
  return is_empty;
}

bool affine_is_subset(isl_set *part, isl_set *whole) { return affine_is_empty(isl_set_subtract(part, whole)); }

bool affine_implies(Scene *scene, const Context *context, Term *truth) {
  if (truth->kind == TERM_CONSTANT)
    return truth->value;
  isl_set *domain = affine_domain(scene, context, NULL, NULL);
  isl_set *exceptions = isl_set_subtract(domain, affine_truth(scene, truth));
  return affine_is_empty(affine_with_ranges_up_to(scene, exceptions, UINT64_MAX));
}
