// analysis/term_expr.h: terms that the host can compute, as expressions. They neither trap nor overflow.
#pragma once
#include "analysis/term.h"

// Large or repeated parts are computed once, by statements that are added to `code`.
typedef struct TermWriter {
  Stmt *code; // may be NULL, for one expression of any size
  Map named;
} TermWriter;

const Expr *term_expr(TermWriter *writer, Term *term); // an integer is long, or __int128 if it may need that
const Expr *term_expr_as(TermWriter *writer, const Type *type, Term *term);
const Expr *term_expr_clamped(TermWriter *writer, Term *term); // long
const char *term_text(Term *term);                             // for people
