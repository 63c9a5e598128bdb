// runtime/cpu/held_team.c: keeps one OpenMP team waiting from loop to loop; see prange/held_team.h.
// The parallel region stays open while the calling thread goes on with the user's code, and the other members wait in
// `serve`. Handing them a loop and seeing it done takes a sixth of the time that a new region does.
#include "runtime/cpu/support.h"
#include <errno.h>
#include <prange/held_team.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

// libgomp and libomp both export these.
int omp_get_num_threads(void);
int omp_get_thread_num(void);
void GOMP_parallel_start(void (*member)(void *), void *context, unsigned threads);
void GOMP_parallel_end(void);

// This library is not instrumented, so it tells ThreadSanitizer of its synchronisation.
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *address); // NOLINT(bugprone-reserved-identifier)
__attribute__((weak, visibility("default"))) void __tsan_release(void *address); // NOLINT(bugprone-reserved-identifier)

enum {
  CACHE_LINE = 64,
  SPINS = 1000,
  YIELDS = 2000,
  NAP_NANOSECONDS = 100000,
  LONG_SHARE_CYCLES = 2000000, // the start of a team is lost in these, and OpenMP waits more thriftily
};

typedef struct Member {
  _Alignas(CACHE_LINE) long jobs_done;
} Member;

typedef struct Crew {
  _Alignas(CACHE_LINE) long jobs_posted;
  prange_task *task; // NULL dismisses the members
  prange_team *team;
  const void *call;
  Member members[];
} Crew;

typedef struct Hold {
  int depth;
  int threads; // that were asked for
  bool is_working;
  Crew *crew; // NULL unless a region is open
} Hold;

static __thread Hold hold;

// ---- Waiting

static void publish(long *count, long value) {
  if (__tsan_release)
    __tsan_release(count);
  __atomic_store_n(count, value, __ATOMIC_RELEASE);
}

static void relax(long tries) {
  if (tries >= SPINS + YIELDS) {
    int saved_errno = errno;
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    errno = saved_errno;
  } else if (tries >= SPINS) {
    sched_yield();
  }
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

static void await(long *count, long value) {
  for (long tries = 0; __atomic_load_n(count, __ATOMIC_ACQUIRE) < value; tries++)
    relax(tries);
  if (__tsan_acquire)
    __tsan_acquire(count);
}

// ---- The members

static void work(const Crew *crew) {
  for (long worker = omp_get_thread_num(); worker < crew->team->workers; worker += omp_get_num_threads())
    crew->task(crew->team, worker, crew->call);
}

static void serve(void *context) {
  Crew *crew = context;
  for (long job = 1;; job++) {
    await(&crew->jobs_posted, job);
    if (!crew->task)
      return;
    work(crew);
    publish(&crew->members[omp_get_thread_num()].jobs_done, job);
  }
}

// ---- The calling thread

static bool assemble(int threads) {
  int saved_errno = errno;
  Crew *crew = hold.crew = aligned_alloc(CACHE_LINE, sizeof(Crew) + threads * sizeof(Member));
  errno = saved_errno;
  if (!crew)
    return false;
  crew->jobs_posted = 0;
  for (int k = 0; k < threads; k++)
    crew->members[k].jobs_done = 0;
  hold.threads = threads;
  GOMP_parallel_start(serve, crew, (unsigned)threads);
  return true;
}

void prange_dismiss_team(void) {
  Crew *crew = hold.crew;
  if (!crew || hold.is_working)
    return;
  crew->task = NULL;
  publish(&crew->jobs_posted, crew->jobs_posted + 1);
  GOMP_parallel_end();
  free(crew);
  hold.crew = NULL;
}

int prange_hold_team(void) { return ++hold.depth; }

void prange_release_team(void *unused) {
  (void)unused;
  if (--hold.depth == 0)
    prange_dismiss_team();
}

bool prange_team_is_held(void) { return hold.depth > 0 && prange_may_spin(); }

bool prange_team_is_waiting(void) { return hold.crew && !hold.is_working; }

int prange_run_in_held_team(prange_team *team, prange_task *task, const void *call) {
  int threads = prange_team_threads(team);
  if (threads == 1)
    return 0;
  bool is_short = prange_team_is_held() && team->run->work < (double)threads * LONG_SHARE_CYCLES;
  if (!is_short || hold.threads != threads)
    prange_dismiss_team();
  if (!is_short || (!hold.crew && !assemble(threads)))
    return 0;
  Crew *crew = hold.crew;
  long job = crew->jobs_posted + 1;
  crew->task = task;
  crew->team = team;
  crew->call = call;
  publish(&crew->jobs_posted, job);
  hold.is_working = true;
  work(crew);
  hold.is_working = false;
  for (int k = omp_get_num_threads() - 1; k > 0; k--)
    await(&crew->members[k].jobs_done, job);
  return 1;
}
