// driver/report/json.c: every fact about every loop, for tools. docs/diagnostics.md describes the fields.
#include "driver/options.h"
#include "driver/report/excerpt.h"
#include "driver/report/facts.h"
#include "driver/report/report.h"

static const char *string(const char *text) {
  if (!text)
    return "null";
  Text out = {0};
  for (const char *at = text; *at;) {
    int length = utf8_length(at);
    if (length == 0)
      text_add(&out, "\\ufffd");
    else if (*at == '"' || *at == '\\')
      text_add(&out, "\\%c", *at);
    else if ((unsigned char)*at < ' ')
      text_add(&out, "\\u%04x", *at);
    else
      text_append(&out, at, (size_t)length);
    at += length ? length : 1;
  }
  return format("\"%s\"", text_string(&out));
}

static const char *array(Strings items) { return format("[%s]", string_join(items, ", ")); }

// With each item on a line of its own, inside something that is indented by `indent`.
static const char *tall_array(Strings items, const char *indent) {
  if (!items.count)
    return "[]";
  return format("[\n%s  %s\n%s]", indent, string_join(items, format(",\n%s  ", indent)), indent);
}

static const char *id_of(const SourceLoop *loop) { return loop ? format("%d", loop->id) : "null"; }

static const char *place_members(Loc loc) {
  if (!loc.file)
    return "\"file\": null, \"line\": null, \"column\": null";
  return format("\"file\": %s, \"line\": %d, \"column\": %d", string(loc.file->name), loc.line, loc.column);
}

static const char *place_and_calls(Loc loc) {
  Strings calls = {0};
  for (const CallSite *call = loc.inlined_at; call; call = call->loc.inlined_at)
    PUSH(calls, format("{\"callee\": %s, %s}", string(call->callee), place_members(call->loc)));
  return format("%s, \"calls\": %s", place_members(loc), array(calls));
}

static const char *remark_object(const Remark *remark) {
  Strings notes = {0};
  FOR_EACH_REF(note, remark->notes)
    PUSH(notes, format("{\"text\": %s, %s}", string(note->text), place_and_calls(note->loc)));
  return format("{\"kind\": \"%s\", \"missed\": %s, \"subject\": %s, \"text\": %s, \"advice\": %s, %s, \"notes\": %s}",
                remark_kind_name(remark->kind), remark->is_missed ? "true" : "false", string(remark->subject),
                string(remark->text), string(remark->advice), place_and_calls(remark->loc), array(notes));
}

static const char *reduction_object(const Remark *remark) {
  return format("{\"variable\": %s, \"operator\": %s}", string(remark->subject), string(remark->text));
}

static const char *subject_string(const Remark *remark) { return string(remark->subject); }
static const char *text_as_string(const Remark *remark) { return string(remark->text); }

static Strings render_each(Remarks remarks, const char *(*render)(const Remark *remark)) {
  Strings items = {0};
  FOR_EACH(remark, remarks)
    PUSH(items, render(remark));
  return items;
}

static const char *done(const SourceLoop *loop, RemarkKind kind, const char *(*render)(const Remark *remark)) {
  return array(render_each(loop_remarks(loop, kind, false), render));
}

static const char *loop_object(const SourceLoop *loop) {
  static const char *const markings[] = {
      [LOOP_UNMARKED] = "none", [LOOP_MARKED] = "pragma", [LOOP_AUTO] = "auto", [LOOP_OFF] = "off"};
  Text out = {0};
  text_add(&out, "{\"id\": %d, \"function\": %s, %s,\n", loop->id, string(loop->function->name),
           place_members(loop->loc));
  text_add(&out, "     \"last_line\": %d, \"parent\": %s, \"marking\": \"%s\",\n", loop->last_line, id_of(loop->parent),
           markings[loop->marking]);
  text_add(&out, "     \"status\": \"%s\", \"backend\": %s, \"reason\": %s, \"fused_into\": %s,\n",
           status_name(loop->status), string(loop_runs_in_parallel(loop) ? backend_name(loop->backend) : NULL),
           string(loop->reason), id_of(loop->fused_into));
  text_add(&out, "     \"reductions\": %s,\n", done(loop, REMARK_ACCUMULATION, reduction_object));
  text_add(&out, "     \"guards\": %s,\n", done(loop, REMARK_GUARD, text_as_string));
  text_add(&out, "     \"hoisted_allocations\": %s,\n", done(loop, REMARK_ALLOCATION, subject_string));
  text_add(&out, "     \"privates\": %s,\n", done(loop, REMARK_PRIVATE, subject_string));
  text_add(&out, "     \"remarks\": %s}", tall_array(render_each(loop->remarks, remark_object), "     "));
  return text_string(&out);
}

void report_json(Text *out, const Unit *unit) {
  Strings loops = {0};
  FOR_EACH(loop, unit->loops)
    PUSH(loops, loop_object(loop));
  text_add(out, "{\n  \"version\": 1, \"file\": %s, \"backend\": \"%s\", \"fp\": \"%s\",\n", string(unit->file->name),
           backend_name(unit->settings.backend), float_mode_name(unit->settings.fp));
  text_add(out, "  \"remarks\": %s,\n", tall_array(render_each(unit->remarks, remark_object), "  "));
  text_add(out, "  \"loops\": %s\n}\n", tall_array(loops, "  "));
}
