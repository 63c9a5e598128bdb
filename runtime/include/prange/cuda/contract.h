// prange/cuda/contract.h: sums over a rectangle of results, as in a matrix product or a convolution.
#pragma once
#include "direct_tile.h"
#include "staged_tile.h"
#include "window_tile.h"

namespace prange {

// The tiles among which the run-time library chooses. Only convolutions are compiled for 3 and 4, and a single
// filter for 5 alone.
template <class T, int variant> struct Tiling;
template <class T> struct Tiling<T, 0> : StagedTile<T, 128, 512 / sizeof(T), 8, 32 / sizeof(T)> {};
template <class T> struct Tiling<T, 1> : StagedTile<T, 1024 / sizeof(T), 32, 8, 32 / sizeof(T)> {};
template <class T> struct Tiling<T, 2> : StagedTile<T, 64, 64, 4, 4> {};
template <class T> struct Tiling<T, 3> : DirectTile<T, 2048 / sizeof(T), 16, 16 / sizeof(T)> {};
template <class T> struct Tiling<T, 4> : DirectTile<T, 4096 / sizeof(T), 4, 32 / sizeof(T)> {};
template <class T> struct Tiling<T, 5> : DirectTile<T, 1024, 1, 8> {};

// Calls `finish(row, column, sum)` with the sum over all steps of term(*left_at(row, step), *right_at(column, step)).
// The grid has one block for each tile along its first axis, and no count is 0.
template <class T, int variant, bool left_along_depth, bool right_along_depth, class Rows, class Columns, class Steps,
          class LeftAt, class RightAt, class Term, class Finish>
PRANGE_DEVICE void contract(Rows rows, Columns columns, Steps steps, LeftAt left_at, RightAt right_at, Term term,
                            Finish finish) {
  using Tile = Tiling<T, variant>;
  if constexpr (Tile::kind == TileKind::staged)
    contract_staged<T, Tile, left_along_depth, right_along_depth>(rows.total(), columns.total(), steps.total(), left_at,
                                                                  right_at, term, finish);
  else if constexpr (Tile::kind == TileKind::direct)
    contract_directly<T, Tile>(rows.total(), columns.total(), steps.total(), left_at, right_at, term, finish);
  else if constexpr (Tile::is_image_left)
    contract_windows<Tile>(rows, columns.total(), steps, left_at, right_at, term, finish);
  else
    contract_windows<Tile>(
        columns, rows.total(), steps, right_at, left_at, [&](T right, T left) { return term(left, right); },
        [&](unsigned column, unsigned row, T sum) { finish(row, column, sum); });
}

} // namespace prange
