// runtime/tune/problem.c: see problem.h.
#include "runtime/tune/problem.h"
#include "runtime/tune/cache.h"
#include "runtime/tune/headers.h"
#include <stdlib.h>
#include <string.h>

enum {
  LARGEST_CONSTANT = 1 << 17, // enough for a row's stride; larger values are lengths and addresses
  MOST_DISTINCT = 8,          // one more, and a value counts as changing
  MOST_PROBLEMS = 64,
};

typedef struct prange_history {
  struct prange_history *next;
  Digest source;
  Problem *problems;
  int problem_count;
  uint32_t changing; // a bit for each value
  struct {
    int items[MOST_DISTINCT], count;
  } seen[PRANGE_MOST_VALUES];
} History;

static History *histories;

static Traits traits_of(const Call *call, const History *history) {
  const prange_trial *trial = call->trial;
  Traits traits = {.place = call->trial->place};
  traits.magnitude = trial->work < 1e18 ? 64 - __builtin_clzl((unsigned long)trial->work | 1) : 64;
  for (int k = 0; k < trial->version_count && k < 32; k++)
    traits.applying |= (uint32_t)(trial->versions[k].applies != 0) << k;
  uint32_t changing = __atomic_load_n(&history->changing, __ATOMIC_RELAXED);
  for (int k = 0; k < trial->tunable->value_count; k++) {
    long value = trial->values[k];
    if (-LARGEST_CONSTANT <= value && value <= LARGEST_CONSTANT && !(changing >> k & 1)) {
      traits.fixed |= 1U << k;
      traits.values[k] = (int)value;
    }
  }
  return traits;
}

Problem *prange_problem_find(const Call *call) {
  History *history = __atomic_load_n(&call->trial->tunable->history, __ATOMIC_ACQUIRE);
  if (!history)
    return NULL;
  Traits traits = traits_of(call, history);
  Problem *problem = __atomic_load_n(&history->problems, __ATOMIC_ACQUIRE);
  while (problem && memcmp(&problem->traits, &traits, sizeof traits) != 0)
    problem = problem->next;
  return problem;
}

// ---- New problems

static History *history_of(prange_tunable *tunable) {
  static Digest headers;
  if (tunable->history)
    return tunable->history;
  History *history = calloc(1, sizeof *history);
  if (!history)
    return NULL;
  headers = headers ? headers : prange_headers_digest();
  history->source = prange_digest_string(headers, tunable->source);
  history->next = histories;
  histories = history;
  __atomic_store_n(&tunable->history, history, __ATOMIC_RELEASE);
  return history;
}

static void note_value(History *history, int k, int value) {
  for (int i = 0; i < history->seen[k].count; i++)
    if (history->seen[k].items[i] == value)
      return;
  if (history->seen[k].count < MOST_DISTINCT)
    history->seen[k].items[history->seen[k].count++] = value;
  else
    __atomic_fetch_or(&history->changing, 1U << k, __ATOMIC_RELAXED);
}

static Digest origin_of(const Call *call, const History *history) {
  const char *compiler = call->target->compiler->identity();
  return prange_digest_string(prange_digest_string(history->source, compiler ? compiler : ""), call->hardware(call));
}

// The knobs are part of it, since a stored search names options by their positions.
static Digest key_of(const Call *call, const Problem *problem) {
  Digest key = prange_digest(problem->origin, &problem->traits, sizeof problem->traits);
  key = prange_digest(key, &problem->tunable->freedoms, sizeof problem->tunable->freedoms);
  for (const Knob *knob = call->target->knobs; knob < call->target->knobs + PRANGE_MOST_KNOBS; knob++)
    for (int i = 0; i < MOST_OPTIONS && knob->options[i]; i++)
      key = prange_digest_string(prange_digest_string(key, knob->name), knob->options[i]);
  return key;
}

static void recall(Problem *problem) {
  Bytes stored = prange_cache_fetch(problem->key);
  if (stored.size == sizeof problem->search)
    memcpy(&problem->search, stored.data, stored.size);
  free(stored.data);
}

Problem *prange_problem_add(const Call *call) {
  History *history = history_of(call->trial->tunable);
  if (!history)
    return NULL;
  Traits traits = traits_of(call, history);
  for (int k = 0; k < PRANGE_MOST_VALUES; k++)
    if (traits.fixed >> k & 1)
      note_value(history, k, traits.values[k]);
  Problem *problem = prange_problem_find(call);
  if (problem || history->problem_count == MOST_PROBLEMS || !(problem = malloc(sizeof *problem)))
    return problem;
  *problem =
      (Problem){history->problems, call->trial->tunable, traits_of(call, history), .origin = origin_of(call, history)};
  problem->key = key_of(call, problem);
  recall(problem);
  history->problem_count++;
  __atomic_store_n(&history->problems, problem, __ATOMIC_RELEASE);
  return problem;
}

// ---- Saving

void prange_problem_save(Problem *problem) {
  const char *kind = problem->search.phase == PHASE_DONE ? "choice" : "search";
  prange_cache_store(problem->key, kind, problem->summary.text, &problem->search, sizeof problem->search);
  problem->is_unsaved = false;
}

void prange_problems_save(void) {
  for (History *history = histories; history; history = history->next)
    for (Problem *problem = history->problems; problem; problem = problem->next)
      if (problem->is_unsaved && !(problem->traits.fixed & history->changing))
        prange_problem_save(problem);
}
