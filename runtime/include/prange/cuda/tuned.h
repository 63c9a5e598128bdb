// prange/cuda/tuned.h: what a kernel needs when it is compiled at run time. The tuner defines PRANGE_VARIANT, the
// argument of its template. That may be `tuned_variant`, which PRANGE_TILE_* or PRANGE_WINDOW_* describe.
#pragma once
#include "contract.h"
#include "memory.h"

namespace prange {

template <int bytes, class T> PRANGE_DEVICE T *with_alignment(T *pointer) {
  return bytes == 16 ? aligned(pointer) : pointer;
}

constexpr int tuned_variant = -1;

#if defined PRANGE_WINDOW_PIXELS
template <class T>
struct Tiling<T, tuned_variant> : WindowTile<T, PRANGE_WINDOW_PIXELS, PRANGE_WINDOW_FILTERS, PRANGE_WINDOW_LOAD_BYTES,
                                             PRANGE_WINDOW_IN_PLACE, PRANGE_WINDOW_IMAGE_AXIS == 1> {};
#elif PRANGE_TILE_IS_DIRECT
template <class T>
struct Tiling<T, tuned_variant> : DirectTile<T, PRANGE_TILE_ROWS, PRANGE_TILE_COLUMNS, PRANGE_TILE_OWN_ROWS> {};
#elif defined PRANGE_TILE_ROWS
template <class T>
struct Tiling<T, tuned_variant>
    : StagedTile<T, PRANGE_TILE_ROWS, PRANGE_TILE_COLUMNS, PRANGE_TILE_OWN_ROWS, PRANGE_TILE_OWN_COLUMNS> {};
#endif

} // namespace prange

// What the tuner looks up, given the kernel's tiling. On a GPU it finds the kernel as the only one in the module.
#ifdef PRANGE_CUDASIM
#define PRANGE_OFFER(...)                                                                                              \
  extern "C" __attribute__((visibility("default")))                                                                    \
  const prange_kernel prange_offer = {PRANGE_KERNEL(PRANGE_CHOSEN), __VA_ARGS__};
#else
#define PRANGE_OFFER(...)                                                                                              \
  extern "C" {                                                                                                         \
  __device__ prange_tiling prange_offer = __VA_ARGS__;                                                                 \
  }
#endif
