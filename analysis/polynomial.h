// analysis/polynomial.h: integer terms multiplied out. Whatever is not a sum or product is a factor.
#pragma once
#include "analysis/term.h"

typedef struct Monomial {
  Wide coefficient; // never 0
  Terms factors;    // sorted by id
} Monomial;

// Highest degree first. A zeroed one is 0.
typedef LIST(Monomial) Polynomial;

// Wraps that vary are taken to change nothing if `assumed` is not NULL, and are added to it.
Polynomial polynomial_of(Term *term, Terms *assumed);
Term *polynomial_term(TermTable *table, Polynomial polynomial);
Term *term_normalized(Term *term);
Term *term_difference(Term *a, Term *b); // normalized, and a plain number even of two pointers

Polynomial polynomial_single(Wide coefficient, Terms factors);
Polynomial polynomial_add(Polynomial a, Wide times, Polynomial b); // a + times * b
Polynomial polynomial_multiply(Polynomial a, Polynomial b);
Polynomial polynomial_divide(Polynomial dividend, Polynomial divisor, Polynomial *remainder);
bool polynomial_equal(Polynomial a, Polynomial b);
int polynomial_degree(Polynomial polynomial);
