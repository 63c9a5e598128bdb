// prange/cuda/staged_tile.h: a contraction whose block keeps a tile of the results in registers. It brings slices of
// both factors through shared memory, fetching the next slices while it multiplies these.
#pragma once
#include "platform.h"

namespace prange {

constexpr int slice_depth = 16;

// A thread has `own_rows` by `own_columns` results, in runs that it loads as 16 bytes.
template <class T, int tile_rows, int tile_columns, int thread_rows, int thread_columns> struct StagedTile {
  static constexpr bool is_direct = false;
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
  struct alignas(16) Run {
    T at[run];
  };
  struct Storage {
    alignas(16) T slices[2][slice_depth][pitch];
    const char *lines[width];
  };

  Storage &storage;
  Address address;
  const char *own_run = nullptr; // if the lines that the thread fetches lie side by side

  // Lines past the edge repeat the last, and their results are dropped.
  PRANGE_DEVICE void aim(long first, long count) const {
    for (int line = threadIdx.x; line < width; line += threads)
      storage.lines[line] = (const char *)address(least(first + line, count - 1), 0);
  }

  using Element = decltype(address(0, 0));
  static constexpr bool fetches_runs = !along_depth && is_same<Element, T *> && threads * run <= slice_depth * width;
  static constexpr int runs_across = width / run;

  // Once all have aimed.
  PRANGE_DEVICE void find_own_run() {
    const char *const *lines = &storage.lines[threadIdx.x % runs_across * run];
    own_run = lines[0];
    for (int i = 1; i < run; i++)
      own_run = lines[i] == lines[0] + i * sizeof(T) ? own_run : nullptr;
  }

  // Steps past the depth repeat the last too, and are not added.
  PRANGE_DEVICE long offset_of(unsigned step, unsigned depth) const {
    return (const char *)address(0, least(step, depth - 1)) - (const char *)address(0, 0);
  }

  PRANGE_DEVICE void fetch_runs(int side, unsigned first_step, unsigned depth) const {
    int line = threadIdx.x % runs_across * run, own_step = threadIdx.x / runs_across;
    PRANGE_UNROLL
    for (int i = 0; i < slice_depth; i += threads / runs_across) {
      long offset = offset_of(first_step + own_step + i, depth);
      T *to = &storage.slices[side][own_step + i][line];
      if (own_run && (unsigned long)(own_run + offset) % sizeof(Run) == 0) {
        start_copy((Run *)to, (const Run *)(own_run + offset));
        continue;
      }
      PRANGE_UNROLL
      for (int k = 0; k < run; k++)
        start_copy(to + k, (Element)(storage.lines[line + k] + offset));
    }
  }

  PRANGE_DEVICE void fetch(int side, unsigned first_step, unsigned depth) const {
    if constexpr (fetches_runs)
      fetch_runs(side, first_step, depth);
    else
      fetch_elements(side, first_step, depth);
  }

  PRANGE_DEVICE void fetch_elements(int side, unsigned first_step, unsigned depth) const {
    constexpr int across = along_depth ? threads / slice_depth : width < threads ? width : threads;
    constexpr int down = threads / across;
    int first_line = along_depth ? threadIdx.x / down : threadIdx.x % across;
    int own_step = along_depth ? threadIdx.x % down : threadIdx.x / across;
    PRANGE_UNROLL
    for (int i = 0; i < slice_depth; i += down) {
      long offset = offset_of(first_step + own_step + i, depth);
      T *to = &storage.slices[side][own_step + i][first_line];
      PRANGE_UNROLL
      for (int line = 0; line < width; line += across)
        start_copy(to + line, (Element)(storage.lines[first_line + line] + offset));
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
  left.aim(top, rows);
  right.aim(first, columns);
  __syncthreads();
  left.find_own_run();
  right.find_own_run();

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
      long row = top + Left::template line_of<Tile::own_rows>(own_y, i);
      if (row < rows && first + own_x < columns)
        finish(row, first + own_x, passage[own_y][own_x]);
    }
  }
}

} // namespace prange
