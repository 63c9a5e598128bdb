// prange/cuda/simulated.h: the part of CUDA that the other headers use, for a host compiler and the simulator.
// Simulated threads take turns and are never interrupted, so plain code is atomic.
#pragma once
#include "../sim.h"
#include <prange/generated.h>
#undef NDEBUG // it would hide __assert_fail
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define threadIdx prange_sim.thread
#define blockIdx prange_sim.block
#define blockDim prange_sim.block_size
#define gridDim prange_sim.grid_size
#define __syncthreads() prange_sim_sync_block(__LINE__)

static inline void __threadfence() {}
static inline void __syncwarp(unsigned mask) { prange_sim_shuffle(mask, 0, __builtin_ctz(mask)); }
static inline unsigned __shfl_sync(unsigned mask, unsigned value, int lane) {
  return prange_sim_shuffle(mask, value, lane);
}

static inline unsigned __ballot_sync(unsigned mask, bool vote) { return prange_sim_vote(mask, vote); }

static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int __popcll(unsigned long bits) { return __builtin_popcountl(bits); }
static inline int __clzll(long bits) { return bits ? __builtin_clzl(bits) : 64; }
static inline int __ffsll(long bits) { return __builtin_ffsl(bits); }
static inline float __fmul_rn(float a, float b) {
  volatile float product = a * b;
  return product;
}
static inline double __dmul_rn(double a, double b) {
  volatile double product = a * b;
  return product;
}
static inline float rsqrtf(float x) { return 1 / sqrtf(x); }
static inline double rsqrt(double x) { return 1 / sqrt(x); }

template <class T> static inline T prange_exchange(T *place, T value) {
  T old = *place;
  *place = value;
  return old;
}
template <class T> static inline T atomicAdd(T *place, T value) { return prange_exchange<T>(place, *place + value); }
template <class T> static inline T atomicMin(T *place, T value) {
  return prange_exchange(place, value < *place ? value : *place);
}
template <class T> static inline T atomicCAS(T *place, T expected, T value) {
  return prange_exchange(place, *place == expected ? value : *place);
}
static inline unsigned atomicInc(unsigned *place, unsigned last) {
  return prange_exchange(place, *place >= last ? 0 : *place + 1);
}

namespace prange {

static inline char *shared_memory() { return prange_sim.shared; }

// Unpacks the array of arguments, as a launch does.
template <class... Parameters, class... Taken>
static inline void call_with(void (*kernel)(Parameters...), void **arguments, Taken... taken) {
  if constexpr (sizeof...(Taken) == sizeof...(Parameters))
    kernel(*static_cast<Parameters *>(taken)...);
  else
    call_with(kernel, arguments + 1, taken..., *arguments);
}
template <auto kernel> static void run_thread(void **arguments) { call_with(kernel, arguments); }

} // namespace prange

#define PRANGE_KERNEL(...) ((const void *)prange::run_thread<__VA_ARGS__>)
#define PRANGE_UNROLL
#define PRANGE_UNROLL_BY_4
#define PRANGE_NO_UNROLL
