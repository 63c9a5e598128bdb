// runtime/tune/problem.h: sorts a sweep's calls into problems, each of which is tuned by itself.
// Calls of one problem agree in their small values, in the magnitude of their work and in what can run them. A value
// that keeps changing stops counting, so a sweep has few problems however it is called.
#pragma once
#include "runtime/tune/target.h"
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef struct Traits {
  uint32_t fixed; // a bit for each value that is a constant of the problem
  int magnitude, place;
  uint32_t applying;              // a bit for each version
  int values[PRANGE_MOST_VALUES]; // 0 where not fixed
} Traits;

typedef struct prange_problem {
  struct prange_problem *next;
  const prange_tunable *tunable;
  Traits traits;
  Digest origin; // of the source, the compiler and the hardware
  Digest key;    // of its entry in the cache

  Search search;
  bool is_unsaved;
  Line summary; // for that entry
  long calls;
  double seconds; // until it is hot
  long ticket;    // of the search's next sample

  // What runs when no duel does. After `is_settled`, any thread may read these, and nothing changes.
  Choice choice;
  void *code;
  bool is_settled;
} Problem;

Problem *prange_problem_find(const Call *call); // needs no lock; NULL if there is none yet
// The caller lets only one thread at a time into the rest.
Problem *prange_problem_add(const Call *call); // with what the cache knows; NULL if there are too many
void prange_problem_save(Problem *problem);
void prange_problems_save(void);

#pragma GCC visibility pop
