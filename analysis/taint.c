#include "analysis/taint.h"

#include "analysis/affine.h"

Term *term_in_phase(const Taint *taint, Term *term) {
  while (taint->phase && term->kind == TERM_SELECT && term_is_affine(term_operand(term, 0))) {
    bool holds = affine_implies(taint->facts->scene, taint->phase, term_operand(term, 0));
    if (!holds && !affine_implies(taint->facts->scene, taint->phase, term_not(term_operand(term, 0))))
      break;
    term = term_operand(term, holds ? 1 : 2);
  }
  return term;
}

// A load may give what the iteration has stored, and so depends on whether, where and what it stored.
static void add_stores(const Taint *taint, const Load *load, Terms *inputs) {
  FOR_EACH(store, taint->facts->accesses) {
    if (!store->is_write || !reaches_may_clobber(taint->facts->scene, store->reach, load->reach))
      continue;
    PUSH(*inputs, store->value);
    PUSH(*inputs, store->address);
    for (const Context *context = store->context; context; context = context->parent) {
      if (context->condition)
        PUSH(*inputs, context->condition);
      else if (context->loop->depth > taint->loop->depth)
        FOR_EACH(control, context->loop->control)
          PUSH(*inputs, control);
    }
  }
}

static bool reaches_source(Taint *taint, Term *term, Map *visited) {
  term = term_in_phase(taint, term);
  if (term == taint->source || term->depth < taint->loop->depth || map_get(visited, term))
    return term == taint->source;
  const bool *known = map_get(&taint->known, term);
  if (known)
    return *known;
  map_put(visited, term, term);
  Terms inputs = LIST_COPY(term->operands);
  bool is_inner =
      (term->kind == TERM_INCOMING || term->kind == TERM_OUTGOING) && term->loop->depth > taint->loop->depth;
  if (is_inner && term->kind == TERM_INCOMING) {
    PUSH(inputs, term->first);
    PUSH(inputs, term->next);
  }
  if (term->kind == TERM_LOAD && term->value > 0)
    add_stores(taint, term->load, &inputs);
  if (is_inner)
    FOR_EACH(control, term->loop->control)
      PUSH(inputs, control);
  FOR_EACH(input, inputs)
    if (reaches_source(taint, input, visited))
      return true;
  return false;
}

bool is_tainted(Taint *taint, Term *term) {
  static const bool answers[] = {false, true};
  bool answer = reaches_source(taint, term, &(Map){0});
  map_put(&taint->known, term, &answers[answer]);
  return answer;
}

bool context_is_tainted(Taint *taint, const Context *context) {
  for (; context && context != taint->loop->outside; context = context->parent)
    if (context->condition && is_tainted(taint, context->condition))
      return true;
  return false;
}

bool inner_loop_is_clean(Taint *taint, const LoopFacts *inner) {
  FOR_EACH(control, inner->control)
    if (is_tainted(taint, control))
      return false;
  return inner->depth > taint->loop->depth;
}
