// prange/rows.h: the entries [low, high) of a table of row pointers, seen as one flat array with elements of `size`
// bytes.
#pragma once

typedef unsigned long __attribute__((may_alias)) prange_row;

static inline unsigned long prange_row_gap(const prange_row *rows, long low, long high) {
  return low < high && low + 1 < high ? rows[low + 1] - rows[low] : 0;
}

static inline int prange_rows_are_even(const void *table, long low, long high, long size) {
  const prange_row *rows = (const prange_row *)table;
  unsigned long gap = prange_row_gap(rows, low, high), differences = (unsigned long)((long)gap % size);
  for (long i = low; low < high && i < high - 1 && !differences;)
    for (long end = high - 1 - i > 64 ? i + 64 : high - 1; i < end; i++)
      differences |= rows[i + 1] - rows[i] - gap;
  return !differences;
}

static inline long prange_row_stride(const void *table, long low, long high, long size) {
  return (long)prange_row_gap((const prange_row *)table, low, high) / size;
}

// Where row 0 would be.
static inline void *prange_row_zero(const void *table, long low, long high) {
  const prange_row *rows = (const prange_row *)table;
  return (void *)(low < high ? rows[low] - (unsigned long)low * prange_row_gap(rows, low, high) : 0);
}
