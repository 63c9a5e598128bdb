// codegen/tune/threads.h: --tune for a sweep on CPU threads. These are called only for a job that has a `tunable`.
#pragma once
#include "codegen/openmp/job.h"
#include "codegen/tune.h"

// Prints the job's prange_tunable, at file scope.
Tunable *tune_job(Text *out, const Unit *unit, const Plan *plan, const Job *job);
// Asks the tuner, once the team exists. `tests` tell whether each version but the last applies.
void tune_job_begin(const Entry *entry, const Job *job, Strings tests, const char *style);
void tune_job_adopt_code(const Entry *entry, const Job *job, const char *function);
// Cuts as the tuner says, if it does. The next statement is the untuned cut.
void tune_job_cut_otherwise(const Entry *entry, const Job *job, const char *state_size);
void tune_job_end(const Entry *entry, const Job *job);
