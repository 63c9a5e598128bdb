// runtime/tune/variant.c: see variant.h.
#include "runtime/tune/variant.h"
#include <string.h>

int prange_variant_version(const prange_trial *trial, Choice choice) {
  int passed = 0;
  for (int k = 0; k < trial->version_count; k++)
    if (trial->versions[k].applies && passed++ == choice.options[KNOB_VERSION])
      return k;
  return -1;
}

static const prange_version *version_of(const Call *call, Choice choice) {
  return &call->trial->versions[prange_variant_version(call->trial, choice)];
}

bool prange_variant_is_compiled(const Call *call, Choice choice) {
  Line flags;
  flags.length = 0;
  return call->target->add_flags(call, choice, &flags);
}

static bool admit(Choice *choice, const void *context) {
  const Call *call = context;
  if (prange_variant_version(call->trial, *choice) < 0 || !call->target->admit(call, choice))
    return false;
  return !prange_variant_is_compiled(call, *choice) ||
         ((call->trial->tunable->freedoms & PRANGE_TUNE_CODE) && call->target->compiler->identity());
}

Space prange_variant_space(const Call *call) {
  Space space = {.admit = admit, .context = call};
  for (int k = 0; k < PRANGE_MOST_KNOBS; k++) {
    const Knob *knob = &call->target->knobs[k];
    space.is_ranked[k] = knob->is_ranked;
    int *count = &space.option_counts[k];
    while ((knob->freedom & call->trial->tunable->freedoms) && *count < MOST_OPTIONS && knob->options[*count])
      ++*count;
  }
  return space;
}

Line prange_variant_describe(const Call *call, const Problem *problem, Choice choice) {
  Line line = {0};
  prange_line_add(&line, "version=%s", version_of(call, choice)->name);
  for (int k = 0; k < PRANGE_MOST_KNOBS; k++)
    if (k != KNOB_VERSION && choice.options[k])
      prange_line_add(&line, " %s=%s", call->target->knobs[k].name, call->target->knobs[k].options[choice.options[k]]);
  const char *gap = " values=";
  for (int k = 0; problem && k < PRANGE_MOST_VALUES; k++)
    if (problem->traits.fixed >> k & 1) {
      prange_line_add(&line, "%s%s:%d", gap, problem->tunable->value_names[k], problem->traits.values[k]);
      gap = ",";
    }
  return line;
}

static bool has_word(const char *text, const Line *word) {
  for (const char *at = text; (at = strstr(at, word->text)); at++)
    if ((at == text || at[-1] == ' ') && (at[word->length] == ' ' || !at[word->length]))
      return true;
  return false;
}

Choice prange_variant_named(const Call *call, const char *words, Choice choice) {
  Space space = prange_variant_space(call);
  for (int k = 0; k < PRANGE_MOST_KNOBS; k++)
    for (int option = 0; option < space.option_counts[k]; option++) {
      const Knob *knob = &call->target->knobs[k];
      Choice changed = choice;
      changed.options[k] = (unsigned char)option;
      if (!admit(&changed, call))
        continue;
      Line word = {0};
      prange_line_add(&word, "%s=%s", knob->name,
                      k == KNOB_VERSION ? version_of(call, changed)->name : knob->options[option]);
      choice = has_word(words, &word) ? changed : choice;
    }
  return choice;
}

Delivery prange_variant_build(const Call *call, const Problem *problem, Choice choice, Effort effort) {
  const prange_tunable *tunable = problem->tunable;
  Order order = {call->target->compiler, tunable->site, tunable->source, .origin = problem->origin,
                 .summary = prange_variant_describe(call, problem, choice)};
  call->target->add_flags(call, choice, &order.flags);
  prange_line_add(&order.flags, " -DPRANGE_VERSION=%d", prange_variant_version(call->trial, choice));
  for (int k = 0; k < tunable->value_count; k++)
    if (problem->traits.fixed >> k & 1)
      prange_line_add(&order.flags, " -Dprange_value_%d(x)=%d", k, problem->traits.values[k]);
    else
      prange_line_add(&order.flags, " -Dprange_value_%d(x)=x", k);
  return prange_build(&order, effort);
}
