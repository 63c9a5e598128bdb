// codegen/openmp/job.h: what the printers of a sweep's functions, and of their launch in the entry function, agree on.
#pragma once
#include "ir/cpu.h"
#include "ir/print.h"

// One sweep. Its functions are called `name` and a suffix, and its states are a `struct name_state`.
typedef struct Job {
  const Sweep *sweep;
  const CpuSweep *cpu;
  const char *name;
  Vars states;                       // of its own accumulations
  LIST(const struct Job *) prefixes; // the jobs of the sweep's prefixes
  struct Job *stand_in;              // may be NULL
  Vars inputs;                       // the host variables that workers read
  struct Tunable *tunable;           // of the main sweep, under --tune

  // Variables of the entry function, once the job has been launched.
  const char *team, *shares_states;
  const char *findings; // if they are remembered
  const char *is_done;  // of a stand-in
  Strings copies;       // each a prange_copies, or a prange_windows
} Job;

// The entry function under way.
typedef struct Entry {
  Printer *printer;
  Text *out;
  const Plan *plan;
  const char *run;       // the prange_run; NULL before the size is known
  const Job *first_scan; // whose cut all sweeps of a scan over its range share
  Vars declared;         // states that are host variables by now
  bool has_committed;
} Entry;

// worker.c
const char *job_function(const Job *job, const CpuVersion *version);
Vars job_inputs(const Job *job);
void job_print_functions(Printer *printer, const Job *job);
// A prange_task, and a `struct name_call` that holds a version and its arguments, from the third on.
void job_print_task(Printer *printer, const Job *job);

// launch.c
void job_print_launch(Entry *entry, Job *job);
// Calls `call`, which names `counter`, for each value below `count`.
void print_parallel_calls(Text *out, const char *counter, const char *count, const char *threads, const char *call);
void print_give_up_unless(const Entry *entry, const char *test, const char *why);

// copies.c
void copies_print_functions(Printer *printer, const Job *job);
void copies_print_clearing(Printer *printer, const Job *job, Strings copies, const char *worker);
const char *copies_bytes(Printer *printer, const Job *job); // of one copy of all arrays; -1 if unknown
const char *copies_type(const Job *job);
void copies_print_declarations(Entry *entry, Job *job);
void copies_print_reservation(Entry *entry, const Job *job, const char *unless);
void copies_print_merging(Entry *entry, const Job *job);
const char *windows_all_fit(const Job *job);
void windows_print_measures(Entry *entry, const Job *job, const Sweep *inspection);

// memo.c. The launch stands between the last two. Verdicts are tests, or NULL.
void memo_print_definitions(Text *out, const Plan *plan, const Job *job);
const char *memo_print_recall(Entry *entry, const Job *job);
const char *memo_print_remember(Entry *entry, const Job *job, const char *verdict);

// queue.c
void queue_print_checks(const Entry *entry, const Job *job);
const char *queue_print_attempt(const Entry *entry, const Job *job, const char *call); // the test that it waits

// states.c. A slot is an lvalue of the job's struct.
void job_print_state_type(Printer *printer, const Job *job);
void job_print_load(Printer *printer, Vars into, const char *slot);
void job_print_store(Printer *printer, const Job *job, const char *slot);
const char *job_state_count(const Job *job);
void job_print_state_declarations(Entry *entry, const Job *job); // of those that are not host variables yet
void job_print_merging(Entry *entry, const Job *job);
