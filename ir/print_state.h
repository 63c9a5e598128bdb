// ir/print_state.h: what the parts of the printer share.
#pragma once
#include "ir/print.h"

// Names in one C name space.
typedef struct NameSpace {
  Strings taken;
  Map of; // from what is named
} NameSpace;

typedef struct PrintState {
  NameSpace locals, globals;
  Map labels;
  int label_count;
  const Stmt *innermost_loop, *continued_body; // what `break` and `continue` would leave

  // Prerequisites, in order of discovery.
  Types records;
  Vars tables;
  Functions functions;
} PrintState;

const Dialect *printer_dialect(const Printer *printer); // never NULL
void print_release_name(Printer *printer, const Var *var);
const char *print_initializer(Printer *printer, const Expr *value);
const char *print_arguments(Printer *printer, Exprs arguments);
const char *print_assignment(Printer *printer, const Expr *target, const Expr *value);
