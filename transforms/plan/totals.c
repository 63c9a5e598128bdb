// transforms/plan/totals.c: a plain fold merges by its operator. Whatever depends on which iteration came first also
// has a *stamp*: the index of the latest iteration to set it.
#include "transforms/plan/totals.h"

#include <math.h>

#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/sweeps.h"

static bool restarts(const Role *role) { return role_is_extreme(role) && role->fold.nan == NAN_RESTARTS; }

static bool is_rounded(const Role *role) {
  return role->kind == CARRIED_FOLD && role->fold.op <= COMBINE_MULTIPLY && type_is_floating(role->carried->var->type);
}

// No later value replaces it then.
static bool may_start_as_nan(const Role *role) {
  return role->starts_afresh && role_is_extreme(role) && role->fold.nan == NAN_SKIPPED &&
         type_is_floating(role->carried->var->type);
}

// Under a scan, each share knows the true leader, so a payload is just a last value.
static bool follows_leader(const Role *role) { return role->kind == CARRIED_PAYLOAD && !role->leader->is_observed; }

bool total_is_scan(const Total *total) { return total->role->is_observed; }
bool total_is_rounded(const Total *total) { return is_rounded(total->role); }

// ---- Merging

static const Expr *compare(Op op, Var *a, Var *b) { return expr_binary(op, expr_var(a), expr_var(b)); }
static const Expr *both(const Expr *a, const Expr *b) { return expr_binary(OP_AND_THEN, a, b); }
static const Expr *either(const Expr *a, const Expr *b) { return expr_binary(OP_OR_ELSE, a, b); }
static const Expr *is_set(Var *stamp) { return expr_binary(OP_GREATER_EQUAL, expr_var(stamp), expr_long(0)); }

// Whether the serial loop would put `later` in place of `earlier`.
static const Expr *replaces(const Role *role, Var *later, Var *earlier) {
  Op beats = role->fold.op == COMBINE_MAX ? OP_GREATER : OP_LESS;
  Op takes = role->keeps_ties ? beats : op_negated(op_mirrored(beats));
  return restarts(role) ? expr_unary(OP_NOT, compare(op_negated(takes), later, earlier))
                        : compare(takes, later, earlier);
}

static Var *twin_of(const Accumulation *accumulation, const Var *state) {
  return accumulation->incoming
      .items[list_find((const void *)accumulation->state.items, accumulation->state.count, state)];
}

static const Expr *incoming_wins(const Total *total) {
  const Accumulation *accumulation = total->accumulation;
  const Role *role = total->role;
  Var *value = accumulation->state.items[0], *other = accumulation->incoming.items[0],
      *other_stamp = twin_of(accumulation, total->stamp);
  if (!role_is_extreme(role))
    return compare(OP_GREATER, other_stamp, total->stamp);
  if (total->restarts)
    return both(is_set(other_stamp),
                either(expr_var(twin_of(accumulation, total->restarts)), replaces(role, other, value)));
  const Expr *is_first_nan = may_start_as_nan(role) ? compare(OP_NOT_EQUAL, other, other) : expr_int(type_int(), 0);
  if (total_is_scan(total))
    return both(is_set(other_stamp), either(replaces(role, other, value), is_first_nan));
  const Expr *is_better = compare(role->fold.op == COMBINE_MAX ? OP_GREATER : OP_LESS, other, value);
  const Expr *wins_tie = both(compare(OP_EQUAL, other, value),
                              compare(role->keeps_ties ? OP_LESS : OP_GREATER, other_stamp, total->stamp));
  return both(is_set(other_stamp),
              either(expr_unary(OP_NOT, is_set(total->stamp)), either(either(is_better, is_first_nan), wins_tie)));
}

static Var *add_state(Accumulation *accumulation, const char *name, const Expr *start) {
  PUSH(accumulation->state, var_new(name, start->type));
  PUSH(accumulation->incoming, var_new(format("other_%s", name), start->type));
  block_add(accumulation->start, stmt_set(LAST(accumulation->state), start));
  return LAST(accumulation->state);
}

static void merge_by_stamps(Total *total) {
  Accumulation *accumulation = total->accumulation;
  const char *name = total->variables.items[0]->name;
  total->stamp = add_state(accumulation, format("%s_stamp", name), expr_long(-1));
  Stmt *takes = stmt_block();
  for (int i = 0; i < accumulation->state.count; i++)
    block_add(takes, stmt_set(accumulation->state.items[i], expr_var(accumulation->incoming.items[i])));
  if (restarts(total->role)) {
    total->restarts = add_state(accumulation, format("%s_restarts", name), expr_zero(type_int()));
    block_add(takes, stmt_set(total->restarts, compare(OP_OR, total->restarts, LAST(accumulation->incoming))));
  }
  accumulation->is_ordered = total->restarts || total_is_scan(total);
  block_add(accumulation->merge, stmt_if(incoming_wins(total), takes, NULL));
}

// Equal zeros differ in sign.
static bool minds_ties(const Draft *draft, const Role *role) {
  return role_is_extreme(role) && role->fold.nan == NAN_SKIPPED && draft->unit->settings.fp == FP_STRICT &&
         type_is_floating(role->carried->var->type);
}

static Total *total_new(const Draft *draft, const Role *role) {
  Var *var = role->carried->var;
  Fold fold = role->kind == CARRIED_FOLD ? role->fold : (Fold){.op = COMBINE_LAST};
  Accumulation *accumulation =
      MAKE(Accumulation, .fold = fold, .subject = var->name, .start = stmt_block(), .merge = stmt_block());
  Total *total = MAKE(Total, .role = role, .accumulation = accumulation);
  PUSH(total->variables, var);
  Var *state = add_state(accumulation, format("%s_part", var->name),
                         restarts(role) ? expr_float(var->type, NAN) : fold_identity(fold, var->type));
  FOR_EACH_REF(other, draft->roles)
    if (follows_leader(other) && other->leader == role) {
      PUSH(total->variables, other->carried->var);
      add_state(accumulation, format("%s_part", other->carried->var->name), expr_zero(other->carried->var->type));
    }
  // A payload is computed only for what beats the first value, as in the serial loop.
  if (total->variables.count > 1 && !restarts(role) && !role->starts_afresh && !map_get(&draft->arrivals, var))
    accumulation->start->statements.items[0]->value = expr_var(var);
  if (fold.op == COMBINE_LAST || total->variables.count > 1 || restarts(role) || minds_ties(draft, role) ||
      may_start_as_nan(role))
    merge_by_stamps(total);
  else
    block_add(accumulation->merge,
              stmt_set(state, fold_apply(fold, expr_var(state), expr_var(accumulation->incoming.items[0]))));
  return total;
}

// ---- Which roles can run

static bool skips_work(const Draft *draft, const Role *role) {
  FOR_EACH_REF(observation, draft->facts->observations)
    if (context_depends_on(observation->context, role->carried->var))
      return true;
  FOR_EACH(access, draft->facts->accesses)
    if (context_depends_on(access->context, role->carried->var))
      return true;
  return false;
}

static bool admit_logical(Draft *draft, const Role *role, const char *name) {
  FOR_EACH(source, draft->sources)
    if (source->marking != LOOP_MARKED && role_is_logical(role) && skips_work(draft, role))
      return draft_refuse(
          draft,
          (Remark){.text = format("once '%s' is settled the loop skips work, which may not be safe to try", name),
                   .advice = "mark it with '#pragma prange' if it is"});
  Term *first = role->carried->first;
  Term *is_truth = term_and(term_compare(OP_GREATER_EQUAL, first, draft_constant(draft, 0)),
                            term_compare(OP_LESS_EQUAL, first, draft_constant(draft, 1)));
  if (!(role->may_be_kept || role->toggles) || term_is(is_truth, 1))
    return true;
  if (map_get(&draft->arrivals, role->carried->var))
    return refuse_late_value(draft, role->carried->var);
  return draft_require(draft, is_truth, format("'%s' starts as 0 or 1", name));
}

static bool admit(Draft *draft, const Role *role) {
  Var *var = role->carried->var;
  const char *name = draft_name(draft, var);
  bool is_passed_on = role->kind == CARRIED_LAST && role->is_observed && !role->may_be_kept && !draft->found;
  if (role->kind == CARRIED_CONFLICT || is_passed_on || (role->starts_afresh && draft->found))
    return refuse_carried(draft, role);
  if (role->starts_afresh && role->is_observed && !CONTAINS(draft->unset, var))
    return draft_refuse(
        draft,
        (Remark){.text = format("the first iteration starts '%s' afresh, and others use its running value", name),
                 .advice = "set it before the loop"});
  if (role->is_observed && map_get(&draft->arrivals, var))
    return refuse_late_value(draft, var);
  if (is_rounded(role) && draft->unit->settings.fp == FP_STRICT)
    return refuse_strict(draft, name);
  if ((restarts(role) || minds_ties(draft, role) || may_start_as_nan(role)) && !role->is_set_directly &&
      !role->is_set_by_copies)
    return draft_refuse(
        draft,
        (Remark){.text = format("what '%s' becomes after a NaN or a tie depends on the order of the iterations", name),
                 .advice = format("write it as 'if (x > %s) %s = x', or with fmax or fmin", name, name)});
  return !(role_is_logical(role) || role->toggles) || admit_logical(draft, role, name);
}

// Two fused loops may reach a cell by different names, so only an order-free fold can be shared.
static bool cells_can_be_shared(Draft *draft) {
  FOR_EACH(cell, draft->cells) {
    bool is_plain = !cell->is_written || !cell->record;
    FOR_EACH(total, draft->totals)
      is_plain |= total->variables.items[0] == cell->var && !total->stamp && !total->role->starts_afresh &&
                  !total_is_scan(total);
    if (!is_plain)
      return draft_refuse(draft, (Remark){.text = format("it may need the final value of '%s'", cell->name)});
  }
  return true;
}

static void explain(Draft *draft, const Role *role) {
  const Var *var = role->carried->var;
  const char *operator_name = combine_name(role->kind == CARRIED_FOLD ? role->fold.op : COMBINE_LAST);
  bool is_private = role->kind == CARRIED_LAST && !role->may_be_kept && !role->is_observed;
  if (var->is_temporary || (draft->found && role->kind == CARRIED_LAST && !role->is_observed))
    return;
  if (follows_leader(role))
    operator_name = role->leader->fold.op == COMBINE_MAX ? "argmax" : "argmin";
  draft_remark(draft, (Remark){.kind = is_private ? REMARK_PRIVATE : REMARK_ACCUMULATION,
                               .subject = draft_name(draft, var),
                               .text = is_private          ? "keeps its last value"
                                       : role->is_observed ? "scan"
                                                           : operator_name});
}

static void explain_privates(Draft *draft) {
  FOR_EACH(var, stmt_free_variables(draft->source->stmt)) {
    bool is_private = type_is_scalar(var->type) && !variable_is_exposed(var) && !var->is_temporary &&
                      stmt_writes(draft->source->stmt->body, var);
    FOR_EACH_REF(carried, draft->facts->loop->carried)
      is_private &= !string_equal(carried->var->name, var->name);
    FOR_EACH(late, draft->late)
      is_private &= !string_equal(late->name, var->name);
    if (is_private)
      draft_remark(draft, (Remark){.kind = REMARK_PRIVATE, .subject = var->name});
  }
}

bool plan_totals(Draft *draft) {
  draft->roles = classify_carried(draft->facts, draft->facts->loop);
  FOR_EACH(var, draft->late)
    if (stmt_mentions(draft->loop, var) && !stmt_writes(draft->loop, var))
      return refuse_late_value(draft, var);
  FOR_EACH_REF(role, draft->roles) {
    if (!admit(draft, role))
      return false;
    if (!follows_leader(role))
      PUSH(draft->totals, total_new(draft, role));
    explain(draft, role);
  }
  explain_privates(draft);
  return !draft_is_fused(draft) || cells_can_be_shared(draft);
}

// ---- In sweeps

void use_states(const Total *total, Map *copies) {
  for (int i = 0; i < total->variables.count; i++)
    map_put(copies, total->variables.items[i], total->accumulation->state.items[i]);
}

// A part may overflow where the whole does not.
static const Expr *wrap_around(const Expr *expr, void *state) {
  bool may_overflow = expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY &&
                      expr->type->is_signed && expr->type->kind == TYPE_INT;
  return may_overflow && expr_mentions(expr, state) ? wrapping_binary(expr->op, operand(expr, 0), operand(expr, 1))
                                                    : expr;
}

void add_total(const Draft *draft, const Total *total, Sweep *sweep) {
  Var *state = total->accumulation->state.items[0];
  if (total->prefix) {
    PUSH_UNIQUE(sweep->prefixes, total->prefix);
    return;
  }
  PUSH(sweep->accumulations, total->accumulation);
  if (total->stamp)
    add_stamps(total, sweep, draft->index);
  FOR_EACH(stmt, stmt_descendants(sweep->body))
    if (stmt->kind == STMT_ASSIGN && expr_is_var(stmt->target, state) && !total->stamp)
      stmt->value = walk_expr(stmt->value, &(Walker){.after_expr = wrap_around, .context = state});
}

// ---- Scans

static Excerpt *steps_of(Draft *draft, const Total *total) {
  Var *var = total->variables.items[0];
  Needs needs = {.available = total->variables, .is_approximate = type_is_floating(var->type)};
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (stmt_written_variable(stmt) == var)
      PUSH(needs.kept, stmt);
  Excerpt *excerpt = excerpt_for(draft, needs);
  FOR_EACH(access, excerpt->slice->accesses)
    if (!total->prefix && term_depends_on(access->address, var))
      excerpt->slice->failure = format("'%s'", loc_text(access->loc));
  FOR_EACH(stmt, total->role->shielded)
    if (!total->prefix && slice_has(excerpt->slice, stmt))
      excerpt->slice->failure = format("line %d, which it may be keeping from a fault", stmt->loc.line);
  return excerpt;
}

void advance_scans(Draft *draft, Sweep *sweep) {
  for (int i = draft->scans.count; i-- > 0;) {
    const Total *total = draft->scans.items[i];
    if (!CONTAINS(sweep->prefixes, total->prefix))
      continue;
    Excerpt *excerpt = steps_of(draft, total);
    use_states(total, &excerpt->copies);
    sweep_add_excerpt(draft, sweep, excerpt, false);
  }
}

static void add_prefix_sweep(Draft *draft, Total *total, Excerpt *excerpt) {
  Var *var = total->variables.items[0];
  Sweep *sweep = sweep_new(draft, SWEEP_PREFIX);
  use_states(total, &excerpt->copies);
  sweep_add_excerpt(draft, sweep, excerpt, !total_is_rounded(total));
  add_total(draft, total, sweep);
  advance_scans(draft, sweep);
  sweep->seed = stmt_clone(total->accumulation->start, NULL);
  if (!total->role->starts_afresh)
    block_add(sweep->seed, stmt_set(total->accumulation->state.items[0], expr_var(var)));
  finish_sweep(draft, sweep);
  total->prefix = sweep;
  PUSH(draft->scans, total);
}

static bool refuse_scan(Draft *draft, const Total *total) {
  if (total->role->kind != CARRIED_FOLD)
    return refuse_carried(draft, total->role);
  return draft_refuse(
      draft,
      (Remark){.text = format("the running value of '%s' cannot be computed ahead, because it depends on %s",
                              draft_name(draft, total->variables.items[0]), steps_of(draft, total)->slice->failure),
               .advice = "split the loop in two"});
}

bool add_prefix_sweeps(Draft *draft) {
  const Total *stuck = NULL;
  for (int done = -1; done < draft->scans.count;) {
    done = draft->scans.count;
    stuck = NULL;
    FOR_EACH(total, draft->totals) {
      Excerpt *excerpt = total_is_scan(total) && !total->prefix ? steps_of(draft, total) : NULL;
      if (excerpt && !excerpt->slice->failure)
        add_prefix_sweep(draft, total, excerpt);
      else if (excerpt && (!stuck || stuck->role->kind == CARRIED_FOLD))
        stuck = total;
    }
  }
  return !stuck || refuse_scan(draft, stuck);
}

void forget_prefix_sweeps(Draft *draft) {
  FOR_EACH(total, draft->scans)
    *total = *total_new(draft, total->role);
  draft->scans.count = 0;
}

// ---- Results

static Stmt *delivery(const Draft *draft, const Total *total) {
  const Role *role = total->role;
  Var *var = total->variables.items[0], *state = total->accumulation->state.items[0];
  Stmt *takes = stmt_block();
  for (int i = 0; i < total->variables.count; i++)
    block_add(takes, stmt_set(total->variables.items[i], expr_var(total->accumulation->state.items[i])));
  if (total->prefix || role->starts_afresh || (role->kind == CARRIED_LAST && !role->may_be_kept && !draft->found))
    return takes;
  if (!total->stamp)
    return stmt_set(var, fold_apply(role->fold, expr_var(var), expr_var(state)));
  const Expr *wins = role_is_extreme(role) ? replaces(role, state, var) : expr_long(1);
  return stmt_if(both(is_set(total->stamp), total->restarts ? either(expr_var(total->restarts), wins) : wins), takes,
                 NULL);
}

static void add_arrival(Draft *draft, const Var *var, const Total *total) {
  Stmt *arrival = map_get(&draft->arrivals, var);
  if (arrival && total && CONTAINS(draft->scores, var))
    arrival = stmt_if(is_set(total->stamp), arrival, NULL);
  if (arrival)
    block_add(draft->epilogue, arrival);
  map_put(&draft->arrivals, var, NULL);
}

// Those whose first values come late wait for all others, and then go in the order in which they were deferred.
void deliver_totals(Draft *draft) {
  Map waiting = {0};
  FOR_EACH(total, draft->totals) {
    const Var *latest = NULL;
    FOR_EACH(var, draft->late)
      latest = CONTAINS(total->variables, var) ? var : latest;
    if (latest)
      map_put(&waiting, latest, total);
    else
      block_add(draft->epilogue, delivery(draft, total));
  }
  FOR_EACH(var, draft->late) {
    add_arrival(draft, var, map_get(&waiting, var));
    if (map_get(&waiting, var))
      block_add(draft->epilogue, delivery(draft, map_get(&waiting, var)));
  }
}
