// transforms/vector/widen_stmt.c: statements for a whole gang; see widen.h.
// Each divergent statement has a mask of its own, and an exit switches its lanes off in all masks up to its target's.
// Code runs only while some lane is on, unless it is harmless.
#include "ir/walk.h"
#include "transforms/cpu/update.h"
#include "transforms/vector/carry.h"
#include "transforms/vector/cost.h"
#include "transforms/vector/widen.h"

enum { MOST_HARMLESS_SIZE = 60 }; // a larger arm is worth jumping over

// How much longer than the average lane the slowest takes in a divergent loop.
static const double counted_loop_waste = 1.4, open_loop_waste = 2;

static void widen_stmt(Widener *widener, const Stmt *stmt);

const Parts *vectors_of(Widener *widener, const Var *var) {
  Parts *parts = map_get(&widener->vectors, var);
  if (parts)
    return parts;
  parts = NEW(Parts);
  for (int k = 0; k < MOST_PARTS; k++)
    parts->of[k] = var_new(var->name, is_taken_in_turn(widener, var->type) ? array_of_lanes(widener, var->type)
                                                                           : vector_type(widener, var->type));
  map_put(&widener->vectors, var, parts);
  return parts;
}

static Part part_at(Widener *widener, int number) {
  bool is_masked = widener->mask && number < widener->gang.parts;
  return (Part){widener, number, is_masked ? expr_var(widener->mask->of[number]) : NULL};
}

#define FOR_EACH_PART(part, widener)                                                                                   \
  for (Part part = part_at(widener, 0); (part).number < (widener)->gang.parts;                                         \
       (part) = part_at(widener, (part).number + 1))

// ---- Simple statements

static void define(Widener *widener, const Stmt *stmt, Var *var, const Expr *value) {
  Stmt *definition = stmt->kind == STMT_DECLARE ? stmt_declare(var, value) : stmt_set(var, value);
  block_add(widener->out, stmt_at(definition, stmt->loc));
}

static void widen_definition(Widener *widener, const Stmt *stmt, Var *var) {
  ShapeKind shape = shape_of_variable(widener->shapes, var).kind;
  if (!type_is_scalar(var->type))
    give_up(widener, format("each iteration has its own '%s'", var->name));
  if (shape != SHAPE_VARYING) {
    const Expr *value = stmt->value ? first_lane(widener, stmt->value) : NULL;
    charge(widener, value && (shape == SHAPE_UNIFORM) ? expr_cycles(value) : 0);
    define(widener, stmt, shape == SHAPE_LINEAR ? first_lane_of(widener, var) : var, value);
    return;
  }
  FOR_EACH_PART(part, widener) {
    Var *vector = vectors_of(widener, var)->of[part.number];
    if (is_taken_in_turn(widener, var->type)) {
      if (stmt->kind == STMT_DECLARE)
        define(widener, stmt, vector, expr_zero(vector->type));
      if (stmt->value)
        assign_in_turn(part, expr_var(var), stmt->value);
      continue;
    }
    const Expr *value = stmt->value ? widen_value(part, stmt->value) : expr_zero(vector->type);
    if (part.mask && must_blend(widener->shapes, stmt))
      value = vector_select(widener, part.mask, value, expr_var(vector));
    define(widener, stmt, vector, value);
  }
}

static Stmt *statement_in_lane(Part part, const Stmt *stmt, const Expr *lane) {
  Stmt *copy = arena_copy(stmt, sizeof *stmt);
  copy->value = value_in_lane(part, stmt->value, lane);
  copy->arguments = (Exprs){0};
  FOR_EACH(argument, stmt->arguments)
    PUSH(copy->arguments, value_in_lane(part, argument, lane));
  if (stmt->kind == STMT_UPDATE)
    copy->target = place_in_lane(part, stmt->target, lane);
  if (stmt->kind == STMT_UPDATE || !stmt->target)
    return copy;
  Var *result = var_new("result", stmt->target->type);
  copy->target = expr_var(result);
  const Expr *vector = expr_var(vectors_of(part.widener, stmt->target->var)->of[part.number]);
  return BLOCK(stmt_declare(result, NULL), copy, store_in_lane(vector, lane, copy->target));
}

// One test tells that the window has the elements of all lanes, as it nearly always does.
static void update_window(Part part, const Stmt *update, const Expr *may_miss) {
  Widener *widener = part.widener;
  Var *lane = var_new("lane", type_int());
  Stmt *outer = widener->out, *in_lane = statement_in_lane(part, update, expr_var(lane));
  Stmt *choice = rare_branch(mask_bits(widener, widen_test(part, may_miss)));
  block_add(outer, choice);
  double cycles = widener->cycles;
  widener->out = choice->body;
  add_for_each_lane(part, lane, in_lane, 0);
  widener->out = choice->otherwise;
  widener->cycles = cycles;
  Stmt *inside = update_inside_window(widener->cpu, in_lane);
  if (part.mask)
    add_for_each_lane(part, lane, inside, 1);
  for (int k = 0; !part.mask && k < widener->gang.lanes; k++) {
    block_add(widener->out, stmt_clone(inside, NULL));
    stmt_substitute(LAST(widener->out->statements), lane, expr_int(type_int(), k));
    charge(widener, 1.5);
  }
  widener->out = outer;
}

// A call may do anything, and updates may collide, so lanes take turns.
static void widen_in_turn(Widener *widener, const Stmt *stmt) {
  const Function *callee = stmt_callee(stmt);
  double cycles = stmt->kind == STMT_UPDATE ? 2 : callee && callee->never_returns ? 0 : 2 * stmt_cycles(stmt);
  const Expr *may_miss = stmt->kind == STMT_UPDATE && widener->cpu ? update_may_miss_window(widener->cpu, stmt) : NULL;
  FOR_EACH_PART(part, widener) {
    Var *lane = var_new("lane", type_int());
    if (may_miss)
      update_window(part, stmt, may_miss);
    else
      add_for_each_lane(part, lane, statement_in_lane(part, stmt, expr_var(lane)), cycles);
  }
}

// ---- Masks

static const Expr *any_lane_on(Widener *widener, const Parts *mask) {
  const Expr *all = expr_var(mask->of[0]);
  for (int k = 1; k < widener->gang.parts; k++)
    all = mask_or(widener, all, expr_var(mask->of[k]));
  charge(widener, 1);
  return mask_bits(widener, all);
}

static const Parts *copy_of_mask(Widener *widener) {
  Parts *mask = NEW(Parts);
  FOR_EACH_PART(part, widener)
  mask->of[part.number] = block_define(widener->out, "on", mask_of_part(part));
  return mask;
}

static const Frame *frame_of(const Widener *widener, const Stmt *source) {
  const Frame *frame = &LAST(widener->frames);
  while (frame->source != source)
    frame--;
  return frame;
}

static Stmt *leave_mask(const Widener *widener) {
  const Frame *frame = &LAST(widener->frames);
  while (!frame->mask)
    frame--;
  return stmt_exit(frame->widened);
}

// After a divergent statement that lanes may have left for good, there may be none on.
static void add_check_for_lanes(Widener *widener, Stmt *block, const Stmt *divergent) {
  if (stmt_may_escape(divergent))
    block_add(block, stmt_if(expr_unary(OP_NOT, any_lane_on(widener, widener->mask)), leave_mask(widener), NULL));
}

// Outermost first, since the innermost mask tells which lanes leave.
static void widen_exit(Widener *widener, const Stmt *exit) {
  const Frame *target = frame_of(widener, exit->leaves);
  if (!is_divergent(widener->shapes, exit)) {
    block_add(widener->out, stmt_exit(target->widened));
    return;
  }
  for (const Frame *frame = target; frame->mask != widener->mask; frame++) {
    FOR_EACH_PART(part, widener) {
      Var *on = frame->mask ? frame->mask->of[part.number] : NULL;
      if (on)
        block_add(widener->out, stmt_set(on, mask_and_not(widener, expr_var(on), part.mask)));
    }
  }
  block_add(widener->out, leave_mask(widener));
}

// ---- Control flow

typedef struct Context {
  Stmt *out;
  const Parts *mask;
  double frequency;
} Context;

static Context enter(Widener *widener, Frame frame) {
  Context outer = {widener->out, widener->mask, widener->frequency};
  PUSH(widener->frames, frame);
  if (frame.mask)
    widener->mask = frame.mask;
  return outer;
}

static void leave(Widener *widener, Context outer) {
  widener->frames.count--;
  widener->out = outer.out;
  widener->mask = outer.mask;
  widener->frequency = outer.frequency;
}

// The code will be thrown away, and the loop tried with fewer lanes.
static bool is_futile(const Widener *widener) { return widener->needs_wide_lanes && !widener->takes_wide_in_turn; }

static void widen_statements(Widener *widener, const Stmt *block) {
  FOR_EACH(stmt, block->statements) {
    if (is_futile(widener))
      break;
    widen_stmt(widener, stmt);
    if (stmt->kind == STMT_EXIT)
      break;
    if (stmt->kind != STMT_BLOCK && is_divergent(widener->shapes, stmt))
      add_check_for_lanes(widener, widener->out, stmt);
  }
}

// `mask`, which may be NULL, becomes the block's own.
static Stmt *widen_block(Widener *widener, const Stmt *block, const Parts *mask) {
  Stmt *widened = stmt_block();
  Context outer = enter(widener, (Frame){block, widened, mask});
  widener->out = widened;
  widen_statements(widener, block);
  leave(widener, outer);
  if (widened->statements.count && LAST(widened->statements)->leaves == widened)
    widened->statements.count--;
  return widened;
}

static Stmt *widen_scope(Widener *widener, const Stmt *block) {
  if (!is_divergent(widener->shapes, block))
    return widen_block(widener, block, NULL);
  Stmt *outer = widener->out, *scope = widener->out = stmt_block();
  const Parts *mask = copy_of_mask(widener);
  widener->out = outer;
  block_add(scope, widen_block(widener, block, mask));
  add_check_for_lanes(widener, scope, block);
  return scope;
}

static bool is_harmless(const Widener *widener, const Stmt *arm) {
  FOR_EACH(stmt, stmt_descendants(arm)) {
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_CALL)
      return false;
    FOR_EACH(expr, stmt_operands(stmt))
      if (needs_a_lane_on(widener, expr))
        return false;
  }
  return stmt_size(arm) <= MOST_HARMLESS_SIZE && stmt_cycles(arm) < MOST_HARMLESS_SIZE / 2.0;
}

static void widen_arm(Widener *widener, const Stmt *arm, const Parts *mask) {
  if (block_is_empty(arm))
    return;
  Stmt *widened = widen_block(widener, arm, mask);
  block_add(widener->out, is_harmless(widener, arm) ? widened : stmt_if(any_lane_on(widener, mask), widened, NULL));
}

static void widen_rare_if(Widener *widener, const Stmt *stmt) {
  Parts *holds = NEW(Parts);
  FOR_EACH_PART(part, widener) {
    const Expr *test = widen_test(part, operand(stmt->value, 0));
    holds->of[part.number] = block_define(widener->out, "holds", test);
  }
  Stmt *branch = rare_branch(any_lane_on(widener, holds));
  double cycles = widener->cycles;
  branch->body = widen_block(widener, stmt->body, holds);
  widener->cycles = cycles;
  block_add(widener->out, branch);
}

static void widen_if(Widener *widener, const Stmt *stmt) {
  if (!is_divergent(widener->shapes, stmt)) {
    charge(widener, 1 + expr_cycles(stmt->value));
    widener->frequency /= 2;
    Stmt *body = widen_scope(widener, stmt->body), *otherwise = widen_scope(widener, stmt->otherwise);
    widener->frequency *= 2;
    block_add(widener->out, stmt_at(stmt_if(stmt->value, body, otherwise), stmt->loc));
    return;
  }
  if (is_rare_branch(stmt)) {
    widen_rare_if(widener, stmt);
    return;
  }
  Parts *holds = NEW(Parts), *fails = NEW(Parts);
  FOR_EACH_PART(part, widener) {
    Var *on = holds->of[part.number] = block_define(widener->out, "holds", widen_test(part, stmt->value));
    stmt_at(LAST(widener->out->statements), stmt->loc);
    if (!block_is_empty(stmt->otherwise))
      fails->of[part.number] =
          block_define(widener->out, "fails", mask_and_not(widener, mask_of_part(part), expr_var(on)));
  }
  widen_arm(widener, stmt->body, holds);
  widen_arm(widener, stmt->otherwise, fails);
}

static void widen_loop_test(Widener *widener, const Stmt *loop, Stmt *widened) {
  widen_statements(widener, loop->test);
  if (!loop->value || shape_of(widener->shapes, loop->value).kind == SHAPE_UNIFORM) {
    widened->value = loop->value;
    charge(widener, 0.5);
    return;
  }
  FOR_EACH_PART(part, widener) {
    const Expr *holds = widen_test(part, loop->value);
    block_add(widener->out, stmt_set(widener->mask->of[part.number], holds));
  }
  widened->value = any_lane_on(widener, widener->mask);
}

static void widen_loop(Widener *widener, const Stmt *loop) {
  bool diverges = is_divergent(widener->shapes, loop);
  Stmt *widened = stmt_new(STMT_LOOP, loop->loc);
  block_add(widener->out, widened);
  Stmt *around = widener->out;
  widener->out = widened->init;
  Context outer = enter(widener, (Frame){loop, widened, diverges ? copy_of_mask(widener) : NULL});
  outer.out = around;
  widen_statements(widener, loop->init);
  widener->frequency *= loop_expected_trips(loop) * (!diverges     ? 1
                                                     : loop->inner ? counted_loop_waste
                                                                   : open_loop_waste);
  widener->out = widened->test;
  widen_loop_test(widener, loop, widened);
  widened->body = widen_scope(widener, loop->body);
  widener->out = widened->step;
  widen_statements(widener, loop->step);
  leave(widener, outer);
}

static void widen_stmt(Widener *widener, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_BLOCK: block_add(widener->out, widen_scope(widener, stmt)); break;
  case STMT_DECLARE: widen_definition(widener, stmt, stmt->var); break;
  case STMT_ASSIGN:
    if (stmt->target->kind == EXPR_VAR) {
      if (!carry_widen_scan(widener, stmt))
        widen_definition(widener, stmt, stmt->target->var);
      break;
    }
    FOR_EACH_PART(part, widener) {
      Attempt attempt = attempt_begin(widener);
      widen_store(part, stmt);
      if (attempt_was_too_wide(widener, attempt))
        assign_in_turn(part, stmt->target, stmt->value);
      stmt_at(LAST(widener->out->statements), stmt->loc);
    }
    break;
  case STMT_CALL:
  case STMT_UPDATE: widen_in_turn(widener, stmt); break;
  case STMT_IF: widen_if(widener, stmt); break;
  case STMT_LOOP: widen_loop(widener, stmt); break;
  case STMT_EXIT: widen_exit(widener, stmt); break;
  case STMT_ALLOCATE: give_up(widener, format("each iteration has its own '%s'", stmt->var->name)); break;
  case STMT_RETURN:
  case STMT_OPAQUE:
  case STMT_TRANSFER: give_up(widener, "it has a statement with no vector form"); break;
  }
}

// Whether a part of a statement other than a body can be left.
static bool has_odd_exit(const Stmt *stmt, const void *unused) {
  (void)unused;
  return stmt->kind == STMT_LOOP && (stmt_is_left(stmt->init) || stmt_is_left(stmt->test) || stmt_is_left(stmt->step));
}

void widen_body(Widener *widener, const Parts *mask) {
  const Stmt *body = widener->lanes->body;
  FOR_EACH(var, stmt_addressed_variables(body))
    if (stmt_writes(body, var))
      give_up(widener, format("the address of '%s' is taken", var->name));
  if (stmt_any(body, has_odd_exit, NULL))
    give_up(widener, "it jumps inside the head of a loop");
  if (widener->failure || is_futile(widener))
    return;
  widener->mask = mask;
  Stmt *widened = widen_scope(widener, body);
  if (stmt_is_left(widened))
    block_add(widener->out, widened);
  else
    block_add_all(widener->out, widened);
  widener->mask = NULL;
}
