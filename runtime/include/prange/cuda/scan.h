// prange/cuda/scan.h: a scan in one pass. Each block adds up a tile, publishes that sum, and looks back through the
// earlier tiles for one that has published its running total (Merrill and Garland's decoupled look-back).
// A warp takes consecutive rows of 32 iterations, so loads and stores are coalesced without a transposition.
#pragma once
#include "reduce.h"

namespace prange {

enum Order { IN_ORDER, IN_ANY_ORDER, AS_INTEGER_SUM }; // what a merge allows

// A tile's place in the cleared workspace. Each word carries the status, so a reader needs no fence.
template <class State> struct Notice {
  enum Status { EMPTY, OWN_SUM, RUNNING_TOTAL };
  struct Words {
    unsigned at[(sizeof(State) + 3) / 4];
  };
  static constexpr int count = sizeof(Words) / 4;
  volatile unsigned long *slots;

  PRANGE_DEVICE Notice(const prange_launch &launch, long tile)
      : slots(reinterpret_cast<unsigned long *>(launch.workspace) + tile * count) {}

  PRANGE_DEVICE void publish(Status status, const State &state) const {
    Words words = bit_cast<Words>(state);
    for (int i = 0; i < count; i++)
      slots[i] = (unsigned long)status << 32 | words.at[i];
  }

  PRANGE_DEVICE Status wait(State &state) const {
    for (;;) {
      Words words;
      unsigned statuses = 0;
      for (int i = 0; i < count; i++) {
        unsigned long slot = slots[i];
        words.at[i] = (unsigned)slot;
        statuses |= 1u << (slot >> 32);
      }
      state = bit_cast<State>(words);
      if (statuses == 1 << OWN_SUM || statuses == 1 << RUNNING_TOTAL)
        return statuses == 1 << OWN_SUM ? OWN_SUM : RUNNING_TOTAL;
    }
  }
};

template <int rows, Order order, class State, class Merge> struct OnePass {
  const Reduction<State, Merge> &reduction;
  long trips;
  using Scan = typename Reduction<State, Merge>::Scan;

  // All lanes call `visit` for each of the warp's rows, with their own index and whether that exists.
  template <class Visit> PRANGE_DEVICE void each_row(Visit visit) const {
    long first = ((long)blockIdx.x * PRANGE_BLOCK + (threadIdx.x & -PRANGE_WARP)) * rows, lane = lane_in_warp();
    if (first + rows * PRANGE_WARP <= trips) {
      PRANGE_UNROLL
      for (int row = 0; row < rows; row++)
        visit(first + lane + row * PRANGE_WARP, true);
    } else {
      PRANGE_NO_UNROLL
      for (; first < trips; first += PRANGE_WARP)
        visit(first + lane, first + lane < trips);
    }
  }

  PRANGE_DEVICE State warp_total(State state) const {
    return Team(PRANGE_WARP).reduce(state, [&](const State &a, const State &b) { return reduction.join(a, b); });
  }

  // A filter counts by ones, and a vote adds those at once.
  PRANGE_DEVICE Scan scan_row(State state) const {
    int lane = lane_in_warp();
    if constexpr (order == AS_INTEGER_SUM) {
      unsigned long step = bit_cast<unsigned long>(state);
      if (!__ballot_sync(~0u, step > 1)) {
        unsigned ones = __ballot_sync(~0u, step != 0);
        return {bit_cast<State>((long)__popc(ones & ((1u << lane) - 1))), bit_cast<State>((long)__popc(ones))};
      }
    }
    state = reduction.scan_warp(state);
    State before = shuffle(~0u, state, lane > 0 ? lane - 1 : 0);
    return {lane > 0 ? before : reduction.identity, shuffle(~0u, state, PRANGE_WARP - 1)};
  }

  // One warp calls this. Its last lane looks at the nearest tile.
  PRANGE_DEVICE State look_back() const {
    State before = reduction.identity;
    for (long tile = (long)blockIdx.x - PRANGE_WARP + lane_in_warp();; tile -= PRANGE_WARP) {
      State state = reduction.identity;
      bool is_total = tile < 0 || Notice<State>(reduction.launch, tile).wait(state) == Notice<State>::RUNNING_TOTAL;
      unsigned totals = __ballot_sync(~0u, is_total);
      before = reduction.join(warp_total(totals >> lane_in_warp() > 1 ? reduction.identity : state), before);
      if (totals)
        return before;
    }
  }

  // The merge of the seed and all before this warp, given the warp's own part. A seed may only be a merge's first
  // operand, so no tile publishes it.
  PRANGE_DEVICE State before_warp(const State &own, const State &seed) const {
    constexpr int warps = PRANGE_BLOCK / PRANGE_WARP;
    State *slots = warp_slots<State>();
    if (lane_in_warp() == 0)
      slots[warp_in_block()] = own;
    __syncthreads();
    if (warp_in_block() == 0) {
      Scan scan = scan_row(lane_in_warp() < warps ? slots[lane_in_warp()] : reduction.identity);
      Notice<State> notice(reduction.launch, blockIdx.x);
      if (lane_in_warp() == 0)
        notice.publish(notice.OWN_SUM, scan.total);
      State before = look_back(), total = reduction.join(before, scan.total);
      if (lane_in_warp() == 0)
        notice.publish(notice.RUNNING_TOTAL, total);
      if (lane_in_warp() == 0 && blockIdx.x == gridDim.x - 1)
        *static_cast<State *>(reduction.launch.result) = reduction.join(seed, total);
      if (lane_in_warp() < warps)
        slots[lane_in_warp()] = reduction.join(seed, reduction.join(before, scan.before));
    }
    __syncthreads();
    return slots[warp_in_block()];
  }

  template <class Step, class Body> PRANGE_DEVICE void run(const State &seed, Step step, Body body) const {
    auto step_at = [&](long index, bool exists) {
      State state = reduction.identity;
      if (exists)
        step(state, index);
      return state;
    };
    State own = reduction.identity;
    each_row([&](long index, bool exists) {
      reduction.merge(own, order == IN_ORDER ? warp_total(step_at(index, exists)) : step_at(index, exists));
    });
    State running = before_warp(order == IN_ORDER ? own : warp_total(own), seed);
    each_row([&](long index, bool exists) {
      Scan scan = scan_row(step_at(index, exists));
      State state = reduction.join(running, scan.before);
      if (exists)
        body(state, index);
      reduction.merge(running, scan.total);
    });
  }
};

// `step(state, index)` only advances a state; `body(state, index)` does the iteration. Blocks must start in order.
template <int rows, Order order, class State, class Merge, class Step, class Body>
PRANGE_DEVICE void scan(const Reduction<State, Merge> &reduction, long trips, const State &seed, Step step, Body body) {
  OnePass<rows, order, State, Merge>{reduction, trips}.run(seed, step, body);
}

} // namespace prange
