#include "analysis/term.h"

#include "ir/fold.h"
#include "ir/library.h"

// Ranges saturate here, and constants stay below it, so that no arithmetic on them overflows.
static const Wide unbounded = (Wide)1 << 100;

Terms terms_of(int count, Term *const *items) {
  return (Terms){arena_copy((const void *)items, (size_t)count * sizeof *items), count, count};
}

bool term_is(const Term *term, Wide value) { return term->kind == TERM_CONSTANT && term->value == value; }
bool term_is_pointer(const Term *term) { return term->type && term->type->kind == TYPE_POINTER; }
bool term_is_integer(const Term *term) { return !term->type || type_is_integer(term->type) || term_is_pointer(term); }

static Wide smaller(Wide a, Wide b) { return a < b ? a : b; }
static Wide larger(Wide a, Wide b) { return a > b ? a : b; }
static Wide magnitude(Range range) { return larger(-range.least, range.greatest); }
static bool is_unbounded(Wide value) { return value <= -unbounded || value >= unbounded; }

static Wide saturated_sum(Wide a, Wide b, Wide limit) {
  return a == limit || b == limit ? limit : larger(-unbounded, smaller(a + b, unbounded));
}

static Wide saturated_product(Wide a, Wide b) {
  Wide product = 0;
  if (__builtin_mul_overflow(a, b, &product) || is_unbounded(product))
    return (a < 0) == (b < 0) ? unbounded : -unbounded;
  return product;
}

static Range product_range(Range a, Range b) {
  Wide corners[] = {saturated_product(a.least, b.least), saturated_product(a.least, b.greatest),
                    saturated_product(a.greatest, b.least), saturated_product(a.greatest, b.greatest)};
  return (Range){smaller(smaller(corners[0], corners[1]), smaller(corners[2], corners[3])),
                 larger(larger(corners[0], corners[1]), larger(corners[2], corners[3]))};
}

static Range quotient_range(Range a, Range b) {
  if (a.least < 0 || b.least < 0)
    return (Range){-magnitude(a), magnitude(a)};
  return (Range){0, is_unbounded(a.greatest) ? unbounded : a.greatest / larger(b.least, 1)};
}

static Range operation_range(const Term *term, Range of_type) {
  if (term->shape->kind == EXPR_BINARY && term->shape->op == OP_AND)
    FOR_EACH(mask, term->operands)
      if (mask->range.least >= 0)
        of_type = (Range){0, smaller(of_type.greatest, mask->range.greatest)};
  if (term->shape->kind == EXPR_CALL && library_is_absolute(term->shape->function) &&
      magnitude(term_operand(term, 0)->range) <= of_type.greatest)
    return (Range){0, magnitude(term_operand(term, 0)->range)};
  bool are_bits = term->shape->kind == EXPR_BINARY && (term->shape->op == OP_OR || term->shape->op == OP_XOR);
  FOR_EACH(side, term->operands)
    are_bits &= side->range.least >= 0 && side->range.greatest <= 1;
  return are_bits ? (Range){0, 1} : of_type;
}

static Range range_of(const Term *term) {
  Range of_type = {-unbounded, unbounded};
  if (term->type && term_is_integer(term) && term->type->size <= 8)
    of_type = (Range){type_least(term->type), type_greatest(term->type)};
  int count = term->operands.count;
  Range a = count >= 2 ? term_operand(term, count - 2)->range : of_type;
  Range b = count >= 2 ? term_operand(term, count - 1)->range : of_type;
  switch (term->kind) {
  case TERM_CONSTANT: return (Range){term->value, term->value};
  case TERM_COUNTER: return (Range){0, term->value};
  case TERM_ADD:
    return (Range){saturated_sum(a.least, b.least, -unbounded), saturated_sum(a.greatest, b.greatest, unbounded)};
  case TERM_MULTIPLY: return product_range(a, b);
  case TERM_DIVIDE:
  case TERM_FLOOR_DIVIDE: return quotient_range(a, b);
  case TERM_REMAINDER: {
    Wide limit = b.least <= 0 && b.greatest >= 0 ? magnitude(b) : magnitude(b) - 1;
    return (Range){a.least < 0 ? -limit : 0, smaller(limit, larger(a.greatest, 0))};
  }
  case TERM_MIN: return (Range){smaller(a.least, b.least), smaller(a.greatest, b.greatest)};
  case TERM_MAX: return (Range){larger(a.least, b.least), larger(a.greatest, b.greatest)};
  case TERM_SELECT: return (Range){smaller(a.least, b.least), larger(a.greatest, b.greatest)};
  case TERM_COMPARE:
  case TERM_NOT:
  case TERM_AND:
  case TERM_OR: return (Range){0, 1};
  case TERM_OPERATION: return operation_range(term, of_type);
  default: return of_type;
  }
}

static bool same_shape(const Expr *a, const Expr *b) {
  if (!a || !b)
    return a == b;
  Expr bare_a = *a, bare_b = *b;
  bare_a.operands = bare_b.operands = (Exprs){0};
  return expr_equal(&bare_a, &bare_b);
}

static bool same_term(const Term *a, const Term *b) {
  if (a->kind != b->kind || a->op != b->op || a->type != b->type || a->value != b->value || a->var != b->var ||
      a->stmt != b->stmt || a->loop != b->loop || a->depth != b->depth || a->operands.count != b->operands.count)
    return false;
  for (int i = 0; i < a->operands.count; i++)
    if (term_operand(a, i) != term_operand(b, i))
      return false;
  return same_shape(a->shape, b->shape);
}

Term *term_intern(TermTable *table, Term wanted) {
  uintptr_t hash = wanted.kind + 31 * ((uintptr_t)wanted.value + (uintptr_t)wanted.var + (uintptr_t)wanted.loop);
  FOR_EACH(inner, wanted.operands) {
    hash = hash * 1000003 + (uintptr_t)inner->id;
    if (wanted.kind != TERM_OUTGOING && inner->depth > wanted.depth)
      wanted.depth = inner->depth;
  }
  const void *key = (const void *)(2 * hash + 1); // NOLINT(performance-no-int-to-ptr): a key, never followed
  Terms *bucket = map_get(&table->buckets, key);
  if (!bucket)
    map_put(&table->buckets, key, bucket = NEW(Terms));
  FOR_EACH(known, *bucket)
    if (same_term(known, &wanted))
      return known;
  wanted.table = table;
  wanted.id = table->all.count;
  wanted.range = range_of(&wanted);
  PUSH(table->all, arena_copy(&wanted, sizeof wanted));
  PUSH(*bucket, LAST(table->all));
  return LAST(table->all);
}

Term *term_constant(TermTable *table, Wide value) {
  return term_intern(table, (Term){.kind = TERM_CONSTANT, .value = value});
}

Term *term_variable(TermTable *table, Var *var) {
  return term_intern(table, (Term){.kind = TERM_VARIABLE, .type = var->type, .var = var});
}

Term *term_unknown(TermTable *table, const Type *type, int depth, Terms operands) {
  return term_intern(table, (Term){.kind = TERM_UNKNOWN,
                                   .type = type,
                                   .value = table->all.count,
                                   .depth = depth < 1 ? 1 : depth,
                                   .operands = operands});
}

Term *term_operation(const Expr *shape, TermTable *table, int depth, Terms operands) {
  return term_intern(
      table, (Term){.kind = TERM_OPERATION, .type = shape->type, .shape = shape, .depth = depth, .operands = operands});
}

static Term *node(TermKind kind, const Type *type, Terms operands) {
  return term_intern(operands.items[0]->table, (Term){.kind = kind, .type = type, .operands = operands});
}

static bool is_constant(const Term *term) { return term->kind == TERM_CONSTANT; }

Term *term_add(Term *a, Term *b) {
  if (is_constant(a) && is_constant(b) && !is_unbounded(a->value + b->value))
    return term_constant(a->table, a->value + b->value);
  if ((is_constant(a) && !is_constant(b)) || (term_is_pointer(b) && !term_is_pointer(a)))
    return term_add(b, a);
  if (term_is(b, 0))
    return a;
  if (a->kind == TERM_ADD &&
      (term_is_pointer(a) || (is_constant(b) && is_constant(term_operand(a, 1)) && !is_constant(term_operand(a, 0)))))
    return term_add(term_operand(a, 0), term_add(term_operand(a, 1), b));
  return node(TERM_ADD, term_is_pointer(a) ? type_bytes() : NULL, TERMS(a, b));
}

Term *term_multiply(Term *a, Term *b) {
  if (is_constant(a) && is_constant(b) && !is_unbounded(saturated_product(a->value, b->value)))
    return term_constant(a->table, a->value * b->value);
  if (is_constant(a) && !is_constant(b))
    return term_multiply(b, a);
  if (term_is(b, 0) || term_is(b, 1))
    return term_is(b, 0) ? b : a;
  return node(TERM_MULTIPLY, NULL, TERMS(a, b));
}

Term *term_plus(Term *a, Wide b) { return term_add(a, term_constant(a->table, b)); }
Term *term_times(Term *a, Wide b) { return term_multiply(a, term_constant(a->table, b)); }
Term *term_subtract(Term *a, Term *b) { return a == b ? term_constant(a->table, 0) : term_add(a, term_times(b, -1)); }

static Term *quotient(TermKind kind, Term *a, Term *b) {
  if (kind == TERM_DIVIDE && a->range.least >= 0 && b->range.least > 0)
    kind = TERM_FLOOR_DIVIDE;
  if (term_is(b, 1))
    return kind == TERM_REMAINDER ? term_constant(a->table, 0) : a;
  if (!is_constant(a) || !is_constant(b) || b->value == 0)
    return node(kind, NULL, TERMS(a, b));
  Wide whole = a->value / b->value, rest = a->value % b->value;
  bool rounds_down = kind == TERM_FLOOR_DIVIDE && rest != 0 && (rest < 0) != (b->value < 0);
  return term_constant(a->table, kind == TERM_REMAINDER ? rest : whole - rounds_down);
}

static Term *extreme(TermKind kind, Term *a, Term *b) {
  Term *a_is_less = term_compare(OP_LESS_EQUAL, a, b), *b_is_less = term_compare(OP_LESS_EQUAL, b, a);
  if (term_is(a_is_less, 1) || term_is(b_is_less, 1))
    return term_is(a_is_less, 1) == (kind == TERM_MIN) ? a : b;
  return node(kind, NULL, TERMS(a, b));
}

static Term *connective(TermKind kind, Term *a, Term *b) {
  Wide decisive = kind == TERM_OR;
  if (term_is(a, decisive) || term_is(b, !decisive) || a == b)
    return a;
  return term_is(b, decisive) || term_is(a, !decisive) ? b : node(kind, NULL, TERMS(a, b));
}

Term *term_binary(TermKind kind, Term *a, Term *b) {
  switch (kind) {
  case TERM_ADD: return term_add(a, b);
  case TERM_MULTIPLY: return term_multiply(a, b);
  case TERM_MIN:
  case TERM_MAX: return extreme(kind, a, b);
  case TERM_AND:
  case TERM_OR: return connective(kind, a, b);
  default: return quotient(kind, a, b);
  }
}

Term *term_abs(Term *a) { return term_binary(TERM_MAX, a, a->range.least >= 0 ? a : term_times(a, -1)); }
Term *term_and(Term *a, Term *b) { return connective(TERM_AND, a, b); }
Term *term_or(Term *a, Term *b) { return connective(TERM_OR, a, b); }

// Splits off a constant addend.
static Term *without_offset(Term *term, Wide *offset) {
  bool has_offset = term->kind == TERM_ADD && is_constant(term_operand(term, 1));
  *offset = has_offset ? term_operand(term, 1)->value : 0;
  return has_offset ? term_operand(term, 0) : term;
}

static Range difference_range(Term *a, Term *b) {
  Wide a_offset = 0, b_offset = 0;
  if (without_offset(a, &a_offset) == without_offset(b, &b_offset))
    return (Range){a_offset - b_offset, a_offset - b_offset};
  return (Range){saturated_sum(a->range.least, -b->range.greatest, -unbounded),
                 saturated_sum(a->range.greatest, -b->range.least, unbounded)};
}

static bool surely(Op op, Range difference) {
  switch (op) {
  case OP_LESS: return difference.greatest < 0;
  case OP_LESS_EQUAL: return difference.greatest <= 0;
  case OP_GREATER: return difference.least > 0;
  case OP_GREATER_EQUAL: return difference.least >= 0;
  case OP_EQUAL: return difference.least == 0 && difference.greatest == 0;
  default: return difference.least > 0 || difference.greatest < 0;
  }
}

static bool is_truth(const Term *term) { return term->kind >= TERM_COMPARE && term->kind <= TERM_OR; }

Term *term_compare(Op op, Term *a, Term *b) {
  if (term_is_integer(a) && term_is_integer(b)) {
    Range difference = difference_range(a, b);
    if (surely(op, difference) || surely(op_negated(op), difference))
      return term_constant(a->table, surely(op, difference));
    if (term_is(b, 0) && (op == OP_EQUAL || op == OP_NOT_EQUAL) && (is_truth(a) || op == OP_EQUAL))
      return op == OP_EQUAL ? term_not(term_truth(a)) : a;
    if (term_is(b, 0) && op == OP_NOT_EQUAL && a->kind == TERM_SELECT && a->range.least >= 0 && a->range.greatest <= 1)
      return a;
  }
  return term_intern(a->table, (Term){.kind = TERM_COMPARE, .op = op, .operands = TERMS(a, b)});
}

Term *term_truth(Term *a) {
  Term *zero =
      term_is_integer(a) ? term_constant(a->table, 0) : term_operation(expr_zero(a->type), a->table, 0, (Terms){0});
  return term_compare(OP_NOT_EQUAL, a, zero);
}

Term *term_not(Term *truth) {
  if (is_constant(truth))
    return term_constant(truth->table, !truth->value);
  return truth->kind == TERM_NOT ? term_operand(truth, 0) : node(TERM_NOT, NULL, TERMS(truth));
}

static Term *pointer_base(Term *pointer) { return pointer->kind == TERM_ADD ? term_operand(pointer, 0) : pointer; }

static Term *pointer_offset(Term *pointer) {
  return pointer->kind == TERM_ADD ? term_operand(pointer, 1) : term_constant(pointer->table, 0);
}

// Tests are taken apart, so that a value has one form however its conditions were spelled.
Term *term_select(Term *truth, Term *if_true, Term *if_false) {
  if (is_constant(truth) || if_true == if_false)
    return term_is(truth, 0) ? if_false : if_true;
  if (truth->kind == TERM_NOT)
    return term_select(term_operand(truth, 0), if_false, if_true);
  if (truth->kind == TERM_AND)
    return term_select(term_operand(truth, 0), term_select(term_operand(truth, 1), if_true, if_false), if_false);
  if (truth->kind == TERM_OR)
    return term_select(term_operand(truth, 0), if_true, term_select(term_operand(truth, 1), if_true, if_false));
  if (if_true->kind == TERM_SELECT && term_operand(if_true, 0) == truth)
    return term_select(truth, term_operand(if_true, 1), if_false);
  if (if_false->kind == TERM_SELECT && term_operand(if_false, 0) == truth)
    return term_select(truth, if_true, term_operand(if_false, 2));
  bool are_pointers = term_is_pointer(if_true) || term_is_pointer(if_false);
  if (are_pointers && pointer_base(if_true) == pointer_base(if_false))
    return term_add(pointer_base(if_true), term_select(truth, pointer_offset(if_true), pointer_offset(if_false)));
  const Type *type = are_pointers ? type_bytes() : term_is_integer(if_true) ? NULL : if_true->type;
  return node(TERM_SELECT, type, TERMS(truth, if_true, if_false));
}

Term *term_unwrapped(Term *a, const Type *type) {
  return a->kind == TERM_WRAP && a->type->size >= type->size ? term_operand(a, 0) : a;
}

Term *term_fits(Term *a, const Type *type) {
  return term_and(term_compare(OP_GREATER_EQUAL, a, term_constant(a->table, type_least(type))),
                  term_compare(OP_LESS_EQUAL, a, term_constant(a->table, type_greatest(type))));
}

Term *term_wrap(const Type *type, Term *a) {
  if (type_holds_value(type, a->range.least) && type_holds_value(type, a->range.greatest))
    return a;
  if (is_constant(a) && type->size <= 8)
    return term_constant(a->table, bits_value(type, wrap_bits(type, (uint64_t)a->value)));
  return term_unwrapped(a, type) != a ? term_wrap(type, term_unwrapped(a, type)) : node(TERM_WRAP, type, TERMS(a));
}

static Term *replace(Term *in, const Term *old, Map *done) {
  Term *known = map_get(done, in);
  if (known || in->depth < old->depth || in->kind < TERM_ADD || in->kind == TERM_OPERATION)
    return known ? known : in;
  Term *inner[3] = {0};
  for (int i = 0; i < in->operands.count; i++)
    inner[i] = replace(term_operand(in, i), old, done);
  Term *result = in->kind == TERM_COMPARE  ? term_compare(in->op, inner[0], inner[1])
                 : in->kind == TERM_NOT    ? term_not(inner[0])
                 : in->kind == TERM_SELECT ? term_select(inner[0], inner[1], inner[2])
                 : in->kind == TERM_WRAP   ? term_wrap(in->type, inner[0])
                                           : term_binary(in->kind, inner[0], inner[1]);
  map_put(done, in, result);
  return result;
}

Term *term_replace(Term *in, Term *old, Term *replacement) {
  Map done = {0};
  map_put(&done, old, replacement);
  return replace(in, old, &done);
}

Terms term_parts(Term *term) {
  Terms parts = TERMS(term);
  Map seen = {0};
  for (int i = 0; i < parts.count; i++)
    FOR_EACH(inner, parts.items[i]->operands)
      if (!map_get(&seen, inner)) {
        map_put(&seen, inner, inner);
        PUSH(parts, inner);
      }
  return parts;
}

Terms term_conjuncts(Term *truth) {
  if (truth->kind != TERM_AND)
    return TERMS(truth);
  Terms all = term_conjuncts(term_operand(truth, 0));
  FOR_EACH(conjunct, term_conjuncts(term_operand(truth, 1)))
    PUSH(all, conjunct);
  return all;
}

bool term_is_predictable(Term *term) {
  FOR_EACH(part, term_parts(term))
    if (part->depth > 0 && part->kind != TERM_COUNTER &&
        (part->kind < TERM_ADD || part->kind >= TERM_WRAP || !term_is_integer(part)))
      return false;
  return true;
}

bool term_is_affine(Term *term) {
  FOR_EACH(part, term_parts(term))
    if (part->depth > 0 && part->kind >= TERM_MULTIPLY && part->kind <= TERM_FLOOR_DIVIDE &&
        !is_constant(term_operand(part, 1)))
      return false;
  return term_is_predictable(term);
}
