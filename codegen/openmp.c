// codegen/openmp.c: the entry function, which takes a plan's steps in order.
#include "codegen/openmp.h"
#include "codegen/entry.h"
#include "codegen/openmp/job.h"
#include "codegen/openmp/vector.h"
#include "codegen/tune/threads.h"

typedef LIST(Job *) Jobs;

static Job *job_of(Jobs jobs, const Sweep *sweep) {
  FOR_EACH(job, jobs)
    if (job->sweep == sweep)
      return job;
  return NULL;
}

static const char *sweep_name(const char *entry, const Sweep *sweep, int position) {
  static const char *const names[] = {[SWEEP_SEARCH] = "search",
                                      [SWEEP_INSPECT] = "inspect",
                                      [SWEEP_PREFIX] = "prefix",
                                      [SWEEP_MAIN] = "main",
                                      [SWEEP_ONCE] = "once"};
  return position ? format("%s_%s%d", entry, names[sweep->kind], position) : format("%s_%s", entry, names[sweep->kind]);
}

static Jobs make_jobs(const Plan *plan, const char *entry) {
  Jobs jobs = {0};
  int seen[SWEEP_ONCE + 1] = {0};
  FOR_EACH(sweep, plan_cpu_sweeps(plan)) {
    Job *job = MAKE(Job, .sweep = sweep, .cpu = sweep->cpu, .name = sweep_name(entry, sweep, seen[sweep->kind]++));
    FOR_EACH(accumulation, sweep->accumulations)
      FOR_EACH(state, accumulation->state)
        PUSH(job->states, state);
    FOR_EACH(prefix, sweep->prefixes)
      PUSH(job->prefixes, job_of(jobs, prefix));
    job->stand_in = job_of(jobs, sweep->cpu->stand_in);
    job->inputs = job_inputs(job);
    PUSH(jobs, job);
  }
  return jobs;
}

void print_give_up_unless(const Entry *entry, const char *test, const char *why) {
  text_line(entry->out, "if (!%s)", test);
  if (entry->has_committed)
    text_line(entry->out, "  prange_out_of_stack(&%s, \"prange's own memory\");", entry_site(entry->plan));
  else if (entry->run)
    text_line(entry->out, "  return prange_give_up(&%s, \"%s\");", entry->run, why);
  else
    text_line(entry->out, "  return prange_give_up_early(&%s, \"%s\");", entry_site(entry->plan), why);
}

static void print_size(Entry *entry) {
  Printer *printer = entry->printer;
  const Plan *plan = entry->plan;
  const char *work = print_name(printer, plan->work);
  const char *threads = plan->clauses.threads ? print_expr(printer, plan->clauses.threads) : "0";
  entry->run = print_fresh_name(printer, "run");
  text_line(entry->out, "prange_run %s;", entry->run);
  text_line(entry->out, "if (prange_is_tiny(%s) || !prange_begin(&%s, &%s, %s, %s, %s))", work, entry->run,
            entry_site(plan), print_name(printer, plan->trips), work, threads);
  text_line(entry->out, "  return 0;");
}

static void print_step(Entry *entry, const Step *step, Jobs jobs) {
  switch (step->kind) {
  case STEP_HOST:
    FOR_EACH(stmt, step->code->statements)
      print_stmt(entry->printer, stmt);
    break;
  case STEP_GUARD: print_give_up_unless(entry, print_operand(entry->printer, step->test), "guard"); break;
  case STEP_SIZE: print_size(entry); break;
  case STEP_SWEEP:
    text_blank(entry->out);
    job_print_launch(entry, job_of(jobs, step->sweep));
    text_blank(entry->out);
    break;
  }
}

void openmp_print_plan(Printer *printer, const Unit *unit, const Plan *plan, const char *name, bool is_static) {
  Jobs jobs = make_jobs(plan, name);
  FOR_EACH(job, jobs) {
    job_print_functions(printer, job);
    if (job->cpu->holds_during)
      memo_print_definitions(printer->out, plan, job);
  }
  FOR_EACH(job, jobs)
    if (plan->time_loop || plan->may_use_held_team)
      job_print_task(printer, job);
  for (Job *job = job_of(jobs, plan->main); job && unit->settings.tune; job = job->stand_in)
    job->tunable = tune_job(printer->out, unit, plan, job);

  Entry entry = {.printer = printer, .out = printer->out, .plan = plan};
  print_reset_names(printer);
  text_locate(entry.out, plan->loop->loc);
  text_open(entry.out, "%s %s", is_static ? "static" : "__attribute__((visibility(\"hidden\")))",
            entry_signature(printer, plan, name));
  entry_print_prologue(printer, plan);
  FOR_EACH_REF(step, plan->steps)
    print_step(&entry, step, jobs);
  text_line(entry.out, "prange_end(&%s);", entry.run);
  entry_print_epilogue(printer, plan);
  text_close(entry.out);
  text_blank(entry.out);
}

void openmp_print_includes(Text *out, const Unit *unit) {
  text_line(out, "#include <prange/openmp.h>");
  bool has_queue = false, holds_team = false;
  FOR_EACH(plan, unit_plans(unit)) {
    has_queue |= plan->time_loop != NULL;
    holds_team |= plan->may_use_held_team;
  }
  if (holds_team)
    text_line(out, "#include <prange/held_team.h>");
  if (has_queue)
    text_line(out, "#include <prange/queue.h>");
  vector_print_includes(out, unit);
  if (unit->settings.tune)
    text_line(out, "#include <prange/tune.h>");
}
