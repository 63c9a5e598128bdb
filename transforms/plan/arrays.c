// transforms/plan/arrays.c: memory that many iterations write: accumulated arrays, and scratch that each can own.
#include "analysis/coverage.h"
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"
#include "transforms/plan/totals.h"

// ---- Accumulated arrays

typedef __typeof__(((Group *)NULL)->updates) Updates;

static bool find_update(const Draft *draft, const Access *write, Update *update) {
  if (!write->expr || write->is_argument)
    return false;
  FOR_EACH(stmt, stmt_descendants(draft->loop))
    if (stmt->kind == STMT_IF && CONTAINS(stmt->body->statements, write->stmt) && match_update(stmt, update))
      return true;
  return match_update(write->stmt, update);
}

static bool is_part_of(const Access *read, Updates updates) {
  FOR_EACH_REF(update, updates)
    if (read->expr && stmt_contains(update->stmt, read->stmt) && expr_equal(read->expr, update->target))
      return true;
  return false;
}

static bool match_updates(const Draft *draft, Accesses accesses, Updates *updates) {
  FOR_EACH(access, accesses) {
    Update update;
    if (!access->is_write)
      continue;
    if (!find_update(draft, access, &update))
      return false;
    const Update *model = updates->count ? &updates->items[0] : &update;
    if (model->fold.op != update.fold.op || model->fold.nan != update.fold.nan ||
        model->target->type != update.target->type)
      return false;
    PUSH(*updates, update);
  }
  FOR_EACH(access, accesses)
    if (!access->is_write && !is_part_of(access, *updates))
      return false;
  return true;
}

// Marks, as in `seen[key] = 1`.
static bool match_marks(Accesses accesses, Updates *updates) {
  FOR_EACH(access, accesses) {
    const Expr *target = access->expr;
    if (!access->is_write || access->stmt->kind != STMT_ASSIGN || access->value->depth > 0 ||
        access->value != accesses.items[0]->value || target->type != accesses.items[0]->expr->type ||
        !type_is_scalar(target->type) || target->type->size > 8 || target->type->kind == TYPE_COMPLEX ||
        target->type->kind == TYPE_POINTER || (target->kind == EXPR_FIELD && target->field->is_bit_field))
      return false;
    PUSH(*updates, (Update){access->stmt, target, access->stmt->value, {.op = COMBINE_LAST}, NULL});
  }
  return true;
}

static bool are_whole_elements(const Draft *draft, Accesses accesses, const Type *element) {
  FOR_EACH(access, accesses)
    FOR_EACH_REF(monomial, access_offset(draft->facts, access)->polynomial)
      if (monomial->coefficient % element->size)
        return false;
  return true;
}

// Packed and sparse rows seldom overlap, and an inspection tells at little cost.
static bool is_row_of_its_own(const Draft *draft, Accesses accesses) {
  Access *access = accesses.items[0];
  const LoopFacts *inner = context_loop(access->context);
  if (inner->depth == 1 || !inner->trips || access_is_affine(draft->facts, access) ||
      !CONTAINS(term_parts(access->address), inner->counter))
    return false;
  FOR_EACH(other, accesses)
    if (other->address != access->address)
      return false;
  FOR_EACH(part, term_parts(access->address))
    if (part->depth > 0 &&
        (part->kind == TERM_REMAINDER ||
         ((part->kind == TERM_LOAD || part->kind == TERM_OPERATION) && !CONTAINS(term_parts(inner->trips), part))))
      return false;
  return CONTAINS(term_parts(inner->trips), draft->facts->loop->counter);
}

bool are_floating_updates(const Draft *draft, Accesses accesses) {
  Updates updates = {0};
  return match_updates(draft, accesses, &updates) && type_is_floating(updates.items[0].target->type);
}

bool try_accumulating(Draft *draft, Accesses accesses) {
  Updates updates = {0};
  if (!match_updates(draft, accesses, &updates)) {
    updates.count = 0;
    if (!match_marks(accesses, &updates))
      return false;
  }
  Fold fold = updates.items[0].fold;
  const Type *element = updates.items[0].target->type;
  bool minds_order = draft->unit->settings.fp == FP_STRICT && type_is_floating(element) && fold.op != COMBINE_LAST;
  if (minds_order || !are_whole_elements(draft, accesses, element) || is_row_of_its_own(draft, accesses))
    return false;
  Group *group = group_new(draft, GROUP_ACCUMULATED, accesses);
  group->updates = updates;
  group->wants_range = fold.op != COMBINE_LAST;
  fold.nan = fold.nan == NAN_RESTARTS ? NAN_DROPPED : fold.nan; // see guard_against_nan
  group->array = MAKE(ArrayAccumulation, group->footprint->name, fold, element, group->footprint);
  draft_remark(draft, (Remark){.kind = REMARK_ACCUMULATION,
                               .loc = accesses.items[0]->loc,
                               .subject = group->footprint->name,
                               .text = combine_name(fold.op)});
  return true;
}

// `m > x ? m : x` is fmax, unless x is NaN.
bool guard_against_nan(Draft *draft, const Group *group) {
  if (!group->updates.count || group->updates.items[0].fold.nan != NAN_RESTARTS)
    return true;
  Sweep *sweep = sweep_new(draft, SWEEP_INSPECT);
  Var *has_nan = add_plain_accumulation(sweep, "has_nan", (Fold){.op = COMBINE_OR}, type_int());
  FOR_EACH_REF(update, group->updates) {
    Excerpt *excerpt =
        excerpt_for(draft, (Needs){.reached = BLOCK(update->stmt)->statements, .computed = update->compared});
    if (excerpt->slice->failure)
      return draft_refuse(
          draft, (Remark){.loc = update->stmt->loc,
                          .text = format("what '%s' becomes after a NaN depends on the order of the iterations",
                                         group->footprint->name),
                          .advice = "write it with fmax or fmin"});
    const Expr *value = update->compared;
    map_put(&excerpt->additions, update->stmt,
            stmt_set(has_nan, expr_binary(OP_OR, expr_var(has_nan), expr_binary(OP_NOT_EQUAL, value, value))));
    sweep_add_excerpt(draft, sweep, excerpt, false);
  }
  advance_scans(draft, sweep);
  finish_sweep(draft, sweep);
  host_guard(draft, expr_unary(OP_NOT, expr_var(has_nan)), format("no value for '%s' is NaN", group->footprint->name));
  return true;
}

void rewrite_updates(const Group *group) {
  FOR_EACH_REF(update, group->updates)
    *update->stmt = (Stmt){.kind = STMT_UPDATE,
                           .loc = update->stmt->loc,
                           .target = update->target,
                           .value = update->operand,
                           .array = group->array};
}

// ---- Private memory

const Var *sealed_variable(const Draft *draft, const Term *base) {
  Stmts loops = {0};
  FOR_EACH(source, draft->sources)
    PUSH(loops, source->stmt);
  FOR_EACH_REF(capture, draft->plan->captures)
    if (capture->var == base->var && capture->outer &&
        (capture->kind == CAPTURE_ADDRESS) != type_is_scalar(capture->outer->type) &&
        !memory_is_read_elsewhere(draft->source->function, loops, capture->outer))
      return capture->outer;
  return NULL;
}

static bool is_named_by_base_alone(const Draft *draft, Accesses accesses) {
  Term *base = accesses.items[0]->reach.base;
  FOR_EACH(access, accesses)
    if (!access->expr)
      return false;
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
    if (access->reach.base != base && CONTAINS(pointer_origins(access->address), base))
      return false;
  const Var *object = reach_provenance(&draft->scene, accesses.items[0]->reach)->object;
  return !is_lent_to_unknown_code(draft, base) || (object && type_is_scalar(object->type));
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
  Term *base = accesses.items[0]->reach.base, *size = object_size(draft, base), *least = NULL, *end = NULL;
  Accesses writes = {0};
  FOR_EACH(access, accesses)
    if (access->is_write)
      PUSH(writes, access);
  bool keeps_last = !sealed_variable(draft, base);
  if (draft_is_fused(draft) || !is_named_by_base_alone(draft, accesses) ||
      (keeps_last && (draft->found || !last_iteration_writes_all(draft->facts, accesses))))
    return false;
  Term *is_covered = reads_are_covered(draft->facts, size ? with_sizes(accesses, size) : accesses, size);
  if (!is_covered || !(span_of(draft, writes, &least, &end) || size))
    return false;
  Group *group = group_new(draft, GROUP_PRIVATE, accesses);
  group->keeps_last = keeps_last;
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
  if (group->keeps_last)
    pointer = expr_select(
        expr_binary(OP_EQUAL, expr_var(draft->index), expr_binary(OP_SUBTRACT, expr_var(draft->trips), expr_long(1))),
        expr_var(base), pointer);
  map_put(copies, base, pointer->kind == EXPR_VAR ? copy : block_define(sweep->body, base->name, pointer));
}
