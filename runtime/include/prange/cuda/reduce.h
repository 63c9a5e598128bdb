// prange/cuda/reduce.h: merges the states of all threads in one launch: by warp, by block, and then in the last block.
// States are always merged in the order of their threads, so the merge need not commute and the result repeats.
#pragma once
#include "spread.h"

namespace prange {

// Values that one kernel works out for the next, which is launched before the host could know them.
template <class T> PRANGE_DEVICE void pass_on(const prange_launch &launch, int cell, T value) {
  *reinterpret_cast<T *>(launch.passed + cell) = value;
}

template <class T> PRANGE_DEVICE void receive(const prange_launch &launch, int cell, T &value) {
  if (launch.received)
    value = *reinterpret_cast<const T *>(launch.received + cell);
}

struct Ignore {
  template <class T> PRANGE_DEVICE void operator()(const T &) const {}
};

// `merge(state, later)` changes `state`. All threads of the grid must make the same calls.
template <class State, class Merge> struct Reduction {
  const prange_launch &launch;
  State identity;
  Merge merge;

  struct Scan {
    State before, total;
  };

  PRANGE_DEVICE State join(State earlier, const State &later) const {
    merge(earlier, later);
    return earlier;
  }

  // What the lanes up to this one have.
  PRANGE_DEVICE State scan_warp(State state) const {
    int lane = lane_in_warp();
    for (int gap = 1; gap < PRANGE_WARP; gap *= 2) {
      State earlier = shuffle(~0u, state, lane >= gap ? lane - gap : lane);
      if (lane >= gap)
        state = join(earlier, state);
    }
    return state;
  }

  // What the earlier threads of the block have, and what all have.
  PRANGE_DEVICE Scan scan_block(State state) const {
    int lane = lane_in_warp();
    state = scan_warp(state);
    State in_warp = shuffle(~0u, state, lane > 0 ? lane - 1 : 0);
    State *slots = warp_slots<State>();
    if (lane == PRANGE_WARP - 1)
      slots[warp_in_block()] = state;
    __syncthreads();
    Scan scan = {identity, identity};
    for (int warp = 0; warp < threads_in_block() / PRANGE_WARP; warp++) {
      if (warp == warp_in_block())
        scan.before = lane > 0 ? join(scan.total, in_warp) : scan.total;
      merge(scan.total, slots[warp]);
    }
    __syncthreads();
    return scan;
  }

  PRANGE_DEVICE void record(long partial, const State &state) const {
    Scan scan = scan_block(state);
    if (launch.shares)
      static_cast<State *>(launch.shares)[partial * PRANGE_BLOCK + threadIdx.x] = scan.before;
    if (thread_in_block() == 0)
      static_cast<State *>(launch.partials)[partial] = scan.total;
  }

  // The last block merges `seed` and the partials into the result. In a prefix sweep, it also replaces each partial by
  // the merge of all that comes before it.
  template <class Then = Ignore> PRANGE_DEVICE void conclude(long count, const State &seed, Then then = {}) const {
    if (!is_last_block(&launch.signals->tickets[0]))
      return;
    State *partials = static_cast<State *>(launch.partials);
    long each = (count + threads_in_block() - 1) / threads_in_block();
    long begin = thread_in_block() * each, end = least(begin + each, count);
    State state = identity;
    PRANGE_UNROLL_BY_4
    for (long i = begin; i < end; i++)
      merge(state, partials[i]);
    Scan scan = scan_block(state);
    state = join(seed, scan.before);
    PRANGE_UNROLL_BY_4
    for (long i = launch.shares ? begin : end; i < end; i++) {
      State own = partials[i];
      partials[i] = state;
      merge(state, own);
    }
    if (thread_in_block() == 0) {
      State total = join(seed, scan.total);
      *static_cast<State *>(launch.result) = total;
      then(total);
      launch.signals->first_found = __LONG_MAX__;
    }
  }

  // For sweeps in any order, where each team has one state.
  template <class Then = Ignore>
  PRANGE_DEVICE void finish(const Team &team, const State &state, const State &seed, Then then = {}) const {
    record(block_in_grid(), team.leads() ? state : identity);
    conclude(blocks_in_grid(), seed, then);
  }

  // The merge of all that an earlier prefix sweep found before this share.
  PRANGE_DEVICE State before(const prange_prefix &prefix, const Share &share) const {
    return join(static_cast<const State *>(prefix.partials)[share.round],
                static_cast<const State *>(prefix.shares)[share.number()]);
  }
};

// `start(state)` makes the identity.
template <class State, class Start, class Merge>
PRANGE_DEVICE Reduction<State, Merge> reduction(const prange_launch &launch, Start start, Merge merge) {
  State identity = {};
  start(identity);
  return {launch, identity, merge};
}

} // namespace prange
