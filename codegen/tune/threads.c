// codegen/tune/threads.c: see threads.h.
#include "codegen/tune/threads.h"
#include "codegen/openmp.h"

// The job as run time compiles it: each share begins by setting the constants.
static Job with_constants(const Job *job, const Tunable *tunable) {
  CpuSweep *cpu = arena_copy(job->cpu, sizeof *cpu);
  cpu->versions = (CpuVersions){0};
  FOR_EACH(version, job->cpu->versions) {
    CpuVersion *copy = arena_copy(version, sizeof *version);
    copy->share = tunable_constants(tunable);
    block_add(copy->share, version->share);
    PUSH(cpu->versions, copy);
  }
  Job copy = *job;
  copy.cpu = cpu;
  return copy;
}

static void print_offers(Text *out, const Job *job) {
  for (int k = 0; k < job->cpu->versions.count; k++) {
    text_line(out, "#%s PRANGE_VERSION == %d", k ? "elif" : "if", k);
    text_line(out, "PRANGE_OFFER(%s)", job_function(job, job->cpu->versions.items[k]));
  }
  text_line(out, "#endif");
}

static Reach print_source(Text *out, const Unit *unit, const Job *job) {
  Text functions = {0};
  Printer *printer = printer_new(&functions, NULL, NULL);
  FOR_EACH(prefix, job->prefixes)
    job_print_state_type(printer, prefix);
  job_print_functions(printer, job);
  print_offers(&functions, job);
  openmp_print_includes(out, unit);
  text_line(out, "#include <prange/tune_imports.h>");
  print_prerequisites(printer, out);
  text_add(out, "%s", text_string(&functions));
  return tunable_reach(printer, job->sweep->body);
}

// A compiler may round otherwise when it knows more, and reproducible versions agree only with themselves.
static Strings freedoms_of(const Unit *unit, const Plan *plan, const Job *job, Reach reach) {
  FloatMode fp = reach.has_floats ? unit->settings.fp : FP_FAST;
  bool has_own_cut = !job->prefixes.count && (job->cpu->cut == CUT_EVEN || job->cpu->cut == CUT_UNEVEN);
  Strings freedoms = {0};
  if (fp == FP_FAST && !reach.has_users_symbols)
    PUSH(freedoms, "CODE");
  if (fp != FP_REPRODUCIBLE)
    PUSH(freedoms, "VERSION");
  if (plan->time_loop) { // its tiles decide which thread runs what
    PUSH(freedoms, "STEPS");
    return freedoms;
  }
  if (has_own_cut && plan->clauses.schedule == SCHEDULE_AUTO)
    PUSH(freedoms, "SCHEDULE");
  if (!plan->clauses.threads && !job->sweep->is_wavefront)
    PUSH(freedoms, "THREADS");
  return freedoms;
}

Tunable *tune_job(Text *out, const Unit *unit, const Plan *plan, const Job *job) {
  Tunable *tunable = tunable_new(job->name, job->inputs, (Vars){0});
  Job specialised = with_constants(job, tunable);
  Text source = {0};
  Reach reach = print_source(&source, unit, &specialised);
  tunable_print(out, tunable, unit, plan, freedoms_of(unit, plan, job, reach), &source);
  return tunable;
}

void tune_job_begin(const Entry *entry, const Job *job, Strings tests, const char *style) {
  Strings versions = {0};
  for (int k = 0; k < tests.count; k++)
    PUSH(versions,
         format("\"%s\", .applies = PRANGE_WITH_VECTORS(%s)", job->cpu->versions.items[k]->name, tests.items[k]));
  PUSH(versions, "\"plain\", .applies = 1");
  tunable_print_trial(entry->printer, job->tunable, versions);
  text_line(entry->out, "prange_tune_team(&%s, &%s, %s);", job->tunable->trial, job->team, style);
}

void tune_job_adopt_code(const Entry *entry, const Job *job, const char *function) {
  text_line(entry->out, "if (%s.code)", job->tunable->trial);
  text_line(entry->out, "  %s = (__typeof__(%s))%s.code;", function, function, job->tunable->trial);
}

void tune_job_cut_otherwise(const Entry *entry, const Job *job, const char *state_size) {
  const char *trial = job->tunable->trial;
  text_line(entry->out, "if (!prange_tune_keeps_style(&%s))", trial);
  text_line(entry->out, "  prange_team_cut(&%s, prange_tune_style(&%s), 0, %s);", job->team, trial, state_size);
  text_line(entry->out, "else");
}

void tune_job_end(const Entry *entry, const Job *job) {
  text_line(entry->out, "prange_tune_team_end(&%s);", job->tunable->trial);
}
