// analysis/taint.h: which terms depend on what one variable held when the iteration started.
// It follows inner loops and memory. A load is taken to see every store that may reach it, so no dependence is missed.
#pragma once
#include "analysis/facts.h"

typedef struct Taint {
  const Facts *facts;
  const LoopFacts *loop;
  Term *source;
  const Context *phase; // the iterations in question, if not all
  Map known;
} Taint;

bool is_tainted(Taint *taint, Term *term);
bool context_is_tainted(Taint *taint, const Context *context);
bool inner_loop_is_clean(Taint *taint, const LoopFacts *inner); // it lies inside, and its trips are not tainted
Term *term_in_phase(const Taint *taint, Term *term);            // takes the arm of each choice that the phase decides
