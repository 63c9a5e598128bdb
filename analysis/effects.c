#include "analysis/effects.h"

#include "ir/library.h"
#include "ir/walk.h"

bool function_ends_program(const Function *function) {
  return function && (function->ends_program || library_role(function) == LIBRARY_ABORT);
}

static bool is_doomed(const Stmt *stmt) {
  if (stmt->kind == STMT_IF)
    return is_doomed(stmt->body) && is_doomed(stmt->otherwise);
  return stmt->kind == STMT_BLOCK ? block_is_doomed(stmt, 0) : function_ends_program(stmt_callee(stmt));
}

bool block_is_doomed(const Stmt *block, int position) {
  for (int end = position; end < block->statements.count; end++) {
    if (!is_doomed(block->statements.items[end]))
      continue;
    while (position < end && !stmt_may_escape(block->statements.items[position]))
      position++;
    return position == end;
  }
  return false;
}

typedef struct Survey {
  Effects *effects;
  Function *root;
  Functions visited;
} Survey;

static bool passes_pointers(const Function *function) {
  FOR_EACH(parameter, function->type->parameters)
    if (type_holds_pointer(parameter))
      return true;
  return type_holds_pointer(function->type->element);
}

static bool is_obstacle(const Stmt *stmt) {
  const Var *var = stmt->target ? lvalue_variable(stmt->target) : NULL;
  if (stmt->kind != STMT_CALL)
    return stmt->kind == STMT_OPAQUE || stmt->kind == STMT_TRANSFER ||
           (var && var->storage == STORAGE_STATIC_LOCAL && !var->initializer);
  const Function *callee = stmt_callee(stmt);
  LibraryRole role = library_role(callee);
  return !callee || (!callee->body && (role == LIBRARY_UNKNOWN ? !callee->is_pure : role > LIBRARY_FREE));
}

static bool can_be_printed(const Survey *survey, const Stmt *stmt) {
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr)) {
      bool is_global = node->kind == EXPR_VAR && node->var->storage != STORAGE_LOCAL && !node->var->initializer;
      const Var *addressed = node->kind == EXPR_ADDRESS ? lvalue_variable(operand(node, 0)) : NULL;
      bool names_function = node->kind == EXPR_FUNCTION && (stmt->kind != STMT_CALL || node != stmt->value);
      if (is_global || names_function || (addressed && addressed->initializer && passes_pointers(survey->root)))
        return false;
    }
  return stmt->kind != STMT_OPAQUE && stmt->kind != STMT_TRANSFER;
}

static void survey_stmt(Survey *survey, const Stmt *stmt, bool is_doomed);

static void survey_callee(Survey *survey, Function *callee) {
  if (!callee || !callee->body) {
    survey->effects->is_printable &= callee && (callee->is_library || callee->link_name);
  } else if (CONTAINS(survey->visited, callee)) {
    survey->effects->is_recursive |= callee == survey->root;
  } else {
    PUSH(survey->visited, callee);
    survey_stmt(survey, callee->body, false);
  }
}

static void survey_stmt(Survey *survey, const Stmt *stmt, bool is_doomed) {
  Effects *effects = survey->effects;
  effects->is_printable = effects->is_printable && can_be_printed(survey, stmt);
  if (!effects->obstacle && !is_doomed && is_obstacle(stmt))
    effects->obstacle = stmt;
  Function *callee = stmt_callee(stmt);
  if (is_doomed)
    effects->is_printable &= !callee || callee->is_library;
  else if (stmt->kind == STMT_CALL)
    survey_callee(survey, callee);
  Stmts children = stmt_children(stmt);
  for (int i = 0; i < children.count; i++)
    survey_stmt(survey, children.items[i], is_doomed || (stmt->kind == STMT_BLOCK && block_is_doomed(stmt, i)));
}

static Effects *survey_function(Function *function) {
  Survey survey = {.effects = MAKE(Effects, .is_printable = true), .root = function};
  survey_stmt(&survey, stmt_at(stmt_call(NULL, function, (Exprs){0}), function->loc), false);
  return survey.effects;
}

bool function_is_taken_on_trust(Function *function) {
  return function->is_pure && function->body && survey_function(function)->obstacle;
}

const Effects *function_effects(Function *function) {
  if (function->effects)
    return function->effects;
  Effects *effects = survey_function(function);
  if (function_is_taken_on_trust(function))
    *effects = (Effects){.is_recursive = effects->is_recursive};
  summarize_memory(function, effects);
  return function->effects = effects;
}

bool function_is_self_contained(Function *function) {
  const Effects *effects = function_effects(function);
  return !effects->obstacle && !effects->memory.count && !type_holds_pointer(function->type->element);
}
