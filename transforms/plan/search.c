#include "transforms/plan/search.h"

#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

static const char marker_name[] = "prange_found";

static bool is_marker(const Stmt *stmt) {
  return stmt_callee(stmt) && string_equal(stmt_callee(stmt)->name, marker_name);
}

// ---- The test

// The one variable that can change the test, as in `i < n && !found`.
static Var *flag_of(const Draft *draft, const Expr *test) {
  Var *flag = NULL;
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    if (!expr_mentions(test, carried->var))
      continue;
    if (flag || carried->step || stmt_writes(draft->loop->step, carried->var) ||
        map_get(&draft->arrivals, carried->var))
      return NULL;
    flag = carried->var;
  }
  return block_is_empty(draft->loop->test) && !expr_reads_memory(test) && !expr_may_trap(test) ? flag : NULL;
}

typedef struct Flag {
  Var *var, *goes_on;
  const Expr *test;
} Flag;

static Stmt *watch_flag(Stmt *stmt, void *context) {
  const Flag *flag = context;
  if (stmt->kind == STMT_CALL && stmt_written_variable(stmt) == flag->var)
    return BLOCK(stmt, stmt_set(flag->goes_on, flag->test));
  if (stmt_written_variable(stmt) != flag->var)
    return stmt;
  Stmt *block = stmt_block();
  stmt->value = expr_var(block_define(block, flag->var->name, stmt->value));
  block_add(block, stmt);
  block_add(block, stmt_set(flag->goes_on, expr_substitute(flag->test, flag->var, stmt->value)));
  return block;
}

// The iteration that sets the flag is the one that leaves, once it has stepped.
static void leave_when_flagged(Draft *draft, Var *var, const Expr *test) {
  Stmt *loop = draft->loop, *body = stmt_block();
  host_guard(draft, test, format("'%s' lets the loop start", draft_name(draft, var)));
  Flag flag = {var, block_define(body, "goes_on", expr_int(type_bool(), 1)), test};
  walk_stmt(loop->body, &(Walker){.after_stmt = watch_flag, .context = &flag});
  block_add(body, loop->body);
  block_add(body, stmt_if(expr_var(flag.goes_on), NULL, BLOCK(stmt_clone(loop->step, NULL), stmt_exit(loop))));
  loop->body = body;
}

bool turn_test_into_exits(Draft *draft) {
  Stmt *loop = draft->loop;
  const Expr *counted = expr_int(type_int(), 1), *searched = counted;
  FOR_EACH(test, expr_conjuncts(loop->value)) {
    Term *value = map_get(&draft->facts->values, test);
    Var *flag = flag_of(draft, test);
    if (value && value->depth == 0 && !expr_may_trap(test))
      host_guard(draft, test, "the loop's test lets it start");
    else if (value && term_is_predictable(value))
      counted = expr_binary(OP_AND_THEN, counted, test);
    else if (flag)
      leave_when_flagged(draft, flag, test);
    else
      searched = expr_binary(OP_AND_THEN, searched, test);
  }
  loop->value = counted;
  loop->body = BLOCK(stmt_at(stmt_if(searched, NULL, stmt_exit(loop)), loop->loc), loop->body);
  draft_simplify(draft);
  return true;
}

// ---- Exits

typedef struct ExitMarking {
  Stmt *loop, *at_exit;
} ExitMarking;

static Stmt *mark_exit(Stmt *stmt, void *context) {
  const ExitMarking *marking = context;
  if (stmt->kind != STMT_EXIT || stmt->leaves != marking->loop)
    return stmt;
  Stmt *block = stmt_clone(marking->at_exit, NULL);
  block_add(block, stmt_at(library_statement(marker_name, (Exprs){0}), stmt->loc));
  block_add(block, stmt_exit(marking->loop->body));
  return block;
}

// What the body calls an induction variable, which it may have a copy of.
static Var *name_in_body(const Stmt *loop, Var *var) {
  FOR_EACH(stmt, loop->test->statements)
    if (stmt->kind == STMT_DECLARE && stmt->value && expr_is_var(stmt->value, var) && stmt->var->name == var->name)
      return stmt->var;
  return var;
}

bool mark_exits(Draft *draft) {
  Stmt *loop = draft->loop;
  if (draft->source->marking != LOOP_MARKED)
    return draft_refuse(draft, (Remark){.text = "the loop may stop early, and later iterations may not be safe to try",
                                        .advice = "mark it with '#pragma prange' if they are"});
  bool steps_plainly = !stmt_has_kind(loop->step, STMT_CALL) && !stmt_may_escape(BLOCK(loop->test, loop->step));
  FOR_EACH(stmt, stmt_descendants(loop->step))
    steps_plainly &= !stmt->target || stmt->target->kind == EXPR_VAR;
  ExitMarking marking = {loop, stmt_block()};
  Stmt *if_found = stmt_block();
  FOR_EACH_REF(carried, draft->facts->loop->carried) {
    steps_plainly &= !stmt_writes(is_induction(draft, carried) ? loop->body : loop->step, carried->var);
    if (!is_induction(draft, carried) || !is_read_after_loop(draft, carried->var))
      continue;
    Var *at_exit = draft_variable(draft, format("%s_at_exit", carried->var->name), carried->var->type);
    block_add(marking.at_exit, stmt_set(at_exit, expr_var(name_in_body(loop, carried->var))));
    block_add(if_found, stmt_set(carried->var, expr_var(at_exit)));
  }
  if (!steps_plainly)
    return draft_refuse(draft, (Remark){.text = "the loop may stop early, and its head does more than count"});
  draft->found = draft_variable(draft, "found", type_int());
  block_insert(draft->finish, 0, stmt_if(expr_var(draft->found), if_found, NULL));
  walk_stmt(loop->body, &(Walker){.after_stmt = mark_exit, .context = &marking});
  return true;
}

// ---- Stops

// What `test` comes to if each part that depends on a running value goes against `outcome`.
static const Expr *without_running_values(const Facts *facts, const Expr *test, bool outcome) {
  Term *value = map_get(&facts->values, test);
  if (!value || !term_is_carried(facts, value))
    return test;
  if (test->kind == EXPR_UNARY && test->op == OP_NOT)
    return expr_unary(OP_NOT, without_running_values(facts, operand(test, 0), !outcome));
  if (test->kind == EXPR_BINARY && (test->op == OP_AND_THEN || test->op == OP_OR_ELSE)) {
    const Expr *left = without_running_values(facts, operand(test, 0), outcome);
    bool may_guard_right = left != operand(test, 0) && expr_may_trap(operand(test, 1));
    return may_guard_right ? expr_int(type_int(), !outcome)
                           : expr_binary(test->op, left, without_running_values(facts, operand(test, 1), outcome));
  }
  return expr_int(type_int(), !outcome);
}

static bool always_leaves(const Stmt *arm) {
  FOR_EACH(stmt, arm->statements)
    if (is_marker(stmt) || stmt_may_escape(stmt))
      return is_marker(stmt);
  return false;
}

static bool is_outside_inner_loops(Stmt *stmt, void *unused) {
  (void)unused;
  return stmt->kind != STMT_LOOP;
}

// The parts of the test that need no running value stay in force, for they may keep the rest from trapping.
static Stmt *separate_stop(Stmt *stmt, void *context) {
  Draft *draft = context;
  if (stmt->kind != STMT_IF || always_leaves(stmt->body) == always_leaves(stmt->otherwise))
    return stmt;
  bool if_true = always_leaves(stmt->body);
  const Expr *test = stmt->value, *rest = without_running_values(draft->facts, test, if_true);
  if (rest == test)
    return stmt;
  Var *is_stop = var_new("is_stop", type_int());
  Function *question = library_call("prange_is_stop", type_int(), (Exprs){0})->function;
  Stop stop = {library_statement(marker_name, (Exprs){0}), stmt_call(expr_var(is_stop), question, (Exprs){0}),
               var_new("stop", type_long())};
  PUSH(draft->stops, stop);
  stmt->value = if_true ? expr_binary(OP_OR_ELSE, expr_var(is_stop), rest)
                        : expr_binary(OP_AND_THEN, expr_unary(OP_NOT, expr_var(is_stop)), rest);
  return BLOCK(stmt_if(if_true ? test : expr_unary(OP_NOT, test), stop.marker, NULL), stmt_declare(is_stop, NULL),
               stop.question, stmt);
}

bool separate_stops(Draft *draft) {
  if (draft->found)
    walk_stmt(draft->loop->body,
              &(Walker){.before_stmt = is_outside_inner_loops, .after_stmt = separate_stop, .context = draft});
  if (draft->stops.count)
    draft_examine(draft);
  return true;
}

// ---- Sweeps

static Stmts exit_markers(const Draft *draft) {
  Stmts markers = {0};
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (is_marker(stmt))
      PUSH(markers, stmt);
  return markers;
}

static Stmt *note_index(const Draft *draft, Var *least) {
  return stmt_if(expr_binary(OP_LESS, expr_var(draft->index), expr_var(least)), stmt_set(least, expr_var(draft->index)),
                 NULL);
}

// Returns the host variable for the first iteration that reaches a marker.
static Var *find_first(Draft *draft, Sweep *sweep, Excerpt *excerpt, Combine op) {
  Var *first = add_plain_accumulation(sweep, "first", (Fold){.op = op}, type_long());
  FOR_EACH(marker, exit_markers(draft))
    map_put(&excerpt->additions, marker, BLOCK(note_index(draft, first)));
  Stmt *results = BLOCK(stmt_set(draft->found, expr_binary(OP_LESS, expr_var(first), expr_var(draft->trips))));
  FOR_EACH_REF(stop, draft->stops) {
    Var *own = add_plain_accumulation(sweep, "first_stop", (Fold){.op = op}, type_long());
    block_add(map_get(&excerpt->additions, stop->marker), note_index(draft, own));
    block_add(results, stmt_set(stop->index, expr_var(own)));
  }
  sweep_add_excerpt(draft, sweep, excerpt, true);
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  block_add(host_code(draft), stmt_if(expr_var(draft->found), NULL, results));
  return first;
}

static bool refuse_search(Draft *draft, const char *cause) {
  return draft_refuse(draft, (Remark){.text = format("where the loop stops depends on %s", cause)});
}

// Past the stop, a running value may lead anywhere.
static const Access *load_at_running_value(const Draft *draft) {
  FOR_EACH(access, draft->facts->accesses)
    if (!access->is_write && term_is_carried(draft->facts, access->address))
      return access;
  return NULL;
}

// Only a stop, which is decided once, may depend on a sum that rounds differently in each sweep.
static const char *inexact_cause(Draft *draft) {
  Stmts markers = {0};
  FOR_EACH(marker, exit_markers(draft)) {
    bool is_stop = false;
    FOR_EACH_REF(stop, draft->stops)
      is_stop |= stop->marker == marker;
    if (!is_stop)
      PUSH(markers, marker);
  }
  return excerpt_for(draft, (Needs){.reached = markers})->slice->failure;
}

// A scan cannot stop early, so it is tried on ever longer starts of the range. Returns NULL once it has refused.
static Var *search_with_scans(Draft *draft) {
  static const int fractions[] = {1024, 32, 1};
  Var *all = draft->trips, *first = block_define(host_code(draft), "first", expr_long(0));
  for (int round = 0; round < COUNT_OF(fractions); round++) {
    const Expr *part = expr_binary(OP_DIVIDE, expr_var(all), expr_long(fractions[round]));
    draft->trips = block_define(host_code(draft), "tried", expr_select(expr_var(draft->found), expr_long(0), part));
    if (!add_prefix_sweeps(draft))
      return NULL;
    Excerpt *excerpt = excerpt_for(draft, (Needs){.reached = exit_markers(draft), .is_approximate = true});
    const char *cause = excerpt->slice->failure ? excerpt->slice->failure : inexact_cause(draft);
    if (cause && !refuse_search(draft, cause))
      return NULL;
    Var *hit = find_first(draft, sweep_new(draft, SWEEP_INSPECT), excerpt, COMBINE_MIN);
    block_add(host_code(draft), stmt_if(expr_var(draft->trips), stmt_set(first, expr_var(hit)), NULL));
    forget_prefix_sweeps(draft);
  }
  draft->trips = all;
  return first;
}

void answer_stops(Draft *draft) {
  FOR_EACH_REF(stop, draft->stops) {
    block_add(host_code(draft), stmt_declare(stop->index, expr_long(-1)));
    const Expr *is_here = expr_binary(OP_EQUAL, expr_var(draft->index), expr_var(stop->index));
    *stop->question = *stmt_assign(stop->question->target, is_here);
  }
}

bool add_search_sweep(Draft *draft) {
  Excerpt *excerpt = excerpt_for(draft, (Needs){.reached = exit_markers(draft)});
  if (excerpt->slice->failure && load_at_running_value(draft))
    return refuse_search(draft, excerpt->slice->failure);
  Var *first = excerpt->slice->failure || draft->stops.count
                   ? search_with_scans(draft)
                   : find_first(draft, sweep_new(draft, SWEEP_SEARCH), excerpt, COMBINE_FIRST);
  if (!first)
    return false;
  draft->trips = block_define(
      host_code(draft), "reached",
      expr_select(expr_var(draft->found), expr_binary(OP_ADD, expr_var(first), expr_long(1)), expr_var(draft->trips)));
  draft_remark(draft,
               (Remark){.kind = REMARK_ACCUMULATION,
                        .subject = draft_counter(draft) ? draft_name(draft, draft_counter(draft)->var) : "the loop",
                        .text = "first"});
  return true;
}

static bool leads_to_marker(const Facts *facts, const Context *context) {
  FOR_EACH_REF(observation, facts->observations)
    if (is_marker(observation->stmt) && context_is_within(context, observation->context))
      return true;
  return false;
}

static bool acts_only_when_leaving(const Draft *draft) {
  const Facts *facts = draft->facts;
  FOR_EACH(access, facts->accesses)
    if (access->is_write && access->reach.ownership != MEMORY_OWN && !leads_to_marker(facts, access->context))
      return false;
  FOR_EACH_REF(role, draft->roles)
    FOR_EACH_REF(assignment, facts->assignments)
      if (assignment->var == role->carried->var && (role->is_observed || !leads_to_marker(facts, assignment->context)))
        return false;
  return !facts->doomed.count && !facts->obstacles.count && !draft->reducers.count;
}

static Stmt *drop_marker(Stmt *stmt, void *unused) {
  (void)unused;
  return is_marker(stmt) ? NULL : stmt;
}

void finish_search(Draft *draft, Sweep *main) {
  walk_stmt(main->body, &(Walker){.after_stmt = drop_marker});
  if (!acts_only_when_leaving(draft))
    return;
  main->index = var_new("once", type_long());
  main->counter = NULL;
  main->trips = expr_cast(type_long(), expr_var(draft->found));
  block_insert(main->body, 0,
               stmt_declare(draft->index, expr_binary(OP_SUBTRACT, expr_var(draft->trips), expr_long(1))));
}
