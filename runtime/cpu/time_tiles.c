// runtime/cpu/time_tiles.c: runs several sweeps together, a cached part of the arrays at a time.
// Each thread first runs a trapezoid: its own rows, less `reach` at either end for each later sweep. Then the wedges
// between the trapezoids run. Within both, a skewed front takes all sweeps down the rows, one skewed strip of columns
// after the other.
#include "runtime/cpu/queue.h"
#include <unistd.h>

enum {
  PIECE_BYTES = 16 << 10, // that one call of a task should touch
  LEAST_CACHE_BYTES = 512 << 10,
  LEAST_STRIP = 16, // in multiples of the columns' reach
};

// A side of a tile, at `at` for the first sweep.
typedef struct Edge {
  long at, slope;
} Edge;

// How far the front advances at a time. With `columns` 0, rows are not cut.
typedef struct Piece {
  long rows, columns;
} Piece;

static Piece piece_for(Shape shape) {
  long piece_bytes = shape.piece_bytes ? shape.piece_bytes : PIECE_BYTES, pieces = shape.row_bytes / piece_bytes;
  if (pieces >= 2 && shape.column_reach < shape.columns / 2 / LEAST_STRIP)
    return (Piece){1, prange_greatest(prange_pieces(shape.columns, pieces), LEAST_STRIP * shape.column_reach)};
  return (Piece){prange_greatest(1, piece_bytes / prange_greatest(1, shape.row_bytes)), 0};
}

// Two threads may share the second-level cache.
static long cache_bytes(void) {
  static long known;
  long bytes = __atomic_load_n(&known, __ATOMIC_RELAXED);
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (!bytes)
    __atomic_store_n(&known, bytes = sysconf(_SC_LEVEL2_CACHE_SIZE), __ATOMIC_RELAXED);
#endif
  return prange_greatest(bytes / 8 * 3, LEAST_CACHE_BYTES);
}

bool prange_tiles_suit(Shape shape, long sweeps, int threads) {
  Piece piece = piece_for(shape);
  double depth = (double)shape.reach * (double)sweeps, bytes = (double)shape.row_bytes;
  if (piece.columns)
    bytes *= (double)(piece.columns + 2 * shape.column_reach) / (double)shape.columns;
  bool wedges_are_apart = threads == 1 || shape.rows / threads >= prange_max(2 * (prange_wide)shape.reach * sweeps, 1);
  bool fits_cache = (depth + (double)(shape.reach + piece.rows)) * bytes <= (double)cache_bytes();
  return wedges_are_apart && (shape.most_sweeps ? sweeps <= shape.most_sweeps : fits_cache);
}

static void run_units(const Steps *steps, const Waiting *sweep, long begin, long end) {
  prange_run run = {.threads = 1};
  prange_team team = {.run = &run,
                      .workers = 1,
                      .shares = {.count = 1, .bounds = (long[]){begin, end}},
                      .keeps_in_cache = steps->count > 1,
                      .limit = __LONG_MAX__};
  if (begin < end)
    sweep->task(&team, 0, sweep->call);
}

static void run_strip(const Steps *steps, Piece piece, Edge top, Edge bottom, long first_column) {
  long reach = steps->shape.reach, last = steps->count - 1;
  for (long front = top.at; front < bottom.at + last * (bottom.slope + reach); front += piece.rows) {
    for (long k = 0; k <= last; k++) {
      const Waiting *sweep = &steps->sweeps[k];
      long begin = prange_greatest(prange_greatest(front - k * reach, top.at + k * top.slope), 0);
      long end = prange_least(prange_least(front + piece.rows - k * reach, bottom.at + k * bottom.slope), sweep->rows);
      long row = begin * sweep->units;
      if (!piece.columns) {
        run_units(steps, sweep, row, end * sweep->units);
      } else if (begin < end) {
        long left = first_column - k * steps->shape.column_reach;
        run_units(steps, sweep, row + prange_greatest(left, 0), row + prange_least(left + piece.columns, sweep->units));
      }
    }
  }
}

static void run_tile(const Steps *steps, Edge top, Edge bottom) {
  Shape shape = steps->shape;
  Piece piece = steps->count > 1 ? piece_for(shape) : (Piece){.rows = shape.rows};
  if (!piece.columns) {
    run_strip(steps, piece, top, bottom, 0);
    return;
  }
  long width = shape.columns + (steps->count - 1) * shape.column_reach;
  piece.columns = prange_pieces(width, prange_pieces(shape.columns, piece.columns));
  for (long column = 0; column < width; column += piece.columns)
    run_strip(steps, piece, top, bottom, column);
}

static long border(const Steps *steps, long part) {
  return (long)((prange_wide)steps->shape.rows * part / steps->threads);
}

static void run_trapezoid(long part, void *context) {
  const Steps *steps = context;
  long reach = steps->shape.reach;
  run_tile(steps, (Edge){border(steps, part), part > 0 ? reach : 0},
           (Edge){border(steps, part + 1), part + 1 < steps->threads ? -reach : 0});
}

static void run_wedge(long part, void *context) {
  const Steps *steps = context;
  long reach = steps->shape.reach;
  if (part > 0)
    run_tile(steps, (Edge){border(steps, part), -reach}, (Edge){border(steps, part), reach});
}

void prange_run_tiles(Steps *steps) {
  prange_on_each_thread(steps->threads, run_trapezoid, steps);
  if (steps->shape.reach > 0)
    prange_on_each_thread(steps->threads, run_wedge, steps);
}
