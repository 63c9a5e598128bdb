// prange/cuda/platform.h: threads, shared memory and shuffles, the same on the GPU and in the simulator.
#pragma once
#include "../gpu_launch.h"

#ifdef PRANGE_CUDASIM
#include "simulated.h"
#else
#ifdef __CUDACC_RTC__ // NVRTC has no system headers
#define INFINITY __int_as_float(0x7f800000)
#define __assert_fail(what, file, line, function) __assertfail(what, file, line, function, sizeof(char))
#else
#undef NDEBUG // it would hide __assert_fail
#include <assert.h>
#endif

namespace prange {
static __device__ __forceinline__ char *shared_memory() {
  extern __shared__ __align__(16) char prange_shared_bytes[];
  return prange_shared_bytes;
}
} // namespace prange

#define PRANGE_KERNEL(...) ((const void *)__VA_ARGS__)
#define PRANGE_UNROLL _Pragma("unroll")
#define PRANGE_UNROLL_BY_4 _Pragma("unroll 4")
#define PRANGE_NO_UNROLL _Pragma("unroll 1")
#endif

#define PRANGE_DEVICE __device__ __forceinline__
#define PRANGE_EXPORT extern "C" __attribute__((visibility("hidden"))) const prange_kernel

namespace prange {

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;

template <class T> PRANGE_DEVICE T least(T a, T b) { return b < a ? b : a; }

template <class To, class From> PRANGE_DEVICE To bit_cast(const From &from) {
  To to = {};
  ::memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// The same value, of which the compiler then knows nothing.
template <class T> PRANGE_DEVICE T prange_opaque(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8)
    asm volatile("" : "+l"(value));
  else
    asm volatile("" : "+r"(value));
#endif
  return value;
}

// Starts loads into the cache.
template <class... T> PRANGE_DEVICE void prefetch([[maybe_unused]] const T *...addresses) {
#ifdef __CUDA_ARCH__
  const void *all[] = {addresses...};
  for (const void *address : all)
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

// Lets an array be a parameter.
template <class T> struct Box {
  T value;
};

static PRANGE_DEVICE int thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
static PRANGE_DEVICE int threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
static PRANGE_DEVICE int lane_in_warp() { return thread_in_block() & (PRANGE_WARP - 1); }
static PRANGE_DEVICE int warp_in_block() { return (unsigned)thread_in_block() / PRANGE_WARP; }
static PRANGE_DEVICE long block_in_grid() {
  return blockIdx.x + gridDim.x * (blockIdx.y + (long)gridDim.y * blockIdx.z);
}
static PRANGE_DEVICE long blocks_in_grid() { return (long)gridDim.x * gridDim.y * gridDim.z; }

struct SharedHeader {
  const prange_mapping *mappings;
  long mapping_count;
  bool is_last;
};
static_assert(sizeof(SharedHeader) <= PRANGE_SHARED_HEADER, "the library sets aside that much");

static PRANGE_DEVICE SharedHeader &shared_header() { return *reinterpret_cast<SharedHeader *>(shared_memory()); }
template <class T> PRANGE_DEVICE T *warp_slots() {
  return reinterpret_cast<T *>(shared_memory() + PRANGE_SHARED_HEADER);
}

// The value that `lane` has. All lanes in `mask` must call this.
template <class T> PRANGE_DEVICE T shuffle(unsigned mask, const T &value, int lane) {
  struct Words {
    unsigned at[(sizeof(T) + 3) / 4];
  } words = bit_cast<Words>(value);
  PRANGE_UNROLL
  for (unsigned &word : words.at)
    word = __shfl_sync(mask, word, lane);
  return bit_cast<T>(words);
}

// True in all threads of the block that gets here last, which then sees what the others wrote before.
static PRANGE_DEVICE bool is_last_block(unsigned *ticket) {
  __threadfence();
  __syncthreads();
  unsigned last = (unsigned)blocks_in_grid() - 1;
  if (thread_in_block() == 0)
    shared_header().is_last = atomicInc(ticket, last) == last;
  __syncthreads();
  __threadfence();
  return shared_header().is_last;
}

} // namespace prange
