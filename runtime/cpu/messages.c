// runtime/cpu/messages.c: lines on standard error. Each is one write, so those of threads and processes never mix.
#include "runtime/cpu/support.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LINE_BYTES = 4096 }; // a pipe takes this much at once

typedef struct Line {
  char text[LINE_BYTES];
  size_t length;
} Line;

// What does not fit is cut off, which always leaves room for the newline.
static void line_add_list(Line *line, const char *pattern, va_list arguments) {
  size_t room = sizeof line->text - line->length;
  int wanted = vsnprintf(line->text + line->length, room, pattern, arguments);
  if (wanted > 0)
    line->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

PRANGE_PRINTF(2) static void line_add(Line *line, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  line_add_list(line, pattern, arguments);
  va_end(arguments);
}

static void line_finish(Line *line, const char *pattern, va_list arguments) {
  int saved_errno = errno;
  line_add_list(line, pattern, arguments);
  line->text[line->length++] = '\n';
  while (write(STDERR_FILENO, line->text, line->length) < 0 && errno == EINTR)
    continue;
  errno = saved_errno;
}

static void print_message(const prange_site *site, const char *severity, const char *pattern, va_list arguments) {
  Line line = {0};
  line_add(&line, "prange: ");
  if (site)
    line_add(&line, "%s:%d: ", site->file, site->line);
  line_add(&line, "%s: ", severity);
  line_finish(&line, pattern, arguments);
}

void prange_print_line(const char *pattern, ...) {
  Line line = {0};
  va_list arguments;
  va_start(arguments, pattern);
  line_finish(&line, pattern, arguments);
  va_end(arguments);
}

void prange_trace(const char *event, const prange_site *site, const char *pattern, ...) {
  if (!prange_get_settings()->trace)
    return;
  Line line = {0};
  line_add(&line, "prange: %s ", event);
  if (site)
    line_add(&line, "%s:%d ", site->file, site->line);
  va_list arguments;
  va_start(arguments, pattern);
  line_finish(&line, pattern, arguments);
  va_end(arguments);
}

void prange_warn(const prange_site *site, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  print_message(site, "warning", pattern, arguments);
  va_end(arguments);
}

void prange_fail(const prange_site *site, const char *pattern, ...) {
  (void)fflush(NULL);
  va_list arguments;
  va_start(arguments, pattern);
  print_message(site, "error", pattern, arguments);
  va_end(arguments);
  _exit(1); // other threads may still be using what exit handlers would tear down
}
