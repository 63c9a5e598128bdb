#include "analysis/subscripts.h"

Accesses accesses_of(int count, Access *const *items) {
  return (Accesses){arena_copy((const void *)items, (size_t)count * sizeof *items), count, count};
}

// A polynomial as the sum of `coefficient` * `varying`, where the host can compute each coefficient.
typedef struct Summand {
  Term *varying; // 1 for the rest
  Polynomial coefficient;
} Summand;
typedef LIST(Summand) Summands;

static Summands summands_of(TermTable *terms, Polynomial polynomial) {
  Summands summands = {0};
  FOR_EACH_REF(monomial, polynomial) {
    Term *varying = term_constant(terms, 1);
    Terms fixed = {0};
    FOR_EACH(factor, monomial->factors)
      if (factor->depth > 0)
        varying = term_multiply(varying, factor);
      else
        PUSH(fixed, factor);
    int position = 0;
    while (position < summands.count && summands.items[position].varying != varying)
      position++;
    if (position == summands.count)
      PUSH(summands, (Summand){varying, {0}});
    Polynomial *coefficient = &summands.items[position].coefficient;
    *coefficient = polynomial_add(*coefficient, 1, polynomial_single(monomial->coefficient, fixed));
  }
  return summands;
}

typedef LIST(Polynomial) Polynomials;

static Wide gcd(Wide a, Wide b) { return b ? gcd(b, a % b) : a < 0 ? -a : a; }

static Wide content_of(Polynomial polynomial) {
  Wide content = 0;
  FOR_EACH_REF(monomial, polynomial)
    content = gcd(content, monomial->coefficient);
  return content;
}

static Polynomial rescaled(Polynomial polynomial, Wide content) {
  Polynomial result = LIST_COPY(polynomial);
  Wide old = polynomial.items[0].coefficient < 0 ? -content_of(polynomial) : content_of(polynomial);
  FOR_EACH_REF(monomial, result)
    monomial->coefficient = monomial->coefficient / old * content;
  return result;
}

// The constant part leans towards the start of a row, where most loops begin.
static Polynomial nearest_multiples(Polynomial value, Wide stride, Polynomial *remainder) {
  Polynomial quotient = {0};
  FOR_EACH_REF(monomial, value) {
    Wide biased = monomial->coefficient + stride / (monomial->factors.count ? 2 : 4);
    quotient =
        polynomial_add(quotient, 1, polynomial_single(biased / stride - (biased % stride < 0), monomial->factors));
  }
  *remainder = polynomial_add(value, -stride, quotient);
  return quotient;
}

// Takes whole multiples of the strides out of `value`, the last stride first. A varying factor may only be multiplied
// by a constant. `quotients` gets one entry for each stride.
static Polynomial decompose(Polynomial value, Polynomials strides, bool only_constants, Polynomial *quotients) {
  for (int i = strides.count; i-- > 0;) {
    Polynomial remainder, stride = strides.items[i];
    Polynomial quotient = polynomial_degree(stride) ? polynomial_divide(value, stride, &remainder)
                                                    : nearest_multiples(value, stride.items[0].coefficient, &remainder);
    bool is_usable = !only_constants || polynomial_degree(quotient) == 0;
    quotients[i] = is_usable ? quotient : (Polynomial){0};
    value = is_usable ? remainder : value;
  }
  return value;
}

static bool is_simpler(Polynomial a, Polynomial b) {
  return polynomial_degree(a) != polynomial_degree(b) ? polynomial_degree(a) < polynomial_degree(b) : a.count < b.count;
}

static void add_stride(Polynomials *strides, Polynomial coefficient) {
  FOR_EACH_REF(stride, *strides)
    if (polynomial_equal(rescaled(*stride, 1), rescaled(coefficient, 1))) {
      *stride = rescaled(coefficient, gcd(content_of(*stride), content_of(coefficient)));
      return;
    }
  if (polynomial_degree(decompose(coefficient, *strides, true, NEW_ARRAY(Polynomial, strides->count))) > 0)
    PUSH(*strides, rescaled(coefficient, content_of(coefficient)));
}

enum { MOST_WRITTEN_FACTORS = 200 };

// What each varying part of `term` is multiplied by, as the subscript is written. With j counting from i, multiplying
// out i * n + j would make n + 1 look like a stride.
static void find_written_factors(Term *term, Polynomial scale, Summands *found, int *budget) {
  if (term->depth == 0 || (*budget)-- <= 0)
    return;
  int fixed = term->kind == TERM_MULTIPLY && term_operand(term, 0)->depth > 0;
  if (term->kind == TERM_MULTIPLY && term_operand(term, fixed)->depth == 0) {
    scale = polynomial_of(term_multiply(polynomial_term(term->table, scale), term_operand(term, fixed)), NULL);
    if (term_operand(term, !fixed)->kind == TERM_ADD && polynomial_degree(scale) > 0) // the row in (2 * i + 1) * n
      PUSH(*found, (Summand){term, scale});
    find_written_factors(term_operand(term, !fixed), scale, found, budget);
  } else if (term->kind == TERM_ADD || term->kind == TERM_WRAP) {
    FOR_EACH(inner, term->operands)
      find_written_factors(inner, scale, found, budget);
  } else {
    FOR_EACH_REF(known, *found)
      if (known->varying == term && polynomial_degree(known->coefficient) == polynomial_degree(scale)) {
        known->coefficient = polynomial_add(known->coefficient, 1, scale);
        return;
      }
    PUSH(*found, (Summand){term, scale});
  }
}

// The simplest come first, so that n + 1 is seen as a step along a diagonal if n is a stride too.
static void add_strides(Polynomials *strides, Summands summands) {
  Polynomials candidates = {0};
  FOR_EACH_REF(summand, summands) {
    if (summand->varying->depth == 0 || polynomial_degree(summand->coefficient) == 0)
      continue;
    PUSH(candidates, summand->coefficient);
    for (int i = candidates.count - 1; i > 0 && is_simpler(candidates.items[i], candidates.items[i - 1]); i--) {
      candidates.items[i] = candidates.items[i - 1];
      candidates.items[i - 1] = summand->coefficient;
    }
  }
  FOR_EACH_REF(candidate, candidates)
    add_stride(strides, *candidate);
}

static void add_constant_strides(Polynomials *strides, Summands written, Wide shortest) {
  for (Wide last = shortest - 1, next = 0;; last = next, next = 0) {
    FOR_EACH_REF(summand, written) {
      Wide size =
          summand->coefficient.count && !polynomial_degree(summand->coefficient) ? content_of(summand->coefficient) : 0;
      next = size > last && (!next || size < next) ? size : next;
    }
    if (!next)
      return;
    PUSH(*strides, polynomial_single(next, (Terms){0}));
    next += next / 2;
  }
}

static Polynomials find_strides(TermTable *terms, Accesses accesses, Polynomials offsets, int shortest_row) {
  Summands written = {0}, expanded = {0};
  for (int i = 0; i < accesses.count; i++) {
    Summands own = {0};
    find_written_factors(accesses.items[i]->address, polynomial_single(1, (Terms){0}), &own,
                         &(int){MOST_WRITTEN_FACTORS});
    FOR_EACH_REF(summand, own)
      PUSH(written, *summand);
    FOR_EACH_REF(summand, summands_of(terms, offsets.items[i]))
      PUSH(expanded, *summand);
  }
  Polynomials strides = {0};
  add_strides(&strides, written);
  add_strides(&strides, expanded);
  if (shortest_row && !strides.count && accesses.items[0]->size->kind == TERM_CONSTANT &&
      accesses.items[0]->size->value > 0)
    add_constant_strides(&strides, written, shortest_row * accesses.items[0]->size->value);
  return strides;
}

// In a[i * n + n - 1 - j], division leaves row i + 1 and a negative column. The column borrows its row back.
static void borrow(const Facts *facts, const Context *context, Polynomials strides, Polynomial *subscripts) {
  Polynomial one = polynomial_single(1, (Terms){0});
  for (int inner = 0; inner < strides.count; inner++) {
    Polynomial remainder,
        length = polynomial_divide(strides.items[inner], inner ? strides.items[inner - 1] : one, &remainder);
    Term *subscript = polynomial_term(facts->scene->terms, subscripts[inner]);
    if (remainder.count || !subscripts[inner].count || LAST(subscripts[inner]).coefficient > 0 ||
        !term_is_affine(subscript) ||
        !affine_implies(facts->scene, context, term_compare(OP_LESS, subscript, term_constant(subscript->table, 0))))
      continue;
    subscripts[inner] = polynomial_add(subscripts[inner], 1, length);
    subscripts[inner + 1] = polynomial_add(subscripts[inner + 1], -1, one);
  }
}

static Polynomial *subscripts_of(const Facts *facts, Polynomial offset, const Context *context, Polynomials strides) {
  Polynomial *subscripts = NEW_ARRAY(Polynomial, strides.count + 1), *parts = NEW_ARRAY(Polynomial, strides.count + 1);
  FOR_EACH_REF(summand, summands_of(facts->scene->terms, offset)) {
    parts[0] = decompose(summand->coefficient, strides, summand->varying->depth > 0, parts + 1);
    Polynomial varying = polynomial_of(summand->varying, NULL);
    for (int i = 0; i <= strides.count; i++)
      subscripts[i] = polynomial_add(subscripts[i], 1, polynomial_multiply(parts[i], varying));
  }
  borrow(facts, context, strides, subscripts);
  return subscripts;
}

static Layout layout_of_offsets(const Facts *facts, Accesses accesses, Polynomials offsets, int shortest_row) {
  TermTable *terms = facts->scene->terms;
  Polynomials strides = find_strides(terms, accesses, offsets, shortest_row);
  Layout layout = {.accesses = accesses};
  PUSH(layout.dimensions, (Dimension){.stride = term_constant(terms, 1)});
  FOR_EACH_REF(stride, strides)
    PUSH(layout.dimensions, (Dimension){.stride = polynomial_term(terms, *stride)});
  for (int i = 0; i < offsets.count; i++) {
    Polynomial *subscripts = subscripts_of(facts, offsets.items[i], accesses.items[i]->context, strides);
    FOR_EACH_REF(dimension, layout.dimensions)
      PUSH(dimension->subscripts, polynomial_term(terms, *subscripts++));
  }
  return layout;
}

static Polynomials offsets_of(const Facts *facts, Accesses accesses) {
  Polynomials offsets = {0};
  FOR_EACH(access, accesses)
    PUSH(offsets, access_offset(facts, access)->polynomial);
  return offsets;
}

Layout layout_of(const Facts *facts, Accesses accesses) {
  return layout_of_offsets(facts, accesses, offsets_of(facts, accesses), 0);
}

Layout layout_in_rows(const Facts *facts, Accesses accesses, int shortest_row) {
  return layout_of_offsets(facts, accesses, offsets_of(facts, accesses), shortest_row);
}

isl_set *layout_elements(Scene *scene, const Layout *layout, int access) {
  Term *first = layout->dimensions.items[0].subscripts.items[access],
       *byte = affine_marker(scene, FIRST_SUBSCRIPT_MARKER);
  Term *end = term_add(first, layout->accesses.items[access]->size);
  isl_set *set =
      affine_truth(scene, term_and(term_compare(OP_LESS_EQUAL, first, byte), term_compare(OP_LESS, byte, end)));
  for (int i = 1; i < layout->dimensions.count; i++)
    set = isl_set_intersect(set, affine_equal(scene, affine_marker(scene, FIRST_SUBSCRIPT_MARKER + i),
                                              layout->dimensions.items[i].subscripts.items[access]));
  return set;
}

bool layout_bounds(const Facts *facts, const Layout *layout, int access, int dimension, Bounds *bounds) {
  const Access *which = layout->accesses.items[access];
  Term *subscript = layout->dimensions.items[dimension].subscripts.items[access];
  const Bounds *found = affine_bounds(facts, subscript, which->context);
  if (!found)
    return false;
  *bounds = *found;
  if (dimension > 0)
    return true;
  if (which->size->depth == 0) {
    bounds->greatest = term_normalized(term_add(found->greatest, term_plus(which->size, -1)));
    bounds->is_reached =
        term_and(found->is_reached, term_compare(OP_GREATER, which->size, term_constant(subscript->table, 0)));
    return true;
  }
  found = affine_bounds(facts, term_plus(term_add(subscript, which->size), -1), which->context);
  bounds->greatest = found ? found->greatest : NULL;
  return found != NULL;
}

static bool hull_of(const Facts *facts, Access *access, Polynomial offset, Bounds *hull) {
  Polynomials offsets = {0};
  PUSH(offsets, offset);
  Layout layout = layout_of_offsets(facts, ACCESSES(access), offsets, 0);
  if (!layout_bounds(facts, &layout, 0, 0, hull))
    return false;
  for (int i = 1; i < layout.dimensions.count; i++) {
    Bounds bounds;
    if (!layout_bounds(facts, &layout, 0, i, &bounds))
      return false;
    Term *stride = layout.dimensions.items[i].stride, *zero = term_constant(stride->table, 0);
    Term *first = term_multiply(stride, bounds.least), *last = term_multiply(stride, bounds.greatest);
    bool ascends = affine_implies(facts->scene, access->context, term_compare(OP_GREATER_EQUAL, stride, zero));
    hull->least = term_add(hull->least, ascends ? first : term_binary(TERM_MIN, first, last));
    hull->greatest = term_add(hull->greatest, ascends ? last : term_binary(TERM_MAX, first, last));
  }
  return true;
}

bool access_hull(const Facts *facts, Access *access, Bounds *hull) {
  return access->size && access->reach.base && hull_of(facts, access, access_offset(facts, access)->polynomial, hull);
}

// The host's test that the wraps change nothing; NULL if there is none.
static Term *test_of_wraps(const Facts *facts, const Access *access, Terms wraps) {
  TermTable *terms = facts->scene->terms;
  Term *all = term_constant(terms, 1);
  Access point = {.context = access->context, .size = term_constant(terms, 1)};
  FOR_EACH(wrap, wraps) {
    Bounds hull;
    point.address = wrap;
    if (!hull_of(facts, &point, polynomial_of(term_operand(wrap, 0), &(Terms){0}), &hull))
      return NULL;
    Term *fits = term_and(term_fits(hull.least, wrap->type), term_fits(hull.greatest, wrap->type));
    if (affine_implies(facts->scene, facts->loop->inside, term_and(hull.is_reached, term_not(fits))))
      return NULL;
    all = term_and(all, term_or(term_not(hull.is_reached), fits));
  }
  return all;
}

// A flattened nest takes its counter apart and puts it together again: k / m * m + k % m is k.
static Term *rejoined(Term *offset) {
  FOR_EACH(part, term_parts(offset)) {
    if (part->kind != TERM_REMAINDER || part->depth == 0)
      continue;
    Term *whole = term_operand(part, 0), *divisor = term_operand(part, 1);
    Term *rest = term_subtract(whole, term_multiply(term_binary(TERM_DIVIDE, whole, divisor), divisor));
    Term *joined = term_normalized(term_replace(offset, part, rest));
    if (!CONTAINS(term_parts(joined), term_binary(TERM_DIVIDE, whole, divisor)) && !CONTAINS(term_parts(joined), part))
      return rejoined(joined);
  }
  return offset;
}

const Offset *access_offset(const Facts *facts, Access *access) {
  if (access->offset)
    return access->offset;
  Term *distance = access->reach.base ? term_subtract(access->address, access->reach.base) : access->address;
  distance = rejoined(distance);
  Terms wraps = {0};
  Offset offset = {.polynomial = polynomial_of(distance, &wraps)};
  offset.is_valid = test_of_wraps(facts, access, wraps);
  if (!offset.is_valid)
    offset = (Offset){polynomial_of(distance, NULL), term_constant(distance->table, 1)};
  return access->offset = arena_copy(&offset, sizeof offset);
}

Term *plain_address(const Facts *facts, Access *access) {
  return term_add(access->reach.base, polynomial_term(facts->scene->terms, access_offset(facts, access)->polynomial));
}

bool access_is_affine(const Facts *facts, Access *access) {
  if (!access->size || !access->reach.base || !term_is_affine(access->size))
    return false;
  FOR_EACH_REF(dimension, layout_of(facts, ACCESSES(access)).dimensions)
    if (!term_is_affine(dimension->subscripts.items[0]))
      return false;
  return true;
}
