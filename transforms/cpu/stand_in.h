// transforms/cpu/stand_in.h: spares a histogram the inspection that finds its range.
// A main sweep that writes only its copies of arrays changes nothing that the user can see until they are merged. So it
// can run before the guards that need its range, and find that range as it goes.
#pragma once
#include "ir/cpu.h"

// The inspection in whose place the main sweep can run; NULL if there is none. It may move a host step before that.
Sweep *find_needless_inspection(const Unit *unit, Plan *plan);
