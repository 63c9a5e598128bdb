// prange/memo.h: what one inspection has found since a serial loop around it began, by the values of its inputs.
#pragma once

enum { PRANGE_MEMO_VALUES = 32, PRANGE_MEMO_ENTRIES = 3 }; // buffers take turns in twos or threes

typedef struct prange_findings {
  int are_known;
  long requests; // by which an inspection that is too dear for one call may pay for itself
  long inputs[PRANGE_MEMO_VALUES], results[PRANGE_MEMO_VALUES];
} prange_findings;

typedef struct prange_memo {
  long count; // of all that were ever entered; the oldest gives way
  prange_findings entries[PRANGE_MEMO_ENTRIES];
} prange_memo;

static inline int prange_forget(prange_memo *memo) { return (int)(memo->count = 0); }

static inline prange_findings *prange_recall(prange_memo *memo, const long *inputs, int count) {
  unsigned long bytes = (unsigned long)count * sizeof *inputs;
  for (int k = 0; k < memo->count && k < PRANGE_MEMO_ENTRIES; k++)
    if (!__builtin_memcmp(memo->entries[k].inputs, inputs, bytes)) {
      memo->entries[k].requests++;
      return &memo->entries[k];
    }
  prange_findings *findings = &memo->entries[memo->count++ % PRANGE_MEMO_ENTRIES];
  findings->are_known = 0;
  findings->requests = 1;
  __builtin_memcpy(findings->inputs, inputs, bytes);
  return findings;
}

static inline void prange_remember(prange_findings *findings, const long *results, int count) {
  __builtin_memcpy(findings->results, results, (unsigned long)count * sizeof *results);
  findings->are_known = 1;
}
