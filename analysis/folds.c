#include "analysis/folds.h"

#include "ir/library.h"

static bool folds_one_operand(Match *match, const Term *term, bool commutes) {
  Term *a = term_operand(term, 0), *b = term_operand(term, 1);
  if (!is_tainted(match->taint, b))
    return folds(match, a);
  return commutes && !is_tainted(match->taint, a) && folds(match, b);
}

// All steps of a minimum or maximum must treat NaN and ties alike.
static bool follows_rule(Match *match, NanRule nan, bool keeps_ties) {
  bool agrees = !match->has_rule || match->fold.nan == nan;
  match->loses_place |= match->has_rule && match->keeps_ties != keeps_ties;
  match->has_rule = true;
  match->fold.nan = nan;
  match->keeps_ties = keeps_ties;
  return agrees;
}

static bool is_float_cast(const Term *term) {
  return term->kind == TERM_OPERATION && term->shape->kind == EXPR_CAST && type_is_floating(term->type) &&
         term_operand(term, 0)->type && term_operand(term, 0)->type->kind == term->type->kind;
}

static Term *without_float_casts(Term *term) {
  return is_float_cast(term) ? without_float_casts(term_operand(term, 0)) : term;
}

// Rounding never reorders two numbers, so a rounded candidate still gives the right extreme, though not its place.
static bool is_candidate(Match *match, Term *stored, Term *compared) {
  if (stored == compared)
    return true;
  bool is_rounded = is_float_cast(stored) && term_operand(stored, 0) == compared;
  match->loses_place |= is_rounded;
  return is_rounded ||
         (is_float_cast(compared) && term_operand(compared, 0) == stored && compared->type->size > stored->type->size);
}

static bool takes(Match *match, Term *arm, Term *candidate, Term *best) {
  if (arm->kind == TERM_SELECT && is_tainted(match->taint, arm) && !is_tainted(match->taint, term_operand(arm, 0)) &&
      arm != best)
    return takes(match, term_operand(arm, 1), candidate, best) && takes(match, term_operand(arm, 2), candidate, best);
  return without_float_casts(arm) == without_float_casts(best) || is_candidate(match, arm, candidate);
}

static bool selects_extreme(Match *match, const Term *select) {
  Term *test = term_operand(select, 0);
  if (test->kind != TERM_COMPARE || test->op == OP_EQUAL || test->op == OP_NOT_EQUAL)
    return false;
  bool best_is_left = is_tainted(match->taint, term_operand(test, 0));
  Term *best = term_operand(test, !best_is_left), *candidate = term_operand(test, best_is_left);
  bool keeps_if_true = without_float_casts(term_operand(select, 1)) == without_float_casts(best);
  Term *kept = term_operand(select, keeps_if_true ? 1 : 2), *taken = term_operand(select, keeps_if_true ? 2 : 1);
  Op takes_when = best_is_left ? op_mirrored(test->op) : test->op; // candidate op best
  takes_when = keeps_if_true ? op_negated(takes_when) : takes_when;
  bool restarts = keeps_if_true && match->type->kind == TYPE_FLOAT;
  match->comparisons += test->depth > match->taint->loop->depth ? 2 : 1;
  FOR_EACH(part, term_parts(candidate))
    if (part->load)
      part->load->is_relied_on = true;
  return (match->fold.op == COMBINE_MAX) == (takes_when == OP_GREATER || takes_when == OP_GREATER_EQUAL) &&
         !is_tainted(match->taint, candidate) && without_float_casts(kept) == without_float_casts(best) &&
         (restarts ? is_candidate(match, taken, candidate) : takes(match, taken, candidate, best)) &&
         folds(match, best) && folds(match, kept) &&
         follows_rule(match, restarts ? NAN_RESTARTS : NAN_SKIPPED, takes_when == OP_GREATER || takes_when == OP_LESS);
}

// The value whose truth `term` is.
static Term *tested_value(Term *term) {
  return term->kind == TERM_COMPARE && term->op == OP_NOT_EQUAL && term_is(term_operand(term, 1), 0)
             ? term_operand(term, 0)
             : term;
}

static bool is_truth_value(const Term *term) { return term->range.least >= 0 && term->range.greatest <= 1; }

// Where the outcome is still open, a step may leave it so or set it to 0 or 1.
static bool settles_or_keeps(Match *match, Term *arm, const Term *open) {
  if (arm->kind == TERM_SELECT && !is_tainted(match->taint, term_operand(arm, 0)))
    return settles_or_keeps(match, term_operand(arm, 1), open) && settles_or_keeps(match, term_operand(arm, 2), open);
  return arm == open || (is_truth_value(arm) && !is_tainted(match->taint, arm));
}

// `ok && f(x)` as the `if` that a call needs, and `if (ok && bad) ok = 0`.
static bool selects_logically(Match *match, const Term *select) {
  Term *test = term_operand(select, 0), *before = tested_value(test);
  bool is_any = match->fold.op == COMBINE_ANY;
  Term *decided = term_operand(select, is_any ? 1 : 2), *open = term_operand(select, is_any ? 2 : 1);
  return (decided == test || decided == before || term_is(decided, is_any)) && settles_or_keeps(match, open, before) &&
         folds(match, before);
}

static bool folds_select(Match *match, const Term *select) {
  Combine op = match->fold.op;
  if (!is_tainted(match->taint, term_operand(select, 0)))
    return folds(match, term_operand(select, 1)) && folds(match, term_operand(select, 2));
  if (op == COMBINE_ALL || op == COMBINE_ANY)
    return selects_logically(match, select);
  return (op == COMBINE_MIN || op == COMBINE_MAX) && selects_extreme(match, select);
}

static bool is_function(const Term *term, const char *name) {
  const Function *function = term->shape->function;
  return library_role(function) == LIBRARY_MATH &&
         (string_equal(function->name, name) || string_equal(function->name, format("%sf", name)) ||
          string_equal(function->name, format("%sl", name)));
}

static bool folds_operation(Match *match, const Term *term) {
  const Expr *shape = term->shape;
  Combine op = match->fold.op;
  if (shape->kind == EXPR_CAST) {
    bool widens_integer = type_is_integer(match->type) && op <= COMBINE_XOR && term->type->kind == TYPE_INT &&
                          term_is_integer(term_operand(term, 0));
    return (is_float_cast(term) || widens_integer) && term->type->size >= match->type->size &&
           folds(match, term_operand(term, 0));
  }
  if (shape->kind == EXPR_CALL && op == COMBINE_ADD)
    return is_function(term, "fma") && !is_tainted(match->taint, term_operand(term, 0)) &&
           !is_tainted(match->taint, term_operand(term, 1)) && folds(match, term_operand(term, 2));
  if (shape->kind == EXPR_CALL)
    return (op == COMBINE_MIN || op == COMBINE_MAX) && is_function(term, op == COMBINE_MIN ? "fmin" : "fmax") &&
           folds_one_operand(match, term, true) && follows_rule(match, NAN_DROPPED, true);
  if (shape->kind != EXPR_BINARY)
    return shape->kind == EXPR_UNARY && shape->op == OP_NEGATE && op == COMBINE_MULTIPLY &&
           folds(match, term_operand(term, 0));
  bool is_inverse = (op == COMBINE_ADD && shape->op == OP_SUBTRACT) ||
                    (op == COMBINE_MULTIPLY && shape->op == OP_DIVIDE && type_is_floating(term->type));
  static const Op operators[] = {[COMBINE_ADD] = OP_ADD,
                                 [COMBINE_MULTIPLY] = OP_MULTIPLY,
                                 [COMBINE_AND] = OP_AND,
                                 [COMBINE_OR] = OP_OR,
                                 [COMBINE_XOR] = OP_XOR};
  bool is_bit_of_bool = match->type->kind == TYPE_BOOL && shape->op == (op == COMBINE_ALL ? OP_AND : OP_OR) &&
                        (op == COMBINE_ALL || op == COMBINE_ANY);
  match->leaves_truth |= match->type->kind != TYPE_BOOL;
  bool is_same = op <= COMBINE_XOR && shape->op == operators[op];
  return (is_inverse || is_same || is_bit_of_bool) && folds_one_operand(match, term, !is_inverse);
}

static bool folds_by_kind(Match *match, Term *term) {
  Combine op = match->fold.op;
  bool is_logical = op == COMBINE_ALL || op == COMBINE_ANY;
  bool is_bool = match->type->kind == TYPE_BOOL;
  switch (term->kind) {
  case TERM_INCOMING:
    return inner_loop_is_clean(match->taint, term->loop) && folds(match, term->first) && folds(match, term->next);
  case TERM_OUTGOING: return inner_loop_is_clean(match->taint, term->loop) && folds(match, term_operand(term, 0));
  case TERM_SELECT: return folds_select(match, term);
  case TERM_ADD:
    return (op == COMBINE_ADD || (is_bool && op == COMBINE_ANY && term_operand(term, 0)->range.least >= 0 &&
                                  term_operand(term, 1)->range.least >= 0)) &&
           folds_one_operand(match, term, true);
  case TERM_MULTIPLY:
    return (op == COMBINE_MULTIPLY || (is_bool && op == COMBINE_ALL)) && folds_one_operand(match, term, true);
  case TERM_NOT:
    match->needs_truth = true;
    return op == COMBINE_XOR && (!is_bool || is_truth_value(tested_value(term_operand(term, 0)))) &&
           folds(match, tested_value(term_operand(term, 0)));
  case TERM_WRAP:
    return op <= COMBINE_XOR && term->type->size >= match->type->size && folds(match, term_operand(term, 0));
  case TERM_AND:
  case TERM_OR:
    return op == (term->kind == TERM_AND ? COMBINE_ALL : COMBINE_ANY) && folds_one_operand(match, term, true);
  case TERM_COMPARE:
    if (is_bool && op == COMBINE_XOR && tested_value(term) == term)
      return (term->op == OP_NOT_EQUAL || term->op == OP_EQUAL) && is_truth_value(term_operand(term, 0)) &&
             is_truth_value(term_operand(term, 1)) && folds_one_operand(match, term, true);
    return (is_logical || (is_bool && op == COMBINE_XOR)) && tested_value(term) != term &&
           (is_logical || is_truth_value(tested_value(term))) && folds(match, tested_value(term));
  case TERM_OPERATION: return folds_operation(match, term);
  default: return false;
  }
}

bool folds(Match *match, Term *term) {
  term = term_in_phase(match->taint, term);
  if (term == match->taint->source || map_get(&match->matched, term))
    return true;
  if (!is_tainted(match->taint, term))
    return false;
  map_put(&match->matched, term, term);
  return folds_by_kind(match, term); // a failure ends the whole match, so the entry needs no undoing
}
