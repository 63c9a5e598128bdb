// transforms/plan/promote.c: memory at fixed addresses becomes variables, so that `s->n` can be a bound and `*total`
// a sum. The host loads nothing that the loop would not, unless the object is known to be there.
#include "analysis/coverage.h"
#include "analysis/polynomial.h"
#include "ir/print.h"
#include "ir/walk.h"
#include "transforms/plan/fences.h"
#include "transforms/plan/look_ahead.h"
#include "transforms/plan/memory.h"

#include <string.h>

enum { MOST_ROUNDS = 6 };

static bool is_fixed_scalar(const Access *access) {
  const Expr *expr = access->expr;
  return expr && !access->is_argument && access->reach.ownership == MEMORY_SHARED && access->address->depth == 0 &&
         type_is_scalar(expr->type) && !(expr->kind == EXPR_FIELD && expr->field->is_bit_field);
}

static Accesses accesses_at(const Facts *facts, const Access *model) {
  Accesses same = {0};
  FOR_EACH(access, facts->accesses)
    if (is_fixed_scalar(access) && access->expr->type == model->expr->type &&
        term_is(term_difference(access->address, model->address), 0))
      PUSH(same, access);
  return same;
}

// As a store into scratch does. If a size or subscript has wrapped, analysis cannot tell that it surely meets the
// access.
static bool refills_before(const Draft *draft, const Access *write, const Access *access) {
  FOR_EACH(earlier, draft->facts->accesses)
    if (!earlier->is_write && earlier->address == write->address && earlier->order < write->order)
      return false;
  return write->is_write && write->order < access->order && !term_varies_with(write->address, draft->facts->loop);
}

// Whether other accesses from the same base keep out of some memory. A load is promoted on the hope that subscripts
// which depend on data will miss it; find_overlaps has the last word.
typedef enum Solitude { DISTURBED, HOPEFULLY_ALONE, ALONE } Solitude;

static Solitude solitude_of(const Draft *draft, Accesses same) {
  Access *model = same.items[0];
  bool is_written = any_write(same);
  Solitude solitude = ALONE;
  FOR_EACH(other, draft->facts->accesses) {
    if (other->reach.base != model->reach.base || CONTAINS(same, other) || (!is_written && !other->is_write) ||
        !types_may_alias(draft->unit, model->reach.type, other->reach.type))
      continue;
    FOR_EACH(access, same) {
      Dependence dependence = dependence_anywhere(draft->facts, access, other);
      if (dependence.kind == DEPENDENCE_NONE && term_is(dependence.guard, 1))
        continue;
      bool is_hopeful = dependence.kind == DEPENDENCE_NONE || (!is_written && dependence.kind == DEPENDENCE_ON_DATA);
      if (!is_hopeful || refills_before(draft, other, access))
        return DISTURBED;
      solitude = HOPEFULLY_ALONE;
    }
  }
  return is_written && is_lent_to_unknown_code(draft, model->reach.base) ? DISTURBED : solitude;
}

// The start of the struct that the access selects a field of.
static Term *record_address(const Access *access) {
  Term *address = access->address;
  for (const Expr *part = access->expr; part->kind == EXPR_FIELD; part = operand(part, 0))
    address = term_plus(address, -part->field->offset);
  return term_normalized(address);
}

static bool is_known_to_exist(const Draft *draft, const Access *access) {
  Term *offset = term_difference(access->address, access->reach.base);
  return offset->kind == TERM_CONSTANT && offset->value >= 0 &&
         offset->value + access->size->value <= reach_provenance(&draft->scene, access->reach)->valid_bytes;
}

static Accesses accesses_of_record(const Facts *facts, const Access *model) {
  Accesses found = {0};
  FOR_EACH(access, facts->accesses)
    if (is_fixed_scalar(access) && lvalue_root(access->expr)->type == lvalue_root(model->expr)->type &&
        record_address(access) == record_address(model))
      PUSH(found, access);
  return found;
}

// As in `if (is_first || x < *least) *least = x`, where either the read or the write happens.
static bool one_always_happens(Draft *draft, Accesses accesses) {
  const LoopFacts *loop = draft->facts->loop;
  Term *any = draft_constant(draft, 0);
  FOR_EACH(access, accesses) {
    Term *happens = draft_constant(draft, context_loop(access->context) == loop &&
                                              context_is_within(access->context, loop->inside));
    for (const Context *context = access->context; context != loop->inside && !term_is(happens, 0);
         context = context->parent)
      happens = term_and(happens, context->condition);
    any = term_or(any, happens);
  }
  return affine_implies(&draft->scene, loop->inside, any);
}

// The host's test that the memory can be read: the loop would surely touch it, or another field of its struct.
static Term *when_readable(Draft *draft, const Access *model) {
  Term *when = draft_constant(draft, is_known_to_exist(draft, model)), *record = record_address(model);
  Accesses fields = term_is(when, 1) ? (Accesses){0} : accesses_of_record(draft->facts, model);
  LIST(const Context *) contexts = {0};
  FOR_EACH(access, fields)
    PUSH(contexts, access_outside_own_test(access)->context);
  if (draft->needs_first_values && one_always_happens(draft, fields))
    PUSH(contexts, draft->facts->loop->inside);
  FOR_EACH(context, contexts) {
    Term *reached = term_is(when, 1) ? NULL : affine_when_reached(&draft->scene, context, NULL);
    if (reached && !CONTAINS(term_parts(when), reached))
      when = term_or(when, reached);
  }
  FOR_EACH(cell, draft->cells)
    if (cell->record == record && cell->record_type == lvalue_root(model->expr)->type)
      when = term_or(when, cell->is_readable);
  return when;
}

static bool locates_something(const Draft *draft, Accesses same) {
  FOR_EACH(access, same)
    FOR_EACH(other, draft->facts->accesses)
      if (!access->is_write && CONTAINS(term_parts(other->address), access->value))
        return true;
  return false;
}

static const char *identifier_for(const Expr *lvalue, const Var *base) {
  return lvalue->kind == EXPR_FIELD && lvalue->field->name ? lvalue->field->name : format("%s_value", base->name);
}

static Cell *cell_new(Draft *draft, Accesses same, Term *is_readable) {
  const Access *model = same.items[0];
  const char *text = loc_text(model->loc);
  if (model->expr->kind == EXPR_FIELD && !strstr(text, identifier_for(model->expr, model->reach.base->var)))
    text = dump_expr(model->expr); // a macro hides it
  Cell *cell = MAKE(Cell, .var = var_new(identifier_for(model->expr, model->reach.base->var), model->expr->type),
                    .name = text, .loc = model->loc, .address = model->address, .is_used = is_readable,
                    .is_readable = is_readable, .is_written = any_write(same), .record = record_address(model),
                    .record_type = lvalue_root(model->expr)->type);
  cell->var->is_temporary = false;
  FOR_EACH(access, same) {
    cell->may_alias |= !access->reach.type;
    cell->follows_store |= access->is_after_any_store;
  }
  map_put(&draft->names, cell->var, text);
  PUSH(draft->cells, cell);
  return cell;
}

static const Expr *place_of(Draft *draft, const Cell *cell) {
  fence_cells_behind(draft, cell);
  Var *pointer = block_define(host_code(draft), format("%s_at", cell->var->name),
                              host_value(draft, type_pointer(cell->var->type), cell->address));
  Expr *place = arena_copy(expr_deref(expr_var(pointer)), sizeof *place);
  place->may_alias = true; // the user's may be a packed field, or a member of a union
  return place;
}

static void load_early(Draft *draft, const Cell *cell, const Expr *place) {
  const Expr *value = expr_select(host_test(draft, cell->is_readable), place, expr_zero(place->type));
  block_add(host_code(draft), stmt_at(stmt_declare(cell->var, value), cell->loc));
}

static Accesses those_within(Draft *draft, Accesses accesses, Term *condition) {
  Accesses within = {0};
  FOR_EACH(access, accesses)
    if (affine_implies(&draft->scene, access->context, condition))
      PUSH(within, access);
  return within;
}

// Narrows `same` to the accesses that happen only if the returned test holds.
static Term *cover(Draft *draft, Accesses *same) {
  Term *when = when_readable(draft, same->items[0]);
  Accesses within = those_within(draft, *same, when);
  bool is_needed_early = (draft->needs_first_values && any_write(*same)) || locates_something(draft, *same);
  Term *is_reached = within.count < same->count && is_needed_early
                         ? look_ahead(draft, accesses_of_record(draft->facts, same->items[0]))
                         : NULL;
  if (!is_reached)
    *same = within;
  return is_reached ? is_reached : when;
}

static void use_variable(Map *replacements, Accesses accesses, Var *var) {
  FOR_EACH(access, accesses)
    map_put(replacements, access->expr, expr_at(expr_var(var), access->loc));
}

static Cell *known_cell(const Draft *draft, const Access *access) {
  FOR_EACH(cell, draft->cells)
    if (!cell->is_written && cell->is_readable && cell->var->type == access->expr->type &&
        term_is(term_difference(cell->address, access->address), 0) &&
        affine_implies(draft->facts->scene, access->context, cell->is_readable))
      return cell;
  return NULL;
}

static void promote_load(Draft *draft, Accesses same, Solitude solitude, Map *replacements) {
  Term *when = cover(draft, &same);
  if (!same.count || term_is(when, 0))
    return;
  Cell *cell = known_cell(draft, same.items[0]);
  if (!cell || cell->is_readable != when) {
    cell = cell_new(draft, same, when);
    cell->is_doubtful = solitude != ALONE;
    load_early(draft, cell, place_of(draft, cell));
    draft_remark(draft, (Remark){.kind = REMARK_INVARIANT,
                                 .loc = cell->loc,
                                 .subject = cell->name,
                                 .text = "loaded once, before the loop"});
  }
  use_variable(replacements, same, cell->var);
}

// Bits that the loop leaves as they were are not stored: the memory may be read-only, or another thread's to read.
static Stmt *store_if_changed(const Cell *cell, const Expr *place) {
  const Expr *value = expr_var(cell->var), *differs = expr_binary(OP_NOT_EQUAL, value, place);
  if (type_is_floating(value->type))
    differs = expr_binary(OP_OR_ELSE, differs, expr_unary(OP_NOT, value));
  return stmt_if(differs, stmt_at(stmt_assign(place, value), cell->loc), NULL);
}

// Only the loop can tell whether the memory is there, so its first value arrives after the main sweep.
static const Expr *defer_load(Draft *draft, Cell *cell, Accesses same, const Expr *place, Map *flagged) {
  Var *is_touched = draft_variable(draft, "is_touched", type_int());
  FOR_EACH(access, same) {
    if (!map_get(flagged, access->stmt))
      map_put(flagged, access->stmt, stmt_block());
    if (!comes_after_another(access, same))
      block_add(map_get(flagged, access->stmt),
                stmt_if(access_condition(access), stmt_set(is_touched, expr_long(1)), NULL));
  }
  cell->is_used = draft_constant(draft, 1);
  block_add(host_code(draft), stmt_declare(cell->var, expr_zero(place->type)));
  draft_defer(draft, cell->var, stmt_if(expr_var(is_touched), stmt_set(cell->var, place), NULL));
  return expr_var(is_touched);
}

static void promote_written(Draft *draft, Accesses same, Map *replacements, Map *flagged) {
  Accesses covered = same;
  Term *when = cover(draft, &covered);
  Cell *cell = cell_new(draft, same, when);
  const Expr *place = place_of(draft, cell), *is_there;
  if (covered.count == same.count) {
    is_there =
        term_is(when, 1) ? expr_long(1) : expr_var(block_define(host_code(draft), "is_there", host_test(draft, when)));
    load_early(draft, cell, place);
  } else {
    is_there = defer_load(draft, cell, same, place, flagged);
  }
  block_add(draft->write_back, stmt_if(is_there, store_if_changed(cell, place), NULL));
  use_variable(replacements, same, cell->var);
}

static Stmt *set_flags(Stmt *stmt, void *flagged) {
  Stmt *flags = map_get(flagged, stmt);
  if (flags && stmt->kind == STMT_LOOP)
    block_add(stmt->test, flags);
  return flags && stmt->kind != STMT_LOOP ? BLOCK(flags, stmt) : stmt;
}

static bool promote_once(Draft *draft, bool takes_writes) {
  Map replacements = {0}, flagged = {0}, seen = {0};
  FOR_EACH(access, draft->facts->accesses) {
    if (!is_fixed_scalar(access) || map_get(&seen, access))
      continue;
    Accesses same = accesses_at(draft->facts, access);
    FOR_EACH(other, same)
      map_put(&seen, other, other);
    if (any_write(same) != takes_writes || is_row_of_scratch(draft, access) || rests_on_doubtful_cell(draft, access))
      continue;
    Solitude solitude = solitude_of(draft, same);
    if (solitude == DISTURBED)
      continue;
    if (takes_writes)
      promote_written(draft, same, &replacements, &flagged);
    else
      promote_load(draft, same, solitude, &replacements);
  }
  if (!replacements.count)
    return false;
  walk_stmt(draft->loop, &(Walker){.after_stmt = set_flags, .context = &flagged});
  draft_replace(draft, &replacements);
  draft_simplify(draft);
  return true;
}

bool promote_memory(Draft *draft) {
  for (int round = 0; round < MOST_ROUNDS; round++) {
    if (!require_countable_loops(draft))
      return false;
    if (!promote_once(draft, false) && !promote_once(draft, true))
      break;
  }
  return true;
}
