// codegen/cuda/glue.c: the entry function of a plan on a GPU back end.
#include "codegen/cuda.h"
#include "codegen/entry.h"

void cuda_print_entry(Printer *printer, const Unit *unit, const Plan *plan, const char *cpu_entry) {
  (void)unit;
  print_reset_names(printer);
  text_open(printer->out, "%s", entry_signature(printer, plan, plan->symbol));
  text_line(printer->out, "return %s(%s);", cpu_entry, entry_arguments(printer, plan));
  text_close(printer->out);
}

void cuda_print_includes(Text *out, const Unit *unit) { (void)out, (void)unit; }
const char *cuda_print_kernels(const Unit *unit) { return (void)unit, ""; }
void cuda_splice(Rewriter *rewriter, const Unit *unit) { (void)rewriter, (void)unit; }
