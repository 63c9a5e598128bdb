// analysis/memory_effects.c: which memory a function reads and writes, in terms of its arguments; see
// analysis/effects.h. Pointers are followed through local variables in any order of the statements, and the functions
// that call each other are summarised again until nothing changes.
#include "analysis/alias.h"
#include "analysis/effects.h"
#include "ir/library.h"
#include "ir/walk.h"

// Bounds that still grow after so many rounds are dropped, and so is the detail of effects beyond so many.
enum { ROUNDS_WITH_BOUNDS = 4, MOST_DETAILED_EFFECTS = 48, FARTHEST_OFFSET = 1 << 20 };

// Where a pointer may lead. A zeroed one leads to the function's own memory, to constants, or nowhere.
typedef struct Origin {
  uint64_t arguments; // a bit for each
  bool is_found;      // in memory or in a global
  Span bytes;         // from the argument
} Origin;

typedef struct Summary {
  Function *function;
  MemoryEffects effects;
  Origin result;
  Origin kept; // the pointers that it copies to where they cannot be followed, or compares with others
  Map origins; // from its pointer variables
} Summary;

typedef struct Solver {
  LIST(Summary *) open;
  int round;
  bool has_changed;
} Solver;

static const Span unbounded = {.is_unbounded = true};
static const Origin found = {.is_found = true};

static Span span_plus(Span a, Span b) {
  Span sum = {a.least + b.least, a.greatest + b.greatest, a.is_unbounded || b.is_unbounded};
  return sum.is_unbounded || sum.least < -FARTHEST_OFFSET || sum.greatest > FARTHEST_OFFSET ? unbounded : sum;
}

static Span span_hull(Span a, Span b) {
  return span_plus((Span){a.least < b.least ? a.least : b.least, a.greatest > b.greatest ? a.greatest : b.greatest,
                          a.is_unbounded || b.is_unbounded},
                   (Span){0});
}

static void widen_span(Solver *solver, Span *span, Span more) {
  Span hull = span_hull(*span, more);
  if (hull.least == span->least && hull.greatest == span->greatest && hull.is_unbounded == span->is_unbounded)
    return;
  *span = solver->round < ROUNDS_WITH_BOUNDS ? hull : unbounded;
  solver->has_changed = true;
}

static Origin either(Origin a, Origin b) {
  Span bytes = !a.arguments ? b.bytes : !b.arguments ? a.bytes : span_hull(a.bytes, b.bytes);
  return (Origin){a.arguments | b.arguments, a.is_found || b.is_found, bytes};
}

static void widen_origin(Solver *solver, Origin *origin, Origin more) {
  Origin both = either(*origin, more);
  solver->has_changed |= both.arguments != origin->arguments || both.is_found != origin->is_found;
  if (origin->arguments) {
    widen_span(solver, &origin->bytes, both.bytes);
    both.bytes = origin->bytes;
  }
  *origin = both;
}

static Origin moved(Origin origin, Span by) {
  origin.bytes = span_plus(origin.bytes, by);
  return origin;
}

// ---- Pointers

static Origin origin_of(const Summary *summary, const Expr *pointer);

static Span offsets_of_element(const Expr *element) {
  const Expr *array = operand(element, 0), *index = operand(element, 1);
  int64_t size = element->type->size, position = (int64_t)index->bits;
  if (index->kind == EXPR_INT && position > -FARTHEST_OFFSET && position < FARTHEST_OFFSET && size < FARTHEST_OFFSET)
    return (Span){position * size, position * size, false};
  bool is_inner_member = array->kind == EXPR_FIELD && array->type->kind == TYPE_ARRAY &&
                         array->field != LAST(operand(array, 0)->type->fields);
  return is_inner_member ? (Span){0, array->type->size - size, false} : unbounded;
}

static Origin origin_of_place(const Summary *summary, const Expr *lvalue) {
  if (lvalue->kind == EXPR_FIELD)
    return moved(origin_of_place(summary, operand(lvalue, 0)),
                 (Span){lvalue->field->offset, lvalue->field->offset, false});
  if (lvalue->kind == EXPR_INDEX) {
    const Expr *base = operand(lvalue, 0);
    return moved((base->type->kind == TYPE_ARRAY ? origin_of_place : origin_of)(summary, base),
                 offsets_of_element(lvalue));
  }
  bool is_shared = lvalue->kind == EXPR_VAR && lvalue->var->storage != STORAGE_LOCAL && !lvalue->var->initializer;
  return is_shared ? found : (Origin){0};
}

static Origin origin_of(const Summary *summary, const Expr *pointer) {
  switch (pointer->kind) {
  case EXPR_INT: return pointer->bits ? found : (Origin){0};
  case EXPR_FUNCTION: return (Origin){0};
  case EXPR_ADDRESS: { // of an element, it may be one past the last
    Origin origin = origin_of_place(summary, operand(pointer, 0));
    bool is_by_data = operand(pointer, 0)->kind == EXPR_INDEX && operand(operand(pointer, 0), 1)->kind != EXPR_INT;
    return is_by_data ? moved(origin, unbounded) : origin;
  }
  case EXPR_CAST:
    return operand(pointer, 0)->type->kind == TYPE_POINTER ? origin_of(summary, operand(pointer, 0)) : found;
  case EXPR_SELECT: return either(origin_of(summary, operand(pointer, 1)), origin_of(summary, operand(pointer, 2)));
  case EXPR_VAR: {
    const Origin *origin = map_get(&summary->origins, pointer->var);
    return variable_is_exposed(pointer->var) ? found : origin ? *origin : (Origin){0};
  }
  default: return found;
  }
}

static void assign(Solver *solver, Summary *summary, const Var *var, Origin origin) {
  if (variable_is_exposed(var))
    widen_origin(solver, &summary->kept, origin);
  if (!map_get(&summary->origins, var))
    map_put(&summary->origins, var, NEW(Origin));
  widen_origin(solver, map_get(&summary->origins, var), origin);
}

// ---- Effects

static void add_effect(Solver *solver, Summary *summary, MemoryEffect effect) {
  if (effect.target != EFFECT_ARGUMENT)
    effect.bytes = unbounded;
  for (int attempt = 0; attempt < 2; attempt++) {
    FOR_EACH_REF(known, summary->effects)
      if (known->target == effect.target && known->argument == effect.argument && known->global == effect.global &&
          known->type == effect.type && known->is_write == effect.is_write &&
          members_are_same(known->member, effect.member)) {
        widen_span(solver, &known->bytes, effect.bytes);
        return;
      }
    if (summary->effects.count >= MOST_DETAILED_EFFECTS)
      effect.member = NULL;
  }
  PUSH(summary->effects, effect);
  solver->has_changed = true;
}

static void add_effect_through(Solver *solver, Summary *summary, Origin origin, MemoryEffect effect) {
  effect.bytes = span_plus(origin.bytes, effect.bytes);
  effect.target = EFFECT_ARGUMENT;
  for (effect.argument = 0; effect.argument < 64; effect.argument++)
    if (origin.arguments >> effect.argument & 1)
      add_effect(solver, summary, effect);
  effect.target = EFFECT_ANYWHERE;
  effect.argument = 0;
  if (origin.is_found)
    add_effect(solver, summary, effect);
}

static void add_access(Solver *solver, Summary *summary, const Expr *lvalue, bool is_write) {
  bool is_bit_field = lvalue->kind == EXPR_FIELD && lvalue->field->is_bit_field;
  MemoryEffect effect = {.type = lvalue->may_alias || is_bit_field ? type_bytes()->element : lvalue->type,
                         .member = lvalue_member(lvalue),
                         .bytes.greatest = (is_bit_field ? lvalue->field->size : lvalue->type->size) - 1,
                         .is_write = is_write};
  Var *var = lvalue_variable(lvalue);
  if (var && var->storage == STORAGE_GLOBAL && !var->initializer) {
    effect.target = EFFECT_GLOBAL;
    effect.global = var;
    add_effect(solver, summary, effect);
  } else if (!var || var->is_address_taken) {
    add_effect_through(solver, summary, origin_of_place(summary, lvalue), effect);
  }
}

static Summary *summary_of(Solver *solver, Function *function);

static Origin origin_of_argument(const Summary *summary, const Stmt *call, int position) {
  bool is_pointer = position < call->arguments.count && call->arguments.items[position]->type->kind == TYPE_POINTER;
  return is_pointer ? origin_of(summary, call->arguments.items[position]) : found;
}

static Origin as_caller_sees(const Summary *summary, const Stmt *call, Origin in_callee) {
  Origin origin = {.is_found = in_callee.is_found};
  for (int i = 0; i < 64; i++)
    if (in_callee.arguments >> i & 1)
      origin = either(origin, moved(origin_of_argument(summary, call, i), in_callee.bytes));
  return origin;
}

static void add_call(Solver *solver, Summary *summary, const Stmt *call) {
  const Summary *callee = stmt_callee(call) ? summary_of(solver, stmt_callee(call)) : &(Summary){.result = found};
  MemoryEffects effects = LIST_COPY(callee->effects);
  FOR_EACH_REF(effect, effects) {
    if (effect->target != EFFECT_ARGUMENT) {
      add_effect(solver, summary, *effect);
      continue;
    }
    effect->type = effect->type ? effect->type : type_bytes()->element;
    if (effect->argument < call->arguments.count)
      effect->member = effect_member(effect, call->arguments.items[effect->argument]);
    add_effect_through(solver, summary, origin_of_argument(summary, call, effect->argument), *effect);
  }
  widen_origin(solver, &summary->kept, as_caller_sees(summary, call, callee->kept));
  if (call->target && call->target->type->kind == TYPE_POINTER)
    assign(solver, summary, call->target->var, as_caller_sees(summary, call, callee->result));
}

static void keep_converted_pointers(Solver *solver, Summary *summary, const Stmt *stmt) {
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr))
      FOR_EACH(inner, node->operands)
        if (inner->type->kind == TYPE_POINTER &&
            (node->kind == EXPR_AGGREGATE || (node->kind == EXPR_CAST && node->type->kind == TYPE_INT)))
          widen_origin(solver, &summary->kept, origin_of(summary, inner));
}

static void keep_compared_pointers(Solver *solver, Summary *summary, const Stmt *stmt) {
  FOR_EACH(expr, stmt_operands(stmt))
    FOR_EACH(node, expr_nodes(expr)) {
      if (node->kind != EXPR_BINARY || operand(node, 0)->type->kind != TYPE_POINTER ||
          !(op_is_comparison(node->op) || node->op == OP_DISTANCE))
        continue;
      Origin both = either(origin_of(summary, operand(node, 0)), origin_of(summary, operand(node, 1)));
      if (both.is_found || (both.arguments & (both.arguments - 1)))
        widen_origin(solver, &summary->kept, both);
    }
}

static void summarize_stmt(Solver *solver, Summary *summary, const Stmt *stmt) {
  FOR_EACH(read, stmt_own_reads(stmt))
    add_access(solver, summary, read, false);
  if (stmt->target)
    add_access(solver, summary, stmt->target, true);
  const Var *var = stmt->target ? (stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL) : stmt->var;
  bool has_pointer = stmt->value && stmt->value->type->kind == TYPE_POINTER;
  if (stmt->kind == STMT_CALL)
    add_call(solver, summary, stmt);
  else if (has_pointer && stmt->kind == STMT_RETURN)
    widen_origin(solver, &summary->result, origin_of(summary, stmt->value));
  else if (has_pointer && var)
    assign(solver, summary, var, origin_of(summary, stmt->value));
  else if (has_pointer && stmt->target)
    widen_origin(solver, &summary->kept, origin_of(summary, stmt->value));
  keep_converted_pointers(solver, summary, stmt);
  keep_compared_pointers(solver, summary, stmt);
  Stmts children = stmt_children(stmt);
  for (int i = 0; i < children.count && !(stmt->kind == STMT_BLOCK && block_is_doomed(stmt, i)); i++)
    summarize_stmt(solver, summary, children.items[i]);
}

// ---- Functions

// By its role in the library, or by the user's word that it is pure.
static void summarize_unseen(Solver *solver, Summary *summary) {
  const Function *function = summary->function;
  LibraryRole role = library_role(function);
  bool is_vouched_for = role == LIBRARY_UNKNOWN && function->is_pure;
  bool writes = role == LIBRARY_MATH_OUTPUTS || role == LIBRARY_COPY || role == LIBRARY_FILL || role == LIBRARY_FREE ||
                role == LIBRARY_REALLOCATE;
  bool reads = writes || is_vouched_for || role == LIBRARY_READ_BYTES || role == LIBRARY_READ_STRINGS;
  Types parameters = function->type->parameters;
  Origin all = {.is_found = function->type->is_variadic || parameters.count > 64, .bytes = unbounded};
  for (int i = 0; i < parameters.count && i < 64; i++) {
    all.arguments |= (uint64_t)(parameters.items[i]->kind == TYPE_POINTER) << i;
    all.is_found |= parameters.items[i]->kind != TYPE_POINTER && type_holds_pointer(parameters.items[i]);
  }
  MemoryEffect effect = {.type = is_vouched_for ? NULL : type_bytes()->element};
  if (reads)
    add_effect_through(solver, summary, all, effect);
  effect.is_write = true;
  if (writes)
    add_effect_through(solver, summary, role == LIBRARY_COPY ? (Origin){1, false, unbounded} : all, effect);
  all.is_found |= role == LIBRARY_UNKNOWN;
  summary->result = role == LIBRARY_ALLOCATE ? (Origin){0} : all;
}

static Summary *summary_of(Solver *solver, Function *function) {
  if (function->summary)
    return function->summary;
  Summary *summary = function->summary = MAKE(Summary, .function = function);
  if (!function->body || function_is_taken_on_trust(function)) {
    summarize_unseen(solver, summary);
    return summary;
  }
  for (int i = 0; i < function->parameters.count; i++)
    assign(solver, summary, function->parameters.items[i], i < 64 ? (Origin){.arguments = (uint64_t)1 << i} : found);
  PUSH(solver->open, summary);
  return summary;
}

void summarize_memory(Function *function, Effects *effects) {
  Solver solver = {0};
  const Summary *summary = summary_of(&solver, function);
  for (solver.has_changed = true; solver.has_changed; solver.round++) {
    solver.has_changed = false;
    for (int i = 0; i < solver.open.count; i++)
      summarize_stmt(&solver, solver.open.items[i], solver.open.items[i]->function->body);
  }
  effects->memory = summary->effects;
  effects->passed_on = summary->kept.arguments | (function->body ? summary->result.arguments : 0);
}

const Expr *effect_member(const MemoryEffect *effect, const Expr *argument) {
  const Expr *place = argument->kind == EXPR_ADDRESS ? operand(argument, 0) : NULL;
  bool stays_inside = place && !effect->bytes.is_unbounded && effect->bytes.least >= 0 &&
                      effect->bytes.greatest < place->type->size && effect->type == place->type;
  return effect->member || !stays_inside ? effect->member : lvalue_member(place);
}
