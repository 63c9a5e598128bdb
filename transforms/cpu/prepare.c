#include "transforms/cpu/prepare.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/nests/promote.h"

enum { MOST_UNROLLED_TRIPS = 4, MOST_UNROLLED_SIZE = 300 };

// ---- Loops over a few coordinates or channels

static Stmt *unroll(Stmt *loop, void *unused) {
  (void)unused;
  const Expr *trips = is_plain_counted(loop) ? loop->inner->uniform_trips : NULL;
  if (!trips || trips->kind != EXPR_INT || trips->bits > MOST_UNROLLED_TRIPS || stmt_has_kind(loop->body, STMT_LOOP) ||
      stmt_has_kind(loop->body, STMT_ALLOCATE) || loop_first_value(loop)->kind != EXPR_INT ||
      (int)trips->bits * stmt_size(loop->body) > MOST_UNROLLED_SIZE)
    return loop;
  Var *counter = loop->inner->counter;
  Stmt *copies = stmt_block();
  for (int64_t k = 0; k < (int64_t)trips->bits; k++) {
    Stmt *copy = stmt_clone(loop->body, NULL);
    stmt_substitute(copy, counter, expr_cast(counter->type, loop_counter_after(loop, expr_long(k))));
    block_add_all(copies, stmt_is_left(copy) ? BLOCK(copy) : copy);
  }
  if (!loop->init->statements.items[0]->var)
    block_add(copies, stmt_set(counter, loop_counter_after(loop, trips)));
  return copies;
}

// ---- Elements that a loop only reads

typedef struct Reading {
  const Site *site;
  const Stmt *body;
  const Expr *load;
  Var *value;
} Reading;

static bool is_invariant(const Reading *reading, const Stmt *loop, const Expr *load) {
  if (!type_is_scalar(load->type) || expr_mentions_any(load, stmt_written_variables(loop)) ||
      expr_may_trap(expr_address(load)))
    return false;
  const Var *origin = access_origin(reading->body, load);
  FOR_EACH(stmt, stmt_descendants(loop))
    if ((stmt_is_store(stmt) || stmt->kind == STMT_UPDATE) &&
        !origins_are_apart(reading->site, origin, access_origin(reading->body, stmt->target)))
      return false;
  return origin && !origin->is_address_taken;
}

static const Expr *replace_load(const Expr *expr, void *context) {
  const Reading *reading = context;
  if (expr->kind == EXPR_ADDRESS && expr_equal(operand(expr, 0), reading->load))
    return expr;
  return expr_equal(expr, reading->load) ? expr_var(reading->value) : NULL;
}

static bool is_counter_test(const Stmt *loop, const Expr *test, Op op) {
  const Var *counter = loop->inner->counter;
  if (test->kind == EXPR_UNARY && test->op == OP_NOT)
    return is_counter_test(loop, operand(test, 0), op_negated(op));
  if (test->kind != EXPR_BINARY || test->op != op)
    return false;
  int side = expr_is_var(operand(test, 0), counter) ? 0 : 1;
  const Expr *other = operand(test, 1 - side);
  return expr_is_var(operand(test, side), counter) && !expr_reads_memory(other) &&
         !expr_mentions_any(other, stmt_written_variables(loop));
}

// The part of the body that all trips but at most one run, as where pairs leave out `i == j`; else all of it. `runs`
// tells whether any trip runs that part.
static Stmt *all_but_one_trip(const Stmt *loop, const Expr **runs) {
  const Stmts statements = loop->body->statements;
  const Stmt *first = statements.count ? statements.items[0] : NULL;
  if (!first || first->kind != STMT_IF)
    return loop->body;
  bool skips = is_counter_test(loop, first->value, OP_EQUAL);
  if (!skips && !is_counter_test(loop, first->value, OP_NOT_EQUAL))
    return loop->body;
  Var *counter = loop->inner->counter;
  const Expr *upper = loop->inner->upper, *second = loop_counter_after(loop, expr_long(1));
  const Expr *has_two =
      expr_binary(loop->inner->step > 0 ? OP_LESS : OP_GREATER, second, expr_cast(type_long(), upper));
  const Expr *at_first = expr_substitute(first->value, counter, loop_first_value(loop));
  *runs = expr_binary(OP_AND_THEN, loop_runs(loop),
                      expr_binary(OP_OR_ELSE, has_two, skips ? expr_unary(OP_NOT, at_first) : at_first));
  if (!skips || !block_is_empty(first->otherwise))
    return skips ? first->otherwise : first->body;
  return block_of(statements.count - 1, statements.items + 1);
}

static Stmt *hoist_loads(Stmt *loop, void *context) {
  if (!is_plain_counted(loop) || stmt_has_kind(loop, STMT_CALL))
    return loop;
  Reading *reading = context;
  const Expr *runs = loop_runs(loop);
  Stmt *usual = all_but_one_trip(loop, &runs);
  Stmt *block = stmt_block();
  FOR_EACH(load, sure_loads(usual)) {
    bool is_done = false;
    FOR_EACH(known, block->statements)
      is_done |= expr_equal(known->value, expr_select(runs, load, expr_zero(load->type)));
    if (is_done || !is_invariant(reading, loop, load))
      continue;
    reading->load = load;
    reading->value = block_define(block, "fixed", expr_select(runs, load, expr_zero(load->type)));
    walk_stmt(usual, &(Walker){.before_expr = replace_load, .context = reading});
  }
  block_add(block, loop);
  return block->statements.count > 1 ? block : loop;
}

Stmt *prepared_body(const Site *site) {
  Stmt *body = stmt_clone(site->sweep->body, NULL);
  walk_stmt(body, &(Walker){.after_stmt = unroll});
  promote_elements(site, body);
  promote_rare_sums(site, body);
  walk_stmt(body, &(Walker){.after_stmt = hoist_loads, .context = &(Reading){.site = site, .body = body}});
  return body;
}
