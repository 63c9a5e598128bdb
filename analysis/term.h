// analysis/term.h: symbolic values. Terms are interned, so two that are surely equal are the same pointer.
// Integers and addresses are exact numbers: where C would wrap, a TERM_WRAP says so.
#pragma once
#include "ir/stmt.h"

typedef __int128 Wide;
typedef struct Term Term;
typedef LIST(Term *) Terms;
typedef struct LoopFacts LoopFacts;

typedef enum TermKind {
  TERM_CONSTANT, // `value`
  TERM_VARIABLE, // what `var` holds when the marked loop starts
  TERM_OBJECT,   // the address of a table or of an iteration's own memory: `var`, the result of `stmt`, or a string
  TERM_COUNTER,  // how many iterations of `loop` came before this one
  TERM_INCOMING, // what `var` holds when an iteration of `loop` starts: `first`, and later `next`
  TERM_OUTGOING, // the operand as it was when `loop` ended
  TERM_LOAD,     // from the operand, after store number `value`
  TERM_UNKNOWN,  // computed somehow from the operands
  TERM_ADD,      // a pointer comes first
  TERM_MULTIPLY,
  TERM_DIVIDE, // towards zero
  TERM_REMAINDER,
  TERM_FLOOR_DIVIDE,
  TERM_MIN,
  TERM_MAX,
  TERM_COMPARE, // by `op`, of any two scalars; this and the next three are 0 or 1
  TERM_NOT,
  TERM_AND,
  TERM_OR,
  TERM_SELECT,
  TERM_WRAP,      // converted to the integer `type`
  TERM_OPERATION, // the node `shape`, applied to the operands
} TermKind;

typedef struct Range {
  Wide least, greatest;
} Range;

struct Term {
  TermKind kind;
  Op op;
  const Type *type; // NULL for an exact integer
  Terms operands;
  Wide value;
  Var *var;
  const Stmt *stmt;
  const Expr *shape;
  LoopFacts *loop;

  struct TermTable *table;
  int id;
  int depth;   // of the innermost loop in which it varies; 0 if the host can compute it, 1 for the marked loop
  Range range; // of an integer
  Term *first, *next;
  bool is_disguise; // an unknown that equals its operand, and only keeps terms from folding
  struct Load *load;
};

typedef struct TermTable {
  Terms all;
  Map buckets;
} TermTable;

Term *term_intern(TermTable *table, Term wanted); // `depth` is raised to that of the operands
Term *term_constant(TermTable *table, Wide value);
Term *term_variable(TermTable *table, Var *var);
Term *term_unknown(TermTable *table, const Type *type, int depth, Terms operands);
Term *term_add(Term *a, Term *b);
Term *term_subtract(Term *a, Term *b);
Term *term_multiply(Term *a, Term *b);
Term *term_plus(Term *a, Wide b);
Term *term_times(Term *a, Wide b);
Term *term_binary(TermKind kind, Term *a, Term *b); // TERM_ADD to TERM_MAX, TERM_AND or TERM_OR
Term *term_abs(Term *a);
Term *term_compare(Op op, Term *a, Term *b);
Term *term_truth(Term *a); // a != 0
Term *term_not(Term *truth);
Term *term_and(Term *a, Term *b);
Term *term_or(Term *a, Term *b);
Term *term_select(Term *truth, Term *if_true, Term *if_false);
Term *term_wrap(const Type *type, Term *a);
Term *term_unwrapped(Term *a, const Type *type); // equal to `a` modulo the range of `type`
Term *term_fits(Term *a, const Type *type);
Term *term_operation(const Expr *shape, TermTable *table, int depth, Terms operands);
Term *term_replace(Term *in, Term *old, Term *replacement); // in integer arithmetic only

Terms terms_of(int count, Term *const *items);
#define TERMS(...) terms_of(COUNT_OF(((Term *[]){__VA_ARGS__})), (Term *[]){__VA_ARGS__})

static inline Term *term_operand(const Term *term, int position) { return term->operands.items[position]; }
bool term_is(const Term *term, Wide value);
bool term_is_integer(const Term *term); // or an address
bool term_is_pointer(const Term *term);
bool term_is_predictable(Term *term); // integer arithmetic on counters and on what the host can compute
bool term_is_affine(Term *term);      // the same, multiplying and dividing by constants only
Terms term_parts(Term *term);         // itself and its operands, to any depth, each once
Terms term_conjuncts(Term *truth);
