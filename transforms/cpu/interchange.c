#include "transforms/cpu/interchange.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"

typedef struct Hoisting {
  const Site *site;
  const Stmt *body, *block;
  Vars written, declared; // in the block
  Stmts loops;            // the outermost independent loops that store
  bool is_refused;
} Hoisting;

static bool is_store(const Stmt *stmt, const void *unused) {
  (void)unused;
  return stmt_is_store(stmt);
}

// What lies outside the loops will run once for each of their iterations.
static bool find_loops(Stmt *stmt, void *context) {
  Hoisting *hoisting = context;
  if (is_plain_counted(stmt) && stmt->inner->is_independent && stmt_any(stmt, is_store, NULL)) {
    PUSH(hoisting->loops, stmt);
    return false;
  }
  hoisting->is_refused |= stmt_is_store(stmt);
  FOR_EACH(read, stmt_own_reads(stmt))
    hoisting->is_refused |= read->kind != EXPR_VAR && !is_never_written(hoisting->site, hoisting->body, read);
  return true;
}

static bool is_fixed(const Hoisting *hoisting, const Expr *expr) {
  return !expr_reads_memory(expr) && !expr_may_trap(expr) && !expr_mentions_any(expr, hoisting->written);
}

static bool has_fixed_range(const Hoisting *hoisting, const Stmt *loop) {
  return is_plain_counted(loop) && loop->init->statements.items[0]->var && loop->inner->uniform_trips &&
         is_fixed(hoisting, loop_first_value(loop)) && is_fixed(hoisting, loop->inner->upper);
}

static bool have_one_range(const Hoisting *hoisting) {
  const Stmt *first = hoisting->loops.items[0];
  FOR_EACH(loop, hoisting->loops)
    if (!has_fixed_range(hoisting, loop) || loop->inner->reductions.count || loop->inner->step != first->inner->step ||
        !expr_equal(loop_first_value(loop), loop_first_value(first)) ||
        !expr_equal(loop->inner->upper, first->inner->upper))
      return false;
  return true;
}

// The variables that a loop's stores may depend on, though the block writes them: its own counter, and those of the
// loops inside if they run alike every time.
static Vars own_counters(const Hoisting *hoisting, const Stmt *loop) {
  Vars own = {0}, inside = {0};
  PUSH(own, loop->inner->counter);
  FOR_EACH(stmt, stmt_descendants(loop)) {
    if (stmt->kind == STMT_IF || (stmt->kind == STMT_LOOP && !has_fixed_range(hoisting, stmt)))
      return own;
    if (stmt->kind == STMT_LOOP)
      PUSH(inside, stmt->inner->counter);
  }
  return hoisting->loops.count == 1 && inside.count > 1 ? inside : own;
}

// The iterations of one loop are independent each time that it runs, and so of each other's runs if they touch the same
// memory every time. Those of several loops are if all name one element for each iteration.
static bool stay_independent(const Hoisting *hoisting) {
  Var *counter = hoisting->loops.items[0]->inner->counter;
  Exprs all = {0};
  bool repeats_itself = false;
  FOR_EACH(loop, hoisting->loops) {
    Vars own = own_counters(hoisting, loop);
    repeats_itself = own.count > 1;
    FOR_EACH(access, accesses_to_written(hoisting->site, hoisting->body, hoisting->block, loop)) {
      const Expr *place = expand_definitions(hoisting->block, access);
      FOR_EACH(var, hoisting->written)
        if (expr_mentions(place, var) && !CONTAINS(own, var))
          return false;
      if (expr_reads_memory(expr_address(place)))
        return false;
      PUSH(all, expr_substitute(place, loop->inner->counter, expr_var(counter)));
    }
  }
  return repeats_itself || are_own_elements(hoisting->site, hoisting->body, all, counter);
}

static bool has_only_plain_statements(const Hoisting *hoisting) {
  FOR_EACH(stmt, stmt_descendants(hoisting->block)) {
    const Var *var = stmt_written_variable(stmt);
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_UPDATE || stmt->kind == STMT_ALLOCATE ||
        stmt->kind == STMT_EXIT ||
        (var && (!CONTAINS(hoisting->declared, var) || !type_is_scalar(var->type) || var->is_address_taken)))
      return false;
  }
  return true;
}

static Stmt *drop_loop_head(Stmt *stmt, void *context) {
  const Hoisting *hoisting = context;
  if (!CONTAINS(hoisting->loops, stmt))
    return stmt;
  stmt_substitute(stmt->body, stmt->inner->counter, expr_var(hoisting->loops.items[0]->inner->counter));
  return stmt->body;
}

Stmt *hoist_independent_loop(const Site *site, const Stmt *body, Stmt *block) {
  Hoisting hoisting = {site, body, block, stmt_written_variables(block), .declared = stmt_declared_variables(block)};
  walk_stmt(block, &(Walker){.before_stmt = find_loops, .context = &hoisting});
  if (hoisting.is_refused || !hoisting.loops.count || !has_only_plain_statements(&hoisting) ||
      !have_one_range(&hoisting) || !stay_independent(&hoisting))
    return NULL;
  walk_stmt(block, &(Walker){.after_stmt = drop_loop_head, .context = &hoisting});
  Stmt *loop = hoisting.loops.items[0];
  loop->body = stmt_block();
  loop->body->statements = block->statements;
  block->statements = BLOCK(loop)->statements;
  return loop;
}
