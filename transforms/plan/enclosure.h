// transforms/plan/enclosure.h: a range around an access that no inspection can follow, such as a sort's, whose
// subscript depends on what the loop stores. The range is given by loads that an inspection can make: a row pointer, or
// the ends of a segment. It may hold bytes that the loop never touches.
#pragma once
#include "transforms/plan/sweeps.h"

typedef struct Enclosure {
  Accesses sources; // the loads, in order; each happens whenever the access does
  Vars values;      // that stand for them in the terms below
  Term *base;
  Bounds hull; // in bytes from the base
} Enclosure;

const Enclosure *enclosure_of(Draft *draft, Access *access); // NULL if there is none
// An excerpt that runs `use` once the values are known.
Excerpt *excerpt_enclosing(Draft *draft, const Enclosure *enclosure, Stmt *use);
