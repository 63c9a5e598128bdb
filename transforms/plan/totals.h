// transforms/plan/totals.h: the accumulations of carried variables: reductions, last values, argmin and scans.
#pragma once
#include "transforms/plan/draft.h"

bool total_is_scan(const Total *total);
bool total_is_rounded(const Total *total); // its value depends on how the iterations are shared out

bool add_prefix_sweeps(Draft *draft);
void forget_prefix_sweeps(Draft *draft);          // so that the scans can run again, over another range
void advance_scans(Draft *draft, Sweep *sweep);   // at the end of an iteration whose slices have used them
void use_states(const Total *total, Map *copies); // makes a copy of the loop work on the total's states
// Once `sweep` has that copy. The stamps of a scan matter only in its prefix sweep.
void add_total(const Draft *draft, const Total *total, Sweep *sweep);
void deliver_totals(Draft *draft); // in the epilogue

// ---- stamps.c

void add_stamps(const Total *total, Sweep *sweep, Var *index);
