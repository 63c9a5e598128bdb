// transforms/plan/stretches.c: which elements a recursive function keeps to, as `sort(a, low, high)` does.
// A stretch is guessed from the integer parameters and proved by induction: if the inner calls keep to theirs, so does
// the body.
#include "analysis/effects.h"
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "transforms/normalize/normalize.h"
#include "transforms/plan/draft.h"

enum { MOST_INTEGERS = 6, LARGEST_BODY = 3000 };

typedef struct Proof {
  Function *function;
  Scene scene;
  Vars arguments;
  Stmt *once; // the body, as that of a loop
} Proof;

static void find_stretches(const Unit *unit, Function *function);

static void bound_calls_in(const Unit *unit, const Stmt *code) {
  FOR_EACH(stmt, stmt_descendants(code))
    if (stmt_callee(stmt))
      find_stretches(unit, stmt_callee(stmt));
}

static Proof proof_new(const Unit *unit, Function *function) {
  Proof proof = {.function = function, .scene = {.unit = unit, .terms = NEW(TermTable)}};
  Exprs arguments = {0};
  FOR_EACH(parameter, function->parameters) {
    PUSH(proof.arguments, var_new(parameter->name, parameter->type));
    PUSH(arguments, expr_var(LAST(proof.arguments)));
  }
  Stmt *body = body_for_call(stmt_call(NULL, function, arguments));
  inline_calls(body);
  simplify(body);
  bound_calls_in(unit, body);
  proof.once = stmt_new(STMT_LOOP, function->loc);
  proof.once->body = stmt_clone(body, NULL);
  return proof;
}

// No guard stands before a recursive call, so nothing may rest on one.
static bool needs_no_guard(Proof *proof, const Facts *facts) {
  FOR_EACH(loop, facts->inner_loops)
    FOR_EACH(assumption, loop->assumed)
      if (!affine_implies(&proof->scene, loop->outside, assumption))
        return false;
  FOR_EACH(load, facts->accesses)
    FOR_EACH(store, facts->accesses)
      if (!load->is_write && load->value->load->spans_store && store->is_write &&
          reaches_may_overlap(&proof->scene, store->reach, load->reach) &&
          !reaches_may_clobber(&proof->scene, store->reach, load->reach) &&
          (load->value->load->is_relied_on || CONTAINS(proof->scene.reloaded, load->reach.base)))
        return false;
  return !facts->is_too_large;
}

static Term *argument_term(const Proof *proof, int position) {
  return position < 0 ? term_constant(proof->scene.terms, 0)
                      : term_variable(proof->scene.terms, proof->arguments.items[position]);
}

// Any other pointer than one from memory might come from the argument.
static bool is_unrelated(const Access *access, const Term *base) {
  FOR_EACH(origin, pointer_origins(access->address))
    if (origin == base ||
        (access->expr && origin->kind != TERM_VARIABLE && origin->kind != TERM_OBJECT && origin->kind != TERM_LOAD))
      return false;
  return true;
}

// The evaluator leaves the question whether these wrap to a guard.
static Term *without_needless_wraps(Proof *proof, const Context *context, Term *term) {
  FOR_EACH(wrap, term_parts(term)) {
    Term *plain = wrap->kind == TERM_WRAP ? term_replace(term, wrap, term_operand(wrap, 0)) : term;
    if (plain != term && affine_implies(&proof->scene, context, term_fits(term_operand(wrap, 0), wrap->type)))
      return without_needless_wraps(proof, context, plain);
  }
  return term;
}

static bool keeps_to(Proof *proof, const Facts *facts, int pointer, const Stretch *stretch, bool judges_inner_calls) {
  Term *base = argument_term(proof, pointer), *first = argument_term(proof, stretch->first);
  Term *end = term_plus(argument_term(proof, stretch->last), stretch->ending == STRETCH_THROUGH_LAST);
  end = stretch->ending == STRETCH_LAST_COUNTS ? term_add(first, end) : end;
  int64_t size = base->type->element->size;
  FOR_EACH(access, facts->accesses) {
    if (is_unrelated(access, base) || (!judges_inner_calls && stmt_callee(access->stmt) == proof->function))
      continue;
    if (access->reach.base != base || !access->size)
      return false;
    Term *offset = term_difference(access->address, base);
    Term *is_inside = term_and(term_compare(OP_GREATER_EQUAL, offset, term_times(first, size)),
                               term_compare(OP_LESS_EQUAL, term_add(offset, access->size), term_times(end, size)));
    Term *is_empty = term_compare(OP_LESS_EQUAL, access->size, term_constant(proof->scene.terms, 0));
    Term *claim = without_needless_wraps(proof, access->context, term_or(is_empty, is_inside));
    if (!affine_implies(&proof->scene, access->context, claim))
      return false;
  }
  return true;
}

typedef LIST(int) Positions;

// The pointers may take each other's places in the inner calls, so they are tried together, and dropped one by one.
static void try_stretch(Proof *proof, const Facts *plain, Positions pointers, Stretch guess) {
  const Stretch **stretches = proof->function->stretches, *stretch = arena_copy(&guess, sizeof guess);
  int assumed = 0;
  FOR_EACH_REF(pointer, pointers)
    if (!stretches[*pointer] && keeps_to(proof, plain, *pointer, stretch, false)) {
      stretches[*pointer] = stretch;
      assumed++;
    }
  for (int before = 0; assumed && assumed != before;) {
    const Facts *facts = examine_loop(&proof->scene, proof->once);
    before = assumed;
    FOR_EACH_REF(pointer, pointers)
      if (stretches[*pointer] == stretch &&
          !(keeps_to(proof, facts, *pointer, stretch, true) && needs_no_guard(proof, facts))) {
        stretches[*pointer] = NULL;
        assumed--;
      }
  }
}

static void try_stretches(Proof *proof, Positions pointers, Positions integers) {
  const Facts *plain = examine_loop(&proof->scene, proof->once);
  for (int i = integers.count; i-- > -1;)
    FOR_EACH_REF(last, integers) {
      int first = i < 0 ? -1 : integers.items[i];
      for (int ending = 0; first != *last && ending < (first < 0 ? 2 : 3); ending++)
        try_stretch(proof, plain, pointers, (Stretch){first, *last, ending});
    }
}

static bool is_followed_without_bound(Function *function, int position) {
  FOR_EACH_REF(effect, function_effects(function)->memory)
    if (effect->target == EFFECT_ARGUMENT && effect->argument == position && effect->bytes.is_unbounded)
      return function->parameters.items[position]->type->element->size > 0;
  return false;
}

// A function that names a global is left out, since the evaluator would take that for a local variable.
static void find_stretches(const Unit *unit, Function *function) {
  if (function->stretches || !function->body)
    return;
  function->stretches = NEW_ARRAY(const Stretch *, function->parameters.count + 1);
  const Effects *effects = function_effects(function);
  Positions pointers = {0}, integers = {0};
  bool are_scalars = true;
  for (int i = 0; i < function->parameters.count; i++) {
    const Type *type = function->parameters.items[i]->type;
    are_scalars &= type_is_scalar(type);
    if (type->kind == TYPE_POINTER && is_followed_without_bound(function, i))
      PUSH(pointers, i);
    else if (type->kind == TYPE_INT && type->size <= 8 && integers.count < MOST_INTEGERS)
      PUSH(integers, i);
  }
  if (!effects->is_recursive || effects->obstacle || !effects->is_printable || !are_scalars || !pointers.count ||
      !integers.count)
    return;
  Proof proof = proof_new(unit, function);
  if (stmt_size(proof.once) <= LARGEST_BODY && is_small_enough(proof.once))
    try_stretches(&proof, pointers, integers);
  affine_release(&proof.scene);
}

bool bound_recursive_calls(Draft *draft) {
  bound_calls_in(draft->unit, draft->loop);
  return true;
}
