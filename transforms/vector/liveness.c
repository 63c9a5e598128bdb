#include "transforms/vector/liveness.h"
#include "ir/walk.h"
#include <string.h>

typedef struct Points {
  LiveSet before, after;
} Points;

struct Liveness {
  Map positions; // Var to int
  Map points;    // Stmt to Points
};

static Points *points_of(Liveness *liveness, const Stmt *stmt) {
  if (!map_get(&liveness->points, stmt))
    map_put(&liveness->points, stmt, NEW(Points));
  return map_get(&liveness->points, stmt);
}

LiveSet live_before(const Liveness *liveness, const Stmt *stmt) {
  return ((const Points *)map_get(&liveness->points, stmt))->before;
}

LiveSet live_after(const Liveness *liveness, const Stmt *stmt) {
  return ((const Points *)map_get(&liveness->points, stmt))->after;
}

bool live_has(const Liveness *liveness, const LiveSet *set, const Var *var) {
  const int *position = map_get(&liveness->positions, var);
  return position && (set->words[*position / 64] >> (*position % 64) & 1);
}

LiveSet live_union(LiveSet a, LiveSet b) {
  for (int k = 0; k < LIVE_WORDS; k++)
    a.words[k] |= b.words[k];
  return a;
}

static void mark(const Liveness *liveness, LiveSet *set, const Var *var, bool is_live) {
  const int *position = map_get(&liveness->positions, var);
  if (position && live_has(liveness, set, var) != is_live)
    set->words[*position / 64] ^= (uint64_t)1 << (*position % 64);
}

static void mark_mentioned(const Liveness *liveness, LiveSet *set, const Expr *expr) {
  if (!expr)
    return;
  if (expr->kind == EXPR_VAR)
    mark(liveness, set, expr->var, true);
  FOR_EACH(inner, expr->operands)
    mark_mentioned(liveness, set, inner);
}

static LiveSet flow_back(Liveness *liveness, const Stmt *stmt, LiveSet after);

// It starts from what an earlier visit found, so that nested loops settle in few rounds.
static LiveSet flow_through_loop(Liveness *liveness, const Stmt *loop, LiveSet after) {
  LiveSet *head = &points_of(liveness, loop)->before;
  for (;;) {
    LiveSet live = flow_back(liveness, loop->body, flow_back(liveness, loop->step, *head));
    if (loop->value)
      live = live_union(live, after);
    mark_mentioned(liveness, &live, loop->value);
    live = live_union(*head, flow_back(liveness, loop->test, live));
    if (memcmp(&live, head, sizeof live) == 0)
      return flow_back(liveness, loop->init, live);
    *head = live;
  }
}

static LiveSet flow_through_simple(const Liveness *liveness, const Stmt *stmt, LiveSet live) {
  if (stmt->var)
    mark(liveness, &live, stmt->var, false);
  if (stmt->target && stmt->target->kind == EXPR_VAR && stmt->kind != STMT_UPDATE)
    mark(liveness, &live, stmt->target->var, false);
  else
    mark_mentioned(liveness, &live, stmt->target);
  mark_mentioned(liveness, &live, stmt->value);
  FOR_EACH(argument, stmt->arguments)
    mark_mentioned(liveness, &live, argument);
  return live;
}

static LiveSet flow_back(Liveness *liveness, const Stmt *stmt, LiveSet after) {
  Points *points = points_of(liveness, stmt);
  LiveSet live = points->after = after;
  switch (stmt->kind) {
  case STMT_LOOP: return flow_through_loop(liveness, stmt, after);
  case STMT_EXIT: live = points_of(liveness, stmt->leaves)->after; break;
  case STMT_BLOCK:
    for (int k = stmt->statements.count - 1; k >= 0; k--)
      live = flow_back(liveness, stmt->statements.items[k], live);
    break;
  case STMT_IF:
    live = live_union(flow_back(liveness, stmt->body, after), flow_back(liveness, stmt->otherwise, after));
    mark_mentioned(liveness, &live, stmt->value);
    break;
  default: live = flow_through_simple(liveness, stmt, live); break;
  }
  return points->before = live;
}

const Liveness *liveness_of(const Stmt *body, Vars kept) {
  Vars written = stmt_written_variables(body);
  if (written.count > 64 * LIVE_WORDS)
    return NULL;
  Liveness *liveness = NEW(Liveness);
  for (int k = 0; k < written.count; k++)
    map_put(&liveness->positions, written.items[k], MAKE(int, k));
  LiveSet at_end = {0};
  FOR_EACH(var, kept)
    mark(liveness, &at_end, var, true);
  flow_back(liveness, body, at_end);
  return liveness;
}
