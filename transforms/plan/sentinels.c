// transforms/plan/sentinels.c: accumulations that start from "nothing yet", as in `if (at < 0 || x[i] < best)`.
// The statements that ask about the sentinel become two versions. In one there is nothing yet: it sets twins of the
// variables, and only its first taking counts, which is an argmin of the iteration's number. In the other there is
// something, so it is a plain accumulation, and gets the twins as its first values. It sees the first taking again,
// which a minimum or maximum does not mind.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/find_sentinel.h"
#include "transforms/plan/recurrences.h"
#include "transforms/plan/sweeps.h"

static const char check_name[] = "prange_check_sentinel";

// ---- The versions

typedef struct Version {
  const Sentinel *sentinel;
  bool is_none;
} Version;

static const Expr *answer(const Expr *expr, void *context) {
  const Version *version = context;
  if (!CONTAINS(version->sentinel->askers, expr))
    return NULL;
  bool asks_for_none = sentinel_truth_of(version->sentinel, expr) == version->sentinel->is_none;
  return expr_int(type_is_integer(expr->type) ? expr->type : type_int(), asks_for_none == version->is_none);
}

// A copy of the statements that shares their expressions, by which the askers are known.
static Stmt *copy_statements(const Stmt *stmt) {
  Stmt *copy = arena_copy(stmt, sizeof *stmt);
  copy->statements = (Stmts){0};
  FOR_EACH(inner, stmt->statements)
    block_add(copy, copy_statements(inner));
  copy->body = stmt->body ? copy_statements(stmt->body) : NULL;
  copy->otherwise = stmt->otherwise ? copy_statements(stmt->otherwise) : NULL;
  return copy;
}

static Stmt *version_of(const Sentinel *sentinel, bool is_none, Stmt *(*rewrite)(Stmt *stmt, void *sentinel)) {
  Stmt *version = copy_statements(sentinel->region);
  walk_stmt(version, &(Walker){.before_expr = answer, .context = &(Version){sentinel, is_none}});
  walk_stmt(version, &(Walker){.after_stmt = rewrite, .context = (void *)sentinel});
  return stmt_clone(version, NULL);
}

static Stmt *check_of(const Sentinel *sentinel, const Expr *value) {
  const Var *var = sentinel->carried->var;
  const Expr *asker = sentinel->askers.items[0], *reply = expr_substitute(asker, var, value);
  const Expr *is_none = sentinel_truth_of(sentinel, asker) == sentinel->is_none ? reply : expr_unary(OP_NOT, reply);
  return library_statement(check_name,
                           EXPRS(expr_unary(OP_NOT, is_none), expr_string(draft_name(sentinel->draft, var))));
}

// Values are computed for every taking, so that no load depends on which is the first.
static Stmt *as_first_taking(Stmt *stmt, void *context) {
  const Sentinel *sentinel = context;
  Var *var = stmt_written_variable(stmt);
  if (!var || !draft_carries(sentinel->draft, var))
    return stmt;
  Stmt *block = stmt_block(), *if_first = stmt_block();
  if (var == sentinel->carried->var) {
    block_add(block, sentinel->is_proved ? stmt_block() : check_of(sentinel, stmt->value));
    block_add(if_first, stmt_set(sentinel->when, expr_var(sentinel->number)));
  }
  int position = list_find((const void *)sentinel->affected.items, sentinel->affected.count, var);
  if (position >= 0) {
    block_add(block, stmt);
    block_add(if_first, stmt_set(sentinel->twins.items[position], expr_var(var)));
  }
  block_add(block, stmt_if(expr_var(sentinel->is_first), if_first, NULL));
  return block;
}

static bool mentions_carried(const Draft *draft, const Stmt *code) {
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (carried->incoming && stmt_mentions(code, carried->var))
      return true;
  return false;
}

static bool split_region(Sentinel *sentinel) {
  Draft *draft = sentinel->draft;
  sentinel->number = add_iteration_number(draft);
  sentinel->when = block_define(host_code(draft), "when", expr_long(INT64_MAX));
  FOR_EACH(var, sentinel->affected)
    PUSH(sentinel->twins, draft_variable(draft, format("first_%s", var->name), var->type));
  Stmt *first = stmt_block();
  sentinel->is_first =
      block_define(first, "is_first", expr_binary(OP_LESS, expr_var(sentinel->number), expr_var(sentinel->when)));
  Stmt *takings = version_of(sentinel, true, as_first_taking);
  for (int i = 0; i < sentinel->affected.count; i++) {
    Var *var = sentinel->affected.items[i];
    stmt_substitute(takings, var, expr_var(block_define(first, var->name, expr_var(sentinel->twins.items[i]))));
  }
  block_add(first, takings);
  if (mentions_carried(draft, first))
    return false;
  Stmt *both = BLOCK(first, version_of(sentinel, false, NULL));
  for (int i = 0; i < sentinel->region->statements.count; i++)
    sentinel->block->statements.items[sentinel->position + i] = i ? stmt_block() : both;
  draft_simplify(draft);
  return true;
}

// ---- Whether they do what the region did

static Terms conditions_of(const Assignment *assignment) {
  Terms conditions = {0};
  for (const Context *context = assignment->context; context; context = context->parent)
    if (context->condition)
      FOR_EACH(conjunct, term_conjuncts(context->condition))
        PUSH(conditions, conjunct);
  return conditions;
}

// Whether `a` happens only where `b` would, if that were the first taking.
static bool implies(const Sentinel *sentinel, const Assignment *a, const Assignment *b) {
  Terms given = conditions_of(a);
  FOR_EACH(condition, conditions_of(b))
    if (!CONTAINS(given, condition) && !term_depends_on(condition, sentinel->when))
      return false;
  return true;
}

static bool offers_the_same(const Assignment *later, const Role *role, Term *value) {
  bool is_call = role->fold.nan == NAN_DROPPED && later->value->operands.count == 2 &&
                 CONTAINS(later->value->operands, later->old_value);
  return later->value == value || (is_call && CONTAINS(later->value->operands, value));
}

static bool may_see_twice(const Role *role) {
  return (role_is_extreme(role) || role->kind == CARRIED_PAYLOAD || role->kind == CARRIED_LAST) && !role->is_observed &&
         !role->starts_afresh && !(role->leader && role->leader->is_observed);
}

// Under `auto`, nothing says that it is safe to try what only the first taking does.
static bool continues_twin(const Sentinel *sentinel, Roles roles, Var *var, Var *twin) {
  const Draft *draft = sentinel->draft;
  const Assignment *taking = only_assignment(draft->facts, sentinel->when),
                   *first = only_assignment(draft->facts, twin);
  const Role *role = role_of_variable(roles, var), *twins_role = role_of_variable(roles, twin);
  if (!taking || !first || !twins_role || !implies(sentinel, first, taking) || !implies(sentinel, taking, first) ||
      twins_role->kind != CARRIED_PAYLOAD || twins_role->is_observed)
    return false;
  if (!role)
    return !stmt_mentions(draft->loop, var) && draft->source->marking == LOOP_MARKED;
  FOR_EACH_REF(later, draft->facts->assignments)
    if (later->var == var && (!implies(sentinel, later, taking) || !offers_the_same(later, role, first->value)))
      return false;
  return may_see_twice(role);
}

static void defer_first_values(const Sentinel *sentinel, Term *starts_as_none) {
  Draft *draft = sentinel->draft;
  const Expr *was_none = host_test(draft, starts_as_none);
  was_none = expr_var(block_define(host_code(draft), "was_none", was_none));
  const Expr *is_taken = expr_binary(OP_NOT_EQUAL, expr_var(sentinel->when), expr_long(INT64_MAX));
  for (int i = 0; i < sentinel->affected.count; i++) {
    Var *var = sentinel->affected.items[i];
    draft_defer(
        draft, var,
        stmt_if(expr_binary(OP_AND_THEN, was_none, is_taken), stmt_set(var, expr_var(sentinel->twins.items[i])), NULL));
  }
}

static bool settle_versions(const Sentinel *sentinel) {
  Draft *draft = sentinel->draft;
  Term *starts_as_none = sentinel_is_none_with(sentinel, sentinel->carried->first);
  defer_first_values(sentinel, starts_as_none);
  FOR_EACH(var, sentinel->affected)
    expose_champion(draft, var, term_not(starts_as_none));
  Roles roles = classify_carried(draft->facts, draft->facts->loop);
  for (int i = 0; i < sentinel->affected.count; i++)
    if (!continues_twin(sentinel, roles, sentinel->affected.items[i], sentinel->twins.items[i]))
      return false;
  FOR_EACH(var, sentinel->affected)
    if (!role_of_variable(roles, var) && !var->is_temporary)
      draft_remark(draft, (Remark){.kind = REMARK_ACCUMULATION, .subject = draft_name(draft, var), .text = "first"});
  return !sentinel->is_proved ||
         draft_require(draft, sentinel->start,
                       format("'%s' is not negative", draft_name(draft, sentinel->carried->var)));
}

bool expose_sentinel(Draft *draft, Var *var) {
  Sentinel sentinel = {.draft = draft};
  if (!find_sentinel(&sentinel, var))
    return false;
  Stmt *original = stmt_clone(draft->loop, NULL);
  int late = draft->late.count;
  if (split_region(&sentinel) && settle_versions(&sentinel))
    return true;
  while (draft->late.count > late)
    map_put(&draft->arrivals, draft->late.items[--draft->late.count], NULL);
  undo_trial(draft, original);
  return false;
}

// ---- Checks

static bool is_check(const Stmt *stmt) {
  return stmt_callee(stmt) && string_equal(stmt_callee(stmt)->name, check_name);
}

static bool guard_check(Draft *draft, Stmt *check) {
  const Expr *is_some = check->arguments.items[0];
  const char *name = lvalue_root(expr_deref(check->arguments.items[1]))->text;
  const char *cause = guard_by_inspection(draft, 1, &(Expectation){check, is_some, is_some}, NULL,
                                          format("no value for '%s' looks like none", name));
  return !cause ||
         draft_refuse(draft, (Remark){.text = format("whether '%s' can look unset again depends on %s", name, cause),
                                      .advice = "start from a real value, or keep a flag"});
}

bool guard_sentinels(Draft *draft) {
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (is_check(stmt) && !guard_check(draft, stmt))
      return false;
  return true;
}

static Stmt *unless_check(Stmt *stmt, void *unused) {
  (void)unused;
  return is_check(stmt) ? NULL : stmt;
}

void drop_sentinel_checks(Sweep *main) { walk_stmt(main->body, &(Walker){.after_stmt = unless_check}); }
