// runtime/tune/stints.c: see stints.h.
#include "runtime/tune/stints.h"
#include "runtime/cpu/queue.h"
#include <string.h>

enum { STINT_SWEEPS = 16, MOST_VERSIONS = 32 };

// It outlives the call that began it, so it has copies.
typedef struct Stint {
  Call call;
  prange_trial trial; // `timed` is null between stints
  prange_version versions[MOST_VERSIONS];
  long sweeps;
  double seconds;
} Stint;

static __thread struct {
  const prange_tunable *first, *searched;
  Stint stint;
  bool has_recorded;
} time_loop;

static void begin(Stint *stint, const Call *call) {
  *stint = (Stint){.call = *call, .trial = *call->trial};
  stint->call.trial = &stint->trial;
  stint->trial.version_count = (int)prange_least(stint->trial.version_count, MOST_VERSIONS);
  stint->trial.versions =
      memcpy(stint->versions, call->trial->versions, (size_t)stint->trial.version_count * sizeof *stint->versions);
}

static void record(Stint *stint) {
  stint->trial.work *= (double)stint->sweeps;
  prange_tuner_record(&stint->call, stint->seconds);
  stint->trial.timed = NULL;
  time_loop.has_recorded = true;
}

static void add_sweeps(long sweeps, double seconds) {
  Stint *stint = &time_loop.stint;
  stint->sweeps += sweeps;
  stint->seconds += seconds;
  if (stint->trial.timed && stint->sweeps >= STINT_SWEEPS)
    record(stint);
}

// A remnant cannot be compared with whole stints, but it can with those of a loop that is always short.
static void end_time_loop(void) {
  Stint *stint = &time_loop.stint;
  if (stint->trial.timed && stint->sweeps && !time_loop.has_recorded)
    record(stint);
  memset(&time_loop, 0, sizeof time_loop);
}

static bool continues(const Stint *stint, const prange_trial *trial) {
  return trial->timed == stint->trial.timed && choice_equal(choice_of(trial), choice_of(&stint->trial));
}

void prange_stint_choose(const Call *call) {
  prange_trial *trial = call->trial;
  Stint *stint = &time_loop.stint;
  Pace *pace = prange_queue_pace();
  pace->has_run = add_sweeps;
  pace->has_closed = end_time_loop;
  time_loop.first = time_loop.first ? time_loop.first : trial->tunable;
  trial->is_first_step = time_loop.first == trial->tunable;
  trial->is_bystander = time_loop.searched && time_loop.searched != trial->tunable;
  prange_tuner_choose(call);
  if (trial->is_bystander)
    return;
  time_loop.searched = trial->timed ? trial->tunable : NULL;
  if (!trial->timed)
    stint->trial.timed = NULL;
  else if (continues(stint, trial))
    stint->trial.ticket = trial->ticket;
  else
    begin(stint, call);
}

void prange_stint_add(double seconds) {
  add_sweeps(1, seconds);
  if (!prange_queue_is_open())
    end_time_loop();
}
