// transforms/plan/stamps.c: keeps a total's stamp beside its value. The value may pass through local copies and come
// back unchanged, as in `best = better(best, x)`, so each copy has a stamp of its own.
#include "ir/walk.h"
#include "transforms/plan/totals.h"

typedef struct Stamping {
  const Total *total;
  Var *index;
  Map stamps; // from the value and its copies
} Stamping;

static const Expr *stamp_of(const Stamping *stamping, const Expr *value) {
  if (value && value->kind == EXPR_SELECT) {
    const Expr *if_true = stamp_of(stamping, operand(value, 1)), *if_false = stamp_of(stamping, operand(value, 2));
    return expr_equal(if_true, if_false) ? if_true : expr_select(operand(value, 0), if_true, if_false);
  }
  Var *stamp = value && value->kind == EXPR_VAR ? map_get(&stamping->stamps, value->var) : NULL;
  return expr_var(stamp ? stamp : stamping->index);
}

static void find_copies(Stamping *stamping, const Stmt *body) {
  Vars locals = stmt_declared_variables(body);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    FOR_EACH(stmt, stmt_descendants(body)) {
      const Var *var = stmt_written_variable(stmt);
      if (!var || !CONTAINS(locals, var) || !type_is_scalar(var->type) || map_get(&stamping->stamps, var) ||
          expr_is_var(stamp_of(stamping, stmt->value), stamping->index))
        continue;
      map_put(&stamping->stamps, var, var_new(format("%s_stamp", var->name), type_long()));
      has_grown = true;
    }
  }
}

static Stmt *note_nan(const Total *total) {
  const Expr *value = expr_var(total->accumulation->state.items[0]), *is_nan = expr_binary(OP_NOT_EQUAL, value, value);
  return stmt_set(total->restarts, expr_binary(OP_OR, expr_var(total->restarts), is_nan));
}

static Stmt *add_stamp(Stmt *stmt, void *context) {
  const Stamping *stamping = context;
  const Total *total = stamping->total;
  Var *written = stmt_written_variable(stmt), *stamp = written ? map_get(&stamping->stamps, written) : NULL;
  Stmt *block = stmt_block();
  if (stamp)
    block_add(block, (stmt->var ? stmt_declare : stmt_set)(stamp, stamp_of(stamping, stmt->value)));
  block_add(block, stmt);
  if (written == total->accumulation->state.items[0] && total->restarts && total->role->is_set_directly)
    block_add(block, note_nan(total));
  return block->statements.count > 1 ? block : stmt;
}

// A payload is set just when its leader is, so the last of the total's variables speaks for all.
void add_stamps(const Total *total, Sweep *sweep, Var *index) {
  Stamping stamping = {total, index, {0}};
  map_put(&stamping.stamps, total->accumulation->state.items[total->variables.count - 1], total->stamp);
  find_copies(&stamping, sweep->body);
  walk_stmt(sweep->body, &(Walker){.after_stmt = add_stamp, .context = &stamping});
  if (total->restarts && !total->role->is_set_directly)
    block_add(sweep->body,
              stmt_if(expr_binary(OP_EQUAL, expr_var(total->stamp), expr_var(index)), note_nan(total), NULL));
}
