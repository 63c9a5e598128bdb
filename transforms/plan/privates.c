// transforms/plan/privates.c: scratch memory from outside the loop, of which each iteration can have a copy.
#include "analysis/coverage.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

// Whether the loop reaches the memory by offsets from the base only, and keeps no pointer to it.
static bool stays_in_sight(const Draft *draft, const Term *base) {
  FOR_EACH(var, stmt_free_variables(draft->loop)) {
    Term *definition = map_get(&draft->scene.definitions, var);
    if (definition && CONTAINS(term_parts(definition), base))
      return false;
  }
  FOR_EACH_REF(use, draft->facts->observations)
    if (use->stmt->kind != STMT_CALL && CONTAINS(pointer_origins(use->value), base))
      return false;
  FOR_EACH_REF(carried, draft->facts->loop->carried)
    if (CONTAINS(pointer_origins(carried->next), base))
      return false;
  FOR_EACH(access, draft->facts->accesses)
    if (access->reach.base == base ? !access->expr : CONTAINS(pointer_origins(access->address), base))
      return false;
  return true;
}

const Var *sealed_variable(const Draft *draft, const Term *base) {
  Stmts loops = {0};
  FOR_EACH(source, draft->sources)
    PUSH(loops, source->stmt);
  FOR_EACH_REF(capture, draft->plan->captures)
    if (capture->var == base->var && capture->outer &&
        (capture->kind == CAPTURE_ADDRESS) != (capture->outer->type->kind == TYPE_POINTER) &&
        stays_in_sight(draft, base) && !stmt_mentions(draft->prologue, base->var) &&
        !memory_is_read_elsewhere(draft->source->function, loops, capture->outer))
      return capture->outer;
  return NULL;
}

static bool can_be_replaced(const Draft *draft, const Access *access) {
  const Var *object = reach_provenance(&draft->scene, access->reach)->object;
  return stays_in_sight(draft, access->reach.base) &&
         (!is_lent_to_unknown_code(draft, access->reach.base) || (object && type_is_scalar(object->type)));
}

// The statement of the body, or of an `if` in it, that runs just when an iteration starts writing.
static Stmt *start_of_writing(const Access *write, const Context **context) {
  const LoopFacts *loop = context_loop(write->context);
  while (loop->depth > 2)
    loop = loop->parent;
  *context = context_without_assertions(loop->depth == 2 ? loop->outside : write->context);
  return loop->depth == 1                   ? write->stmt
         : block_is_empty(loop->stmt->init) ? NULL
                                            : loop->stmt->init->statements.items[0];
}

// If some iterations skip the scratch, the last one that does not must write all that any does.
static Stmt *marks_last_writer(Draft *draft, Accesses writes) {
  const Context *context = NULL;
  Stmt *start = writes.items[0]->size ? start_of_writing(writes.items[0], &context) : NULL;
  FOR_EACH(write, writes)
    if (!start || !context_is_within(write->context, context))
      return NULL;
  return each_time_writes_all(draft->facts, writes, context) ? start : NULL;
}

// What a call may read of an object is at most all of it.
static Accesses with_sizes(Accesses accesses, Term *size) {
  Accesses sized = {0};
  FOR_EACH(access, accesses)
    PUSH(sized, access->size || access->is_write
                    ? access
                    : MAKE(Access, .reach = access->reach, .address = access->reach.base, .size = size,
                           .context = access->context, .order = access->order));
  return sized;
}

// If the loop runs again, it must not read what it left, which `reads_are_covered` shows too.
bool try_privatizing(Draft *draft, Accesses accesses) {
  Term *base = accesses.items[0]->reach.base, *least = NULL, *end = NULL;
  Accesses writes = {0};
  FOR_EACH(access, accesses)
    if (access->is_write)
      PUSH(writes, access);
  if (draft_is_fused(draft) || !can_be_replaced(draft, accesses.items[0]))
    return false;
  bool keeps_last = !sealed_variable(draft, base);
  bool may_skip = keeps_last && (draft->found || !last_iteration_writes_all(draft->facts, writes));
  Stmt *writing = may_skip ? marks_last_writer(draft, writes) : NULL;
  const Expr *bytes = reach_provenance(&draft->scene, accesses.items[0]->reach)->bytes;
  if (may_skip && !writing)
    return false;
  if (bytes)
    capture_too(draft, bytes);
  Term *size = object_size(draft, base),
       *is_covered = reads_are_covered(draft->facts, size ? with_sizes(accesses, size) : accesses, size);
  if (!is_covered || !(span_of(draft, writes, &least, &end) || size))
    return false;
  Group *group = group_new(draft, GROUP_PRIVATE, accesses);
  group->keeps_last = keeps_last;
  group->writing = writing;
  group->first_private = least ? least : draft_constant(draft, 0);
  group->private_end = end ? end : size;
  const char *name = group->footprint->name;
  FOR_EACH(access, accesses)
    is_covered = term_and(is_covered, access_offset(draft->facts, access)->is_valid);
  draft_remark(draft,
               (Remark){.kind = REMARK_PRIVATE, .subject = name, .text = keeps_last ? "keeps its last values" : NULL});
  draft_require(draft, is_covered, format("each iteration reads only what it has written of '%s'", name));
  return true;
}

bool find_last_writer(Draft *draft, Group *group) {
  if (!group->writing)
    return true;
  Excerpt *excerpt = excerpt_for(draft, (Needs){.reached = BLOCK(group->writing)->statements});
  if (excerpt->slice->failure)
    return refuse_scratch(draft, group->accesses.items[0]);
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Fold latest = {.op = COMBINE_MAX};
  group->last_writer = add_plain_accumulation(sweep, "last_writer", latest, type_long());
  map_put(&excerpt->additions, group->writing,
          stmt_set(group->last_writer, fold_apply(latest, expr_var(group->last_writer), expr_var(draft->index))));
  sweep_add_excerpt(draft, sweep, excerpt, true);
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  return true;
}

void add_private_copy(Draft *draft, const Group *group, Sweep *sweep, Map *copies) {
  Var *base = group->base->var, *copy = var_new(format("%s_copy", base->name), base->type);
  Term *zero = draft_constant(draft, 0);
  Term *start =
      term_select(term_compare(OP_LESS, group->first_private, group->private_end), group->first_private, zero);
  host_code(draft);
  const Expr *size =
      term_expr_clamped(&draft->writer, term_binary(TERM_MAX, term_subtract(group->private_end, start), zero));
  const Expr *bytes =
      size->kind == EXPR_INT ? size : expr_var(block_define(host_code(draft), format("%s_bytes", base->name), size));
  Scratch *scratch = MAKE(Scratch, .name = group->footprint->name,
                          .align = base->type->element->align > 64 ? base->type->element->align : 64, .bound = bytes);
  block_add(sweep->body, MAKE(Stmt, .kind = STMT_ALLOCATE, .loc = draft->source->loc, .var = copy, .value = bytes,
                              .scratch = scratch));
  const Expr *pointer = pointer_plus(draft, expr_var(copy), expr_long(1), term_times(start, -1));
  const Expr *last = group->last_writer ? expr_var(group->last_writer)
                                        : expr_binary(OP_SUBTRACT, expr_var(draft->trips), expr_long(1));
  if (group->keeps_last)
    pointer = expr_select(expr_binary(OP_EQUAL, expr_var(draft->index), last), expr_var(base), pointer);
  map_put(copies, base, pointer->kind == EXPR_VAR ? copy : block_define(sweep->body, base->name, pointer));
}
