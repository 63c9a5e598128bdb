#include "analysis/effects.h"

#include "ir/library.h"
#include "ir/walk.h"

bool function_ends_program(const Function *function) {
  return function && (function->ends_program || library_role(function) == LIBRARY_ABORT);
}

typedef struct Goal {
  bool (*is_end)(const Stmt *stmt, const void *key);
  const void *key;
} Goal;

static bool reaches(const Stmt *stmt, Goal goal) {
  if (stmt->kind == STMT_IF)
    return reaches(stmt->body, goal) && reaches(stmt->otherwise, goal);
  return stmt->kind == STMT_BLOCK ? block_leads_to(stmt, 0, goal.is_end, goal.key) : goal.is_end(stmt, goal.key);
}

bool block_leads_to(const Stmt *block, int position, bool (*is_end)(const Stmt *stmt, const void *key),
                    const void *key) {
  for (int end = position; end < block->statements.count; end++) {
    if (!reaches(block->statements.items[end], (Goal){is_end, key}))
      continue;
    while (position < end && !stmt_may_escape(block->statements.items[position]))
      position++;
    return position == end;
  }
  return false;
}

static bool ends_program(const Stmt *stmt, const void *unused) {
  (void)unused;
  return function_ends_program(stmt_callee(stmt));
}

bool block_is_doomed(const Stmt *block, int position) { return block_leads_to(block, position, ends_program, NULL); }

typedef struct Summary {
  Effects *effects;
  Function *root;
  Functions visited;
  bool finds_pointers; // in memory or in globals, so that they may lead anywhere
} Summary;

static void add_effect(Summary *summary, MemoryEffect effect) {
  FOR_EACH_REF(known, summary->effects->memory)
    if (known->target == effect.target && known->global == effect.global && known->type == effect.type &&
        known->is_write == effect.is_write)
      return;
  PUSH(summary->effects->memory, effect);
}

static bool holds_pointer(const Type *type) {
  FOR_EACH(field, type->fields)
    if (holds_pointer(field->type))
      return true;
  return type->kind == TYPE_POINTER || (type->kind == TYPE_ARRAY && holds_pointer(type->element));
}

static bool passes_pointers(const Function *function) {
  FOR_EACH(parameter, function->type->parameters)
    if (holds_pointer(parameter))
      return true;
  return holds_pointer(function->type->element);
}

static void add_access(Summary *summary, const Stmt *stmt, const Expr *lvalue, bool is_write) {
  const Expr *root = lvalue_root(lvalue);
  Var *var = lvalue_variable(lvalue);
  if (root->kind == EXPR_INDEX) {
    const Expr *pointer = operand(root, 0);
    if (pointer->kind != EXPR_VAR || !pointer->var->is_vla)
      add_effect(summary, (MemoryEffect){.type = lvalue->may_alias ? type_bytes()->element : lvalue->type,
                                         .is_write = is_write});
  } else if (var && var->storage == STORAGE_STATIC_LOCAL && !var->initializer) {
    if (is_write && !summary->effects->obstacle)
      summary->effects->obstacle = stmt;
    if (var->is_address_taken)
      add_effect(summary, (MemoryEffect){EFFECT_ANYWHERE, NULL, lvalue->type, is_write});
  } else if (var && var->storage == STORAGE_GLOBAL && !var->initializer) {
    add_effect(summary, (MemoryEffect){EFFECT_GLOBAL, var, lvalue->type, is_write});
  } else {
    return;
  }
  summary->finds_pointers |= !is_write && holds_pointer(lvalue->type);
}

static void summarize_function(Summary *summary, Function *function, const Stmt *call);

static void summarize_stmt(Summary *summary, const Stmt *stmt, bool is_doomed) {
  if (stmt->kind == STMT_OPAQUE || stmt->kind == STMT_TRANSFER) {
    summary->effects->is_printable = false;
    if (!summary->effects->obstacle && !is_doomed)
      summary->effects->obstacle = stmt;
  }
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr)) {
      bool is_global = node->kind == EXPR_VAR && node->var->storage != STORAGE_LOCAL && !node->var->initializer;
      const Var *addressed = node->kind == EXPR_ADDRESS ? lvalue_variable(operand(node, 0)) : NULL;
      bool names_function = node->kind == EXPR_FUNCTION && (stmt->kind != STMT_CALL || node != stmt->value);
      summary->effects->is_printable &=
          !is_global && !names_function && !(addressed && addressed->initializer && passes_pointers(summary->root));
      summary->finds_pointers |= addressed && addressed->storage != STORAGE_LOCAL && !addressed->initializer;
      summary->finds_pointers |=
          node->kind == EXPR_CAST && node->type->kind == TYPE_POINTER && type_is_integer(operand(node, 0)->type);
    }
  Function *callee = stmt_callee(stmt);
  if (is_doomed) {
    summary->effects->is_printable &= !callee || callee->is_library;
  } else {
    FOR_EACH(read, stmt_own_reads(stmt))
      add_access(summary, stmt, read, false);
    if (stmt->target)
      add_access(summary, stmt, stmt->target, true);
    if (stmt->kind == STMT_CALL)
      summarize_function(summary, callee, stmt);
  }
  Stmts children = stmt_children(stmt);
  for (int i = 0; i < children.count; i++)
    summarize_stmt(summary, children.items[i], is_doomed || (stmt->kind == STMT_BLOCK && block_is_doomed(stmt, i)));
}

static void summarize_bodiless(Summary *summary, const Function *function, const Stmt *call) {
  const Type *any = type_bytes()->element;
  LibraryRole role = library_role(function);
  summary->effects->is_printable &= function && (function->is_library || function->link_name);
  if (role == LIBRARY_MATH || role == LIBRARY_ALLOCATE)
    return;
  if (role == LIBRARY_READ_BYTES || role == LIBRARY_READ_STRINGS ||
      (role == LIBRARY_UNKNOWN && function && function->is_pure)) {
    add_effect(summary, (MemoryEffect){.type = function == summary->root && function->is_pure ? NULL : any});
  } else if (role == LIBRARY_MATH_OUTPUTS || role == LIBRARY_COPY || role == LIBRARY_FILL || role == LIBRARY_FREE ||
             role == LIBRARY_REALLOCATE) {
    add_effect(summary, (MemoryEffect){.type = any});
    add_effect(summary, (MemoryEffect){.type = any, .is_write = true});
  } else if (!summary->effects->obstacle) {
    summary->effects->obstacle = call;
  }
}

static void summarize_function(Summary *summary, Function *function, const Stmt *call) {
  if (!function || !function->body) {
    summarize_bodiless(summary, function, call);
  } else if (CONTAINS(summary->visited, function)) {
    summary->effects->is_recursive |= function == summary->root;
  } else {
    PUSH(summary->visited, function);
    summarize_stmt(summary, function->body, false);
  }
}

static Effects *summarize(Function *function) {
  Summary summary = {.effects = MAKE(Effects, .is_printable = true), .root = function};
  summarize_function(&summary, function, stmt_at(stmt_call(NULL, function, (Exprs){0}), function->loc));
  Effects *effects = summary.effects;
  bool takes_pointers = false, hides_pointers = false;
  FOR_EACH(parameter, function->type->parameters) {
    takes_pointers |= parameter->kind == TYPE_POINTER;
    hides_pointers |= parameter->kind != TYPE_POINTER && holds_pointer(parameter);
  }
  if (function->is_pure && function->body && effects->obstacle) {
    *effects = (Effects){.is_recursive = effects->is_recursive};
    summary.finds_pointers = false;
    add_effect(&summary, (MemoryEffect){0});
  }
  Effects found = *effects;
  effects->memory = (__typeof__(effects->memory)){0};
  FOR_EACH_REF(effect, found.memory) {
    if (effect->target == EFFECT_ARGUMENTS && (summary.finds_pointers || hides_pointers))
      effect->target = EFFECT_ANYWHERE;
    if (effect->target != EFFECT_ARGUMENTS || takes_pointers || function->type->is_variadic)
      PUSH(effects->memory, *effect);
  }
  return effects;
}

const Effects *function_effects(Function *function) {
  if (!function->effects)
    function->effects = summarize(function);
  return function->effects;
}

bool function_is_self_contained(Function *function) {
  const Effects *effects = function_effects(function);
  return !effects->obstacle && !effects->memory.count && !holds_pointer(function->type->element);
}
