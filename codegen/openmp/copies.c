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
  text_line(out, "array[k] = %s;", print_expr(printer, fold_apply(array->fold, expr_var(total), expr_var(term))));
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
    print_clear_function(printer, array, function_name(job, "clear", k));
    print_merge_function(printer, array, function_name(job, "merge", k));
  }
}

void copies_print_clearing(Printer *printer, const Job *job, Strings copies, const char *worker) {
  for (int k = 0; k < copies.count; k++) {
    const PrivateCopy *copy = &job->cpu->copies.items[k];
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

Strings copies_print_declarations(Entry *entry, const Job *job) {
  Strings copies = {0};
  for (int k = 0; k < job->cpu->copies.count; k++) {
    PUSH(copies, print_fresh_name(entry->printer, "copies"));
    text_line(entry->out, "prange_copies %s = {0};", LAST(copies));
  }
  return copies;
}

void copies_print_reservation(Entry *entry, const Job *job, Strings copies, const char *unless) {
  for (int k = 0; k < copies.count; k++) {
    const ArrayAccumulation *array = job->cpu->copies.items[k].array;
    if (!is_known(array))
      continue;
    const char *reserve =
        format("prange_team_reserve_copies(&%s, &%s, %s)", job->team, copies.items[k], range(entry->printer, array));
    print_give_up_unless(entry, unless ? format("(%s || %s)", unless, reserve) : reserve, "memory");
  }
}

void copies_print_merging(Entry *entry, const Job *job, Strings copies) {
  for (int k = 0; k < copies.count; k++) {
    if (!is_known(job->cpu->copies.items[k].array))
      continue;
    const char *parts = print_fresh_name(entry->printer, "parts"), *part = print_fresh_name(entry->printer, "part");
    text_line(entry->out, "int %s = prange_merge_parts(&%s, &%s);", parts, job->team, copies.items[k]);
    print_parallel_calls(entry->out, part, parts, parts,
                         format("%s(&%s, %s, %s)", function_name(job, "merge", k), copies.items[k], part, parts));
  }
}
