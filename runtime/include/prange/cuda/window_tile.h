// prange/cuda/window_tile.h: a convolution whose thread has a strip of pixels, one below the other. Their windows
// overlap, so a value of the image is loaded once for several taps. Neighbouring threads have neighbouring strips.
// The code is right for any sizes, but fast only where they are constants: then the compiler sees which loads are the
// same. So only the tuner uses it.
#pragma once
#include "loops.h"

namespace prange {

// With `in_place`, the filters are read through the cache and not brought to shared memory.
template <class T, int thread_pixels, int thread_filters, int load_bytes, bool in_place, bool image_is_left>
struct WindowTile {
  using Number = T;
  static constexpr TileKind kind = TileKind::window;
  static constexpr bool stages_filters = !in_place, is_image_left = image_is_left;
  static constexpr int pixels = thread_pixels, filters = thread_filters, threads = 128;
  static constexpr int run = (load_bytes + sizeof(T) - 1) / sizeof(T), taps_at_once = 16, panel_depth = 256;
  static constexpr int registers = pixels * (filters + run) * sizeof(T) / 4;
  static constexpr int resident_blocks = registers <= 48 ? 5 : registers <= 80 ? 4 : registers <= 112 ? 3 : 2;
  struct Panel {
    alignas(16) T weights[panel_depth][filters];
  };
  static constexpr prange_tiling described = {threads * pixels, filters, threads, in_place ? 0 : sizeof(Panel)};
};

// A thread's sums. The steps are taken in passes: each goes over the taps, with `run` neighbouring steps at each.
template <class Tile, class ImageAt, class FilterAt, class Term> struct Strip {
  using T = typename Tile::Number;

  ImageAt image_at;
  FilterAt filter_at;
  Term term;
  unsigned first_pixel, first_filter, filters;
  Loop down, taps = {};
  T sums[Tile::pixels][Tile::filters] = {};

  PRANGE_DEVICE long offset(unsigned pixel, unsigned step) const { return image_at(pixel, step) - image_at(0, 0); }
  PRANGE_DEVICE auto filter(int j, unsigned step) const {
    return filter_at(least(first_filter + j, filters - 1), step);
  }
  static PRANGE_DEVICE auto panel() { return reinterpret_cast<typename Tile::Panel *>(shared_memory())->weights; }

  // The loop of steps that moves through the image most like `down`. A stride or a dilation makes them differ.
  template <class Steps> PRANGE_DEVICE Loop find_taps(Steps steps) const {
    Loop best = steps[0];
    float best_likeness = 0;
    PRANGE_UNROLL
    for (int i = 0; i < Steps::count; i++) {
      float ratio = (float)offset(0, steps[i].pitch) / (float)offset(down.pitch, 0);
      float likeness = least(ratio * ratio, 1 / (ratio * ratio));
      if (steps[i].trips > 1 && likeness > best_likeness) {
        best = steps[i];
        best_likeness = likeness;
      }
    }
    return best;
  }

  // Whether the innermost loop of steps reads the image in aligned runs.
  template <class Pixels, class Steps> PRANGE_DEVICE bool has_runs(Pixels pixels, Steps steps) const {
    unsigned long offsets = steps[Steps::count - 1].trips;
    PRANGE_UNROLL
    for (int i = 0; i < Pixels::count; i++)
      offsets |= offset(pixels[i].pitch, 0);
    PRANGE_UNROLL
    for (int i = 0; i + 1 < Steps::count; i++)
      offsets |= offset(0, steps[i].pitch);
    bool is_aligned = (unsigned long)image_at(0, 0) % (Tile::run * sizeof *image_at(0, 0)) == 0;
    return is_aligned && offsets % Tile::run == 0 && offset(0, 1) == 1 && taps.pitch > 1;
  }

  template <int run> PRANGE_DEVICE void stage(unsigned first_pass, int passes, unsigned first_tap, int count) const {
    __syncthreads();
    for (unsigned k = threadIdx.x; k < (unsigned)(passes * count * run); k += Tile::threads) {
      unsigned step = taps.position((first_pass + k / run / count) * run + k % run, first_tap + k / run % count);
      PRANGE_UNROLL
      for (int j = 0; j < Tile::filters; j++)
        panel()[k][j] = *filter(j, step);
    }
    __syncthreads();
  }

  // It goes over `count` taps from `step` on, whose weights begin at `staged` in the panel.
  template <int run> PRANGE_DEVICE void add_pass(unsigned step, int count, int staged) {
    using Values = Run<decltype(element_of(image_at(0, 0))), run>;
    auto *corner = image_at(first_pixel, 0) + offset(0, step);
    long pixel_gap = offset(down.pitch, 0), tap_gap = offset(0, taps.pitch);
    PRANGE_UNROLL
    for (int tap = 0; tap < Tile::taps_at_once; tap++) {
      if (tap >= count)
        break;
      Values values[Tile::pixels];
      PRANGE_UNROLL
      for (unsigned i = 0; i < Tile::pixels; i++)
        values[i] = *reinterpret_cast<const Values *>(corner + least(i, down.trips - 1) * pixel_gap + tap * tap_gap);
      PRANGE_UNROLL
      for (int k = 0; k < run; k++) {
        long further = filter_at(0, tap * taps.pitch + k) - filter_at(0, 0);
        PRANGE_UNROLL
        for (int j = 0; j < Tile::filters; j++) {
          T weight = Tile::stages_filters ? panel()[staged + tap * run + k][j] : (T)filter(j, step)[further];
          PRANGE_UNROLL
          for (int i = 0; i < Tile::pixels; i++)
            sums[i][j] += term((T)values[i].at[k], weight);
        }
      }
    }
  }

  template <int run> PRANGE_DEVICE void add_passes(unsigned depth) {
    unsigned passes = depth / taps.trips / run;
    PRANGE_NO_UNROLL
    for (unsigned tap = 0; tap < taps.trips; tap += Tile::taps_at_once) {
      unsigned count = least<unsigned>(taps.trips - tap, Tile::taps_at_once), fitting = Tile::panel_depth / run / count;
      PRANGE_NO_UNROLL
      for (unsigned done = 0; done < passes; done += fitting) {
        int in_panel = least(passes - done, fitting);
        if (Tile::stages_filters)
          stage<run>(done, in_panel, tap, count);
        PRANGE_NO_UNROLL
        for (int pass = 0; pass < in_panel; pass++)
          add_pass<run>(taps.position((done + pass) * run, tap), count, pass * count * run);
      }
    }
  }
};

// Strips run along the pixels' last loop but one. The grid must cover the pixels as if that loop had whole strips.
template <class Tile, class Pixels, class Steps, class ImageAt, class FilterAt, class Term, class Finish>
PRANGE_DEVICE void contract_windows(Pixels pixels, unsigned filters, Steps steps, ImageAt image_at, FilterAt filter_at,
                                    Term term, Finish finish) {
  Loop down = pixels[Pixels::count > 1 ? Pixels::count - 2 : 0];
  unsigned tiles_across = (filters + Tile::filters - 1) / Tile::filters;
  unsigned strips_down = (down.trips + Tile::pixels - 1) / Tile::pixels;
  unsigned strips = (unsigned)pixels.total() / down.trips * strips_down;
  unsigned wanted = blockIdx.x / tiles_across * Tile::threads + threadIdx.x, own = least(wanted, strips - 1);
  unsigned others = own / down.pitch / strips_down * down.pitch + own % down.pitch;
  unsigned top = own / down.pitch % strips_down * Tile::pixels;
  unsigned fetched_top = down.trips < Tile::pixels ? 0 : least(top, down.trips - Tile::pixels); // inside the edge
  unsigned first_filter = blockIdx.x % tiles_across * Tile::filters;

  Strip<Tile, ImageAt, FilterAt, Term> strip = {image_at,     filter_at, term, down.position(others, fetched_top),
                                                first_filter, filters,   down};
  strip.taps = strip.find_taps(steps);
  if (Tile::run > 1 && strip.has_runs(pixels, steps))
    strip.template add_passes<Tile::run>(steps.total());
  else
    strip.template add_passes<1>(steps.total());

  PRANGE_UNROLL
  for (int i = 0; i < Tile::pixels; i++) {
    if (wanted >= strips || fetched_top + i < top || fetched_top + i >= down.trips)
      continue;
    PRANGE_UNROLL
    for (int j = 0; j < Tile::filters; j++)
      if (filters % Tile::filters == 0 || first_filter + j < filters) // with no test left, the stores can merge
        finish(strip.first_pixel + i * down.pitch, first_filter + j, strip.sums[i][j]);
  }
}

} // namespace prange
