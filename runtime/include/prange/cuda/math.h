// prange/cuda/math.h: functions for --fp=fast that suit unrolled loops better than CUDA's.
#pragma once
#include "platform.h"

namespace prange {

static PRANGE_DEVICE double from_high_word(unsigned word) { return bit_cast<double>((unsigned long)word << 32); }

// Within 2 ulp. It has no branch, so several calls overlap and share their constants.
static PRANGE_DEVICE double straight_exp(double x) {
  constexpr double rounder = 0x1.8p52, ln2_high = 0x1.62e42fefa39efp-1, ln2_low = 0x1.abc9e3b39803fp-56;
  constexpr double terms[] = {0x1.af38a9b0ec855p-26,
                              0x1.289185613a3d6p-22,
                              0x1.71de0dae63bb3p-19,
                              0x1.a019b90d2ae7ap-16,
                              0x1.a01a01a7c41d5p-13,
                              0x1.6c16c1788bd90p-10,
                              0x1.11111111109b3p-7,
                              0x1.5555555553d63p-5,
                              0x1.5555555555556p-3,
                              0x1.0000000000001p-1,
                              1,
                              1};
  unsigned high = bit_cast<unsigned long>(x) >> 32;
  constexpr unsigned sign = 1u << 31, word_of_1024 = 0x40900000, word_of_infinity = 0x7ff00000;
  if ((high & ~sign) - word_of_1024 <= word_of_infinity - word_of_1024) // the result is infinite or zero; no quiet NaN
    x = from_high_word((high & sign) | word_of_1024);

  double shifted = ::fma(x, 0x1.71547652b82fep0, rounder), whole = shifted - rounder;
  double rest = ::fma(whole, -ln2_low, ::fma(whole, -ln2_high, x)), sum = terms[0];
  PRANGE_UNROLL
  for (int i = 1; i < 12; i++)
    sum = ::fma(sum, rest, terms[i]);
  int power = bit_cast<int>(shifted), half = power >> 1; // two factors reach the denormals
  return sum * from_high_word((1023u + half) << 20) * from_high_word((1023u + power - half) << 20);
}

} // namespace prange
