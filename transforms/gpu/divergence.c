// transforms/gpu/divergence.c: merges an irregular loop with the irregular loop around it. In a nest, a warp's threads
// wait for each other at the end of every inner loop; in one loop, each goes on to its next piece of work at once.
// The innermost loops stay, since a trip through the merged loop costs more than one of theirs.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

static bool is_irregular(const Stmt *stmt) {
  return stmt->kind == STMT_LOOP && !(stmt->inner && stmt->inner->uniform_trips) && block_is_empty(stmt->test);
}

static bool declares_only_scalars(const Stmt *block) {
  FOR_EACH(stmt, block->statements)
    if (stmt->kind == STMT_DECLARE && !type_is_scalar(stmt->var->type))
      return false;
  return true;
}

// The one loop in the body of `outer`, if it has loops inside it too.
static Stmt *loop_to_merge(const Stmt *outer) {
  Stmt *found = NULL;
  FOR_EACH(stmt, outer->body->statements) {
    if (found && stmt_has_kind(stmt, STMT_LOOP))
      return NULL;
    found = stmt_has_kind(stmt, STMT_LOOP) ? stmt : found;
  }
  bool qualifies = found && is_irregular(found) && stmt_has_kind(found->body, STMT_LOOP) &&
                   declares_only_scalars(outer->body) && declares_only_scalars(found->init);
  return qualifies ? found : NULL;
}

// The variables must now last from one trip to the next.
static void add_hoisting(Stmt *block, Stmt *stmt, Stmt *declarations) {
  if (stmt->kind != STMT_DECLARE) {
    block_add(block, stmt);
    return;
  }
  Var *own = stmt->var;
  block_add(declarations, stmt_declare(own, NULL));
  if (stmt->value)
    block_add(block, stmt_at(stmt_set(own, stmt->value), stmt->loc));
}

// One trip, after which `is_inside` tells whether another follows.
static Stmt *one_trip(const Stmt *loop, Var *is_inside) {
  const Expr *test = loop->value ? expr_cast(type_int(), expr_cast(type_bool(), loop->value)) : expr_int(type_int(), 1);
  Stmt *trip = BLOCK(stmt_set(is_inside, expr_long(0)), loop->body, loop->step, stmt_set(is_inside, test));
  FOR_EACH(exit, stmt_descendants(trip))
    if (exit->leaves == loop)
      exit->leaves = trip;
  return trip;
}

static Stmt *merge(Stmt *outer, void *merged) {
  Stmt *inner = is_irregular(outer) ? loop_to_merge(outer) : NULL;
  if (!inner || stmt_may_escape(inner->init))
    return outer;
  Var *flag = block_define(outer->init, "is_inside", expr_int(type_int(), 0));
  const Expr *is_inside = expr_var(flag), *is_outside = expr_unary(OP_NOT, is_inside);
  Stmt *before = stmt_block(), *after = stmt_block(), *part = before;
  FOR_EACH(stmt, outer->body->statements) {
    if (stmt != inner) {
      add_hoisting(part, stmt, outer->init);
      continue;
    }
    FOR_EACH(start, inner->init->statements)
      add_hoisting(before, start, outer->init);
    part = after;
  }
  Stmt *trip = one_trip(inner, flag);
  block_add(before, stmt_set(flag, LAST(trip->statements)->value));
  Stmt *hide = stmt_set(flag, library_call("prange_opaque", type_int(), EXPRS(is_inside))); // or the nest comes back
  outer->body->statements = BLOCK(stmt_if(is_outside, before, NULL), hide, stmt_if(is_inside, BLOCK(trip), NULL),
                                  stmt_clone(hide, NULL), stmt_if(is_outside, after, NULL), stmt_clone(hide, NULL))
                                ->statements;
  if (!block_is_empty(outer->step))
    outer->step = BLOCK(stmt_if(is_outside, outer->step, NULL));
  outer->value = outer->value ? expr_binary(OP_OR_ELSE, is_inside, outer->value) : NULL;
  outer->inner = NULL;
  *(bool *)merged = true;
  return outer;
}

void merge_irregular_loops(Nest *nest, const Level *level) {
  walk_stmt(level->body, &(Walker){.after_stmt = merge, .context = &nest->kernel->merges_loops});
}
