// transforms/plan/watch.c: calls that read nobody knows how far: strings, and recursive walks through trees. An
// inspection makes them beforehand, and stops just short of any byte that the loop writes. If it never has to, the loop
// cannot change what they read.
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

// ---- Which reads

static bool reads_memory(Function *function) { return function && function_effects(function)->memory.count > 0; }

static bool can_be_watched(Function *function, Functions *seen) {
  LibraryRole role = library_role(function);
  if (role == LIBRARY_READ_STRINGS || role == LIBRARY_READ_BYTES || role == LIBRARY_COPY || role == LIBRARY_FILL ||
      role == LIBRARY_MATH_OUTPUTS || role == LIBRARY_FREE || !reads_memory(function) || CONTAINS(*seen, function))
    return true;
  if (!function->body || !function_effects(function)->is_printable)
    return false;
  PUSH(*seen, function);
  FOR_EACH(stmt, stmt_descendants(function->body))
    if (stmt->kind == STMT_CALL && !can_be_watched(stmt_callee(stmt), seen))
      return false;
  return true;
}

static bool is_handed(const Draft *draft, const Stmt *call, const Term *base) {
  FOR_EACH_REF(use, draft->facts->observations)
    if (use->stmt == call && CONTAINS(pointer_origins(use->value), base))
      return true;
  return false;
}

static bool is_bounded_otherwise(Draft *draft, const Access *read) {
  const Group alone = {.base = read->reach.base, .footprint = MAKE(Footprint, .name = base_name(draft, read))};
  return alone.base && (object_size(draft, alone.base) || extent_of(draft, &alone));
}

// A call that is handed what the loop writes would surely be stopped, and deserves a warning instead.
static bool can_be_kept_apart(const Draft *draft, const Access *read, Accesses all) {
  FOR_EACH(write, all)
    if (write->is_write && write->reach.ownership != MEMORY_OWN &&
        (write->stmt == read->stmt ||
         (may_meet(draft, read, write) && (!write->reach.base || write->reach.base == read->reach.base ||
                                           is_handed(draft, read->stmt, write->reach.base)))))
      return false;
  return !read->is_write && read->reach.ownership != MEMORY_OWN;
}

static bool needs_watching(Draft *draft, const Access *read, Accesses all) {
  if (read->size || !can_be_kept_apart(draft, read, all) || is_bounded_otherwise(draft, read))
    return false;
  FOR_EACH(write, all)
    if (write->reach.ownership != MEMORY_OWN && may_meet(draft, read, write))
      return can_be_watched(stmt_callee(read->stmt), &(Functions){0});
  return false;
}

void group_watched_reads(Draft *draft) {
  Accesses all = LIST_COPY(draft->facts->accesses);
  FOR_EACH(cells, draft->groups)
    FOR_EACH(cell, cells->accesses)
      PUSH(all, cell);
  Stmts calls = {0};
  FOR_EACH(read, draft->facts->accesses)
    if (!draft_is_trusted(draft) && !draft->is_wavefront && needs_watching(draft, read, all)) {
      read->is_watched = true;
      PUSH(calls, read->stmt);
    }
  FOR_EACH(read, draft->facts->accesses) {
    // What such a call reads through a loaded pointer needs no inspection of its own.
    read->is_watched |=
        CONTAINS(calls, read->stmt) && read->is_doubtful && !read->reach.base && can_be_kept_apart(draft, read, all);
    if (!read->is_watched)
      continue;
    Group *group = group_new(draft, GROUP_WATCHED, ACCESSES(read));
    group->base = NULL;
    group->footprint->base = NULL;
  }
}

// ---- Watched code

typedef struct Watcher {
  const Draft *draft;
  Map *copies;     // from functions to their watched versions
  Vars bounds;     // the low and high address of each written range
  const Expr *hit; // an int lvalue
  Stmt *way_out;   // once that is set
} Watcher;

static const Expr *or_else(const Expr *a, const Expr *b) {
  return expr_is_int(a, 0) ? b : expr_is_int(b, 0) ? a : expr_binary(OP_OR_ELSE, a, b);
}

static const Expr *only_if(const Expr *test, const Expr *hits) {
  return expr_is_int(hits, 0) ? hits : expr_binary(OP_AND_THEN, test, hits);
}

static const Expr *room_at(const Watcher *watcher, const Expr *pointer) {
  const Expr *room = expr_long(INT64_MAX), *address = expr_cast(type_long(), pointer);
  for (int i = 0; i < watcher->bounds.count; i += 2)
    room =
        library_call("prange_room_before", type_long(),
                     EXPRS(address, room, expr_var(watcher->bounds.items[i]), expr_var(watcher->bounds.items[i + 1])));
  return room;
}

static bool may_be_written(const Draft *draft, const Expr *load) {
  bool is_typeless = load->may_alias || (load->kind == EXPR_FIELD && load->field->is_bit_field);
  FOR_EACH(group, draft->avoided)
    FOR_EACH(write, group->accesses)
      if (write->is_write && types_may_alias(draft->unit, is_typeless ? NULL : load->type, write->reach.type) &&
          members_may_alias(draft->unit, lvalue_member(load), write->selection))
        return true;
  return false;
}

// Whether evaluating `expr` would read a written byte. The test itself reads none.
static const Expr *would_hit(const Watcher *watcher, const Expr *expr, bool is_place) {
  const Expr *hits = expr_int(type_int(), 0);
  bool is_logical = expr->kind == EXPR_BINARY && (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE);
  for (int i = 0; i < expr->operands.count; i++) {
    const Expr *inner = operand(expr, i), *test = operand(expr, 0);
    bool is_located =
        expr->kind == EXPR_ADDRESS || (i == 0 && expr_is_lvalue(expr) && inner->type->kind != TYPE_POINTER);
    const Expr *part = would_hit(watcher, inner, is_located);
    if (i > 0 && (is_logical || expr->kind == EXPR_SELECT))
      part = only_if((is_logical ? expr->op == OP_OR_ELSE : i == 2) ? expr_unary(OP_NOT, test) : test, part);
    hits = or_else(hits, part);
  }
  if (is_place || !expr_is_lvalue(expr) || lvalue_root(expr)->kind != EXPR_INDEX ||
      !may_be_written(watcher->draft, expr))
    return hits;
  const Expr *object = expr->kind == EXPR_FIELD && expr->field->is_bit_field ? operand(expr, 0) : expr;
  return or_else(hits, expr_binary(OP_LESS, room_at(watcher, expr_address(object)), expr_long(object->type->size)));
}

static const Expr *library_would_hit(const Watcher *watcher, const Stmt *call) {
  LibraryRole role = library_role(stmt_callee(call));
  const Expr *hits = expr_int(type_int(), 0), *last = call->arguments.count ? LAST(call->arguments) : NULL;
  for (int i = role == LIBRARY_COPY; i < call->arguments.count; i++) {
    const Expr *pointer = call->arguments.items[i];
    if (pointer->type->kind != TYPE_POINTER)
      continue;
    const Expr *room = expr_cast(type_size(), room_at(watcher, pointer));
    if (role == LIBRARY_READ_STRINGS)
      hits = or_else(hits,
                     library_call("prange_string_exceeds", type_int(),
                                  EXPRS(pointer, last->type == type_size() ? last : expr_int(type_size(), -1), room)));
    else if (role == LIBRARY_READ_BYTES || role == LIBRARY_COPY)
      hits = or_else(hits, expr_binary(OP_LESS, room, expr_cast(type_size(), last)));
  }
  return hits;
}

static Function *watched_function(const Watcher *caller, Function *function);

static Stmt *stop_if(const Watcher *watcher, const Expr *hits) {
  Stmt *stop = BLOCK(stmt_assign(watcher->hit, expr_int(type_int(), 1)), stmt_clone(watcher->way_out, NULL));
  return expr_is_int(hits, 0) ? NULL : stmt_if(hits, stop, NULL);
}

static Stmt *watch_call(Stmt *stmt, void *context) {
  const Watcher *watcher = context;
  Function *callee = stmt_callee(stmt);
  if (!reads_memory(callee) || !can_be_watched(callee, &(Functions){0}))
    return stmt;
  if (!callee->body)
    return BLOCK(stop_if(watcher, library_would_hit(watcher, stmt)), stmt);
  stmt->value = expr_function(watched_function(watcher, callee));
  stmt->arguments = LIST_COPY(stmt->arguments);
  PUSH(stmt->arguments, expr_address(watcher->hit));
  FOR_EACH(bound, watcher->bounds)
    PUSH(stmt->arguments, expr_var(bound));
  return BLOCK(stmt, stmt_if(watcher->hit, stmt_clone(watcher->way_out, NULL), NULL));
}

static Stmt *watch_statement(Stmt *stmt, void *context) {
  const Expr *hits = expr_int(type_int(), 0);
  FOR_EACH(expr, stmt_operands(stmt))
    hits = or_else(hits, would_hit(context, expr, expr == stmt->target && expr != stmt->value));
  Stmt *check = stop_if(context, hits);
  if (check && stmt->kind == STMT_LOOP)
    block_add(stmt->test, check);
  Stmt *watched = watch_call(stmt, context);
  return check && stmt->kind != STMT_LOOP ? BLOCK(check, watched) : watched;
}

static Function *watched_function(const Watcher *caller, Function *function) {
  Function *watched = map_get(caller->copies, function);
  if (watched)
    return watched;
  watched = MAKE(Function, .name = format("%s_watched", function->name), .loc = function->loc);
  map_put(caller->copies, function, watched);
  Map copies = {0};
  FOR_EACH(parameter, function->parameters) {
    PUSH(watched->parameters, var_clone(parameter));
    map_put(&copies, parameter, LAST(watched->parameters));
  }
  const Type *result = function->type->element;
  PUSH(watched->parameters, var_new("hit", type_pointer(type_int())));
  Watcher watcher = {caller->draft,
                     caller->copies,
                     {0},
                     expr_deref(expr_var(LAST(watched->parameters))),
                     MAKE(Stmt, .kind = STMT_RETURN, .value = result->kind == TYPE_VOID ? NULL : expr_zero(result))};
  FOR_EACH(bound, caller->bounds) {
    PUSH(watcher.bounds, var_clone(bound));
    PUSH(watched->parameters, LAST(watcher.bounds));
  }
  Types types = {0};
  FOR_EACH(parameter, watched->parameters)
    PUSH(types, parameter->type);
  watched->type = type_function(result, types, false);
  watched->body = stmt_clone(function->body, &copies);
  walk_stmt(watched->body, &(Walker){.after_stmt = watch_statement, .context = &watcher});
  return watched;
}

// ---- The inspection

static Excerpt *excerpt_of_calls(Draft *draft) {
  Stmts calls = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (access->is_watched)
      PUSH_UNIQUE(calls, access->stmt);
  return excerpt_for(draft, (Needs){.kept = calls});
}

static const char *watch_obstacle(Draft *draft) {
  FOR_EACH(group, draft->avoided)
    if (!group->footprint->low)
      return format("what it writes of '%s'", group->footprint->name);
  return excerpt_of_calls(draft)->slice->failure;
}

static void explain(Draft *draft, Var *any_hit) {
  Strings names = {0};
  FOR_EACH(group, draft->avoided)
    PUSH(names, format("'%s'", group->footprint->name));
  const char *written = string_join(names, " or ");
  host_guard(draft, expr_unary(OP_NOT, expr_var(any_hit)),
             format("an inspection finds that no call reads what the loop writes of %s", written));
  draft_remark(draft,
               (Remark){.kind = REMARK_CHOICE,
                        .is_missed = true,
                        .text = format("calls that may read %s are made twice, first by the inspection", written),
                        .advice = "declare the output 'restrict' to spare that"});
  draft->plan->host_only = "a call reads memory whose extent is unknown";
  draft->is_doubtful = true;
}

void watch_calls_when_ready(Draft *draft) {
  if (!draft->avoided.count || watch_obstacle(draft))
    return;
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Var *any_hit = add_plain_accumulation(sweep, "any_hit", (Fold){.op = COMBINE_OR}, type_int());
  sweep_add_excerpt(draft, sweep, excerpt_of_calls(draft), true);
  Stmt *calls = sweep->body;
  sweep->body = stmt_block();
  sweep->counter = NULL;
  Var *hit = block_define(sweep->body, "hit", expr_int(type_int(), 0));
  hit->is_address_taken = true;
  Watcher watcher = {draft, &(Map){0}, {0}, expr_var(hit), stmt_exit(calls)};
  FOR_EACH(group, draft->avoided) {
    PUSH(watcher.bounds, group->footprint->low);
    PUSH(watcher.bounds, group->footprint->high);
  }
  walk_stmt(calls, &(Walker){.after_stmt = watch_call, .context = &watcher});
  block_add(sweep->body, calls);
  block_add(sweep->body, stmt_set(any_hit, expr_binary(OP_OR, expr_var(any_hit), expr_var(hit))));
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  explain(draft, any_hit);
  draft->avoided.count = 0;
}

bool refuse_unwatched_calls(Draft *draft) {
  FOR_EACH(access, draft->facts->accesses)
    if (access->is_watched && draft->avoided.count)
      return refuse_unbounded(draft, access, watch_obstacle(draft));
  return true;
}
