// prange/cuda/claims.h: a table of who has touched each cell of an array, in the launch's cleared workspace.
#pragma once
#include "platform.h"

namespace prange {

// An entry is twice its owner, plus 1 if that has written. Iteration -1 stands for several readers.
static PRANGE_DEVICE bool clashes_at(unsigned *entry, long iteration, bool is_write) {
  const unsigned several = 2, mine = 2 * (unsigned)(iteration + 2);
  for (unsigned seen = 0, expected;;) {
    expected = seen;
    bool is_foreign = seen && ((seen & ~1u) != mine || mine == several);
    if (is_foreign && (is_write || (seen & 1)))
      return true;
    unsigned wanted = is_foreign ? several : mine | (seen & 1) | is_write;
    if (wanted == expected || (seen = atomicCAS(entry, expected, wanted)) == expected)
      return false;
  }
}

// Enters the touch of [low, high) in the table of the array [start, end), which begins at entry `first`. Returns
// whether it may conflict with another; one that is too long for a thread to enter always may.
template <class Flag>
PRANGE_DEVICE Flag claim(const prange_launch &launch, long first, long cell, long start, long end, long iteration,
                         long low, long high, int is_write) {
  const unsigned long longest = 256;
  low = low < start ? start : low;
  high = least(high, end);
  if (low >= high)
    return 0;
  unsigned long from = (unsigned long)(low - start) / cell, to = (unsigned long)(high - 1 - start) / cell;
  bool clashes = to - from >= longest;
  PRANGE_NO_UNROLL
  for (; from <= to && !clashes; from++)
    clashes = clashes_at(reinterpret_cast<unsigned *>(launch.workspace) + first + from, iteration, is_write);
  return clashes;
}

} // namespace prange
