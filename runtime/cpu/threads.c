// runtime/cpu/threads.c: how many threads a loop gets. OpenMP's settings are read and never changed.
#include "runtime/cpu/support.h"
#include <limits.h>
#include <prange/held_team.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

// libgomp and libomp both export these. Calling them directly lets one build of this library serve either.
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_limit(void);
int omp_get_thread_num(void);
int omp_in_parallel(void);
void GOMP_parallel(void (*member)(void *), void *context, unsigned threads, unsigned flags);

// In cycles.
static const double default_min_work = 30000;
static const double cost_per_thread = 1500; // to start it, wait for it and move its data
static const double cost_per_held_thread = 400;

// Calls in a row that must prefer a smaller team before they get one.
enum { SHRINK_PATIENCE = 256 };

static bool is_forked;

static void note_fork(void) { is_forked = true; }

// From the very start, since the user's own OpenMP leaves a child the same dead team as ours does.
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

bool prange_is_forked(void) { return is_forked; }

static int usable_cpus(void) {
  static int known;
  int cpus = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!cpus) {
    bool is_users_choice = prange_environment_flag("OMP_NUM_THREADS");
    cpus = is_users_choice ? INT_MAX : (int)prange_min(omp_get_num_procs(), prange_cpu_quota(""));
    __atomic_store_n(&known, cpus, __ATOMIC_RELAXED);
  }
  return cpus;
}

static int most_threads(long asked) {
  long threads = asked > 0 ? asked : prange_get_settings()->threads;
  if (!threads)
    threads = (long)prange_min(omp_get_max_threads(), usable_cpus());
  return (int)prange_min(threads, omp_get_thread_limit());
}

bool prange_may_spin(void) {
  static enum { UNKNOWN, SPINS, SLEEPS } known;
  __typeof__(known) policy = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (policy == UNKNOWN) {
    const char *asked = getenv("OMP_WAIT_POLICY");
    policy = asked && strcasecmp(asked, "passive") == 0 ? SLEEPS : SPINS;
    __atomic_store_n(&known, policy, __ATOMIC_RELAXED);
  }
  return policy == SPINS;
}

static double cycles_on(int threads, double work) {
  return work / threads + threads * (prange_team_is_held() ? cost_per_held_thread : cost_per_thread);
}

static int fastest_team(double work, int most) {
  int threads = 2;
  while (threads < most && cycles_on(2 * threads, work) < cycles_on(threads, work))
    threads *= 2;
  return threads < most ? threads : most;
}

// libgomp ends the threads that a smaller team leaves out, and creates them again for the next larger one. That costs
// far more than a few idle members, so loops of different sizes that take turns all keep the larger team.
static int steady_team(int best, double work, int most) {
  static __thread int team;
  static __thread int calls_preferring_less;
  if (best < team && team <= most && ++calls_preferring_less < SHRINK_PATIENCE)
    return cycles_on(team, work) < work ? team : 1;
  calls_preferring_less = 0;
  return team = best;
}

static const char *reason_for_no_team(const prange_run *run, long asked, double min_work) {
  if (asked <= 0 && run->work < (min_work < 0 ? default_min_work : min_work))
    return "small";
  if (is_forked)
    return "forked";
  return omp_in_parallel() && !prange_team_is_waiting() ? "nested" : NULL;
}

void prange_choose_threads(prange_run *run, long asked) {
  double min_work = prange_get_settings()->min_work;
  run->threads = 1;
  run->why_serial = reason_for_no_team(run, asked, min_work);
  if (run->why_serial)
    return;
  run->threads = most_threads(asked);
  if (asked > 0 || min_work == 0 || run->threads == 1)
    return;
  int best = fastest_team(run->work, run->threads);
  run->threads = min_work < 0 ? steady_team(best, run->work, run->threads) : best;
  if (run->threads == 1)
    run->why_serial = "small";
}

int prange_thread_in_team(void) { return is_forked ? 0 : omp_get_thread_num(); }

void prange_yield(void) { sched_yield(); }

int prange_thread_id(void) { return prange_thread_in_team(); }

int prange_thread_count(void) { return is_forked ? 1 : (int)prange_max(most_threads(0), omp_get_num_threads()); }

void prange_last_words(void) {
  static bool is_taken;
  static __thread bool is_speaker;
  is_speaker = is_speaker || !__atomic_exchange_n(&is_taken, true, __ATOMIC_RELAXED);
  if (!is_speaker)
    for (;;)
      pause();
}

typedef struct Tasks {
  void (*task)(long index, void *context);
  void *context;
  long count, next;
} Tasks;

static void run_region(void (*member)(void *), Tasks *tasks, int threads) {
  prange_dismiss_team();
  GOMP_parallel(member, tasks, (unsigned)threads, 0);
}

static void take_tasks(void *context) {
  Tasks *tasks = context;
  for (long index; (index = __atomic_fetch_add(&tasks->next, 1, __ATOMIC_RELAXED)) < tasks->count;)
    tasks->task(index, tasks->context);
}

void prange_for_each(int threads, long count, void (*task)(long index, void *context), void *context) {
  Tasks tasks = {.task = task, .context = context, .count = count};
  if (threads > 1 && count > 1)
    run_region(take_tasks, &tasks, threads);
  else
    take_tasks(&tasks);
}

static void take_own_tasks(void *context) {
  const Tasks *tasks = context;
  for (long index = omp_get_thread_num(); index < tasks->count; index += omp_get_num_threads())
    tasks->task(index, tasks->context);
}

void prange_on_each_thread(int threads, void (*task)(long index, void *context), void *context) {
  if (threads > 1)
    run_region(take_own_tasks, &(Tasks){.task = task, .context = context, .count = threads}, threads);
  else
    task(0, context);
}
