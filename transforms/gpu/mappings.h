// transforms/gpu/mappings.h: the ways to lay a sweep's iterations over threads. Each has a file of its name.
#pragma once
#include "transforms/gpu/nest.h"

// A perfect nest of independent loops becomes the grid. Returns the innermost level of that nest.
typedef struct GridPlan {
  Levels axes; // from AXIS_X on
  const Level *innermost;
} GridPlan;
GridPlan choose_grid(const Nest *nest);
void map_grid(Nest *nest, GridPlan grid);

// In place of map_grid, if the rows have something to share. Adds to the kernel's condition.
bool map_strips(Nest *nest, GridPlan grid);

// Several threads run each point of the grid, if its inner loops can all be shared out.
void map_teams(Nest *nest, GridPlan grid);
bool can_be_shared(const Nest *nest, const Level *level);

// The first kernel of a sweep whose iterations are one reduction each, cut into `slices`; false if it is no such sweep.
bool map_slices(Nest *nest, Var *slices);
Stmt *merging_slices(const Nest *nest, Var *slices); // the second kernel's iteration, from another copy of the nest

// Both leave the nest in need of a new survey, unless they return false or NULL. The second adds to the condition.
bool jam_inner_loops(Nest *nest);
const Sweep *jammed_sweep(Nest *nest);

// Blocks that together do one iteration, each with its own inner nest where possible; none if it must stay whole.
Stmts split_into_parts(const Sweep *sweep);

// A sum of products becomes tiles. Returns false, and leaves the nest unusable, if the sweep is not one.
bool map_contraction(Nest *nest);

// For kernels with one thread to each iteration of `level`.
void merge_irregular_loops(Nest *nest, const Level *level);
// For kernels with one thread to each iteration of the sweep, whose arrays are distinct. Adds to the condition.
void stage_rows(Nest *nest);

// Before the pointers are analysed: small arrays with irregular subscripts become scratch buffers.
void promote_local_arrays(Stmt *body);
// Gives each allocation a pad.
void map_scratch(Nest *nest);
void zero_scratch(Stmt *body); // writes out the clearing that calloc implies

enum { WARP_SIZE = 32 };

Pad *pad_new(Kernel *kernel, const char *name, const Expr *bytes);
void join_pads(Nest *nest);   // adds to the kernel's condition
void settle_pads(Nest *nest); // once all are known
