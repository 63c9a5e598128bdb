#include "transforms/plan/draft.h"

#include "analysis/effects.h"
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

bool draft_is_fused(const Draft *draft) { return draft->sources.count > 1; }

bool draft_is_for_gpu(const Draft *draft) {
  return draft->unit->settings.backend != BACKEND_OPENMP && draft->source->clauses.place != PLACE_CPU &&
         !draft->is_wavefront && !draft->is_for_host;
}

bool draft_is_trusted(const Draft *draft) { return draft->source->clauses.independent && !draft->is_distrusted; }

bool draft_refuse(Draft *draft, Remark why) {
  if (!why.loc.file)
    why.loc = draft->source->loc;
  draft->refusal = arena_copy(&why, sizeof why);
  return false;
}

Remark *draft_remark(Draft *draft, Remark remark) {
  if (!remark.loc.file)
    remark.loc = draft->source->loc;
  return remark_add(&draft->plan->remarks, remark);
}

const char *draft_name(const Draft *draft, const Var *var) {
  const char *name = map_get(&draft->names, var);
  return name ? name : var->name;
}

const char *draft_text(const Draft *draft, Term *term) {
  FOR_EACH(part, term_parts(term))
    if (part->kind == TERM_VARIABLE && map_get(&draft->names, part->var))
      term = term_replace(term, part, term_variable(term->table, var_new(draft_name(draft, part->var), part->type)));
  return term_text(term);
}

const char *base_name(const Draft *draft, const Access *access) {
  if (access->reach.base && access->reach.base->var)
    return draft_name(draft, access->reach.base->var);
  FOR_EACH(origin, pointer_origins(access->address)) {
    while (origin->kind == TERM_LOAD && pointer_origins(term_operand(origin, 0)).count)
      origin = pointer_origins(term_operand(origin, 0)).items[0];
    if (origin->kind == TERM_VARIABLE)
      return draft_name(draft, origin->var);
  }
  return loc_text(access->loc);
}

void draft_defer(Draft *draft, Var *var, Stmt *arrival) {
  map_put(&draft->arrivals, var, arrival);
  PUSH(draft->late, var);
}

bool is_lent_to_unknown_code(const Draft *draft, const Term *base) {
  FOR_EACH_REF(use, draft->facts->observations) {
    Function *callee = stmt_callee(use->stmt);
    bool is_unknown = use->stmt->kind == STMT_CALL && draft->facts->obstacles.count &&
                      (!callee || function_effects(callee)->obstacle);
    if (is_unknown && CONTAINS(pointer_origins(use->value), base))
      return true;
  }
  return false;
}

// ---- The loop

static const Expr *unshare(const Expr *expr, void *unused) {
  (void)unused;
  return expr_clone(expr, &(Map){0});
}

// Nothing is known of it, so no later stage may meet it.
static Stmt *unless_unreachable(Stmt *stmt, void *facts) {
  return map_get(&((Facts *)facts)->reached, stmt) ? stmt : NULL;
}

void draft_examine(Draft *draft) {
  walk_stmt(draft->loop, &(Walker){.before_expr = unshare});
  draft->facts = examine_loop(&draft->scene, draft->loop);
  if (!draft->facts->is_too_large)
    walk_stmt(draft->loop, &(Walker){.after_stmt = unless_unreachable, .context = draft->facts});
}

void simplify_region(Draft *draft) {
  Stmt *region = stmt_block();
  block_add_all(region, draft->prologue);
  block_add(region, draft->loop);
  block_add_all(region, draft->finish);
  simplify(region);
  draft->prologue = stmt_block();
  draft->finish = stmt_block();
  Stmt *part = draft->prologue;
  FOR_EACH(stmt, region->statements) {
    if (stmt == draft->loop)
      part = draft->finish;
    else
      block_add(part, stmt);
  }
}

void draft_simplify(Draft *draft) {
  simplify(BLOCK(draft->loop));
  draft_examine(draft);
}

static const Expr *replacement_of(const Expr *expr, void *replacements) { return map_get(replacements, expr); }

const Expr *expr_replace_nodes(const Expr *expr, Map *replacements) {
  return walk_expr(expr, &(Walker){.before_expr = replacement_of, .context = replacements});
}

void draft_replace(Draft *draft, Map *replacements) {
  walk_stmt(draft->loop, &(Walker){.before_expr = replacement_of, .context = replacements});
}

Term *draft_constant(const Draft *draft, Wide value) { return term_constant(draft->scene.terms, value); }

const Carried *draft_counter(const Draft *draft) {
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (carried->step &&
        (expr_mentions(draft->loop->value, carried->var) || stmt_writes(draft->loop->test, carried->var)))
      return carried;
  return NULL;
}

Var *add_iteration_number(Draft *draft) {
  Var *number = draft_variable(draft, "iteration", type_long());
  map_put(&draft->scene.definitions, number, draft_constant(draft, 0));
  block_add(draft->loop->step, stmt_set(number, expr_binary(OP_ADD, expr_var(number), expr_long(1))));
  return number;
}

// ---- The host

Var *draft_variable(Draft *draft, const char *name, const Type *type) {
  return block_define(draft->plan->steps.items[0].code, name, expr_zero(type));
}

Stmt *host_code(Draft *draft) {
  if (LAST(draft->plan->steps).kind != STEP_HOST)
    PUSH(draft->plan->steps, (Step){.kind = STEP_HOST, .code = stmt_block()});
  return draft->writer.code = LAST(draft->plan->steps).code;
}

const Expr *pointer_plus(Draft *draft, const Expr *pointer, const Expr *times, Term *bytes) {
  Polynomial rest,
      size = polynomial_single(pointer->type->element->size ? pointer->type->element->size : 1, (Terms){0});
  Polynomial elements = polynomial_divide(polynomial_of(bytes, NULL), size, &rest);
  bool is_whole = !rest.count && pointer->type->element->size;
  const Expr *distance = expr_binary(
      OP_MULTIPLY, times, host_number(draft, "offset", is_whole ? polynomial_term(bytes->table, elements) : bytes));
  return is_whole ? expr_address(expr_index(pointer, distance)) : expr_offset(pointer, distance);
}

// A pointer is written as an offset from its base, so that back ends can see which memory it leads to.
const Expr *host_value(Draft *draft, const Type *type, Term *term) {
  host_code(draft);
  Term *base = term->kind == TERM_ADD ? term_operand(term, 0) : term;
  if (type->kind != TYPE_POINTER || base->kind != TERM_VARIABLE || !term_is_pointer(base))
    return term_expr_as(&draft->writer, type, term);
  return pointer_plus(draft, expr_cast(type, expr_var(base->var)), expr_long(1), term_difference(term, base));
}

const Expr *host_test(Draft *draft, Term *truth) {
  host_code(draft);
  return term_expr(&draft->writer, truth);
}

const Expr *host_number(Draft *draft, const char *name, Term *term) {
  const Expr *value = host_value(draft, type_long(), term);
  const Expr *bare = value->kind == EXPR_CAST ? operand(value, 0) : value;
  if (value->kind == EXPR_INT || (bare->kind == EXPR_VAR && !stmt_writes(draft->loop, bare->var)))
    return value;
  Var *var = block_define(host_code(draft), name, value);
  map_put(&draft->scene.definitions, var, term);
  return expr_var(var);
}

void host_sweep(Draft *draft, Sweep *sweep) { PUSH(draft->plan->steps, (Step){.kind = STEP_SWEEP, .sweep = sweep}); }

void host_guard(Draft *draft, const Expr *test, const char *description) {
  PUSH(draft->plan->steps, (Step){.kind = STEP_GUARD, .test = test, .description = description});
  draft_remark(draft, (Remark){.kind = REMARK_GUARD, .text = description});
}

static bool add_condition(Draft *draft, Term *condition, const char *description, bool is_tested) {
  if (term_is(condition, 0))
    return draft_refuse(draft,
                        (Remark){.text = format("this loop is parallel only if %s, which is never so", description)});
  FOR_EACH(conjunct, term_conjuncts(condition)) {
    if (term_is(conjunct, 1) || CONTAINS(draft->guards, conjunct))
      continue;
    PUSH(draft->guards, conjunct);
    if (is_tested)
      host_guard(draft, host_test(draft, conjunct), description);
  }
  return true;
}

bool draft_require(Draft *draft, Term *condition, const char *description) {
  return add_condition(draft, condition, description, true);
}

bool draft_assume(Draft *draft, Term *condition, const char *description) {
  return add_condition(draft, condition, description, !draft_is_trusted(draft));
}
