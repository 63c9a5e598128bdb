// ir/print.h: the IR as GNU C, which is also how it is dumped. A Dialect adapts it to CUDA or to vectors.
// The printer gives every variable, record and function a name that is unique and not reserved, and gathers the
// records, constant tables and functions that the printed code needs.
#pragma once
#include "ir/text.h"
#include "ir/unit.h"

typedef struct Printer Printer;

// Every hook is optional, and declines by returning NULL or false.
typedef struct Dialect {
  const char *(*type)(Printer *printer, const Type *type); // a name that a declarator can follow
  const char *(*expr)(Printer *printer, const Expr *expr); // text that binds like a postfix expression
  bool (*stmt)(Printer *printer, const Stmt *stmt);
  bool (*is_reserved)(const char *name);
  const char *function_prefix; // default "static inline"
  const char *table_prefix;    // default "static const"
  bool is_cxx;
  bool is_for_people; // names need not be identifiers
} Dialect;

struct Printer {
  Text *out;
  const Dialect *dialect; // may be NULL
  void *context;          // the dialect's
  bool locates;           // emits `#line`
  struct PrintState *state;
};

Printer *printer_new(Text *out, const Dialect *dialect, void *context);

// Starts a C function: the names of all variables are free again.
void print_reset_names(Printer *printer);
const char *print_name(Printer *printer, const Var *var);
const char *print_fresh_name(Printer *printer, const char *wish); // for a variable that has no Var
const char *print_field_name(Printer *printer, const Field *field);
const char *print_function_name(Printer *printer, Function *function);

const char *print_type(Printer *printer, const Type *type);
const char *print_declarator(Printer *printer, const Type *type, const char *name);
const char *print_variable(Printer *printer, const Var *var); // its declaration, without `;`
const char *print_expr(Printer *printer, const Expr *expr);
const char *print_operand(Printer *printer, const Expr *expr); // in parentheses unless it binds tightly
void print_stmt(Printer *printer, const Stmt *stmt);
void print_statements(Printer *printer, const Stmt *block); // without braces, where the block allows it

// Defines the records, tables and functions that everything printed so far needs. Put `out` before that text.
void print_prerequisites(Printer *printer, Text *out);

const char *dump_expr(const Expr *expr);
