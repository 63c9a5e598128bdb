// analysis/evaluate_call.c: the accesses and results of calls that were not inlined.
#include "analysis/effects.h"
#include "analysis/evaluator.h"
#include "analysis/polynomial.h"
#include "ir/library.h"

typedef struct Call {
  Evaluator *evaluator;
  Stmt *stmt;
  Terms arguments;
  Terms inputs; // what the result depends on
} Call;

static void touch(Call *call, Access access) {
  if (access.is_write)
    access.value = term_unknown(call->evaluator->terms, NULL, current_depth(call->evaluator), LIST_COPY(call->inputs));
  Access *recorded = record_access(call->evaluator, access);
  if (!access.is_write)
    PUSH(call->inputs, recorded->value);
}

static void touch_argument(Call *call, int position, const Type *type, Term *size, bool is_write) {
  const Expr *argument = call->stmt->arguments.items[position];
  Term *address = call->arguments.items[position];
  if (argument->type->kind == TYPE_POINTER && !term_is(address, 0))
    touch(call,
          (Access){.expr = argument,
                   .is_argument = true,
                   .is_doubtful = size && string_equal(stmt_callee(call->stmt)->name, "memchr"),
                   .bytes =
                       size && size->kind != TERM_CONSTANT ? expr_cast(type_long(), LAST(call->stmt->arguments)) : NULL,
                   .reach = pointer_reach(address, type),
                   .address = address,
                   .size = size,
                   .is_write = is_write});
}

// The type that the argument pointed to before it became a void pointer.
static const Type *pointee(const Expr *argument) {
  while (argument->kind == EXPR_CAST && operand(argument, 0)->type->kind == TYPE_POINTER)
    argument = operand(argument, 0);
  return argument->type->element;
}

// A number of elements as analysis sees it, and as an inspection computes it.
typedef struct Amount {
  Term *term;
  const Expr *expr;
} Amount;

static Amount amount_at(const Call *call, int position) {
  if (position < 0)
    return (Amount){term_constant(call->evaluator->terms, 0), expr_zero(type_wide())};
  return (Amount){call->arguments.items[position], expr_cast(type_wide(), call->stmt->arguments.items[position])};
}

static const Expr *in_bytes(const Expr *elements, int64_t size) {
  return library_call("prange_clamp", type_long(),
                      EXPRS(expr_binary(OP_MULTIPLY, elements, expr_int(type_wide(), size))));
}

static void narrow_to_stretch(const Call *call, Access *access, const Stretch *stretch, int64_t size) {
  Amount first = amount_at(call, stretch->first), count = amount_at(call, stretch->last);
  if (stretch->ending != STRETCH_LAST_COUNTS)
    count = (Amount){term_difference(count.term, first.term), expr_binary(OP_SUBTRACT, count.expr, first.expr)};
  if (stretch->ending == STRETCH_THROUGH_LAST)
    count = (Amount){term_plus(count.term, 1), expr_binary(OP_ADD, count.expr, expr_int(type_wide(), 1))};
  access->address = term_add(access->address, term_times(first.term, size));
  access->size = term_normalized(term_times(count.term, size));
  access->displacement = stretch->first < 0 ? NULL : in_bytes(first.expr, size);
  access->bytes = in_bytes(count.expr, size);
}

static const Stretch *stretch_of(const Call *call, int argument) {
  const Function *callee = stmt_callee(call->stmt);
  if (!callee->stretches || call->arguments.count != callee->parameters.count)
    return NULL;
  for (int i = 0; i < call->arguments.count; i++)
    if (type_is_integer(callee->parameters.items[i]->type) &&
        call->stmt->arguments.items[i]->type != callee->parameters.items[i]->type)
      return NULL;
  return callee->stretches[argument];
}

static void touch_through_argument(Call *call, const MemoryEffect *effect) {
  Evaluator *evaluator = call->evaluator;
  const Expr *argument = call->stmt->arguments.items[effect->argument];
  Term *pointer = call->arguments.items[effect->argument];
  Access access = {.expr = argument,
                   .is_argument = true,
                   .is_doubtful = true,
                   .selection = effect_member(effect, argument),
                   .reach = pointer_reach(pointer, effect->type ? effect->type : pointee(argument)),
                   .address = pointer,
                   .is_write = effect->is_write};
  Span bytes = effect->bytes;
  const Stretch *stretch = stretch_of(call, effect->argument);
  if (!bytes.is_unbounded) {
    access.address = term_plus(pointer, bytes.least);
    access.size = term_constant(evaluator->terms, bytes.greatest - bytes.least + 1);
    access.displacement = bytes.least ? expr_long(bytes.least) : NULL;
  } else if (stretch) {
    narrow_to_stretch(call, &access, stretch,
                      stmt_callee(call->stmt)->parameters.items[effect->argument]->type->element->size);
  }
  if (term_is(pointer, 0) || (access.size && access.size->range.greatest <= 0))
    return;
  const Context *outer = evaluator->path.context;
  assume(evaluator, term_truth(term_unknown(evaluator->terms, type_bool(), current_depth(evaluator), (Terms){0})),
         false);
  touch(call, access);
  evaluator->path.context = outer;
}

static void touch_effect(Call *call, const MemoryEffect *effect) {
  Evaluator *evaluator = call->evaluator;
  if (effect->target == EFFECT_ARGUMENT && effect->argument < call->arguments.count &&
      call->stmt->arguments.items[effect->argument]->type->kind == TYPE_POINTER) {
    touch_through_argument(call, effect);
    return;
  }
  Var *global = effect->target == EFFECT_GLOBAL ? map_get(&evaluator->scene->globals, effect->global) : NULL;
  Term *address = global ? term_variable(evaluator->terms, global)
                         : term_unknown(evaluator->terms, type_bytes(), current_depth(evaluator), (Terms){0});
  touch(call, (Access){.selection = effect->member,
                       .reach = pointer_reach(address, effect->type),
                       .address = address,
                       .is_write = effect->is_write});
}

static bool is_own(Term *pointer) { return pointer_reach(pointer, NULL).ownership == MEMORY_OWN; }

// What `independent` vouches for may still write the iteration's own memory, and what its arguments point to.
static void touch_unknown(Call *call, const Stmt *obstacle) {
  Evaluator *evaluator = call->evaluator;
  if (!evaluator->is_doomed)
    PUSH(evaluator->facts->obstacles,
         obstacle == call->stmt || !stmt_callee(call->stmt)->body ? call->stmt : (Stmt *)obstacle);
  for (int i = 0; i < call->arguments.count; i++)
    if (term_is_pointer(call->arguments.items[i]) && is_own(call->arguments.items[i]) && !evaluator->is_doomed) {
      touch_argument(call, i, NULL, NULL, false);
      touch_argument(call, i, NULL, NULL, true);
    }
  PUSH(evaluator->stores, (Store){{.ownership = MEMORY_ANYWHERE}, current_depth(evaluator), NULL});
}

static void touch_for_role(Call *call, LibraryRole role) {
  Function *callee = stmt_callee(call->stmt);
  Term *last = call->arguments.count ? LAST(call->arguments) : NULL;
  if (role == LIBRARY_COPY || role == LIBRARY_FILL) {
    touch_argument(call, 1, NULL, last, false);
    touch_argument(call, 0, NULL, last, true);
  } else if (role == LIBRARY_READ_BYTES || role == LIBRARY_MATH_OUTPUTS) {
    for (int i = 0; i < call->arguments.count; i++) {
      const Type *type = call->stmt->arguments.items[i]->type->element;
      if (role == LIBRARY_READ_BYTES)
        touch_argument(call, i, NULL, last, false);
      else if (type)
        touch_argument(call, i, type, term_constant(call->evaluator->terms, type->size), true);
    }
  } else if (role == LIBRARY_FREE || role == LIBRARY_REALLOCATE) {
    if (!is_own(call->arguments.items[0]))
      touch_unknown(call, call->stmt);
  } else if (role != LIBRARY_RUNTIME && role != LIBRARY_ALLOCATE && role != LIBRARY_ABORT) {
    const Effects *effects = callee ? function_effects(callee) : NULL;
    if (!effects || effects->obstacle)
      touch_unknown(call, effects ? effects->obstacle : call->stmt);
    else
      FOR_EACH_REF(effect, effects->memory)
        touch_effect(call, effect);
  }
}

static Term *result_of(const Call *call, LibraryRole role) {
  Evaluator *evaluator = call->evaluator;
  Function *callee = stmt_callee(call->stmt);
  const Type *type = call->stmt->target->type;
  if (role == LIBRARY_ALLOCATE || role == LIBRARY_REALLOCATE)
    return object_address(evaluator, NULL, call->stmt);
  if (role == LIBRARY_COPY || role == LIBRARY_FILL)
    return call->arguments.items[0];
  if (callee && role == LIBRARY_UNKNOWN && function_is_self_contained(callee))
    return term_operation(expr_call(callee, (Exprs){0}), evaluator->terms, 1, call->arguments);
  return term_unknown(evaluator->terms, type, current_depth(evaluator), call->inputs);
}

void evaluate_call(Evaluator *evaluator, Stmt *stmt) {
  Function *callee = stmt_callee(stmt);
  Call call = {.evaluator = evaluator, .stmt = stmt};
  observe(evaluator, evaluate_expr(evaluator, stmt->value), false);
  FOR_EACH(argument, stmt->arguments) {
    PUSH(call.arguments, evaluate_expr(evaluator, argument));
    observe(evaluator, LAST(call.arguments), false);
  }
  call.inputs = LIST_COPY(call.arguments);
  LibraryRole role = library_role(callee);
  int stores = evaluator->stores.count;
  touch_for_role(&call, role);
  if (evaluator->is_doomed) // no code that goes on can see these
    evaluator->stores.count = stores;
  if (stmt->target)
    evaluate_assignment(evaluator, stmt->target, result_of(&call, role));
  if (function_ends_program(callee))
    evaluator->path.is_live = false;
}
