// runtime/cpu/run.c: one execution of a loop, from the decision to try it to its line in the trace.
#include "runtime/cpu/support.h"

// In cycles: below this, even vector code on one thread does not repay the guards.
static const double default_tiny_work = 500;

double prange_tiny_work;

static bool is_observed(const prange_settings *settings) { return settings->trace || settings->profile; }

static double tiny_work(const prange_settings *settings) {
  bool is_lowered = settings->min_work >= 0 && settings->min_work < default_tiny_work;
  double limit = is_lowered ? settings->min_work : default_tiny_work;
  if (!is_observed(settings) && limit > 0 && !prange_is_tiny(0))
    __atomic_store(&prange_tiny_work, &limit, __ATOMIC_RELAXED);
  return limit;
}

int prange_begin(prange_run *run, prange_site *site, long trips, double work, long threads) {
  const prange_settings *settings = prange_get_settings();
  *run = (prange_run){.site = site, .threads = 1, .work = work > 0 ? work : 0};
  if (settings->profile)
    run->started = prange_profile_clock();
  if (run->work < tiny_work(settings) || trips <= 0)
    return prange_give_up(run, "small");
  prange_choose_threads(run, threads);
  return 1;
}

int prange_can_pay(const prange_run *run, double cost) {
  return prange_get_settings()->min_work == 0 || cost <= 0 || (cost + run->work) / run->threads < run->work;
}

void prange_commit(prange_run *run) {
  if (!is_observed(prange_get_settings()))
    return;
  if (run->why_serial) {
    prange_trace("run", run->site, "on=serial why=%s", run->why_serial);
  } else {
    prange_trace("run", run->site, "on=openmp threads=%d", run->threads);
    prange_profile_team(run);
  }
}

void prange_end(prange_run *run) {
  if (run->balance)
    prange_profile_balance(run);
  prange_release_memory(run);
  if (prange_get_settings()->profile)
    prange_profile_run(run->site, run->started, run->why_serial);
}

int prange_give_up(prange_run *run, const char *why) {
  run->why_serial = why;
  prange_commit(run);
  prange_end(run);
  return 0;
}

int prange_give_up_early(prange_site *site, const char *why) {
  return prange_give_up(&(prange_run){.site = site, .started = prange_profile_clock()}, why);
}
