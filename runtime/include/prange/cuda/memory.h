// prange/cuda/memory.h: a thread's scratch memory, and the device's copy of what a host address names.
#pragma once
#include "platform.h"

namespace prange {

// With `lane_bytes`, the warp's buffers are interleaved in elements of that size, so that equal subscripts are
// neighbours in memory and unequal ones lie in different banks. The kernel then multiplies subscripts by PRANGE_WARP.
static PRANGE_DEVICE long scratch_offset(const prange_pad &pad, long lane_bytes) {
  return warp_in_block() * PRANGE_WARP * pad.bytes + lane_in_warp() * (lane_bytes ? lane_bytes : pad.bytes);
}

static PRANGE_DEVICE unsigned char *shared_scratch(const prange_pad &pad, long lane_bytes) {
  return (unsigned char *)shared_memory() + (int)(pad.shared_offset + scratch_offset(pad, lane_bytes));
}

static PRANGE_DEVICE unsigned char *scratch(const prange_pad &pad, long lane_bytes) {
  if (!pad.pool)
    return shared_scratch(pad, lane_bytes);
  long threads = (threads_in_block() + PRANGE_WARP - 1) / PRANGE_WARP * PRANGE_WARP;
  return (unsigned char *)pad.pool + block_in_grid() * threads * pad.bytes + scratch_offset(pad, lane_bytes);
}

// The results of slices, from one kernel to the next.
template <class T> PRANGE_DEVICE void keep(const prange_launch &launch, long cell, T value) {
  *reinterpret_cast<T *>(launch.workspace + cell) = value;
}

template <class T> PRANGE_DEVICE T kept(const prange_launch &launch, long cell) {
  return *reinterpret_cast<const T *>(launch.workspace + cell);
}

// All threads call this before any calls `translate`, which device functions can then do without a parameter.
static PRANGE_DEVICE void share_mappings(const prange_launch &launch) {
  if (thread_in_block() == 0) {
    shared_header().mappings = launch.mappings;
    shared_header().mapping_count = launch.mapping_count;
  }
  __syncthreads();
}

// An address that is not in the table is the device's own already. `offset` is that of the bytes to be touched.
template <class T> __device__ inline T *translate(T *pointer, long offset = 0) {
  const prange_mapping *first = shared_header().mappings;
  long address = (long)pointer + offset, count = shared_header().mapping_count;
  for (; count > 1; count -= count / 2)
    if (first[count / 2].low <= address)
      first += count / 2;
  bool is_mapped = count > 0 && first->low <= address && address < first->high;
#ifdef PRANGE_CUDASIM
  if (!is_mapped)
    prange_sim_check_address(address);
#endif
  return is_mapped ? (T *)((long)pointer + first->shift) : pointer;
}

// Lets the compiler load neighbouring fields at once.
template <class T> PRANGE_DEVICE T *aligned(T *pointer) {
  return static_cast<T *>(__builtin_assume_aligned(pointer, 16));
}

} // namespace prange
