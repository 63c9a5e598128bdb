// transforms/gpu/relay.c: runs the statements between two loops on symbolic values, which gives the arguments of the
// second in terms of the first's variables. Those that depend on its results are computed by its kernel.
#include "transforms/gpu/relay.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/support.h"

enum { LARGEST_VALUE = 200 }; // in nodes

typedef struct Link {
  const Unit *unit;
  const SourceLoop *head; // the first loop of the chain, at whose place all of it runs
  Plan *plan, *called;
  Vars awaited; // the user's variables that the host lacks when it launches `plan`
  Vars pending; // the variables of `called` that it lacks until the results have come
  Vars changed; // the user's variables that have a new value by the next loop
  Map values;   // from the user's variables to their values there
} Link;

static Plan *first_choice(const SourceLoop *loop) { return loop->first_plan ? loop->first_plan : loop->plan; }

static bool is_plain_variable(const Var *var) {
  return var && var->storage == STORAGE_LOCAL && !var->is_address_taken && type_is_scalar(var->type);
}

static bool is_named_at_head(const Link *link, const Var *var) {
  Loc head = link->head->loc;
  return var->storage == STORAGE_LOCAL || var->loc.file != head.file || var->loc.offset < head.offset;
}

static bool is_arithmetic(const Stmt *code) {
  FOR_EACH(stmt, stmt_descendants(code))
    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_IF && stmt->kind != STMT_DECLARE &&
        !(stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR))
      return false;
  FOR_EACH(stmt, stmt_descendants(code))
    FOR_EACH(read, stmt_own_reads(stmt))
      if (read->kind != EXPR_VAR)
        return false;
  return !stmt_addressed_variables(code).count;
}

static Stmt *host_code(const Plan *plan, int first, int end) {
  Stmt *code = stmt_block();
  for (const Step *step = plan->steps.items + first; step < plan->steps.items + end; step++)
    if (step->kind == STEP_HOST)
      block_add_all(code, step->code);
  return code;
}

static int main_position(const Plan *plan) {
  int position = 0;
  while (plan->steps.items[position].sweep != plan->main)
    position++;
  return position;
}

static Stmt *code_after_main(const Plan *plan) { return host_code(plan, main_position(plan) + 1, plan->steps.count); }

// ---- Which plans can take part

static bool can_take_part(const Link *link, const Plan *plan) {
  if (!plan || !plan->gpu || !plan->main || !plan->gpu->residency || plan->gpu->is_inside_fallback ||
      plan->gpu->has_rows || plan->gpu->has_one_pass || plan->outcome)
    return false;
  FOR_EACH(kernel, plan->main->gpu->kernels)
    if (link->unit->settings.tune && kernel->contraction) // it gains more from being tuned
      return false;
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_RESULT ? !is_plain_variable(capture->outer)
                                        : capture->outer && !is_named_at_head(link, capture->outer))
      return false;
  return true;
}

static bool is_device_arithmetic(const Unit *unit, Stmt *code) {
  FOR_EACH(node, stmt_nodes(code))
    if (node->type->kind == TYPE_POINTER)
      return false;
  return is_arithmetic(code) && !sweep_obstacle(unit, &(Sweep){.body = code});
}

// Once its kernel has started, nothing can stop it from ending well, and the device can work out its results.
// A scan's total is not among them: the kernel's threads know only their parts of it.
static bool can_lead(const Link *link) {
  const Plan *plan = link->plan;
  if (!can_take_part(link, plan) || !plan->main->accumulations.count || plan->main->prefixes.count)
    return false;
  for (int i = main_position(plan) + 1; i < plan->steps.count; i++)
    if (plan->steps.items[i].kind != STEP_HOST)
      return false;
  FOR_EACH(kernel, plan->main->gpu->kernels)
    if (kernel->may_abort || kernel->translates || kernel->contraction || kernel->next)
      return false;
  return is_device_arithmetic(link->unit, code_after_main(plan));
}

// ---- The statements between

static Var *captured(Link *link, Capture wanted) {
  const Stmt *steps = host_code(link->plan, 0, link->plan->steps.count);
  FOR_EACH_REF(capture, link->called->captures)
    if (wanted.kind != CAPTURE_RESULT && capture->kind == wanted.kind && capture->outer == wanted.outer &&
        capture->function == wanted.function && !stmt_writes(steps, capture->var))
      return capture->var;
  wanted.var = var_new(wanted.var->name, wanted.var->type);
  PUSH(link->called->captures, wanted);
  if (wanted.kind == CAPTURE_VALUE && CONTAINS(link->awaited, wanted.outer))
    PUSH(link->pending, wanted.var);
  return wanted.var;
}

static const Expr *value_of(Link *link, Var *outer) {
  const Expr *value = map_get(&link->values, outer);
  return value ? value : expr_var(captured(link, (Capture){CAPTURE_VALUE, outer, outer, .is_read = true}));
}

static const Expr *current_value(const Expr *expr, void *link) {
  return expr->kind == EXPR_VAR ? value_of(link, expr->var) : NULL;
}

static const Expr *evaluated(Link *link, const Expr *expr) {
  return walk_expr(expr, &(Walker){.before_expr = current_value, .context = link});
}

static bool is_pending(const Link *link, const Expr *value) { return expr_mentions_any(value, link->pending); }

static bool set_value(Link *link, Var *outer, const Expr *value) {
  map_put(&link->values, outer, value);
  PUSH_UNIQUE(link->changed, outer);
  return is_plain_variable(outer) && expr_nodes(value).count <= LARGEST_VALUE &&
         (!is_pending(link, value) || is_device_arithmetic(link->unit, stmt_declare(outer, value)));
}

// `condition` is NULL where the statement always runs.
static bool run_statement(Link *link, const Stmt *stmt, const Expr *condition) {
  const Expr *value = stmt->value ? evaluated(link, stmt->value) : NULL;
  if (stmt->kind == STMT_IF) {
    const Expr *around = condition ? condition : expr_int(type_int(), 1);
    return run_statement(link, stmt->body, expr_binary(OP_AND_THEN, around, value)) &&
           run_statement(link, stmt->otherwise, expr_binary(OP_AND_THEN, around, expr_unary(OP_NOT, value)));
  }
  FOR_EACH(child, stmt->statements)
    if (!run_statement(link, child, condition))
      return false;
  Var *var = stmt_written_variable(stmt);
  if (!var)
    return true;
  if (!is_plain_variable(var))
    return false;
  value = value ? value : expr_zero(var->type);
  if (condition)
    value = expr_select(condition, value, stmt->kind == STMT_DECLARE ? expr_zero(var->type) : value_of(link, var));
  return set_value(link, var, value);
}

static bool can_be_run(const Link *link, const Stmt *stmt) {
  FOR_EACH(var, stmt_free_variables(stmt))
    if (!CONTAINS(link->changed, var) && ((var->is_temporary && !var->spelling) || !is_named_at_head(link, var)))
      return false;
  return is_arithmetic(stmt);
}

static bool deliver_results(Link *link, const SourceLoop *site) {
  FOR_EACH_REF(capture, link->plan->captures)
    if (capture->kind == CAPTURE_RESULT && (capture->delivered_at ? capture->delivered_at : link->plan->loop) == site &&
        !set_value(link, capture->outer, expr_var(capture->var)))
      return false;
  return true;
}

static bool is_marked(const Plan *plan, const Stmt *stmt) {
  FOR_EACH_REF(mark, plan->gpu->residency->marks)
    if (stmt_contains(stmt, mark->before))
      return true;
  return false;
}

static Stmts statements_after(const Stmt *loop, const Function *function) {
  FOR_EACH(block, stmt_descendants(function->body)) {
    int position = list_find((const void *)block->statements.items, block->statements.count, loop) + 1;
    if (position > 0)
      return (Stmts){block->statements.items + position, block->statements.count - position, 0};
  }
  return (Stmts){0};
}

// NULL if something else comes first.
static SourceLoop *run_to_next_loop(Link *link) {
  const Plan *plan = link->plan;
  int loops_left = plan->fused.count;
  if (!deliver_results(link, plan->loop))
    return NULL;
  FOR_EACH(stmt, statements_after(plan->loop->stmt, plan->loop->function)) {
    if (is_marked(plan, stmt))
      return NULL;
    bool is_own_loop = stmt->source && CONTAINS(plan->fused, stmt->source);
    if (stmt->source && !is_own_loop)
      return !loops_left && stmt->source->status == LOOP_PARALLEL ? stmt->source : NULL;
    loops_left -= is_own_loop;
    if (is_own_loop ? !deliver_results(link, stmt->source)
                    : !can_be_run(link, stmt) || !run_statement(link, stmt, NULL))
      return NULL;
  }
  return NULL;
}

// ---- What the next plan does with values that the host lacks

static Vars awaited_by_next(const Link *link) {
  Vars awaited = {0};
  FOR_EACH(var, link->awaited)
    if (!CONTAINS(link->changed, var))
      PUSH(awaited, var);
  FOR_EACH(var, link->changed)
    if (is_pending(link, map_get(&link->values, var)))
      PUSH(awaited, var);
  return awaited;
}

static Vars captures_of(const Plan *plan, Vars outers) {
  Vars vars = {0};
  FOR_EACH_REF(capture, plan->captures)
    if (CONTAINS(outers, capture->outer) && (capture->kind != CAPTURE_RESULT || capture->is_read))
      PUSH(vars, capture->var);
  return vars;
}

static Stmt *evaluating(Exprs values) {
  Exprs present = {0};
  FOR_EACH_REF(value, values)
    if (*value)
      PUSH(present, *value);
  return library_statement("prange_values", present);
}

// All that the host evaluates for the plan, and all kernels but the main ones.
static Stmt *code_beside_main(const Plan *plan) {
  Stmt *code = BLOCK(evaluating(plan->clauses.block));
  FOR_EACH_REF(step, plan->steps) {
    const Sweep *sweep = step->sweep;
    if (step->code)
      block_add_all(code, step->code);
    block_add(code, BLOCK(evaluating(EXPRS(step->test, sweep ? sweep->trips : NULL)), sweep ? sweep->seed : NULL,
                          sweep && sweep != plan->main ? sweep_code(sweep) : NULL));
  }
  if (plan->bands) {
    block_add(code, BLOCK(plan->bands->code, evaluating(EXPRS(plan->bands->columns))));
    FOR_EACH_REF(band, plan->bands->all)
      block_add(code, evaluating(EXPRS(band->low, band->high, band->stride, band->column_stride)));
  }
  FOR_EACH(accumulation, plan->main->accumulations)
    block_add(code, accumulation->start);
  FOR_EACH(footprint, plan->main->footprints)
    block_add(code, evaluating(EXPRS(footprint->is_overwritten)));
  FOR_EACH(first, plan->main->gpu->kernels)
    for (const Kernel *kernel = first; kernel; kernel = kernel->next) {
      block_add(code, BLOCK(evaluating(EXPRS(kernel->condition, kernel->team_trips)), evaluating(kernel->extents)));
      if (kernel->slicing)
        block_add(code, evaluating(kernel->slicing->sizes));
      FOR_EACH(pad, kernel->pads)
        block_add(code, evaluating(EXPRS(pad->bytes)));
    }
  return code;
}

// Whether the host only makes invariants of them, for the kernel. `invariants` gets those declarations.
static bool only_main_needs(const Link *link, const Plan *next, Vars awaited, Stmts *invariants) {
  Vars lacking = captures_of(next, awaited), fixed = {0};
  Stmt *code = code_beside_main(next);
  FOR_EACH_REF(capture, next->captures)
    if (capture->kind == CAPTURE_VALUE && !stmt_writes(code, capture->var))
      PUSH(fixed, capture->var);
  FOR_EACH(stmt, code->statements) {
    bool is_affected = false, is_fixed = stmt->kind == STMT_DECLARE && stmt->value && !expr_may_trap(stmt->value);
    FOR_EACH(var, stmt_free_variables(stmt)) {
      is_affected |= CONTAINS(lacking, var);
      is_fixed &= CONTAINS(fixed, var);
    }
    if (!is_affected)
      continue;
    if (!is_fixed || !is_device_arithmetic(link->unit, stmt))
      return false;
    PUSH(lacking, stmt->var);
    PUSH(*invariants, stmt);
  }
  FOR_EACH(var, lacking)
    if (!type_is_scalar(var->type) || var->type->size > RELAY_CELL_BYTES)
      return false;
  FOR_EACH_REF(capture, next->captures)
    if (capture->kind != CAPTURE_VALUE && CONTAINS(lacking, capture->var))
      return false;
  return awaited.count + invariants->count <= RELAY_CELLS / 2;
}

// ---- Linking

static void pass_on(Stmt *handover, GpuSweep *receiver, Var *var, const Expr *value) {
  block_add(handover,
            library_statement("prange_launch_pass_on", EXPRS(expr_int(type_int(), receiver->relayed.count), value)));
  PUSH(receiver->relayed, var);
}

static RelayArgument argument_for(Link *link, const Plan *next, const Capture *capture) {
  if (capture->kind == CAPTURE_VALUE)
    return (RelayArgument){.value = value_of(link, capture->outer)};
  if (capture->kind != CAPTURE_RESULT)
    return (RelayArgument){.value = expr_var(captured(link, *capture))};
  Capture result = *capture;
  result.is_read = false;
  result.delivered_at = capture->delivered_at ? capture->delivered_at : next->loop;
  const Expr *value = capture->is_read ? value_of(link, capture->outer) : expr_zero(capture->var->type);
  return (RelayArgument){value, captured(link, result)};
}

static void make_relay(Link *link, const Plan *next, Stmts invariants) {
  const Plan *callee = plan_as_called(next);
  Relay *relay = MAKE(Relay, .next = next, .called = link->called);
  Stmt *handover = code_after_main(link->plan);
  Map arguments = {0};
  FOR_EACH_REF(capture, callee->captures) {
    RelayArgument argument = argument_for(link, next, capture);
    map_put(&arguments, capture->var, argument.value);
    if (is_pending(link, argument.value)) {
      pass_on(handover, next->main->gpu, capture->var, argument.value);
      argument.value = expr_zero(argument.value->type);
    }
    PUSH(relay->arguments, argument);
  }
  FOR_EACH(declaration, invariants) {
    const Expr *value = declaration->value;
    FOR_EACH(var, stmt_free_variables(declaration))
      value = expr_substitute(value, var, map_get(&arguments, var));
    pass_on(handover, next->main->gpu, declaration->var, value);
  }
  PUSH(link->called->fused, next->loop);
  FOR_EACH(later, callee->fused)
    PUSH(link->called->fused, later);
  link->plan->gpu->relay = relay;
  link->plan->main->gpu->handover = handover;
  next->gpu->may_follow = true;
  remark_add(&next->loop->remarks,
             (Remark){.kind = REMARK_CHOICE,
                      .loc = next->loop->loc,
                      .text = format("it is launched without waiting for the results of #%d", link->plan->loop->id)});
}

static void link_from(const Unit *unit, const SourceLoop *head, Plan *plan, Vars awaited, int depth) {
  Link link = {unit, head, plan, .awaited = awaited};
  if (depth == RELAY_DEPTH || !can_lead(&link))
    return;
  link.called = arena_copy(plan, sizeof *plan);
  link.called->captures = LIST_COPY(plan->captures);
  link.called->fused = LIST_COPY(plan->fused);
  link.pending = captures_of(plan, awaited);
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_RESULT)
      PUSH(link.pending, capture->var);
  const SourceLoop *loop = run_to_next_loop(&link);
  Plan *next = loop ? first_choice(loop) : NULL;
  Stmts invariants = {0};
  if (!can_take_part(&link, next) || !only_main_needs(&link, next, awaited_by_next(&link), &invariants))
    return;
  link_from(unit, head, next, awaited_by_next(&link), depth + 1);
  make_relay(&link, next, invariants);
}

// A device may round unlike the host.
void link_relays(const Unit *unit) {
  if (!pass_is_enabled(unit, "relay") || unit->settings.fp != FP_FAST)
    return;
  FOR_EACH(loop, unit->loops) {
    Plan *plan = loop->status == LOOP_PARALLEL ? first_choice(loop) : NULL;
    if (plan && plan->gpu && !plan->gpu->may_follow)
      link_from(unit, loop, plan, (Vars){0}, 0);
  }
}
