// analysis/trips.h: which variables of a loop step evenly, and how many iterations its test allows.
#pragma once
#include "analysis/facts.h"

// One iteration, run with nothing known of the variables that the loop changes.
typedef struct Probe {
  LoopFacts *loop;
  Term *test;
  Terms unstable; // loads of memory that the loop may write
} Probe;

// Fills in the counter, trips, assumptions and steps of `loop`. Returns its carried variables' values at the test.
Terms count_trips(TermTable *terms, const Probe *probe, LoopFacts *loop);
Term *iterations_so_far(const LoopFacts *loop); // the counter, or what its cursors say of that
