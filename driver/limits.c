// driver/limits.c: the work gets a thread of its own, and the main thread watches it. The arena belongs to the work.
#include "driver/limits.h"
#include "driver/system/process.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BASE_SECONDS = 15, LOOPS_PER_SECOND = 20, MOST_MEBIBYTES = 3584, NANOSECONDS_BETWEEN_LOOKS = 100000000 };

// Every part of the compiler recurses over the user's syntax. Pages that are never touched cost nothing.
static const size_t stack_bytes = (size_t)1 << 30;

static _Atomic int loop_count;

void limits_allow_for_loops(int count) { loop_count = count; }

static double allowed_seconds(void) {
  const char *chosen = getenv("PRANGE_TIME_LIMIT");
  double seconds = chosen ? strtod(chosen, NULL) : 0;
  return seconds > 0 ? seconds : BASE_SECONDS + (double)loop_count / LOOPS_PER_SECOND;
}

// Processor time, so that a busy machine changes nothing.
static double seconds_used(pthread_t thread) {
  clockid_t clock;
  struct timespec used = {0};
  if (pthread_getcpuclockid(thread, &clock) == 0)
    clock_gettime(clock, &used);
  return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static long mebibytes_used(void) {
  long pages = 0;
  FILE *sizes = fopen("/proc/self/statm", "re");
  if (!sizes)
    return 0;
  bool is_read = fscanf(sizes, "%*d %ld", &pages) == 1;
  fclose(sizes);
  return is_read ? pages * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static _Noreturn void give_up(const LimitedWork *work, double limit, const char *unit) {
  fprintf(stderr,
          "prange: error: translating '%s' takes more than %g %s; split its largest loop, or keep prange from it with "
          "'#pragma prange off'\n",
          work->path, limit, unit);
  process_end_at_once(work->status_if_beyond);
}

static bool ends_soon(pthread_t thread) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += NANOSECONDS_BETWEEN_LOOKS;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

static void watch(const LimitedWork *work, pthread_t thread) {
  while (!ends_soon(thread)) {
    if (seconds_used(thread) > allowed_seconds())
      give_up(work, allowed_seconds(), "s");
    if (mebibytes_used() > MOST_MEBIBYTES)
      give_up(work, MOST_MEBIBYTES, "MiB");
  }
}

static void *run_work(void *argument) {
  const LimitedWork *work = argument;
  process_hold_signals(false);
  work->run(work->context);
  return NULL;
}

void limits_run(LimitedWork work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread;
  process_hold_signals(true); // they go to the thread that does the work, which may hold them in turn
  if (pthread_create(&thread, &attributes, run_work, &work) == 0)
    watch(&work, thread);
  else
    run_work(&work); // address space is limited, so the usual stack must do
  process_hold_signals(false);
  pthread_attr_destroy(&attributes);
}
