// transforms/normalize/repeats.c: calls that only repeat an earlier one, as in `if (f(x) > most) most = f(x)`.
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"

static bool only_computes(const Stmt *call) {
  Function *callee = stmt_callee(call);
  LibraryRole role = library_role(callee);
  if (role != LIBRARY_UNKNOWN)
    return role == LIBRARY_READ_BYTES || role == LIBRARY_READ_STRINGS;
  if (!callee || !call->target || !type_is_scalar(call->target->type) || call->target->type->kind == TYPE_POINTER)
    return false;
  FOR_EACH_REF(effect, function_effects(callee)->memory)
    if (effect->is_write)
      return false;
  return !function_effects(callee)->obstacle;
}

static bool repeats(const Stmt *stmt, const Stmt *call) {
  bool is_same = stmt_callee(stmt) == stmt_callee(call) && stmt->target && stmt->target->type == call->target->type &&
                 stmt->arguments.count == call->arguments.count;
  for (int i = 0; is_same && i < call->arguments.count; i++)
    is_same = expr_equal(stmt->arguments.items[i], call->arguments.items[i]);
  return is_same;
}

static bool may_change_result(const Names *names, const Stmt *stmt, const Stmt *call) {
  FOR_EACH(inner, stmt_descendants(stmt)) {
    const Var *written = stmt_written_variable(inner);
    if (inner->kind == STMT_OPAQUE || (inner->kind == STMT_CALL && !only_computes(inner)) ||
        (inner->target && !(written && name_is_plain(names, written))) || (written && written == call->target->var))
      return true;
    FOR_EACH(argument, call->arguments)
      if (written && expr_mentions(argument, written))
        return true;
  }
  return false;
}

static void share_result(const Names *names, const Stmt *block, int first, const Stmt *call) {
  for (int i = first; i < block->statements.count; i++) {
    Stmt *stmt = block->statements.items[i];
    if (repeats(stmt, call))
      *stmt = *stmt_at(stmt_assign(stmt->target, call->target), stmt->loc);
    if (stmt->kind == STMT_IF || stmt->kind == STMT_BLOCK)
      FOR_EACH(inner, stmt->kind == STMT_IF ? stmt_children(stmt) : BLOCK(stmt)->statements)
        share_result(names, inner, 0, call);
    if (may_change_result(names, stmt, call))
      return;
  }
}

void share_repeated_calls(Stmt *root) {
  Names names = names_in(root);
  FOR_EACH(block, stmt_descendants(root))
    for (int i = 0; i < block->statements.count; i++) {
      const Stmt *call = block->statements.items[i];
      if (call->kind != STMT_CALL || !call->target || !name_is_own(&names, call->target->var) || !only_computes(call))
        continue;
      bool uses_own_result = false;
      FOR_EACH(argument, call->arguments)
        uses_own_result |= expr_mentions(argument, call->target->var);
      if (!uses_own_result)
        share_result(&names, block, i + 1, call);
    }
}
