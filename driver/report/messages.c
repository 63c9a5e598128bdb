#include "driver/report/messages.h"
#include "driver/report/excerpt.h"
#include "driver/system/console.h"
#include <string.h>

typedef struct Severity {
  const char *label;
  Style style;
} Severity;

static const Severity error = {"error:", STYLE_RED}, warning = {"warning:", STYLE_MAGENTA},
                      note = {"note:", STYLE_CYAN};

static void print_heading(Text *out, Loc loc, Severity severity, const char *text) {
  const char *place = loc.file ? format("%s:%d:%d:", loc.file->name, loc.line, loc.column) : "prange:";
  text_add(out, "%s %s %s\n", console_paint(stderr, STYLE_BOLD, place),
           console_paint(stderr, severity.style, severity.label),
           severity.label == note.label ? text : console_paint(stderr, STYLE_BOLD, text));
}

static void print_excerpt(Text *out, Loc loc) {
  if (!loc.file)
    return;
  Excerpt excerpt = excerpt_at(loc);
  char *underline = arena_alloc((size_t)excerpt.width + 1);
  memset(underline, '~', (size_t)excerpt.width);
  *underline = '^';
  const char *number = format("%5d", loc.line);
  text_add(out, "%s | %s\n", number, excerpt.line);
  text_add(out, "%*s | %*s%s\n", (int)strlen(number), "", excerpt.column, "",
           console_paint(stderr, STYLE_GREEN, underline));
}

static bool is_same_place(Loc a, Loc b) {
  return a.file == b.file && a.offset == b.offset && a.inlined_at == b.inlined_at;
}

// What was just shown, `previous`, is not shown again.
static void print_message(Text *out, Loc loc, Loc previous, Severity severity, const char *text) {
  print_heading(out, loc, severity, text);
  if (is_same_place(loc, previous))
    return;
  print_excerpt(out, loc);
  for (const CallSite *call = loc.inlined_at; call; call = call->loc.inlined_at) {
    print_heading(out, call->loc, note, format("in '%s', called here", call->callee));
    print_excerpt(out, call->loc);
  }
}

// `home` is the loop's pragma: where advice points, and where a remark with no place of its own stands.
static void print_remark(Text *out, const Remark *remark, Loc home, bool warnings_are_errors) {
  if (remark->kind != REMARK_ERROR && remark->kind != REMARK_WARNING)
    return;
  Loc previous = remark->loc.file ? remark->loc : home;
  Severity severity = remark->kind == REMARK_ERROR || warnings_are_errors ? error : warning;
  print_message(out, previous, (Loc){0}, severity, remark->text);
  FOR_EACH_REF(detail, remark->notes) {
    Loc loc = detail->loc.file ? detail->loc : previous;
    print_message(out, loc, previous, note, detail->text);
    previous = loc;
  }
  if (remark->advice)
    print_heading(out, home.file ? home : remark->loc, note, remark->advice);
}

void messages_print(const Unit *unit, bool warnings_are_errors) {
  Text out = {0};
  FOR_EACH(remark, unit->remarks)
    print_remark(&out, remark, (Loc){0}, warnings_are_errors);
  FOR_EACH(loop, unit->loops)
    FOR_EACH(remark, loop->remarks)
      print_remark(&out, remark, loop->pragma_loc.file ? loop->pragma_loc : loop->loc, warnings_are_errors);
  console_write(stderr, &out);
}
