#include "analysis/carried.h"

#include "analysis/affine.h"
#include "ir/library.h"

// The terms that depend on what one variable held when the iteration started.
typedef struct Taint {
  const Facts *facts;
  const LoopFacts *loop;
  Term *source;
  const Context *phase; // the iterations in question, if not all
  Map known;
} Taint;

// Takes the arm of each choice that the phase decides.
static Term *in_phase(const Taint *taint, Term *term) {
  while (taint->phase && term->kind == TERM_SELECT && term_is_affine(term_operand(term, 0))) {
    bool holds = affine_implies(taint->facts->scene, taint->phase, term_operand(term, 0));
    if (!holds && !affine_implies(taint->facts->scene, taint->phase, term_not(term_operand(term, 0))))
      break;
    term = term_operand(term, holds ? 1 : 2);
  }
  return term;
}

// A load may give what the iteration has stored, and so depends on whether, where and what it stored.
static void add_stores(const Taint *taint, const Load *load, Terms *inputs) {
  FOR_EACH(store, taint->facts->accesses) {
    if (!store->is_write || !reaches_may_clobber(taint->facts->scene, store->reach, load->reach))
      continue;
    PUSH(*inputs, store->value);
    PUSH(*inputs, store->address);
    for (const Context *context = store->context; context; context = context->parent) {
      if (context->condition)
        PUSH(*inputs, context->condition);
      else if (context->loop->depth > taint->loop->depth)
        FOR_EACH(control, context->loop->control)
          PUSH(*inputs, control);
    }
  }
}

static bool reaches_source(Taint *taint, Term *term, Map *visited) {
  term = in_phase(taint, term);
  if (term == taint->source || term->depth < taint->loop->depth || map_get(visited, term))
    return term == taint->source;
  const bool *known = map_get(&taint->known, term);
  if (known)
    return *known;
  map_put(visited, term, term);
  Terms inputs = LIST_COPY(term->operands);
  bool is_inner =
      (term->kind == TERM_INCOMING || term->kind == TERM_OUTGOING) && term->loop->depth > taint->loop->depth;
  if (is_inner && term->kind == TERM_INCOMING) {
    PUSH(inputs, term->first);
    PUSH(inputs, term->next);
  }
  if (term->kind == TERM_LOAD && term->value > 0)
    add_stores(taint, term->load, &inputs);
  if (is_inner)
    FOR_EACH(control, term->loop->control)
      PUSH(inputs, control);
  FOR_EACH(input, inputs)
    if (reaches_source(taint, input, visited))
      return true;
  return false;
}

static bool is_tainted(Taint *taint, Term *term) {
  static const bool answers[] = {false, true};
  bool answer = reaches_source(taint, term, &(Map){0});
  map_put(&taint->known, term, &answers[answer]);
  return answer;
}

static bool context_is_tainted(Taint *taint, const Context *context) {
  for (; context && context != taint->loop->outside; context = context->parent)
    if (context->condition && is_tainted(taint, context->condition))
      return true;
  return false;
}

// Matches the value at the end of an iteration against "the incoming value, combined with others by `fold`".
typedef struct Match {
  Taint *taint;
  const Type *type;
  Fold fold;
  bool keeps_ties, has_rule, loses_place;
  bool needs_truth, leaves_truth; // `!x` flips a bit only if x is 0 or 1
  int comparisons;                // in an iteration; more than one if they are in a loop
  Map matched;                    // inner loops are assumed to match while that is being shown
} Match;

static bool folds(Match *match, Term *term);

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

static bool inner_loop_is_clean(Taint *taint, const LoopFacts *inner) {
  FOR_EACH(control, inner->control)
    if (is_tainted(taint, control))
      return false;
  return inner->depth > taint->loop->depth;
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

static bool folds(Match *match, Term *term) {
  term = in_phase(match->taint, term);
  if (term == match->taint->source || map_get(&match->matched, term))
    return true;
  if (!is_tainted(match->taint, term))
    return false;
  map_put(&match->matched, term, term);
  return folds_by_kind(match, term); // a failure ends the whole match, so the entry needs no undoing
}

// Whether the term is the incoming value or independent of it, as untainted conditions decide.
static bool only_keeps(Taint *taint, Term *term, Map *visited) {
  if (term == taint->source || !is_tainted(taint, term) || map_get(visited, term))
    return true;
  map_put(visited, term, term);
  if (term->kind == TERM_SELECT)
    return !is_tainted(taint, term_operand(term, 0)) && only_keeps(taint, term_operand(term, 1), visited) &&
           only_keeps(taint, term_operand(term, 2), visited);
  if (term->kind == TERM_INCOMING)
    return inner_loop_is_clean(taint, term->loop) && only_keeps(taint, term->first, visited) &&
           only_keeps(taint, term->next, visited);
  return term->kind == TERM_OUTGOING && inner_loop_is_clean(taint, term->loop) &&
         only_keeps(taint, term_operand(term, 0), visited);
}

static bool is_in(const Context *context, const LoopFacts *loop) { return context_is_in_loop(context, loop); }

static bool has_tainted_assignment(const Facts *facts, Taint *taint, const Var *var) {
  FOR_EACH_REF(assignment, facts->assignments)
    if (assignment->var == var && is_in(assignment->context, taint->loop) && is_tainted(taint, assignment->value))
      return true;
  return false;
}

static bool is_only_copied(Taint *taint, const Var *var, Map *visited);

static bool is_copy_or_fresh(Taint *taint, const Expr *expr, Map *visited) {
  Term *value = map_get(&taint->facts->values, expr);
  if (value && !is_tainted(taint, value))
    return true;
  if (expr->kind == EXPR_SELECT)
    return is_copy_or_fresh(taint, operand(expr, 1), visited) && is_copy_or_fresh(taint, operand(expr, 2), visited);
  FOR_EACH_REF(other, taint->loop->carried)
    if (expr_is_var(expr, other->var))
      return other->incoming == taint->source;
  return value && expr->kind == EXPR_VAR && value->kind != TERM_LOAD && is_only_copied(taint, expr->var, visited);
}

// Whether the incoming value comes to `var` only by copies through local variables, which code can keep track of.
static bool is_only_copied(Taint *taint, const Var *var, Map *visited) {
  if (map_get(visited, var))
    return true;
  map_put(visited, var, var);
  FOR_EACH_REF(assignment, taint->facts->assignments)
    if (assignment->var == var && is_in(assignment->context, taint->loop) && is_tainted(taint, assignment->value) &&
        (assignment->stmt->kind == STMT_CALL || !is_copy_or_fresh(taint, assignment->stmt->value, visited)))
      return false;
  return true;
}

static bool may_be_kept(Term *term, const Term *source) {
  if (term->kind == TERM_SELECT)
    return may_be_kept(term_operand(term, 1), source) || may_be_kept(term_operand(term, 2), source);
  return term == source || term->kind == TERM_OUTGOING;
}

static Role role_of(Taint *taint, const Carried *carried) {
  const Type *type = carried->var->type;
  Role role = {.carried = carried, .fold.op = COMBINE_LAST, .may_be_kept = is_tainted(taint, carried->next)};
  if (only_keeps(taint, carried->next, &(Map){0}) && is_only_copied(taint, carried->var, &(Map){0}))
    role.kind = CARRIED_LAST;
  for (Combine op = COMBINE_ADD; op <= COMBINE_MAX && role.kind == CARRIED_CONFLICT; op++) {
    Match match = {.taint = taint, .type = type, .fold.op = op};
    bool suits = type->kind == TYPE_BOOL ? op > COMBINE_OR : type->kind != TYPE_POINTER;
    if (suits && folds(&match, carried->next) && !(match.needs_truth && match.leaves_truth))
      role = (Role){carried,
                    CARRIED_FOLD,
                    match.fold,
                    match.keeps_ties,
                    may_be_kept(carried->next, carried->incoming),
                    .loses_place = match.loses_place,
                    .toggles = match.needs_truth,
                    .is_set_by_copies = match.comparisons == 1 && is_only_copied(taint, carried->var, &(Map){0})};
  }
  return role;
}

static Taint taint_when(const Facts *facts, const Carried *carried, Op op) {
  const LoopFacts *loop = facts->loop;
  Term *condition = term_compare(op, loop->counter, term_constant(facts->scene->terms, 0));
  return (Taint){facts, loop, carried->incoming, MAKE(Context, .parent = loop->inside, .condition = condition), {0}};
}

// `if (i == 0 || x[i] < least)` and `i ? sum + x[i] : x[i]` are folds that the first iteration starts.
static Role role_after_first(const Facts *facts, const Carried *carried, Role otherwise) {
  Taint first = taint_when(facts, carried, OP_EQUAL), later = taint_when(facts, carried, OP_GREATER);
  if (is_tainted(&first, carried->next))
    return otherwise;
  Role role = role_of(&later, carried);
  role.starts_afresh = true;
  return role.kind == CARRIED_FOLD && !role.toggles && role.fold.op != COMBINE_ALL && role.fold.op != COMBINE_ANY
             ? role
             : otherwise;
}

// Matches a payload's value against its leader's: the same choices must lead to a new value in both or in neither.
typedef struct Escort {
  Taint *leader, *payload;
  Map paired;
} Escort;

static bool escorts(Escort *escort, Term *best, Term *payload) {
  if (best == escort->leader->source || payload == escort->payload->source)
    return best == escort->leader->source && payload == escort->payload->source;
  if (!is_tainted(escort->leader, best))
    return !is_tainted(escort->leader, payload) && !is_tainted(escort->payload, payload);
  if (map_get(&escort->paired, best))
    return map_get(&escort->paired, best) == payload;
  map_put(&escort->paired, best, payload);
  if (best->kind != payload->kind || best->loop != payload->loop)
    return false;
  if (best->kind == TERM_SELECT)
    return term_operand(best, 0) == term_operand(payload, 0) &&
           escorts(escort, term_operand(best, 1), term_operand(payload, 1)) &&
           escorts(escort, term_operand(best, 2), term_operand(payload, 2));
  if (best->kind == TERM_INCOMING)
    return escorts(escort, best->first, payload->first) && escorts(escort, best->next, payload->next);
  return best->kind == TERM_OUTGOING && escorts(escort, term_operand(best, 0), term_operand(payload, 0));
}

static bool is_extreme(const Role *role) {
  return role->kind == CARRIED_FOLD && (role->fold.op == COMBINE_MIN || role->fold.op == COMBINE_MAX);
}

static void find_leader(Roles roles, Taint *taints, int position) {
  Role *role = &roles.items[position];
  for (int i = 0; i < roles.count && role->kind == CARRIED_LAST; i++) {
    const Role *leader = &roles.items[i];
    Escort escort = {.leader = &taints[i], .payload = &taints[position]};
    if (is_extreme(leader) && !leader->loses_place && escorts(&escort, leader->carried->next, role->carried->next)) {
      role->kind = CARRIED_PAYLOAD;
      role->leader = leader;
    }
  }
}

// A part's value may pass a test that the running one would fail. Marking `ok && e` asserts that this is harmless.
static bool tolerates_speculation(const Role *role) {
  return role->kind == CARRIED_FOLD && (role->fold.op == COMBINE_ALL || role->fold.op == COMBINE_ANY);
}

static bool is_loaded_anyway(Taint *taint, const Access *load) {
  FOR_EACH(other, taint->facts->accesses)
    if (other->order < load->order && other->address == load->address && other->size == load->size &&
        context_is_within(load->context, context_without_assertions(other->context)) &&
        !context_is_tainted(taint, other->context))
      return true;
  return false;
}

static bool is_observed(const Facts *facts, Roles roles, const Role *role, Taint *taint, Stmts expected) {
  FOR_EACH_REF(other, taint->loop->carried) {
    const Role *others_role = NULL;
    FOR_EACH_REF(candidate, roles)
      others_role = candidate->carried == other ? candidate : others_role;
    if (other != role->carried && !(others_role && others_role->leader == role) && is_tainted(taint, other->next))
      return true;
  }
  FOR_EACH_REF(observation, facts->observations) {
    bool is_pure_call = observation->stmt->kind == STMT_CALL && observation->stmt->target;
    bool may_run_early = tolerates_speculation(role) && (observation->is_division || is_pure_call);
    if (is_in(observation->context, taint->loop) && !CONTAINS(expected, observation->stmt) &&
        (is_tainted(taint, observation->value) || (!may_run_early && context_is_tainted(taint, observation->context))))
      return true;
  }
  FOR_EACH(access, facts->accesses) {
    bool may_run_early = !access->is_write && (tolerates_speculation(role) || access->reach.ownership == MEMORY_OWN ||
                                               term_is_predictable(access->address));
    if (is_in(access->context, taint->loop) &&
        (is_tainted(taint, access->address) || (!may_run_early && context_is_tainted(taint, access->context) &&
                                                (access->is_write || !is_loaded_anyway(taint, access)))))
      return true;
  }
  FOR_EACH(inner, facts->inner_loops)
    if (is_in(inner->outside, taint->loop) && !inner_loop_is_clean(taint, inner))
      return true;
  FOR_EACH(control, taint->loop->control)
    if (is_tainted(taint, control))
      return true;
  return false;
}

bool folds_into_memory(const Facts *facts, Term *loaded, Accesses stores, Accesses accesses, Combine op) {
  static const bool no = false;
  Taint taint = {.facts = facts, .loop = facts->loop, .source = loaded};
  FOR_EACH(other, accesses)
    if (!other->is_write)
      map_put(&taint.known, other->value, &no);
  Stmts statements = {0};
  FOR_EACH(store, stores) {
    Match match = {.taint = &taint, .type = store->expr->type, .fold.op = op};
    if (!folds(&match, store->value) || match.needs_truth)
      return false;
    PUSH(statements, store->stmt);
  }
  return !is_observed(facts, (Roles){0}, &(Role){0}, &taint, statements);
}

bool term_is_carried(const Facts *facts, Term *term) {
  FOR_EACH_REF(carried, facts->loop->carried)
    if (carried->incoming &&
        is_tainted(&(Taint){.facts = facts, .loop = facts->loop, .source = carried->incoming}, term))
      return true;
  return false;
}

Roles classify_carried(const Facts *facts, const LoopFacts *loop) {
  Roles roles = {0};
  Taint *taints = NEW_ARRAY(Taint, loop->carried.count);
  FOR_EACH_REF(carried, loop->carried)
    if (carried->incoming) {
      taints[roles.count] = (Taint){.facts = facts, .loop = loop, .source = carried->incoming};
      Role role = role_of(&taints[roles.count], carried);
      if (role.toggles && loop->depth > 1)
        role.kind = CARRIED_CONFLICT;
      PUSH(roles, role.kind == CARRIED_CONFLICT && loop->depth == 1 ? role_after_first(facts, carried, role) : role);
    }
  for (int i = 0; i < roles.count; i++)
    find_leader(roles, taints, i);
  for (int i = 0; i < roles.count; i++) {
    Role *role = &roles.items[i];
    role->is_observed = is_observed(facts, roles, role, &taints[i], (Stmts){0});
    role->is_set_directly = !has_tainted_assignment(facts, &taints[i], role->carried->var);
  }
  FOR_EACH_REF(role, roles)
    if (role->leader && role->is_observed)
      roles.items[role->leader - roles.items].is_observed = true;
  return roles;
}
