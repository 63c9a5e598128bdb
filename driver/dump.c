#include "driver/dump.h"
#include "driver/system/console.h"
#include "ir/print.h"

static void print_code(Printer *printer, const char *title, const Stmt *code) {
  if (!code)
    return;
  text_open(printer->out, "%s", title);
  print_statements(printer, code);
  text_close(printer->out);
}

void dump_function(const Function *function) {
  Text out = {0};
  print_code(printer_new(&out, NULL, NULL), format("function %s", function->name), function->body);
  console_write(stderr, &out);
}

static void print_accumulation(Printer *printer, const Accumulation *accumulation) {
  text_open(printer->out, "accumulate %s%s", combine_name(accumulation->fold.op),
            accumulation->is_ordered ? " in order" : "");
  print_code(printer, "start", accumulation->start);
  print_code(printer, "merge", accumulation->merge);
  text_close(printer->out);
}

static void print_sweep(Printer *printer, const Sweep *sweep) {
  static const char *const kinds[] = {[SWEEP_SEARCH] = "search",
                                      [SWEEP_INSPECT] = "inspect",
                                      [SWEEP_PREFIX] = "prefix",
                                      [SWEEP_MAIN] = "main",
                                      [SWEEP_ONCE] = "once"};
  const char *range =
      sweep->index ? format(" %s < %s", print_name(printer, sweep->index), print_expr(printer, sweep->trips)) : "";
  text_open(printer->out, "sweep %s%s", kinds[sweep->kind], range);
  FOR_EACH(accumulation, sweep->accumulations)
    print_accumulation(printer, accumulation);
  print_code(printer, "seed", sweep->seed);
  print_code(printer, "body", sweep->body);
  text_close(printer->out);
}

static void print_step(Printer *printer, const Step *step) {
  switch (step->kind) {
  case STEP_HOST: print_statements(printer, step->code); break;
  case STEP_GUARD: text_line(printer->out, "guard %s // %s", print_expr(printer, step->test), step->description); break;
  case STEP_SIZE: text_line(printer->out, "size"); break;
  case STEP_SWEEP: print_sweep(printer, step->sweep); break;
  }
}

void dump_plan(const Plan *plan) {
  static const char *const kinds[] = {[CAPTURE_VALUE] = "value",
                                      [CAPTURE_ADDRESS] = "address",
                                      [CAPTURE_FUNCTION] = "function",
                                      [CAPTURE_RESULT] = "result"};
  Text out = {0};
  Printer *printer = printer_new(&out, NULL, NULL);
  text_open(&out, "plan %s", plan->symbol);
  FOR_EACH_REF(capture, plan->captures)
    text_line(&out, "capture %s %s", kinds[capture->kind], print_variable(printer, capture->var));
  FOR_EACH(footprint, plan->footprints)
    text_line(&out, "footprint %s%s%s", footprint->name, footprint->reads ? " read" : "",
              footprint->writes ? " written" : "");
  FOR_EACH_REF(step, plan->steps)
    print_step(printer, step);
  text_close(&out);
  console_write(stderr, &out);
}
