// prange/cuda/spread.h: which thread runs which iterations.
#pragma once
#include "platform.h"

namespace prange {

// Unrolled steps have no branch between them, so their loads overlap.
template <int unroll, class Index, class Stride, class Body>
PRANGE_DEVICE void spread_slice(Index index, Stride stride, Index count, Body body) {
  PRANGE_NO_UNROLL
  for (; index + (unroll - 1) * stride < count; index += unroll * stride) {
    PRANGE_UNROLL
    for (int step = 0; step < unroll; step++)
      body(index + step * stride);
  }
  PRANGE_UNROLL
  for (int step = 0; step < unroll - 1; step++)
    if (index + step * stride < count)
      body(index + step * stride);
}

// In the type of the loop's counter, the compiler sees which loads the rows have in common.
template <int rows, class Counter, class Body> PRANGE_DEVICE void spread_strip(long strip, long count, Body body) {
  long first = strip * rows;
  if (first + rows <= least<long>(count, sizeof(Counter) < 8 ? __INT_MAX__ : count)) {
    Counter start = prange_opaque((Counter)first);
    PRANGE_UNROLL
    for (int row = 0; row < rows; row++)
      body(start + row);
  } else {
    PRANGE_NO_UNROLL
    for (long index = first; index < least(first + rows, count); index++)
      body(index);
  }
}

// Neighbouring threads that run one iteration together: all compute its scalars, and they share out its inner loops.
// The size is a power of two. A team larger than a warp is the whole block.
struct Team {
  int size, lane;
  unsigned mask;

  PRANGE_DEVICE explicit Team(int size) : size(size), lane(threadIdx.x & (size - 1)) {
    mask = size >= PRANGE_WARP ? ~0u : ((1u << size) - 1) << (lane_in_warp() - lane);
  }

  PRANGE_DEVICE bool leads() const { return lane == 0; }
  PRANGE_DEVICE unsigned divide(unsigned threads) const { return threads >> __popcll(size - 1); }

  PRANGE_DEVICE void sync() const {
    if (size > PRANGE_WARP)
      __syncthreads();
    else if (size > 1)
      __syncwarp(mask);
  }

  template <int unroll, class Index, class Body> PRANGE_DEVICE void spread(Index count, Body body) const {
    spread_slice<unroll>((Index)lane, size, count, body);
  }

  // Every member gets the same bits: the members' values, folded with the leader's first.
  template <class T, class Fold> PRANGE_DEVICE T reduce(T value, Fold fold) const {
    for (int gap = 1; gap < least<int>(size, PRANGE_WARP); gap *= 2) {
      T other = shuffle(mask, value, lane_in_warp() ^ gap);
      value = fold(lane & gap ? other : value, lane & gap ? value : other);
    }
    if (size <= PRANGE_WARP)
      return value;
    T *slots = warp_slots<T>();
    if (lane_in_warp() == 0)
      slots[warp_in_block()] = value;
    __syncthreads();
    value = slots[0];
    for (int warp = 1; warp < size / PRANGE_WARP; warp++)
      value = fold(value, slots[warp]);
    __syncthreads();
    return value;
  }

  // Joins the members' argmins or argmaxes. A `stamp` counts the steps up to a member's last change, or is 0.
  template <class Stamp, class T, class... Payloads>
  PRANGE_DEVICE void choose(bool is_max, bool keeps_first, Stamp stamp, T &best, Payloads &...payloads) const {
    struct Candidate {
      T value;
      Stamp stamp;
    } winner = reduce(Candidate{best, stamp}, [=](Candidate a, Candidate b) {
      bool wins_tie = b.value == a.value && (b.stamp < a.stamp) == keeps_first;
      return b.stamp && (!a.stamp || (is_max ? b.value > a.value : b.value < a.value) || wins_tie) ? b : a;
    });
    best = winner.value;
    ((payloads = take(stamp && stamp == winner.stamp, payloads)), ...);
  }

  // The value of the member that `is_chosen`, or else the leader's.
  template <class T> PRANGE_DEVICE T take(bool is_chosen, T value) const {
    struct Offer {
      T value;
      bool is_chosen;
    };
    return reduce(Offer{value, is_chosen}, [](Offer a, Offer b) { return b.is_chosen ? b : a; }).value;
  }
};

// The iterations along one axis of the grid: all up to a count, or those of one stage.
struct Span {
  long first, end;

  PRANGE_DEVICE Span(long count) : first(0), end(count) {}
  PRANGE_DEVICE Span(const prange_launch &launch) : first(launch.first), end(launch.end) {}
};

// Most threads make one trip, so the compiler must not spend instructions on preparing for more.
template <class Body> PRANGE_DEVICE void stride_over(long first, long stride, Span span, Body body) {
  PRANGE_NO_UNROLL
  for (long index = span.first + first; index < span.end; index += stride)
    body(prange_opaque(index));
}

// Each covers a span with one axis of the grid, however large that is.
template <class Body> PRANGE_DEVICE void spread_x(const Team &team, Span span, Body body) {
  long teams = team.divide(blockDim.x);
  stride_over(blockIdx.x * teams + team.divide(threadIdx.x), gridDim.x * teams, span, body);
}

template <class Body> PRANGE_DEVICE void spread_y(Span span, Body body) {
  stride_over(blockIdx.y * blockDim.y + threadIdx.y, gridDim.y * blockDim.y, span, body);
}

template <class Body> PRANGE_DEVICE void spread_z(Span span, Body body) {
  stride_over(blockIdx.z * blockDim.z + threadIdx.z, gridDim.z * blockDim.z, span, body);
}

// For small bodies, a warp takes a run of `steps` times its width, and `visit` gets each thread's first iteration in
// it. The block's width is a multiple of a warp's, or else covers the span.
template <int steps, class Visit> PRANGE_DEVICE void spread_runs(Span span, Visit visit) {
  unsigned lane = threadIdx.x % PRANGE_WARP;
  long first = (long)blockIdx.x * (blockDim.x * steps) + ((threadIdx.x - lane) * steps + lane);
  stride_over(first, (long)gridDim.x * (blockDim.x * steps), span, visit);
}

// In the type of the loop's counter, the steps differ only in the constant offsets of their loads and stores.
template <int steps, class Counter, class Body> PRANGE_DEVICE void spread_x(Span span, Body body) {
  long whole_runs_below =
      least<long>(span.end, sizeof(Counter) < 8 ? __INT_MAX__ : span.end) - (steps - 1) * PRANGE_WARP;
  spread_runs<steps>(span, [&](long first) {
    if (first < whole_runs_below) {
      Counter start = prange_opaque((Counter)first);
      PRANGE_UNROLL
      for (int step = 0; step < steps; step++)
        body(start + step * PRANGE_WARP);
    } else {
      PRANGE_UNROLL
      for (int step = 0; step < steps; step++)
        if (first + step * PRANGE_WARP < span.end)
          body(first + step * PRANGE_WARP);
    }
  });
}

template <int steps, class Fetch, class Body> PRANGE_DEVICE void spread_x_fetching(Span span, Fetch fetch, Body body) {
  spread_runs<steps>(span, [&](long first) {
    long end = least(first + steps * PRANGE_WARP, span.end);
    if (first + (steps - 1) * PRANGE_WARP < end) {
      PRANGE_UNROLL
      for (int step = 0; step < steps; step++)
        fetch(first + step * PRANGE_WARP);
    }
    PRANGE_NO_UNROLL
    for (long index = first; index < end; index += PRANGE_WARP)
      body(index);
  });
}

// Like spread_x, until some thread's `first` names an earlier iteration.
template <class T, class Body>
PRANGE_DEVICE void search(const prange_launch &launch, long count, const T &first, Body body) {
  long *found = &launch.signals->first_found;
  long stride = (long)gridDim.x * blockDim.x;
  for (long index = (long)blockIdx.x * blockDim.x + threadIdx.x; index < count; index += stride) {
    if (index > *(volatile long *)found)
      return;
    body(index);
    if (first <= index)
      atomicMin((long long *)found, (long long)first);
  }
}

// A thread's consecutive iterations. All threads of a block have equally many shares, of which some may be empty.
struct Share {
  long round, size, trips; // in a round, each thread of one block has a share

  PRANGE_DEVICE Share(const prange_launch &launch, long trips) : round(blockIdx.x), size(launch.share), trips(trips) {}
  PRANGE_DEVICE long rounds() const { return (trips + size * PRANGE_BLOCK - 1) / (size * PRANGE_BLOCK); }
  PRANGE_DEVICE bool exists() const { return round * PRANGE_BLOCK * size < trips; }
  PRANGE_DEVICE void advance() { round += gridDim.x; }
  PRANGE_DEVICE long number() const { return round * PRANGE_BLOCK + threadIdx.x; }

  template <class Body> PRANGE_DEVICE void each(Body body) const {
    PRANGE_UNROLL_BY_4
    for (long index = number() * size, end = least(index + size, trips); index < end; index++)
      body(index);
  }
};

} // namespace prange
