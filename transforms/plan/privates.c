// transforms/plan/privates.c: scratch memory from outside the loop, of which each iteration can have a copy.
#include "analysis/coverage.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

// What a call may touch of an object is at most all of it.
static Accesses with_sizes(Accesses accesses, Term *size) {
  Accesses sized = {0};
  FOR_EACH(access, accesses)
    PUSH(sized, access->size ? access
                             : MAKE(Access, .reach = access->reach, .address = access->reach.base, .size = size,
                                    .is_write = access->is_write, .is_doubtful = access->is_write,
                                    .context = access->context, .order = access->order));
  return sized;
}

// The bytes from the base that private memory has.
typedef struct Room {
  Term *least, *end;  // NULL if they must be measured
  bool is_assumed;    // subscripts that data decide are taken to stay inside, and a guard must test that
  Lengths lengths;    // that are taken not to be negative, which a guard must test too
  Term *is_blanketed; // the host's test that one write covers all accesses; NULL if none does
} Room;

static Access *assuming(const Access *access, Term *condition) {
  Access *copy = arena_copy(access, sizeof *access);
  copy->context = MAKE(Context, .parent = access->context, .condition = condition, .is_assertion = true);
  return copy;
}

// The accesses as they are if those that an inspection can follow stay within what the others write.
static Accesses confined(Draft *draft, Accesses accesses, Room *room) {
  Accesses regular = {0}, result = {0};
  FOR_EACH(access, accesses)
    if (access->is_write && access_is_affine(draft->facts, access))
      PUSH(regular, access);
  if (!regular.count || !span_of(draft, regular, &room->least, &room->end))
    return accesses;
  FOR_EACH(access, accesses) {
    PUSH(result, access);
    if (access_is_affine(draft->facts, access) || excerpt_locating(draft, access)->slice->failure)
      continue;
    Term *offset = polynomial_term(draft->scene.terms, access_offset(draft->facts, access)->polynomial);
    Term *is_inside = term_and(term_compare(OP_GREATER_EQUAL, offset, room->least),
                               term_compare(OP_LESS_EQUAL, term_add(offset, access->size), room->end));
    LAST(result) = assuming(access, is_inside);
    room->is_assumed = true;
  }
  return result;
}

static void add_lengths(const Draft *draft, const LoopFacts *loop, const Expr *bound, Lengths *lengths) {
  Term *value = map_get(&draft->facts->values, bound);
  if (value && value->depth == 1 && type_is_integer(bound->type) && value->range.least < 0 &&
      !term_is_predictable(value) && (bound->kind != EXPR_BINARY || value->kind != TERM_ADD))
    PUSH(*lengths, (Length){loop, bound});
  else if (bound->kind == EXPR_BINARY && bound->op != OP_AND_THEN && bound->op != OP_OR_ELSE)
    FOR_EACH(inner, bound->operands)
      add_lengths(draft, loop, inner, lengths);
}

// The accesses as they are if no bound that the data give an inner loop is negative.
static Accesses with_natural_lengths(const Draft *draft, Accesses accesses, Room *room) {
  const Facts *facts = draft->facts;
  FOR_EACH(loop, facts->inner_loops)
    if (loop->stmt->value && context_without_assertions(loop->outside) == facts->loop->inside)
      add_lengths(draft, loop, loop->stmt->value, &room->lengths);
  Term *are_natural = draft_constant(draft, 1);
  FOR_EACH_REF(length, room->lengths)
    are_natural = term_and(
        are_natural, term_compare(OP_GREATER_EQUAL, map_get(&facts->values, length->bound), draft_constant(draft, 0)));
  Accesses result = {0};
  FOR_EACH(access, accesses)
    PUSH(result, access->is_write ? access : assuming(access, are_natural));
  return result;
}

static const Access *first_write(Accesses accesses) {
  FOR_EACH(access, accesses)
    if (access->is_write)
      return access;
  return NULL;
}

// A read may stand first in the text and still come later, as one of the previous row does.
bool looks_like_scratch(const Draft *draft, Accesses accesses) {
  const Access *first = first_write(accesses);
  bool is_read = false;
  FOR_EACH(access, draft->facts->accesses)
    is_read |= first && !access->is_write && CONTAINS(pointer_origins(access->address), first->reach.base);
  if (!is_read || CONTAINS(term_parts(first->address), draft->facts->loop->counter))
    return false;
  Accesses natural = with_natural_lengths(draft, accesses, &(Room){0}), opening = natural;
  opening.count = list_find((const void *)accesses.items, accesses.count, first) + 1;
  return opening.count == 1 || reads_are_covered(draft->facts, natural, NULL) ||
         reads_are_covered(draft->facts, opening, NULL) == draft_constant(draft, 1);
}

static Term *coverage_test(Draft *draft, Accesses accesses) {
  Term *size = object_size(draft, accesses.items[0]->reach.base);
  return reads_are_covered(draft->facts, size ? with_sizes(accesses, size) : accesses, size);
}

// Where only the loop reads the memory, a later run still may, unless the proof of coverage holds for that run too.
static bool is_seen_later(const Draft *draft, Accesses accesses, Term *is_covered, Room room) {
  const Var *sealed = sealed_variable(draft, accesses.items[0]->reach.base);
  const Stmt *repeating = sealed ? code_repeating_loop(draft, sealed) : NULL;
  return !sealed || (repeating && (room.is_assumed || room.lengths.count || rests_on_overlap_guard(draft, accesses) ||
                                   !is_same_in_every_run(draft, repeating, is_covered)));
}

static bool privatize(Draft *draft, Accesses accesses, Accesses as_assumed, Room room) {
  Term *base = accesses.items[0]->reach.base, *size = object_size(draft, base);
  Accesses writes = {0};
  FOR_EACH(access, as_assumed)
    if (access->is_write)
      PUSH(writes, access);
  Term *is_covered = room.is_blanketed ? room.is_blanketed : coverage_test(draft, as_assumed);
  bool is_seen = is_covered && is_seen_later(draft, accesses, is_covered, room);
  bool can_leave = !CONTAINS(draft->unswapped, base->var);
  const Leftovers *leftovers = is_seen && can_leave ? plan_leftovers(draft, writes, is_covered) : NULL;
  if (leftovers && leftovers->stamped.count && room.is_blanketed) // stamps would have to be for all writes
    return false;
  if (!room.is_assumed && !span_of(draft, writes, &room.least, &room.end))
    room = (Room){draft_constant(draft, 0), size, .lengths = room.lengths};
  bool needs_inspection = !room.end || room.is_assumed || room.lengths.count || (leftovers && leftovers->stamped.count);
  if (!is_covered || term_is(is_covered, 0) || (is_seen && !leftovers) ||
      (needs_inspection && !looks_like_scratch(draft, accesses)))
    return false;
  Group *group = group_new(draft, GROUP_PRIVATE, accesses);
  group->leftovers = leftovers;
  group->first_private = room.least;
  group->private_end = room.end;
  group->lengths = room.lengths;
  group->is_confined = room.is_assumed;
  group->wants_range = needs_inspection;
  group->may_be_null =
      !reach_provenance(&draft->scene, accesses.items[0]->reach)->object && tells_address(draft, base, TELLS_IF_NULL);
  const char *name = group->footprint->name;
  FOR_EACH(access, accesses) {
    is_covered = term_and(is_covered, access_offset(draft->facts, access)->is_valid);
    access->is_private = !needs_inspection;
  }
  draft_remark(draft,
               (Remark){.kind = REMARK_PRIVATE, .subject = name, .text = leftovers ? "keeps its last values" : NULL});
  draft_require(draft, is_covered, format("each iteration reads only what it has written of '%s'", name));
  return true;
}

bool try_privatizing(Draft *draft, Accesses accesses) {
  if (draft_is_fused(draft) || !can_be_replaced(draft, accesses.items[0]->reach))
    return false;
  const Expr *bytes = reach_provenance(&draft->scene, accesses.items[0]->reach)->bytes;
  if (bytes)
    capture_too(draft, bytes);
  Room inside = {0}, natural = {0};
  Blanket blanket = {0};
  if (find_blanket(draft, accesses, &blanket)) {
    Term *is_covered = coverage_test(draft, accesses);
    Room room = {blanket.least, blanket.end, blanket.needs_measuring, .is_blanketed = blanket.holds};
    if ((!is_covered || !term_is(is_covered, 1)) && privatize(draft, accesses, ACCESSES(accesses.items[0]), room))
      return true;
  }
  bool is_scratch = looks_like_scratch(draft, accesses);
  Accesses as_confined = is_scratch ? confined(draft, accesses, &inside) : accesses;
  // Where data decide a subscript, a test by the host alone may pass only for the smallest sizes.
  Term *test = inside.is_assumed ? coverage_test(draft, accesses) : NULL;
  bool inspects_first = test && !term_is(test, 1) && test != coverage_test(draft, as_confined);
  if ((!inspects_first && privatize(draft, accesses, accesses, (Room){0})) ||
      (inside.is_assumed && privatize(draft, accesses, as_confined, inside)) ||
      (inspects_first && privatize(draft, accesses, accesses, (Room){0})))
    return true;
  if (!is_scratch)
    return false;
  Accesses as_natural = with_natural_lengths(draft, accesses, &natural);
  return natural.lengths.count && privatize(draft, accesses, as_natural, natural);
}

bool guard_lengths(Draft *draft, const Group *group) {
  LIST(Expectation) expectations = {0};
  FOR_EACH_REF(length, group->lengths)
    PUSH(expectations,
         (Expectation){length->loop->stmt, expr_binary(OP_GREATER_EQUAL, length->bound, expr_zero(length->bound->type)),
                       length->bound});
  return !guard_by_inspection(draft, expectations.count, expectations.items, NULL,
                              format("no length that is used with '%s' is negative", group->footprint->name)) ||
         refuse_scratch(draft, group->accesses.items[0]);
}

void guard_confinement(Draft *draft, const Group *group) {
  if (!group->is_confined)
    return;
  host_code(draft);
  const Expr *low = expr_var(group->footprint->low), *high = expr_var(group->footprint->high);
  const Expr *is_inside =
      expr_binary(OP_AND_THEN, expr_binary(OP_GREATER_EQUAL, low, group_address(draft, group, group->first_private)),
                  expr_binary(OP_LESS_EQUAL, high, group_address(draft, group, group->private_end)));
  host_guard(draft, is_inside,
             format("the subscripts of '%s' stay within what each iteration fills", group->footprint->name));
}

static Term *offset_of(const Draft *draft, const Group *group, Var *address) {
  return term_difference(term_variable(draft->scene.terms, address), group->base);
}

void add_private_copy(Draft *draft, const Group *group, Sweep *sweep, Map *copies) {
  Var *base = group->base->var, *copy = var_new(format("%s_copy", base->name), base->type);
  Term *zero = draft_constant(draft, 0);
  Term *least = group->private_end ? group->first_private : offset_of(draft, group, group->footprint->low);
  Term *end = group->private_end ? group->private_end : offset_of(draft, group, group->footprint->high);
  Term *start = term_select(term_compare(OP_LESS, least, end), least, zero);
  host_code(draft);
  const Expr *size = term_expr_clamped(&draft->writer, term_binary(TERM_MAX, term_subtract(end, start), zero));
  const Expr *bytes =
      size->kind == EXPR_INT ? size : expr_var(block_define(host_code(draft), format("%s_bytes", base->name), size));
  Scratch *scratch = MAKE(Scratch, .name = group->footprint->name,
                          .align = base->type->element->align > 64 ? base->type->element->align : 64, .bound = bytes);
  block_add(sweep->body, MAKE(Stmt, .kind = STMT_ALLOCATE, .loc = draft->source->loc, .var = copy, .value = bytes,
                              .scratch = scratch));
  const Expr *pointer = pointer_plus(draft, expr_var(copy), expr_long(1), term_times(start, -1));
  if (group->leftovers && sweep->kind == SWEEP_MAIN)
    pointer = keep_leftovers(draft, group, pointer);
  if (group->may_be_null)
    pointer = expr_select(host_number(draft, format("has_%s", base->name), term_truth(group->base)), pointer,
                          expr_zero(pointer->type));
  map_put(copies, base, pointer->kind == EXPR_VAR ? copy : block_define(sweep->body, base->name, pointer));
}
