// transforms/gpu/pointers.c: groups pointers by union and find.
#include "transforms/gpu/pointers.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/accesses.h"
#include "transforms/gpu/support.h"

struct Pointers {
  Map groups;  // of the value of a variable, or of a function's result
  Map storage; // of the address of a variable
  Vars bases;
  bool translates;
};

static bool is_pointer(const Expr *expr) { return expr && expr->type->kind == TYPE_POINTER; }

static PointerGroup *root_of(PointerGroup *group) {
  while (group->parent)
    group = group->parent;
  return group;
}

static PointerGroup *join(PointerGroup *a, PointerGroup *b) {
  a = root_of(a);
  b = root_of(b);
  if (a == b)
    return a;
  FOR_EACH(base, b->bases)
    PUSH(a->bases, base);
  a->other_hosts += b->other_hosts;
  a->private_roots += b->private_roots;
  a->is_compared |= b->is_compared;
  a->is_seen |= b->is_seen;
  b->parent = a;
  return a;
}

static PointerGroup *group_in(Map *map, const void *key, int private_roots) {
  if (!map_get(map, key))
    map_put(map, key, MAKE(PointerGroup, .private_roots = private_roots));
  return root_of(map_get(map, key));
}

static PointerGroup *group_of_key(Pointers *pointers, const void *key) { return group_in(&pointers->groups, key, 0); }

static PointerGroup *group_of(Pointers *pointers, const Expr *pointer) {
  if (pointer->kind == EXPR_VAR)
    return group_of_key(pointers, pointer->var);
  if (pointer->kind == EXPR_SELECT)
    return join(group_of(pointers, operand(pointer, 1)), group_of(pointers, operand(pointer, 2)));
  if (pointer->kind == EXPR_CAST && is_pointer(operand(pointer, 0)))
    return group_of(pointers, operand(pointer, 0));
  if (pointer->kind != EXPR_ADDRESS) // null, or a value from memory or from an integer
    return MAKE(PointerGroup, .is_seen = !expr_is_int(pointer, 0) && pointer->kind != EXPR_FUNCTION);
  const Expr *place = operand(pointer, 0), *through = accessed_pointer(place);
  if (through)
    return group_of(pointers, through);
  const Var *var = lvalue_variable(place);
  return var ? group_in(&pointers->storage, var, 1) : MAKE(PointerGroup, .private_roots = 1);
}

const PointerGroup *pointers_group(Pointers *pointers, const Expr *pointer) { return group_of(pointers, pointer); }

static void expose(Pointers *pointers, const Expr *value) {
  if (is_pointer(value))
    group_of(pointers, value)->is_seen = true;
}

static void flow(Pointers *pointers, const void *into, const Expr *value) {
  if (is_pointer(value))
    join(group_of_key(pointers, into), group_of(pointers, value));
}

static void visit_expr(Pointers *pointers, const Expr *expr) {
  const Expr *first = expr->operands.count ? operand(expr, 0) : NULL;
  if (expr->kind == EXPR_AGGREGATE) {
    FOR_EACH(element, expr->operands)
      expose(pointers, element);
  } else if ((expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT) ||
             (expr->kind == EXPR_ADDRESS && first->kind == EXPR_VAR)) {
    expose(pointers, first);
  } else if (expr->kind == EXPR_BINARY && is_pointer(first) &&
             (op_is_comparison(expr->op) || expr->op == OP_DISTANCE)) {
    if (!expr_is_int(first, 0) && !expr_is_int(operand(expr, 1), 0))
      join(group_of(pointers, first), group_of(pointers, operand(expr, 1)))->is_compared = true;
  } else if (is_pointer(expr)) {
    group_of(pointers, expr);
  }
}

static void visit_call(Pointers *pointers, const Stmt *call) {
  const Function *callee = stmt_callee(call);
  for (int i = 0; i < callee->parameters.count && callee->body; i++)
    flow(pointers, callee->parameters.items[i], call->arguments.items[i]);
  if (!is_pointer(call->target))
    return;
  if (callee->body) {
    flow(pointers, callee, call->target);
  } else { // memcpy and its kin return their first argument, perhaps translated
    join(group_of(pointers, call->target), group_of(pointers, call->arguments.items[0]));
  }
}

static void visit_code(Pointers *pointers, const Stmt *code, const void *owner) {
  Stmts statements = stmt_descendants(code);
  FOR_EACH(stmt, statements) {
    if (stmt->kind == STMT_DECLARE)
      flow(pointers, stmt->var, stmt->value);
    else if (stmt->kind == STMT_ALLOCATE)
      group_of_key(pointers, stmt->var)->private_roots++;
    else if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR)
      flow(pointers, stmt->target->var, stmt->value);
    else if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_UPDATE)
      expose(pointers, stmt->value);
    else if (stmt->kind == STMT_RETURN)
      flow(pointers, owner, stmt->value);
    else if (stmt->kind == STMT_CALL)
      visit_call(pointers, stmt);
  }
  Exprs nodes = stmt_nodes(code);
  FOR_EACH(node, nodes)
    visit_expr(pointers, node);
}

Pointers *pointers_analyse(const Sweep *sweep, Stmt *code, Vars results) {
  Pointers *pointers = NEW(Pointers);
  FOR_EACH(footprint, sweep->footprints)
    if (footprint->base)
      PUSH_UNIQUE(pointers->bases, footprint->base);
  Vars hosts = stmt_free_variables(code);
  FOR_EACH(var, hosts) {
    PointerGroup *group = group_of_key(pointers, var);
    if (CONTAINS(pointers->bases, var))
      PUSH(group->bases, var);
    else
      group->other_hosts++;
    group->is_seen = CONTAINS(results, var);
  }
  visit_code(pointers, code, code);
  Functions callees = called_functions(code);
  FOR_EACH(callee, callees)
    visit_code(pointers, callee->body, callee);
  return pointers;
}

bool group_keeps_host_addresses(const PointerGroup *group) {
  return group->is_seen || group->other_hosts || (group->is_compared && group->bases.count > 1);
}

bool group_is_private(const PointerGroup *group) { return !group->bases.count && !group_keeps_host_addresses(group); }

bool group_is_shared(const PointerGroup *group) { return !group->private_roots && !group->is_seen; }

bool group_is_read_only(const Sweep *sweep, const PointerGroup *group) {
  FOR_EACH(footprint, sweep->footprints)
    if (footprint->writes && CONTAINS(group->bases, footprint->base))
      return false;
  return !group_keeps_host_addresses(group) && !group->private_roots;
}

// ---- Translation

static const Expr *translated(Target target, const Expr *pointer, void *context) {
  Pointers *pointers = context;
  if (!group_keeps_host_addresses(group_of(pointers, pointer)))
    return NULL;
  pointers->translates = true;
  return library_call("prange_translate", target.address->type,
                      target.offset ? EXPRS(target.address, expr_long(target.offset)) : EXPRS(target.address));
}

static bool translate_stmt(Stmt *stmt, void *context) {
  bool calls_library = stmt->kind == STMT_CALL && !stmt_callee(stmt)->body;
  for (int i = 0; i < stmt->arguments.count; i++) {
    const Expr *argument = stmt->arguments.items[i], *value = redirect_loads(argument, translated, context);
    const Expr *moved =
        calls_library && is_pointer(argument) ? translated((Target){value, 0}, argument, context) : NULL;
    stmt->arguments.items[i] = moved ? moved : value;
  }
  stmt->value = redirect_loads(stmt->value, translated, context);
  stmt->target = redirect_loads(stmt->target, translated, context);
  return true;
}

void pointers_apply(Pointers *pointers, Kernel *kernel) {
  FOR_EACH(base, pointers->bases)
    if (!group_keeps_host_addresses(group_of_key(pointers, base)))
      PUSH(kernel->rebased, base);
  Walker walker = {.before_stmt = translate_stmt, .context = pointers};
  walk_stmt(kernel->body, &walker);
  Functions callees = called_functions(kernel->body);
  FOR_EACH(callee, callees)
    walk_stmt(callee->body, &walker);
  kernel->translates = pointers->translates;
}
