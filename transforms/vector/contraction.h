// transforms/vector/contraction.h: recognises a nest that computes many sums, or other folds, from shared operands:
// a matrix product, a convolution, a table of distances.
// Its independent loops are *dimensions*. Some operands change along one dimension, the lanes, and stay the same along
// another, the rows; so a vector of them, once loaded, serves several rows.
#pragma once
#include "transforms/cpu/version.h"

typedef struct Dimension {
  Var *position;     // long, from 0
  const Expr *trips; // host expression
  const char *name;
  const Expr *counter; // the loop's own, in terms of the position; NULL for the sweep's
} Dimension;

// A load that the rows share.
typedef struct Operand {
  const Expr *place; // in terms of positions, the counters of `loops` and host variables
  Stmts loops;       // those around it in the point, the outermost first
} Operand;

// Where the sweep itself runs over the terms of the sums, the point takes a block of its iterations.
typedef struct SummedBlock {
  Var *begin, *end; // long
} SummedBlock;

enum { SUMMED_BLOCK_STEPS = 128 };

typedef struct Contraction {
  LIST(Dimension) dimensions;
  int lanes, rows; // which dimensions
  Stmt *point;     // all the work for one position in each dimension
  Exprs lossless;  // see LaneBody
  LIST(Operand) operands;
  const struct Triangle *triangle; // NULL if each dimension has the same trips throughout
  const SummedBlock *block;        // NULL if the sweep is a dimension
  Stmt *aside;                     // stores that each iteration of the sweep makes beside the nest; may be NULL
  bool is_interchanged;
} Contraction;

// NULL if the sweep is none.
const Contraction *find_contraction(const Site *site);
