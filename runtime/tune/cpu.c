// runtime/tune/cpu.c: what can be tuned in a team of threads.
#include "runtime/cpu/queue.h"
#include "runtime/tune/c_compiler.h"
#include "runtime/tune/process.h"
#include "runtime/tune/stints.h"
#include <prange/tune_imports.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { KNOB_SCHEDULE = KNOB_VERSION + 1, KNOB_THREADS, KNOB_STEPS, KNOB_TILE };
enum { CODE_UNROLLED = CODE_SPECIALISED + 1 };
enum { SCHEDULE_UNTUNED, SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED };
enum { THREADS_UNTUNED, THREADS_ALL, THREADS_HALF };

static const int styles[] = {
    [SCHEDULE_STATIC] = PRANGE_EVEN, [SCHEDULE_DYNAMIC] = PRANGE_UNEVEN, [SCHEDULE_GUIDED] = PRANGE_GUIDED};

// As PRANGE_ISA allows.
static const char *instruction_set(void) {
#ifdef PRANGE_HAS_VECTORS
  if (prange_has_avx2())
    return prange_has_avx512() ? " -march=x86-64-v4 -mtune=native" : " -march=x86-64-v3 -mtune=native";
#endif
  return "";
}

static const char *hardware(const Call *call) {
  (void)call;
  static Line known; // the tuner asks under its lock
  struct utsname system;
  if (known.length || uname(&system) != 0)
    return known.text;
  prange_line_add(&known, "%s %ld%s ", system.machine, sysconf(_SC_NPROCESSORS_CONF), instruction_set());
#ifdef __x86_64__
  unsigned model = 0, brand[13] = {0}, unused;
  __get_cpuid(1, &model, &unused, &unused, &unused);
  for (unsigned *part = brand, leaf = 0x80000002; part < brand + 12; part += 4, leaf++)
    __get_cpuid(leaf, part, part + 1, part + 2, part + 3);
  prange_line_add(&known, "%x %s", model, (const char *)brand);
#endif
  return known.text;
}

static bool admit(const Call *call, Choice *choice) {
  int schedule = choice->options[KNOB_SCHEDULE], threads = choice->options[KNOB_THREADS];
  if ((choice->options[KNOB_STEPS] || choice->options[KNOB_TILE]) && !call->trial->is_first_step)
    return false;
  if (schedule && (call->trial->place == 1 || styles[schedule] == call->trial->style))
    return false;
  return threads == THREADS_ALL ? call->trial->place < prange_thread_count()
                                : threads != THREADS_HALF || call->trial->place >= 4;
}

static bool add_flags(const Call *call, Choice choice, Line *flags) {
  if (choice.options[KNOB_CODE] == CODE_BUILT_IN)
    return false;
  prange_line_add(flags, " -x c -std=gnu17 %s%s -ffp-contract=fast -fno-math-errno -fno-strict-aliasing%s",
                  choice.options[KNOB_CODE] == CODE_UNROLLED ? "-O3 -funroll-loops" : "-O2", instruction_set(),
                  call->trial->tunable->signed_overflow_wraps ? " -fwrapv" : "");
  return true;
}

static void *load(Bytes code, Line *error) {
#define IMPORT(result, name, parameters, arguments) {#name "_import", (void *)name},
  static const Import imports[] = {PRANGE_IMPORTS(IMPORT){0}};
  void **offer = (void **)prange_c_load(code, imports, error);
  return offer ? *offer : NULL;
}

static const Compiler compiler = {prange_c_identity, prange_c_compile, prange_process_interrupt, load};

static const Target cpu = {
    .knobs = {[KNOB_CODE] = {"code", PRANGE_TUNE_CODE, .options = {"built-in", "specialised", "unrolled"}},
              [KNOB_VERSION] = {"version", PRANGE_TUNE_VERSION, .options = {"first", "second", "third", "fourth"},
                                .is_ranked = true},
              [KNOB_SCHEDULE] = {"schedule", PRANGE_TUNE_SCHEDULE,
                                 .options = {"untuned", "static", "dynamic", "guided"}},
              [KNOB_THREADS] = {"workers", PRANGE_TUNE_THREADS, .options = {"untuned", "all", "half"}},
              [KNOB_STEPS] = {"steps", PRANGE_TUNE_STEPS, .options = {"untuned", "8", "16", "32", "64"}},
              [KNOB_TILE] = {"tile", PRANGE_TUNE_STEPS, .options = {"16K", "8K", "32K", "64K"}}},
    .compiler = &compiler,
    .admit = admit,
    .add_flags = add_flags,
};

static long number_of(const prange_trial *trial, int knob) {
  return trial->options[knob] ? strtol(cpu.knobs[knob].options[trial->options[knob]], NULL, 10) : 0;
}

static bool is_step(const prange_trial *trial) { return trial->tunable->freedoms & PRANGE_TUNE_STEPS; }

// With half the workers the other threads stay in the team, since a smaller one would end them.
static void adjust(const prange_trial *trial, prange_team *team) {
  int schedule = trial->options[KNOB_SCHEDULE], threads = trial->options[KNOB_THREADS];
  if (schedule)
    team->is_dynamic = schedule != SCHEDULE_STATIC;
  if (threads == THREADS_ALL)
    team->workers = team->run->threads = prange_thread_count();
  if (threads == THREADS_HALF)
    team->workers /= 2;
  if (trial->is_first_step) {
    prange_queue_pace()->most_sweeps = number_of(trial, KNOB_STEPS);
    prange_queue_pace()->piece_bytes = number_of(trial, KNOB_TILE) << 10;
  }
}

void prange_tune_team(prange_trial *trial, prange_team *team, int style) {
  const prange_run *run = team->run;
  trial->style = style;
  trial->place = run->threads;
  trial->work = run->why_serial ? 0 : run->work;
  (is_step(trial) ? prange_stint_choose : prange_tuner_choose)(&(Call){&cpu, trial, hardware});
  adjust(trial, team);
  trial->started = trial->timed || is_step(trial) ? prange_clock() : 0;
}

int prange_tune_style(const prange_trial *trial) {
  return trial->options[KNOB_SCHEDULE] ? styles[trial->options[KNOB_SCHEDULE]] : trial->style;
}

int prange_tune_keeps_style(const prange_trial *trial) { return !trial->options[KNOB_SCHEDULE]; }

void prange_tune_team_end(prange_trial *trial) {
  if (is_step(trial))
    prange_stint_add(prange_clock() - trial->started);
  else if (trial->timed)
    prange_tuner_record(&(Call){&cpu, trial, hardware}, prange_clock() - trial->started);
}
