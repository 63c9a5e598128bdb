// analysis/reach.c: which memory a pointer leads to, and how contexts relate; see analysis/facts.h.
#include "analysis/facts.h"

bool loop_is_exact(const LoopFacts *loop) { return loop->trips && term_is(loop->rest, 1) && !loop->has_exits; }

bool context_is_within(const Context *inner, const Context *outer) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

bool context_is_in_loop(const Context *context, const LoopFacts *loop) {
  while (context && context->loop != loop)
    context = context->parent;
  return context != NULL;
}

LoopFacts *context_loop(const Context *context) {
  while (context && !context->loop)
    context = context->parent;
  return context ? context->loop : NULL;
}

const Context *context_common(const Context *a, const Context *b) {
  while (!context_is_within(b, a))
    a = a->parent;
  return a;
}

static Term *first_condition_below(const Context *outer, const Context *context) {
  while (context != outer && context->parent != outer)
    context = context->parent;
  return context == outer || context->is_assertion ? NULL : context->condition;
}

bool contexts_are_opposite(const Context *a, const Context *b) {
  const Context *common = context_common(a, b);
  Term *ours = first_condition_below(common, a), *theirs = first_condition_below(common, b);
  return ours && theirs && term_not(ours) == theirs;
}

const Context *context_without_assertions(const Context *context) {
  while (context && context->is_assertion)
    context = context->parent;
  return context;
}

bool term_depends_on(Term *term, const Var *var) {
  FOR_EACH(part, term_parts(term))
    if (part->kind == TERM_INCOMING && part->var == var)
      return true;
  return false;
}

bool context_depends_on(const Context *context, const Var *var) {
  while (context && !(context->condition && term_depends_on(context->condition, var)))
    context = context->parent;
  return context != NULL;
}

bool term_varies_with(Term *term, const LoopFacts *loop) {
  FOR_EACH(part, term_parts(term)) {
    bool is_opaque = part->kind == TERM_INCOMING || part->kind == TERM_OUTGOING || part->kind == TERM_UNKNOWN ||
                     (part->kind == TERM_LOAD && part->value > 0);
    if (part == loop->counter || (is_opaque && part->depth >= loop->depth))
      return true;
  }
  return false;
}

bool term_is_from_inner_loop(const Term *term) {
  return (term->kind == TERM_INCOMING || term->kind == TERM_OUTGOING) && term->loop->depth > 1 &&
         term->loop->control.count && type_is_integer(term->type);
}

static void add_origins(Term *pointer, Terms *origins, Map *seen) {
  if (map_get(seen, pointer) || term_is(pointer, 0))
    return;
  map_put(seen, pointer, pointer);
  if (term_is_pointer(pointer) && (pointer->kind == TERM_ADD || pointer->kind == TERM_OUTGOING)) {
    add_origins(term_operand(pointer, 0), origins, seen);
  } else if (pointer->kind == TERM_SELECT) {
    add_origins(term_operand(pointer, 1), origins, seen);
    add_origins(term_operand(pointer, 2), origins, seen);
  } else if (pointer->kind == TERM_INCOMING && pointer->next) {
    add_origins(pointer->first, origins, seen);
    add_origins(pointer->next, origins, seen);
  } else if (pointer->kind != TERM_UNKNOWN || !pointer->var) { // the other kind is a variable that was never set
    PUSH(*origins, pointer);
  }
}

Terms pointer_origins(Term *pointer) {
  Terms origins = {0};
  add_origins(pointer, &origins, &(Map){0});
  return origins;
}

Reach pointer_reach(Term *pointer, const Type *type) {
  Terms origins = pointer_origins(pointer);
  Term *only = origins.count == 1 ? origins.items[0] : NULL;
  if (only && only->kind == TERM_VARIABLE && term_is_pointer(only))
    return (Reach){MEMORY_SHARED, only, type};
  FOR_EACH(origin, origins)
    if (origin->kind != TERM_OBJECT)
      return (Reach){MEMORY_ANYWHERE, NULL, type};
  return (Reach){MEMORY_OWN, only, type};
}

Term *pointer_slot(Term *pointer) {
  Terms origins = pointer_origins(pointer);
  return origins.count == 1 && origins.items[0]->kind == TERM_LOAD ? term_operand(origins.items[0], 0) : NULL;
}

Term *pointer_table(Term *pointer) {
  FOR_EACH(origin, pointer_origins(pointer))
    if (origin->kind == TERM_LOAD) {
      Term *slot = term_operand(origin, 0);
      return pointer_slot(slot) ? pointer_table(slot) : pointer_reach(slot, NULL).base;
    }
  return NULL;
}

bool access_is_in_shared_row(const Access *access) {
  Term *table = access->expr && access->size && pointer_slot(access->address) ? pointer_table(access->address) : NULL;
  return table && table->kind == TERM_VARIABLE;
}

const Provenance *reach_provenance(const Scene *scene, Reach reach) {
  static const Provenance unknown = {0};
  const Provenance *known = reach.ownership == MEMORY_SHARED ? map_get(&scene->provenances, reach.base->var) : NULL;
  return known ? known : &unknown;
}

static bool shared_may_overlap(const Provenance *a, const Provenance *b) {
  if (a->object && b->object)
    return a->object == b->object;
  const Var *object = a->object ? a->object : b->object;
  return !a->is_fresh && !b->is_fresh && !a->is_restrict && !b->is_restrict && (!object || variable_is_exposed(object));
}

bool reaches_may_overlap(const Scene *scene, Reach a, Reach b) {
  if (a.base && a.base == b.base)
    return true;
  if (!types_may_alias(scene->unit, a.type, b.type))
    return false;
  if (a.ownership == MEMORY_ANYWHERE || b.ownership == MEMORY_ANYWHERE)
    return true;
  if (a.ownership != b.ownership)
    return false;
  if (a.ownership == MEMORY_OWN)
    return !a.base || !b.base;
  return shared_may_overlap(reach_provenance(scene, a), reach_provenance(scene, b));
}

bool reaches_may_clobber(const Scene *scene, Reach a, Reach b) {
  bool are_guarded = a.ownership == MEMORY_SHARED && b.ownership == MEMORY_SHARED && a.base != b.base;
  return !are_guarded && types_may_alias(scene->unit, a.type, b.type) && reaches_may_overlap(scene, a, b);
}
