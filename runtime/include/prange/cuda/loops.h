// prange/cuda/loops.h: what all tiles share. A contraction's rows, columns and steps each stand for a nest of loops.
#pragma once
#include "platform.h"

namespace prange {

// One loop of a nest whose iterations are numbered jointly. A trip of it advances that position by `pitch`.
struct Loop {
  unsigned trips, pitch;

  // `others` is the joint position of the nest's other loops.
  PRANGE_DEVICE unsigned position(unsigned others, unsigned trip) const {
    return (others / pitch * trips + trip) * pitch + others % pitch;
  }
};

// The outermost comes first.
template <int loop_count> struct Loops {
  static constexpr int count = loop_count;
  long trips[count];

  PRANGE_DEVICE long total(int first = 0) const {
    long product = 1;
    PRANGE_UNROLL
    for (int i = 0; i < count; i++)
      product *= i >= first ? trips[i] : 1;
    return product;
  }
  PRANGE_DEVICE Loop operator[](int i) const { return {(unsigned)trips[i], (unsigned)total(i + 1)}; }
};

template <class... Trips> PRANGE_DEVICE Loops<sizeof...(Trips)> loops(Trips... trips) { return {{trips...}}; }

enum class TileKind { staged, direct, window };

// Neighbouring values that one instruction loads.
template <class T, int length> struct alignas(length * sizeof(T)) Run {
  T at[length];
};

template <class Element> Element element_of(const Element *);

} // namespace prange
