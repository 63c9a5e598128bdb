// transforms/passes.h: the passes that driver/pipeline.c runs, in their order. Each has a file of its name.
#pragma once
#include "ir/unit.h"

void parallelize_loops(Unit *unit); // every loop has a status, and a parallel one has a plan
void fuse_loops(Unit *unit);        // neighbours that can share a sweep have a fused plan
void hoist_invariants(Unit *unit);  // what no iteration changes is computed on the host
void map_to_gpu(Unit *unit);        // a plan has kernels, or a warning that says why not
void map_to_cpu(Unit *unit);        // every sweep has its bodies for threads
void hoist_inspections(Unit *unit); // an inspection is not repeated while what it reads stays the same
void vectorize_sweeps(Unit *unit);  // sweeps that gain from vector lanes or tiles have bodies with them
void tile_time_loops(Unit *unit);   // sweeps that a serial loop repeats may wait, and run several steps together
void hold_teams(Unit *unit);        // loops that follow each other share a team of threads
