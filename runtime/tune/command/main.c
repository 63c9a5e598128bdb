// runtime/tune/command/main.c: prange-tune, which tunes a program ahead of time, and lists or clears the cache.
#include "runtime/tune/cache.h"
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_BAD_CALL = 2, MOST_RUNS = 500 };

static const char usage[] = "usage: prange-tune run PROGRAM [its arguments]   run it until its loops are tuned\n"
                            "       prange-tune list                          show the cache\n"
                            "       prange-tune clear                         empty the cache\n";

typedef struct Totals {
  long entries, bytes;
} Totals;

static void print_entry(const CacheListing *entry, void *context) {
  Totals *totals = context;
  char date[32];
  (void)strftime(date, sizeof date, "%Y-%m-%d %H:%M", localtime(&entry->used.tv_sec));
  printf("%-7s %8ld  %s  %s\n", entry->kind, entry->bytes, date, *entry->summary ? entry->summary : entry->name);
  totals->entries++;
  totals->bytes += entry->bytes;
}

static int list(void) {
  Totals totals = {0};
  prange_cache_list(print_entry, &totals);
  printf("%ld %s, %ld bytes, in %s\n", totals.entries, totals.entries == 1 ? "entry" : "entries", totals.bytes,
         prange_cache_path());
  return 0;
}

static int clear(void) {
  if (!prange_cache_clear())
    prange_fail(NULL, "cannot clear '%s': %s", prange_cache_path(), strerror(errno));
  return 0;
}

// The problems that one run of the program has touched.
typedef struct Progress {
  struct timespec started;
  long unfinished, finished;
} Progress;

static void count_entry(const CacheListing *entry, void *context) {
  Progress *progress = context;
  struct timespec used = entry->used, started = progress->started;
  if (used.tv_sec < started.tv_sec || (used.tv_sec == started.tv_sec && used.tv_nsec < started.tv_nsec))
    return;
  progress->unfinished += strcmp(entry->kind, "search") == 0;
  progress->finished += strcmp(entry->kind, "choice") == 0;
}

static Progress run_once(char **words) {
  Progress progress = {0};
  clock_gettime(CLOCK_REALTIME_COARSE, &progress.started); // the clock of file dates
  pid_t child;
  int status = 0, error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
  if (error)
    prange_fail(NULL, "cannot run '%s': %s", words[0], strerror(error));
  if (waitpid(child, &status, 0) != child || status != 0)
    prange_fail(NULL, "'%s' failed, so tuning stops", words[0]);
  prange_cache_list(count_entry, &progress);
  return progress;
}

static int run(char **words) {
  setenv("PRANGE_TUNE", "ahead", true);
  for (int runs = 1; runs <= MOST_RUNS; runs++) {
    Progress progress = run_once(words);
    if (progress.unfinished)
      continue;
    if (!progress.finished)
      prange_fail(NULL, "'%s' ran no loop that can be tuned; was it built with --tune?", words[0]);
    prange_print_line("prange: tuned in %d %s", runs, runs == 1 ? "run" : "runs");
    return 0;
  }
  prange_fail(NULL, "tuning is unfinished after %d runs; do the sizes change from run to run?", MOST_RUNS);
}

int main(int argc, char **argv) {
  const char *verb = argc > 1 ? argv[1] : "";
  bool runs = strcmp(verb, "run") == 0 && argc > 2;
  bool lists = strcmp(verb, "list") == 0 && argc == 2, clears = strcmp(verb, "clear") == 0 && argc == 2;
  if (!runs && !lists && !clears) {
    bool is_asked = strcmp(verb, "--help") == 0 || strcmp(verb, "-h") == 0;
    (void)fputs(usage, is_asked ? stdout : stderr);
    return is_asked ? 0 : EXIT_BAD_CALL;
  }
  const char *obstacle = prange_cache_obstacle();
  if (obstacle)
    prange_fail(NULL, "the cache '%s' cannot be used: %s", prange_cache_path(), obstacle);
  return runs ? run(argv + 2) : lists ? list() : clear();
}
