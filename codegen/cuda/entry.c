// codegen/cuda/entry.c: the entry function of a plan on a GPU back end. It tries the device, and then the threads.
#include "codegen/entry.h"
#include "codegen/cuda.h"
#include "codegen/cuda/launch.h"
#include "codegen/cuda/signature.h"
#include "codegen/tune/kernels.h"
#include <string.h>

static const char *quoted(const char *text) { return quote_c_string(text, strlen(text)); }

void cuda_print_includes(Text *out, const Unit *unit) {
  (void)unit;
  text_line(out, "#include <prange/gpu.h>");
}

static const char *flags_of(const GpuPlan *gpu, const Footprint *array) {
  return format("%s%s%s%s%s", array->writes ? "PRANGE_GPU_WRITES" : "PRANGE_GPU_READS",
                array->is_tight ? " | PRANGE_GPU_TIGHT" : "", array->is_fresh ? " | PRANGE_GPU_FRESH" : "",
                CONTAINS(gpu->inspected, array) ? " | PRANGE_GPU_INSPECTED" : "",
                CONTAINS(gpu->measured, array) ? " | PRANGE_GPU_MEASURED" : "");
}

static void print_arrays(Glue *glue) {
  Footprints arrays = glue->plan->gpu->arrays;
  glue->arrays = print_fresh_name(glue->printer, "arrays");
  text_open(glue->out, "prange_gpu_array %s[] =", glue->arrays);
  FOR_EACH(array, arrays) {
    int group = 0;
    while (arrays.items[group]->base != array->base)
      group++;
    text_line(glue->out, "{.name = %s, .group = %d, .flags = %s},", quoted(array->name), group,
              flags_of(glue->plan->gpu, array));
  }
  text_close_with(glue->out, ";");
}

static const char *kept_memory(const GpuPlan *gpu) {
  if (gpu->is_inside_fallback)
    return "NOTHING";
  return !gpu->residency ? "DATA_BLOCKS" : gpu->residency->has_own_arrays ? "ALL_BUT_STACK" : "ALL";
}

static void print_run(Glue *glue) {
  const Plan *plan = glue->plan;
  const GpuPlan *gpu = plan->gpu;
  Strings fields = {0};
  PUSH(fields, format(".site = &%s, .keeps = PRANGE_GPU_KEEPS_%s", entry_site(plan), kept_memory(gpu)));
  if (plan->fused.count)
    PUSH(fields, ".is_fused = 1");
  if (gpu->may_follow)
    PUSH(fields, ".leader = prange_leader");
  if (gpu->has_rows)
    PUSH(fields, ".has_rows = 1");
  if (gpu->arrays.count) {
    print_arrays(glue);
    PUSH(fields, format(".arrays = %s, .array_count = %d", glue->arrays, gpu->arrays.count));
  }
  glue->run = print_name(glue->printer, gpu->run);
  text_line(glue->out, "prange_gpu %s[1] = {{%s}};", glue->run, string_join(fields, ", "));
}

// `decide` returns whether the loop must stay on the device even so.
static void print_way_out(Glue *glue, const char *test, const char *decide) {
  text_open(glue->out, "if (%s)", test);
  text_line(glue->out, "if (%s(%s))", decide, glue->run);
  if (glue->plan->gpu->in_order)
    text_line(glue->out, "  goto prange_in_order;");
  else
    text_line(glue->out, "  return prange_gpu_give_up(%s);", glue->run);
  text_line(glue->out, "return 0;");
  text_close(glue->out);
}

static void print_step(Glue *glue, const Step *step) {
  Printer *printer = glue->printer;
  switch (step->kind) {
  case STEP_HOST:
    FOR_EACH(stmt, step->code->statements)
      print_stmt(printer, stmt);
    break;
  case STEP_GUARD:
    print_way_out(glue, format("!%s", print_operand(printer, step->test)), "prange_gpu_fail_guard");
    break;
  case STEP_SIZE:
    print_way_out(glue, format("%s <= 0", print_name(printer, glue->plan->trips)), "prange_gpu_skip");
    break;
  case STEP_SWEEP: print_launch(glue, step->sweep); break;
  }
}

static void print_end(Glue *glue) {
  text_line(glue->out, "prange_gpu_end(%s);", glue->run);
  entry_print_epilogue(glue->printer, glue->plan);
}

static void print_end_of_relay(Glue *glue) {
  Plan called = *plan_as_called(glue->plan);
  called.outcome = glue->plans_run;
  text_line(glue->out, "prange_gpu_end(%s);", glue->run);
  entry_print_epilogue(glue->printer, &called);
}

static const char *device_signature(Printer *printer, const Plan *plan) {
  const char *signature = entry_signature(printer, plan_as_called(plan), device_entry_name(plan));
  if (!plan->gpu->may_follow)
    return signature;
  int name_length = (int)strcspn(signature, "(");
  return format("%.*s(prange_gpu *prange_leader%s", name_length, signature,
                plan_as_called(plan)->captures.count ? format(", %s", signature + name_length + 1) : ")");
}

static void print_device_entry(Glue *glue) {
  const Plan *plan = glue->plan;
  const GpuPlan *gpu = plan->gpu;
  if (gpu->relay)
    text_line(glue->out, "static %s;", device_signature(glue->printer, gpu->relay->next));
  print_reset_names(glue->printer);
  text_open(glue->out, "static %s", device_signature(glue->printer, plan));
  entry_print_prologue(glue->printer, plan_as_called(plan));
  print_run(glue);
  for (int i = 0; i < gpu->steps.count; i++) {
    if (i == gpu->device_step)
      print_leave_device_unless(glue,
                                format("prange_gpu_begin(%s, %s)", glue->run, print_name(glue->printer, plan->work)));
    print_step(glue, &gpu->steps.items[i]);
  }
  (gpu->relay ? print_end_of_relay : print_end)(glue);
  if (gpu->in_order) {
    text_blank(glue->out);
    text_line(glue->out, "prange_in_order:;");
    print_launch(glue, gpu->in_order);
    print_end(glue);
  }
  text_close(glue->out);
  text_blank(glue->out);
}

static void print_host_checks(Printer *printer, const Plan *plan) {
  const Loc loc = plan->loop->loc;
  FOR_EACH_REF(capture, plan->captures)
    if (capture->kind == CAPTURE_VALUE && capture->var->type->kind == TYPE_POINTER)
      text_line(printer->out, "prange_gpu_host_needs((unsigned long)%s, %s, %s, %d);",
                print_name(printer, capture->var), quoted(capture->outer->name), quoted(loc.file->name), loc.line);
  text_line(printer->out, "prange_gpu_host_loops();");
}

void cuda_print_entry(Printer *printer, const Unit *unit, const Plan *plan, const char *cpu_entry) {
  Text *out = printer->out;
  tune_kernels(out, unit, plan);
  if (plan->gpu)
    print_device_entry(&(Glue){.printer = printer, .out = out, .unit = unit, .plan = plan});

  print_reset_names(printer);
  text_open(out, "__attribute__((visibility(\"hidden\"))) %s",
            entry_signature(printer, plan_as_called(plan), plan->symbol));
  const char *arguments = entry_arguments(printer, plan);
  if (plan->gpu) {
    const char *all = entry_arguments(printer, plan_as_called(plan));
    const char *leader = !plan->gpu->may_follow ? "" : all[0] ? "0, " : "0";
    text_line(out, "int prange_outcome = %s(%s%s);", device_entry_name(plan), leader, all);
    text_line(out, "return prange_outcome == PRANGE_GPU_USE_CPU ? %s(%s) : prange_outcome;", cpu_entry, arguments);
  } else {
    entry_print_prologue(printer, plan);
    print_host_checks(printer, plan);
    text_line(out, "return %s(%s);", cpu_entry, arguments);
  }
  text_close(out);
}
