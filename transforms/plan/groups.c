// transforms/plan/groups.c: sorts the accesses from each base. Those that no other iteration disturbs stay plain. Each
// set that conflicts becomes an accumulation, private memory or a filter, or is guarded, or refuses the loop.
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/plan/conflicts.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/sweeps.h"

enum { MOST_PAIRS = 20000 };

typedef LIST(Dependence) Dependences;

Group *group_of(const Draft *draft, const Access *access) {
  FOR_EACH(group, draft->groups)
    if (CONTAINS(group->accesses, access))
      return group;
  return NULL;
}

bool any_write(Accesses accesses) {
  FOR_EACH(access, accesses)
    if (access->is_write)
      return true;
  return false;
}

bool comes_after_another(const Access *access, Accesses others) {
  FOR_EACH(other, others)
    if (other->order < access->order && context_is_within(access->context, context_without_assertions(other->context)))
      return true;
  return false;
}

Group *group_new(Draft *draft, Treatment treatment, Accesses accesses) {
  const Access *first = accesses.items[0];
  Footprint *footprint =
      MAKE(Footprint, .name = base_name(draft, first), .base = first->reach.base ? first->reach.base->var : NULL);
  FOR_EACH(access, accesses)
    *(access->is_write ? &footprint->writes : &footprint->reads) = true;
  const Provenance *provenance = first->reach.base ? reach_provenance(&draft->scene, first->reach) : NULL;
  footprint->is_fresh = provenance && (provenance->is_fresh || (provenance->bytes && !provenance->object));
  PUSH(draft->groups,
       MAKE(Group, .treatment = treatment, .base = first->reach.base, .accesses = accesses, .footprint = footprint));
  return LAST(draft->groups);
}

// ---- Cells

Access *cell_access(const Draft *draft, const Cell *cell) {
  const Context *inside = draft->facts->loop->inside;
  return MAKE(Access, .loc = cell->loc, .reach = pointer_reach(cell->address, cell->may_alias ? NULL : cell->var->type),
              .address = cell->address, .size = cell->size ? cell->size : draft_constant(draft, cell->var->type->size),
              .is_write = cell->is_written,
              .context = affine_implies(draft->facts->scene, inside, cell->is_used)
                             ? inside
                             : MAKE(Context, .parent = inside, .condition = cell->is_used));
}

// Those that are only read share a group with their neighbours in a struct.
static void group_cells(Draft *draft) {
  FOR_EACH(cell, draft->cells) {
    Access *access = cell_access(draft, cell);
    Group *home = NULL;
    FOR_EACH(group, draft->groups)
      if (!cell->is_written && !group->footprint->writes && group->base == access->reach.base &&
          term_difference(group->accesses.items[0]->address, access->address)->kind == TERM_CONSTANT)
        home = group;
    if (home)
      PUSH(home->accesses, access);
    else
      group_new(draft, GROUP_CELLS, ACCESSES(access))->footprint->reads = true;
  }
}

// ---- One base

typedef struct Sorting {
  Accesses accesses;
  int *leaders; // union and find, over the accesses that conflict
  Dependences dependences;
} Sorting;

static int leader_of(const Sorting *sorting, const Access *access) {
  int position = list_find((const void *)sorting->accesses.items, sorting->accesses.count, access);
  while (sorting->leaders[position] != position)
    position = sorting->leaders[position];
  return position;
}

static bool is_harmless(const Dependence *dependence) {
  return dependence->kind == DEPENDENCE_NONE && dependence->guards_only_strides;
}

static bool find_dependences(Draft *draft, Sorting *sorting) {
  const Facts *facts = draft->facts;
  for (int i = 0; i < sorting->accesses.count; i++) {
    sorting->leaders[i] = i;
    for (int j = 0; j <= i; j++) {
      Access *a = sorting->accesses.items[j], *b = sorting->accesses.items[i];
      if ((!a->is_write && !b->is_write) || !types_may_alias(draft->unit, a->reach.type, b->reach.type))
        continue;
      if (sorting->dependences.count == MOST_PAIRS || affine_is_exhausted(facts->scene))
        return draft_refuse(
            draft, (Remark){.text = format("the loop has too many accesses to '%s' to compare", base_name(draft, a))});
      PUSH(sorting->dependences, dependence_across(facts, facts->loop, a, b));
      if (!is_harmless(&LAST(sorting->dependences)))
        sorting->leaders[leader_of(sorting, b)] = leader_of(sorting, a);
    }
  }
  return true;
}

static bool has_conflict(const Sorting *sorting, int leader) {
  FOR_EACH_REF(dependence, sorting->dependences)
    if (!is_harmless(dependence) && leader_of(sorting, dependence->first) == leader)
      return true;
  return false;
}

static bool treat_conflicts(Draft *draft, const Sorting *sorting, int leader) {
  Accesses members = {0};
  FOR_EACH(access, sorting->accesses)
    if (leader_of(sorting, access) == leader)
      PUSH(members, access);
  if (try_filtering(draft, members) || try_accumulating(draft, members))
    return true;
  FOR_EACH_REF(dependence, sorting->dependences)
    if (dependence->kind > DEPENDENCE_ON_DATA && CONTAINS(members, dependence->first) &&
        draft->unit->settings.fp == FP_STRICT && are_floating_updates(draft, members))
      return refuse_strict(draft, base_name(draft, dependence->first));
  return true;
}

static const char *guard_text(const Draft *draft, const Dependence *dependence) {
  const char *name = base_name(draft, dependence->first);
  return dependence->guards_only_strides ? format("the strides of '%s' keep iterations apart", name)
                                         : format("no iteration touches an element of '%s' that another writes", name);
}

static void explain_dependence(Draft *draft, const Dependence *dependence, const char *outcome) {
  const char *first = loc_text(dependence->first->loc), *second = loc_text(dependence->second->loc);
  const char *text = string_equal(first, second)
                         ? format("each iteration has its own %s%s", first, outcome)
                         : format("%s and %s never meet in different iterations%s", first, second, outcome);
  draft_remark(draft, (Remark){.kind = REMARK_DEPENDENCE,
                               .loc = dependence->first->loc,
                               .subject = base_name(draft, dependence->first),
                               .text = text});
}

// A guard that asks whether an outer counter is out of range, as Floyd-Warshall's would, nearly always fails.
static bool asks_about_outer_counter(const Draft *draft, Term *guard) {
  Terms parts = term_parts(guard);
  for (const SourceLoop *outer = draft->source->parent; outer; outer = outer->parent)
    FOR_EACH(counter, stmt_written_variables(outer->stmt->step)) {
      Var *captured = map_get(&draft->captured, counter);
      Term *value = captured ? term_variable(draft->scene.terms, captured) : NULL;
      if (value && CONTAINS(parts, value) && !CONTAINS(term_parts(draft->facts->loop->trips), value))
        return true;
    }
  return false;
}

// In `list[i * most + count++]`, analysis bounds the count by the inner loop's length, and data mostly keep it far
// lower.
static bool is_bounded_loosely(Draft *draft, const Dependence *dependence) {
  bool has_count = false;
  FOR_EACH(access, ACCESSES(dependence->first, dependence->second))
    FOR_EACH(part, term_parts(access->address))
      has_count |= term_is_from_inner_loop(part);
  return has_count && !term_is(dependence->guard, 1) && !draft_is_trusted(draft) &&
         !excerpt_locating(draft, dependence->first)->slice->failure &&
         !excerpt_locating(draft, dependence->second)->slice->failure;
}

static void inspect_unless(Draft *draft, Group *plain, const Dependence *dependence, Term *is_needless) {
  explain_dependence(draft, dependence, ", if an inspection says so");
  plain->is_cleared = plain->is_cleared ? term_and(plain->is_cleared, is_needless) : is_needless;
  PUSH_UNIQUE(plain->inspected, dependence->first);
  PUSH_UNIQUE(plain->inspected, dependence->second);
}

static bool settle(Draft *draft, Group *plain, const Dependence *dependence) {
  if (dependence->kind == DEPENDENCE_NONE && is_bounded_loosely(draft, dependence)) {
    inspect_unless(draft, plain, dependence, dependence->guard);
    return true;
  }
  if (dependence->kind == DEPENDENCE_NONE) {
    if (draft->source->marking != LOOP_MARKED && !dependence->guards_only_strides &&
        asks_about_outer_counter(draft, dependence->guard))
      return refuse_dependence(draft, dependence);
    draft->is_doubtful |= !dependence->guards_only_strides;
    explain_dependence(draft, dependence, term_is(dependence->guard, 1) ? "" : ", if a guard holds");
    return draft_assume(draft, dependence->guard, guard_text(draft, dependence));
  }
  if (draft_is_trusted(draft)) {
    explain_dependence(draft, dependence, ", on the word of 'independent'");
    return true;
  }
  if (dependence->kind == DEPENDENCE_POSSIBLE)
    return refuse_dependence(draft, dependence);
  inspect_unless(draft, plain, dependence, draft_constant(draft, 0));
  return true;
}

static bool settle_rest(Draft *draft, const Sorting *sorting) {
  Accesses rest = {0};
  FOR_EACH(access, sorting->accesses)
    if (!group_of(draft, access))
      PUSH(rest, access);
  bool conflicts = false;
  FOR_EACH_REF(dependence, sorting->dependences)
    conflicts |= !is_harmless(dependence);
  if (!rest.count || (conflicts && rest.count == sorting->accesses.count && try_privatizing(draft, rest)))
    return true;
  Group *plain = group_new(draft, GROUP_PLAIN, rest);
  FOR_EACH_REF(dependence, sorting->dependences)
    if (dependence->kind == DEPENDENCE_CERTAIN && CONTAINS(rest, dependence->first))
      return looks_like_scratch(draft, rest) ? refuse_scratch(draft, rest.items[0])
                                             : refuse_dependence(draft, dependence);
  FOR_EACH_REF(dependence, sorting->dependences)
    if (CONTAINS(rest, dependence->first) && CONTAINS(rest, dependence->second) && !settle(draft, plain, dependence))
      return false;
  return true;
}

static bool group_base(Draft *draft, Accesses accesses) {
  Sorting sorting = {accesses, NEW_ARRAY(int, accesses.count), {0}};
  if (!find_dependences(draft, &sorting))
    return false;
  for (int leader = 0; leader < accesses.count; leader++)
    if (sorting.leaders[leader] == leader && has_conflict(&sorting, leader) &&
        !treat_conflicts(draft, &sorting, leader))
      return false;
  return settle_rest(draft, &sorting);
}

bool group_accesses(Draft *draft) {
  draft->facts->awaits_inspection = !draft_is_trusted(draft);
  group_cells(draft);
  group_watched_reads(draft);
  Terms bases = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (!access->is_watched && access->reach.ownership == MEMORY_SHARED)
      PUSH_UNIQUE(bases, access->reach.base);
  FOR_EACH(base, bases) {
    Accesses accesses = {0};
    FOR_EACH(access, draft->facts->accesses)
      if (access->reach.base == base && !access->is_watched)
        PUSH(accesses, access);
    if (!(draft->is_wavefront ? group_in_wavefront : group_base)(draft, accesses))
      return false;
  }
  group_updated_rows(draft);
  Accesses anywhere = {0};
  FOR_EACH(access, draft->facts->accesses)
    if (!access->is_watched && access->reach.ownership == MEMORY_ANYWHERE && !group_of(draft, access))
      PUSH(anywhere, access);
  if (anywhere.count)
    group_new(draft, GROUP_PLAIN, anywhere);
  return !draft->refusal;
}
