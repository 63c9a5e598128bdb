// transforms/vector/triangle.h: lets a contraction over half a square, as in `for (j = 0; j <= i; j++)`, be tiled.
// The loops first run over the whole square. Once the nest is a contraction, points outside the triangle are masked.
#pragma once
#include "transforms/vector/contraction.h"

typedef struct Triangle {
  const Expr *first,
      *upper; // of the counter in one row, in terms of the row's position; one of them is the same for all
  const Expr *start, *columns; // host expressions (long): the widest row
} Triangle;

// Rewrites `body`, a copy of the sweep's, and leaves the empty rows out of the nest. NULL if no loop has such bounds.
const Triangle *square_triangle(const Site *site, Contraction *nest, Stmt *body);
int triangle_dimension(const Contraction *nest);         // -1 unless the loops have become one dimension
bool mask_triangle(const Site *site, Contraction *nest); // false if that would not be safe

// Whether the triangle has a point in the tile. The ends are exclusive.
const Expr *triangle_meets(const Contraction *nest, const Expr *first_row, const Expr *row_end,
                           const Expr *first_column, const Expr *column_end);
