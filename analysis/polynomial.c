#include "analysis/polynomial.h"

#include "analysis/facts.h"

// Beyond these a term is not expanded, which keeps hash functions from blowing up.
enum { MOST_MONOMIALS = 48, MOST_DEGREE = 6, MOST_EXPANSIONS = 2000, LARGEST_COEFFICIENT_BITS = 48 };

static int compare_factors(Terms a, Terms b) {
  if (a.count != b.count)
    return b.count - a.count;
  for (int i = 0; i < a.count; i++)
    if (a.items[i] != b.items[i])
      return a.items[i]->id - b.items[i]->id;
  return 0;
}

Polynomial polynomial_single(Wide coefficient, Terms factors) {
  return coefficient ? (Polynomial){MAKE(Monomial, coefficient, factors), 1, 1} : (Polynomial){0};
}

Polynomial polynomial_add(Polynomial a, Wide times, Polynomial b) {
  Polynomial sum = {NEW_ARRAY(Monomial, a.count + b.count), 0, a.count + b.count};
  for (int i = 0, j = 0; i < a.count || j < b.count;) {
    int order = i == a.count ? 1 : j == b.count ? -1 : compare_factors(a.items[i].factors, b.items[j].factors);
    Monomial next = {0, order <= 0 ? a.items[i].factors : b.items[j].factors};
    if (order <= 0)
      next.coefficient += a.items[i++].coefficient;
    if (order >= 0)
      next.coefficient += times * b.items[j++].coefficient;
    if (next.coefficient)
      PUSH(sum, next);
  }
  return sum;
}

static Terms merge_factors(Terms a, Terms b) {
  Terms merged = {0};
  for (int i = 0, j = 0; i < a.count || j < b.count;)
    PUSH(merged, j == b.count || (i < a.count && a.items[i]->id < b.items[j]->id) ? a.items[i++] : b.items[j++]);
  return merged;
}

Polynomial polynomial_multiply(Polynomial a, Polynomial b) {
  Polynomial product = {0};
  FOR_EACH_REF(left, a)
    FOR_EACH_REF(right, b)
      product = polynomial_add(product, left->coefficient,
                               polynomial_single(right->coefficient, merge_factors(left->factors, right->factors)));
  return product;
}

bool polynomial_equal(Polynomial a, Polynomial b) { return polynomial_add(a, -1, b).count == 0; }

int polynomial_degree(Polynomial polynomial) { return polynomial.count ? polynomial.items[0].factors.count : 0; }

static Polynomial monomial_quotient(const Monomial *dividend, const Monomial *divisor) {
  Terms rest = {0};
  int matched = 0;
  FOR_EACH(factor, dividend->factors)
    if (matched < divisor->factors.count && factor == divisor->factors.items[matched])
      matched++;
    else
      PUSH(rest, factor);
  bool divides = matched == divisor->factors.count && dividend->coefficient % divisor->coefficient == 0;
  return polynomial_single(divides ? dividend->coefficient / divisor->coefficient : 0, rest);
}

static bool has_small_coefficients(Polynomial polynomial) {
  FOR_EACH_REF(monomial, polynomial)
    if (monomial->coefficient >> LARGEST_COEFFICIENT_BITS != 0 &&
        monomial->coefficient >> LARGEST_COEFFICIENT_BITS != -1)
      return false;
  return true;
}

Polynomial polynomial_divide(Polynomial dividend, Polynomial divisor, Polynomial *remainder) {
  Polynomial quotient = {0};
  for (int i = 0; i < dividend.count && has_small_coefficients(dividend) && has_small_coefficients(divisor);) {
    Polynomial part = monomial_quotient(&dividend.items[i], &divisor.items[0]);
    quotient = polynomial_add(quotient, 1, part);
    dividend = polynomial_add(dividend, -1, polynomial_multiply(part, divisor));
    i += part.count == 0;
  }
  *remainder = dividend;
  return quotient;
}

typedef struct Expansion {
  Terms *assumed;
  int budget;
} Expansion;

// A wrap that scrambles on purpose has large coefficients, or is narrow.
static bool is_unlikely_to_wrap(const Term *wrap, Polynomial inner) {
  Wide limit = (Wide)1 << (wrap->type->size >= 8 ? 40 : 24);
  FOR_EACH_REF(monomial, inner) {
    if (monomial->coefficient >= limit || monomial->coefficient <= -limit)
      return false;
    FOR_EACH(factor, monomial->factors)
      if (factor->depth > 0 && (factor->kind < TERM_ADD || factor->kind == TERM_OPERATION) &&
          factor->kind != TERM_COUNTER && !(wrap->type->size == 8 && term_is_from_inner_loop(factor)))
        return false;
  }
  return wrap->type->size >= 4;
}

static Polynomial expand(Term *term, Expansion *expansion) {
  if (term->kind == TERM_CONSTANT)
    return polynomial_single(term->value, (Terms){0});
  bool may_unwrap = term->kind == TERM_WRAP && term->depth > 0 && expansion->assumed;
  if ((term->kind != TERM_ADD && term->kind != TERM_MULTIPLY && !may_unwrap) || expansion->budget-- <= 0)
    return polynomial_single(1, TERMS(term));
  int assumptions = expansion->assumed ? expansion->assumed->count : 0;
  Polynomial a = expand(term_operand(term, 0), expansion);
  if (may_unwrap && is_unlikely_to_wrap(term, a)) {
    PUSH_UNIQUE(*expansion->assumed, term);
    return a;
  }
  Polynomial b = may_unwrap ? a : expand(term_operand(term, 1), expansion);
  if (term->kind == TERM_ADD && a.count + b.count <= MOST_MONOMIALS)
    return polynomial_add(a, 1, b);
  if (term->kind == TERM_MULTIPLY && a.count * b.count <= MOST_MONOMIALS && has_small_coefficients(a) &&
      has_small_coefficients(b) && polynomial_degree(a) + polynomial_degree(b) <= MOST_DEGREE)
    return polynomial_multiply(a, b);
  if (expansion->assumed)
    expansion->assumed->count = assumptions;
  return polynomial_single(1, TERMS(term));
}

Polynomial polynomial_of(Term *term, Terms *assumed) { return expand(term, &(Expansion){assumed, MOST_EXPANSIONS}); }

Term *polynomial_term(TermTable *table, Polynomial polynomial) {
  Term *sum = term_constant(table, 0);
  FOR_EACH_REF(monomial, polynomial) {
    Term *product = term_constant(table, 1);
    FOR_EACH(factor, monomial->factors)
      product = term_multiply(product, factor);
    sum = term_add(sum, term_times(product, monomial->coefficient));
  }
  return sum;
}

Term *term_normalized(Term *term) { return polynomial_term(term->table, polynomial_of(term, NULL)); }

Term *term_difference(Term *a, Term *b) {
  Term *result = term_normalized(term_subtract(a, b));
  if (!term_is_pointer(result) || result->kind != TERM_ADD)
    return result;
  return term_intern(a->table, (Term){.kind = TERM_ADD, .operands = result->operands});
}
