// driver/system/console.h: colour, exit statuses, and the messages that belong to no place in a source file.
#pragma once
#include "ir/text.h"
#include <stdio.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_CALL = 2, EXIT_INTERNAL = 70 };

typedef enum Style { STYLE_BOLD, STYLE_FAINT, STYLE_RED, STYLE_GREEN, STYLE_MAGENTA, STYLE_CYAN } Style;

// The first answer for a stream stands, so it may be redirected afterwards.
bool console_has_colour(FILE *stream);
const char *console_paint(FILE *stream, Style style, const char *text);

void console_write(FILE *stream, const Text *text); // in one piece, so that parallel builds do not mix lines
void console_warn(const char *pattern, ...) PRINTF_LIKE(1);
_Noreturn void console_fail(int status, const char *pattern, ...) PRINTF_LIKE(2);
