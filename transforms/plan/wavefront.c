// transforms/plan/wavefront.c: a nest in which every level carries a dependence, as in Gauss-Seidel or an edit
// distance. Iterations of the outer loop start in order, and each keeps a little behind the one before it in the inner
// loops. Their iterations, counted through from the first loop to the last, are its *steps*.
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/nests/nest.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/totals.h"

enum {
  LEAD = 4,             // in inner iterations: how far ahead of its place a dependence may reach
  SHORT_STEPS = 64,     // between two reports of progress, if they hold no loop
  STEPS_FOR_LANES = 32, // the same, if they hold one but are independent
  LONG_STEPS = 4,
  PROGRESS_LONGS = 2048, // as prange_pace needs
  MOST_THREADS = 256,
  SHORTEST_ITERATION = 4000, // in cycles: with less, waiting costs more than it gains
};

typedef LIST(const LoopFacts *) Loops;

// Those that begin the deepest nests. The others count as plain statements.
static Loops paced_loops(const Facts *facts) {
  Loops loops = {0};
  int deepest = stmt_loop_depth(facts->loop->stmt->body);
  FOR_EACH(loop, facts->inner_loops)
    if (loop->depth == 2 && stmt_loop_depth(loop->stmt) == deepest)
      PUSH(loops, loop);
  return loops;
}

static bool always_takes_its_trips(const Facts *facts, const LoopFacts *loop) {
  return loop_is_exact(loop) && context_without_assertions(loop->outside) == facts->loop->inside;
}

// The most steps that an iteration has; NULL unless each access has a position among them.
static Term *most_steps(const Draft *draft, Loops loops) {
  Term *steps = draft_constant(draft, 0), *zero = steps;
  FOR_EACH(loop, loops) {
    const Bounds *trips = loop->trips ? affine_bounds(draft->facts, loop->trips, loop->outside) : NULL;
    if (!trips || (loops.count > 1 && !always_takes_its_trips(draft->facts, loop)))
      return NULL;
    steps = term_add(steps, term_binary(TERM_MAX, trips->greatest, zero));
  }
  return loops.count ? steps : NULL;
}

// How many steps come before the access. Beside a loop that may be cut short, it could be any number.
static Term *position_of(const Draft *draft, const Access *access) {
  Stmts order = stmt_descendants(draft->loop->body);
  int place = list_find((const void *)order.items, order.count, access->stmt);
  Term *before = draft_constant(draft, 0), *zero = before;
  FOR_EACH(loop, paced_loops(draft->facts)) {
    if (place < 0 || stmt_contains(loop->stmt, access->stmt) || !always_takes_its_trips(draft->facts, loop))
      return term_add(before, loop->counter);
    if (place < list_find((const void *)order.items, order.count, loop->stmt))
      break;
    before = term_add(before, term_binary(TERM_MAX, loop->trips, zero));
  }
  return before;
}

static bool has_plain_shape(const Draft *draft) {
  FOR_EACH(cell, draft->cells)
    if (cell->is_written && cell->record)
      return false;
  FOR_EACH(total, draft->totals)
    if (total->role->is_observed || (total_is_rounded(total) && draft->unit->settings.fp != FP_FAST))
      return false;
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.ownership == MEMORY_ANYWHERE)
      return false;
  return !draft->found && !draft->recurrent.count;
}

bool check_wavefront(Draft *draft) {
  if (!draft->is_wavefront)
    return true;
  Loops loops = paced_loops(draft->facts);
  Term *steps = most_steps(draft, loops);
  if (!steps || !has_plain_shape(draft))
    return draft_refuse(draft, (Remark){.text = "the nest is not of a shape that can run as a wavefront"});
  const Expr *threads = library_call("prange_thread_count", type_int(), (Exprs){0});
  Term *fits = term_and(term_fits(steps, type_int()), term_fits(draft->facts->loop->trips, type_int()));
  host_guard(draft,
             expr_binary(OP_AND_THEN, host_test(draft, fits),
                         expr_binary(OP_LESS_EQUAL, threads, expr_int(type_int(), MOST_THREADS))),
             "the wavefront's progress can be counted");
  Loc loc = loops.items[0]->stmt->loc;
  const char *text =
      format("runs as a wavefront: in the loop on line %d%s, each iteration keeps behind the one before it", loc.line,
             loops.count > 1 ? " and those after it" : "");
  draft_remark(draft, (Remark){.kind = REMARK_NEST, .loc = loc, .text = text});
  return true;
}

const Expr *worthwhile_cost(Draft *draft, const Expr *cost) {
  if (!draft->is_wavefront)
    return cost;
  const Expr *each = expr_var(block_define(host_code(draft), "iteration_work", cost));
  return expr_select(expr_binary(OP_GREATER, each, expr_float(cost->type, SHORTEST_ITERATION)), each,
                     expr_zero(cost->type));
}

bool group_in_wavefront(Draft *draft, Accesses accesses) {
  group_new(draft, GROUP_PLAIN, accesses);
  for (int i = 0; i < accesses.count; i++)
    for (int j = 0; j <= i; j++) {
      if (!may_meet(draft, accesses.items[j], accesses.items[i]))
        continue;
      Term *positions[] = {position_of(draft, accesses.items[j]), position_of(draft, accesses.items[i])};
      Dependence dependence = dependence_ahead(draft->facts, positions, LEAD, accesses.items[j], accesses.items[i]);
      if (dependence.kind != DEPENDENCE_NONE || !dependence.guards_only_strides) {
        dependence.kind = DEPENDENCE_POSSIBLE;
        return refuse_dependence(draft, &dependence);
      }
      if (!draft_require(draft, dependence.guard,
                         format("the strides of '%s' keep its rows apart", base_name(draft, accesses.items[i]))))
        return false;
    }
  return true;
}

// ---- Pacing

typedef struct Pace {
  const Expr *progress, *index;
  Var *done; // steps
} Pace;

// Waits until the next `steps` may run. A loop's test runs before its body, and so reaches one step further.
static Stmt *awaiting(Pace pace, int64_t steps) {
  const Expr *needed = expr_binary(OP_ADD, expr_var(pace.done), expr_long(steps + LEAD + 1));
  return library_statement("prange_pace", EXPRS(pace.progress, pace.index, expr_var(pace.done), needed));
}

static Stmt *counting(Pace pace, const Expr *steps) {
  return stmt_set(pace.done, expr_binary(OP_ADD, expr_var(pace.done), steps));
}

static int64_t steps_at_a_time(const Stmt *loop) {
  if (!stmt_has_kind(loop->body, STMT_LOOP))
    return SHORT_STEPS;
  return loop->inner && loop->inner->is_independent ? STEPS_FOR_LANES : LONG_STEPS;
}

static void pace_in_body(Pace pace, Stmt *loop) {
  int64_t steps = steps_at_a_time(loop);
  Var *taken = block_define(loop->init, "taken", expr_long(0));
  const Expr *is_between = expr_binary(OP_REMAINDER, expr_var(taken), expr_long(steps));
  loop->body = BLOCK(stmt_if(is_between, NULL, awaiting(pace, steps)), counting(pace, expr_long(1)),
                     stmt_set(taken, expr_binary(OP_ADD, expr_var(taken), expr_long(1))), loop->body);
}

// The stretches between two reports are plain loops, which can have lanes.
static void pace_in_stretches(Pace pace, Stmt *loop) {
  int64_t steps = steps_at_a_time(loop);
  Stmt *stretch = arena_copy(loop, sizeof *loop), *body = BLOCK(awaiting(pace, steps));
  InnerLoop *inner = arena_copy(loop->inner, sizeof *inner);
  const Expr *counter = expr_var(inner->counter), *from = expr_var(block_define(body, "from", counter));
  const Expr *first = expr_cast(type_long(), from), *upper = expr_cast(type_long(), inner->upper);
  const Expr *left = inner->step > 0 ? expr_binary(OP_SUBTRACT, upper, first) : expr_binary(OP_SUBTRACT, first, upper);
  const Expr *count =
      expr_var(block_define(body, "steps", library_call("prange_least", type_long(), EXPRS(left, expr_long(steps)))));
  const Expr *stop = expr_binary(inner->step > 0 ? OP_ADD : OP_SUBTRACT, first, count);
  inner->upper = expr_var(block_define(body, "stop", expr_cast(counter->type, stop)));
  inner->uniform_trips = NULL;
  stretch->inner = inner;
  stretch->init = BLOCK(stmt_set(inner->counter, from));
  stretch->test = stmt_block();
  stretch->value = expr_binary(inner->step > 0 ? OP_LESS : OP_GREATER, counter, inner->upper);
  block_add(body, stretch);
  block_add(body, counting(pace, count));
  loop->body = body;
  loop->step = stmt_block();
}

void add_pacing(Draft *draft, Sweep *sweep) {
  if (!draft->is_wavefront)
    return;
  Stmt *body = stmt_block();
  Var *slots = block_define(host_code(draft), "progress", expr_zero(type_array(type_long(), PROGRESS_LONGS)));
  Var *progress =
      block_define(host_code(draft), "progress_at", expr_address(expr_index(expr_var(slots), expr_long(0))));
  Pace pace = {expr_var(progress), expr_var(draft->index), block_define(body, "done", expr_long(0))};
  FOR_EACH(paced, paced_loops(draft->facts)) {
    Stmt *loop = paced->stmt;
    bool is_plain =
        is_plain_counted(loop) && loop->inner->step * loop->inner->step == 1 && !expr_reads_memory(loop->inner->upper);
    (is_plain ? pace_in_stretches : pace_in_body)(pace, loop);
    loop->inner = NULL;
  }
  block_add(body, awaiting(pace, 0));
  block_add(body, draft->loop->body);
  block_add(body, library_statement("prange_pace_end", EXPRS(pace.progress, pace.index)));
  draft->loop->body = body;
  draft->plan->clauses.schedule = SCHEDULE_DYNAMIC;
  draft->plan->clauses.chunk = expr_long(1);
  draft->plan->host_only = "its iterations wait for each other";
  sweep->is_wavefront = true;
}
