// prange/cuda/contract.h: sums over a rectangle of results, as in a matrix product or a convolution.
#pragma once
#include "direct_tile.h"
#include "staged_tile.h"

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
template <class T, int variant, bool left_along_depth, bool right_along_depth, class... Functions>
PRANGE_DEVICE void contract(long rows, long columns, unsigned depth, Functions... functions) {
  using Tile = Tiling<T, variant>;
  if constexpr (Tile::is_direct)
    contract_directly<T, Tile>(rows, columns, depth, functions...);
  else
    contract_staged<T, Tile, left_along_depth, right_along_depth>(rows, columns, depth, functions...);
}

} // namespace prange
