// runtime/gpu/memo.h: the results of recent inspections, so that a time loop inspects an index array only once.
// A result is kept only while the library would hear of any change to the memory that it came from.
#pragma once
#include "runtime/gpu/ranges.h"
#include <prange/gpu.h>

enum { MEMO_COUNT = 8 };

typedef struct Memo {
  const prange_kernel *kernel; // NULL if the slot is free
  char *bytes;                 // the arguments, then the result
  RangeSet inputs;
} Memo;

typedef struct Memos {
  Memo items[MEMO_COUNT];
  unsigned long next;
} Memos;

bool prange_memo_recall(const Memos *memos, prange_gpu_sweep *sweep); // fills in the result
void prange_memo_store(Memos *memos, const prange_gpu *gpu, const prange_gpu_sweep *sweep);
void prange_memo_forget(Memos *memos, Range changed);
