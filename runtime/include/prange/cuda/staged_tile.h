// prange/cuda/staged_tile.h: a contraction whose block keeps a tile of the results in registers. It brings slices of
// both factors through shared memory, fetching the next slices while it multiplies these.
#pragma once
#include "loops.h"

namespace prange {

constexpr int slice_depth = 16;

// A thread has `own_rows` by `own_columns` results, in runs that it loads as 16 bytes.
template <class T, int tile_rows, int tile_columns, int thread_rows, int thread_columns> struct StagedTile {
  static constexpr TileKind kind = TileKind::staged;
  static constexpr int rows = tile_rows, columns = tile_columns, own_rows = thread_rows, own_columns = thread_columns;
  static constexpr int run = 16 / sizeof(T), threads = rows / own_rows * (columns / own_columns);
  static constexpr int resident_blocks = (own_rows * own_columns * sizeof(T) > 256 ? 256 : 512) / threads;
  static constexpr int shared_bytes = 2 * slice_depth * (rows + columns + 2 * run) * sizeof(T) + (rows + columns) * 8;
  static constexpr prange_tiling described = {rows, columns, threads, shared_bytes};
};

// Starts a copy to shared memory, which finish_copies awaits.
template <class T, class From> PRANGE_DEVICE void start_copy(T *to, const From *from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (is_same<T, From>) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from),
                 "n"(sizeof(T)));
    return;
  }
#endif
  *to = (T)*from;
}

static PRANGE_DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// One factor, `width` lines of it. `address(line, step)` is a sum of a term for the line and a term for the step.
// Neighbouring threads fetch neighbouring steps if `along_depth`, and otherwise neighbouring lines.
template <class T, int width, int threads, bool along_depth, class Address> struct Factor {
  static constexpr int run = 16 / sizeof(T), pitch = width + run;
  using Run = prange::Run<T, run>;
  struct Storage {
    alignas(16) T slices[2][slice_depth][pitch];
    const char *lines[width];
  };

  Storage &storage;
  Address address;
  const char *own_line = nullptr; // the first that the thread fetches, if the others follow it evenly
  long spacing = 0;

  // A tile that would cross the edge moves back, so that it can be fetched like the others. Returns its first line.
  // If it is wider than all lines, the last repeats.
  PRANGE_DEVICE long aim(long first, long count) const {
    first = count >= width ? least(first, count - width) : first;
    for (int line = threadIdx.x; line < width; line += threads)
      storage.lines[line] = (const char *)address(least(first + line, count - 1), 0);
    return first;
  }

  using Element = decltype(address(0, 0));
  static constexpr bool fetches_runs = !along_depth && is_same<Element, T *> && threads * run <= slice_depth * width;
  // How many threads fetch the same step, and how the lines of each follow each other.
  static constexpr int across = fetches_runs      ? width / run
                                : along_depth     ? threads / slice_depth
                                : width < threads ? width
                                                  : threads;
  static constexpr int down = threads / across, own_lines = width / across, gap = fetches_runs ? 1 : across;

  static PRANGE_DEVICE int first_line() {
    return along_depth ? threadIdx.x / down : threadIdx.x % across * (fetches_runs ? run : 1);
  }
  static PRANGE_DEVICE int first_step() { return along_depth ? threadIdx.x % down : threadIdx.x / across; }

  // Once all have aimed.
  PRANGE_DEVICE void find_own_lines() {
    const char *const *lines = &storage.lines[first_line()];
    own_line = lines[0];
    spacing = fetches_runs || own_lines == 1 ? sizeof(T) : lines[gap] - lines[0];
    for (int i = 1; i < own_lines; i++)
      own_line = lines[i * gap] == lines[0] + i * spacing ? own_line : nullptr;
  }

  // Steps past the depth repeat the last too, and are not added.
  PRANGE_DEVICE void fetch(int side, unsigned slice_start, unsigned depth) const {
    PRANGE_UNROLL
    for (int step = 0; step < slice_depth; step += down) {
      long offset =
          (const char *)address(0, least(slice_start + first_step() + step, depth - 1)) - (const char *)address(0, 0);
      T *to = &storage.slices[side][first_step() + step][first_line()];
      if (fetches_runs && own_line && (unsigned long)(own_line + offset) % sizeof(Run) == 0) {
        start_copy((Run *)to, (const Run *)(own_line + offset));
      } else if (!fetches_runs && own_line) {
        PRANGE_UNROLL
        for (int i = 0; i < own_lines; i++)
          start_copy(to + i * gap, (Element)(own_line + offset + i * spacing));
      } else {
        PRANGE_UNROLL
        for (int i = 0; i < own_lines; i++)
          start_copy(to + i * gap, (Element)(storage.lines[first_line() + i * gap] + offset));
      }
    }
  }

  // A thread's runs are spread over the width, so that a warp reads without bank conflicts.
  template <int own> static PRANGE_DEVICE int line_of(int thread, int i) {
    return i / run * (width / own * run) + thread * run + i % run;
  }

  template <int own> PRANGE_DEVICE void load(T (&values)[own], int side, int step, int thread) const {
    PRANGE_UNROLL
    for (int i = 0; i < own; i += run) {
      Run loaded = *reinterpret_cast<const Run *>(&storage.slices[side][step][line_of<own>(thread, i)]);
      PRANGE_UNROLL
      for (int k = 0; k < run; k++)
        values[i + k] = loaded.at[k];
    }
  }

  template <int own> static PRANGE_DEVICE void store(T *lines, const T (&values)[own], int thread) {
    PRANGE_UNROLL
    for (int i = 0; i < own; i += run) {
      Run stored;
      PRANGE_UNROLL
      for (int k = 0; k < run; k++)
        stored.at[k] = values[i + k];
      *reinterpret_cast<Run *>(lines + line_of<own>(thread, i)) = stored;
    }
  }
};

template <class Tile, class T, class Left, class Right, class Term>
PRANGE_DEVICE void multiply_tile(T (&sums)[Tile::own_rows][Tile::own_columns], const Left &left, const Right &right,
                                 Term term, unsigned depth, int y, int x) {
  int side = 0;
  auto add_step = [&](int step) {
    T a[Tile::own_rows], b[Tile::own_columns];
    left.load(a, side, step, y);
    right.load(b, side, step, x);
    PRANGE_UNROLL
    for (int i = 0; i < Tile::own_rows; i++) {
      PRANGE_UNROLL
      for (int j = 0; j < Tile::own_columns; j++)
        sums[i][j] += term(a[i], b[j]);
    }
  };
  left.fetch(0, 0, depth);
  right.fetch(0, 0, depth);
  finish_copies();
  unsigned first = 0;
  for (; first + slice_depth < depth; first += slice_depth, side ^= 1) {
    left.fetch(side ^ 1, first + slice_depth, depth);
    right.fetch(side ^ 1, first + slice_depth, depth);
    PRANGE_UNROLL
    for (int step = 0; step < slice_depth; step++)
      add_step(step);
    finish_copies();
  }
  for (int step = 0; step < (int)(depth - first); step++)
    add_step(step);
}

template <class T, class Tile, bool left_along_depth, bool right_along_depth, class LeftAt, class RightAt, class Term,
          class Finish>
PRANGE_DEVICE void contract_staged(long rows, long columns, unsigned depth, LeftAt left_at, RightAt right_at, Term term,
                                   Finish finish) {
  using Left = Factor<T, Tile::rows, Tile::threads, left_along_depth, LeftAt>;
  using Right = Factor<T, Tile::columns, Tile::threads, right_along_depth, RightAt>;
  static_assert(sizeof(typename Left::Storage) + sizeof(typename Right::Storage) == Tile::shared_bytes, "as launched");
  Left left = {*reinterpret_cast<typename Left::Storage *>(shared_memory()), left_at};
  Right right = {*reinterpret_cast<typename Right::Storage *>(&left.storage + 1), right_at};

  unsigned tiles_across = (columns + Tile::columns - 1) / Tile::columns;
  long top = (long)(blockIdx.x / tiles_across) * Tile::rows, first = (long)(blockIdx.x % tiles_across) * Tile::columns;
  long fetched_top = left.aim(top, rows), fetched_first = right.aim(first, columns);
  __syncthreads();
  left.find_own_lines();
  right.find_own_lines();

  // Shared memory serves a 16-byte load twice as fast if threads share it in pairs, so they form squares of four.
  constexpr int threads_across = Tile::columns / Tile::own_columns;
  int square = threadIdx.x / 2;
  int y = square / threads_across * 2 + threadIdx.x % 2, x = square % threads_across;
  T sums[Tile::own_rows][Tile::own_columns] = {};
  multiply_tile<Tile>(sums, left, right, term, depth, y, x);

  // Each row of sums passes through shared memory, so that neighbouring threads finish neighbouring columns.
  auto *passage = reinterpret_cast<T(*)[Tile::columns]>(shared_memory());
  static_assert(Tile::threads * Tile::own_columns * sizeof(T) <= Tile::shared_bytes, "it takes the factors' place");
  PRANGE_UNROLL
  for (int i = 0; i < Tile::own_rows; i++) {
    __syncthreads();
    Right::template store<Tile::own_columns>(passage[y], sums[i], x);
    __syncthreads();
    PRANGE_UNROLL
    for (int j = 0; j < Tile::own_columns; j++) {
      int own_y = (j * Tile::threads + threadIdx.x) / Tile::columns,
          own_x = (j * Tile::threads + threadIdx.x) % Tile::columns;
      long row = fetched_top + Left::template line_of<Tile::own_rows>(own_y, i), column = fetched_first + own_x;
      if (top <= row && row < rows && first <= column && column < columns)
        finish(row, column, passage[own_y][own_x]);
    }
  }
}

} // namespace prange
