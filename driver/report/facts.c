#include "driver/report/facts.h"
#include "driver/options.h"
#include <string.h>

const char *status_name(LoopStatus status) {
  static const char *const names[] = {
      [LOOP_UNDECIDED] = "serial", [LOOP_PARALLEL] = "parallel", [LOOP_FUSED] = "fused",
      [LOOP_NESTED] = "nested",    [LOOP_SERIAL] = "serial",     [LOOP_ERROR] = "error",
  };
  return names[status];
}

const char *remark_kind_name(RemarkKind kind) {
  switch (kind) {
  case REMARK_ERROR: return "error";
  case REMARK_WARNING: return "warning";
  case REMARK_SERIAL: return "serial";
  case REMARK_ACCUMULATION: return "accumulation";
  case REMARK_PRIVATE: return "private";
  case REMARK_GUARD: return "guard";
  case REMARK_TRANSFER: return "transfer";
  case REMARK_FUSION: return "fusion";
  case REMARK_NEST: return "nest";
  case REMARK_ALLOCATION: return "allocation";
  case REMARK_INVARIANT: return "invariant";
  case REMARK_DEPENDENCE: return "dependence";
  case REMARK_CHOICE: return "choice";
  }
  return "remark";
}

bool loop_runs_in_parallel(const SourceLoop *loop) {
  return loop->status == LOOP_PARALLEL || loop->status == LOOP_FUSED;
}

Remarks loop_remarks(const SourceLoop *loop, RemarkKind kind, bool is_missed) {
  Remarks chosen = {0};
  Strings phrases = {0};
  FOR_EACH(remark, loop->remarks) {
    if (remark->kind != kind || remark->is_missed != is_missed || strings_contain(phrases, remark_phrase(remark)))
      continue;
    PUSH(phrases, remark_phrase(remark));
    PUSH(chosen, remark);
  }
  return chosen;
}

static const char *accumulation_noun(const char *operator_name) {
  static const struct {
    const char *operator_name, *noun;
  } nouns[] = {
      {"+", "sum"},         {"*", "product"},       {"&", "bitwise and"}, {"|", "bitwise or"},
      {"^", "bitwise xor"}, {"&&", "logical and"},  {"||", "logical or"}, {"min", "minimum"},
      {"max", "maximum"},   {"last", "last value"}, {"first", "search"},
  };
  for (int i = 0; i < COUNT_OF(nouns); i++)
    if (string_equal(operator_name, nouns[i].operator_name))
      return nouns[i].noun;
  return operator_name;
}

const char *remark_phrase(const Remark *remark) {
  if (!remark->subject)
    return remark->text ? remark->text : "";
  const char *subject = format("'%s'", remark->subject);
  if (!remark->text)
    return subject;
  if (remark->kind == REMARK_ACCUMULATION && !remark->is_missed)
    return format("%s into %s", accumulation_noun(remark->text), subject);
  return strstr(remark->text, subject) ? remark->text : format("%s: %s", subject, remark->text);
}

const char *loop_summary(const SourceLoop *loop) {
  const char *status = status_name(loop->status);
  if (!loop_runs_in_parallel(loop))
    return loop->reason ? format("%s: %s", status, loop->reason) : status;
  Strings parts = {0};
  if (loop->status == LOOP_FUSED)
    PUSH(parts, format("fused into #%d", loop->fused_into->id));
  else
    PUSH(parts, loop->backend == BACKEND_OPENMP ? status : format("%s on %s", status, backend_name(loop->backend)));
  Remarks accumulations = loop_remarks(loop, REMARK_ACCUMULATION, false);
  FOR_EACH(accumulation, accumulations)
    PUSH(parts, remark_phrase(accumulation));
  return string_join(parts, ", ");
}

const char *loop_status_alone(const SourceLoop *loop) {
  if (loop->status == LOOP_NESTED && loop->marking == LOOP_MARKED)
    return "marked";
  return loop->status == LOOP_FUSED ? "parallel" : status_name(loop->status);
}

const SourceLoop *loop_holder(const SourceLoop *loop) { return loop->fused_into ? loop->fused_into : loop->parent; }

SourceLoops function_loops(const Unit *unit, const Function *function) {
  SourceLoops loops = {0};
  FOR_EACH(loop, unit->loops)
    if (loop->function == function)
      PUSH(loops, loop);
  return loops;
}

bool remark_is_obstacle(const Remark *remark) {
  return remark->kind == REMARK_ERROR || remark->kind == REMARK_WARNING || remark->kind == REMARK_SERIAL;
}

const char *remark_missed_label(const Remark *remark) {
  bool needs_label =
      remark->is_missed && !remark_is_obstacle(remark) && !string_starts_with(remark_phrase(remark), "not ");
  return needs_label ? "not done: " : "";
}

const char *place_seen_from(Loc home, Loc loc) {
  if (!loc.file || (loc.file == home.file && loc.line == home.line))
    return "";
  const char *callee = loc.inlined_at ? format(", in '%s'", loc.inlined_at->callee) : "";
  if (loc.file != home.file)
    return format(" (%s:%d%s)", loc.file->name, loc.line, callee);
  return format(" (line %d%s)", loc.line, callee);
}
