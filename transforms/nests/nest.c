#include "transforms/nests/nest.h"
#include "ir/fold.h"
#include "ir/walk.h"
#include "transforms/vector/shapes.h"

enum { MOST_EXPANDED_NODES = 200 };

// ---- Variables

// The one statement in `scope` that gives the variable a value; NULL if there are none or several.
static const Stmt *sole_definition(const Stmt *scope, const Var *var) {
  const Stmt *found = NULL;
  FOR_EACH(stmt, stmt_descendants(scope)) {
    if (stmt_written_variable(stmt) != var || (stmt->kind == STMT_DECLARE && !stmt->value))
      continue;
    if (found)
      return NULL;
    found = stmt;
  }
  return found;
}

static bool is_counted_around(const Stmt *scope, const Var *var, const Stmt *stmt) {
  FOR_EACH(loop, stmt_descendants(scope))
    if (loop->inner && loop->inner->counter == var && stmt_contains(loop->body, stmt))
      return true;
  return false;
}

// Whether its value is the same wherever its variable is in scope.
static bool is_stable(const Stmt *scope, const Stmt *definition) {
  if (!definition || definition->kind != STMT_DECLARE || !type_is_scalar(definition->var->type) ||
      definition->var->is_address_taken || expr_reads_memory(definition->value))
    return false;
  FOR_EACH(read, expr_reads(definition->value)) {
    const Stmt *source = sole_definition(scope, read->var);
    bool is_fixed = !stmt_writes(scope, read->var) || (source && source->var && !read->var->is_address_taken);
    if (!is_fixed && !is_counted_around(scope, read->var, definition))
      return false;
  }
  return true;
}

static const Expr *expand_variable(const Expr *expr, void *scope) {
  const Stmt *definition = expr->kind == EXPR_VAR ? sole_definition(scope, expr->var) : NULL;
  if (!is_stable(scope, definition) || expr_mentions(definition->value, expr->var))
    return NULL;
  const Expr *expanded = expand_definitions(scope, definition->value);
  return expr_nodes(expanded).count <= MOST_EXPANDED_NODES ? expanded : NULL;
}

const Expr *expand_definitions(const Stmt *scope, const Expr *expr) {
  return walk_expr(expr, &(Walker){.before_expr = expand_variable, .context = (void *)scope});
}

// ---- Memory

bool stmt_is_store(const Stmt *stmt) { return stmt->kind == STMT_ASSIGN && stmt->target->kind != EXPR_VAR; }

Exprs memory_accesses(const Stmt *root) {
  Exprs accesses = {0};
  FOR_EACH(stmt, stmt_descendants(root)) {
    FOR_EACH(read, stmt_own_reads(stmt))
      if (read->kind != EXPR_VAR || !type_is_scalar(read->type))
        PUSH(accesses, read);
    if (stmt_is_store(stmt))
      PUSH(accesses, stmt->target);
  }
  return accesses;
}

static void collect_sure_loads(const Expr *expr, Exprs *loads) {
  bool is_lazy =
      expr->kind == EXPR_SELECT || (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE));
  if (expr_is_lvalue(expr) || expr->kind == EXPR_ADDRESS) {
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_FIELD)
      PUSH(*loads, expr);
    return;
  }
  for (int k = 0; k < (is_lazy ? 1 : expr->operands.count); k++)
    collect_sure_loads(operand(expr, k), loads);
}

Exprs sure_loads(const Stmt *block) {
  Exprs loads = {0};
  FOR_EACH(stmt, block->statements) {
    if (stmt->value && stmt->kind != STMT_LOOP)
      collect_sure_loads(stmt->value, &loads);
    if (stmt_may_escape(stmt))
      break;
  }
  return loads;
}

bool writes_only_variables(const Stmt *root) {
  FOR_EACH(stmt, stmt_descendants(root)) {
    const Var *var = stmt_written_variable(stmt);
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_UPDATE || stmt->kind == STMT_ALLOCATE || stmt_is_store(stmt) ||
        (var && (!type_is_scalar(var->type) || var->is_address_taken)))
      return false;
  }
  return true;
}

const Expr *narrowest_subscript(const Expr *index) {
  while (index->kind == EXPR_CAST && type_holds(index->type, operand(index, 0)->type))
    index = operand(index, 0);
  return expr_cast(type_holds(type_int(), index->type) ? type_int() : type_long(), index);
}

static const Var *pointer_origin(const Stmt *body, const Expr *pointer) {
  if (pointer->kind == EXPR_CAST && operand(pointer, 0)->type->kind == TYPE_POINTER)
    return pointer_origin(body, operand(pointer, 0));
  if (pointer->kind == EXPR_ADDRESS)
    return access_origin(body, operand(pointer, 0));
  if (pointer->kind != EXPR_VAR)
    return NULL;
  const Stmt *definition = sole_definition(body, pointer->var);
  if (!stmt_writes(body, pointer->var) || (definition && definition->kind == STMT_ALLOCATE))
    return pointer->var;
  bool is_copy = definition && definition->kind != STMT_CALL && !pointer->var->is_address_taken &&
                 !expr_mentions(definition->value, pointer->var);
  return is_copy ? pointer_origin(body, definition->value) : NULL;
}

const Var *access_origin(const Stmt *body, const Expr *lvalue) {
  const Expr *root = lvalue_root(lvalue);
  if (root->kind == EXPR_VAR)
    return root->var;
  return root->kind == EXPR_INDEX ? pointer_origin(body, operand(root, 0)) : NULL;
}

typedef enum Sharing { UNKNOWN_OBJECT, OWN_OBJECT, MAYBE_IN_PLACE } Sharing;

// `independent` drops the guards that keep footprints apart.
static Sharing sharing_of(const Site *site, const Var *origin) {
  Sharing sharing = UNKNOWN_OBJECT;
  FOR_EACH(footprint, site->sweep->footprints) {
    if (footprint->base == origin && (footprint->may_be_in_place || site->plan->clauses.independent))
      return MAYBE_IN_PLACE;
    if (footprint->base == origin)
      sharing = OWN_OBJECT;
  }
  // All else that an access can start from is a table, or was made by the iteration.
  bool is_own = origin->initializer || !stmt_mentions(site->sweep->body, origin);
  return is_own ? OWN_OBJECT : sharing;
}

static bool is_read_only(const Site *site, const Var *origin) {
  bool is_shared = false;
  FOR_EACH(footprint, site->sweep->footprints) {
    if (footprint->base == origin && footprint->writes)
      return false;
    is_shared |= footprint->base == origin;
  }
  return origin && is_shared && sharing_of(site, origin) == OWN_OBJECT;
}

bool origins_are_apart(const Site *site, const Var *a, const Var *b) {
  if (a != b && (is_read_only(site, a) || is_read_only(site, b)))
    return true;
  if (!a || !b || a == b)
    return false;
  Sharing first = sharing_of(site, a), second = sharing_of(site, b);
  return first != UNKNOWN_OBJECT && second != UNKNOWN_OBJECT && (first == OWN_OBJECT || second == OWN_OBJECT);
}

static const Expr *without_constant(const Expr *index, int64_t *constant) {
  bool cannot_wrap = index->type->is_signed || index->type->size == 8;
  if (index->kind == EXPR_INT) {
    *constant += (int64_t)index->bits;
    return expr_long(0);
  }
  if (index->kind == EXPR_CAST && type_holds(index->type, operand(index, 0)->type))
    return without_constant(operand(index, 0), constant);
  if (index->kind != EXPR_BINARY || index->op != OP_ADD || operand(index, 1)->kind != EXPR_INT || !cannot_wrap)
    return index;
  *constant += (int64_t)operand(index, 1)->bits;
  return without_constant(operand(index, 0), constant);
}

// Splits an address into a constant number of bytes and the rest, which is listed with its scales.
static void split_address(const Expr *lvalue, int64_t *bytes, Exprs *rest) {
  if (lvalue->kind == EXPR_FIELD) {
    *bytes += lvalue->field->offset;
    split_address(operand(lvalue, 0), bytes, rest);
  } else if (lvalue->kind == EXPR_INDEX) {
    const Expr *whole = operand(lvalue, 0);
    int64_t elements = 0;
    PUSH(*rest, without_constant(operand(lvalue, 1), &elements));
    PUSH(*rest, expr_long(lvalue->type->size));
    *bytes += elements * lvalue->type->size;
    split_address(whole->kind == EXPR_ADDRESS       ? operand(whole, 0)
                  : whole->type->kind == TYPE_ARRAY ? whole
                                                    : expr_cast(type_long(), whole),
                  bytes, rest);
  } else {
    PUSH(*rest, lvalue);
  }
}

bool places_are_distinct(const Expr *a, const Expr *b) {
  int64_t first = 0, second = 0;
  Exprs ours = {0}, theirs = {0};
  split_address(a, &first, &ours);
  split_address(b, &second, &theirs);
  for (int k = 0; k < ours.count; k++)
    if (ours.count != theirs.count || !expr_equal(ours.items[k], theirs.items[k]))
      return false;
  return first + a->type->size <= second || second + b->type->size <= first;
}

bool origins_are_apart_unless_equal(const Site *site, const Var *a, const Var *b) {
  return a && b && a != b && !site->plan->clauses.independent && sharing_of(site, a) == MAYBE_IN_PLACE &&
         sharing_of(site, b) == MAYBE_IN_PLACE;
}

bool is_never_written(const Site *site, const Stmt *body, const Expr *lvalue) {
  const Var *origin = access_origin(body, lvalue);
  FOR_EACH(stmt, stmt_descendants(body)) {
    const Function *callee = stmt_callee(stmt);
    if (stmt->kind == STMT_CALL && !(callee && callee->never_returns))
      return false;
    bool writes = stmt_is_store(stmt) || stmt->kind == STMT_UPDATE;
    if (writes && !origins_are_apart(site, origin, access_origin(body, stmt->target)))
      return false;
    if (!writes && origin && stmt_written_variable(stmt) == origin)
      return false;
  }
  return true;
}

// ---- Loops

bool is_plain_counted(const Stmt *loop) {
  if (loop->kind != STMT_LOOP || !loop->inner || loop->init->statements.count != 1 || !block_is_empty(loop->test) ||
      loop->step->statements.count != 1)
    return false;
  const Var *counter = loop->inner->counter;
  const Stmt *init = loop->init->statements.items[0];
  return counter->type->kind == TYPE_INT && counter->type->size <= 8 && stmt_written_variable(init) == counter &&
         init->value && init->kind != STMT_CALL && !expr_mentions(init->value, counter);
}

const Expr *loop_first_value(const Stmt *loop) { return loop->init->statements.items[0]->value; }

const Expr *loop_has_trips(const Stmt *loop) {
  const Expr *upper = loop->inner->upper;
  return expr_binary(loop->inner->step > 0 ? OP_LESS : OP_GREATER, expr_cast(upper->type, loop_first_value(loop)),
                     upper);
}

const Expr *loop_runs(const Stmt *loop) {
  const Expr *trips = loop->inner->uniform_trips;
  return trips ? expr_binary(OP_GREATER, trips, expr_long(0)) : loop_has_trips(loop);
}

const Expr *loop_counter_after(const Stmt *loop, const Expr *trips) {
  const Expr *advance = expr_binary(OP_MULTIPLY, trips, expr_long(loop->inner->step));
  return expr_binary(OP_ADD, expr_cast(type_long(), loop_first_value(loop)), advance);
}

static bool is_state(const Sweep *sweep, const Var *var) {
  FOR_EACH(accumulation, sweep->accumulations)
    if (CONTAINS(accumulation->state, var))
      return true;
  return false;
}

static bool may_be_repeated(const Site *site, const Stmt *body, const Stmt *block, const Stmt *stmt) {
  if (!writes_only_variables(stmt) || stmt_may_escape(stmt) || stmt_has_kind(stmt, STMT_LOOP))
    return false;
  Vars own = stmt_declared_variables(block);
  FOR_EACH(var, stmt_written_variables(stmt))
    if (!CONTAINS(own, var))
      return false;
  FOR_EACH(access, memory_accesses(stmt))
    if (!is_never_written(site, body, access))
      return false;
  return true;
}

Stmt *perfectly_nested_loop(const Site *site, const Stmt *body, const Stmt *block) {
  Stmt *loop = block_is_empty(block) ? NULL : LAST(block->statements);
  if (!loop || !is_plain_counted(loop) || !loop->inner->is_independent || !loop->inner->uniform_trips)
    return NULL;
  FOR_EACH_REF(reduction, loop->inner->reductions)
    if (!is_state(site->sweep, reduction->var))
      return NULL;
  FOR_EACH(stmt, block->statements)
    if (!may_be_repeated(site, body, block, stmt == loop ? loop->init : stmt))
      return NULL;
  return loop;
}

Exprs lossless_conversions(const Sweep *sweep) {
  Exprs conversions = {0};
  FOR_EACH(stmt, sweep->body->statements)
    if (stmt->var && stmt->var == sweep->counter && stmt->value->kind == EXPR_CAST && stmt->var->type->size < 8)
      PUSH(conversions, stmt->value);
  return conversions;
}

// ---- Independence

static bool is_written_origin(const Site *site, const Stmt *body, const Stmt *scope, const Expr *access) {
  FOR_EACH(stmt, stmt_descendants(scope))
    if (stmt_is_store(stmt) && !origins_are_apart(site, access_origin(body, access), access_origin(body, stmt->target)))
      return true;
  return false;
}

Exprs accesses_to_written(const Site *site, const Stmt *body, const Stmt *scope, const Stmt *part) {
  Exprs accesses = {0};
  FOR_EACH(access, memory_accesses(part))
    if (is_written_origin(site, body, scope, access))
      PUSH(accesses, access);
  return accesses;
}

bool are_own_elements(const Site *site, const Stmt *body, Exprs accesses, Var *counter) {
  const Shapes *shapes =
      shapes_of(MAKE(LaneBody, stmt_block(), counter, 1, .signed_wraps = site->unit->signed_overflow_wraps));
  FOR_EACH(access, accesses) {
    Shape shape = shape_of_place(shapes, access);
    if (shape.kind != SHAPE_LINEAR || !expr_is_int(shape.stride, access->type->size) ||
        expr_reads_memory(expr_address(access)))
      return false;
    FOR_EACH(other, accesses)
      if (!expr_equal(access, other) &&
          !origins_are_apart(site, access_origin(body, access), access_origin(body, other)))
        return false;
  }
  return true;
}
