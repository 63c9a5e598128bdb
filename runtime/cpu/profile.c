// runtime/cpu/profile.c: where the time went, as a table at exit. A loop that gives up runs the user's own code after
// the call has returned, so only the time of its guards is counted.
#include "runtime/cpu/support.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct prange_tally {
  struct prange_tally *next;
  const prange_site *site;
  long calls, parallel_calls, failed_guards, bytes_copied;
  double seconds;
  double busy, occupied; // the workers' seconds until each had finished, and until all had
  char detail[256], variant[160];
} Tally;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Tally *tallies;

// A forked child would repeat its parent's counts, and may have inherited a held lock.
static bool is_profiling(void) { return prange_get_settings()->profile && !prange_is_forked(); }

static Tally *take_slowest(void) {
  Tally **slowest = &tallies;
  for (Tally **link = &tallies; *link; link = &(*link)->next)
    if ((*link)->seconds >= (*slowest)->seconds)
      slowest = link;
  Tally *tally = *slowest;
  *slowest = tally->next;
  return tally;
}

static int place_width(const prange_site *site) { return snprintf(NULL, 0, "%s:%d", site->file, site->line); }

static void print_row(const Tally *tally, int loop_width, int function_width) {
  const prange_site *site = tally->site;
  char imbalance[32] = "";
  if (tally->occupied > 0)
    (void)snprintf(imbalance, sizeof imbalance, " imbalance=%.0f%%", 100 * (1 - tally->busy / tally->occupied));
  prange_print_line("%s:%d%*s  %-*s %9ld %9ld %11.3f %13ld %14ld%s%s%s%s%s", site->file, site->line,
                    loop_width - place_width(site), "", function_width, site->function, tally->calls,
                    tally->parallel_calls, 1e3 * tally->seconds, tally->bytes_copied, tally->failed_guards,
                    *tally->detail ? "  " : "", tally->detail, imbalance, *tally->variant ? " " : "", tally->variant);
}

static void print_table(void) {
  if (!is_profiling() || !prange_get_settings()->prints_profile)
    return;
  pthread_mutex_lock(&lock);
  int loop_width = (int)strlen("loop");
  int function_width = (int)strlen("function");
  for (const Tally *tally = tallies; tally; tally = tally->next) {
    loop_width = (int)prange_max(loop_width, place_width(tally->site));
    function_width = (int)prange_max(function_width, strlen(tally->site->function));
  }
  prange_print_line("prange: profile");
  prange_print_line("%-*s  %-*s %9s %9s %11s %13s %14s  %s", loop_width, "loop", function_width, "function", "calls",
                    "parallel", "time (ms)", "bytes copied", "failed guards", "last run");
  while (tallies)
    print_row(take_slowest(), loop_width, function_width);
  pthread_mutex_unlock(&lock);
}

// Returns the site's tally with the lock held, or NULL without.
static Tally *lock_tally(prange_site *site) {
  if (!is_profiling())
    return NULL;
  pthread_mutex_lock(&lock);
  if (!site->tally && (site->tally = calloc(1, sizeof(Tally)))) {
    if (!tallies && atexit(print_table) != 0)
      prange_warn(NULL, "the profile cannot be printed at exit");
    *site->tally = (Tally){.next = tallies, .site = site};
    tallies = site->tally;
  }
  Tally *tally = site->tally;
  if (!tally)
    pthread_mutex_unlock(&lock);
  return tally;
}

double prange_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double prange_profile_clock(void) { return is_profiling() ? prange_clock() : 0; }

void prange_profile_run(prange_site *site, double started, const char *why_serial) {
  double seconds = prange_profile_clock() - started;
  Tally *tally = lock_tally(site);
  if (!tally)
    return;
  tally->calls++;
  tally->parallel_calls += !why_serial;
  tally->failed_guards += why_serial && strcmp(why_serial, "guard") == 0;
  tally->seconds += seconds;
  char detail[sizeof tally->detail + sizeof tally->variant];
  if (why_serial)
    (void)snprintf(detail, sizeof detail, "why=%s", why_serial);
  else
    (void)snprintf(detail, sizeof detail, "%s%s%s", tally->detail, *tally->variant ? " " : "", tally->variant);
  prange_timeline_span("loop", site, started, detail);
  pthread_mutex_unlock(&lock);
}

void prange_profile_copy(prange_site *site, long bytes) {
  Tally *tally = lock_tally(site);
  if (!tally)
    return;
  tally->bytes_copied += bytes;
  pthread_mutex_unlock(&lock);
}

void prange_profile_detail(prange_site *site, const char *pattern, ...) {
  Tally *tally = lock_tally(site);
  if (!tally)
    return;
  va_list arguments;
  va_start(arguments, pattern);
  (void)vsnprintf(tally->detail, sizeof tally->detail, pattern, arguments);
  va_end(arguments);
  pthread_mutex_unlock(&lock);
}

void prange_profile_variant(prange_site *site, const char *variant) {
  Tally *tally = lock_tally(site);
  if (!tally)
    return;
  (void)snprintf(tally->variant, sizeof tally->variant, "%s", variant);
  pthread_mutex_unlock(&lock);
}

// ---- Balance

static void note_finish(const prange_run *run) {
  prange_balance *balance = run->balance;
  long busy = (long)(1e9 * (prange_clock() - balance->started)), longest = 0;
  __atomic_fetch_add(&balance->workers, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&balance->busy, busy, __ATOMIC_RELAXED);
  while (longest < busy &&
         !__atomic_compare_exchange_n(&balance->longest, &longest, busy, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
  prange_timeline_span("worker", run->site, balance->started, "");
}

void prange_profile_team(prange_run *run) {
  prange_profile_detail(run->site, "threads=%d", run->threads);
  if (is_profiling() && run->threads > 1 && (run->balance = prange_reserve(run, 1, sizeof *run->balance, false)))
    *run->balance = (prange_balance){note_finish, .started = prange_clock()};
}

void prange_profile_balance(const prange_run *run) {
  Tally *tally = lock_tally(run->site);
  if (!tally)
    return;
  tally->busy += 1e-9 * (double)run->balance->busy;
  tally->occupied += 1e-9 * (double)run->balance->longest * (double)run->balance->workers;
  pthread_mutex_unlock(&lock);
}
