// transforms/gpu/slices.c: where iterations are few and each is one long reduction, a first kernel cuts that loop into
// interleaved slices and leaves their results in a workspace. A second runs the iterations with a loop over those.
#include "analysis/liveness.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/gpu/mappings.h"

enum { CELL_BYTES = 8 }; // of the workspace

// The position in `statements` of the only loop; -1 unless the others just compute and store.
static int only_loop(const Nest *nest, Stmts statements) {
  int position = -1;
  for (int i = 0; i < statements.count; i++) {
    if (position < 0 && nest_level(nest, statements.items[i]))
      position = i;
    else if (stmt_has_kind(statements.items[i], STMT_LOOP))
      return -1;
  }
  return stmt_has_kind(nest->body, STMT_CALL) || stmt_is_left(nest->body) || stmt_addressed_variables(nest->body).count
             ? -1
             : position;
}

static bool only_reduces(const Nest *nest, const Level *level) {
  const InnerLoop *inner = level->inner;
  FOR_EACH_REF(reduction, inner->reductions)
    if (reduction->var->type->size > CELL_BYTES)
      return false;
  return level->trips && inner->is_independent && inner->reductions.count && can_be_shared(nest, level) &&
         only_reads_fixed_memory(nest, level->loop) &&
         (CONTAINS(stmt_declared_variables(level->loop), inner->counter) ||
          !is_live_after(nest->body, level->loop, inner->counter));
}

// What the loop needs of the statements before it, with its reductions at their identities. NULL if it needs more.
static Stmt *prologue_of(const Nest *nest, Stmts before, const Level *level) {
  Stmt *prologue = stmt_block();
  Vars unknown = {0};
  FOR_EACH(stmt, before) {
    bool is_known = is_repeatable(nest, stmt);
    FOR_EACH(var, unknown)
      is_known &= !stmt_mentions(stmt, var);
    if (is_known || stmt->kind == STMT_DECLARE)
      block_add(prologue, is_known ? stmt : stmt_declare(stmt->var, NULL));
    FOR_EACH(var, is_known ? (Vars){0} : stmt_written_variables(stmt))
      PUSH(unknown, var);
  }
  Vars reduced = {0};
  FOR_EACH_REF(reduction, level->inner->reductions) {
    PUSH(reduced, reduction->var);
    block_add(prologue, stmt_set(reduction->var, fold_identity(reduction->fold, reduction->var->type)));
  }
  FOR_EACH(var, unknown)
    if (stmt_mentions(level->loop, var) && !CONTAINS(reduced, var))
      return NULL;
  return prologue;
}

static const Expr *cell(const Nest *nest, Var *slices, int reduction, Var *slice) {
  const Expr *earlier = expr_binary(OP_MULTIPLY, nest->sweep->trips, expr_long(reduction));
  const Expr *row = expr_binary(OP_ADD, earlier, expr_var(nest->sweep->index));
  return expr_binary(OP_ADD, expr_binary(OP_MULTIPLY, row, expr_var(slices)), expr_cast(type_long(), expr_var(slice)));
}

// Whether neighbouring iterations, and not neighbouring slices, have neighbouring addresses.
static bool runs_across(const Nest *nest, const Level *level) {
  int votes = 0;
  FOR_EACH_REF(reference, nest->references)
    if (expr_mentions(reference->address, level->index) && expr_mentions(reference->address, nest->top->index))
      votes += is_sequential(nest->top, reference) - is_sequential(level, reference);
  return votes > 0;
}

bool map_slices(Nest *nest, Var *slices) {
  const Sweep *sweep = nest->sweep;
  Stmts statements = flattened(nest->body);
  int position = only_loop(nest, statements);
  const Level *level = position < 0 ? NULL : nest_level(nest, statements.items[position]);
  if (!level || sweep->accumulations.count || sweep->arrays.count || nest->kernel->pads.count ||
      !only_reduces(nest, level))
    return false;
  Stmt *body = prologue_of(nest, (Stmts){statements.items, position, 0}, level);
  if (!body)
    return false;

  Kernel *kernel = nest->kernel;
  const InnerLoop *inner = level->inner;
  bool is_across = runs_across(nest, level);
  Var *slice = var_new("slice", type_long());
  Exprs sizes = EXPRS(sweep->trips, level->trips, expr_long(inner->reductions.count), expr_long(is_across));
  kernel->slicing = MAKE(Slicing, slices, sizes);
  FOR_EACH(stmt, spread_level(nest, level, AXIS_SLICE)->statements) {
    Spread *spread = map_get(&kernel->spreads, stmt);
    if (spread) {
      spread->part = expr_var(slice);
      spread->parts = expr_var(slices);
    }
    block_add(body, stmt);
  }
  for (int i = 0; i < inner->reductions.count; i++)
    block_add(body, library_statement("prange_launch_keep",
                                      EXPRS(cell(nest, slices, i, slice), expr_var(inner->reductions.items[i].var))));
  Spread across = {.index = sweep->index, .count = sweep->trips}, down = {.index = slice, .count = expr_var(slices)};
  Spread x = is_across ? across : down, y = is_across ? down : across;
  x.axis = AXIS_X;
  y.axis = AXIS_Y;
  Loc loc = nest->plan->loop->loc;
  kernel->body = BLOCK(spread_loop(nest, y, BLOCK(spread_loop(nest, x, body, loc)), loc));
  kernel->extents = EXPRS(x.count, y.count);
  return true;
}

Stmt *merging_slices(const Nest *nest, Var *slices) {
  Stmt *body = stmt_block(), *folds = stmt_block();
  body->statements = flattened(nest->body);
  Stmt **loop = &body->statements.items[only_loop(nest, body->statements)];
  InnerLoop *inner = MAKE(InnerLoop, var_new("slice", type_int()), expr_var(slices), 1, expr_var(slices),
                          .is_independent = true, .reductions = (*loop)->inner->reductions);
  for (int i = 0; i < inner->reductions.count; i++) {
    InnerReduction reduction = inner->reductions.items[i];
    const Expr *kept =
        library_call("prange_launch_kept", reduction.var->type, EXPRS(cell(nest, slices, i, inner->counter)));
    const Expr *part = expr_var(block_define(folds, "part", kept));
    block_add(folds, stmt_set(reduction.var, fold_apply(reduction.fold, expr_var(reduction.var), part)));
  }
  *loop = stmt_at(stmt_counting_loop(inner->counter, expr_zero(type_int()), expr_cast(type_int(), inner->upper), folds),
                  (*loop)->loc);
  (*loop)->inner = inner;
  return body;
}
