// prange/cuda/atomic.h: atomic updates of any number with any operator, in global or shared memory.
#pragma once
#include "complex.h"

namespace prange {

template <class T> PRANGE_DEVICE bool same_bits(const T &a, const T &b) {
  struct Words {
    unsigned long low, high;
  } left = bit_cast<Words>(a), right = bit_cast<Words>(b);
  return left.low == right.low && left.high == right.high;
}

// Swaps the whole word that holds a narrow value. An update that changes nothing, as most of a minimum's do, only
// reads.
template <class Word, class T, class Fold> PRANGE_DEVICE void swap_until_done(T *place, T value, Fold fold) {
  Word *word = reinterpret_cast<Word *>((char *)place - (unsigned long)place % sizeof(Word));
  int shift = sizeof(T) < sizeof(Word) ? 8 * ((unsigned long)place % sizeof(Word)) : 0;
  Word field = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << shift;
  for (Word seen = *(volatile Word *)word, expected;;) {
    expected = seen;
    Word wanted = (seen & ~field) | bit_cast<Word>(T(fold(bit_cast<T>(Word(seen >> shift)), value))) << shift;
    if (wanted == expected || (seen = atomicCAS(word, expected, wanted)) == expected)
      return;
  }
}

template <class T, class Fold> PRANGE_DEVICE void atomic_fold(T *place, T value, Fold fold) {
  if constexpr (sizeof(T) == 8)
    swap_until_done<unsigned long long>(place, value, fold);
  else
    swap_until_done<unsigned>(place, value, fold);
}

template <bool is_shared, class T> PRANGE_DEVICE void atomic_add(T *place, T value) {
  if constexpr (is_same<T, float> && !is_shared) { // the hardware's own flushes denormals to zero
    if (::fabsf(value) >= 0x1p-100f)
      atomicAdd(place, value);
    else
      atomic_fold(place, value, [](T a, T b) { return a + b; });
  } else if constexpr (is_same<T, float> || is_same<T, double>) {
    atomicAdd(place, value);
  } else if constexpr (sizeof(T) == 8 && is_shared) { // shared memory adds only 32 bits at once
    unsigned *halves = reinterpret_cast<unsigned *>(place), low = (unsigned)value;
    unsigned high = (unsigned)((unsigned long)value >> 32) + (atomicAdd(halves, low) + low < low);
    if (high)
      atomicAdd(halves + 1, high);
  } else if constexpr (sizeof(T) == 8) {
    atomicAdd(reinterpret_cast<unsigned long long *>(place), (unsigned long long)value);
  } else if constexpr (sizeof(T) == 4) {
    atomicAdd(reinterpret_cast<unsigned *>(place), (unsigned)value);
  } else {
    atomic_fold(place, value, [](T a, T b) { return T(a + b); });
  }
}

template <bool is_shared, class T> PRANGE_DEVICE void atomic_add(Complex<T> *place, Complex<T> value) {
  atomic_add<is_shared>(&place->real, value.real);
  atomic_add<is_shared>(&place->imaginary, value.imaginary);
}

} // namespace prange
