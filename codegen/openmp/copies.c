// codegen/openmp/copies.c: the workers' copies of accumulated arrays, from reserving them to merging them.
#include "codegen/openmp/job.h"

static const char *function_name(const Job *job, const char *verb, int position) {
  return format("%s_%s%d", job->name, verb, position);
}

static bool is_known(const ArrayAccumulation *array) { return array->footprint->low != NULL; }

// The worker clears its own copy, and so is the first to touch it.
static void print_clear_function(Printer *printer, const ArrayAccumulation *array, const char *name) {
  Text *out = printer->out;
  text_open(out, "static void %s(const prange_copies *copies, long worker)", name);
  text_line(out, "typedef %s;", print_declarator(printer, array->element, "element"));
  text_line(out, "element *copy = (element *)prange_copy(copies, worker);");
  text_line(out, "for (long k = 0, length = copies->bytes / sizeof(element); k < length; k++)");
  text_line(out, "  copy[k] = %s;", print_expr(printer, fold_identity(array->fold, array->element)));
  text_close(out);
  text_blank(out);
}

static void print_merge_function(Printer *printer, const ArrayAccumulation *array, const char *name) {
  Text *out = printer->out;
  Var *total = var_new("total", array->element), *term = var_new("term", array->element);
  text_open(out, "static void %s(const prange_copies *copies, long part, long parts)", name);
  text_line(out, "typedef %s;", print_declarator(printer, array->element, "element"));
  text_line(out, "element *array = (element *)copies->low, identity = %s;",
            print_expr(printer, fold_identity(array->fold, array->element)));
  text_line(out, "long length = copies->bytes / sizeof(element);");
  text_line(out, "long begin = length * part / parts, end = length * (part + 1) / parts;");
  text_open(out, "for (long worker = 0; worker < copies->count; worker++)");
  text_line(out, "const element *copy = (element *)prange_copy(copies, worker);");
  text_open(out, "for (long k = begin; k < end; k++)");
  text_open(out, "if (!prange_same_bits(copy[k], identity))");
  text_line(out, "element %s = array[k], %s = copy[k];", print_name(printer, total), print_name(printer, term));
  text_line(out, "element merged = %s;", print_expr(printer, fold_apply(array->fold, expr_var(total), expr_var(term))));
  text_line(out, "if (!prange_same_bits(merged, %s))", print_name(printer, total)); // the loop may only read a maximum
  text_line(out, "  array[k] = merged;");
  for (int level = 0; level < 4; level++)
    text_close(out);
  text_blank(out);
}

void copies_print_functions(Printer *printer, const Job *job) {
  for (int k = 0; k < job->cpu->copies.count; k++) {
    const ArrayAccumulation *array = job->cpu->copies.items[k].array;
    if (!is_known(array))
      continue;
    print_reset_names(printer);
    if (!job->cpu->has_windows)
      print_clear_function(printer, array, function_name(job, "clear", k));
    print_merge_function(printer, array, function_name(job, "merge", k));
  }
}

static void print_opening(Printer *printer, const PrivateCopy *copy, const char *windows, const char *worker) {
  const ArrayAccumulation *array = copy->array;
  const char *identity = print_fresh_name(printer, "identity");
  text_line(printer->out, "%s = %s;", print_declarator(printer, array->element, identity),
            print_expr(printer, fold_identity(array->fold, array->element)));
  text_line(printer->out, "void *%s = prange_window_open(%s, %s, &%s, sizeof %s);", print_name(printer, copy->window),
            windows, worker, identity, identity);
  text_line(printer->out, "long %s = 0, %s = 0, %s = 0;", print_name(printer, copy->low),
            print_name(printer, copy->bytes), print_name(printer, copy->shift));
  text_line(printer->out, "int %s = 0, %s = 0;", print_name(printer, copy->first), print_name(printer, copy->end));
}

void copies_print_clearing(Printer *printer, const Job *job, Strings copies, const char *worker) {
  for (int k = 0; k < copies.count; k++) {
    const PrivateCopy *copy = &job->cpu->copies.items[k];
    if (job->cpu->has_windows) {
      print_opening(printer, copy, copies.items[k], worker);
      continue;
    }
    if (is_known(copy->array))
      text_line(printer->out, "%s(%s, %s);", function_name(job, "clear", k), copies.items[k], worker);
    text_line(printer->out, "long %s = prange_copy_shift(%s, %s);", print_name(printer, copy->shift), copies.items[k],
              worker);
  }
}

static const char *range(Printer *printer, const ArrayAccumulation *array) {
  return format("%s, %s", print_name(printer, array->footprint->low), print_name(printer, array->footprint->high));
}

const char *copies_bytes(Printer *printer, const Job *job) {
  Strings terms = {0};
  FOR_EACH_REF(copy, job->cpu->copies) {
    if (!is_known(copy->array))
      return "-1";
    PUSH(terms, format("prange_range_bytes(%s)", range(printer, copy->array)));
  }
  return string_join(terms, " + ");
}

const char *copies_type(const Job *job) { return job->cpu->has_windows ? "prange_windows" : "prange_copies"; }

void copies_print_declarations(Entry *entry, Job *job) {
  for (int k = 0; k < job->cpu->copies.count; k++) {
    PUSH(job->copies, print_fresh_name(entry->printer, job->cpu->has_windows ? "windows" : "copies"));
    text_line(entry->out, "%s %s = {0};", copies_type(job), LAST(job->copies));
  }
}

void copies_print_reservation(Entry *entry, const Job *job, const char *unless) {
  for (int k = 0; k < job->copies.count; k++) {
    const ArrayAccumulation *array = job->cpu->copies.items[k].array;
    if (!is_known(array))
      continue;
    const char *copies = job->copies.items[k];
    const char *reserve =
        job->cpu->has_windows
            ? format("prange_team_reserve_windows(&%s, &%s, %d)", job->team, copies, job->copies.count)
            : format("prange_team_reserve_copies(&%s, &%s, %s)", job->team, copies, range(entry->printer, array));
    print_give_up_unless(entry, unless ? format("(%s || %s)", unless, reserve) : reserve, "memory");
  }
}

static void print_merge_calls(Entry *entry, const Job *job, int position, const char *copies) {
  const char *parts = print_fresh_name(entry->printer, "parts"), *part = print_fresh_name(entry->printer, "part");
  text_line(entry->out, "int %s = prange_merge_parts(&%s, &%s);", parts, job->team, copies);
  if (entry->plan->may_use_held_team) {
    text_line(entry->out, "if (%s > 1)", parts);
    text_line(entry->out, "  prange_dismiss_team();");
  }
  print_parallel_calls(entry->out, part, parts, parts,
                       format("%s(&%s, %s, %s)", function_name(job, "merge", position), copies, part, parts));
}

static void print_window_merging(Entry *entry, const Job *job, int position) {
  const char *worker = print_fresh_name(entry->printer, "worker"), *copy = print_fresh_name(entry->printer, "copy");
  text_open(entry->out, "for (long %s = 0; %s < %s.workers; %s++)", worker, worker, job->team, worker);
  text_line(entry->out, "prange_copies %s = prange_window_copy(&%s, %s);", copy, job->copies.items[position], worker);
  print_merge_calls(entry, job, position, copy);
  text_close(entry->out);
}

void copies_print_merging(Entry *entry, const Job *job) {
  for (int k = 0; k < job->copies.count; k++) {
    if (job->cpu->has_windows)
      print_window_merging(entry, job, k);
    else if (is_known(job->cpu->copies.items[k].array))
      print_merge_calls(entry, job, k, job->copies.items[k]);
  }
}

const char *windows_all_fit(const Job *job) {
  Strings tests = {0};
  FOR_EACH(windows, job->copies)
    PUSH(tests, format("prange_windows_fit(&%s)", windows));
  return string_join(tests, " && ");
}

void windows_print_measures(Entry *entry, const Job *job, const Sweep *inspection) {
  Printer *printer = entry->printer;
  for (int k = 0; k < job->copies.count; k++) {
    const Footprint *footprint = job->cpu->copies.items[k].array->footprint;
    int position = list_find((const void *)inspection->measures.items, inspection->measures.count, footprint);
    if (position < 0)
      continue;
    const Accumulation *const *bounds = inspection->accumulations.items + 2L * position;
    text_line(entry->out, "prange_windows_measure(&%s, %s, &%s, &%s);", job->copies.items[k],
              print_name(printer, footprint->base), print_name(printer, bounds[0]->state.items[0]),
              print_name(printer, bounds[1]->state.items[0]));
  }
}
