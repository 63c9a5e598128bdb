// ir/text.h: text under construction. It owns indentation, braces and `#line`; an ordinary call prints one line.
#pragma once
#include "ir/source.h"

// A zeroed Text is empty.
typedef struct Text {
  char *bytes;
  size_t length, capacity;
  int depth;
  const SourceFile *line_file; // what the last `#line` named, and the line that the next line then has
  int line;
} Text;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

void text_append(Text *out, const char *bytes, size_t length); // as they are
void text_add(Text *out, const char *pattern, ...) PRINTF_LIKE(2);
void text_line(Text *out, const char *pattern, ...) PRINTF_LIKE(2);   // indented, unless it starts with `#`
void text_open(Text *out, const char *pattern, ...) PRINTF_LIKE(2);   // `pattern {`
void text_reopen(Text *out, const char *pattern, ...) PRINTF_LIKE(2); // `} pattern {`
void text_close(Text *out);                                           // `}`
void text_close_with(Text *out, const char *suffix);                  // `}suffix`
void text_blank(Text *out);
void text_locate(Text *out, Loc loc); // `#line`, unless the next line already counts as that one
const char *text_string(const Text *text);

const char *quote_c_string(const char *bytes, size_t length);
