// transforms/plan/extract.c: copies a loop out of its function, or makes one loop of several.
// Each loop gets its own version of the local variables that it writes, so fused loops share only memory.
#include "analysis/liveness.h"
#include "analysis/outline.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/check.h"
#include "transforms/plan/clauses.h"
#include "transforms/plan/conflicts.h"

typedef struct Extraction {
  Draft *draft;
  const Function *function;
  Map versions; // from the user's variables to those that have their current values
  Vars pending; // the user's variables whose values exist only after the main sweep
  Vars lost;    // those of them that statements between the loops have changed since
  Vars exposed_writes, exposed_mentions;
} Extraction;

static bool is_plain_scalar(const Var *var) { return !variable_is_exposed(var) && type_is_scalar(var->type); }

static Var *version_of(const Extraction *extraction, Var *var) {
  Var *version = map_get(&extraction->versions, var);
  return version ? version : var;
}

static void remove_variable(Vars *list, const Var *var) {
  int position = list_find((const void *)list->items, list->count, var);
  if (position >= 0)
    list->items[position] = list->items[--list->count];
}

// ---- Ways out

static Stmt *depart(Draft *draft, const Stmt *exit, const char *label, Stmt *loop) {
  Plan *plan = draft->plan;
  if (!plan->outcome) {
    plan->outcome = draft_variable(draft, "outcome", type_int());
    block_add(draft->prologue, stmt_set(plan->outcome, expr_long(1)));
  }
  PUSH(plan->departures, (Departure){label});
  return BLOCK(stmt_at(stmt_set(plan->outcome, expr_long(1 + plan->departures.count)), exit->loc),
               stmt_at(stmt_exit(loop), exit->loc));
}

typedef struct Departing {
  Draft *draft;
  Stmt *loop;
  Var *result;
} Departing;

static Stmt *replace_departure(Stmt *stmt, void *context) {
  Departing *departing = context;
  Draft *draft = departing->draft;
  if (stmt->kind == STMT_EXIT && stmt->label && !stmt_contains(departing->loop, stmt->leaves))
    return depart(draft, stmt, stmt->label, departing->loop);
  if (stmt->kind != STMT_RETURN)
    return stmt;
  Stmt *leave = depart(draft, stmt, NULL, departing->loop);
  if (!stmt->value)
    return leave;
  if (!departing->result) {
    Var *delivered = var_new("result", stmt->value->type);
    PUSH(draft->plan->captures, (Capture){.kind = CAPTURE_RESULT, .var = delivered});
    departing->result = block_define(draft->prologue, "returned", expr_zero(delivered->type));
    block_add(draft->finish, stmt_set(delivered, expr_var(departing->result)));
  }
  block_insert(leave, 0, stmt_at(stmt_set(departing->result, stmt->value), stmt->loc));
  return leave;
}

// ---- Versions

static bool add_version(Extraction *extraction, const SourceLoop *source, Var *var) {
  Draft *draft = extraction->draft;
  const Function *function = extraction->function;
  LoopLiveness liveness = liveness_at_loop(source, var);
  bool is_needed = liveness.is_live_before, is_result = liveness.outlives;
  bool is_first = source == draft->source, is_late = is_needed && CONTAINS(extraction->pending, var);
  if (is_late && (CONTAINS(extraction->lost, var) || !block_is_empty(draft->loop->test)))
    return refuse_late_value(draft, var);
  Var *version = var_new(var->name, var->type), *before = version_of(extraction, var);
  version->is_temporary = var->is_temporary;
  if (is_result)
    PUSH(draft->plan->captures,
         (Capture){CAPTURE_RESULT, version, var, .is_read = is_first && is_needed, .delivered_at = source});
  else
    block_add(is_late ? draft->plan->steps.items[0].code : draft->prologue, stmt_declare(version, NULL));
  if (is_late)
    draft_defer(draft, version, stmt_set(version, expr_var(before)));
  else if (is_needed && !(is_result && is_first))
    block_add(draft->prologue, stmt_set(version, expr_var(before)));
  if (is_result && is_first && var->type->kind == TYPE_POINTER)
    map_put(&draft->scene.provenances, version,
            arena_copy((Provenance[]){provenance_of_pointer(function, source->stmt, var)}, sizeof(Provenance)));
  map_put(&extraction->versions, var, version);
  PUSH_UNIQUE(extraction->pending, var);
  remove_variable(&extraction->lost, var);
  return true;
}

static bool add_versions(Extraction *extraction, const SourceLoop *source) {
  FOR_EACH(var, stmt_free_variables(source->stmt)) {
    if (is_plain_scalar(var) && stmt_writes(source->stmt, var)) {
      if (!add_version(extraction, source, var))
        return false;
    } else if (CONTAINS(extraction->pending, var)) {
      return refuse_late_value(extraction->draft, var);
    }
  }
  return true;
}

// ---- Statements between fused loops

// The user's code still runs them, after the fused loop. What the later loops need of them is computed before it too.
static bool can_move_aside(const Stmt *between) {
  FOR_EACH(stmt, stmt_descendants(between)) {
    bool is_plain =
        stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF || stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN;
    if (!is_plain || (stmt->var && !is_plain_scalar(stmt->var)))
      return false;
  }
  FOR_EACH(node, stmt_nodes(between))
    if (node->kind == EXPR_INDEX || (node->kind == EXPR_VAR && !is_plain_scalar(node->var) && !node->var->initializer))
      return false;
  return true;
}

static bool can_run_early(const Extraction *extraction, const Stmt *between) {
  FOR_EACH(var, extraction->pending)
    if (reads_before_writing(between, var) || (between->kind != STMT_ASSIGN && stmt_writes(between, var)))
      return false;
  FOR_EACH(node, stmt_nodes(between))
    if (node->kind == EXPR_BINARY && expr_may_trap(node))
      return false;
  return true;
}

static bool pass_statement(Extraction *extraction, const Stmt *between) {
  Draft *draft = extraction->draft;
  if (!can_move_aside(between))
    return draft_refuse(draft,
                        (Remark){.loc = between->loc,
                                 .text = "a statement between the loops touches memory, calls a function or jumps",
                                 .advice = "move it before the first loop or after the second"});
  bool is_early = can_run_early(extraction, between);
  if (!is_early) {
    FOR_EACH(var, stmt_written_variables(between)) {
      PUSH_UNIQUE(extraction->pending, var);
      PUSH_UNIQUE(extraction->lost, var);
    }
    return true;
  }
  FOR_EACH(var, stmt_free_variables(between)) {
    if (!stmt_writes(between, var))
      continue;
    Var *version = var_clone(var);
    block_add(draft->prologue,
              stmt_declare(version, CONTAINS(extraction->pending, var) ? NULL : expr_var(version_of(extraction, var))));
    map_put(&extraction->versions, var, version);
    remove_variable(&extraction->pending, var);
    remove_variable(&extraction->lost, var);
  }
  block_add(draft->prologue, stmt_clone(between, &extraction->versions));
  return true;
}

static bool pass_statements(Extraction *extraction, const SourceLoop *from, const SourceLoop *to) {
  Stmts statements = enclosing_statement(extraction->function, from->stmt)->statements;
  int position = list_find((const void *)statements.items, statements.count, from->stmt);
  for (int i = position + 1; statements.items[i] != to->stmt; i++)
    if (!pass_statement(extraction, statements.items[i]))
      return false;
  return true;
}

// ---- Fusion

// Variables that pointers may reach have no versions.
static bool shares_no_exposed_variable(Extraction *extraction, const Stmt *loop) {
  FOR_EACH(var, stmt_free_variables(loop)) {
    if (!variable_is_exposed(var) || !type_is_scalar(var->type))
      continue;
    bool is_written = stmt_writes(loop, var);
    if (CONTAINS(is_written ? extraction->exposed_mentions : extraction->exposed_writes, var))
      return draft_refuse(
          extraction->draft,
          (Remark){.text = format("both loops use '%s', which is not a plain local variable", var->name)});
    PUSH(extraction->exposed_mentions, var);
    if (is_written)
      PUSH(extraction->exposed_writes, var);
  }
  return true;
}

static bool starts_without_memory(const Stmt *loop) {
  FOR_EACH(node, stmt_nodes(loop->init))
    if (node->kind == EXPR_INDEX || node->kind == EXPR_FIELD || node->kind == EXPR_FUNCTION ||
        (node->kind == EXPR_BINARY && expr_may_trap(node)))
      return false;
  return true;
}

static bool append_loop(Draft *draft, Stmt *later) {
  Stmt *loop = draft->loop;
  if (!starts_without_memory(later))
    return draft_refuse(draft, (Remark){.text = "its first value comes from memory"});
  block_add_all(loop->test, later->test);
  loop->value = expr_binary(OP_AND_THEN, loop->value, later->value);
  loop->body = BLOCK(loop->body, later->body);
  block_add_all(loop->step, later->step);
  return true;
}

// ---- The stage

static bool extract_loop(Extraction *extraction, const SourceLoop *source) {
  Draft *draft = extraction->draft;
  copy_clauses(draft, &extraction->versions);
  if (!add_versions(extraction, source))
    return false;
  Stmt *loop = stmt_clone(source->stmt, &extraction->versions), *block = BLOCK(loop);
  walk_stmt(block, &(Walker){.after_stmt = replace_departure, .context = &(Departing){draft, loop, NULL}});
  if (stmt_may_escape(loop) || stmt_may_escape(loop->init))
    return draft_refuse(draft, (Remark){.text = "the loop is left by a jump that prange cannot repeat"});
  if (!hide_user_reductions(draft, loop, &extraction->versions))
    return false;
  inline_calls(block);
  if (!is_small_enough(loop))
    return refuse_as_too_large(draft);
  if (draft_is_fused(draft) &&
      (!shares_no_exposed_variable(extraction, loop) || (draft->loop && !append_loop(draft, loop))))
    return false;
  block_add_all(draft->prologue, loop->init);
  loop->init = stmt_block();
  draft->loop = draft->loop ? draft->loop : loop;
  return true;
}

bool extract_loops(Draft *draft) {
  Extraction extraction = {.draft = draft, .function = draft->source->function};
  for (int i = 0; i < draft->sources.count; i++)
    if ((i > 0 && !pass_statements(&extraction, draft->sources.items[i - 1], draft->sources.items[i])) ||
        !extract_loop(&extraction, draft->sources.items[i]))
      return false;
  inline_calls(draft->prologue);
  simplify_region(draft);
  if (stmt_has_kind(draft->loop, STMT_CALL) &&
      is_small_enough(draft->loop)) { // of function pointers that are known now
    inline_calls(BLOCK(draft->loop));
    simplify_region(draft);
  }
  start_checker(draft);
  return apply_private_clause(draft, &extraction.versions);
}
