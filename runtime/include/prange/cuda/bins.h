// prange/cuda/bins.h: an array that the iterations accumulate into. The run-time library chooses the strategy.
#pragma once
#include "atomic.h"
#include "spread.h"

namespace prange {

// All threads of the grid must call `start` and `finish`. The members of a team never update one element at once.
template <class T, bool is_sum, class Fold> struct Bins {
  const prange_launch &launch;
  const prange_bins &where;
  Team team;
  T identity;
  Fold fold;
  long shift = 0; // from an element to the thread's copy of it, in the pool or counted within shared memory

  PRANGE_DEVICE T *array() const { return reinterpret_cast<T *>(where.low); }
  PRANGE_DEVICE T *shared() const { return reinterpret_cast<T *>(shared_memory() + where.shared_offset); }
  PRANGE_DEVICE int copies() const {
    return where.strategy == PRANGE_BINS_PER_BLOCK ? 1 : team.divide(threads_in_block());
  }
  PRANGE_DEVICE T *pool(long block) const { return reinterpret_cast<T *>(where.pool) + block * copies() * where.pitch; }
  PRANGE_DEVICE T *block_copies() const { return where.pool ? pool(block_in_grid()) : shared(); }

  template <bool is_shared> PRANGE_DEVICE void update_atomically(T *place, T value) const {
    if constexpr (is_sum)
      atomic_add<is_shared>(place, value);
    else
      atomic_fold(place, value, fold);
  }

  PRANGE_DEVICE void start() {
    if (where.strategy == PRANGE_BINS_DIRECT)
      return;
    long own = where.strategy == PRANGE_BINS_PER_BLOCK ? 0 : team.divide(thread_in_block()) * where.pitch * sizeof(T);
    shift = (where.pool ? (long)pool(block_in_grid()) : where.shared_offset) + own - (long)where.low;
    for (long i = thread_in_block(); i < copies() * where.pitch; i += threads_in_block())
      block_copies()[i] = identity;
    __syncthreads();
  }

  PRANGE_DEVICE void update(T *place, T value) const {
    T *in_shared = reinterpret_cast<T *>(shared_memory() + ((unsigned)(long)place + (unsigned)shift));
    T *in_pool = reinterpret_cast<T *>((long)place + shift);
    if (where.strategy == PRANGE_BINS_PER_TEAM)
      *in_shared = fold(*in_shared, value);
    else if (where.strategy == PRANGE_BINS_PER_BLOCK)
      update_atomically<true>(in_shared, value);
    else if (where.strategy == PRANGE_BINS_DIRECT)
      update_atomically<false>(place, value);
    else
      *in_pool = fold(*in_pool, value);
  }

  // The range may have holes that hold other data, so elements that got no update are left alone.
  PRANGE_DEVICE void finish() const {
    if (where.strategy == PRANGE_BINS_DIRECT)
      return;
    __syncthreads();
    T *first = block_copies();
    for (long bin = thread_in_block(); bin < where.count; bin += threads_in_block()) {
      T total = first[bin];
      for (int copy = 1; copy < copies(); copy++)
        total = fold(total, first[copy * where.pitch + bin]);
      if (where.pool)
        first[bin] = total;
      else if (!same_bits(total, identity))
        update_atomically<false>(array() + bin, total);
    }
    if (where.pool && is_last_block(&launch.signals->tickets[where.ticket]))
      merge_blocks_in_order();
  }

  PRANGE_DEVICE void merge_blocks_in_order() const {
    for (long bin = thread_in_block(); bin < where.count; bin += threads_in_block()) {
      T total = identity;
      for (long block = 0; block < blocks_in_grid(); block++)
        total = fold(total, pool(block)[bin]);
      if (!same_bits(total, identity))
        array()[bin] = fold(array()[bin], total);
    }
  }
};

template <bool is_sum, class T, class Fold>
PRANGE_DEVICE Bins<T, is_sum, Fold> bins(const prange_launch &launch, const prange_bins &where, const Team &team,
                                         T identity, Fold fold) {
  Bins<T, is_sum, Fold> made = {launch, where, team, identity, fold};
  made.start();
  return made;
}

} // namespace prange
