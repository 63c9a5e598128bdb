// transforms/plan/parts.c: scratch or a sum that shares its base with other data, as the arrays in one struct do. It
// gets a base of its own, which a private copy can stand for.
#include "ir/walk.h"
#include "transforms/plan/memory.h"
#include "transforms/plan/probes.h"

static bool moves(const Draft *draft, const Access *access) {
  return CONTAINS(term_parts(access->address), draft->facts->loop->counter);
}

// A store that all iterations make to the same place, where others from its base move on.
static bool starts_a_part(const Draft *draft, const Access *store) {
  if (!store->is_write || store->reach.ownership != MEMORY_SHARED || moves(draft, store))
    return false;
  FOR_EACH(other, draft->facts->accesses)
    if (other->reach.base == store->reach.base && other->address != store->address && moves(draft, other))
      return true;
  return false;
}

bool may_have_parts(const Draft *draft) {
  FOR_EACH(access, draft->facts->accesses)
    if (starts_a_part(draft, access))
      return true;
  return false;
}

static Accesses accesses_from(const Draft *draft, const Term *base) {
  Accesses all = LIST_COPY(draft->facts->accesses), found = {0};
  FOR_EACH(cell, draft->cells)
    PUSH(all, cell_access(draft, cell));
  FOR_EACH(access, all)
    if (access->reach.base == base)
      PUSH(found, access);
  return found;
}

// The host's test that `other` keeps away from a member of a part; 0 if it is a member too.
static Term *keeps_away(const Draft *draft, Access *member, Access *other) {
  Dependence dependence = dependence_anywhere(draft->facts, member, other);
  Term *test = dependence.kind == DEPENDENCE_NONE      ? dependence.guard
               : dependence.kind == DEPENDENCE_ON_DATA ? hulls_are_apart(draft->facts, member, other)
                                                       : draft_constant(draft, 0);
  bool is_likely_the_same = other->expr && !moves(draft, other) && !term_is(test, 1);
  return other->expr == member->expr || is_likely_the_same ? draft_constant(draft, 0) : test;
}

// All that may meet `first`, directly or not; none unless it can have another base. `is_apart` gets the host's test
// that the rest keeps out of it.
static Accesses part_around(Draft *draft, Access *first, Term **is_apart) {
  Accesses part = ACCESSES(first), all = accesses_from(draft, first->reach.base);
  for (int i = 0; i < part.count; i++)
    FOR_EACH(other, all) {
      if (CONTAINS(part, other) || !term_is(keeps_away(draft, part.items[i], other), 0))
        continue;
      if (!other->expr || !other->size)
        return (Accesses){0};
      PUSH(part, other);
    }
  FOR_EACH(member, part)
    FOR_EACH(other, all)
      if (!CONTAINS(part, other))
        *is_apart = term_and(*is_apart, keeps_away(draft, member, other));
  return part.count < all.count ? part : (Accesses){0};
}

static Var *new_base(Draft *draft, const Access *first) {
  Var *whole = first->reach.base->var;
  const Type *pointer = first->is_argument ? type_bytes() : type_pointer(first->expr->type);
  Var *base = block_define(host_code(draft), format("%s_part", whole->name), expr_cast(pointer, expr_var(whole)));
  map_put(&draft->names, base, draft_name(draft, whole));
  map_put(&draft->wholes, base, whole);
  return base;
}

// An access comes after those in its own subscripts, so they are rewritten by then.
static void use_bases(Draft *draft, const Map *bases) {
  Map replacements = {0};
  FOR_EACH(access, draft->facts->accesses) {
    Var *base = map_get(bases, access);
    if (!base || map_get(&replacements, access->expr))
      continue;
    const Expr *expr = expr_replace_nodes(access->expr, &replacements),
               *old = access->is_argument ? expr : expr_address(expr);
    const Expr *moved = expr_offset(expr_cast(old->type, expr_var(base)), bytes_from(old, access->reach.base->var));
    map_put(&replacements, access->expr, expr_at(access->is_argument ? moved : expr_deref(moved), access->expr->loc));
  }
  draft_replace(draft, &replacements);
  draft_simplify(draft);
}

static bool has_bit_field(Accesses accesses) {
  FOR_EACH(access, accesses)
    if (access->expr->kind == EXPR_FIELD && access->expr->field->is_bit_field)
      return true;
  return false;
}

bool separate_parts_of_bases(Draft *draft) {
  Map bases = {0};
  FOR_EACH(first, draft->has_parts ? draft->facts->accesses : (Accesses){0}) {
    if (!first->expr || !first->size || map_get(&bases, first) || !starts_a_part(draft, first) ||
        !can_be_replaced(draft, first->reach))
      continue;
    Term *is_apart = draft_constant(draft, 1);
    Accesses part = part_around(draft, first, &is_apart);
    if (!part.count || has_bit_field(part) || term_is(is_apart, 0))
      continue;
    draft_require(draft, is_apart, format("the parts of '%s' do not overlap", base_name(draft, first)));
    Var *base = new_base(draft, first);
    FOR_EACH(access, part)
      map_put(&bases, access, base);
  }
  if (bases.count)
    use_bases(draft, &bases);
  return true;
}

static const Var *whole_of(const Draft *draft, const Term *base) {
  const Var *whole = map_get(&draft->wholes, base->var);
  return whole ? whole : base->var;
}

bool are_separated_parts(const Draft *draft, Reach a, Reach b) {
  return a.ownership == MEMORY_SHARED && b.ownership == MEMORY_SHARED && a.base != b.base &&
         whole_of(draft, a.base) == whole_of(draft, b.base);
}
