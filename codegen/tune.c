// codegen/tune.c: see tune.h.
#include "codegen/tune.h"
#include "codegen/entry.h"
#include "ir/library.h"
#include "ir/print_state.h"
#include "ir/walk.h"
#include <string.h>

enum { MOST_VALUES = 32 }; // PRANGE_MOST_VALUES

Tunable *tunable_new(const char *sweep_name, Vars inputs, Vars pointers) {
  Tunable *tunable = MAKE(Tunable, .name = format("%s_tunable", sweep_name));
  FOR_EACH(input, inputs) {
    bool is_wanted = type_is_integer(input->type) ? input->type->size <= 8 : CONTAINS(pointers, input);
    if (is_wanted && tunable->values.count < MOST_VALUES)
      PUSH(tunable->values, input);
  }
  return tunable;
}

void tunable_print_constants(Printer *printer, const Tunable *tunable) {
  for (int k = 0; k < tunable->values.count; k++) {
    const char *name = print_name(printer, tunable->values.items[k]);
    if (tunable->values.items[k]->type->kind == TYPE_POINTER)
      text_line(printer->out, "%s = prange::with_alignment<prange_value_%d(1)>(%s);", name, k, name);
    else
      text_line(printer->out, "%s = prange_value_%d(%s);", name, k, name);
  }
}

Stmt *tunable_constants(const Tunable *tunable) {
  Stmt *block = stmt_block();
  for (int k = 0; k < tunable->values.count; k++) {
    Var *value = tunable->values.items[k];
    block_add(block, stmt_set(value, library_call(format("prange_value_%d", k), value->type, EXPRS(expr_var(value)))));
  }
  return block;
}

static bool has_floats(const Stmt *code) {
  FOR_EACH(node, stmt_nodes(code))
    if (type_is_floating(node->type))
      return true;
  return false;
}

Reach tunable_reach(Printer *printer, const Stmt *code) {
  Reach reach = {.has_floats = has_floats(code)};
  FOR_EACH(function, printer->state->functions) {
    reach.has_floats |= function->body && has_floats(function->body);
    reach.has_users_symbols |= !function->body && !function->is_library;
  }
  return reach;
}

static void print_source(Text *out, const char *source) {
  out->depth++;
  for (size_t length; *source; source += length) {
    length = strcspn(source, "\n");
    length += source[length] == '\n';
    text_line(out, "%s%s", quote_c_string(source, length), source[length] ? "" : ",");
  }
  out->depth--;
}

void tunable_print(Text *out, const Tunable *tunable, const Unit *unit, const Plan *plan, Strings freedoms,
                   const Text *source) {
  Strings names = {0};
  FOR_EACH(value, tunable->values) {
    const char *name = value->type->kind == TYPE_POINTER ? format("align(%s)", value->name) : value->name;
    PUSH(names, quote_c_string(name, strlen(name)));
  }
  text_open(out, "static prange_tunable %s =", tunable->name);
  text_line(out, ".site = &%s,", entry_site(plan));
  if (freedoms.count)
    text_line(out, ".freedoms = PRANGE_TUNE_%s,", string_join(freedoms, " | PRANGE_TUNE_"));
  if (unit->signed_overflow_wraps)
    text_line(out, ".signed_overflow_wraps = 1,");
  if (names.count)
    text_line(out, ".value_names = (const char *const[]){%s}, .value_count = %d,", string_join(names, ", "),
              names.count);
  text_line(out, ".source =");
  print_source(out, text_string(source));
  text_close_with(out, ";");
  text_blank(out);
}

void tunable_print_trial(Printer *printer, Tunable *tunable, Strings versions) {
  Strings values = {0};
  FOR_EACH(value, tunable->values)
    PUSH(values, format("(long)%s", print_name(printer, value)));
  tunable->trial = print_fresh_name(printer, "trial");
  text_open(printer->out, "prange_trial %s =", tunable->trial);
  text_line(printer->out, ".tunable = &%s,", tunable->name);
  if (values.count)
    text_line(printer->out, ".values = (const long[]){%s},", string_join(values, ", "));
  text_open(printer->out, ".version_count = %d, .versions = (const prange_version[])", versions.count);
  FOR_EACH(version, versions)
    text_line(printer->out, "{%s},", version);
  text_close(printer->out);
  text_close_with(printer->out, ";");
}

const char *tunable_picks(const Tunable *tunable, int version) {
  return format("%s.version == %d", tunable->trial, version);
}
