// runtime/cpu/support.h: what the CPU and GPU libraries share: the environment, messages, the profile and teams.
// Nothing here changes errno, and everything may be called from several threads at once.
#pragma once
#include <prange/runtime.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

#define PRANGE_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

// ---- The environment

typedef struct prange_settings {
  int threads;     // PRANGE_NUM_THREADS, or 0
  double min_work; // PRANGE_MIN_WORK, or negative
  bool trace, prints_profile;
  const char *timeline; // PRANGE_TIMELINE, or NULL
  bool profile;         // either of the last two
} prange_settings;

extern const prange_settings *prange_known_settings; // null until they have been read
const prange_settings *prange_read_settings(void);
static inline const prange_settings *prange_get_settings(void) {
  const prange_settings *known = __atomic_load_n(&prange_known_settings, __ATOMIC_ACQUIRE);
  return known ? known : prange_read_settings();
}

// `fallback` if the variable is not set; also, with a warning, if it is not a number of at least `least`.
double prange_environment_number(const char *name, double least, double fallback);
bool prange_environment_flag(const char *name); // set, and neither empty nor 0

// ---- Messages: one write to standard error each. `site` may be NULL.

void prange_print_line(const char *pattern, ...) PRANGE_PRINTF(1);
// `prange: EVENT FILE:LINE ...`, under PRANGE_TRACE only.
void prange_trace(const char *event, const prange_site *site, const char *pattern, ...) PRANGE_PRINTF(3);
void prange_warn(const prange_site *site, const char *pattern, ...) PRANGE_PRINTF(2);
// Flushes the program's output, and ends it with status 1.
__attribute__((noreturn)) void prange_fail(const prange_site *site, const char *pattern, ...) PRANGE_PRINTF(2);

double prange_clock(void); // in seconds

// ---- PRANGE_PROFILE and PRANGE_TIMELINE; these do nothing without them

double prange_profile_clock(void);
// A call that began at `started`. `why_serial` is NULL if it ran in parallel.
void prange_profile_run(prange_site *site, double started, const char *why_serial);
void prange_profile_copy(prange_site *site, long bytes);
// The last column of the loop's row: how its latest parallel call ran.
void prange_profile_detail(prange_site *site, const char *pattern, ...) PRANGE_PRINTF(2);
void prange_profile_variant(prange_site *site, const char *variant); // follows that, under --tune
// Before the main sweep's workers start, and after they have finished.
void prange_profile_team(prange_run *run);
void prange_profile_balance(const prange_run *run);
// The calling thread's time from `started` until now.
void prange_timeline_span(const char *category, const prange_site *site, double started, const char *detail);

// ---- Threads

bool prange_is_forked(void);
// The CPUs that this process's control groups allow, or INT_MAX. The files are looked for under `root`, normally "".
int prange_cpu_quota(const char *root);
// Sets `threads` and `why_serial` for the run's work. `asked` is the clause, or 0.
void prange_choose_threads(prange_run *run, long asked);
bool prange_may_spin(void);        // the user has not asked for threads that sleep while they wait
bool prange_team_is_held(void);    // by this thread; see prange/held_team.h
bool prange_team_is_waiting(void); // the region that this thread is in only waits for its next loop
// Calls `task` for each index below `count`, on up to `threads` threads.
void prange_for_each(int threads, long count, void (*task)(long index, void *context), void *context);
// The same for each index below `threads`, each always on the same thread.
void prange_on_each_thread(int threads, void (*task)(long index, void *context), void *context);

// ---- Memory

// Like prange_reserve, zeroed; `release` is called on each item when the run ends.
void *prange_reserve_owners(prange_run *run, long count, long size, void (*release)(void *item));
long prange_most_copy_bytes(double updates, long count); // for each of `count` copies of an accumulated array
void prange_prefer_huge_pages(void *memory, long bytes); // which makes the first touch of a large block cheaper
void prange_release_memory(prange_run *run);

#pragma GCC visibility pop
