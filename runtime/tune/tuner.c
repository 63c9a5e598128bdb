// runtime/tune/tuner.c: the life of a problem. It is cold, then searched, then settled; a settled one takes no lock.
#include "runtime/tune/variant.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

typedef enum Mode { MODE_SEARCH, MODE_AHEAD, MODE_SPECIALISE, MODE_CACHED, MODE_OFF } Mode;

enum { COLD_SAMPLING = 8 }; // timing a kernel stalls its queue, so only some calls of a cold problem are timed

static const double hot_seconds = 0.05, default_budget = 30;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Mode mode;
static double budget;
static const char *asked_variant;

static Mode asked_mode(void) {
  static const char *const names[] = {"search", "ahead", "specialise", "cached", "off"};
  const char *asked = getenv("PRANGE_TUNE");
  for (Mode known = MODE_SEARCH; asked && known <= MODE_OFF; known++)
    if (strcmp(asked, names[known]) == 0)
      return known;
  if (asked && *asked)
    prange_warn(NULL, "ignoring PRANGE_TUNE=%s: expected search, ahead, specialise, cached or off", asked);
  return MODE_SEARCH;
}

// A set-user-ID program runs no compiler and loads no code at its caller's word.
static void read_environment(void) {
  mode = getauxval(AT_SECURE) ? MODE_OFF : asked_mode();
  budget = prange_environment_number("PRANGE_TUNE_SECONDS", 0, default_budget);
  asked_variant = getenv("PRANGE_TUNE_VARIANT");
}

// Also when the library that holds the loops is unloaded.
__attribute__((destructor)) static void finish(void) {
  if (prange_is_forked() || pthread_mutex_trylock(&lock) != 0)
    return;
  prange_builder_stop();
  prange_problems_save();
  pthread_mutex_unlock(&lock);
}

// ---- Progress

static void summarise(const Call *call, Problem *problem) {
  const prange_site *site = problem->tunable->site;
  const Search *search = &problem->search;
  Line best = prange_variant_describe(call, problem, prange_search_best(search));
  if (search->phase == PHASE_DONE)
    prange_line_add(&best, " speedup=%.2f", search->speedup);
  problem->summary = (Line){0};
  prange_line_add(&problem->summary, "%s:%d %s", site->file, site->line, best.text);
  problem->is_unsaved = true;
}

static void report_duel(const Call *call, Problem *problem) {
  const Search *search = &problem->search;
  Space space = prange_variant_space(call);
  summarise(call, problem);
  if (mode == MODE_AHEAD)
    prange_print_line("prange: tuning [%d/%d] %s", search->duels,
                      search->duels + prange_search_duels_left(search, &space), problem->summary.text);
  if (search->phase == PHASE_DONE)
    prange_problem_save(problem);
}

// ---- Choosing

static void answer(const Call *call, Choice choice, void *code) {
  prange_trial *trial = call->trial;
  trial->version = prange_variant_version(trial, choice);
  trial->code = code;
  memcpy(trial->options, choice.options, sizeof trial->options);
}

static Effort effort(void) {
  return mode == MODE_CACHED ? EFFORT_LOOK_UP : mode == MODE_SEARCH ? EFFORT_START : EFFORT_WAIT;
}

static bool is_hot(const Problem *problem) {
  return mode != MODE_SEARCH || (problem->calls > 2 && problem->seconds >= hot_seconds);
}

// The stints of a time loop leave no call out.
static int sampling(const Problem *problem) {
  return problem->calls < COLD_SAMPLING || (problem->tunable->freedoms & PRANGE_TUNE_STEPS) ? 1 : COLD_SAMPLING;
}

typedef enum Readiness { READY, PENDING, FAILED } Readiness;

static Readiness prepare(const Call *call, Problem *problem, Choice choice, void **code) {
  *code = NULL;
  if (!prange_variant_is_compiled(call, choice))
    return READY;
  Delivery delivery = prange_variant_build(call, problem, choice, is_hot(problem) ? effort() : EFFORT_LOOK_UP);
  problem->search.spent += delivery.seconds;
  *code = delivery.code;
  return delivery.code ? READY : delivery.has_failed ? FAILED : PENDING;
}

static Readiness adopt(const Call *call, Problem *problem, Choice choice) {
  void *code;
  Readiness readiness = prepare(call, problem, choice, &code);
  if (readiness == READY) {
    problem->choice = choice;
    problem->code = code;
  }
  return readiness;
}

static void settle(const Call *call, Problem *problem, Choice choice) {
  if (adopt(call, problem, choice) == PENDING && mode != MODE_CACHED)
    return;
  prange_trace("tune", problem->tunable->site, "event=settled %s",
               prange_variant_describe(call, problem, problem->choice).text);
  __atomic_store_n(&problem->is_settled, true, __ATOMIC_RELEASE);
}

// Returns whether the call is part of a duel. Nothing is timed while a compiler takes a core.
static bool enter_duel(const Call *call, Problem *problem) {
  Search *search = &problem->search;
  Space space = prange_variant_space(call);
  if (search->phase == PHASE_NEW)
    prange_search_start(search, &space, budget);
  while (search->phase != PHASE_DONE) {
    void *code;
    Choice choice = prange_search_next(search);
    Readiness readiness = prepare(call, problem, choice, &code);
    if (readiness == PENDING || prange_builder_is_busy())
      return false;
    if (readiness == READY) {
      answer(call, choice, code);
      return true;
    }
    if (choice_equal(choice, search->champion))
      search->champion = (Choice){0};
    prange_search_forfeit(search, &space, budget);
    report_duel(call, problem);
  }
  return false;
}

static void choose_unsettled(const Call *call, Problem *problem) {
  prange_trial *trial = call->trial;
  const Search *search = &problem->search;
  problem->calls++;
  if (mode == MODE_SPECIALISE) {
    Choice specialised = prange_variant_named(call, "code=specialised", (Choice){0});
    settle(call, problem, asked_variant ? prange_variant_named(call, asked_variant, specialised) : specialised);
  } else if (mode == MODE_CACHED || search->phase == PHASE_DONE) {
    settle(call, problem, prange_search_best(search));
  } else if (is_hot(problem) && !trial->is_bystander && enter_duel(call, problem)) {
    trial->timed = problem;
    trial->ticket = ++problem->ticket;
    return;
  } else if (problem->calls == 1) {
    adopt(call, problem, prange_search_best(search));
  }
  answer(call, problem->choice, problem->code);
  if (!problem->is_settled && !is_hot(problem) && !trial->is_bystander && problem->calls % sampling(problem) == 0)
    trial->timed = problem;
}

static void choose(const Call *call) {
  Problem *problem = prange_problem_find(call);
  if (problem && __atomic_load_n(&problem->is_settled, __ATOMIC_ACQUIRE)) {
    answer(call, problem->choice, problem->code);
  } else if (pthread_mutex_trylock(&lock) == 0) {
    problem = problem ? problem : prange_problem_add(call);
    if (problem && problem->is_settled)
      answer(call, problem->choice, problem->code);
    else if (problem)
      choose_unsettled(call, problem);
    pthread_mutex_unlock(&lock);
  }
}

void prange_tuner_choose(const Call *call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  prange_trial *trial = call->trial;
  int saved_errno = errno;
  pthread_once(&once, read_environment);
  answer(call, (Choice){0}, NULL);
  if (mode != MODE_OFF && trial->work > 0 && !prange_is_forked())
    choose(call);
  if (prange_get_settings()->profile)
    prange_profile_variant(trial->tunable->site, prange_variant_describe(call, NULL, choice_of(trial)).text);
  errno = saved_errno;
}

// ---- Learning

static void record_duel(const Call *call, Problem *problem, double seconds) {
  Space space = prange_variant_space(call);
  Choice challenger = problem->search.challenger;
  if (prange_search_record(&problem->search, &space, budget, seconds, call->trial->work)) {
    bool has_won = choice_equal(challenger, prange_search_best(&problem->search));
    prange_trace("tune", problem->tunable->site, "event=%s %s ratio=%.2f", has_won ? "won" : "lost",
                 prange_variant_describe(call, NULL, challenger).text, problem->search.ratio);
    report_duel(call, problem);
    adopt(call, problem, prange_search_best(&problem->search));
  } else if (!problem->is_unsaved) {
    summarise(call, problem);
  }
}

// Of calls that overlap, only the last to start counts.
void prange_tuner_record(const Call *call, double seconds) {
  Problem *problem = call->trial->timed;
  if (pthread_mutex_trylock(&lock) != 0)
    return;
  int saved_errno = errno;
  if (!call->trial->ticket)
    problem->seconds += sampling(problem) * seconds;
  else if (call->trial->ticket == problem->ticket && problem->search.phase != PHASE_DONE)
    record_duel(call, problem, seconds > 1e-9 ? seconds : 1e-9);
  errno = saved_errno;
  pthread_mutex_unlock(&lock);
}
