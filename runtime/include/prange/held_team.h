// prange/held_team.h: one team of threads for all the loops of a function, or of a serial loop.
// While a team is held, the calling thread may be inside an OpenMP region. So no code may run that prange cannot see.
#pragma once
#include <prange/openmp.h>

#pragma GCC visibility push(hidden)

// The user's file calls these, in pairs that may nest. The second suits the `cleanup` attribute.
int prange_hold_team(void);
void prange_release_team(void *unused);

// Runs the task for each of the team's workers. Returns 0, with no region open, if the caller should do so instead.
int prange_run_in_held_team(prange_team *team, prange_task *task, const void *call);
void prange_dismiss_team(void); // before any other region begins

#pragma GCC visibility pop
