#include "transforms/vector/jam.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"

typedef struct Copy {
  Map variables;
  const Expr *is_wanted; // NULL for the first
} Copy;

typedef struct Jammer {
  Vars dependent;
  LIST(Copy) copies;
} Jammer;

// A statement whose own operands depend on the position is repeated whole, with all that is inside it.
static bool is_repeated(const Jammer *jammer, const Stmt *stmt) {
  FOR_EACH(expr, stmt_operands(stmt))
    if (expr_mentions_any(expr, jammer->dependent))
      return true;
  return stmt_is_store(stmt) || (stmt->var && CONTAINS(jammer->dependent, stmt->var));
}

static void find_dependents(Jammer *jammer, const Stmt *body) {
  for (int known = 0; known != jammer->dependent.count;) {
    known = jammer->dependent.count;
    FOR_EACH(stmt, stmt_descendants(body))
      if (is_repeated(jammer, stmt))
        FOR_EACH(var, stmt_written_variables(stmt))
          PUSH_UNIQUE(jammer->dependent, var);
  }
}

static Stmt *guard_store(Stmt *stmt, void *is_wanted) {
  return stmt_is_store(stmt) ? stmt_if(is_wanted, stmt, NULL) : stmt;
}

static void jam_block(Jammer *jammer, Stmt *block) {
  Stmt *jammed = stmt_block();
  FOR_EACH(stmt, block->statements) {
    if (!is_repeated(jammer, stmt)) {
      FOR_EACH(child, (stmt->kind == STMT_BLOCK ? BLOCK(stmt)->statements : stmt_children(stmt)))
        jam_block(jammer, child);
      block_add(jammed, stmt);
      continue;
    }
    FOR_EACH_REF(copy, jammer->copies) {
      Stmt *repeated = BLOCK(stmt_clone(stmt, &copy->variables));
      if (copy->is_wanted)
        walk_stmt(repeated, &(Walker){.after_stmt = guard_store, .context = (void *)copy->is_wanted});
      block_add_all(jammed, repeated);
    }
  }
  block->statements = jammed->statements;
}

Stmt *unroll_and_jam(const Stmt *body, Var *position, int count, const Expr *first, const Expr *end) {
  Stmt *result = stmt_block(), *jammed = stmt_clone(body, NULL);
  Jammer jammer = {0};
  PUSH(jammer.dependent, position);
  find_dependents(&jammer, jammed);
  const Expr *last = expr_binary(OP_SUBTRACT, end, expr_long(1));
  for (int k = 0; k < count; k++) {
    const Expr *wanted = expr_binary(OP_ADD, first, expr_long(k));
    Copy copy = {.is_wanted = k ? expr_binary(OP_LESS, wanted, end) : NULL};
    FOR_EACH(var, jammer.dependent)
      map_put(&copy.variables, var, var_clone(var));
    const Expr *value = k ? library_call("prange_least", type_long(), EXPRS(wanted, last)) : wanted;
    block_add(result, stmt_declare(map_get(&copy.variables, position), value));
    PUSH(jammer.copies, copy);
  }
  jam_block(&jammer, jammed);
  block_add_all(result, jammed);
  return result;
}
