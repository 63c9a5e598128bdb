// transforms/plan/unroll.c: unrolls the short loops over a small shared array that is written, as in `best[d] =
// point[i][d]`. Each element then has a fixed address, and can become a variable.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/draft.h"

enum { MOST_TRIPS = 8, LARGEST_BODY = 200 };

static const Carried *own_counter(const LoopFacts *loop) {
  const Stmt *stmt = loop->stmt;
  if (!loop_is_exact(loop) || loop->trips->kind != TERM_CONSTANT || loop->trips->value > MOST_TRIPS ||
      !block_is_empty(stmt->test) || stmt->step->statements.count != 1 || stmt->init->statements.count != 1)
    return NULL;
  FOR_EACH_REF(carried, loop->carried)
    if (carried->var == stmt->init->statements.items[0]->var && carried->step && carried->step->kind == TERM_CONSTANT &&
        carried->first->kind == TERM_CONSTANT &&
        carried->var == stmt_written_variable(stmt->step->statements.items[0]) &&
        !stmt_writes(stmt->body, carried->var))
      return carried;
  return NULL;
}

static bool is_fixed_once_unrolled(const Facts *facts, const Access *access) {
  Term *address = access->address;
  FOR_EACH(loop, facts->inner_loops)
    if (own_counter(loop))
      address = term_replace(address, loop->counter, term_constant(address->table, 0));
  return address->depth == 0 && !access->is_argument;
}

static bool becomes_variable(const Facts *facts, const Access *element) {
  bool is_written = false;
  FOR_EACH(access, facts->accesses) {
    if (access->reach.base != element->reach.base ||
        !types_may_alias(facts->scene->unit, access->reach.type, element->reach.type))
      continue;
    if (!is_fixed_once_unrolled(facts, access))
      return false;
    is_written |= access->is_write;
  }
  return is_written && element->reach.ownership == MEMORY_SHARED && element->address->depth > 0;
}

// As `position[3 * i + d] = position[3 * (i - 1) + d] + ...` does.
static bool continues_previous_row(const Facts *facts, const Access *write) {
  Term *counter = facts->loop->counter, *previous = term_replace(write->address, counter, term_plus(counter, -1));
  FOR_EACH(read, facts->accesses)
    if (!read->is_write && read->reach.base == write->reach.base && previous != write->address &&
        term_is(term_difference(read->address, previous), 0))
      return true;
  return false;
}

static bool walks_small_array(const Facts *facts, const LoopFacts *loop) {
  FOR_EACH(access, facts->accesses)
    if (context_loop(access->context) == loop &&
        (becomes_variable(facts, access) || (access->is_write && continues_previous_row(facts, access))))
      return true;
  return false;
}

static void unroll(const LoopFacts *loop, const Carried *counter) {
  Stmt *copies = stmt_block();
  for (Wide trip = 0; trip < loop->trips->value; trip++) {
    block_add(copies, stmt_clone(loop->stmt->body, NULL));
    stmt_substitute(LAST(copies->statements), counter->var,
                    expr_int(counter->var->type, (int64_t)(counter->first->value + trip * counter->step->value)));
  }
  *loop->stmt = *copies;
}

// As in `sum = add(sum, v)`, where the struct has an array in it.
static bool passes_array_on(const Facts *facts) {
  FOR_EACH(write, facts->accesses)
    FOR_EACH(read, facts->accesses)
      if (write->is_write && write->expr && !write->is_argument && !type_is_scalar(write->expr->type) &&
          write->reach.ownership == MEMORY_SHARED && write->address->depth == 0 && !read->is_write &&
          read->reach.base == write->reach.base)
        return true;
  return false;
}

static bool walks_own_array(const Facts *facts, const LoopFacts *loop) {
  FOR_EACH(access, facts->accesses)
    if (context_is_in_loop(access->context, loop) && access->reach.ownership == MEMORY_OWN &&
        term_varies_with(access->address, loop))
      return true;
  return false;
}

// All are chosen before any is rewritten, since each choice looks at the others.
static bool unroll_innermost(Draft *draft, bool (*is_wanted)(const Facts *facts, const LoopFacts *loop)) {
  LIST(const LoopFacts *) chosen = {0};
  FOR_EACH(loop, draft->facts->inner_loops) {
    const Stmt *body = loop->stmt->body;
    if (own_counter(loop) && is_wanted(draft->facts, loop) && !stmt_has_kind(body, STMT_LOOP) &&
        !stmt_has_kind(body, STMT_ALLOCATE) && stmt_size(body) <= LARGEST_BODY)
      PUSH(chosen, loop);
  }
  FOR_EACH(loop, chosen)
    unroll(loop, own_counter(loop));
  if (chosen.count)
    draft_simplify(draft);
  return chosen.count > 0;
}

bool unroll_small_arrays(Draft *draft) {
  if (passes_array_on(draft->facts)) {
    while (unroll_innermost(draft, walks_own_array))
      continue;
    split_records_and_arrays(draft->loop);
    draft_simplify(draft);
  }
  unroll_innermost(draft, walks_small_array);
  return true;
}
