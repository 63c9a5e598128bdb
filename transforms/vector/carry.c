#include "transforms/vector/carry.h"
#include "ir/library.h"
#include "ir/walk.h"

static bool is_plain_fold(Fold fold) { return fold.op <= COMBINE_MAX; }

static const char *needs_order(const Var *var) { return format("'%s' must be accumulated in order", var->name); }

static bool is_plain(const Accumulation *accumulation) {
  return accumulation->state.count == 1 && is_plain_fold(accumulation->fold);
}

// Its states are the value, its stamp, and whether it met a NaN.
static bool is_restarting_extreme(const Accumulation *accumulation) {
  return accumulation->fold.nan == NAN_RESTARTS && accumulation->state.count == 3;
}

static void add_carry(Carries *carries, Var *var, Fold fold) {
  PUSH(*carries, (Carry){.fold = fold});
  PUSH(LAST(*carries).state, var);
}

// ---- Scans. Each lane first finds what its iteration adds, by the prefix sweep's body. A scan across the lanes then
// gives each the value with which its iteration starts.

static const char scan_marker[] = "prange_scan_lanes";

static const char *carry_scans(Carries *carries, const Sweep *sweep, Stmt *body) {
  Stmt *whole = stmt_block();
  FOR_EACH(prefix, sweep->prefixes) {
    const Accumulation *accumulation = prefix->accumulations.items[0];
    if (prefix->prefixes.count || prefix->accumulations.count != 1 || !is_plain(accumulation))
      return "each iteration needs the running value of a scan";
    Var *state = accumulation->state.items[0];
    add_carry(carries, state, accumulation->fold);
    LAST(*carries).is_scan = true;
    block_add(whole, stmt_set(state, fold_identity(accumulation->fold, state->type)));
    block_add(whole, stmt_clone(prefix->body, NULL));
    block_add(whole, stmt_set(state, library_call(scan_marker, state->type, EXPRS(expr_var(state)))));
  }
  block_add_all(whole, body);
  body->statements = whole->statements;
  return NULL;
}

// ---- What the lanes carry

const char *carry_accumulations(Carries *carries, const Sweep *sweep, FloatMode fp, Stmt *body) {
  FOR_EACH(accumulation, sweep->accumulations) {
    bool restarts = is_restarting_extreme(accumulation) && fp != FP_STRICT && !sweep->prefixes.count;
    if (accumulation->is_ordered && accumulation->fold.op != COMBINE_FIRST && !restarts)
      return needs_order(accumulation->state.items[0]);
    PUSH(*carries, (Carry){accumulation->state, accumulation->fold, is_plain(accumulation) ? NULL : accumulation,
                           .met_nan = restarts ? LAST(accumulation->state) : NULL});
  }
  return carry_scans(carries, sweep, body);
}

typedef struct Watch {
  Var *value, *met_nan;
} Watch;

static Stmt *watch_for_nan(Stmt *stmt, void *context) {
  const Watch *watch = context;
  if (stmt_written_variable(stmt) != watch->value)
    return stmt;
  const Expr *is_nan = expr_binary(OP_NOT_EQUAL, expr_var(watch->value), expr_var(watch->value));
  return BLOCK(stmt, stmt_set(watch->met_nan, expr_binary(OP_OR, expr_var(watch->met_nan), is_nan)));
}

// If the value is the sweep's, the loop also keeps its other states, which only grow.
static bool carry_restarts(Carries *carries, const Sweep *sweep, Var *value, Stmt *body) {
  Watch watch = {value, var_new("met_nan", type_int())};
  LAST(*carries).met_nan = watch.met_nan;
  PUSH(LAST(*carries).state, watch.met_nan);
  walk_stmt(body, &(Walker){.after_stmt = watch_for_nan, .context = &watch});
  FOR_EACH(accumulation, sweep->accumulations) {
    if (accumulation->state.items[0] == value && !is_restarting_extreme(accumulation))
      return false;
    for (int k = 1; accumulation->state.items[0] == value && k < accumulation->state.count; k++)
      add_carry(carries, accumulation->state.items[k], (Fold){.op = COMBINE_MAX});
  }
  return true;
}

const char *carry_reductions(Carries *carries, const Sweep *sweep, const InnerLoop *inner, FloatMode fp, Stmt *body) {
  FOR_EACH_REF(reduction, inner->reductions) {
    Var *var = reduction->var;
    Fold fold = reduction->fold;
    // Merging would turn a true value that the loop left alone into 1.
    bool is_logical = (fold.op == COMBINE_ALL || fold.op == COMBINE_ANY) && var->type->kind != TYPE_BOOL;
    if (!is_plain_fold(fold) || is_logical || (type_is_floating(var->type) && fp == FP_STRICT))
      return needs_order(var);
    add_carry(carries, var, fold);
    if (fold.nan == NAN_RESTARTS && !carry_restarts(carries, sweep, var, body))
      return needs_order(var);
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
    if (carry->general || carry->is_scan)
      return false;
  return true;
}

bool carries_mind_nan(Carries carries) {
  FOR_EACH_REF(carry, carries)
    if (carry->met_nan)
      return true;
  return false;
}

// ---- In the generated code

// A share's general states are still as `start` left them.
void carry_start(Widener *widener, Carries carries) {
  widener->carries = arena_copy(&carries, sizeof carries);
  FOR_EACH_REF(carry, carries) {
    FOR_EACH(var, carry->state) {
      const Parts *vectors = vectors_of(widener, var);
      if (widener->failure)
        return;
      Attempt attempt = attempt_begin(widener);
      const Expr *start = vector_splat(widener, carry->general          ? expr_var(var)
                                                : var == carry->met_nan ? expr_zero(var->type)
                                                                        : fold_identity(carry->fold, var->type));
      attempt_was_too_wide(widener, attempt); // an array of lanes can be filled all the same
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

// Widens the scalar fold.
static const Expr *fold_vectors(Widener *widener, const Carry *carry, const Expr *earlier, const Expr *later) {
  const Type *type = carry->state.items[0]->type;
  LaneBody lanes = {.body = stmt_block(), .counter = widener->lanes->counter};
  FOR_EACH(vector, EXPRS(earlier, later)) {
    PUSH(lanes.carried, var_new("operand", type));
    map_put(&widener->vectors, LAST(lanes.carried), MAKE(Parts, {hold(widener, "other", vector)->var}));
  }
  const Shapes *shapes = widener->shapes;
  widener->shapes = shapes_of(&lanes);
  const Expr *folded = fold_apply(carry->fold, expr_var(lanes.carried.items[0]), expr_var(lanes.carried.items[1]));
  folded = hold(widener, "folded", widen_value((Part){widener, 0, NULL}, folded));
  widener->shapes = shapes;
  return folded;
}

static void fold_scalar(Widener *widener, const Carry *carry, const Expr *vector, int lane) {
  Var *var = carry->state.items[0];
  const Expr *total = hold(widener, "total", from_lane(vector, expr_long(lane), var->type));
  block_add(widener->out, stmt_set(var, fold_apply(carry->fold, expr_var(var), total)));
}

static void fold_in_turn(Widener *widener, const Carry *carry) {
  Var *var = carry->state.items[0];
  for (int k = 0; k < widener->gang.parts; k++) {
    Var *lane = var_new("lane", type_int());
    const Expr *term = from_lane(expr_var(vectors_of(widener, var)->of[k]), expr_var(lane), var->type);
    add_for_each_lane((Part){widener, k, NULL}, lane, stmt_set(var, fold_apply(carry->fold, expr_var(var), term)), 1);
  }
}

static void fold_as_tree(Widener *widener, const Carry *carry) {
  const Parts *parts = vectors_of(widener, carry->state.items[0]);
  const Expr *total = expr_var(parts->of[0]);
  for (int k = 1; k < widener->gang.parts; k++)
    total = fold_vectors(widener, carry, total, expr_var(parts->of[k]));
  for (int half = widener->gang.lanes / 2; half > 0; half /= 2)
    total = fold_vectors(widener, carry, total,
                         common_operation(widener, "exchange", total->type,
                                          EXPRS(lane_count(widener), total, expr_int(type_int(), half))));
  fold_scalar(widener, carry, total, 0);
}

// A NaN from before the loop counts too, since the lanes cannot tell whether anything replaced it.
static const Expr *any_met_nan(Widener *widener, Carries carries) {
  const Expr *any = expr_int(type_int(), 0);
  FOR_EACH_REF(carry, carries) {
    const Expr *value = expr_var(carry->state.items[0]);
    for (int k = 0; carry->met_nan && k < widener->gang.parts; k++)
      any = expr_binary(OP_OR_ELSE, any,
                        mask_bits(widener, widen_test((Part){widener, k, NULL}, expr_var(carry->met_nan))));
    if (carry->met_nan && !carry->general)
      any = expr_binary(OP_OR_ELSE, any, expr_binary(OP_NOT_EQUAL, value, value));
  }
  return any;
}

void carry_finish(Widener *widener, Carries carries, Stmt *in_order) {
  Stmt *outer = widener->out;
  if (carries_mind_nan(carries) && !widener->failure) {
    block_add(outer, stmt_if(any_met_nan(widener, carries), in_order, NULL));
    widener->out = LAST(outer->statements)->otherwise;
  }
  FOR_EACH_REF(carry, carries) {
    if (widener->failure || carry->is_scan)
      continue;
    if (carry->general)
      merge_lane_by_lane(widener, carry->general);
    else if (is_taken_in_turn(widener, carry->state.items[0]->type))
      fold_in_turn(widener, carry);
    else
      fold_as_tree(widener, carry);
  }
  widener->out = outer;
}

static const Expr *shifted_up(Widener *widener, const Expr *vector, int distance, const Expr *fill) {
  return common_operation(widener, "shift_up", vector->type,
                          EXPRS(lane_count(widener), vector, expr_int(type_int(), distance), fill));
}

static void scan_part(Widener *widener, const Carry *carry, int number) {
  Var *state = carry->state.items[0], *own = vectors_of(widener, state)->of[number];
  const Expr *identity = hold(widener, "identity", vector_splat(widener, fold_identity(carry->fold, state->type)));
  const Expr *so_far = expr_var(own);
  if (widener->mask)
    so_far = hold(widener, "terms", vector_select(widener, expr_var(widener->mask->of[number]), so_far, identity));
  for (int distance = 1; distance < widener->gang.lanes; distance *= 2)
    so_far = fold_vectors(widener, carry, shifted_up(widener, so_far, distance, identity), so_far);
  const Expr *before = shifted_up(widener, so_far, 1, identity);
  block_add(widener->out, stmt_set(own, fold_vectors(widener, carry, vector_splat(widener, expr_var(state)), before)));
  fold_scalar(widener, carry, so_far, widener->gang.lanes - 1);
}

bool carry_widen_scan(Widener *widener, const Stmt *stmt) {
  if (stmt->value->kind != EXPR_CALL || !string_equal(stmt->value->function->name, scan_marker))
    return false;
  FOR_EACH_REF(carry, *widener->carries)
    for (int k = 0; carry->state.items[0] == stmt->target->var && k < widener->gang.parts && !widener->failure; k++)
      scan_part(widener, carry, k);
  return true;
}
