#include "analysis/carried.h"

#include "analysis/folds.h"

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

static bool has_tainted_assignment(const Facts *facts, Taint *taint, const Var *var) {
  FOR_EACH_REF(assignment, facts->assignments)
    if (assignment->var == var && context_is_in_loop(assignment->context, taint->loop) &&
        is_tainted(taint, assignment->value))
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
    if (assignment->var == var && context_is_in_loop(assignment->context, taint->loop) &&
        is_tainted(taint, assignment->value) &&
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

bool role_is_extreme(const Role *role) {
  return role->kind == CARRIED_FOLD && (role->fold.op == COMBINE_MIN || role->fold.op == COMBINE_MAX);
}

bool role_is_logical(const Role *role) {
  return role->kind == CARRIED_FOLD && (role->fold.op == COMBINE_ALL || role->fold.op == COMBINE_ANY);
}

static void find_leader(Roles roles, Taint *taints, int position) {
  Role *role = &roles.items[position];
  for (int i = 0; i < roles.count && role->kind == CARRIED_LAST; i++) {
    const Role *leader = &roles.items[i];
    Escort escort = {.leader = &taints[i], .payload = &taints[position]};
    if (role_is_extreme(leader) && !leader->loses_place &&
        escorts(&escort, leader->carried->next, role->carried->next)) {
      role->kind = CARRIED_PAYLOAD;
      role->leader = leader;
    }
  }
}

// A part's value may pass a test that the running one would fail. Marking `ok && e` asserts that this is harmless.
static bool tolerates_speculation(const Role *role) { return role_is_logical(role); }

static bool is_loaded_anyway(Taint *taint, const Access *load) {
  FOR_EACH(other, taint->facts->accesses)
    if (other->order < load->order && other->address == load->address && other->size == load->size &&
        context_is_within(load->context, context_without_assertions(other->context)) &&
        !context_is_tainted(taint, other->context))
      return true;
  return false;
}

// Loads, divisions, calls and loops that the running value may be keeping from a trap or from running forever.
static Stmts shielded_statements(const Facts *facts, const Role *role, Taint *taint) {
  Stmts shielded = {0};
  if (tolerates_speculation(role))
    return shielded;
  FOR_EACH_REF(observation, facts->observations)
    if ((observation->is_division || (observation->stmt->kind == STMT_CALL && observation->stmt->target)) &&
        context_is_in_loop(observation->context, taint->loop) && context_is_tainted(taint, observation->context))
      PUSH(shielded, observation->stmt);
  FOR_EACH(access, facts->accesses)
    if (!access->is_write && access->reach.ownership != MEMORY_OWN && !term_is_predictable(access->address) &&
        context_is_in_loop(access->context, taint->loop) && context_is_tainted(taint, access->context) &&
        !is_loaded_anyway(taint, access))
      PUSH(shielded, access->stmt);
  FOR_EACH(inner, facts->inner_loops)
    if (!inner->trips && context_is_in_loop(inner->outside, taint->loop) && context_is_tainted(taint, inner->outside))
      PUSH(shielded, inner->stmt);
  return shielded;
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
    bool is_pure = observation->is_division || (observation->stmt->kind == STMT_CALL && observation->stmt->target);
    if (context_is_in_loop(observation->context, taint->loop) && !CONTAINS(expected, observation->stmt) &&
        (is_tainted(taint, observation->value) || (!is_pure && context_is_tainted(taint, observation->context))))
      return true;
  }
  FOR_EACH(access, facts->accesses)
    if (context_is_in_loop(access->context, taint->loop) &&
        (is_tainted(taint, access->address) || (access->is_write && context_is_tainted(taint, access->context))))
      return true;
  FOR_EACH(inner, facts->inner_loops)
    if (context_is_in_loop(inner->outside, taint->loop) && !inner_loop_is_clean(taint, inner))
      return true;
  FOR_EACH(control, taint->loop->control)
    if (is_tainted(taint, control))
      return true;
  return role->shielded.count > 0;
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
  Role role = {0};
  role.shielded = shielded_statements(facts, &role, &taint);
  return !is_observed(facts, (Roles){0}, &role, &taint, statements);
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
    role->shielded = shielded_statements(facts, role, &taints[i]);
    role->is_observed = is_observed(facts, roles, role, &taints[i], (Stmts){0});
    role->is_set_directly = !has_tainted_assignment(facts, &taints[i], role->carried->var);
  }
  FOR_EACH_REF(role, roles)
    if (role->leader && role->is_observed)
      roles.items[role->leader - roles.items].is_observed = true;
  return roles;
}
