// analysis/evaluate_expr.c: the symbolic values of expressions, and the accesses that they make.
#include "analysis/affine.h"
#include "analysis/evaluator.h"
#include "analysis/polynomial.h"
#include "ir/fold.h"

static Term *constant(const Evaluator *evaluator, Wide value) { return term_constant(evaluator->terms, value); }

Term *object_address(Evaluator *evaluator, Var *var, const Stmt *allocation) {
  return term_intern(evaluator->terms,
                     (Term){.kind = TERM_OBJECT, .type = type_bytes(), .var = var, .stmt = allocation, .depth = 1});
}

// Before C99, a short last member stood for a flexible one.
enum { LONGEST_STRUCT_HACK = 4 };

// Declared dimensions are trusted only where they are needed, since people do index across rows.
static void assume_in_bounds(Evaluator *evaluator, const Expr *element, Term *index) {
  const Expr *array = operand(element, 0);
  bool is_inner_member = array->kind == EXPR_FIELD && array->type->kind == TYPE_ARRAY &&
                         array->field != LAST(operand(array, 0)->type->fields);
  if (!is_inner_member && term_is_predictable(index))
    return;
  bool may_be_flexible = array->kind == EXPR_FIELD && !is_inner_member && !lvalue_variable(array);
  Term *length = NULL;
  if (element->operands.count > 2)
    length = evaluate_expr(evaluator, operand(element, 2));
  else if (array->type->kind == TYPE_ARRAY && array->type->count > (may_be_flexible ? LONGEST_STRUCT_HACK : 1))
    length = constant(evaluator, array->type->count);
  if (length)
    assume(
        evaluator,
        term_and(term_compare(OP_GREATER_EQUAL, index, constant(evaluator, 0)), term_compare(OP_LESS, index, length)),
        true);
}

// If the lvalue is `accessed`, this adds to the context what its subscripts must satisfy.
static Term *locate(Evaluator *evaluator, const Expr *lvalue, Member *accessed) {
  if (lvalue->kind == EXPR_VAR)
    return object_address(evaluator, lvalue->var, NULL);
  if (lvalue->kind == EXPR_FIELD) {
    Term *address = term_plus(locate(evaluator, operand(lvalue, 0), accessed), lvalue->field->offset);
    const Type *record = operand(lvalue, 0)->type;
    if (accessed && address->depth == 0 &&
        (type_is_scalar(lvalue->type) || (!record->is_union && lvalue->field != LAST(record->fields))))
      *accessed = (Member){address, lvalue->field->size};
    return address;
  }
  if (lvalue->kind != EXPR_INDEX) {
    if (lvalue->kind != EXPR_STRING)
      observe(evaluator, evaluate_expr(evaluator, lvalue), false);
    return object_address(evaluator, NULL, NULL);
  }
  const Expr *base = operand(lvalue, 0);
  Term *start = base->type->kind == TYPE_ARRAY ? locate(evaluator, base, accessed) : evaluate_expr(evaluator, base);
  Term *index = evaluate_expr(evaluator, operand(lvalue, 1));
  if (accessed)
    assume_in_bounds(evaluator, lvalue, index);
  return term_add(start, term_times(index, lvalue->type->size ? lvalue->type->size : 1));
}

// Widens `range` to the elements of an initialiser; false unless all are integers of that type.
static bool add_elements(Range *range, const Expr *initializer, const Type *type) {
  if (initializer->kind == EXPR_AGGREGATE && initializer->type->kind == TYPE_ARRAY) {
    FOR_EACH(element, initializer->operands)
      if (!add_elements(range, element, type))
        return false;
    return true;
  }
  if (initializer->kind != EXPR_INT || initializer->type != type || type->size > 4)
    return false;
  Wide value = (int64_t)initializer->bits;
  *range = (Range){value < range->least ? value : range->least, value > range->greatest ? value : range->greatest};
  return true;
}

// A table of offsets, such as a stencil's, bounds the subscripts that are made from it.
static void bound_by_table(Term *value, const Access *access) {
  const Var *table = access->reach.base && access->reach.base->kind == TERM_OBJECT ? access->reach.base->var : NULL;
  Range range = {0, 0}; // for the elements that the initialiser leaves out
  if (table && table->initializer && table->initializer->operands.count && !value->shape &&
      add_elements(&range, table->initializer, value->type))
    value->range = range;
}

// Of those from `first` on.
static bool may_follow_store(const Evaluator *evaluator, const Access *load, int first) {
  for (int i = first; i < evaluator->stores.count; i++) {
    const Access *store = evaluator->stores.items[i].access;
    if (!store || !contexts_are_opposite(store->context, load->context))
      return true;
  }
  return first > evaluator->stores.count;
}

static Term *loaded_value(Evaluator *evaluator, Access *access, const Type *type) {
  int version = 0, depth = 1;
  evaluator->budget -= evaluator->stores.count / 4;
  for (int i = 0; i < evaluator->stores.count; i++) {
    const Store *store = &evaluator->stores.items[i];
    if (!reaches_may_clobber(evaluator->scene, store->reach, access->reach))
      continue;
    version = i + 1;
    depth = store->depth > depth ? store->depth : depth;
  }
  access->follows_store = version > 0;
  const Expr *bit_field =
      access->expr && access->expr->kind == EXPR_FIELD && access->expr->field->is_bit_field ? access->expr : NULL;
  Term *value = term_intern(evaluator->terms, (Term){.kind = TERM_LOAD,
                                                     .type = type,
                                                     .value = version,
                                                     .depth = depth,
                                                     .shape = bit_field,
                                                     .loop = evaluator->facts->loop,
                                                     .operands = TERMS(access->address)});
  if (!value->load) {
    value->load = MAKE(Load, .reach = access->reach, .stores_before = evaluator->stores.count);
    bound_by_table(value, access);
  }
  value->load->spans_store |= may_follow_store(evaluator, access, value->load->stores_before);
  return value;
}

Access *record_access(Evaluator *evaluator, Access access) {
  access.stmt = evaluator->stmt;
  access.loc = access.expr && access.expr->loc.file ? access.expr->loc : evaluator->stmt->loc;
  access.context = evaluator->path.context;
  access.order = evaluator->facts->accesses.count;
  access.is_after_any_store = evaluator->stores.count > 0;
  Access *recorded = arena_copy(&access, sizeof access);
  if (access.is_write)
    PUSH(evaluator->stores, (Store){access.reach, current_depth(evaluator), recorded});
  else
    recorded->value =
        loaded_value(evaluator, recorded, access.expr && !access.is_argument ? access.expr->type : type_opaque(1, 1));
  PUSH(evaluator->facts->accesses, recorded);
  return recorded;
}

// The iteration's own block, if `load` gives back a pointer to one that it has just stored: `rows[i] = malloc(...)`.
static Term *stored_block(const Evaluator *evaluator, const Access *load) {
  for (int i = evaluator->stores.count; i-- > 0 && term_is_pointer(load->value);) {
    const Store *store = &evaluator->stores.items[i];
    if (!types_may_alias(evaluator->scene->unit, store->reach.type, load->reach.type) ||
        !reaches_may_overlap(evaluator->scene, store->reach, load->reach))
      continue;
    const Access *write = store->access;
    Term *distance = write && write->size && write->size->kind == TERM_CONSTANT
                         ? term_difference(load->address, write->address)
                         : NULL;
    if (!distance || distance->kind != TERM_CONSTANT ||
        !context_is_within(load->context, context_without_assertions(write->context)))
      return NULL;
    if (distance->value >= write->size->value || -distance->value >= load->size->value)
      continue;
    bool is_block = distance->value == 0 && write->value->kind == TERM_OBJECT && write->value->stmt;
    return is_block && context_loop(write->context)->depth >= evaluator->probed_depth ? write->value : NULL;
  }
  return NULL;
}

static Term *access_memory(Evaluator *evaluator, const Expr *lvalue, Term *stored) {
  const Context *outer = evaluator->path.context;
  Member member = {0};
  Term *address = locate(evaluator, lvalue, &member);
  bool is_bit_field = lvalue->kind == EXPR_FIELD && lvalue->field->is_bit_field;
  Access *access = record_access(
      evaluator, (Access){.expr = lvalue,
                          .selection = lvalue_member(lvalue),
                          .reach = pointer_reach(address, lvalue->may_alias || is_bit_field ? NULL : lvalue->type),
                          .address = address,
                          .size = constant(evaluator, is_bit_field ? lvalue->field->size : lvalue->type->size),
                          .is_write = stored != NULL,
                          .value = stored});
  access->member = member;
  evaluator->path.context = outer;
  Term *block = stored ? NULL : stored_block(evaluator, access);
  return block ? block : access->value;
}

static Term *read_variable(Evaluator *evaluator, const Expr *expr) {
  Term *value = value_on(evaluator, &evaluator->path, expr->var);
  if (value->kind == TERM_INCOMING && value->depth == 1)
    PUSH(evaluator->facts->exposed_reads, (ExposedRead){expr, value, evaluator->path.context});
  return value;
}

void evaluate_assignment(Evaluator *evaluator, const Expr *target, Term *value) {
  if (target->kind == EXPR_VAR && is_tracked(evaluator, target->var)) {
    Term *old_value = value_on(evaluator, &evaluator->path, target->var);
    PUSH(evaluator->facts->assignments,
         (Assignment){evaluator->stmt, target->var, old_value, value, evaluator->path.context});
    set_value(evaluator, &evaluator->path, target->var, value);
  } else {
    access_memory(evaluator, target, value);
    observe(evaluator, value, false);
  }
}

static Term *evaluate_if_true(Evaluator *evaluator, Term *condition, const Expr *expr) {
  const Context *outer = evaluator->path.context;
  assume(evaluator, condition, false);
  Term *value = evaluate_expr(evaluator, expr);
  evaluator->path.context = outer;
  return value;
}

// Whether the host and the loop may round it differently, by fusing it or by using another library.
static bool rounds_variously(const Expr *expr, Terms operands) {
  if (expr->kind == EXPR_CALL)
    return type_is_floating(expr->type);
  if (expr->kind != EXPR_BINARY || !type_is_floating(expr->type))
    return false;
  FOR_EACH(inner, operands)
    if (inner->kind == TERM_OPERATION && inner->shape->kind != EXPR_FLOAT && inner->shape->kind != EXPR_CAST)
      return true;
  return false;
}

static Term *operation(Evaluator *evaluator, const Expr *expr, Terms operands) {
  bool is_for_host = type_is_scalar(expr->type) && expr->kind != EXPR_FIELD && !rounds_variously(expr, operands);
  return term_operation(expr, evaluator->terms, !is_for_host, operands);
}

static Term *converted(const Evaluator *evaluator, const Type *type, Term *exact) {
  Term *wrapped = term_wrap(type, exact);
  if (wrapped->kind != TERM_WRAP || wrapped->depth == 0 || !term_is_affine(term_operand(wrapped, 0)))
    return wrapped;
  exact = term_operand(wrapped, 0);
  return affine_implies(evaluator->scene, evaluator->path.context, term_fits(exact, type)) ? exact : wrapped;
}

// The result of +, - or * in `type`, given its exact value.
static Term *in_type(const Evaluator *evaluator, const Type *type, Term *exact) {
  return type->is_signed && !evaluator->scene->unit->signed_overflow_wraps ? exact : converted(evaluator, type, exact);
}

// Large unsigned constants are small negative ones: i + UINT_MAX is i - 1.
static Term *ring_operand(const Evaluator *evaluator, const Type *type, Term *value) {
  if (type->is_signed && !evaluator->scene->unit->signed_overflow_wraps)
    return value;
  return value->kind == TERM_CONSTANT ? term_wrap(type_integer(type->size, true), value) : term_unwrapped(value, type);
}

// As a remainder, it stays in one piece where subscripts are taken apart.
static Term *low_bits(Term *a, Term *modulus) {
  return a->range.least >= 0 ? term_binary(TERM_REMAINDER, a, modulus)
                             : term_subtract(a, term_times(term_binary(TERM_FLOOR_DIVIDE, a, modulus), modulus->value));
}

static Term *integer_binary(Evaluator *evaluator, const Expr *expr, Term *a, Term *b) {
  const Type *type = expr->type;
  bool shifts_by_constant =
      b->kind == TERM_CONSTANT && b->value >= 0 && b->value < 8 * (Wide)type->size && b->value < 64;
  Term *ring_a = ring_operand(evaluator, type, a), *ring_b = ring_operand(evaluator, type, b);
  switch (expr->op) {
  case OP_ADD: return in_type(evaluator, type, term_add(ring_a, ring_b));
  case OP_SUBTRACT: return in_type(evaluator, type, term_subtract(ring_a, ring_b));
  case OP_MULTIPLY: return in_type(evaluator, type, term_multiply(ring_a, ring_b));
  case OP_DIVIDE: return term_binary(TERM_DIVIDE, a, b);
  case OP_REMAINDER: return term_binary(TERM_REMAINDER, a, b);
  case OP_SHIFT_LEFT: // compilers let it shift into the sign
    return shifts_by_constant ? converted(evaluator, type, term_times(ring_a, (Wide)1 << b->value)) : NULL;
  case OP_SHIFT_RIGHT:
    return shifts_by_constant ? term_binary(TERM_FLOOR_DIVIDE, a, constant(evaluator, (Wide)1 << b->value)) : NULL;
  case OP_AND:
    if (b->kind != TERM_CONSTANT || b->value <= 0 || b->value > UINT16_MAX || (b->value & (b->value + 1)) ||
        !term_is_affine(a))
      return NULL;
    return low_bits(a, term_plus(b, 1));
  default: return NULL;
  }
}

Terms reloads_in(const Evaluator *evaluator, Term *term) {
  Terms reloads = {0};
  if (evaluator->stores.count && term->depth > 0)
    FOR_EACH(part, term_parts(term))
      if (part->load && part->load->spans_store && part->load->reach.base)
        PUSH(reloads, part);
  return reloads;
}

// `before != a[i]` must not fold: its loads would vanish, and with them the guard that makes them equal.
static Term *apart_from(const Evaluator *evaluator, Term *term, const Type *type, Term *other) {
  FOR_EACH(reload, reloads_in(evaluator, term))
    if (CONTAINS(term_parts(other), reload)) {
      Term *disguise = term_unknown(evaluator->terms, type, current_depth(evaluator), TERMS(term));
      disguise->is_disguise = true;
      return disguise;
    }
  return term;
}

static Term *evaluate_binary(Evaluator *evaluator, const Expr *expr) {
  Term *a = evaluate_expr(evaluator, operand(expr, 0));
  if (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE) {
    Term *goes_on = expr->op == OP_AND_THEN ? term_truth(a) : term_not(term_truth(a));
    Term *b = term_truth(evaluate_if_true(evaluator, goes_on, operand(expr, 1)));
    return term_binary(expr->op == OP_AND_THEN ? TERM_AND : TERM_OR, term_truth(a), b);
  }
  Term *b = evaluate_expr(evaluator, operand(expr, 1));
  if (term_is_integer(a))
    b = apart_from(evaluator, b, operand(expr, 1)->type, a);
  if (op_is_comparison(expr->op))
    return term_compare(expr->op, a, b);
  if (expr->op == OP_DISTANCE) {
    int64_t size = operand(expr, 0)->type->element->size;
    Polynomial rest, elements = polynomial_divide(polynomial_of(term_difference(a, b), NULL),
                                                  polynomial_single(size ? size : 1, (Terms){0}), &rest);
    bool is_plain = !rest.count && !term_is_pointer(polynomial_term(evaluator->terms, elements));
    return is_plain ? polynomial_term(evaluator->terms, elements)
                    : term_binary(TERM_FLOOR_DIVIDE, term_difference(a, b), constant(evaluator, size ? size : 1));
  }
  bool is_integer = type_is_integer(expr->type);
  if (is_integer && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && b->kind != TERM_CONSTANT)
    observe(evaluator, b, true);
  Term *exact = is_integer && expr->type->size <= 8 ? integer_binary(evaluator, expr, a, b) : NULL;
  bool may_trap = is_integer && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER);
  return exact      ? exact
         : may_trap ? term_operation(expr, evaluator->terms, 1, TERMS(a, b))
                    : operation(evaluator, expr, TERMS(a, b));
}

static Term *evaluate_unary(Evaluator *evaluator, const Expr *expr) {
  Term *a = evaluate_expr(evaluator, operand(expr, 0));
  if (expr->op == OP_NOT)
    return term_not(term_truth(a));
  if (!type_is_integer(expr->type) || expr->type->size > 8 || (expr->op != OP_NEGATE && expr->op != OP_COMPLEMENT))
    return operation(evaluator, expr, TERMS(a));
  Term *negated = term_times(ring_operand(evaluator, expr->type, a), -1);
  return in_type(evaluator, expr->type, expr->op == OP_NEGATE ? negated : term_plus(negated, -1));
}

static Term *evaluate_cast(Evaluator *evaluator, const Expr *expr) {
  const Type *to = expr->type, *from = operand(expr, 0)->type;
  Term *a = evaluate_expr(evaluator, operand(expr, 0));
  if (to->kind == TYPE_BOOL)
    return term_truth(a);
  if ((to->kind == TYPE_POINTER && from->kind == TYPE_POINTER) || type_holds(to, from))
    return a;
  bool are_integers = type_is_integer(to) && type_is_integer(from) && to->size <= 8 && from->size <= 8;
  return are_integers ? converted(evaluator, to, a) : operation(evaluator, expr, TERMS(a));
}

static Term *evaluate_node(Evaluator *evaluator, const Expr *expr) {
  if (expr->kind == EXPR_VAR && is_tracked(evaluator, expr->var))
    return read_variable(evaluator, expr);
  if (expr_is_lvalue(expr))
    return access_memory(evaluator, expr, NULL);
  switch (expr->kind) {
  case EXPR_INT: return constant(evaluator, bits_value(expr->type, expr->bits));
  case EXPR_ADDRESS: return locate(evaluator, operand(expr, 0), NULL);
  case EXPR_UNARY: return evaluate_unary(evaluator, expr);
  case EXPR_BINARY: return evaluate_binary(evaluator, expr);
  case EXPR_CAST: return evaluate_cast(evaluator, expr);
  case EXPR_SELECT: {
    Term *test = term_truth(evaluate_expr(evaluator, operand(expr, 0)));
    Term *if_true = evaluate_if_true(evaluator, test, operand(expr, 1));
    return term_select(test, if_true, evaluate_if_true(evaluator, term_not(test), operand(expr, 2)));
  }
  default: break;
  }
  Terms operands = {0};
  FOR_EACH(inner, expr->operands)
    PUSH(operands, evaluate_expr(evaluator, inner));
  return operation(evaluator, expr, operands);
}

Term *evaluate_expr(Evaluator *evaluator, const Expr *expr) {
  evaluator->budget--;
  Term *value = evaluate_node(evaluator, expr);
  map_put(&evaluator->facts->values, expr, value);
  return value;
}
