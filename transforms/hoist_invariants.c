// transforms/hoist_invariants.c: costly values that no iteration changes are computed once, on the host.
// Cheap arithmetic stays where it is, for the back ends read strides from it and the C compiler hoists it anyway.
#include "analysis/effects.h"
#include "ir/plan.h"
#include "ir/print.h"
#include "ir/walk.h"
#include "transforms/passes.h"

typedef struct Hoisting {
  Plan *plan;
  Stmt *host;
  Map varying; // the variables that iterations declare or write
  Map values;  // from those of them that are only ever an invariant, to it
  Exprs hoisted;
  Vars holders;
} Hoisting;

static void explain(const Hoisting *hoisting, Loc loc, const char *subject, const char *obstacle) {
  SourceLoop *loop = hoisting->plan->loop;
  if (hoisting->plan == loop->plan)
    remark_add(&loop->remarks, (Remark){.kind = REMARK_INVARIANT,
                                        .is_missed = obstacle != NULL,
                                        .loc = loc.file ? loc : loop->loc,
                                        .subject = subject,
                                        .text = obstacle ? obstacle : "computed once, before the loop"});
}

// The expression in terms of host variables; NULL if it is not invariant.
static const Expr *for_host(const Hoisting *hoisting, const Expr *expr) {
  if (expr->kind == EXPR_VAR && map_get(&hoisting->varying, expr->var))
    return map_get(&hoisting->values, expr->var);
  if ((expr_is_lvalue(expr) && expr->kind != EXPR_VAR) || expr->is_exact || !type_is_scalar(expr->type) ||
      expr->type->kind == TYPE_POINTER)
    return NULL;
  Exprs operands = {0};
  FOR_EACH(inner, expr->operands) {
    PUSH(operands, for_host(hoisting, inner));
    if (!LAST(operands))
      return NULL;
  }
  return expr_with_operands(expr, operands);
}

static bool is_costly(const Expr *expr) {
  if (expr->kind != EXPR_CALL && (expr->kind != EXPR_BINARY || (expr->op != OP_DIVIDE && expr->op != OP_REMAINDER) ||
                                  (type_is_integer(expr->type) && !expr_may_trap(expr))))
    return false;
  return expr_reads(expr).count > 0;
}

static const Expr *hold(Hoisting *hoisting, const Expr *value) {
  for (int i = 0; i < hoisting->hoisted.count; i++)
    if (expr_equal(hoisting->hoisted.items[i], value))
      return expr_var(hoisting->holders.items[i]);
  PUSH(hoisting->hoisted, value);
  PUSH(hoisting->holders, block_define(hoisting->host, "invariant", value));
  return expr_var(LAST(hoisting->holders));
}

static const Expr *hoist_expr(Hoisting *hoisting, const Expr *expr, bool always_runs) {
  const Expr *value = expr && is_costly(expr) ? for_host(hoisting, expr) : NULL;
  if (value) {
    bool may_trap = expr_may_trap(value) && !always_runs;
    explain(hoisting, expr->loc, expr->loc.file ? loc_text(expr->loc) : dump_expr(expr),
            may_trap ? "it may divide by zero, and the loop may never reach it" : NULL);
    return may_trap ? expr : hold(hoisting, value);
  }
  if (!expr || !expr->operands.count)
    return expr;
  bool is_choice =
      expr->kind == EXPR_SELECT || (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE));
  Exprs operands = {0};
  for (int i = 0; i < expr->operands.count; i++)
    PUSH(operands, hoist_expr(hoisting, operand(expr, i), always_runs && (i == 0 || !is_choice)));
  return expr_with_operands(expr, operands);
}

static void hoist_call(Hoisting *hoisting, Stmt *call, bool always_runs) {
  Function *callee = stmt_callee(call);
  if (!callee || !call->target || !type_is_scalar(call->target->type) || callee->is_library ||
      !function_is_self_contained(callee))
    return;
  Exprs arguments = {0};
  FOR_EACH(argument, call->arguments) {
    PUSH(arguments, for_host(hoisting, argument));
    if (!LAST(arguments))
      return;
  }
  explain(hoisting, call->loc, callee->name, always_runs ? NULL : "the loop may never make this call");
  if (!always_runs)
    return;
  Var *result = var_new(format("%s_result", callee->name), call->target->type);
  block_add(hoisting->host, stmt_declare(result, NULL));
  block_add(hoisting->host, stmt_at(stmt_call(expr_var(result), callee, arguments), call->loc));
  *call = *stmt_at(stmt_set(call->target->var, expr_var(result)), call->loc);
}

static bool is_set_once(const Stmt *body, const Stmt *declaration) {
  FOR_EACH(stmt, stmt_descendants(body))
    if (stmt != declaration && stmt_written_variable(stmt) == declaration->var)
      return false;
  return !CONTAINS(stmt_addressed_variables(body), declaration->var);
}

static void hoist_in(Hoisting *hoisting, Stmt *stmt, bool always_runs) {
  if (stmt->kind != STMT_LOOP)
    stmt->value = hoist_expr(hoisting, stmt->value, always_runs);
  for (int i = 0; i < stmt->arguments.count; i++)
    stmt->arguments.items[i] = hoist_expr(hoisting, stmt->arguments.items[i], always_runs);
  if (stmt->kind == STMT_CALL)
    hoist_call(hoisting, stmt, always_runs);
  const Expr *value = stmt->kind == STMT_DECLARE && stmt->value ? for_host(hoisting, stmt->value) : NULL;
  if (value && !expr_may_trap(value) && expr_nodes(value).count < 32 && is_set_once(hoisting->plan->main->body, stmt))
    map_put(&hoisting->values, stmt->var, value);
  always_runs &= stmt->kind == STMT_BLOCK;
  FOR_EACH(child, stmt_children(stmt)) {
    hoist_in(hoisting, child, always_runs);
    always_runs = always_runs && !stmt_may_escape(child) && !stmt_has_kind(child, STMT_CALL);
  }
}

static void insert_before(Plan *plan, const Sweep *sweep, Stmt *code) {
  if (block_is_empty(code))
    return;
  Steps steps = {0};
  FOR_EACH_REF(step, plan->steps) {
    if (step->sweep == sweep)
      PUSH(steps, (Step){.kind = STEP_HOST, .code = code});
    PUSH(steps, *step);
  }
  plan->steps = steps;
}

static void note_varying(Hoisting *hoisting, Vars vars) {
  FOR_EACH(var, vars)
    map_put(&hoisting->varying, var, var);
}

static void hoist_from_main(Plan *plan) {
  Sweep *sweep = plan->main;
  Hoisting hoisting = {.plan = plan, .host = stmt_block()};
  note_varying(&hoisting, stmt_written_variables(sweep->body));
  map_put(&hoisting.varying, sweep->index, sweep->index);
  hoist_in(&hoisting, sweep->body, sweep->trips->kind == EXPR_VAR);
  insert_before(plan, sweep, hoisting.host);
}

// ---- Calls on which sweeps must agree to the last bit, such as the cosine in a rotation's subscripts

static const Expr *hoist_exact_call(const Expr *expr, void *context) {
  Hoisting *hoisting = context;
  if (expr->kind != EXPR_CALL || !expr->is_exact || expr_may_trap(expr))
    return NULL;
  FOR_EACH(node, expr_nodes(expr))
    if (node->kind == EXPR_VAR ? map_get(&hoisting->varying, node->var) != NULL : expr_is_lvalue(node))
      return NULL;
  return hold(hoisting, expr);
}

// A loop's test stays as its description has it.
static Stmt *hoist_exact_calls_in(Stmt *stmt, void *hoisting) {
  Walker walker = {.before_expr = hoist_exact_call, .context = hoisting};
  if (stmt->value && stmt->kind != STMT_LOOP)
    stmt->value = walk_expr(stmt->value, &walker);
  if (stmt->target)
    stmt->target = walk_expr(stmt->target, &walker);
  return stmt;
}

static void hoist_exact_calls(Plan *plan) {
  Hoisting hoisting = {.plan = plan, .host = stmt_block()};
  LIST(Sweep *) sweeps = {0};
  FOR_EACH_REF(step, plan->steps) {
    Sweep *sweep = step->sweep;
    if (sweep) {
      PUSH(sweeps, sweep);
      map_put(&hoisting.varying, sweep->index, sweep->index);
      FOR_EACH(accumulation, sweep->accumulations)
        note_varying(&hoisting, accumulation->state);
    }
    const Stmt *code = sweep ? sweep->body : step->code;
    if (sweeps.count && code) {
      note_varying(&hoisting, stmt_written_variables(code));
      note_varying(&hoisting, stmt_addressed_variables(code));
    }
  }
  FOR_EACH(sweep, sweeps)
    walk_stmt(sweep->body, &(Walker){.after_stmt = hoist_exact_calls_in, .context = &hoisting});
  insert_before(plan, sweeps.items[0], hoisting.host);
}

void hoist_invariants(Unit *unit) {
  FOR_EACH(plan, unit_plans(unit)) {
    hoist_exact_calls(plan);
    hoist_from_main(plan);
  }
}
