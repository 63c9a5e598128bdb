// codegen/tune.h: what --tune adds to a main sweep on either back end; <prange/tune.h> is the other side.
// The sweep's own printers print it once more, into a string that run time compiles with -D.
#pragma once
#include "ir/plan.h"
#include "ir/print.h"

typedef struct Tunable {
  const char *name;  // of the prange_tunable
  const char *trial; // of the prange_trial, once it is declared
  Vars values;       // the inputs that may become constants
} Tunable;

// What code calls or computes, callees included.
typedef struct Reach {
  bool has_floats;
  bool has_users_symbols; // which code compiled apart could not find, or might find elsewhere
} Reach;

Tunable *tunable_new(const char *sweep_name, Vars inputs, Vars pointers); // the integers, and those pointers
void tunable_print_constants(Printer *printer, const Tunable *tunable);   // in a kernel
Stmt *tunable_constants(const Tunable *tunable);         // a block that sets each value to its prange_value_<k>
Reach tunable_reach(Printer *printer, const Stmt *code); // after `printer` has printed the prerequisites of `code`

// `freedoms` are the suffixes of PRANGE_TUNE_*.
void tunable_print(Text *out, const Tunable *tunable, const Unit *unit, const Plan *plan, Strings freedoms,
                   const Text *source);
// `versions` holds the members of each prange_version.
void tunable_print_trial(Printer *printer, Tunable *tunable, Strings versions);
const char *tunable_picks(const Tunable *tunable, int version); // a test
