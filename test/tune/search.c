// The search, on made-up times: it finds the best under noise, and noise, a trend or a rhythm seldom mislead it.
// RUN: %cc -I%root -I%prange_include %s %prange_lib/libprange.a -o %t && %t
#include "runtime/tune/search.h"
#include <assert.h>
#include <prange/random.h>

enum { SEARCHES = 1000 };

static bool admit(Choice *choice, const void *context) { return choice->options[1] != 3; }

static const Space space = {.option_counts = {3, 4}, .admit = admit};

// A call varies by a tenth, and one in twenty takes three times as long.
static double noise(int seed, int call) {
  return (1 + 0.1 * prange_uniform(seed, 2 * call)) * (prange_uniform(seed, 2 * call + 1) < 0.05 ? 3 : 1);
}

// The first knob pays only once the second is set.
static double with_gains(Choice choice, int seed, int call) {
  static const double times[3][4] = {{1, 1.3, 0.8, 0}, {1.2, 1.3, 0.9, 0}, {1.2, 1.3, 0.6, 0}};
  assert(choice.options[1] != 3);
  return times[choice.options[0]][choice.options[1]] * noise(seed, call);
}

static double without_gains(Choice choice, int seed, int call) {
  double rhythm = seed % 2 && call % 2 ? 2 : 1, trend = 1 + 10.0 / (10 + call);
  return (choice_equal(choice, (Choice){0}) ? 1 : 1.04) * rhythm * trend * noise(seed, call);
}

static Search run(double (*seconds)(Choice, int seed, int call), int seed, double budget) {
  Search search;
  prange_search_start(&search, &space, budget);
  for (int call = 0; search.phase != PHASE_DONE; call++) {
    assert(call < 300);
    prange_search_record(&search, &space, budget, 1e-3 * seconds(prange_search_next(&search), seed, call), 1);
  }
  return search;
}

int main(void) {
  int found = 0, misled = 0;
  for (int seed = 0; seed < SEARCHES; seed++) {
    found += choice_equal(run(with_gains, seed, 1).champion, (Choice){{2, 2}});
    misled += !choice_equal(run(without_gains, seed, 1).champion, (Choice){0});
    assert(run(with_gains, seed, 1e-9).duels <= 2);
  }
  assert(found > 0.9 * SEARCHES && misled < 0.02 * SEARCHES);
}
