// transforms/plan/recurrences.c: running values that the user keeps in an array, as `y[i - 1]` or `x[best]`.
// Each is moved into a variable on trial, and stays there if that variable turns out to be an accumulation.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"

typedef struct Trial {
  Stmt *original;
  Var *var;
} Trial;

static Trial begin_trial(const Draft *draft, const char *name, const Type *type) {
  Trial trial = {stmt_clone(draft->loop, NULL), var_new(name, type)};
  trial.var->is_temporary = false;
  return trial;
}

static bool end_trial(Draft *draft, const Trial *trial, const Var *payload) {
  draft_simplify(draft);
  bool folds = false, follows = !payload;
  FOR_EACH_REF(role, classify_carried(draft->facts, draft->facts->loop)) {
    folds |= role->carried->var == trial->var && role->kind == CARRIED_FOLD;
    follows |= role->carried->var == payload && role->leader && role->leader->carried->var == trial->var;
  }
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (carried->var == trial->var && carried->step && !payload)
      folds = draft_remark(
          draft, (Remark){.kind = REMARK_ACCUMULATION, .subject = draft_name(draft, trial->var), .text = "scan"});
  if (folds && follows)
    return true;
  draft->loop = trial->original;
  draft_examine(draft);
  return false;
}

static void add_first_load(Draft *draft, const Access *load, Term *address) {
  PUSH(draft->cells,
       MAKE(Cell, .var = var_new("first", load->expr->type), .name = base_name(draft, load), .loc = load->loc,
            .address = address, .is_used = draft_constant(draft, 1), .may_alias = !load->reach.type));
}

static void declare_first_value(Draft *draft, Var *var, const Expr *value) {
  block_add(host_code(draft), stmt_declare(var, expr_select(expr_var(draft->trips), value, expr_zero(var->type))));
}

static bool is_unconditional(const Draft *draft, const Access *access) {
  return context_without_assertions(access->context) == context_without_assertions(draft->facts->loop->inside);
}

static bool is_element(const Access *access) {
  return access->expr && !access->is_argument && access->reach.ownership == MEMORY_SHARED &&
         type_is_scalar(access->expr->type) && !(access->expr->kind == EXPR_FIELD && access->expr->field->is_bit_field);
}

// ---- The previous element

typedef struct Recurrence {
  Accesses writes, reads; // of this iteration's element, and of the previous one's
  Accesses rereads;       // of this iteration's, once it is written
  Var *running;
  bool starts_unset; // the first iteration has no previous element
} Recurrence;

static bool is_at(const Access *access, const Access *model, Term *address) {
  return is_element(access) && access->reach.base == model->reach.base && access->expr->type == model->expr->type &&
         term_is(term_difference(access->address, address), 0);
}

static bool never_meet(const Facts *facts, Access *a, Access *b) {
  Dependence dependence = dependence_anywhere(facts, a, b);
  return dependence.kind == DEPENDENCE_NONE && term_is(dependence.guard, 1);
}

// Whether it and another lie in the two arms of an `if` that always runs.
static bool has_twin(const Draft *draft, const Access *access, Accesses others) {
  const Context *arm = context_without_assertions(access->context);
  FOR_EACH(other, others) {
    const Context *other_arm = context_without_assertions(other->context);
    if (arm->condition && arm->parent == other_arm->parent && other_arm->condition == term_not(arm->condition) &&
        context_without_assertions(arm->parent) == context_without_assertions(draft->facts->loop->inside))
      return true;
  }
  return false;
}

static bool always_happens(const Draft *draft, Accesses accesses) {
  FOR_EACH(access, accesses)
    if (is_unconditional(draft, access) || has_twin(draft, access, accesses))
      return true;
  return false;
}

static bool find_recurrence(Draft *draft, Access *write, Recurrence *recurrence) {
  const Facts *facts = draft->facts;
  Term *counter = facts->loop->counter, *previous = term_replace(write->address, counter, term_plus(counter, -1));
  Term *stride = term_difference(write->address, previous);
  if (stride->depth > 0 || term_is(stride, 0) || write->address->depth != 1 || !term_is_predictable(write->address))
    return false;
  FOR_EACH(access, facts->accesses)
    if (is_at(access, write, access->is_write ? write->address : previous))
      PUSH(*(access->is_write ? &recurrence->writes : &recurrence->reads), access);
  recurrence->starts_unset = true;
  FOR_EACH(read, recurrence->reads)
    recurrence->starts_unset &=
        affine_implies(facts->scene, read->context, term_compare(OP_GREATER, counter, draft_constant(draft, 0)));
  if (!recurrence->reads.count || !(recurrence->starts_unset || always_happens(draft, recurrence->reads)))
    return false;
  FOR_EACH(access, facts->accesses)
    if (!access->is_write && is_at(access, write, write->address) && comes_after_another(access, recurrence->writes))
      PUSH(recurrence->rereads, access);
  FOR_EACH(other, facts->accesses)
    if (other->is_write && !CONTAINS(recurrence->writes, other) &&
        reaches_may_clobber(facts->scene, other->reach, write->reach) &&
        (other->reach.base != write->reach.base || !never_meet(facts, other, write)))
      return false;
  return always_happens(draft, recurrence->writes);
}

static Stmt *remember_store(Stmt *stmt, void *context) {
  const Recurrence *recurrence = context;
  FOR_EACH(write, recurrence->writes) {
    if (write->stmt != stmt)
      continue;
    Stmt *remembers = stmt_at(stmt_set(recurrence->running, stmt->value), stmt->loc);
    stmt->value = expr_var(recurrence->running);
    return BLOCK(remembers, stmt);
  }
  return stmt;
}

static bool try_previous_element(Draft *draft, const Recurrence *found) {
  Recurrence recurrence = *found;
  const Access *read = recurrence.reads.items[0];
  const Type *type = read->expr->type;
  Term *first = term_replace(read->address, draft->facts->loop->counter, draft_constant(draft, 0));
  Trial trial = begin_trial(draft, "running", type);
  recurrence.running = trial.var;
  map_put(&draft->names, trial.var, base_name(draft, read));
  Var *before = var_new("previous", type);
  Map replacements = {0};
  FOR_EACH(access, recurrence.reads)
    map_put(&replacements, access->expr, expr_at(expr_var(before), access->loc));
  FOR_EACH(access, recurrence.rereads)
    map_put(&replacements, access->expr, expr_at(expr_var(trial.var), access->loc));
  draft_replace(draft, &replacements);
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = remember_store, .context = &recurrence});
  block_insert(draft->loop->body, 0, stmt_declare(before, expr_var(trial.var)));
  if (!end_trial(draft, &trial, NULL))
    return false;
  PUSH(draft->recurrent, read->reach.base);
  if (recurrence.starts_unset) {
    block_add(host_code(draft), stmt_declare(trial.var, expr_zero(type)));
    PUSH(draft->unset, trial.var);
  } else {
    declare_first_value(draft, trial.var, expr_deref(host_value(draft, type_pointer(type), first)));
    add_first_load(draft, read, first);
  }
  return true;
}

static bool expose_previous_element(Draft *draft) {
  FOR_EACH(write, draft->facts->accesses) {
    Recurrence recurrence = {0};
    if (write->is_write && is_element(write) && write->stmt->kind == STMT_ASSIGN &&
        find_recurrence(draft, write, &recurrence))
      return try_previous_element(draft, &recurrence);
  }
  return false;
}

// ---- The best element

typedef struct Champion {
  const Expr *score; // of the variable `place`, and of what the loop leaves alone
  Var *place, *best;
} Champion;

static Stmt *follow_place(Stmt *stmt, void *context) {
  const Champion *champion = context;
  return stmt_written_variable(stmt) == champion->place
             ? BLOCK(stmt, stmt_at(stmt_set(champion->best, champion->score), stmt->loc))
             : stmt;
}

// The loads of `score`, if they always happen and nothing but the place changes what they give.
static Accesses loads_of_score(const Draft *draft, const Expr *score, const Carried *place) {
  Accesses loads = {0};
  FOR_EACH(var, stmt_written_variables(draft->loop))
    if (var != place->var && expr_mentions(score, var))
      return loads;
  Exprs nodes = expr_nodes(score);
  FOR_EACH(access, draft->facts->accesses) {
    if (!CONTAINS(nodes, access->expr))
      continue;
    if (!is_element(access) || !is_unconditional(draft, access) ||
        term_replace(access->address, place->incoming, place->first)->depth > 0)
      return (Accesses){0};
    FOR_EACH(other, draft->facts->accesses)
      if (other->is_write && reaches_may_clobber(draft->facts->scene, other->reach, access->reach))
        return (Accesses){0};
    PUSH(loads, access);
  }
  return loads;
}

static bool try_best_element(Draft *draft, const Expr *score, const Carried *place, Accesses loads) {
  Trial trial = begin_trial(draft, "best", score->type);
  Champion champion = {score, place->var, trial.var};
  stmt_replace(draft->loop->body, score, expr_var(trial.var));
  walk_stmt(draft->loop->body, &(Walker){.after_stmt = follow_place, .context = &champion});
  if (!end_trial(draft, &trial, place->var))
    return false;
  map_put(&draft->names, trial.var, loc_text(loads.items[0]->loc));
  declare_first_value(draft, trial.var, score);
  FOR_EACH(load, loads) {
    add_first_load(draft, load, term_replace(load->address, place->incoming, place->first));
    PUSH(draft->recurrent, load->reach.base);
  }
  return true;
}

static bool expose_best_element(Draft *draft) {
  FOR_EACH_REF(place, draft->facts->loop->carried) {
    if (!place->incoming || !type_is_integer(place->var->type) || map_get(&draft->arrivals, place->var) ||
        stmt_writes(draft->loop->step, place->var))
      continue;
    FOR_EACH(node, stmt_nodes(draft->loop->body))
      if (node->kind == EXPR_BINARY && op_is_comparison(node->op))
        FOR_EACH(score, node->operands) {
          Accesses loads = expr_mentions(score, place->var) ? loads_of_score(draft, score, place) : (Accesses){0};
          if (loads.count)
            return try_best_element(draft, score, place, loads);
        }
  }
  return false;
}

bool expose_recurrences(Draft *draft) {
  while (!draft_is_fused(draft) && !draft->found && (expose_previous_element(draft) || expose_best_element(draft)))
    continue;
  return true;
}
