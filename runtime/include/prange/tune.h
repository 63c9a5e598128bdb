// prange/tune.h: what generated code tells the tuner under --tune, and what it gets back. See docs/tuning.md.
// The tuner only picks how a call runs and times it. It never runs anything twice, so effects happen exactly once.
#pragma once
#include "runtime.h"

#pragma GCC visibility push(hidden)

enum { PRANGE_MOST_VALUES = 32, PRANGE_MOST_KNOBS = 12 };

// What neither the user's clauses nor --fp have fixed.
enum {
  PRANGE_TUNE_CODE = 1,     // `source` may be compiled again
  PRANGE_TUNE_VERSION = 2,  // any version that applies may run
  PRANGE_TUNE_SCHEDULE = 4, // which thread takes which iterations
  PRANGE_TUNE_THREADS = 8,  // how many there are, or on a GPU the block's shape
  PRANGE_TUNE_STEPS = 16,   // it belongs to a time loop: how the steps are tiled together
};

// A loop's main sweep.
typedef struct prange_tunable {
  prange_site *site;
  int freedoms;
  // All its versions. PRANGE_VERSION selects one, and prange_value_<k>(name) stands for the k-th value.
  const char *source;
  int signed_overflow_wraps;
  const char *const *value_names;
  int value_count;
  struct prange_history *history; // the library's
} prange_tunable;

typedef struct prange_version {
  const char *name;
  int applies; // the untuned program runs the first that does
} prange_version;

#ifdef PRANGE_HAS_VECTORS
#define PRANGE_WITH_VECTORS(test) (test)
#else
#define PRANGE_WITH_VECTORS(test) 0
#endif

// One call.
typedef struct prange_trial {
  prange_tunable *tunable;
  const long *values;
  const prange_version *versions;
  int version_count;

  // The answer.
  int version;
  void *code; // runs in place of the built-in version, unless it is null

  // The rest belongs to the library.
  unsigned char options[PRANGE_MOST_KNOBS];
  struct prange_problem *timed; // null if nobody wants to know how long the call takes
  long ticket;
  int place; // what else tells problems apart: the threads, or the device and its untuned choice
  int style;
  int is_first_step, is_bystander; // in a time loop; another loop is being timed
  double work;                     // 0 if the call is too small to tune
  double started;
} prange_trial;

// Fills in the answer, and adjusts the team. A call that gives up need not end its trial.
struct prange_team;
void prange_tune_team(prange_trial *trial, struct prange_team *team, int style);
int prange_tune_style(const prange_trial *trial); // for prange_team_cut
int prange_tune_keeps_style(const prange_trial *trial);
void prange_tune_team_end(prange_trial *trial); // not for a sweep that waits in the queue

#pragma GCC visibility pop
