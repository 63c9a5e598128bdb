// prange/cuda/direct_tile.h: a contraction with few columns, where a value of the left factor is used too seldom to
// repay a stay in shared memory. A thread has all columns of the tile, and reads its own rows through the cache.
#pragma once
#include "loops.h"

namespace prange {

template <class T, int tile_rows, int tile_columns, int thread_rows> struct DirectTile {
  static constexpr TileKind kind = TileKind::direct;
  static constexpr int rows = tile_rows, columns = tile_columns, own_rows = thread_rows;
  static constexpr int threads = rows / own_rows, panel_depth = 256;
  static constexpr int resident_blocks = own_rows * columns * sizeof(T) > 256 ? 2 : 3;
  struct Panel {
    alignas(16) T right[panel_depth][columns];
    long left_offsets[panel_depth];
    bool is_scattered; // the left factor's steps do not all come in aligned runs of 16 bytes
  };
  static constexpr prange_tiling described = {rows, columns, threads, sizeof(Panel)};
};

template <class Tile, class Element, class LeftAt, class RightAt>
PRANGE_DEVICE void stage_panel(typename Tile::Panel &panel, unsigned first_step, int count, long first_column,
                               long columns, LeftAt left_at, RightAt right_at) {
  auto offset = [&](int k) { return (const char *)left_at(0, first_step + k) - (const char *)left_at(0, 0); };
  if (threadIdx.x == 0)
    panel.is_scattered = false;
  __syncthreads();
  for (int k = threadIdx.x; k < count; k += Tile::threads) {
    long own = panel.left_offsets[k] = offset(k);
    if (k % (16 / sizeof(Element)) ? own != offset(k - 1) + (long)sizeof(Element) : own % 16 != 0)
      panel.is_scattered = true;
    PRANGE_UNROLL
    for (int j = 0; j < Tile::columns; j++)
      panel.right[k][j] = *right_at(least(first_column + j, columns - 1), first_step + k);
  }
  __syncthreads();
}

// Takes `run` steps at a time, from `k` on while they last. Returns the next step.
template <class Tile, class Element, int run, class T, class Term>
PRANGE_DEVICE int add_runs(T (&sums)[Tile::own_rows][Tile::columns], const char *const (&lines)[Tile::own_rows],
                           const typename Tile::Panel &panel, int k, int count, Term term) {
  using Run = prange::Run<Element, run>;
#ifdef PRANGE_TILE_UNROLL // the tuner's
  constexpr int runs_at_once = run > 1 ? PRANGE_TILE_UNROLL : 1;
#pragma unroll runs_at_once
#endif
  for (; k + run <= count; k += run) {
    Run left[Tile::own_rows];
    PRANGE_UNROLL
    for (int i = 0; i < Tile::own_rows; i++)
      left[i] = *reinterpret_cast<const Run *>(lines[i] + panel.left_offsets[k]);
    PRANGE_UNROLL
    for (int step = 0; step < run; step++) {
      PRANGE_UNROLL
      for (int j = 0; j < Tile::columns; j++) {
        PRANGE_UNROLL
        for (int i = 0; i < Tile::own_rows; i++)
          sums[i][j] += term((T)left[i].at[step], panel.right[k + step][j]);
      }
    }
  }
  return k;
}

template <class T, class Tile, class LeftAt, class RightAt, class Term, class Finish>
PRANGE_DEVICE void contract_directly(long rows, long columns, unsigned depth, LeftAt left_at, RightAt right_at,
                                     Term term, Finish finish) {
  using Element = decltype(element_of(left_at(0, 0)));
  auto &panel = *reinterpret_cast<typename Tile::Panel *>(shared_memory());
  unsigned tiles_across = (columns + Tile::columns - 1) / Tile::columns;
  long top = (long)(blockIdx.x / tiles_across) * Tile::rows + threadIdx.x;
  long first = (long)(blockIdx.x % tiles_across) * Tile::columns;

  const char *lines[Tile::own_rows];
  bool is_aligned = true;
  PRANGE_UNROLL
  for (int i = 0; i < Tile::own_rows; i++) {
    lines[i] = (const char *)left_at(least(top + i * Tile::threads, rows - 1), 0);
    is_aligned &= (unsigned long)lines[i] % 16 == 0;
  }

  T sums[Tile::own_rows][Tile::columns] = {};
  for (unsigned done = 0; done < depth; done += Tile::panel_depth) {
    int count = least<unsigned>(depth - done, Tile::panel_depth), k = 0;
    stage_panel<Tile, Element>(panel, done, count, first, columns, left_at, right_at);
    if (is_aligned && !panel.is_scattered)
      k = add_runs<Tile, Element, 16 / sizeof(Element)>(sums, lines, panel, k, count, term);
    add_runs<Tile, Element, 1>(sums, lines, panel, k, count, term);
    __syncthreads();
  }

  PRANGE_UNROLL
  for (int i = 0; i < Tile::own_rows; i++) {
    if (top + i * Tile::threads >= rows)
      break;
    PRANGE_UNROLL
    for (int j = 0; j < Tile::columns; j++)
      if (columns % Tile::columns == 0 || first + j < columns) // with no test left, the stores can merge
        finish(top + i * Tile::threads, first + j, sums[i][j]);
  }
}

} // namespace prange
