// transforms/gpu/parts.c: cuts an iteration between its loop nests, so that each nest can have a kernel of its own.
// Iterations are independent, so all of them may run one part before any runs the next, if no variable links the parts.
#include "analysis/liveness.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

static bool is_assigned(const Stmt *stmt, const void *var) {
  return stmt->kind != STMT_DECLARE && stmt_written_variable(stmt) == var;
}

// Declares for a later part what the statements up to `last` have declared. NULL if it would need their values.
static Stmt *declarations_after(const Stmt *body, const Stmt *last) {
  Stmt *head = stmt_block();
  Vars valueless = {0};
  for (int i = 0; body->statements.items[i] != last; i++) {
    const Stmt *stmt = body->statements.items[i];
    if (stmt->kind != STMT_DECLARE)
      continue;
    if (!type_is_scalar(stmt->var->type) || CONTAINS(stmt_addressed_variables(body), stmt->var))
      return NULL;
    bool can_repeat = stmt->value && !expr_reads_memory(stmt->value) && !expr_mentions_any(stmt->value, valueless) &&
                      !stmt_any(body, is_assigned, stmt->var);
    if (!can_repeat && is_live_after(body, last, stmt->var))
      return NULL;
    if (!can_repeat)
      PUSH(valueless, stmt->var);
    block_add(head, stmt_declare(stmt->var, can_repeat ? stmt->value : NULL));
  }
  return head;
}

Stmts split_into_parts(const Sweep *sweep) {
  Stmts parts = {0};
  if (sweep->accumulations.count || sweep->arrays.count || sweep->scratches.count || stmt_is_left(sweep->body))
    return parts;
  Stmt *body = stmt_block(), *part = stmt_block();
  body->statements = flattened(sweep->body);
  int nests_left = 0;
  FOR_EACH(stmt, body->statements)
    nests_left += stmt_has_kind(stmt, STMT_LOOP);
  FOR_EACH(stmt, body->statements) {
    block_add(part, stmt);
    Stmt *next = stmt_has_kind(stmt, STMT_LOOP) && --nests_left > 0 ? declarations_after(body, stmt) : NULL;
    if (next) {
      PUSH(parts, part);
      part = next;
    }
  }
  PUSH(parts, part);
  return parts;
}
