// analysis/dependence.h: whether two accesses can touch the same byte.
// Both are taken to have the same base. A dependence may be spurious, but is never missed.
#pragma once
#include "analysis/subscripts.h"

typedef enum DependenceKind {
  DEPENDENCE_NONE,     // provided that `guard` holds
  DEPENDENCE_ON_DATA,  // the subscripts depend on data, so only an inspection can tell
  DEPENDENCE_POSSIBLE, // the subscripts meet, under conditions that may or may not hold
  DEPENDENCE_CERTAIN,  // every long run has a conflict
} DependenceKind;

typedef struct Dependence {
  DependenceKind kind;
  Access *first, *second;
  Term *guard;
  bool guards_only_strides; // the guard fails only for arrays whose rows overlap
  bool rows_overlap;        // that is why it is DEPENDENCE_POSSIBLE
  int shortest_row;         // of the layout that it was found in
} Dependence;

// Between different iterations of `loop`, within one iteration of the loops around it.
Dependence dependence_across(const Facts *facts, const LoopFacts *loop, Access *first, Access *second);
// Between any iterations of the marked loop, equal or not.
Dependence dependence_anywhere(const Facts *facts, Access *first, Access *second);
// The same for `loop`, within one iteration of the loops around it.
Dependence dependence_within(const Facts *facts, const LoopFacts *loop, Access *first, Access *second);
bool never_meet(const Facts *facts, Access *first, Access *second); // anywhere, and with no guard
// The host's test that all which one touches lies below all of the other.
Term *hulls_are_apart(const Facts *facts, Access *first, Access *second);

// Between different iterations of the marked loop, if the earlier is more than `lead` further on. Each access has a
// position, which tells how far on in its iteration it is.
Dependence dependence_ahead(const Facts *facts, Term *const positions[2], int lead, Access *first, Access *second);

// The host's test that nothing in `set` happens; NULL if something does whenever the loops around `accesses` are long.
Term *guard_against(const Facts *facts, Accesses accesses, __isl_take isl_set *set);

// Two iterations of the marked loop that collide.
typedef struct Witness {
  Wide iterations[2]; // of the first and second access, from 0
  Terms atoms;        // the sample's parameters, as constants in `values`
  Terms values;
  Term *offset; // of the byte from the base; strides stay symbolic
} Witness;

const Witness *dependence_witness(const Facts *facts, const Dependence *dependence); // NULL if none was found
