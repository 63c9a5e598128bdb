#include "analysis/alias.h"

#include "analysis/outline.h"
#include "ir/library.h"
#include "ir/walk.h"

static bool contains_type(const Type *outer, const Type *inner) {
  if (outer->kind == TYPE_OPAQUE || outer->kind == TYPE_VOID || outer->is_union ||
      (outer->kind == TYPE_INT && outer->size == 1))
    return true;
  if (inner->kind == TYPE_ARRAY)
    return contains_type(outer, inner->element);
  if (outer->kind == inner->kind && outer->size == inner->size)
    return true;
  FOR_EACH(field, outer->fields)
    if (contains_type(field->type, inner))
      return true;
  return (outer->kind == TYPE_ARRAY || outer->kind == TYPE_COMPLEX) && contains_type(outer->element, inner);
}

bool types_may_alias(const Unit *unit, const Type *a, const Type *b) {
  return !unit->strict_aliasing || !a || !b || contains_type(a, b) || contains_type(b, a);
}

const Expr *lvalue_member(const Expr *lvalue) {
  const Expr *member = NULL;
  for (const Expr *part = lvalue; part->kind == EXPR_FIELD || part->kind == EXPR_INDEX; part = operand(part, 0)) {
    if (part->may_alias || operand(part, 0)->type->is_union)
      return NULL;
    member = !member && part->kind == EXPR_FIELD ? part : member;
    if (operand(part, 0)->type->kind == TYPE_POINTER)
      break;
  }
  return member;
}

static const Expr *outer_member(const Expr *member) { return lvalue_member(operand(member, 0)); }

bool members_are_same(const Expr *a, const Expr *b) {
  return a && b ? a->field == b->field && members_are_same(outer_member(a), outer_member(b)) : a == b;
}

bool members_may_alias(const Unit *unit, const Expr *a, const Expr *b) {
  if (!unit->strict_aliasing || !a || !b)
    return true;
  const Type *ours = operand(a, 0)->type, *theirs = operand(b, 0)->type;
  if (ours != theirs)
    return types_may_alias(unit, ours, theirs);
  return a->field->offset == b->field->offset && members_may_alias(unit, outer_member(a), outer_member(b));
}

bool variable_is_exposed(const Var *var) {
  return var->storage != STORAGE_LOCAL || (var->is_address_taken && !var->is_vla);
}

// Each loop asks about the whole function, so that is walked once.
typedef struct Overview {
  Map writers; // from variables to Stmts
  Map leaked;  // the pointers that are copied
  bool has_opaque;
} Overview;

static bool leaks(const Stmt *stmt, const void *pointer);

static const Overview *overview_of(const Function *function) {
  if (function->overview)
    return function->overview;
  Overview *overview = NEW(Overview);
  FOR_EACH(stmt, stmt_descendants(function->body)) {
    const Var *written = stmt->kind != STMT_DECLARE || stmt->value ? stmt_written_variable(stmt) : NULL;
    if (written && !map_get(&overview->writers, written))
      map_put(&overview->writers, written, NEW(Stmts));
    if (written)
      PUSH(*(Stmts *)map_get(&overview->writers, written), stmt);
    overview->has_opaque |= stmt->kind == STMT_OPAQUE;
    FOR_EACH(expr, stmt_operands(stmt))
      FOR_EACH(node, expr_nodes(expr))
        if (node->kind == EXPR_VAR && node->type->kind == TYPE_POINTER && leaks(stmt, node->var))
          map_put(&overview->leaked, node->var, node);
  }
  return ((Function *)function)->overview = overview;
}

static Stmts writers_of(const Function *function, const Var *var) {
  const Stmts *writers = map_get(&overview_of(function)->writers, var);
  return writers ? *writers : (Stmts){0};
}

static bool is_fully_visible(const Function *function, const Var *var) {
  return !variable_is_exposed(var) && !overview_of(function)->has_opaque;
}

// It keeps its first value.
static bool variable_is_stable(const Function *function, const Var *var) {
  Stmts writers = writers_of(function, var);
  return is_fully_visible(function, var) && (!writers.count || (writers.count == 1 && writers.items[0]->var == var));
}

static bool is_stable_expr(const Function *function, const Expr *expr) {
  FOR_EACH(read, expr_reads(expr))
    if (read->kind != EXPR_VAR || read->var->is_temporary || !variable_is_stable(function, read->var))
      return false;
  return !function->has_unstructured_jumps;
}

const Expr *stable_value(const Function *function, const Var *var) {
  Stmts writers = writers_of(function, var);
  const Stmt *declaration = writers.count == 1 && writers.items[0]->kind == STMT_DECLARE ? writers.items[0] : NULL;
  return declaration && is_fully_visible(function, var) && is_stable_expr(function, declaration->value)
             ? declaration->value
             : NULL;
}

Var *pointer_variable(const Expr *pointer) {
  if (pointer->kind == EXPR_CAST && operand(pointer, 0)->type->kind == TYPE_POINTER)
    return pointer_variable(operand(pointer, 0));
  if (pointer->kind == EXPR_ADDRESS) {
    const Expr *root = lvalue_root(operand(pointer, 0));
    return root->kind == EXPR_INDEX ? pointer_variable(operand(root, 0)) : NULL;
  }
  return pointer->kind == EXPR_VAR ? pointer->var : NULL;
}

// Whether the value of `expr` may lead to where `pointer` does.
static bool carries(const Expr *expr, const Var *pointer) {
  if (expr->kind == EXPR_VAR || expr->kind == EXPR_ADDRESS)
    return pointer_variable(expr) == pointer ||
           (expr->kind == EXPR_ADDRESS && !pointer_variable(expr) && expr_mentions(expr, pointer));
  if (expr_is_lvalue(expr) || (expr->kind == EXPR_BINARY && op_is_comparison(expr->op)) ||
      (expr->kind == EXPR_UNARY && expr->op == OP_NOT))
    return false;
  FOR_EACH(inner, expr->operands)
    if (carries(inner, pointer))
      return true;
  return false;
}

static bool leaks(const Stmt *stmt, const void *pointer) {
  LibraryRole role = library_role(stmt_callee(stmt));
  bool keeps_nothing = role == LIBRARY_FREE || role == LIBRARY_OUTPUT ||
                       (!stmt->target && (role == LIBRARY_COPY || role == LIBRARY_FILL));
  FOR_EACH(argument, stmt->arguments)
    if (!keeps_nothing && carries(argument, pointer))
      return true;
  return (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE || stmt->kind == STMT_RETURN) && stmt->value &&
         carries(stmt->value, pointer);
}

static const Stmt *allocation_among(const Function *function, const Var *pointer, Stmts writers) {
  if (writers.count != 1 || !is_fully_visible(function, pointer))
    return NULL;
  const Stmt *writer = writers.items[0];
  if (writer->kind == STMT_ALLOCATE || writer->kind == STMT_CALL)
    return writer->kind == STMT_ALLOCATE || library_role(stmt_callee(writer)) == LIBRARY_ALLOCATE ? writer : NULL;
  const Expr *value = writer->value->kind == EXPR_CAST ? operand(writer->value, 0) : writer->value;
  if (value->kind != EXPR_VAR || !value->var->is_temporary)
    return NULL;
  FOR_EACH(stmt, stmt_descendants(function->body))
    if (stmt != writer && leaks(stmt, value->var))
      return NULL;
  return allocation_of(function, value->var);
}

const Stmt *allocation_of(const Function *function, const Var *pointer) {
  return allocation_among(function, pointer, writers_of(function, pointer));
}

static const Stmt *declaring_block(const Function *function, const Var *var) {
  FOR_EACH(block, stmt_descendants(function->body))
    FOR_EACH(stmt, block->statements)
      if (stmt->var == var)
        return block;
  return function->body;
}

// The size must be made of variables that live as long as the pointer does.
static const Expr *allocated_bytes(const Function *function, const Stmt *allocation, const Var *pointer) {
  const Expr *bytes = allocation->kind == STMT_ALLOCATE ? allocation->value : LAST(allocation->arguments);
  if (allocation->kind == STMT_CALL && string_equal(stmt_callee(allocation)->name, "calloc"))
    bytes = expr_binary(OP_MULTIPLY, allocation->arguments.items[0], bytes);
  FOR_EACH(read, expr_reads(bytes))
    if (read->kind == EXPR_VAR &&
        !stmt_contains(declaring_block(function, read->var), declaring_block(function, pointer)))
      return NULL;
  return is_stable_expr(function, bytes) ? bytes : NULL;
}

static bool follows_pointer(const Expr *expr, const Var *pointer) {
  if (!expr || expr->kind == EXPR_ADDRESS || expr->kind == EXPR_SELECT ||
      (expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE)))
    return false;
  FOR_EACH(inner, expr->operands)
    if (follows_pointer(inner, pointer))
      return true;
  return expr->kind == EXPR_INDEX && expr_is_var(operand(expr, 0), pointer) && expr_is_int(operand(expr, 1), 0);
}

static bool is_followed_before(const Function *function, const Stmt *later, const Var *pointer) {
  const Stmt *around = enclosing_statement(function, later);
  if (!around)
    return false;
  FOR_EACH(stmt, around->statements) {
    if (stmt == later)
      break;
    if (!stmt->body && (follows_pointer(stmt->value, pointer) || follows_pointer(stmt->target, pointer)))
      return true;
  }
  return is_followed_before(function, around, pointer);
}

static bool hands_out(const Expr *expr, const Var *var) {
  if (var->type->kind == TYPE_POINTER)
    return carries(expr, var);
  FOR_EACH(node, expr_nodes(expr))
    if (node->kind == EXPR_ADDRESS && lvalue_variable(operand(node, 0)) == var)
      return true;
  return false;
}

static bool reads_or_hands_out(const Stmt *stmt, const Var *var) {
  FOR_EACH(read, stmt_own_reads(stmt)) {
    const Expr *root = lvalue_root(read);
    if (root->kind == EXPR_INDEX ? expr_mentions(operand(root, 0), var)
                                 : expr_is_var(root, var) && var->type->kind != TYPE_POINTER)
      return true;
  }
  LibraryRole role = library_role(stmt_callee(stmt));
  bool only_writes_first = role == LIBRARY_FREE || (!stmt->target && (role == LIBRARY_FILL || role == LIBRARY_COPY));
  for (int i = only_writes_first; i < stmt->arguments.count; i++)
    if (hands_out(stmt->arguments.items[i], var))
      return true;
  return stmt->value && !stmt->body && hands_out(stmt->value, var);
}

static bool is_read_outside(const Stmt *stmt, Stmts loops, const Var *var) {
  if (CONTAINS(loops, stmt))
    return false;
  FOR_EACH(child, stmt_children(stmt))
    if (is_read_outside(child, loops, var))
      return true;
  return stmt->kind == STMT_OPAQUE || reads_or_hands_out(stmt, var);
}

bool memory_is_read_elsewhere(const Function *function, Stmts loops, Var *var) {
  bool is_own = var->type->kind == TYPE_POINTER ? !CONTAINS(function->parameters, var) && allocation_of(function, var)
                                                : var->storage == STORAGE_LOCAL;
  return !is_own || is_read_outside(function->body, loops, var);
}

bool swapped_memory_is_read_elsewhere(const Function *function, Stmt *loop, Var *pointer) {
  Stmts writers = {0};
  FOR_EACH(writer, writers_of(function, pointer))
    if (!stmt_contains(loop, writer))
      PUSH(writers, writer);
  return CONTAINS(function->parameters, pointer) || !allocation_among(function, pointer, writers) ||
         is_read_outside(function->body, BLOCK(loop)->statements, pointer);
}

Provenance provenance_of_pointer(const Function *function, const Stmt *loop, Var *pointer) {
  bool is_valid = !function->has_unstructured_jumps && variable_is_stable(function, pointer) &&
                  is_followed_before(function, loop, pointer);
  bool is_parameter = CONTAINS(function->parameters, pointer);
  const Stmt *allocation = is_parameter ? NULL : allocation_of(function, pointer);
  bool is_copied = !is_fully_visible(function, pointer) || map_get(&overview_of(function)->leaked, pointer);
  return (Provenance){.is_fresh = allocation && !is_copied,
                      .is_restrict = pointer->is_restrict && !is_copied,
                      .valid_bytes = is_valid ? pointer->type->element->size : 0,
                      .bytes = allocation ? allocated_bytes(function, allocation, pointer) : NULL};
}
