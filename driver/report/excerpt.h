// driver/report/excerpt.h: the user's text, made safe to show. Source files may hold any bytes at all.
#pragma once
#include "ir/text.h"

// The length of the valid UTF-8 character at `at`, or 0. The text ends with a null byte.
int utf8_length(const char *at);

// Valid UTF-8 on one line: tabs are expanded, and control characters and stray bytes become U+FFFD.
const char *excerpt_clean(const char *bytes, size_t length);

// The cleaned lines of a file; line n is item n - 1.
Strings excerpt_lines(const SourceFile *file);

// The line that `loc` lies on, shortened if long, and the characters of it that `loc` covers.
typedef struct Excerpt {
  const char *line;
  int column, width; // from 0
} Excerpt;
Excerpt excerpt_at(Loc loc);
