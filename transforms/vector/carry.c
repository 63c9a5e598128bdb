#include "transforms/vector/carry.h"
#include "ir/walk.h"

static bool is_plain_fold(Fold fold) { return fold.op <= COMBINE_MAX; }

static const char *needs_order(const Var *var) { return format("'%s' must be accumulated in order", var->name); }

const char *carry_accumulations(Carries *carries, const Sweep *sweep) {
  if (sweep->prefixes.count)
    return "each iteration needs the running value of a scan";
  FOR_EACH(accumulation, sweep->accumulations) {
    Fold fold = accumulation->fold;
    if (accumulation->is_ordered && fold.op != COMBINE_FIRST)
      return needs_order(accumulation->state.items[0]);
    bool is_plain = accumulation->state.count == 1 && is_plain_fold(fold);
    PUSH(*carries, (Carry){accumulation->state, fold, is_plain ? NULL : accumulation});
  }
  return NULL;
}

const char *carry_reductions(Carries *carries, const InnerLoop *inner, FloatMode fp) {
  FOR_EACH_REF(reduction, inner->reductions) {
    Var *var = reduction->var;
    Fold fold = reduction->fold;
    bool is_floating = type_is_floating(var->type), is_extreme = fold.op == COMBINE_MIN || fold.op == COMBINE_MAX;
    // Merging would turn a true value that the loop left alone into 1.
    bool is_logical = (fold.op == COMBINE_ALL || fold.op == COMBINE_ANY) && var->type->kind != TYPE_BOOL;
    if (!is_plain_fold(fold) || is_logical ||
        (is_floating && (fp == FP_STRICT || (is_extreme && fold.nan == NAN_RESTARTS))))
      return needs_order(var);
    Carry carry = {.fold = fold};
    PUSH(carry.state, var);
    PUSH(*carries, carry);
  }
  return NULL;
}

Vars carried_variables(Carries carries) {
  Vars all = {0};
  FOR_EACH_REF(carry, carries)
    FOR_EACH(var, carry->state)
      PUSH(all, var);
  return all;
}

bool carries_ignore_order(Carries carries) {
  FOR_EACH_REF(carry, carries)
    if (carry->general)
      return false;
  return true;
}

// A share's general states are still as `start` left them.
void carry_start(Widener *widener, Carries carries) {
  FOR_EACH_REF(carry, carries) {
    FOR_EACH(var, carry->state) {
      const Parts *vectors = vectors_of(widener, var);
      if (widener->failure)
        return;
      const Expr *start = vector_splat(widener, carry->general ? expr_var(var) : fold_identity(carry->fold, var->type));
      for (int k = 0; k < widener->gang.parts; k++)
        block_add(widener->out, stmt_declare(vectors->of[k], start));
    }
  }
}

static void merge_lane_by_lane(Widener *widener, const Accumulation *accumulation) {
  for (int k = 0; k < widener->gang.parts; k++) {
    Var *lane = var_new("lane", type_int());
    Stmt *merge = stmt_block();
    for (int position = 0; position < accumulation->state.count; position++) {
      Var *incoming = accumulation->incoming.items[position];
      const Expr *vector = expr_var(vectors_of(widener, accumulation->state.items[position])->of[k]);
      block_add(merge, stmt_declare(incoming, from_lane(vector, expr_var(lane), incoming->type)));
    }
    block_add(merge, accumulation->merge);
    add_for_each_lane((Part){widener, k, NULL}, lane, stmt_clone(merge, NULL), 2);
  }
}

// Folds `other` into the first part of `var`, by widening the scalar fold.
static void fold_into(Widener *widener, const Carry *carry, const Expr *other) {
  Var *var = carry->state.items[0], *twin = var_new("other", var->type);
  const Parts *own = vectors_of(widener, var);
  LaneBody lanes = {.body = stmt_block(), .counter = widener->lanes->counter};
  PUSH(lanes.carried, var);
  PUSH(lanes.carried, twin);
  map_put(&widener->vectors, twin, MAKE(Parts, {hold(widener, "other", other)->var}));
  const Shapes *shapes = widener->shapes;
  widener->shapes = shapes_of(&lanes);
  const Expr *folded = widen_value((Part){widener, 0, NULL}, fold_apply(carry->fold, expr_var(var), expr_var(twin)));
  block_add(widener->out, stmt_set(own->of[0], folded));
  widener->shapes = shapes;
}

static void fold_as_tree(Widener *widener, const Carry *carry) {
  Var *var = carry->state.items[0];
  const Parts *parts = vectors_of(widener, var);
  const Expr *total = expr_var(parts->of[0]);
  for (int k = 1; k < widener->gang.parts; k++)
    fold_into(widener, carry, expr_var(parts->of[k]));
  for (int half = widener->gang.lanes / 2; half > 0; half /= 2)
    fold_into(widener, carry,
              common_operation(widener, "exchange", total->type,
                               EXPRS(lane_count(widener), total, expr_int(type_int(), half))));
  const Expr *lanes_total = hold(widener, "total", from_lane(total, expr_long(0), var->type));
  block_add(widener->out, stmt_set(var, fold_apply(carry->fold, expr_var(var), lanes_total)));
}

void carry_finish(Widener *widener, Carries carries) {
  FOR_EACH_REF(carry, carries) {
    if (widener->failure)
      return;
    if (carry->general)
      merge_lane_by_lane(widener, carry->general);
    else
      fold_as_tree(widener, carry);
  }
}
