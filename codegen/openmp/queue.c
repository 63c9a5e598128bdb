// codegen/openmp/queue.c: how the entry function leaves its main sweep in the queue of prange/queue.h.
#include "codegen/openmp/job.h"

void queue_print_checks(const Entry *entry, const Job *job) {
  FOR_EACH(load, job->cpu->early_loads)
    print_give_up_unless(
        entry,
        format("prange_queue_spares(%s, %ld)", print_expr(entry->printer, expr_address(load)), (long)load->type->size),
        "guard");
}

const char *queue_print_attempt(const Entry *entry, const Job *job, const char *call) {
  Printer *printer = entry->printer;
  const Bands *bands = entry->plan->bands;
  const char *list = print_fresh_name(printer, "bands");
  FOR_EACH(stmt, bands->code->statements)
    print_stmt(printer, stmt);
  text_open(entry->out, "prange_band %s[] =", list);
  FOR_EACH_REF(band, bands->all)
    text_line(entry->out, "{%s, %s, %s, %s, %d},", print_expr(printer, band->low), print_expr(printer, band->high),
              print_expr(printer, band->stride), print_expr(printer, band->column_stride), band->writes);
  text_close_with(entry->out, ";");
  const char *sweep = print_fresh_name(printer, "sweep");
  text_line(entry->out, "prange_sweep %s = {%s, %s, %s, %d, %s_task, &%s, sizeof %s};", sweep,
            print_expr(printer, job->sweep->trips), print_expr(printer, bands->columns), list, bands->all.count,
            job->name, call, call);
  return format("prange_enqueue(&%s, &%s)", job->team, sweep);
}
