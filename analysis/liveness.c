#include "analysis/liveness.h"

#include "ir/walk.h"

typedef struct Liveness {
  const Var *var;
  const Stmt *asked;
  bool before, after, outlives;
  Map *loops;       // if not NULL, gets a LoopLiveness for each of the user's loops that writes the variable
  Stmts live_exits; // the enclosing statements after which the variable is live
} Liveness;

static bool reads(const Stmt *stmt, const Var *var) {
  FOR_EACH(argument, stmt->arguments)
    if (expr_mentions(argument, var))
      return true;
  bool overwrites = stmt->kind != STMT_UPDATE && stmt->target && expr_is_var(stmt->target, var);
  return expr_mentions(stmt->value, var) || (!overwrites && expr_mentions(stmt->target, var));
}

static bool live_in(Liveness *liveness, const Stmt *stmt, bool live_out);

static bool live_at_head(Liveness *liveness, const Stmt *loop, bool live_again, bool live_out) {
  bool in_body = live_in(liveness, loop->body, live_in(liveness, loop->step, live_again));
  return live_in(liveness, loop->test, in_body || (loop->value && live_out) || reads(loop, liveness->var));
}

// The first round finds the value at the head. Only the second gets the statements inside right.
static bool live_in_loop(Liveness *liveness, const Stmt *loop, bool live_out) {
  Map *loops = liveness->loops;
  liveness->loops = NULL;
  bool at_head = live_at_head(liveness, loop, false, live_out);
  liveness->loops = loops;
  if (loops || (at_head && loop != liveness->asked && stmt_contains(loop, liveness->asked)))
    live_at_head(liveness, loop, at_head, live_out);
  return live_in(liveness, loop->init, at_head);
}

static bool live_in_kind(Liveness *liveness, const Stmt *stmt, bool live) {
  const Var *var = liveness->var;
  switch (stmt->kind) {
  case STMT_BLOCK:
    for (int i = stmt->statements.count; i-- > 0;)
      live = live_in(liveness, stmt->statements.items[i], live);
    return live;
  case STMT_IF: {
    bool in_body = live_in(liveness, stmt->body, live);
    return live_in(liveness, stmt->otherwise, live) || in_body || reads(stmt, var);
  }
  case STMT_LOOP: return live_in_loop(liveness, stmt, live);
  case STMT_EXIT: return CONTAINS(liveness->live_exits, stmt->leaves);
  case STMT_RETURN: return reads(stmt, var);
  case STMT_OPAQUE: live_in(liveness, stmt->body, true); return true;
  case STMT_TRANSFER: live_in(liveness, stmt->body, live); return true;
  case STMT_DECLARE:
  case STMT_ALLOCATE:
  case STMT_ASSIGN:
  case STMT_CALL:
  case STMT_UPDATE: break;
  }
  return reads(stmt, var) || (live && stmt->var != var && !(stmt->target && expr_is_var(stmt->target, var)));
}

static bool leaves_for_a_reader(const Stmt *stmt, const void *liveness) {
  return stmt->kind == STMT_EXIT && CONTAINS(((const Liveness *)liveness)->live_exits, stmt->leaves);
}

static bool is_read_next(const Liveness *liveness, const Stmt *stmt, bool live_out) {
  return live_out || stmt_any(stmt, leaves_for_a_reader, liveness);
}

static bool live_in(Liveness *liveness, const Stmt *stmt, bool live_out) {
  if (live_out)
    PUSH(liveness->live_exits, (Stmt *)stmt);
  bool live = live_in_kind(liveness, stmt, live_out);
  liveness->live_exits.count -= live_out;
  if (stmt == liveness->asked) {
    liveness->before |= live;
    liveness->after |= live_out;
    liveness->outlives |= is_read_next(liveness, stmt, live_out);
  }
  if (liveness->loops && stmt->source && stmt_writes(stmt, liveness->var))
    map_put(liveness->loops, stmt, MAKE(LoopLiveness, live, is_read_next(liveness, stmt, live_out)));
  return live;
}

static Liveness solve(const Stmt *root, const Stmt *stmt, const Var *var) {
  Liveness liveness = {.var = var, .asked = stmt};
  live_in(&liveness, root, false);
  return liveness;
}

bool is_live_after(const Stmt *root, const Stmt *stmt, const Var *var) { return solve(root, stmt, var).after; }
bool outlives(const Stmt *root, const Stmt *stmt, const Var *var) { return solve(root, stmt, var).outlives; }
bool reads_before_writing(const Stmt *stmt, const Var *var) { return solve(stmt, stmt, var).before; }

LoopLiveness liveness_at_loop(const SourceLoop *loop, const Var *var) {
  Function *function = (Function *)loop->function;
  if (function->has_unstructured_jumps)
    return (LoopLiveness){true, true};
  Map *loops = map_get(&function->liveness, var);
  if (!loops) {
    loops = NEW(Map);
    live_in(&(Liveness){.var = var, .loops = loops}, function->body, false);
    map_put(&function->liveness, var, loops);
  }
  return *(LoopLiveness *)map_get(loops, loop->stmt);
}
