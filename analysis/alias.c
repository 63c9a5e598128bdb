#include "analysis/alias.h"

#include "ir/library.h"
#include "ir/walk.h"

static bool contains_type(const Type *outer, const Type *inner) {
  if (outer->kind == TYPE_OPAQUE || outer->kind == TYPE_VOID || outer->is_union || (outer->kind == TYPE_INT && outer->size == 1))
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

bool variable_is_exposed(const Var *var) {
  return var->storage != STORAGE_LOCAL || var->is_address_taken;
}

static Stmts writers_of(const Function *function, const Var *var) {
  Stmts writers = {0};
  FOR_EACH(stmt, stmt_descendants(function->body))
    if (stmt_written_variable(stmt) == var && (stmt->kind != STMT_DECLARE || stmt->value))
      PUSH(writers, stmt);
  return writers;
}

static bool is_fully_visible(const Function *function, const Var *var) {
  return !variable_is_exposed(var) && !stmt_has_kind(function->body, STMT_OPAQUE);
}

bool variable_is_stable(const Function *function, const Var *var) {
  Stmts writers = writers_of(function, var);
  return is_fully_visible(function, var) && (!writers.count || (writers.count == 1 && writers.items[0]->var == var));
}

// The variable that a pointer expression offsets, if any.
static Var *offset_from(const Expr *pointer) {
  if (pointer->kind == EXPR_CAST && operand(pointer, 0)->type->kind == TYPE_POINTER)
    return offset_from(operand(pointer, 0));
  if (pointer->kind == EXPR_ADDRESS) {
    const Expr *root = lvalue_root(operand(pointer, 0));
    return root->kind == EXPR_INDEX ? offset_from(operand(root, 0)) : NULL;
  }
  return pointer->kind == EXPR_VAR ? pointer->var : NULL;
}

// Whether the value of `expr` may lead to where `pointer` does.
static bool carries(const Expr *expr, const Var *pointer) {
  if (expr->kind == EXPR_VAR || expr->kind == EXPR_ADDRESS)
    return offset_from(expr) == pointer || (expr->kind == EXPR_ADDRESS && !offset_from(expr) && expr_mentions(expr, pointer));
  if (expr_is_lvalue(expr) || (expr->kind == EXPR_BINARY && op_is_comparison(expr->op)) || (expr->kind == EXPR_UNARY && expr->op == OP_NOT))
    return false;
  FOR_EACH(inner, expr->operands)
    if (carries(inner, pointer))
      return true;
  return false;
}

static bool leaks(const Stmt *stmt, const void *pointer) {
  LibraryRole role = library_role(stmt_callee(stmt));
  bool keeps_nothing = role == LIBRARY_FREE || role == LIBRARY_OUTPUT || (!stmt->target && (role == LIBRARY_COPY || role == LIBRARY_FILL));
  FOR_EACH(argument, stmt->arguments)
    if (!keeps_nothing && carries(argument, pointer))
      return true;
  return (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) && stmt->value && carries(stmt->value, pointer);
}

// The allocation that is the only source of the pointer's value, through the temporary that took its result.
static const Stmt *allocation_of(const Function *function, const Var *pointer) {
  Stmts writers = writers_of(function, pointer);
  if (writers.count != 1 || !is_fully_visible(function, pointer))
    return NULL;
  const Stmt *writer = writers.items[0];
  if (writer->kind == STMT_ALLOCATE || writer->kind == STMT_CALL)
    return writer->kind == STMT_ALLOCATE || library_role(stmt_callee(writer)) == LIBRARY_ALLOCATE ? writer : NULL;
  const Expr *value = writer->value->kind == EXPR_CAST ? operand(writer->value, 0) : writer->value;
  return value->kind == EXPR_VAR && value->var->is_temporary ? allocation_of(function, value->var) : NULL;
}

static const Expr *allocated_bytes(const Function *function, const Stmt *allocation) {
  const Expr *bytes = allocation->kind == STMT_ALLOCATE ? allocation->value : LAST(allocation->arguments);
  if (allocation->kind == STMT_CALL && string_equal(stmt_callee(allocation)->name, "calloc"))
    bytes = expr_binary(OP_MULTIPLY, allocation->arguments.items[0], bytes);
  FOR_EACH(read, expr_reads(bytes))
    if (read->kind != EXPR_VAR || read->var->is_temporary || !variable_is_stable(function, read->var))
      return NULL;
  return bytes;
}

Provenance provenance_of_pointer(const Function *function, Var *pointer) {
  bool is_parameter = CONTAINS(function->parameters, pointer);
  const Stmt *allocation = is_parameter ? NULL : allocation_of(function, pointer);
  bool is_copied = !is_fully_visible(function, pointer) || stmt_any(function->body, leaks, pointer);
  return (Provenance){.is_fresh = allocation && !is_copied,
                      .is_restrict = pointer->is_restrict && !is_copied,
                      .bytes = allocation ? allocated_bytes(function, allocation) : NULL};
}
