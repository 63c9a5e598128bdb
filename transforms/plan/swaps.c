// transforms/plan/swaps.c: buffers that take turns in an inner loop, as the two rows of an edit distance or the three
// of a wave equation do. The turns are counted, and each use gets a version for each phase of the cycle, in which it is
// plain which buffer is meant.
#include "ir/walk.h"
#include "transforms/plan/draft.h"

enum { LONGEST_PERIOD = 3 };

// A variable that is back at its first value after each period.
typedef struct Alternation {
  const Carried *carried;
  Var *var;
  Term *terms[LONGEST_PERIOD + 1]; // by phase
  const Expr *values[LONGEST_PERIOD];
} Alternation;

typedef struct Swap {
  const LoopFacts *loop;
  int period;
  LIST(Alternation) members;
  Vars variables;
  Var *turn;
} Swap;

// ---- Finding one

// What `next` is if all members have their values of that phase.
static Term *value_after(const Swap *swap, Term *next, int phase) {
  if (next->kind == TERM_OPERATION && next->shape->kind == EXPR_BINARY && next->shape->op == OP_XOR) {
    Term *a = value_after(swap, term_operand(next, 0), phase), *b = value_after(swap, term_operand(next, 1), phase);
    return a->kind == TERM_CONSTANT && b->kind == TERM_CONSTANT ? term_constant(a->table, a->value ^ b->value) : next;
  }
  FOR_EACH_REF(member, swap->members)
    if (next == member->carried->incoming)
      return member->terms[phase];
  FOR_EACH_REF(member, swap->members)
    if (type_is_integer(member->var->type))
      next = term_replace(next, member->carried->incoming, member->terms[phase]);
  return next;
}

// The member that starts with the value which this one has in `phase`.
static const Alternation *partner_of(const Swap *swap, const Alternation *member, int phase) {
  FOR_EACH_REF(other, swap->members)
    if (other->carried->first == member->terms[phase] && other->var->type == member->var->type)
      return other;
  return NULL;
}

static bool goes_round(const Swap *swap, const Alternation *member) {
  for (int phase = 1; phase < swap->period; phase++) {
    bool is_constant = type_is_integer(member->var->type) && member->terms[phase]->kind == TERM_CONSTANT;
    if ((!is_constant && !partner_of(swap, member, phase)) || member->terms[phase] == member->terms[0])
      return false;
  }
  return member->terms[swap->period] == member->terms[0];
}

static bool drop_one_stranger(Swap *swap) {
  for (int phase = 0; phase <= swap->period; phase++)
    FOR_EACH_REF(member, swap->members)
      member->terms[phase] = phase ? value_after(swap, member->carried->next, phase - 1) : member->carried->first;
  FOR_EACH_REF(member, swap->members)
    if (!goes_round(swap, member)) {
      *member = swap->members.items[--swap->members.count];
      return true;
    }
  return false;
}

static bool directs_a_store(const Draft *draft, const Swap *swap) {
  FOR_EACH(access, draft->facts->accesses)
    FOR_EACH_REF(member, swap->members)
      if (access->is_write && access->reach.ownership != MEMORY_OWN &&
          CONTAINS(term_parts(access->address), member->carried->incoming))
        return true;
  return false;
}

static Swap *swap_in(const Draft *draft, const LoopFacts *loop, int period) {
  Swap *swap = MAKE(Swap, .loop = loop, .period = period);
  FOR_EACH_REF(carried, loop->carried)
    if (carried->incoming && term_is_integer(carried->incoming) && !loop->has_exits &&
        !stmt_writes(loop->stmt->test, carried->var))
      PUSH(swap->members, (Alternation){.carried = carried, .var = carried->var});
  while (drop_one_stranger(swap))
    continue;
  FOR_EACH_REF(member, swap->members)
    PUSH(swap->variables, member->var);
  if (directs_a_store(draft, swap))
    return swap;
  return period < LONGEST_PERIOD ? swap_in(draft, loop, period + 1) : NULL;
}

// ---- Versions

static const Expr *is_in_phase(const Swap *swap, int phase) { // given that it is in no higher one
  const Expr *remainder = expr_binary(OP_REMAINDER, expr_var(swap->turn), expr_long(swap->period));
  return phase == 1 ? remainder : expr_binary(OP_EQUAL, remainder, expr_long(phase));
}

// For `phase` and those below it.
static Stmt *by_phase(const Swap *swap, const Stmt *stmt, int phase) {
  Stmt *block = stmt_block();
  FOR_EACH_REF(member, swap->members)
    block_add(block, stmt_set(member->var, member->values[phase]));
  block_add(block, stmt_clone(stmt, NULL));
  return phase ? stmt_at(stmt_if(is_in_phase(swap, phase), block, by_phase(swap, stmt, phase - 1)), stmt->loc) : block;
}

static Stmt *in_versions(const Swap *swap, Stmt *stmt) {
  if (stmt->kind == STMT_ALLOCATE || (stmt->kind == STMT_DECLARE && !stmt->value))
    return stmt;
  if (stmt->kind == STMT_DECLARE)
    stmt = stmt_at(stmt_set(stmt->var, stmt->value), stmt->loc);
  return by_phase(swap, stmt, swap->period - 1);
}

static bool has_member(const Swap *swap, Vars vars) {
  FOR_EACH(var, vars)
    if (CONTAINS(swap->variables, var))
      return true;
  return false;
}

// From position `first` on, as far as the members keep the values that the swaps give them.
static void version_statements(const Swap *swap, Stmt *block, int first) {
  for (int i = first; i < block->statements.count; i++) {
    Stmt *stmt = block->statements.items[i];
    if (stmt == swap->loop->stmt || !has_member(swap, stmt_free_variables(stmt)))
      continue;
    if (stmt->kind == STMT_DECLARE)
      block_insert(block, i++, stmt_at(stmt_declare(stmt->var, NULL), stmt->loc));
    block->statements.items[i] = in_versions(swap, stmt);
    if (has_member(swap, stmt_written_variables(stmt)))
      return;
  }
}

static void set_values(Swap *swap) {
  for (int phase = 1; phase < swap->period; phase++)
    FOR_EACH_REF(member, swap->members) {
      const Alternation *partner = partner_of(swap, member, phase);
      member->values[phase] =
          partner ? partner->values[0] : expr_int(member->var->type, (int64_t)member->terms[phase]->value);
    }
}

static void version_loop(const Swap *swap) {
  Stmt *loop = swap->loop->stmt;
  loop->body = BLOCK(in_versions(swap, loop->body));
  block_add(loop->step, stmt_set(swap->turn, expr_binary(OP_ADD, expr_var(swap->turn), expr_long(1))));
}

// ---- Where the turns are counted from

static void count_from_loop(Swap *swap, Stmt *block, int position) {
  Stmt *loop = swap->loop->stmt;
  Stmt *start = stmt_block();
  swap->turn = block_define(start, "turn", expr_long(0));
  block_add_all(start, loop->init);
  loop->init = stmt_block();
  FOR_EACH_REF(member, swap->members)
    member->values[0] = expr_var(block_define(start, format("first_%s", member->var->name), expr_var(member->var)));
  FOR_EACH(stmt, start->statements)
    block_insert(block, position++, stmt);
  set_values(swap);
  version_statements(swap, block, position);
}

// Whether each iteration of the marked loop takes the buffers as the one before left them.
static bool goes_on_between_iterations(const Draft *draft, const Swap *swap, const Stmt *block) {
  const Stmt *loop = swap->loop->stmt, *outer = draft->loop;
  FOR_EACH_REF(member, swap->members) {
    Term *first = member->carried->first;
    if (first->kind != TERM_INCOMING || first->var != member->var || first->first->depth > 0 ||
        map_get(&draft->arrivals, member->var) ||
        stmt_mentions(BLOCK(outer->test, outer->step, loop->init, loop->test, loop->step), member->var) ||
        expr_mentions(outer->value, member->var) || (loop->value && expr_mentions(loop->value, member->var)))
      return false;
    FOR_EACH(stmt, block->statements)
      if (stmt != loop &&
          (stmt_writes(stmt, member->var) || (stmt->kind == STMT_ALLOCATE && stmt_mentions(stmt, member->var))))
        return false;
  }
  return block == outer->body && !draft_is_fused(draft) && loop_is_exact(draft->facts->loop);
}

// Whether nothing but the loop reads the buffers.
static bool are_sealed(const Draft *draft, const Swap *swap) {
  int sealed = 0;
  FOR_EACH_REF(capture, draft->plan->captures)
    sealed += CONTAINS(swap->variables, capture->var) && capture->outer && capture->outer->type->kind == TYPE_POINTER &&
              !swapped_memory_is_read_elsewhere(draft->source->function, draft->source->stmt, capture->outer);
  return sealed == swap->variables.count;
}

static void deliver_last_values(Draft *draft, const Swap *swap) {
  Stmt *code = stmt_block(), *settings = stmt_block();
  FOR_EACH_REF(member, swap->members) {
    const Expr *value = member->values[0];
    for (int phase = 1; phase < swap->period; phase++)
      value = expr_select(is_in_phase(swap, phase), member->values[phase], value);
    Var *last = block_define(code, "last", value);
    block_add(settings, stmt_set(member->var, expr_var(last)));
  }
  block_add_all(code, settings);
  block_add_all(code, draft->finish);
  draft->finish = code;
}

// The host's variables then stand still. Of private buffers it does not matter which is which, so each iteration
// can count from zero; else the count runs through the whole loop.
static void count_from_host(Draft *draft, Swap *swap) {
  Stmt *body = draft->loop->body;
  FOR_EACH_REF(member, swap->members)
    member->values[0] = host_value(draft, member->var->type, member->carried->first->first);
  set_values(swap);
  if (are_sealed(draft, swap)) {
    swap->turn = var_new("turn", type_long());
    block_insert(body, 0, stmt_declare(swap->turn, expr_long(0)));
    draft->unswapped = swap->variables;
  } else {
    swap->turn = draft_variable(draft, "turn", type_long());
    deliver_last_values(draft, swap);
  }
  swap->variables = (Vars){0};
  FOR_EACH_REF(member, swap->members) {
    PUSH(swap->variables, var_clone(member->var));
    stmt_substitute(body, member->var, expr_var(LAST(swap->variables)));
    member->var = LAST(swap->variables);
  }
  version_statements(swap, body, 0);
  FOR_EACH(var, swap->variables)
    block_insert(body, 0, stmt_declare(var, NULL));
}

static Stmt *block_around(const Draft *draft, const Stmt *stmt) {
  FOR_EACH(block, stmt_descendants(draft->loop))
    if (CONTAINS(block->statements, stmt))
      return block;
  return NULL;
}

bool count_swaps(Draft *draft) {
  FOR_EACH(loop, draft->facts->inner_loops) {
    Swap *swap = draft_is_trusted(draft) ? NULL : swap_in(draft, loop, 2);
    if (!swap)
      continue;
    Stmt *block = block_around(draft, loop->stmt);
    if (goes_on_between_iterations(draft, swap, block))
      count_from_host(draft, swap);
    else
      count_from_loop(swap, block,
                      list_find((const void *)block->statements.items, block->statements.count, loop->stmt));
    version_loop(swap);
    draft_simplify(draft);
    break;
  }
  return true;
}

bool check_unswapped(Draft *draft) {
  FOR_EACH(var, draft->unswapped) {
    bool is_private = false;
    FOR_EACH(group, draft->groups)
      is_private |= group->base && group->base->var == var && group->treatment == GROUP_PRIVATE;
    if (!is_private)
      return draft_refuse(draft,
                          (Remark){.subject = var->name,
                                   .text = format("an iteration may read the '%s' that another has left", var->name),
                                   .advice = "set the pointers at the start of each iteration"});
  }
  return true;
}
