// codegen/openmp/launch.c: how the entry function runs one sweep. It picks a version, cuts the shares and reserves all
// memory while it can still give up; then it starts the workers, and merges what they leave.
#include "codegen/openmp/job.h"
#include "codegen/tune/threads.h"

typedef struct Launch {
  Entry *entry;
  Job *job;
  const char *function; // the chosen version
  const char *sizes;    // of the buffers
  int buffers;
} Launch;

void print_parallel_calls(Text *out, const char *counter, const char *count, const char *threads, const char *call) {
  const char *loop = format("for (long %s = 0; %s < %s; %s++)", counter, counter, count, counter);
  text_open(out, "if (%s > 1)", threads);
  text_line(out, "#pragma omp parallel for schedule(static, 1) num_threads(%s)", threads);
  text_line(out, "%s", loop);
  text_line(out, "  %s;", call);
  text_reopen(out, "else");
  text_line(out, "%s", loop);
  text_line(out, "  %s;", call);
  text_close(out);
}

// ---- Versions

static int most_buffers(const CpuSweep *cpu) {
  int most = 0;
  FOR_EACH(version, cpu->versions)
    if (version->buffers.count > most)
      most = version->buffers.count;
  return most;
}

static void print_adoption(const Launch *launch, const CpuVersion *version) {
  Printer *printer = launch->entry->printer;
  const Job *job = launch->job;
  text_line(printer->out, "%s = %s;", launch->function, job_function(job, version));
  text_line(printer->out, "%s.trips = %s;", job->team, print_expr(printer, version->trips));
  text_line(printer->out, "%s.granule = %ld;", job->team, (long)version->granule);
  if (version->owns_elements)
    text_line(printer->out, "%s.owns_elements = %s;", job->team, print_expr(printer, version->owns_elements));
  for (int k = 0; k < version->buffers.count; k++)
    text_line(printer->out, "%s[%d] = %s;", launch->sizes, k, print_expr(printer, version->buffers.items[k]));
}

static const char *version_test(Printer *printer, const CpuVersion *version) {
  const char *has_isa = format("prange_has_%s()", isa_name(version->isa));
  return version->condition ? format("%s && %s", has_isa, print_operand(printer, version->condition)) : has_isa;
}

static void print_choice(const Launch *launch) {
  Printer *printer = launch->entry->printer;
  const Job *job = launch->job;
  const CpuSweep *cpu = job->cpu;
  text_line(printer->out, "__typeof__(%s) *%s;", job->name, launch->function);
  if (launch->buffers)
    text_line(printer->out, "long %s[%d] = {0};", launch->sizes, launch->buffers);
  int last = cpu->versions.count - 1;
  if (!last) {
    print_adoption(launch, LAST(cpu->versions));
    return;
  }
  text_line(printer->out, "#ifdef PRANGE_HAS_VECTORS");
  for (int k = 0; k < last; k++) {
    const CpuVersion *version = cpu->versions.items[k];
    const char *test = job->tunable ? tunable_picks(job->tunable, k) : version_test(printer, version);
    (k ? text_reopen : text_open)(printer->out, "%sif (%s)", k ? "else " : "", test);
    print_adoption(launch, version);
  }
  text_close_with(printer->out, " else");
  text_line(printer->out, "#endif");
  text_open(printer->out, "%s", "");
  print_adoption(launch, LAST(cpu->versions));
  text_close(printer->out);
}

static void print_copies_or_atomics(const Launch *launch) {
  Text *out = launch->entry->out;
  const Job *job = launch->job;
  const char *bytes = copies_bytes(launch->entry->printer, job);
  if (job->cpu->atomic) {
    text_open(out, "if (!prange_team_affords_copies(&%s, %s))", job->team, bytes);
    print_adoption(launch, job->cpu->atomic);
    text_close(out);
  } else {
    text_line(out, "prange_team_fit_copies(&%s, %s, %d);", job->team, bytes, job->cpu->cut == CUT_REPRODUCIBLE);
  }
}

// ---- Shares and memory

static const char *cut_style(const CpuSweep *cpu) {
  static const char *const styles[] = {[CUT_EVEN] = "PRANGE_EVEN",
                                       [CUT_UNEVEN] = "PRANGE_UNEVEN",
                                       [CUT_GUIDED] = "PRANGE_GUIDED",
                                       [CUT_REPRODUCIBLE] = "PRANGE_REPRODUCIBLE"};
  return styles[cpu->cut == CUT_SEARCH ? CUT_UNEVEN : cpu->cut];
}

// A tile's operands are packed again for each share.
static bool workers_may_help(const Entry *entry, const Job *job) {
  return job->cpu->cut == CUT_EVEN && entry->plan->clauses.schedule == SCHEDULE_AUTO &&
         job->sweep->kind == SWEEP_MAIN && !job->cpu->chunk && !most_buffers(job->cpu);
}

static void print_cut(Entry *entry, const Job *job) {
  const CpuSweep *cpu = job->cpu;
  bool is_scan = job->sweep->kind == SWEEP_PREFIX || job->prefixes.count;
  const char *state_size = job->states.count ? format("sizeof(struct %s_state)", job->name) : "0";
  if (is_scan && entry->first_scan && !expr_equal(entry->first_scan->sweep->trips, job->sweep->trips))
    entry->first_scan = NULL;
  if (is_scan && entry->first_scan) {
    text_line(entry->out, "prange_team_adopt(&%s, %s.shares);", job->team, entry->first_scan->team);
  } else if (cpu->cut == CUT_SEARCH) {
    text_line(entry->out, "prange_team_cut_search(&%s);", job->team);
  } else if (!is_scan && workers_may_help(entry, job)) {
    if (job->tunable)
      tune_job_cut_otherwise(entry, job, state_size);
    text_line(entry->out, "%sprange_team_cut_for_help(&%s, %s);", job->tunable ? "  " : "", job->team, state_size);
  } else {
    text_line(entry->out, "prange_team_cut(&%s, %s, %s, %s);", job->team,
              job->tunable ? format("prange_tune_style(&%s)", job->tunable->trial) : cut_style(cpu),
              cpu->chunk ? print_expr(entry->printer, cpu->chunk) : "0", state_size);
  }
  if (is_scan && !entry->first_scan)
    entry->first_scan = job;
}

static void print_buffer_reservation(const Entry *entry, const Job *job, int count, const char *sizes) {
  const char *reserve =
      format("prange_team_reserve_buffers(&%s, %d, %s, %ld)", job->team, count, sizes, (long)job->cpu->buffer_align);
  print_give_up_unless(entry, reserve, "memory");
}

static void print_reservations(const Launch *launch) {
  Entry *entry = launch->entry;
  Job *job = launch->job;
  if (job->states.count) {
    const char *states = job->shares_states = print_fresh_name(entry->printer, "states");
    text_line(entry->out, "struct %s_state *%s = prange_reserve(&%s, %s, sizeof *%s, 0);", job->name, states,
              entry->run, job_state_count(job), states);
    print_give_up_unless(entry, states, "memory");
  }
  if (launch->buffers)
    print_buffer_reservation(entry, job, launch->buffers, launch->sizes);
  if (job->sweep->records_touches)
    print_give_up_unless(
        entry, format("prange_touches_reserve(&%s, &%s.touches, %s.shares.count)", entry->run, job->team, job->team),
        "memory");
  const CpuVersion *atomic = job->cpu->atomic;
  copies_print_reservation(entry, job, atomic ? format("%s == %s", launch->function, job_function(job, atomic)) : NULL);
}

// ---- Running

// `first`, and then a version's arguments from the third on.
static const char *job_arguments(Printer *printer, const Job *job, const char *first) {
  Strings arguments = {0};
  PUSH(arguments, first);
  if (job->states.count)
    PUSH(arguments, job->shares_states);
  FOR_EACH(prefix, job->prefixes)
    PUSH(arguments, prefix->shares_states);
  FOR_EACH(copies, job->copies)
    PUSH(arguments, format("&%s", copies));
  FOR_EACH(input, job->inputs)
    PUSH(arguments, print_name(printer, input));
  return string_join(arguments, ", ");
}

// A sweep starts a team of its own only if neither a time loop's queue nor a held team takes it.
static void print_workers(const Launch *launch) {
  const Entry *entry = launch->entry;
  const Plan *plan = entry->plan;
  const Job *job = launch->job;
  const char *call = plan->time_loop || plan->may_use_held_team ? print_fresh_name(entry->printer, "call") : NULL;
  if (call)
    text_line(entry->out, "struct %s_call %s = {%s};", job->name, call,
              job_arguments(entry->printer, job, launch->function));
  if (plan->time_loop)
    text_open(entry->out, "if (!%s)", queue_print_attempt(entry, job, call));
  if (plan->may_use_held_team)
    text_open(entry->out, "if (!prange_run_in_held_team(&%s, %s_task, &%s))", job->team, job->name, call);
  const char *worker = print_fresh_name(entry->printer, "worker");
  const char *arguments = job_arguments(entry->printer, job, format("&%s, %s", job->team, worker));
  print_parallel_calls(entry->out, worker, format("%s.workers", job->team),
                       format("prange_team_threads(&%s)", job->team), format("%s(%s)", launch->function, arguments));
  if (plan->may_use_held_team)
    text_close(entry->out);
  if (plan->time_loop && job->tunable)
    tune_job_end(entry, job);
  if (plan->time_loop)
    text_close(entry->out);
}

static void print_extra_cost(const Entry *entry, const Job *job) {
  if (job->cpu->extra_cycles == 0)
    return;
  const char *cost = format("%.1f * %s", job->cpu->extra_cycles, print_operand(entry->printer, job->sweep->trips));
  if (job->cpu->extra_share > 0)
    cost = format("(%s + %.1f * %s.work)", cost, job->cpu->extra_share, entry->run);
  if (job->findings)
    cost = format("%s / %s->requests", cost, job->findings);
  print_give_up_unless(entry, format("prange_can_pay(&%s, %s)", entry->run, cost), "small");
}

static void print_team(Entry *entry, Job *job) {
  job->team = print_fresh_name(entry->printer, "team");
  text_line(entry->out, "prange_team %s;", job->team);
  text_line(entry->out, "prange_team_start(&%s, &%s, %d);", job->team, entry->run, job->cpu->is_dynamic);
}

static void print_tuned_choice(const Launch *launch) {
  const Job *job = launch->job;
  Strings tests = {0};
  for (int k = 0; k < job->cpu->versions.count - 1; k++)
    PUSH(tests, version_test(launch->entry->printer, job->cpu->versions.items[k]));
  tune_job_begin(launch->entry, job, tests, cut_style(job->cpu));
  print_choice(launch);
  tune_job_adopt_code(launch->entry, job, launch->function);
}

static void print_commit(Entry *entry, const Job *job) {
  FOR_EACH(footprint, job->sweep->footprints)
    if (footprint->is_fresh && footprint->is_overwritten && footprint->low)
      text_line(entry->out, "prange_expect_first_touch(%s, %s);", print_name(entry->printer, footprint->low),
                print_name(entry->printer, footprint->high));
  text_line(entry->out, "prange_commit(&%s);", entry->run);
  entry->has_committed = true;
}

// All up to the end of the workers.
static void print_run(Entry *entry, Job *job) {
  Launch launch = {entry, job, .function = print_fresh_name(entry->printer, "version"),
                   .buffers = most_buffers(job->cpu)};
  if (launch.buffers)
    launch.sizes = print_fresh_name(entry->printer, "buffer_sizes");
  print_extra_cost(entry, job);
  print_team(entry, job);
  (job->tunable ? print_tuned_choice : print_choice)(&launch);
  copies_print_declarations(entry, job);
  if (job->copies.count && !job->cpu->has_windows)
    print_copies_or_atomics(&launch);
  print_cut(entry, job);
  print_reservations(&launch);
  if (entry->plan->time_loop)
    queue_print_checks(entry, job);
  if (job->sweep == entry->plan->main)
    print_commit(entry, job);
  print_workers(&launch);
}

static void print_whole_launch(Entry *entry, Job *job) {
  if (job->cpu->holds_during)
    job->findings = memo_print_recall(entry, job);
  print_run(entry, job);
  copies_print_merging(entry, job);
  job_print_merging(entry, job);
  const char *verdict = job->sweep->records_touches
                            ? format("prange_touches_are_independent(&%s, &%s.touches)", entry->run, job->team)
                            : NULL;
  if (job->findings)
    verdict = memo_print_remember(entry, job, verdict);
  if (verdict)
    print_give_up_unless(entry, verdict, "guard");
  if (job->tunable && !entry->plan->time_loop)
    tune_job_end(entry, job);
}

static void print_stand_in(Entry *entry, Job *stand_in, const Job *inspection) {
  print_run(entry, stand_in);
  if (stand_in->tunable)
    tune_job_end(entry, stand_in);
  job_print_state_declarations(entry, stand_in);
  job_print_state_declarations(entry, inspection);
  stand_in->is_done = print_fresh_name(entry->printer, "is_done");
  text_line(entry->out, "int %s = %s;", stand_in->is_done, windows_all_fit(stand_in));
}

void job_print_launch(Entry *entry, Job *job) {
  Job *stand_in = job->stand_in;
  if (!stand_in) {
    print_whole_launch(entry, job);
    return;
  }
  if (!stand_in->is_done)
    print_stand_in(entry, stand_in, job);
  text_open(entry->out, "if (%s)", stand_in->is_done);
  if (job->sweep == entry->plan->main) {
    text_line(entry->out, "prange_commit(&%s);", entry->run);
    copies_print_merging(entry, stand_in);
    job_print_merging(entry, stand_in);
  } else {
    windows_print_measures(entry, stand_in, job->sweep);
  }
  text_reopen(entry->out, "else");
  print_whole_launch(entry, job);
  text_close(entry->out);
}
