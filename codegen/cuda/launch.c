// codegen/cuda/launch.c: describes a sweep to the run-time library, which chooses the grid and moves the data.
#include "codegen/cuda/launch.h"
#include "codegen/capture.h"
#include "codegen/cuda/signature.h"
#include "codegen/tune/kernels.h"
#include <string.h>

// The initialiser of a prange_gpu_sweep, and the kernel's arguments.
typedef struct Description {
  Glue *glue;
  const Sweep *sweep;
  const Kernel *kernel;
  const char *results; // the name of the struct
  Strings fields, arguments;
} Description;

void print_leave_device_unless(Glue *glue, const char *test) {
  text_line(glue->out, "if (!%s)", test);
  text_line(glue->out, "  return prange_gpu_give_up(%s);", glue->run);
}

static int array_number(const Glue *glue, const Footprint *footprint) {
  Footprints arrays = glue->plan->gpu->arrays;
  return list_find((const void *)arrays.items, arrays.count, footprint);
}

static const char *list_of(Printer *printer, Exprs values) {
  Strings parts = {0};
  FOR_EACH(value, values)
    PUSH(parts, print_expr(printer, value));
  return string_join(parts, ", ");
}

static void add_argument(Description *description, const char *lvalue) {
  PUSH(description->arguments, format("PRANGE_ARGUMENT(%s)", lvalue));
}

static const char *flags_of(const Description *description) {
  const Sweep *sweep = description->sweep;
  const Kernel *kernel = description->kernel;
  const struct {
    bool holds;
    const char *name;
  } flags[] = {
      {kernel->is_pure, "PRANGE_GPU_IS_PURE"},
      {!kernel->is_pure, "PRANGE_GPU_IS_TRACED"},
      {sweep->is_uneven, "PRANGE_GPU_IS_UNEVEN"},
      {sweep->kind == SWEEP_SEARCH, "PRANGE_GPU_IS_SEARCH"},
      {description->glue->unit->settings.fp == FP_REPRODUCIBLE, "PRANGE_GPU_IS_REPRODUCIBLE"},
      {kernel->may_abort, "PRANGE_GPU_MAY_ABORT"},
      {kernel->translates, "PRANGE_GPU_TRANSLATES"},
      {kernel->updates_collide, "PRANGE_GPU_UPDATES_COLLIDE"},
      {sweep->gpu->handover != NULL, "PRANGE_GPU_LEADS"},
      {kernel->staged && description->glue->plan->gpu->is_final, "PRANGE_GPU_IS_FINAL"},
      {sweep->kind == SWEEP_PREFIX || sweep->prefixes.count, "PRANGE_GPU_IS_SCAN"},
      {kernel->unroll > 1, "PRANGE_GPU_NEEDS_WARPS"},
  };
  Strings names = {0};
  for (int i = 0; i < COUNT_OF(flags); i++)
    if (flags[i].holds)
      PUSH(names, flags[i].name);
  return string_join(names, " | ");
}

static void describe_shape(Description *description) {
  static const char *const layouts[] = {[LAYOUT_GRID] = "GRID",
                                        [LAYOUT_SHARES] = "SHARES",
                                        [LAYOUT_TILES] = "TILES",
                                        [LAYOUT_SCAN] = "SCAN",
                                        [LAYOUT_SINGLE] = "SINGLE"};
  const Plan *plan = description->glue->plan;
  const Kernel *kernel = description->kernel;
  Printer *printer = description->glue->printer;
  Strings *fields = &description->fields;
  PUSH(*fields, format(".kernels = %s, .kernel_count = %d", kernel_table(plan, description->sweep, kernel),
                       kernel_table_size(kernel)));
  PUSH(*fields, format(".layout = PRANGE_GPU_%s, .flags = %s", layouts[kernel->layout], flags_of(description)));
  if (kernel->extents.count)
    PUSH(*fields, format(".rank = %d, .extent = {%s}, .unroll = %d", kernel->extents.count,
                         list_of(printer, kernel->extents), kernel->unroll));
  if (kernel->block_width)
    PUSH(*fields, format(".block_width = %d", kernel->block_width));
  if (description->sweep == plan->main && plan->clauses.block.count)
    PUSH(*fields, format(".block = {%s}", list_of(printer, plan->clauses.block)));
  if (kernel->team_trips)
    PUSH(*fields, format(".team_trips = %s, .team_element = %ld", print_expr(printer, kernel->team_trips),
                         kernel->team_element));
}

static void describe_values(Description *description) {
  Glue *glue = description->glue;
  Strings numbers = {0};
  Map device_bases = {0};
  FOR_EACH(footprint, description->sweep->footprints)
    if (footprint->base) {
      PUSH(numbers, format("%d", array_number(glue, footprint)));
      map_put(&device_bases, footprint->base, format("%s[%s].device", glue->arrays, LAST(numbers)));
    }
  if (numbers.count)
    PUSH(description->fields,
         format(".arrays = (const int[]){%s}, .array_count = %d", string_join(numbers, ", "), numbers.count));
  Vars values = kernel_values(description->sweep, description->kernel);
  FOR_EACH(var, values)
    add_argument(description, CONTAINS(description->kernel->rebased, var) ? map_get(&device_bases, var)
                                                                          : print_name(glue->printer, var));
}

static void describe_states(Description *description) {
  const Sweep *sweep = description->sweep;
  const Map *prefixes = &description->glue->prefixes;
  if (has_seed(sweep))
    add_argument(description, description->results);
  FOR_EACH(prefix, sweep->prefixes)
    add_argument(description, map_get(prefixes, prefix));
  if (map_get(prefixes, sweep))
    PUSH(description->fields, format(".prefix = &%s", (const char *)map_get(prefixes, sweep)));
  if (!description->results)
    return;
  const char *name = sweep->gpu->results.items[0]->name;
  if (sweep->kind == SWEEP_INSPECT && !sweep->gpu->cleared_bytes)
    name = "extents";
  else if (sweep->kind != SWEEP_INSPECT && sweep->accumulations.count && sweep->accumulations.items[0]->subject)
    name = sweep->accumulations.items[0]->subject;
  PUSH(description->fields, format(".result = &%s, .result_size = sizeof %s, .result_name = %s", description->results,
                                   description->results, quote_c_string(name, strlen(name))));
}

// Declares an array of `type`, whose `device` members the library fills in for the kernel.
static void describe_each(Description *description, const char *type, const char *field, const char *count_field,
                          Strings items) {
  if (!items.count)
    return;
  const char *name = print_fresh_name(description->glue->printer, field);
  text_line(description->glue->out, "%s %s[] = {%s};", type, name, string_join(items, ", "));
  PUSH(description->fields, format(".%s = %s, .%s = %d", field, name, count_field, items.count));
  for (int i = 0; i < items.count; i++)
    add_argument(description, format("%s[%d].device", name, i));
}

static void describe_memory(Description *description) {
  Strings bins = {0}, scratches = {0};
  ArrayAccumulations binned = binned_arrays(description->sweep);
  FOR_EACH(array, binned) {
    bool is_rounded = type_is_floating(array->element);
    PUSH(bins, format("{.array = %d, .element_size = %ld, .is_rounded = %d}",
                      array_number(description->glue, array->footprint), array->element->size, is_rounded));
  }
  FOR_EACH(pad, description->kernel->pads)
    PUSH(scratches, format("{.bytes = %s, .align = %ld, .needs_shared = %d}",
                           print_expr(description->glue->printer, pad->bytes), pad->align, pad->needs_shared));
  if (description->sweep->gpu->cleared_bytes)
    PUSH(description->fields,
         format(".cleared_bytes = %s", print_expr(description->glue->printer, description->sweep->gpu->cleared_bytes)));
  describe_each(description, "prange_gpu_bins", "bins", "bins_count", bins);
  describe_each(description, "prange_gpu_scratch", "scratches", "scratch_count", scratches);
}

static void print_bands(Glue *glue) {
  const Bands *bands = glue->plan->bands;
  FOR_EACH(stmt, bands->code->statements)
    print_stmt(glue->printer, stmt);
  text_open(glue->out, "const prange_gpu_band prange_bands[] =");
  FOR_EACH_REF(band, bands->all)
    text_line(glue->out, "{%d, %d, %s},", array_number(glue, band->footprint), band->writes,
              list_of(glue->printer, EXPRS(band->low, band->high, band->stride, band->column_stride)));
  text_close_with(glue->out, ";");
}

static void describe_stages(Description *description) {
  Printer *printer = description->glue->printer;
  const Bands *bands = description->glue->plan->bands;
  const Spread *staged = description->kernel->staged;
  PUSH(description->fields, format(".bands = prange_bands, .band_count = %d, .band_columns = %s", bands->all.count,
                                   print_expr(printer, bands->columns)));
  PUSH(description->fields, format(".trips = %s, .trips_axis = %d", print_expr(printer, staged->count), staged->axis));
}

static void print_kernel_launch(Glue *glue, const Sweep *sweep, const Kernel *kernel, const char *results) {
  Description description = {.glue = glue, .sweep = sweep, .kernel = kernel, .results = results};
  describe_shape(&description);
  describe_values(&description);
  describe_states(&description);
  describe_memory(&description);
  if (kernel->staged)
    describe_stages(&description);
  bool is_tuned = kernel_is_tuned(glue->unit, glue->plan, sweep);
  if (is_tuned)
    PUSH(description.fields, tune_kernel_fields(glue->printer, glue->plan, sweep, kernel));
  text_line(glue->out, "extern const prange_kernel %s[] __attribute__((visibility(\"hidden\")));",
            kernel_table(glue->plan, sweep, kernel));
  if (description.arguments.count) {
    text_open(glue->out, "const prange_gpu_argument prange_arguments[] =");
    FOR_EACH(argument, description.arguments)
      text_line(glue->out, "%s,", argument);
    text_close_with(glue->out, ";");
    PUSH(description.fields,
         format(".arguments = prange_arguments, .argument_count = %d", description.arguments.count));
  }
  text_open(glue->out, "prange_gpu_sweep prange_sweep =");
  FOR_EACH(field, description.fields)
    text_line(glue->out, "%s,", field);
  text_close_with(glue->out, ";");
  print_leave_device_unless(glue, format("prange_gpu_run%s(%s, &prange_sweep)", is_tuned ? "_tuned" : "", glue->run));
}

static void print_parts(Glue *glue, const Sweep *sweep, const Kernel *kernel, const char *results) {
  for (; kernel->next; kernel = kernel->next) {
    text_open(glue->out, "%s", "");
    print_kernel_launch(glue, sweep, kernel, results);
    text_close(glue->out);
  }
  print_kernel_launch(glue, sweep, kernel, results);
}

static void copy_results(Glue *glue, const Sweep *sweep, const char *results, bool to_variables) {
  FOR_EACH(result, sweep->gpu->results) {
    const char *name = print_name(glue->printer, result),
               *member = format("%s.%s", results, result_member(sweep, result));
    const char *to = to_variables ? name : member, *from = to_variables ? member : name;
    if (result->type->kind == TYPE_ARRAY)
      text_line(glue->out, "__builtin_memcpy(%s, %s, sizeof %s);", to, from, name);
    else
      text_line(glue->out, "%s = %s;", to, from);
  }
}

// The struct that carries the seed to the device and the results back.
static const char *print_results(Glue *glue, const Sweep *sweep) {
  Printer *printer = glue->printer;
  if (!sweep->gpu->results.count)
    return NULL;
  FOR_EACH(accumulation, sweep->accumulations) {
    FOR_EACH(state, accumulation->state) {
      if (!CONTAINS(glue->states, state))
        text_line(glue->out, "%s = {0};", print_variable(printer, state));
      PUSH(glue->states, state);
    }
    print_statements(printer, accumulation->start);
  }
  if (sweep->gpu->seed)
    print_stmt(printer, sweep->gpu->seed);
  const char *results = print_fresh_name(printer, "results");
  text_open(glue->out, "struct");
  print_result_members(printer, sweep);
  text_close_with(glue->out, format(" %s = {0};", results));
  if (has_seed(sweep))
    copy_results(glue, sweep, results, false);
  return results;
}

static const char *relay_argument(Glue *glue, const Capture *capture, const RelayArgument *argument) {
  Printer *printer = glue->printer;
  if (capture_passing(capture) != PASS_BYTES)
    return print_expr(printer, argument->value);
  Var *holder = argument->result ? argument->result : argument->value->kind == EXPR_VAR ? argument->value->var : NULL;
  if (argument->result)
    print_stmt(printer, stmt_set(holder, argument->value));
  if (!holder)
    print_stmt(printer, stmt_declare(holder = var_new(capture->var->name, capture->var->type), argument->value));
  return format("&%s", print_name(printer, holder));
}

static void print_relay(Glue *glue) {
  const Relay *relay = glue->plan->gpu->relay;
  Strings arguments = {0};
  PUSH(arguments, glue->run);
  for (int i = 0; i < relay->arguments.count; i++)
    PUSH(arguments, relay_argument(glue, &plan_as_called(relay->next)->captures.items[i], &relay->arguments.items[i]));
  glue->plans_run = var_new("plans_run", type_int());
  text_line(glue->out, "%s = 1;", print_variable(glue->printer, glue->plans_run));
  text_line(glue->out, "if (prange_gpu_may_lead())");
  text_line(glue->out, "  %s += %s(%s);", print_name(glue->printer, glue->plans_run), device_entry_name(relay->next),
            string_join(arguments, ", "));
  text_line(glue->out, "prange_gpu_collect(%s);", glue->run);
}

static const char *condition_of(Glue *glue, const Sweep *sweep, const Kernel *kernel) {
  Printer *printer = glue->printer;
  const Expr *condition = kernel->condition ? kernel->condition : sweep->gpu->is_needed;
  if (!kernel->slicing)
    return condition ? print_expr(printer, condition) : NULL;
  const char *slices = format("(%s = prange_gpu_slice(%s, %s))", print_name(printer, kernel->slicing->slices),
                              glue->run, list_of(printer, kernel->slicing->sizes));
  return condition ? format("%s && %s", print_operand(printer, condition), slices) : slices;
}

void print_launch(Glue *glue, const Sweep *sweep) {
  text_blank(glue->out);
  const char *results = print_results(glue, sweep);
  if (sweep->kind == SWEEP_PREFIX) {
    map_put(&glue->prefixes, sweep, print_fresh_name(glue->printer, "prefix"));
    text_line(glue->out, "prange_prefix %s;", (const char *)map_get(&glue->prefixes, sweep));
  }
  bool has_stages = false;
  FOR_EACH(kernel, sweep->gpu->kernels) {
    has_stages |= kernel->staged != NULL;
    if (kernel->slicing)
      print_stmt(glue->printer, stmt_declare(kernel->slicing->slices, NULL));
  }
  if (has_stages)
    print_bands(glue);
  FOR_EACH(kernel, sweep->gpu->kernels) {
    const char *condition = condition_of(glue, sweep, kernel), *test = condition ? format("if (%s)", condition) : "";
    if (kernel == sweep->gpu->kernels.items[0])
      text_open(glue->out, "%s", test);
    else
      text_reopen(glue->out, "else%s%s", test[0] ? " " : "", test);
    print_parts(glue, sweep, kernel, results);
  }
  if (sweep->gpu->replaces) {
    copy_results(glue, sweep, results, true);
    text_line(glue->out, "goto prange_replaced;");
    text_close(glue->out);
    glue->replaced = sweep->gpu->replaces;
    return;
  }
  text_close(glue->out);
  if (sweep->gpu->handover)
    print_relay(glue);
  if (results)
    copy_results(glue, sweep, results, true);
  if (sweep == glue->replaced)
    text_line(glue->out, "prange_replaced:;");
}
