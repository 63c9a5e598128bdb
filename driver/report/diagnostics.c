// driver/report/diagnostics.c: --diagnostics. Each function gets its source and then sections, more at each level.
#include "driver/report/excerpt.h"
#include "driver/report/facts.h"
#include "driver/report/report.h"
#include "driver/system/console.h"
#include <string.h>

typedef struct Page {
  Text out;
  FILE *stream;
  int level;
  SourceLoops loops; // of the function at hand
} Page;

static const char *paint(const Page *page, Style style, const char *text) {
  return console_paint(page->stream, style, text);
}

static Style style_of(const SourceLoop *loop) {
  if (loop->status == LOOP_NESTED)
    return STYLE_CYAN;
  return loop_runs_in_parallel(loop) ? STYLE_GREEN : loop->status == LOOP_ERROR ? STYLE_RED : STYLE_MAGENTA;
}

static const char *label(const Page *page, const SourceLoop *loop) {
  return paint(page, style_of(loop), format("#%d", loop->id));
}

// ---- The source, with loop ids in the margin

static const char *margin(const Page *page, const SourceFile *file, int line, bool is_painted) {
  Strings labels = {0};
  FOR_EACH(loop, page->loops)
    if (loop->loc.file == file && loop->loc.line == line)
      PUSH(labels, is_painted ? label(page, loop) : format("#%d", loop->id));
  return string_join(labels, " ");
}

static void print_listing(Page *page, const Function *function) {
  const SourceFile *file = function->loc.file;
  int width = 0;
  FOR_EACH(loop, page->loops) {
    int needed = (int)strlen(margin(page, file, loop->loc.line, false));
    width = needed > width ? needed : width;
  }
  Strings lines = excerpt_lines(file);
  for (int line = function->first_line; line <= function->last_line && line <= lines.count; line++) {
    int padding = width - (int)strlen(margin(page, file, line, false));
    const char *text = lines.items[line - 1];
    text_add(&page->out, "  %s%*s %s%s%s\n", margin(page, file, line, true), padding, "",
             paint(page, STYLE_FAINT, format("%4d |", line)), *text ? " " : "", text);
  }
}

// ---- Loop trees

static int depth_of(const SourceLoop *loop) { return loop->parent ? 1 + depth_of(loop->parent) : 0; }

static void print_node(Page *page, const SourceLoop *loop, int depth, const char *summary) {
  text_add(&page->out, "  %*s%s%s (%s)\n", depth > 1 ? 4 * (depth - 1) : 0, "", depth ? "+-- " : "", label(page, loop),
           summary);
}

static void print_tree_before(Page *page) {
  FOR_EACH(loop, page->loops)
    print_node(page, loop, depth_of(loop), loop_status_alone(loop));
}

static void print_subtree_after(Page *page, const SourceLoop *root, int depth) {
  if (root)
    print_node(page, root, depth++, loop_summary(root));
  FOR_EACH(loop, page->loops)
    if (loop_holder(loop) == root)
      print_subtree_after(page, loop, depth);
}

static void print_tree_after(Page *page) { print_subtree_after(page, NULL, 0); }

// ---- Remarks

static void print_remark(Page *page, const SourceLoop *loop, const Remark *remark) {
  const char *missed = remark_missed_label(remark);
  text_add(&page->out, "  %s %s%s%s\n", label(page, loop), *missed ? paint(page, STYLE_MAGENTA, missed) : "",
           remark_phrase(remark), place_seen_from(loop->loc, remark->loc));
  FOR_EACH_REF(note, remark->notes)
    text_add(&page->out, "       %s%s\n", note->text, place_seen_from(loop->loc, note->loc));
  if (remark->advice)
    text_add(&page->out, "       %s %s\n", paint(page, STYLE_CYAN, "advice:"), remark->advice);
}

static void print_remarks(Page *page, RemarkKind kind, bool is_missed) {
  FOR_EACH(loop, page->loops) {
    Remarks remarks = loop_remarks(loop, kind, is_missed);
    FOR_EACH(remark, remarks)
      print_remark(page, loop, remark);
  }
}

static void print_obstacles(Page *page) {
  FOR_EACH(loop, page->loops)
    FOR_EACH(remark, loop->remarks)
      if (remark_is_obstacle(remark) && (remark->advice || remark->notes.count || loop_runs_in_parallel(loop)))
        print_remark(page, loop, remark);
}

static void print_fusion_summary(Page *page) {
  FOR_EACH(host, page->loops) {
    Strings guests = {0};
    FOR_EACH(loop, page->loops)
      if (loop->fused_into == host)
        PUSH(guests, label(page, loop));
    if (guests.count)
      text_add(&page->out, "  %s also does the work of %s, in one pass\n", label(page, host),
               string_join(guests, ", "));
  }
}

// ---- Sections

typedef struct Part {
  int level;
  const char *title;
  void (*print)(Page *page); // NULL for the remarks of `kind`: those done, and those missed
  RemarkKind kind;
  bool is_gpu_only;
} Part;

static const Part parts[] = {
    {2, "Before optimisation", .print = print_tree_before},
    {1, "After optimisation", .print = print_tree_after},
    {1, "Obstacles", .print = print_obstacles},
    {2, "Guards", .kind = REMARK_GUARD},
    {2, "Private variables", .kind = REMARK_PRIVATE},
    {2, "Transfers", .kind = REMARK_TRANSFER, .is_gpu_only = true},
    {3, "Fusion", .print = print_fusion_summary},
    {4, "Fusion attempts", .kind = REMARK_FUSION},
    {3, "Loop nests", .kind = REMARK_NEST},
    {3, "Allocation hoisting", .kind = REMARK_ALLOCATION},
    {4, "Instruction hoisting", .kind = REMARK_INVARIANT},
    {4, "Dependences", .kind = REMARK_DEPENDENCE},
    {4, "Choices", .kind = REMARK_CHOICE},
};

static Text render_part(const Page *page, const Part *part) {
  Page body = *page;
  body.out = (Text){0};
  if (part->print) {
    part->print(&body);
  } else {
    print_remarks(&body, part->kind, false);
    print_remarks(&body, part->kind, true);
  }
  return body.out;
}

static void print_part(Page *page, const Part *part) {
  Text body = render_part(page, part);
  const char *title = paint(page, STYLE_BOLD, format("%s:", part->title));
  if (body.length)
    text_add(&page->out, "\n%s\n%s", title, text_string(&body));
  else if (part->level > 1) // asked for, so its absence is worth a word
    text_add(&page->out, "\n%s none\n", title);
}

static void print_function(Page *page, const Unit *unit, const Function *function) {
  const char *title = format("==== %s (%s:%d) ====", function->name, function->loc.file->name, function->loc.line);
  text_add(&page->out, "%s%s\n\n", page->out.length ? "\n" : "", paint(page, STYLE_BOLD, title));
  print_listing(page, function);
  for (const Part *part = parts; part < parts + COUNT_OF(parts); part++)
    if (part->level <= page->level && (!part->is_gpu_only || unit->settings.backend != BACKEND_OPENMP))
      print_part(page, part);
}

void report_diagnostics(const Unit *unit, int level, FILE *stream) {
  Page page = {.stream = stream, .level = level};
  FOR_EACH(function, unit->functions) {
    page.loops = function_loops(unit, function);
    if (page.loops.count)
      print_function(&page, unit, function);
  }
  if (!unit->loops.count)
    text_line(&page.out, "%s has no %s", unit->file->name,
              unit->settings.is_auto ? "'for' loop" : "marked loop; --auto looks at every loop");
  console_write(stream, &page.out);
}
