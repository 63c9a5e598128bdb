// runtime/tune/stints.h: tuning the sweeps of a time loop, which wait in a queue and so have no time of their own.
// A variant is timed over a stint of several steps. One loop of the steps is searched at a time, while the others keep
// their best variant. The first of them also chooses the tiles that all share.
#pragma once
#include "runtime/tune/target.h"

#pragma GCC visibility push(hidden)

void prange_stint_choose(const Call *call); // in place of prange_tuner_choose
void prange_stint_add(double seconds);      // of a sweep that did not wait

#pragma GCC visibility pop
