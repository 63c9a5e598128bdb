// prange/runtime.h: what generated CPU code calls. It includes no other header, so that the user's names stay free.
// Every function may be called from several threads at once, each with its own prange_run.
#pragma once

#pragma GCC visibility push(hidden)

// ---- One execution of a loop

typedef struct prange_site {
  const char *file;
  int line;
  const char *function;
  struct prange_tally *tally; // for PRANGE_PROFILE
} prange_site;

typedef struct prange_run {
  prange_site *site;
  int threads; // 1 if the loop is small, nested in another team, or in a forked child
  double work;
  const char *why_serial;
  double started;
  struct prange_balance *balance; // of the main sweep, while it is profiled
  struct prange_block *blocks;    // memory that is released when the run ends
} prange_run;

typedef struct prange_balance {
  void (*note_finish)(const prange_run *run); // each worker calls it when no share is left
  double started;
  long workers, busy, longest; // the last two in nanoseconds
} prange_balance;

// A loop with less work is left to the user's own code with no call at all. It is 0 until the environment has been
// read, and stays 0 while tracing or profiling.
extern double prange_tiny_work;
static inline int prange_is_tiny(double work) {
  double limit;
  __atomic_load(&prange_tiny_work, &limit, __ATOMIC_RELAXED);
  return work < limit;
}

// `work` is in cycles of one core, and `threads` is the clause, or 0. Returns 0 if the user's loop should run, which
// depends on `trips` and `work` alone, never on the thread count.
int prange_begin(prange_run *run, prange_site *site, long trips, double work, long threads);
// Whether to spend `cost` cycles, spread over the threads, on inspection. The answer depends on the thread count, so
// --fp=reproducible must not ask.
int prange_can_pay(const prange_run *run, double cost);
// Ends the run, so that the user's loop runs; `why` is "guard", "small" or "memory". Returns 0.
int prange_give_up(prange_run *run, const char *why);
int prange_give_up_early(prange_site *site, const char *why); // the same, before prange_begin
void prange_commit(prange_run *run);                          // all guards have passed
void prange_end(prange_run *run);
// Precedes a path that ends the program. It returns only in the first thread that calls it, so there is one message.
void prange_last_words(void);

// Zeroed or not, aligned to a cache line, and released with the run. NULL if there is no memory.
void *prange_reserve(prange_run *run, long count, long size, int zeroed);

// The addresses [low, high) were just allocated, and will all be written: in huge pages that takes far fewer faults.
void prange_expect_first_touch(long low, long high);

// ---- Cutting iterations into shares

enum {
  PRANGE_EVEN,        // one share a thread
  PRANGE_UNEVEN,      // many shares, taken as threads come free
  PRANGE_GUIDED,      // shares that shrink
  PRANGE_REPRODUCIBLE // the cut depends on the iterations and their work, never on the threads
};

typedef struct prange_shares {
  long trips, count;
  long size;          // of each but the last, if `bounds` is null
  const long *bounds; // count + 1 of them
} prange_shares;

// `chunk` is the user's share size, or 0. Sizes that prange picks are multiples of `granule`. There are at most `most`
// shares, none empty.
prange_shares prange_cut(prange_run *run, long trips, int style, long chunk, long granule, long most);

static inline long prange_share_begin(const prange_shares *shares, long share) {
  if (shares->bounds)
    return shares->bounds[share];
  return share >= shares->count ? shares->trips : share * shares->size;
}

int prange_thread_in_team(void);
void prange_yield(void); // lets another thread have the processor

// ---- The queries of <prange.h>, which loops may call

int prange_thread_id(void);
int prange_thread_count(void);
int prange_device_count(void);
int prange_set_device(int device);
void prange_set_stream(void *stream);

// ---- Memory of each thread

// Private copies of an accumulated array.
typedef struct prange_copies {
  char *memory;
  long low, bytes, pitch, count;
} prange_copies;

// How many copies of `bytes` bytes in all are worth having for a sweep of `updates` updates: at most `wanted`, and
// within a fixed budget of memory, so perhaps 0. It does not depend on the run's threads.
long prange_copies_affordable(long bytes, double updates, long wanted);
// For the addresses [low, high). The copies are not initialised, and keep `low`'s place in a cache line. 0 if no
// memory.
int prange_copies_reserve(prange_run *run, prange_copies *copies, long low, long high, long count);
static inline char *prange_copy(const prange_copies *copies, long which) {
  return copies->memory + which * copies->pitch;
}

// A private copy of the part of an accumulated array that one worker has met so far.
typedef struct prange_window {
  long low, bytes; // the user's addresses, exactly
  long shift;      // from those to the copy's
  char *memory;
  long capacity, most_bytes, element_size;
  int is_too_large;
  char identity[32];
} __attribute__((aligned(64))) prange_window;

typedef struct prange_windows {
  prange_window *each;
  long count;
} prange_windows;

// Empty windows, which together may take the part of the budget for copies that one of `arrays` has. 0 if no memory.
int prange_windows_reserve(prange_run *run, prange_windows *windows, long count, double updates, int arrays);
prange_window *prange_window_open(const prange_windows *windows, long which, const void *identity, long size);
__attribute__((cold)) int prange_window_grow(prange_window *window, long address); // 0 if it would be too large
int prange_windows_fit(const prange_windows *windows);
// The bytes from `base` that all span. With no update, `least` is the greatest long and `end` the least.
void prange_windows_measure(const prange_windows *windows, const void *base, long *least, long *end);

// A buffer that a thread reuses in each iteration. A zeroed one is empty.
typedef struct prange_scratch {
  void *memory;
  unsigned long size;
  unsigned long padding[6]; // one cache line each
} prange_scratch;

// `count` empty buffers, whose memory is released with the run. NULL if there is no memory.
prange_scratch *prange_scratch_reserve(prange_run *run, long count);
void *prange_scratch_grow(prange_scratch *scratch, unsigned long size, unsigned long align); // NULL if no memory
static inline void *prange_scratch_get(prange_scratch *scratch, unsigned long size, unsigned long align) {
  return scratch->memory && size <= scratch->size ? scratch->memory : prange_scratch_grow(scratch, size, align);
}
// Ends the program, where the serial one would have overflowed its stack.
__attribute__((noreturn)) void prange_out_of_stack(const prange_site *site, const char *array);

// ---- Rounding

#if defined __x86_64__
#define PRANGE_FLOAT_REGISTER "+x"
#elif defined __aarch64__
#define PRANGE_FLOAT_REGISTER "+w"
#else
#define PRANGE_FLOAT_REGISTER "+m"
#endif

// The floating value, rounded here: the compiler cannot fuse it into a multiply-add.
#define prange_exact(value)                                                                                            \
  __extension__({                                                                                                      \
    __auto_type prange_rounded = (value);                                                                              \
    if (_Generic(prange_rounded, float: 1, double: 1, default: 0))                                                     \
      __asm__("" : PRANGE_FLOAT_REGISTER(prange_rounded));                                                             \
    else                                                                                                               \
      __asm__("" : "+m"(prange_rounded));                                                                              \
    prange_rounded;                                                                                                    \
  })

// ---- Guards

typedef __int128 prange_wide;

static inline prange_wide prange_min(prange_wide a, prange_wide b) { return a < b ? a : b; }
static inline prange_wide prange_max(prange_wide a, prange_wide b) { return a > b ? a : b; }
static inline prange_wide prange_abs(prange_wide a) { return a < 0 ? -a : a; }

// Division that cannot trap: by zero it gives 0.
static inline prange_wide prange_divide(prange_wide a, prange_wide b) {
  if (b == 0 || b == -1)
    return a * b;
  return a == (long)a && b == (long)b ? (long)a / (long)b : a / b;
}
static inline prange_wide prange_remainder(prange_wide a, prange_wide b) { return a - prange_divide(a, b) * b; }
static inline prange_wide prange_floor_divide(prange_wide a, prange_wide b) {
  prange_wide quotient = prange_divide(a, b);
  return quotient - (quotient * b != a && (a < 0) != (b < 0));
}

// The nearest long that still leaves room to add and subtract.
static inline long prange_clamp(prange_wide a) { return (long)prange_max(-(1L << 62), prange_min(a, 1L << 62)); }

static inline int prange_disjoint(long low, long high, long other_low, long other_high) {
  return low >= high || other_low >= other_high || high <= other_low || other_high <= low;
}

// How many of the `room` bytes from `address` on come before the first that lies in [low, high).
static inline long prange_room_before(long address, long room, long low, long high) {
  return low >= high || address >= high || low - address >= room ? room : address < low ? low - address : 0;
}

// Whether the string, or its first `limit` bytes, takes more than `room` bytes. It reads none beyond those.
static inline int prange_string_exceeds(const void *string, unsigned long limit, unsigned long room) {
  return room < limit && room < __LONG_MAX__ && !(room && __builtin_memchr(string, 0, room));
}

// Ranges that the iterations of an inspection would touch. Each share records into its own log.
typedef struct prange_touches {
  struct prange_log *logs;
  long count;
} prange_touches;

int prange_touches_reserve(prange_run *run, prange_touches *touches, long shares); // 0 if there is no memory
struct prange_log *prange_touches_log(const prange_touches *touches, long share);
// `iteration` touches the addresses [low, high), or -1 stands for all iterations. `access` tells the places in the
// source apart, from 0, so that each one's ranges can be merged as they come.
// `manner` is the same for all of an access: 1 for a write, else 0. If it touches only the first `width` bytes of every
// `period`, then `width << 4 | period << 16` is added.
void prange_touch(struct prange_log *log, int access, long iteration, long low, long high, int manner);
// Whether no byte that an iteration writes is touched by another. 0 also if memory ran out while recording.
int prange_touches_are_independent(prange_run *run, const prange_touches *touches);

// ---- --check: the loop runs in order, and every access is compared with those of earlier iterations

typedef struct prange_checker prange_checker;

prange_checker *prange_check_begin(const char *file, int line, const char *counter);
void prange_check_iteration(prange_checker *checker, long counter_value);
// Each ends the program with a message and status 1 if the user's word is false. `what` is the access as written.
void prange_check_access(prange_checker *checker, long address, long size, int is_write, const char *what, int line);
// Only updates of the same `kind` may touch these bytes too.
void prange_check_update(prange_checker *checker, long address, long size, int kind, const char *what, int line);
// `layout` has a letter for each byte of a value: f, d or l where a real number starts, b if it must be equal, else a
// dot. The five values are f(f(a, b), c), f(a, f(b, c)), a, b and c; the two results are those of equal calls.
void prange_check_associative(prange_checker *checker, const void *values, const char *layout, const char *function);
void prange_check_pure(prange_checker *checker, const void *results, const char *layout, const char *function);
// From now on [low, high) is private: an iteration may read only what it has written itself.
void prange_check_private(prange_checker *checker, long low, long high, const char *name);
void prange_check_extent(prange_checker *checker, long address, long size, long low, long high, const char *what,
                         int line);
void prange_check_forget(prange_checker *checker, long low, long high); // the iteration's own memory
void prange_check_end(prange_checker *checker);

#pragma GCC visibility pop
