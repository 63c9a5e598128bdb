// runtime/tune/gpu/kernels.c: what can be tuned in the launch of a kernel.
#include "runtime/gpu/run.h"
#include "runtime/tune/gpu/device_code.h"
#include <string.h>

enum { KNOB_TILE = KNOB_VERSION + 1, KNOB_UNROLL, KNOB_LOADS, KNOB_FILTERS, KNOB_TEAM, KNOB_BLOCK, KNOB_STEPS };
enum { MOST_TILINGS = 5, ALIGNMENT = 16 };

// Each option's name is its meaning. A tile reads ROWSxCOLUMNS/a thread's own, or window-PIXELSxFILTERS.
static const Target gpu_target;

typedef struct Launch {
  prange_trial trial; // first, so that a Call leads here
  const prange_gpu *gpu;
  const prange_gpu_sweep *sweep;
  int preferred; // of the built-in kernels
  int team;      // untuned
} Launch;

static const Launch *launch_of(const Call *call) { return (const Launch *)call->trial; }

typedef struct Numbers {
  int at[4]; // 0 where there are no more
} Numbers;

static Numbers numbers_of(const unsigned char *options, int knob) {
  Numbers numbers = {0};
  int count = 0;
  for (const char *at = gpu_target.knobs[knob].options[options[knob]]; *at; at++) {
    if ('0' <= *at && *at <= '9')
      numbers.at[count] = 10 * numbers.at[count] + (*at - '0');
    else
      count += numbers.at[count] != 0;
  }
  return numbers;
}

static int team_of(const Launch *launch, const unsigned char *options) {
  return options[KNOB_TEAM] ? numbers_of(options, KNOB_TEAM).at[0] : launch->team;
}

static int tiling_of(const Launch *launch, const unsigned char *options) {
  return (launch->preferred + options[KNOB_VERSION]) % launch->sweep->kernel_count;
}

static bool has_window(const unsigned char *options) {
  return options[KNOB_TILE] && !numbers_of(options, KNOB_TILE).at[2];
}

// ---- Pruning

// A direct tile's thread has all of its columns.
static bool is_direct(Numbers tile) { return tile.at[1] == tile.at[3]; }

static bool is_promising_tile(const Launch *launch, Numbers tile) {
  const long *extent = launch->sweep->extent;
  long rows = tile.at[0], columns = tile.at[1];
  long tiles = divide_up(extent[1], rows) * divide_up(extent[0], columns) * extent[2];
  bool is_mostly_used = round_up(extent[0], columns) <= max_long(extent[0] * 3 / 2, 4);
  bool fills_device = 2 * tiles >= launch->gpu->context->limits.multiprocessors || rows * columns <= 64 * 64;
  // Each tile across reads the left factor again.
  bool is_wide_enough = columns >= min_long(extent[0] / 4, 64);
  return is_mostly_used && fills_device && is_wide_enough;
}

// Each group of filters reads the image again.
static bool is_promising_window(const prange_gpu_sweep *sweep, Numbers window) {
  long pixels = window.at[0], group = window.at[1], filters = sweep->extent[1 - sweep->image_axis];
  return pixels <= sweep->image_height && round_up(filters, group) <= filters * 3 / 2 &&
         2 * group >= min_long(filters, 8);
}

static bool is_promising_grid(const Launch *launch, Choice choice) {
  const prange_gpu_sweep *sweep = launch->sweep;
  int team = numbers_of(choice.options, KNOB_TEAM).at[0], steps = numbers_of(choice.options, KNOB_STEPS).at[0];
  Numbers block = numbers_of(choice.options, KNOB_BLOCK);
  if (team && (team == launch->team || team > sweep->team_trips))
    return false;
  if (steps && (steps <= sweep->unroll || sweep->team_trips || sweep->result || sweep->bins_count))
    return false;
  if (!block.at[0])
    return true;
  if (team_of(launch, choice.options) > PRANGE_WARP) // such a team is the whole block
    return false;
  bool has_rows = sweep->rank > 1 && sweep->extent[1] > 1;
  bool needs_whole_warps = sweep->result || sweep->bins_count || sweep->scratch_count || sweep->team_trips;
  return (has_rows || !block.at[1]) && (block.at[0] >= PRANGE_WARP || !needs_whole_warps);
}

// Of the built-in tiles, only direct ones are narrower than a warp.
static bool runs_direct_tile(const Launch *launch, const unsigned char *options) {
  if (options[KNOB_TILE])
    return !has_window(options) && is_direct(numbers_of(options, KNOB_TILE));
  return launch->sweep->layout == PRANGE_GPU_TILES &&
         launch->sweep->kernels[tiling_of(launch, options)].tiling.columns < PRANGE_WARP;
}

// A tile of the tuner's own is always specialised, and replaces whichever built-in one.
static bool admit(const Call *call, Choice *choice) {
  const Launch *launch = launch_of(call);
  unsigned char *options = choice->options;
  bool changes_grid = options[KNOB_TEAM] || options[KNOB_BLOCK] || options[KNOB_STEPS];
  if (options[KNOB_UNROLL] && !runs_direct_tile(launch, options))
    return false;
  if ((options[KNOB_LOADS] || options[KNOB_FILTERS]) && !has_window(options))
    return false;
  if (options[KNOB_UNROLL])
    options[KNOB_CODE] = CODE_SPECIALISED;
  if (!options[KNOB_TILE])
    return !changes_grid || (launch->sweep->layout == PRANGE_GPU_GRID && is_promising_grid(launch, *choice));
  options[KNOB_CODE] = CODE_SPECIALISED;
  options[KNOB_VERSION] = 0;
  Numbers tile = numbers_of(options, KNOB_TILE);
  return launch->sweep->layout == PRANGE_GPU_TILES && !changes_grid &&
         (has_window(options) ? is_promising_window(launch->sweep, tile) : is_promising_tile(launch, tile));
}

// ---- Variants

// The argument of the kernel's template, if it is one.
static int variant_of(const Launch *launch, const unsigned char *options) {
  return launch->sweep->layout == PRANGE_GPU_TILES ? tiling_of(launch, options) : team_of(launch, options);
}

static bool add_flags(const Call *call, Choice choice, Line *flags) {
  Numbers tile = numbers_of(choice.options, KNOB_TILE);
  if (has_window(choice.options))
    prange_line_add(flags,
                    " -DPRANGE_VARIANT=prange::tuned_variant -DPRANGE_WINDOW_PIXELS=%d -DPRANGE_WINDOW_FILTERS=%d"
                    " -DPRANGE_WINDOW_LOAD_BYTES=%d -DPRANGE_WINDOW_IN_PLACE=%d -DPRANGE_WINDOW_IMAGE_AXIS=%d",
                    tile.at[0], tile.at[1], numbers_of(choice.options, KNOB_LOADS).at[0], choice.options[KNOB_FILTERS],
                    launch_of(call)->sweep->image_axis);
  else if (choice.options[KNOB_TILE])
    prange_line_add(flags,
                    " -DPRANGE_VARIANT=prange::tuned_variant -DPRANGE_TILE_ROWS=%d -DPRANGE_TILE_COLUMNS=%d"
                    " -DPRANGE_TILE_OWN_ROWS=%d -DPRANGE_TILE_OWN_COLUMNS=%d -DPRANGE_TILE_IS_DIRECT=%d",
                    tile.at[0], tile.at[1], tile.at[2], tile.at[3], is_direct(tile));
  else if (choice.options[KNOB_CODE])
    prange_line_add(flags, " -DPRANGE_VARIANT=%d", variant_of(launch_of(call), choice.options));
  else
    return false;
  if (choice.options[KNOB_UNROLL])
    prange_line_add(flags, " -DPRANGE_TILE_UNROLL=%d", numbers_of(choice.options, KNOB_UNROLL).at[0]);
  prange_device_flags(launch_of(call)->gpu->device, flags);
  return true;
}

static const Target gpu_target = {
    .knobs = {[KNOB_CODE] = {"code", PRANGE_TUNE_CODE, .options = {"built-in", "specialised"}},
              [KNOB_VERSION] = {"version", PRANGE_TUNE_VERSION,
                                .options = {"first", "second", "third", "fourth", "fifth"}},
              [KNOB_TILE] = {"tile", PRANGE_TUNE_CODE,
                             .options = {"untuned",     "window-4x8",  "window-5x8",   "window-6x8", "window-8x8",
                                         "window-6x4",  "window-8x4",  "window-8x2",   "window-8x1", "1024x16/8x16",
                                         "768x16/6x16", "512x16/4x16", "1024x16/4x16", "1024x8/8x8", "1024x4/8x4",
                                         "512x4/4x4",   "256x16/8x4",  "256x32/8x8",   "128x32/8x4", "256x64/8x8",
                                         "128x64/8x8",  "64x64/4x4",   "128x128/8x8",  "64x128/8x8"}},
              [KNOB_UNROLL] = {"unroll", PRANGE_TUNE_CODE, .options = {"untuned", "1", "2", "4"}},
              [KNOB_LOADS] = {"loads", PRANGE_TUNE_CODE, .options = {"16", "8", "4"}},
              [KNOB_FILTERS] = {"filters", PRANGE_TUNE_CODE, .options = {"shared", "read-only"}},
              [KNOB_TEAM] = {"team", PRANGE_TUNE_THREADS, .options = {"untuned", "1", "4", "8", "32", "256"}},
              [KNOB_BLOCK] = {"block", PRANGE_TUNE_THREADS,
                              .options = {"untuned", "64", "128", "256", "32x4", "32x8", "16x16"}},
              [KNOB_STEPS] = {"steps", PRANGE_TUNE_THREADS, .options = {"untuned", "2", "4", "8", "16"}}},
    .compiler = &prange_device_compiler,
    .admit = admit,
    .add_flags = add_flags,
};

static prange_gpu_sweep tuned_sweep(const Launch *launch) {
  const prange_trial *trial = &launch->trial;
  prange_gpu_sweep sweep = *launch->sweep;
  Numbers block = numbers_of(trial->options, KNOB_BLOCK), steps = numbers_of(trial->options, KNOB_STEPS);
  if (trial->code || sweep.layout == PRANGE_GPU_TILES) {
    sweep.kernels = trial->code ? trial->code : sweep.kernels + tiling_of(launch, trial->options);
    sweep.kernel_count = 1;
  }
  if (has_window(trial->options)) {
    long lines = round_up(sweep.image_height, numbers_of(trial->options, KNOB_TILE).at[0]);
    sweep.extent[0] = launch->sweep->extent[1 - sweep.image_axis];
    sweep.extent[1] = launch->sweep->extent[sweep.image_axis] / sweep.image_height * lines;
  }
  sweep.team = team_of(launch, trial->options);
  if (block.at[0])
    memcpy(sweep.block, (long[3]){block.at[0], block.at[1], 0}, sizeof sweep.block);
  if (steps.at[0])
    sweep.unroll = steps.at[0];
  return sweep;
}

// ---- One launch

static long integer_at(const prange_gpu_argument *argument) {
  switch (argument->size) {
  case 1: return *(const signed char *)argument->value;
  case 2: return *(const short *)argument->value;
  case 4: return *(const int *)argument->value;
  default: return *(const long *)argument->value;
  }
}

static void read_values(const prange_gpu_sweep *sweep, long *values) {
  for (int i = 0; sweep->value_kinds[i]; i++) {
    if (sweep->value_kinds[i] == 'i')
      *values++ = integer_at(&sweep->arguments[i]);
    else if (sweep->value_kinds[i] == 'p')
      *values++ = integer_at(&sweep->arguments[i]) % ALIGNMENT ? 1 : ALIGNMENT;
  }
}

static const char *hardware(const Call *call) { return prange_device_identity(launch_of(call)->gpu->device); }

static const char *start_tuned(prange_gpu *gpu, prange_gpu_sweep *sweep, Rows *rows, Shape *shape) {
  static const prange_version tilings[MOST_TILINGS] = {
      {"tiled", 1}, {"tiled_2", 1}, {"tiled_3", 1}, {"tiled_4", 1}, {"tiled_5", 1}};
  static const prange_version plain = {"plain", 1};
  long values[PRANGE_MOST_VALUES];
  read_values(sweep, values);
  Launch launch = {{sweep->tunable, values, &plain, .version_count = 1}, .gpu = gpu, .sweep = sweep};
  launch.preferred = prange_preferred_kernel(gpu, sweep, &launch.team);
  prange_trial *trial = &launch.trial;
  if (sweep->layout == PRANGE_GPU_TILES) {
    trial->versions = tilings;
    trial->version_count = (int)min_long(sweep->kernel_count, MOST_TILINGS);
  }
  trial->place = (launch.team << 8 | launch.preferred) * MAX_DEVICES + gpu->device;
  trial->work = (double)sweep->extent[0] * (double)sweep->extent[1] * (double)sweep->extent[2] *
                (double)max_long(sweep->team_trips, 1);
  Call call = {&gpu_target, trial, hardware};
  prange_tuner_choose(&call);

  if (trial->timed)
    prange_context_wait(gpu->context);
  double started = trial->timed ? prange_clock() : 0;
  prange_gpu_sweep tuned = tuned_sweep(&launch);
  const char *error = prange_start_kernel(gpu, &tuned, rows, shape);
  if (error && !choice_equal(choice_of(trial), (Choice){0})) // the device refuses this variant
    error = prange_start_kernel(gpu, sweep, rows, shape);
  if (trial->timed && !error) {
    gpu->context->pending = gpu->site;
    prange_context_wait(gpu->context);
    prange_tuner_record(&call, prange_clock() - started);
  }
  return error;
}

int prange_gpu_run_tuned(prange_gpu *gpu, prange_gpu_sweep *sweep) { return prange_run_sweep(gpu, sweep, start_tuned); }
