// codegen/openmp/memo.c: an inspection whose findings are kept while a serial loop around it runs; see prange/memo.h.
#include "codegen/entry.h"
#include "codegen/openmp/job.h"

static const char *memo_name(const Job *job) { return format("%s_memo", job->name); }

void memo_print_definitions(Text *out, const Plan *plan, const Job *job) {
  text_line(out, "static __thread prange_memo %s;", memo_name(job));
  text_line(out, "__attribute__((visibility(\"hidden\"))) int %s(void) { return prange_forget(&%s); }",
            entry_forgetter(plan, job->sweep), memo_name(job));
  text_blank(out);
}

static const char *as_longs(Printer *printer, Vars values, const char *last) {
  Strings texts = {0};
  FOR_EACH(value, values)
    PUSH(texts, format("(long)%s", print_name(printer, value)));
  PUSH(texts, last);
  return format("(long[]){%s}", string_join(texts, ", "));
}

const char *memo_print_recall(Entry *entry, const Job *job) {
  Printer *printer = entry->printer;
  const char *findings = print_fresh_name(printer, "findings");
  job_print_state_declarations(entry, job);
  text_line(entry->out, "prange_findings *%s = prange_recall(&%s, %s, %d);", findings, memo_name(job),
            as_longs(printer, job->inputs, print_expr(printer, job->sweep->trips)), job->inputs.count + 1);
  text_open(entry->out, "if (%s->are_known)", findings);
  for (int k = 0; k < job->states.count; k++)
    text_line(entry->out, "%s = (%s)%s->results[%d];", print_name(printer, job->states.items[k]),
              print_type(printer, job->states.items[k]->type), findings, k);
  text_reopen(entry->out, "else");
  return findings;
}

const char *memo_print_remember(Entry *entry, const Job *job, const char *verdict) {
  text_line(entry->out, "prange_remember(%s, %s, %d);", job->findings,
            as_longs(entry->printer, job->states, verdict ? verdict : "1"), job->states.count + 1);
  text_close(entry->out);
  return verdict ? format("%s->results[%d]", job->findings, job->states.count) : NULL;
}
