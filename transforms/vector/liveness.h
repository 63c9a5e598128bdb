// transforms/vector/liveness.h: which variables of a loop body may still be read at each point.
// It follows only the variables that the body writes, and may call a dead one live.
#pragma once
#include "ir/stmt.h"

enum { LIVE_WORDS = 16 };

typedef struct LiveSet {
  uint64_t words[LIVE_WORDS];
} LiveSet;

typedef struct Liveness Liveness;

// `kept` are live at the end. NULL if the body has too many variables.
const Liveness *liveness_of(const Stmt *body, Vars kept);

// For a loop, "before" is before its test, and so holds what its iterations hand on.
LiveSet live_before(const Liveness *liveness, const Stmt *stmt);
LiveSet live_after(const Liveness *liveness, const Stmt *stmt);
bool live_has(const Liveness *liveness, const LiveSet *set, const Var *var);
LiveSet live_union(LiveSet a, LiveSet b);
