// driver/report/html.c: one offline page, with the source beside the generated code. It needs no script: a loop's line
// is a <details> that opens to its remarks.
#include "driver/options.h"
#include "driver/report/excerpt.h"
#include "driver/report/facts.h"
#include "driver/report/report.h"
#include <stdlib.h>
#include <string.h>

static const char style_sheet[] = {
#include "driver/report/page.css.inc"
};

typedef struct Generated {
  const char *id; // of its lines, in links
  SourceFile file;
} Generated;

typedef struct Page {
  Text *out;
  LIST(Generated) generated;
  SourceLoops loops; // of the function at hand
} Page;

static const char *escape(const char *text) {
  Text out = {0};
  for (const char *at = excerpt_clean(text, strlen(text)); *at; at++) {
    if (strchr("&<>\"", *at))
      text_add(&out, "&#%d;", *at);
    else
      text_append(&out, at, 1);
  }
  return text_string(&out);
}

static bool spans(const SourceLoop *loop, long line) { return loop->loc.line <= line && line <= loop->last_line; }

// ---- The loop tree, before and after

enum { ROW_HEIGHT = 26, BOX_HEIGHT = 20, INDENT = 22, CHARACTER_WIDTH = 8 };

typedef struct Picture {
  Text shapes;
  SourceLoops loops;
  bool is_optimised;
  int rows, width;
} Picture;

static int draw_node(Picture *picture, const SourceLoop *loop, int depth, int parent_row) {
  int row = picture->rows++, x = depth * INDENT, y = row * ROW_HEIGHT;
  const char *status = picture->is_optimised ? status_name(loop->status) : loop_status_alone(loop);
  const char *label = format("#%d line %d, %s", loop->id, loop->loc.line, status);
  int width = ((int)strlen(label) + 1) * CHARACTER_WIDTH;
  picture->width = x + width > picture->width ? x + width : picture->width;
  if (depth > 0)
    text_line(&picture->shapes, "<path d=\"M%d %d V%d H%d\"/>", x - INDENT / 2, parent_row * ROW_HEIGHT + BOX_HEIGHT,
              y + BOX_HEIGHT / 2, x);
  bool is_plain = !picture->is_optimised && loop->status == LOOP_FUSED;
  text_line(&picture->shapes,
            "<a href=\"#loop-%d\" class=\"%s\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"5\"/>"
            "<text x=\"%d\" y=\"%d\">%s</text></a>",
            loop->id, is_plain ? "parallel" : status_name(loop->status), x, y, width, BOX_HEIGHT, x + CHARACTER_WIDTH,
            y + BOX_HEIGHT - 6, label);
  return row;
}

static void draw_children(Picture *picture, const SourceLoop *parent, int depth, int parent_row) {
  FOR_EACH(loop, picture->loops)
    if ((picture->is_optimised ? loop_holder(loop) : loop->parent) == parent)
      draw_children(picture, loop, depth + 1, draw_node(picture, loop, depth, parent_row));
}

static void print_tree(const Page *page, bool is_optimised) {
  Picture picture = {.loops = page->loops, .is_optimised = is_optimised};
  draw_children(&picture, NULL, 0, 0);
  text_line(page->out, "<figure><figcaption>%s optimisation</figcaption>", is_optimised ? "After" : "Before");
  text_line(page->out, "<svg width=\"%d\" height=\"%d\">\n%s</svg></figure>", picture.width, picture.rows * ROW_HEIGHT,
            text_string(&picture.shapes));
}

// ---- Remarks

static void print_remark(Text *out, const Remark *remark, Loc home) {
  text_add(out, "<dd>%s%s", remark_missed_label(remark),
           escape(format("%s%s", remark_phrase(remark), place_seen_from(home, remark->loc))));
  FOR_EACH_REF(note, remark->notes)
    text_add(out, "<small>%s</small>", escape(format("%s%s", note->text, place_seen_from(home, note->loc))));
  if (remark->advice)
    text_add(out, "<small>advice: %s</small>", escape(remark->advice));
  text_line(out, "</dd>");
}

// Neighbours of one kind share a heading.
static void print_remark_list(Text *out, Remarks remarks, Loc home) {
  text_line(out, "<dl>");
  for (int i = 0; i < remarks.count; i++) {
    if (i == 0 || remarks.items[i]->kind != remarks.items[i - 1]->kind)
      text_add(out, "<dt>%s</dt>", remark_kind_name(remarks.items[i]->kind));
    print_remark(out, remarks.items[i], home);
  }
  text_line(out, "</dl>");
}

// To the first line of each generated file that a `#line` attributes to the loop.
static void print_links(const Page *page, const SourceLoop *loop) {
  FOR_EACH_REF(generated, page->generated) {
    Strings lines = excerpt_lines(&generated->file);
    for (int i = 0; i < lines.count; i++) {
      const char *line = lines.items[i];
      if (string_starts_with(line, "#line ") && spans(loop, strtol(line + strlen("#line "), NULL, 10))) {
        text_add(page->out, " <a href=\"#%s-%d\">%s</a>", generated->id, i + 1, generated->file.name);
        break;
      }
    }
  }
}

static void print_remarks(const Page *page, const SourceLoop *loop) {
  text_add(page->out, "<div class=\"remarks %s\" id=\"loop-%d\"><p><b>#%d</b> %s", status_name(loop->status), loop->id,
           loop->id, escape(loop_summary(loop)));
  if (loop_runs_in_parallel(loop))
    print_links(page, loop);
  text_line(page->out, "</p>");
  print_remark_list(page->out, loop->remarks, loop->loc);
  text_line(page->out, "</div>");
}

// ---- The source

static void print_loop_line(const Page *page, SourceLoops starting, int line, const char *text) {
  const SourceLoop *first = starting.items[0];
  text_add(page->out, "<details%s><summary class=\"line %s\" data-line=\"%d\"><code>%s</code>",
           first->status == LOOP_ERROR ? " open" : "", status_name(first->status), line, escape(text));
  FOR_EACH(loop, starting)
    text_add(page->out, "<span class=\"badge %s\">#%d %s</span>", status_name(loop->status), loop->id,
             status_name(loop->status));
  text_line(page->out, "</summary>");
  FOR_EACH(loop, starting)
    print_remarks(page, loop);
  text_line(page->out, "</details>");
}

static void print_source_line(const Page *page, const SourceFile *file, int line, const char *text) {
  SourceLoops starting = {0};
  const char *verdict = "";
  FOR_EACH(loop, page->loops) {
    if (loop->loc.file == file && spans(loop, line))
      verdict = status_name(loop->status);
    if (loop->loc.file == file && loop->loc.line == line)
      PUSH(starting, loop);
  }
  if (starting.count)
    print_loop_line(page, starting, line, text);
  else
    text_line(page->out, "<div class=\"line %s\" data-line=\"%d\"><code>%s</code></div>", verdict, line, escape(text));
}

static void print_function(const Page *page, const Function *function) {
  const SourceFile *file = function->loc.file;
  text_line(page->out, "<h2>%s <small>%s:%d</small></h2>", escape(function->name), escape(file->name),
            function->loc.line);
  text_line(page->out, "<div class=\"trees\">");
  print_tree(page, false);
  print_tree(page, true);
  text_line(page->out, "</div>");
  Strings lines = excerpt_lines(file);
  for (int line = function->first_line; line <= function->last_line && line <= lines.count; line++)
    print_source_line(page, file, line, lines.items[line - 1]);
}

static void print_source(Page *page, const Unit *unit) {
  text_line(page->out, "<section id=\"source\">");
  if (unit->remarks.count) {
    text_line(page->out, "<h2>Outside the loops</h2><div class=\"remarks error\">");
    print_remark_list(page->out, unit->remarks, (Loc){0});
    text_line(page->out, "</div>");
  }
  FOR_EACH(function, unit->functions) {
    page->loops = function_loops(unit, function);
    if (page->loops.count)
      print_function(page, function);
  }
  text_line(page->out, "</section>");
}

// ---- The page

static void add_generated(Page *page, const char *id, const char *name, const char *text) {
  if (text)
    PUSH(page->generated, (Generated){id, {name, text, strlen(text)}});
}

static void print_generated(const Page *page) {
  if (!page->generated.count)
    return;
  text_line(page->out, "<section id=\"generated\">");
  FOR_EACH_REF(generated, page->generated) {
    text_line(page->out, "<details%s><summary>%s</summary>", generated == &LAST(page->generated) ? " open" : "",
              generated->file.name);
    Strings lines = excerpt_lines(&generated->file);
    for (int i = 0; i < lines.count; i++)
      text_line(page->out, "<div class=\"line%s\" id=\"%s-%d\" data-line=\"%d\"><code>%s</code></div>",
                string_starts_with(lines.items[i], "#line ") ? " faint" : "", generated->id, i + 1, i + 1,
                escape(lines.items[i]));
    text_line(page->out, "</details>");
  }
  text_line(page->out, "</section>");
}

static void print_header(Text *out, const Unit *unit) {
  text_add(out, "<header><h1>%s</h1><p><code>prange --backend=%s --fp=%s</code>", escape(unit->file->name),
           backend_name(unit->settings.backend), float_mode_name(unit->settings.fp));
  for (LoopStatus status = LOOP_PARALLEL; status <= LOOP_ERROR; status++) {
    int count = 0;
    FOR_EACH(loop, unit->loops)
      count += loop->status == status;
    if (count)
      text_add(out, "<span class=\"badge %s\">%d %s</span>", status_name(status), count, status_name(status));
  }
  text_line(out, "<span>%s</span></p></header>",
            unit->loops.count ? "Click a loop to see why." : "The file has no marked loop.");
}

void report_html(Text *out, const Unit *unit, const Output *output) {
  Page page = {.out = out};
  add_generated(&page, "c", "out.c", output->user_text);
  add_generated(&page, "omp", "out.omp.c", output->openmp_text);
  add_generated(&page, "cu", "out.cu", output->cuda_text);

  text_line(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">");
  text_line(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">");
  text_line(out, "<title>prange: %s</title>", escape(unit->file->name));
  text_line(out, "<style>\n%s</style></head><body>", style_sheet);
  print_header(out, unit);
  text_line(out, "<main>");
  print_source(&page, unit);
  print_generated(&page);
  text_line(out, "</main></body></html>");
}
