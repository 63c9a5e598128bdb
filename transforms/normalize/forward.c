// transforms/normalize/forward.c: moves values to where they are used, so that one statement shows a whole update.
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

typedef LIST(int) Positions;

// One block while its statements are rewritten. A removed statement leaves a NULL.
typedef struct Run {
  const Names *names;
  Stmts statements;
  Map mentions; // from variables to Positions, one for each mention
} Run;

static void note_mentions(Run *run, Exprs nodes, int position) {
  FOR_EACH(node, nodes) {
    if (node->kind != EXPR_VAR)
      continue;
    if (!map_get(&run->mentions, node->var))
      map_put(&run->mentions, node->var, NEW(Positions));
    PUSH(*(Positions *)map_get(&run->mentions, node->var), position);
  }
}

typedef struct Uses {
  Positions positions;
  int first, last;
} Uses;

static Uses uses_after(const Run *run, const Var *var, int position) {
  Uses uses = {.first = run->statements.count};
  const Positions *all = map_get(&run->mentions, var);
  for (int i = 0; all && i < all->count; i++) {
    int at = all->items[i];
    if (at <= position || !run->statements.items[at])
      continue;
    PUSH(uses.positions, at);
    uses.first = at < uses.first ? at : uses.first;
    uses.last = at > uses.last ? at : uses.last;
  }
  return uses;
}

static const Expr *assigned_value(const Stmt *stmt, const Var *var) {
  if (stmt->kind == STMT_BLOCK)
    return stmt->statements.count == 1 && !stmt_is_left(stmt) ? assigned_value(stmt->statements.items[0], var) : NULL;
  if (stmt->kind == STMT_ASSIGN)
    return expr_is_var(stmt->target, var) ? stmt->value : NULL;
  if (stmt->kind != STMT_IF || !var->is_temporary)
    return NULL;
  const Expr *if_true = assigned_value(stmt->body, var), *if_false = assigned_value(stmt->otherwise, var);
  return if_true && if_false ? expr_select(stmt->value, if_true, if_false) : NULL;
}

// `T x; ... x = e;` is `... T x = e;`.
static void join_declaration(Run *run, int position) {
  Var *var = run->statements.items[position]->var;
  Uses uses = uses_after(run, var, position);
  if (!uses.positions.count)
    return;
  Stmt *first = run->statements.items[uses.first];
  const Expr *value = assigned_value(first, var);
  if (!value || expr_mentions(value, var) || var->type->kind == TYPE_ARRAY)
    return;
  run->statements.items[uses.first] = stmt_at(stmt_declare(var, value), first->loc);
  run->statements.items[position] = NULL;
}

static bool is_fixed_place(const Expr *lvalue) {
  if (lvalue->kind == EXPR_INDEX && operand(lvalue, 1)->kind != EXPR_INT)
    return false;
  bool is_part = lvalue->kind == EXPR_FIELD || lvalue->kind == EXPR_INDEX;
  return is_part ? is_fixed_place(operand(lvalue, 0)) : lvalue->kind == EXPR_VAR;
}

static bool costs_nothing(const Names *names, const Expr *value) {
  if (value->kind == EXPR_CAST)
    return value->type->kind == TYPE_POINTER && costs_nothing(names, operand(value, 0));
  if (value->kind == EXPR_ADDRESS)
    return is_fixed_place(operand(value, 0)) && !expr_reads_memory(value);
  return value->kind == EXPR_INT || value->kind == EXPR_FLOAT || value->kind == EXPR_FUNCTION ||
         (value->kind == EXPR_VAR && name_is_plain(names, value->var));
}

static bool children_mention(const Stmt *stmt, const Var *var) {
  FOR_EACH(child, stmt_children(stmt))
    if (stmt_mentions(child, var))
      return true;
  return false;
}

static bool updates_what_is_read(const Stmt *user, const Expr *value) {
  FOR_EACH(stmt, stmt_descendants(user))
    FOR_EACH(read, expr_reads(value))
      if (stmt->kind == STMT_ASSIGN && (read->kind != EXPR_VAR || read == value) && expr_equal(stmt->target, read))
        return true;
  return false;
}

// In its user's expression, a product might be fused where the original's is not.
static bool is_floating_product(const Expr *value) {
  if (value->kind == EXPR_UNARY && value->op == OP_NEGATE)
    return is_floating_product(operand(value, 0));
  return value->kind == EXPR_BINARY && value->op == OP_MULTIPLY && type_is_floating(value->type);
}

static bool is_worth_forwarding(const Run *run, const Stmt *declaration, Uses uses) {
  const Var *var = declaration->var;
  const Expr *value = declaration->value;
  if (costs_nothing(run->names, value) && (var->is_temporary || var->type->kind == TYPE_POINTER))
    return true;
  const Stmt *user = run->statements.items[uses.last];
  if (uses.first != uses.last || user->kind == STMT_LOOP || children_mention(user, var) || is_floating_product(value))
    return false;
  return (uses.positions.count == 1 || expr_is_lvalue(value)) &&
         (var->is_temporary || updates_what_is_read(user, value));
}

static bool keeps_its_value(const Run *run, int position, int last) {
  const Stmt *declaration = run->statements.items[position];
  for (int i = position + 1; i <= last; i++) {
    const Stmt *stmt = run->statements.items[i];
    if (!stmt)
      continue;
    bool reads_first = i == last && stmt->kind != STMT_LOOP && !children_mention(stmt, declaration->var);
    if (stmt_writes(stmt, declaration->var) || (!reads_first && may_change(run->names, stmt, declaration->value)))
      return false;
  }
  return true;
}

// Remarks and generated code then speak of the user's `row`, and not of `malloc_result`.
static void bequeath_name(const Var *var, const Expr *value) {
  while (value->kind == EXPR_CAST)
    value = operand(value, 0);
  if (!var->is_temporary && value->kind == EXPR_VAR && value->var->is_temporary)
    value->var->name = var->name;
}

static void forward_declaration(Run *run, int position) {
  const Stmt *declaration = run->statements.items[position];
  Uses uses = uses_after(run, declaration->var, position);
  if (!uses.positions.count || !type_is_scalar(declaration->var->type) ||
      expr_mentions(declaration->value, declaration->var) || !is_worth_forwarding(run, declaration, uses) ||
      !keeps_its_value(run, position, uses.last))
    return;
  FOR_EACH_REF(at, uses.positions) {
    if (at == uses.positions.items || at[-1] != *at)
      stmt_substitute(run->statements.items[*at], declaration->var, declaration->value);
    note_mentions(run, expr_nodes(declaration->value), *at);
  }
  bequeath_name(declaration->var, declaration->value);
  run->statements.items[position] = NULL;
}

static void forward_in_block(const Names *names, Stmt *block) {
  Run run = {.names = names, .statements = LIST_COPY(block->statements)};
  for (int i = 0; i < run.statements.count; i++)
    note_mentions(&run, stmt_nodes(run.statements.items[i]), i);
  for (int i = 0; i < run.statements.count; i++) {
    const Stmt *stmt = run.statements.items[i];
    if (stmt && stmt->kind == STMT_DECLARE && name_is_own(names, stmt->var))
      (stmt->value ? forward_declaration : join_declaration)(&run, i);
  }
  block->statements = block_of(run.statements.count, run.statements.items)->statements;
}

// What a loop's test declares is in scope in the rest of the iteration.
static void forward_in_test(const Names *names, Stmt *loop) {
  if (!loop->value || block_is_empty(loop->test))
    return;
  Stmt *rest = stmt_if(loop->value, BLOCK(loop->body, loop->step), NULL);
  block_add(loop->test, rest);
  forward_in_block(names, loop->test);
  loop->test->statements.count--;
  loop->value = rest->value;
}

static void forward_within(const Names *names, Stmt *stmt) {
  FOR_EACH(child, stmt_children(stmt))
    if (child != stmt->init && child != stmt->test)
      forward_within(names, child);
  if (stmt->kind == STMT_BLOCK)
    forward_in_block(names, stmt);
  if (stmt->kind == STMT_LOOP)
    forward_in_test(names, stmt);
}

void forward_temporaries(Stmt *root) {
  Names names = names_in(root);
  forward_within(&names, root);
}

// ---- Stores

typedef struct Stored {
  const Expr *place;
  Var *value;
  bool is_used;
} Stored;

static const Expr *take_stored(const Expr *expr, void *context) {
  Stored *stored = context;
  if (expr->kind == EXPR_ADDRESS)
    return expr;
  if (!expr_equal(expr, stored->place))
    return NULL;
  stored->is_used = true;
  return expr_var(stored->value);
}

static bool assigns(const Stmt *stmt, const void *place) { return stmt->target && expr_equal(stmt->target, place); }

static bool is_forwardable_store(const Stmt *stmt) {
  return stmt->kind == STMT_ASSIGN && !lvalue_variable(stmt->target) && type_is_scalar(stmt->target->type) &&
         !(stmt->target->kind == EXPR_FIELD && stmt->target->field->is_bit_field) &&
         !expr_reads_memory(expr_address(stmt->target));
}

static void take_stored_in(const Names *names, const Stmt *block, int first, Stored *stored) {
  for (int i = first; i < block->statements.count; i++) {
    Stmt *stmt = block->statements.items[i];
    if (stmt->kind == STMT_LOOP || stmt_any(stmt, assigns, stored->place))
      return;
    stmt->value = walk_expr(stmt->value, &(Walker){.before_expr = take_stored, .context = stored});
    if (stmt->kind == STMT_IF) {
      take_stored_in(names, stmt->body, 0, stored);
      take_stored_in(names, stmt->otherwise, 0, stored);
    }
    if (may_change(names, stmt, stored->place))
      return;
  }
}

static void forward_stores_in(const Names *names, Stmt *block) {
  for (int i = 0; i < block->statements.count; i++) {
    Stmt *store = block->statements.items[i];
    if (!is_forwardable_store(store))
      continue;
    Stored stored = {store->target, var_new("stored", store->target->type), false};
    take_stored_in(names, block, i + 1, &stored);
    if (!stored.is_used)
      continue;
    block_insert(block, i++, stmt_at(stmt_declare(stored.value, store->value), store->loc));
    store->value = expr_var(stored.value);
  }
}

void forward_stores(Stmt *root) {
  Names names = names_in(root);
  FOR_EACH(stmt, stmt_descendants(root))
    forward_stores_in(&names, stmt);
}
