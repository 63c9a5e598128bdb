// prange/openmp.h: how the workers of one sweep divide its iterations and its memory. See ir/cpu.h for the model.
#pragma once
#include <prange/memo.h>
#include <prange/rows.h>
#include <prange/runtime.h>
#include <prange/wavefront.h>

// How many of a worker's own shares, beyond the first, have been taken.
typedef struct prange_progress {
  long taken __attribute__((aligned(64)));
} prange_progress;

typedef struct prange_team {
  prange_run *run;
  long trips, granule;
  long workers;
  prange_shares shares;
  int is_dynamic;
  int keeps_in_cache; // the next sweep will soon read what this one stores
  int owns_elements;  // no two shares update one element of an accumulated array
  int buffers;        // of each worker
  prange_scratch *scratch;
  prange_touches touches;
  prange_progress *progress; // of each worker, if they help each other
  // What workers write has a cache line to itself.
  long next_share __attribute__((aligned(64)));
  long limit; // iterations from here on need not run
} prange_team;

// Runs one worker, with the arguments that `call` holds.
typedef void prange_task(prange_team *team, long worker, const void *call);

enum {
  PRANGE_REPRODUCIBLE_COPIES = 64,
  PRANGE_SEARCH_SHARE_CYCLES = 20000,
  PRANGE_HELPED_SHARES = 16,      // for each worker
  PRANGE_HELPED_CYCLES = 4000000, // for each worker; a shorter loop gains more from finding its data in the cache
  PRANGE_MOST_STATES = 1 << 14,
  PRANGE_MOST_STATE_BYTES = 1 << 24,
  PRANGE_PARALLEL_MERGE_BYTES = 1 << 17,
};

static inline long prange_least(long a, long b) { return a < b ? a : b; }
static inline long prange_greatest(long a, long b) { return a > b ? a : b; }

#define prange_seldom(test) __builtin_expect((test) != 0, 0)

static inline long prange_pieces(long total, long size) { return total > 0 ? (total - 1) / size + 1 : 0; }

static inline long prange_scaled(long value, long times, long per) { return (long)((prange_wide)value * times / per); }

// ---- Setting a team up

static inline void prange_team_start(prange_team *team, prange_run *run, int is_dynamic) {
  *team = (prange_team){.run = run, .workers = run->threads, .is_dynamic = is_dynamic, .limit = __LONG_MAX__};
}

static inline void prange_team_adopt(prange_team *team, prange_shares shares) {
  team->shares = shares;
  team->workers = prange_greatest(1, prange_least(team->workers, shares.count));
}

// Each share has a state of `state_size` bytes, which may be 0.
static inline void prange_team_cut(prange_team *team, int style, long chunk, long state_size) {
  long most = __LONG_MAX__;
  if (state_size)
    most = prange_least(PRANGE_MOST_STATES, prange_greatest(64, PRANGE_MOST_STATE_BYTES / state_size));
  // Work for every thread matters more than whole granules.
  long wanted = style == PRANGE_REPRODUCIBLE ? 64 : (style == PRANGE_EVEN ? 16L : 4L) * team->run->threads;
  while (team->granule > 1 && team->trips / team->granule < wanted)
    team->granule /= 2;
  prange_team_adopt(team, prange_cut(team->run, team->trips, style, prange_greatest(chunk, 0), team->granule, most));
}

// Threads seldom run equally fast. In a long loop each has several shares in a row, and then helps with the others'.
static inline void prange_team_cut_for_help(prange_team *team, long state_size) {
  long count = team->workers * PRANGE_HELPED_SHARES;
  if (team->workers > 1 && team->run->work > (double)team->workers * PRANGE_HELPED_CYCLES &&
      team->trips / team->granule >= 4 * count && count * state_size <= PRANGE_MOST_STATE_BYTES)
    team->progress = prange_reserve(team->run, team->workers, sizeof(prange_progress), 1);
  if (!team->progress) {
    prange_team_cut(team, PRANGE_EVEN, 0, state_size);
    return;
  }
  long size = prange_pieces(prange_pieces(team->trips, count), team->granule) * team->granule;
  team->shares = (prange_shares){.trips = team->trips, .count = prange_pieces(team->trips, size), .size = size};
}

static inline void prange_team_cut_search(prange_team *team) {
  double fitting = PRANGE_SEARCH_SHARE_CYCLES * (double)team->trips / (team->run->work + 1);
  long size = 1 + team->trips / team->workers;
  if (fitting < (double)size)
    size = 1 + (long)fitting;
  if (size > team->granule)
    size -= size % team->granule;
  prange_team_adopt(team,
                    (prange_shares){.trips = team->trips, .count = prange_pieces(team->trips, size), .size = size});
}

// Gives each worker `count` buffers, those with a size ready for use. Returns 0 if there is no memory.
static inline int prange_team_reserve_buffers(prange_team *team, int count, const long *sizes, unsigned long align) {
  team->buffers = count;
  team->scratch = prange_scratch_reserve(team->run, team->workers * count);
  for (long k = 0; team->scratch && k < team->workers * count; k++)
    if (sizes[k % count] > 0 && !prange_scratch_grow(&team->scratch[k], (unsigned long)sizes[k % count], align))
      return 0;
  return team->scratch != 0;
}

// Some may stay idle, since a team that changes size makes libgomp end and create threads.
static inline int prange_team_threads(const prange_team *team) { return team->workers > 1 ? team->run->threads : 1; }

// ---- A worker's shares

typedef struct prange_share {
  long number, begin, end;
  long worker, helped; // so many workers, from this one on, have no share left
} prange_share;

static inline prange_share prange_before_shares(const prange_team *team, long worker) {
  return (prange_share){.number = worker - team->workers, .worker = worker};
}

static inline long prange_own_or_helped_share(const prange_team *team, prange_share *share) {
  long count = team->shares.count, workers = team->workers;
  if (share->number < 0)
    return share->worker * count / workers;
  for (; share->helped < workers; share->helped++) {
    long owner = (share->worker + share->helped) % workers;
    long number = owner * count / workers + __atomic_add_fetch(&team->progress[owner].taken, 1, __ATOMIC_RELAXED);
    if (number < (owner + 1) * count / workers)
      return number;
  }
  return count;
}

// Moves on to the worker's next share; 0 if there is none.
static inline int prange_take_share(prange_team *team, prange_share *share) {
  if (team->progress)
    share->number = prange_own_or_helped_share(team, share);
  else if (team->is_dynamic && team->workers > 1)
    share->number = __atomic_fetch_add(&team->next_share, 1, __ATOMIC_RELAXED);
  else
    share->number += team->workers;
  if (share->number >= team->shares.count) {
    if (team->run->balance)
      team->run->balance->note_finish(team->run);
    return 0;
  }
  share->begin = prange_share_begin(&team->shares, share->number);
  share->end = prange_share_begin(&team->shares, share->number + 1);
  return share->begin < __atomic_load_n(&team->limit, __ATOMIC_RELAXED);
}

// No share that begins after a hit matters, whichever hit that is.
static inline void prange_report_first(prange_team *team, const prange_share *share, long first) {
  if (first < share->end)
    __atomic_store_n(&team->limit, first, __ATOMIC_RELAXED);
}

// The processor's own prefetcher stops at each page, and falls behind a loop that also computes.
#define prange_prefetch(address) __builtin_prefetch((const void *)((long)(address) + 4096), 0, 2)

// ---- A worker's buffers

static inline void *prange_worker_buffers(const prange_team *team, long worker) {
  return team->scratch + worker * team->buffers;
}
static inline prange_scratch *prange_buffer(void *buffers, int position) {
  return (prange_scratch *)buffers + position;
}
static inline void *prange_buffer_memory(const prange_scratch *buffer) { return buffer->memory; }

static inline void *prange_scratch_get_zeroed(prange_scratch *scratch, unsigned long size, unsigned long align) {
  void *memory = prange_scratch_get(scratch, size, align);
  return memory ? __builtin_memset(memory, 0, size) : memory;
}

static inline void prange_require_stack(const prange_team *team, const void *memory, const void *array) {
  if (!memory)
    prange_out_of_stack(team->run->site, array);
}

// ---- Accumulated arrays

static inline prange_wide prange_range_bytes(long low, long high) { return low < high ? (prange_wide)high - low : 0; }

static inline double prange_team_updates(const prange_team *team) {
  return team->run->work / 4 > (double)team->trips ? team->run->work / 4 : (double)team->trips;
}

static inline long prange_team_affordable(const prange_team *team, prange_wide bytes, long wanted) {
  if (team->owns_elements)
    return wanted;
  if (bytes < 0 || bytes > 1L << 40)
    return 1;
  return prange_greatest(1, prange_copies_affordable((long)bytes, prange_team_updates(team), wanted));
}

// In these, `bytes` is the size of one copy of all arrays, or -1 if it is unknown.
static inline int prange_team_affords_copies(const prange_team *team, prange_wide bytes) {
  return team->workers == 1 || prange_team_affordable(team, bytes, team->workers) == team->workers;
}

// Leaves as many workers as can have copies. For reproducible results that number ignores the threads, and each worker
// takes fixed shares.
static inline void prange_team_fit_copies(prange_team *team, prange_wide bytes, int is_reproducible) {
  team->workers = prange_team_affordable(team, bytes, is_reproducible ? PRANGE_REPRODUCIBLE_COPIES : team->workers);
  team->is_dynamic &= !is_reproducible;
}

// A lone worker needs no copy. Returns 0 if there is no memory.
static inline int prange_team_reserve_copies(prange_team *team, prange_copies *copies, long low, long high) {
  return team->workers == 1 || team->owns_elements || low >= high ||
         prange_copies_reserve(team->run, copies, low, high, team->workers);
}

static inline long prange_copy_shift(const prange_copies *copies, long worker) {
  return copies->count ? (long)prange_copy(copies, worker) - copies->low : 0;
}

static inline int prange_team_reserve_windows(prange_team *team, prange_windows *windows, int arrays) {
  return prange_windows_reserve(team->run, windows, team->workers, prange_team_updates(team), arrays);
}

#define prange_is_outside(offset, bytes) prange_seldom((unsigned long)(offset) >= (unsigned long)(bytes))
static inline int prange_nearest_int(long a) {
  return (int)prange_least(prange_greatest(a, -__INT_MAX__ - 1), __INT_MAX__);
}
static inline long prange_window_low(const prange_window *window, const void *base) { return window->low - (long)base; }
static inline long prange_window_bytes(const prange_window *window) { return window->bytes; }
static inline long prange_window_start(const prange_window *window) { return window->low + window->shift; }

static inline prange_copies prange_window_copy(const prange_windows *windows, long worker) {
  const prange_window *window = &windows->each[worker];
  return (prange_copies){(char *)prange_window_start(window), window->low, window->bytes, 0, 1};
}

// Hides from the compiler how an integer was computed; see settle_wrapping_sums.
#define prange_settle(sum) __asm__("" : "+r"(sum))

// Into how many parts to cut the merging of the copies, one for each thread.
static inline int prange_merge_parts(const prange_team *team, const prange_copies *copies) {
  return copies->count * copies->bytes < PRANGE_PARALLEL_MERGE_BYTES ? 1 : team->run->threads;
}

// Of a long double's sixteen bytes, x86 keeps only ten.
#define prange_same_bits(a, b)                                                                                         \
  _Generic((a),                                                                                                        \
      long double: prange_same_long_double(__real__(a), __real__(b)),                                                  \
      _Complex long double: prange_same_long_double(__real__(a), __real__(b)) &&                                       \
          prange_same_long_double(__imag__(a), __imag__(b)),                                                           \
      default: !__builtin_memcmp(&(a), &(b), sizeof(a)))

static inline int prange_same_long_double(long double a, long double b) {
  return !__builtin_memcmp(&a, &b, __LDBL_MANT_DIG__ == 64 ? 10 : sizeof a);
}

// ---- Atomic updates. The end of the sweep orders them.

#define prange_atomic_add(element, term) __atomic_fetch_add(element, term, __ATOMIC_RELAXED)
#define prange_atomic_and(element, term) __atomic_fetch_and(element, term, __ATOMIC_RELAXED)
#define prange_atomic_or(element, term) __atomic_fetch_or(element, term, __ATOMIC_RELAXED)
#define prange_atomic_xor(element, term) __atomic_fetch_xor(element, term, __ATOMIC_RELAXED)

#define prange_atomic_load(element)                                                                                    \
  __extension__({                                                                                                      \
    __typeof__(*(element)) prange_loaded_;                                                                             \
    __atomic_load(element, &prange_loaded_, __ATOMIC_RELAXED);                                                         \
    prange_loaded_;                                                                                                    \
  })

// It looks first, so that a flag which is already set stays in every core's cache.
#define prange_atomic_store(element, term)                                                                             \
  __extension__({                                                                                                      \
    __typeof__(*(element)) prange_old_ = prange_atomic_load(element), prange_new_ = (term);                            \
    if (__builtin_memcmp(&prange_old_, &prange_new_, sizeof prange_new_))                                              \
      __atomic_store(element, &prange_new_, __ATOMIC_RELAXED);                                                         \
  })

// For a wide value that every thread stores alike.
#define prange_atomic_store_bytes(element, term)                                                                       \
  __extension__({                                                                                                      \
    for (unsigned long prange_k_ = 0; prange_k_ < sizeof(term); prange_k_++)                                           \
      __atomic_store_n((char *)(element) + prange_k_, ((const char *)&(term))[prange_k_], __ATOMIC_RELAXED);           \
  })

// Replaces *seen by `result`; or fails, and leaves what it found in *seen.
#define prange_atomic_replace_fails(element, seen, result)                                                             \
  __extension__({                                                                                                      \
    __typeof__(*(element)) prange_new_ = (result);                                                                     \
    __builtin_memcmp(seen, &prange_new_, sizeof prange_new_) &&                                                        \
        !__atomic_compare_exchange(element, seen, &prange_new_, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED);                \
  })
