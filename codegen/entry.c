// codegen/entry.c: the entry function's side of a call; splice.c prints the user's.
#include "codegen/entry.h"
#include "codegen/capture.h"

static const char *parameter_name(Printer *printer, const Capture *capture) {
  const char *name = print_name(printer, capture->var);
  return capture_passing(capture) == PASS_NUMBER ? name : format("prange_arg_%s", name);
}

const char *entry_signature(Printer *printer, const Plan *plan, const char *name) {
  Strings parameters = {0};
  FOR_EACH_REF(capture, plan->captures) {
    const char *gap = capture_passing(capture) == PASS_NUMBER ? " " : "";
    PUSH(parameters, format("%s%s%s", capture_parameter_type(capture), gap, parameter_name(printer, capture)));
  }
  return format("int %s(%s)", name, parameters.count ? string_join(parameters, ", ") : "void");
}

const char *entry_arguments(Printer *printer, const Plan *plan) {
  Strings arguments = {0};
  FOR_EACH_REF(capture, plan->captures)
    PUSH(arguments, parameter_name(printer, capture));
  return string_join(arguments, ", ");
}

// Bytes are copied, not assigned: the user's type may be `long long` where ours is `long`, or another struct.
static void print_copy_in(Printer *printer, const Capture *capture) {
  const char *name = print_name(printer, capture->var);
  text_line(printer->out, "%s;", print_variable(printer, capture->var));
  if (capture_is_input(capture))
    text_line(printer->out, "__builtin_memcpy(&%s, %s, sizeof %s);", name, parameter_name(printer, capture), name);
}

void entry_print_prologue(Printer *printer, const Plan *plan) {
  FOR_EACH_REF(capture, plan->captures) {
    switch (capture_passing(capture)) {
    case PASS_NUMBER: break;
    case PASS_POINTER:
      text_line(printer->out, "%s = %s;", print_variable(printer, capture->var), parameter_name(printer, capture));
      break;
    case PASS_BYTES: print_copy_in(printer, capture); break;
    }
  }
}

void entry_print_epilogue(Printer *printer, const Plan *plan) {
  FOR_EACH_REF(capture, plan->captures) {
    const char *name = print_name(printer, capture->var);
    if (capture->kind == CAPTURE_RESULT)
      text_line(printer->out, "__builtin_memcpy(%s, &%s, sizeof %s);", parameter_name(printer, capture), name, name);
  }
  text_line(printer->out, "return %s;", plan->outcome ? print_name(printer, plan->outcome) : "1");
}

const char *entry_site(const Plan *plan) { return format("%s_site", plan->symbol); }

const char *entry_forgetter(const Plan *plan, const Sweep *inspection) {
  int position = 0;
  while (plan->steps.items[position].sweep != inspection)
    position++;
  return format("%s_forget%d", plan->symbol, position);
}
