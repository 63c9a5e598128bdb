// codegen/openmp/states.c: where each share leaves its accumulations, and how the entry function merges them.
#include "codegen/openmp/job.h"

static const char *field_name(int position) { return format("state%d", position); }

void job_print_state_type(Printer *printer, const Job *job) {
  if (!job->states.count)
    return;
  text_open(printer->out, "struct %s_state", job->name);
  for (int k = 0; k < job->states.count; k++)
    text_line(printer->out, "%s;", print_declarator(printer, job->states.items[k]->type, field_name(k)));
  text_close_with(printer->out, ";");
  text_blank(printer->out);
}

static void print_copy(Text *out, const Type *type, const char *to, const char *from) {
  if (type->kind == TYPE_ARRAY)
    text_line(out, "__builtin_memcpy(%s, %s, sizeof %s);", to, from, to);
  else
    text_line(out, "%s = %s;", to, from);
}

void job_print_load(Printer *printer, Vars into, const char *slot) {
  for (int k = 0; k < into.count; k++)
    print_copy(printer->out, into.items[k]->type, print_name(printer, into.items[k]),
               format("%s.%s", slot, field_name(k)));
}

void job_print_store(Printer *printer, const Job *job, const char *slot) {
  for (int k = 0; k < job->states.count; k++) {
    const Var *state = job->states.items[k];
    print_copy(printer->out, state->type, format("%s.%s", slot, field_name(k)), print_name(printer, state));
  }
}

const char *job_state_count(const Job *job) {
  return format(job->cpu->first ? "%s.workers" : "%s.shares.count", job->team);
}

void job_print_state_declarations(Entry *entry, const Job *job) {
  FOR_EACH(state, job->states) {
    if (!CONTAINS(entry->declared, state))
      text_line(entry->out, "%s;", print_variable(entry->printer, state));
    PUSH_UNIQUE(entry->declared, state);
  }
}

// A prefix sweep leaves in each share's place the merge of all that comes before it.
void job_print_merging(Entry *entry, const Job *job) {
  Printer *printer = entry->printer;
  const Sweep *sweep = job->sweep;
  if (!job->states.count)
    return;
  job_print_state_declarations(entry, job);
  Vars incoming = {0};
  FOR_EACH(accumulation, sweep->accumulations) {
    print_stmt(printer, accumulation->start);
    FOR_EACH(twin, accumulation->incoming)
      PUSH(incoming, twin);
  }
  if (sweep->seed)
    print_stmt(printer, sweep->seed);

  const char *share = print_fresh_name(printer, "share");
  const char *slot = format("%s[%s]", job->shares_states, share);
  text_open(entry->out, "for (long %s = 0; %s < %s; %s++)", share, share, job_state_count(job), share);
  FOR_EACH(twin, incoming)
    text_line(entry->out, "%s;", print_variable(printer, twin));
  job_print_load(printer, incoming, slot);
  if (sweep->kind == SWEEP_PREFIX)
    job_print_store(printer, job, slot);
  FOR_EACH(accumulation, sweep->accumulations)
    print_statements(printer, accumulation->merge);
  text_close(entry->out);
  Stmt *merges = stmt_block();
  FOR_EACH(accumulation, sweep->accumulations)
    block_add(merges, accumulation->merge);
  print_statements(printer, settle_wrapping_sums(merges));
}
