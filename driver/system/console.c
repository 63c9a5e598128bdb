#include "driver/system/console.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_colour_terminal(FILE *stream) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(fileno(stream)) && !(no_colour && *no_colour) && !(terminal && string_equal(terminal, "dumb"));
}

bool console_has_colour(FILE *stream) {
  static struct {
    bool is_known, has_colour;
  } answers[2];
  int which = stream == stderr;
  if (!answers[which].is_known) {
    answers[which].is_known = true;
    answers[which].has_colour = is_colour_terminal(stream);
  }
  return answers[which].has_colour;
}

const char *console_paint(FILE *stream, Style style, const char *text) {
  static const char *const codes[] = {[STYLE_BOLD] = "1",     [STYLE_FAINT] = "2",      [STYLE_RED] = "1;31",
                                      [STYLE_GREEN] = "1;32", [STYLE_MAGENTA] = "1;35", [STYLE_CYAN] = "1;36"};
  return console_has_colour(stream) ? format("\033[%sm%s\033[0m", codes[style], text) : text;
}

void console_write(FILE *stream, const Text *text) {
  bool is_written = fwrite(text_string(text), 1, text->length, stream) == text->length && fflush(stream) == 0;
  if (!is_written && stream == stdout)
    console_fail(EXIT_BAD_INPUT, "cannot write to standard output: %s", strerror(errno));
}

void console_warn(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  fprintf(stderr, "prange: %s %s\n", console_paint(stderr, STYLE_MAGENTA, "warning:"), format_list(pattern, arguments));
  va_end(arguments);
}

void console_fail(int status, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  fprintf(stderr, "prange: %s %s\n", console_paint(stderr, STYLE_RED, "error:"), format_list(pattern, arguments));
  va_end(arguments);
  exit(status);
}
