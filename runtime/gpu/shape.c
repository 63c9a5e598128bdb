// runtime/gpu/shape.c: the grid, the block and the shared memory of a launch, from the sizes that only run time knows.
// The choice depends on those sizes and on the device alone, so that results repeat from run to run.
#include "runtime/gpu/run.h"

enum {
  MOST_THREADS = 1024,
  SECTOR_BYTES = 32,            // the least that a load fetches
  MOST_PARTIALS = 1 << 17,      // one block merges them
  SCAN_SHARE = 4,               // iterations: a longer share spreads a warp's loads over too many cache lines
  REDUCTION_SHARE = 16,         // it stores nothing, and merging costs it more
  TEAM_COPIES_BYTES = 32 << 10, // of shared memory in a block; more would leave too few blocks on a multiprocessor
  BLOCK_OVERHEAD_BYTES = 1200,  // of shared memory: the hardware's own, and the header
  ORDERED_COPIES_ELEMENTS = 4 << 20,
  SHORTEST_SLICE = 16,
  MOST_SLICES = 1 << 16, // one team merges them
  POOL_BYTES = 1 << 30,
};

static const long most_blocks[3] = {INT_MAX, 65535, 65535};

typedef struct Shaper {
  prange_gpu *gpu;
  prange_gpu_sweep *sweep;
  const DeviceLimits *limits;
  Shape *shape;
  long bins_offset; // in shared memory
  long block_limit; // on the whole grid, for the sake of pools; 0 if none
} Shaper;

static long volume(const long sizes[3]) { return sizes[0] * sizes[1] * sizes[2]; }
static long clamp(long value, long low, long high) { return max_long(low, min_long(value, high)); }

static long power_of_two_up_to(long value) { return value < 1 ? 1 : 1L << (63 - __builtin_clzl((unsigned long)value)); }
static long power_of_two_from(long value, long most) {
  return value >= most ? most : power_of_two_up_to(2 * value - 1);
}

static long iteration_count(const prange_gpu_sweep *sweep) {
  double count = (double)sweep->extent[0] * (double)sweep->extent[1] * (double)sweep->extent[2];
  return count < 1e18 ? (long)count : (long)1e18;
}

static void limit_blocks(Shaper *shaper, long most) {
  most = max_long(most, 1);
  shaper->block_limit = shaper->block_limit ? min_long(shaper->block_limit, most) : most;
}

// ---- The block

// Enough threads to fill the device a few times, and to read each iteration's own stretch of memory in whole cache
// lines; few enough that each has several steps to take. Beyond a warp, a team's meetings cost more.
static int choose_team(const Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  long inner = sweep->team_trips, iterations = max_long(iteration_count(sweep), 1);
  long filling = shaper->limits->multiprocessors * shaper->limits->threads_per_multiprocessor;
  long team = max_long(power_of_two_from(divide_up(4 * filling, iterations), PRANGE_WARP),
                       power_of_two_from(divide_up(filling / 2, iterations), PRANGE_BLOCK));
  if (sweep->team_element)
    team = max_long(team, max_long(clamp(inner / 6, 1, max_long(PRANGE_BLOCK / 2, inner / 32)),
                                   SECTOR_BYTES / sweep->team_element));
  return (int)power_of_two_up_to(min_long(team, min_long(inner / 4, PRANGE_BLOCK)));
}

// A kernel that was compiled for its team's size is worth a team of twice the size.
static void choose_kernel_for_team(Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  Shape *shape = shaper->shape;
  for (const prange_kernel *kernel = sweep->kernels; kernel < sweep->kernels + sweep->kernel_count; kernel++)
    if (kernel->team == shape->launch.team || (kernel->team == 2 * shape->launch.team && sweep->block[0] <= 0)) {
      shape->kernel = kernel;
      shape->launch.team = kernel->team;
      return;
    }
}

static bool cooperates(const prange_gpu_sweep *sweep) {
  return sweep->result || sweep->bins_count || sweep->scratch_count || sweep->team_trips ||
         (sweep->flags & PRANGE_GPU_NEEDS_WARPS);
}

static void use_clause(Shaper *shaper) {
  const long *asked = shaper->sweep->block;
  long *threads = shaper->shape->grid.threads;
  threads[0] = clamp(asked[0], 1, MOST_THREADS);
  if (cooperates(shaper->sweep))
    threads[0] = round_up(threads[0], PRANGE_WARP);
  threads[1] = clamp(asked[1], 1, MOST_THREADS / threads[0]);
  threads[2] = clamp(asked[2], 1, min_long(64, MOST_THREADS / threads[0] / threads[1]));
  for (int axis = 1; axis < 3; axis++)
    if (axis >= shaper->sweep->rank)
      threads[axis] = 1;
}

// The block that lets the most threads have their scratch in a multiprocessor's shared memory.
static long threads_for_scratch(const Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  long bytes = 0, best = PRANGE_BLOCK, most = 0;
  for (int i = 0; i < sweep->scratch_count; i++)
    bytes += round_up(clamp(sweep->scratches[i].bytes, 1, POOL_BYTES), 16);
  for (long threads = PRANGE_BLOCK; threads > 0 && bytes; threads -= PRANGE_WARP) {
    if (sweep->rank > 1 && threads != power_of_two_up_to(threads))
      continue;
    long block_bytes = threads * bytes + threads / PRANGE_WARP * sweep->result_size + BLOCK_OVERHEAD_BYTES;
    long resident = (shaper->limits->shared_per_block + BLOCK_OVERHEAD_BYTES - 256) / block_bytes * threads;
    resident = min_long(resident, shaper->limits->threads_per_multiprocessor / 2);
    best = resident > most ? threads : best;
    most = max_long(most, resident);
  }
  return bytes && !most ? PRANGE_WARP : best;
}

// Later axes get the threads that the first cannot use, and a few anyway, since neighbouring rows often share data.
static void choose_block(Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  long *threads = shaper->shape->grid.threads;
  long team = shaper->shape->launch.team;
  long total = threads_for_scratch(shaper);
  if (sweep->block[0] > 0) {
    use_clause(shaper);
  } else if (team > PRANGE_WARP) {
    threads[0] = team;
  } else if (sweep->rank == 1) {
    threads[0] = total;
  } else if (sweep->block_width) { // a thread has several rows already, so planes come first
    threads[0] = power_of_two_from(sweep->extent[0], sweep->block_width);
    threads[2] = sweep->block_width < PRANGE_WARP ? 1 : power_of_two_from(sweep->extent[2], total / sweep->block_width);
    threads[1] = power_of_two_from(sweep->extent[1], total / threads[0] / threads[2]);
    threads[0] = total / threads[1] / threads[2];
  } else {
    long widest = sweep->extent[1] > 1 ? PRANGE_WARP : total;
    if (sweep->extent[1] > 1 && team == 1 && (sweep->flags & PRANGE_GPU_IS_UNEVEN) &&
        !(sweep->flags & PRANGE_GPU_NEEDS_WARPS))
      widest = 8; // the iterations of a compact warp are the most alike
    threads[0] = team * power_of_two_from(sweep->extent[0], widest / team);
    threads[1] = power_of_two_from(sweep->extent[1], total / threads[0]);
    threads[2] = power_of_two_from(sweep->extent[2], min_long(64, total / threads[0] / threads[1]));
    threads[0] = total / threads[1] / threads[2];
  }
}

// Teams do as well while they have enough threads, and read whole sectors: up to a block along a row, or a few across.
long prange_gpu_slice(prange_gpu *gpu, long iterations, long trips, long reductions, long is_across) {
  const DeviceLimits *limits = &gpu->context->limits;
  long filling = limits->multiprocessors * limits->threads_per_multiprocessor;
  long slices = min_long(min_long(2 * filling / max_long(iterations, 1), trips / SHORTEST_SLICE), MOST_SLICES);
  if (slices <= (is_across ? 8 : 2 * PRANGE_BLOCK) || trips < 4 * filling / max_long(iterations, 1))
    return 0;
  slices -= is_across ? 0 : slices % PRANGE_WARP;
  return prange_run_allocate(gpu, &gpu->workspace, iterations * slices * reductions * (long)sizeof(long)) ? 0 : slices;
}

// ---- Shared memory and pools

static long take_shared(Shaper *shaper, long bytes, long align) {
  long offset = round_up(shaper->shape->grid.shared_bytes, align);
  shaper->shape->grid.shared_bytes = offset + bytes;
  return offset;
}

static bool fits_shared(const Shaper *shaper, long bytes, long budget) {
  return bytes <= min_long(budget, shaper->limits->shared_per_block - 256) - shaper->shape->grid.shared_bytes;
}

// Those that can have a private copy of an array.
static long teams_per_block(const Shaper *shaper) {
  return volume(shaper->shape->grid.threads) /
         (shaper->sweep->flags & PRANGE_GPU_UPDATES_COLLIDE ? 1 : shaper->shape->launch.team);
}

static const char *place_bins(Shaper *shaper, prange_gpu_bins *bins, int ticket) {
  if (bins->array < 0) {
    bins->device = (prange_bins){.strategy = PRANGE_BINS_DIRECT};
    return NULL;
  }
  const prange_gpu_array *array = &shaper->gpu->arrays[bins->array];
  bool is_bounded = (array->flags & PRANGE_GPU_BOUNDED) && (array->flags & PRANGE_GPU_TIGHT);
  long count = is_bounded ? range_size(array_range(array)) / bins->element_size : LONG_MAX >> 16;
  long copy_bytes = (count | 1) * bins->element_size, teams = teams_per_block(shaper);
  prange_bins *device = &bins->device;
  *device = (prange_bins){
      .low = (char *)array->device + (array->low - array->base), .count = count, .pitch = count | 1, .ticket = ticket};

  bool is_worth_a_copy = count / max_long(shaper->sweep->team_trips, 4) <= iteration_count(shaper->sweep);
  if (bins->is_rounded && (shaper->sweep->flags & PRANGE_GPU_IS_REPRODUCIBLE)) {
    if (count > POOL_BYTES / bins->element_size / teams)
      return "the accumulated array is too large for --fp=reproducible";
    device->strategy = PRANGE_BINS_IN_ORDER;
    limit_blocks(shaper, ORDERED_COPIES_ELEMENTS / (device->pitch * teams));
  } else if (is_worth_a_copy && fits_shared(shaper, teams * copy_bytes, shaper->bins_offset + TEAM_COPIES_BYTES)) {
    device->strategy = PRANGE_BINS_PER_TEAM;
    device->shared_offset = (int)take_shared(shaper, teams * copy_bytes, 16);
  } else if (is_worth_a_copy && fits_shared(shaper, copy_bytes, shaper->bins_offset + BLOCK_COPIES_BYTES)) {
    device->strategy = PRANGE_BINS_PER_BLOCK;
    device->shared_offset = (int)take_shared(shaper, copy_bytes, 16);
  }
  return NULL;
}

// Shared memory is worth its price while a multiprocessor still holds a few warps. What does not fit goes to a pool,
// which should stay in the cache, if that leaves enough threads.
static const char *place_scratches(Shaper *shaper) {
  prange_gpu_sweep *sweep = shaper->sweep;
  long threads = volume(shaper->shape->grid.threads), pooled = 0;
  long budget = shaper->limits->shared_per_block * threads / max_long(threads, 2L * PRANGE_WARP);
  for (prange_gpu_scratch *scratch = sweep->scratches; scratch < sweep->scratches + sweep->scratch_count; scratch++) {
    if (scratch->bytes < 0 || scratch->bytes > POOL_BYTES / threads)
      return "an iteration needs too much scratch memory";
    scratch->device = (prange_pad){.bytes = round_up(max_long(scratch->bytes, 1), max_long(scratch->align, 16))};
    long bytes = scratch->device.bytes * threads;
    if (scratch->needs_shared || (scratch->align <= 16 && fits_shared(shaper, bytes, budget)))
      scratch->device.shared_offset = take_shared(shaper, bytes, 16);
    else
      pooled += bytes;
  }
  if (pooled)
    limit_blocks(shaper, min_long(POOL_BYTES / pooled, max_long(shaper->limits->cache_bytes / pooled,
                                                                32 * shaper->limits->multiprocessors)));
  return NULL;
}

static const char *place_memory(Shaper *shaper) {
  prange_gpu_sweep *sweep = shaper->sweep;
  long warps = divide_up(volume(shaper->shape->grid.threads), PRANGE_WARP);
  long state_bytes = sweep->layout == PRANGE_GPU_SINGLE ? 0 : sweep->result_size;
  take_shared(shaper, PRANGE_SHARED_HEADER + warps * max_long(state_bytes, 16), 1);
  const char *error = place_scratches(shaper); // first, since some must have shared memory
  shaper->bins_offset = shaper->shape->grid.shared_bytes;
  for (int i = 0; !error && i < sweep->bins_count; i++)
    error = place_bins(shaper, &sweep->bins[i], i + 1);
  return error;
}

static const char *allocate_pools(Shaper *shaper) {
  prange_gpu_sweep *sweep = shaper->sweep;
  const Grid *grid = &shaper->shape->grid;
  long blocks = volume(grid->blocks), threads = round_up(volume(grid->threads), PRANGE_WARP);
  const char *error = NULL;
  for (prange_gpu_bins *bins = sweep->bins; !error && bins < sweep->bins + sweep->bins_count; bins++)
    if (bins->device.strategy == PRANGE_BINS_IN_ORDER)
      error = prange_run_allocate(shaper->gpu, (void **)&bins->device.pool,
                                  blocks * teams_per_block(shaper) * bins->device.pitch * bins->element_size);
  for (int i = 0; !error && i < sweep->scratch_count; i++) {
    prange_pad *pad = &sweep->scratches[i].device;
    if (!pad->shared_offset)
      error = prange_run_allocate(shaper->gpu, (void **)&pad->pool, blocks * threads * pad->bytes);
  }
  return error;
}

// ---- The grid

// Blocks that have a cost of their own (states to merge, copies to clear, a place in a pool) are only a few times as
// many as run at once, and loop. Others are left to the hardware, which balances them.
static const char *limit_to_resident_blocks(Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  const Grid *grid = &shaper->shape->grid;
  if (!sweep->result && !sweep->bins_count && !sweep->scratch_count)
    return NULL;
  int resident;
  const char *error = prange_dev_occupancy(shaper->shape->kernel, volume(grid->threads), grid->shared_bytes, &resident);
  long waves = sweep->flags & PRANGE_GPU_IS_SEARCH   ? 1
               : sweep->flags & PRANGE_GPU_IS_UNEVEN ? 6
               : sweep->bins_count                   ? 1
                                                     : 4;
  if (!error)
    limit_blocks(shaper, waves * resident * shaper->limits->multiprocessors);
  return error;
}

static void cover(Shaper *shaper, const long wanted[3]) {
  long *blocks = shaper->shape->grid.blocks;
  long left = shaper->block_limit ? shaper->block_limit : LONG_MAX;
  for (int axis = 0; axis < 3; axis++) {
    blocks[axis] = clamp(wanted[axis], 1, min_long(left, most_blocks[axis]));
    left /= blocks[axis];
  }
}

static void cover_grid(Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  const long *threads = shaper->shape->grid.threads;
  long filling = shaper->limits->multiprocessors * shaper->limits->threads_per_multiprocessor, unroll = sweep->unroll;
  if (sweep->rank > 1 && unroll >= 4 && iteration_count(sweep) >= 32 * filling) // finding a row costs as much as a run
    unroll *= 4;
  cover(shaper, (long[3]){divide_up(sweep->extent[0], threads[0] / shaper->shape->launch.team * unroll),
                          divide_up(sweep->extent[1], threads[1]), divide_up(sweep->extent[2], threads[2])});
  shaper->shape->partial_count = volume(shaper->shape->grid.blocks);
}

// The cut depends on the trip count alone, since the sweeps of one scan must agree on it.
static void cover_shares(Shaper *shaper) {
  Shape *shape = shaper->shape;
  long trips = shaper->sweep->extent[0];
  long longest = shaper->sweep->flags & PRANGE_GPU_IS_SCAN ? SCAN_SHARE : REDUCTION_SHARE;
  shape->launch.share = max_long(clamp(trips >> 16, 1, longest), divide_up(trips, (long)PRANGE_BLOCK * MOST_PARTIALS));
  shape->partial_count = divide_up(trips, shape->launch.share * PRANGE_BLOCK);
  shape->share_count = shape->partial_count * PRANGE_BLOCK;
  cover(shaper, (long[3]){shape->partial_count, 1, 1});
}

// A tile's notice has 8 bytes for each 4 of its state.
static const char *cover_scan(Shaper *shaper) {
  prange_gpu_sweep *sweep = shaper->sweep;
  long tiles = divide_up(sweep->extent[0], (long)PRANGE_BLOCK * sweep->unroll);
  sweep->cleared_bytes = tiles * 2 * round_up(sweep->result_size, 4);
  cover(shaper, (long[3]){tiles, 1, 1});
  return tiles > most_blocks[0] ? "the scan has too many iterations" : NULL;
}

// The time is that of the busiest multiprocessor. Small tiles load more for each product.
static double tiling_cost(const Shaper *shaper, const prange_tiling *tiling) {
  const long *extent = shaper->sweep->extent;
  long tiles = divide_up(extent[0], tiling->columns) * divide_up(extent[1], tiling->rows) * extent[2];
  double tile_cost = (double)tiling->rows * tiling->columns + 32.0 * (tiling->rows + tiling->columns);
  return (double)divide_up(tiles, shaper->limits->multiprocessors) * tile_cost;
}

static void cover_tiles(Shaper *shaper) {
  const prange_gpu_sweep *sweep = shaper->sweep;
  Shape *shape = shaper->shape;
  for (const prange_kernel *kernel = sweep->kernels; kernel < sweep->kernels + sweep->kernel_count; kernel++)
    if (tiling_cost(shaper, &kernel->tiling) < tiling_cost(shaper, &shape->kernel->tiling))
      shape->kernel = kernel;
  const prange_tiling *tiling = &shape->kernel->tiling;
  shape->grid.threads[0] = tiling->threads;
  shape->grid.shared_bytes = tiling->shared_bytes;
  cover(shaper, (long[3]){divide_up(sweep->extent[0], tiling->columns) * divide_up(sweep->extent[1], tiling->rows),
                          sweep->extent[2], 1});
}

static Shaper choose_kernel(prange_gpu *gpu, prange_gpu_sweep *sweep, Shape *shape) {
  Shaper shaper = {.gpu = gpu, .sweep = sweep, .limits = &gpu->context->limits, .shape = shape};
  *shape = (Shape){.kernel = sweep->kernels, .grid = {{1, 1, 1}, {1, 1, 1}, 0, gpu->site}, .launch.team = 1};
  for (int axis = 0; axis < 3; axis++)
    sweep->extent[axis] = axis < sweep->rank ? max_long(sweep->extent[axis], 0) : 1;

  switch (sweep->layout) {
  case PRANGE_GPU_TILES: cover_tiles(&shaper); break;
  case PRANGE_GPU_SINGLE: break;
  case PRANGE_GPU_SCAN:
  case PRANGE_GPU_SHARES: shape->grid.threads[0] = PRANGE_BLOCK; break;
  case PRANGE_GPU_GRID:
    shape->launch.team = sweep->team ? sweep->team : choose_team(&shaper);
    if (sweep->block[0] > 0)
      shape->launch.team = (int)min_long(shape->launch.team, PRANGE_WARP);
    choose_kernel_for_team(&shaper);
    choose_block(&shaper);
    break;
  }
  return shaper;
}

int prange_preferred_kernel(prange_gpu *gpu, prange_gpu_sweep *sweep, int *team) {
  Shape shape;
  choose_kernel(gpu, sweep, &shape);
  *team = shape.launch.team;
  return (int)(shape.kernel - sweep->kernels);
}

const char *prange_choose_shape(prange_gpu *gpu, prange_gpu_sweep *sweep, Shape *shape) {
  Shaper shaper = choose_kernel(gpu, sweep, shape);
  if (sweep->layout == PRANGE_GPU_TILES)
    return NULL;
  const char *error = place_memory(&shaper);
  if (sweep->layout == PRANGE_GPU_SCAN)
    return error ? error : cover_scan(&shaper);
  if (error || (error = limit_to_resident_blocks(&shaper)))
    return error;
  if (sweep->layout == PRANGE_GPU_GRID)
    cover_grid(&shaper);
  if (sweep->layout == PRANGE_GPU_SHARES)
    cover_shares(&shaper);
  return allocate_pools(&shaper);
}
