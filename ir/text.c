#include "ir/text.h"

#include <string.h>

// The arguments that follow `pattern`, formatted.
#define FORMATTED(pattern)                                                                                             \
  __extension__({                                                                                                      \
    va_list arguments;                                                                                                 \
    va_start(arguments, pattern);                                                                                      \
    const char *formatted = format_list(pattern, arguments);                                                           \
    va_end(arguments);                                                                                                 \
    formatted;                                                                                                         \
  })

void text_append(Text *out, const char *bytes, size_t length) {
  if (out->length + length >= out->capacity) {
    out->capacity = 2 * (out->length + length) + 64;
    char *larger = arena_alloc(out->capacity);
    out->bytes = out->length ? memcpy(larger, out->bytes, out->length) : larger;
  }
  int line_ends = 0;
  for (size_t i = 0; i < length; i++)
    line_ends += bytes[i] == '\n';
  out->line += line_ends;
  if (length)
    memcpy(out->bytes + out->length, bytes, length);
  out->length += length;
  out->bytes[out->length] = '\0';
}

static void add_string(Text *out, const char *string) { text_append(out, string, strlen(string)); }

static void add_line(Text *out, const char *prefix, const char *line, const char *suffix) {
  for (int i = 0; i < out->depth && line[0] != '#'; i++)
    add_string(out, "  ");
  add_string(out, prefix);
  add_string(out, line);
  add_string(out, suffix);
  add_string(out, "\n");
}

void text_add(Text *out, const char *pattern, ...) { add_string(out, FORMATTED(pattern)); }

void text_line(Text *out, const char *pattern, ...) { add_line(out, "", FORMATTED(pattern), ""); }

void text_open(Text *out, const char *pattern, ...) {
  const char *head = FORMATTED(pattern);
  add_line(out, "", head, head[0] ? " {" : "{");
  out->depth++;
}

void text_reopen(Text *out, const char *pattern, ...) {
  out->depth--;
  add_line(out, "} ", FORMATTED(pattern), " {");
  out->depth++;
}

void text_close_with(Text *out, const char *suffix) {
  out->depth--;
  add_line(out, "", "}", suffix);
}

void text_close(Text *out) { text_close_with(out, ""); }

void text_blank(Text *out) { add_string(out, "\n"); }

void text_locate(Text *out, Loc loc) {
  if (!loc.file || loc.line <= 0 || (out->line_file == loc.file && out->line == loc.line))
    return;
  if (out->line_file == loc.file)
    text_line(out, "#line %d", loc.line);
  else
    text_line(out, "#line %d %s", loc.line, quote_c_string(loc.file->name, strlen(loc.file->name)));
  out->line_file = loc.file;
  out->line = loc.line;
}

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

const char *quote_c_string(const char *bytes, size_t length) {
  Text quoted = {0};
  add_string(&quoted, "\"");
  for (size_t i = 0; i < length; i++) {
    unsigned char byte = (unsigned char)bytes[i];
    bool could_be_trigraph = byte == '?' && i > 0 && bytes[i - 1] == '?';
    if (byte == '"' || byte == '\\' || could_be_trigraph)
      text_add(&quoted, "\\%c", byte);
    else if (byte == '\n')
      add_string(&quoted, "\\n");
    else if (byte < ' ' || byte > '~')
      text_add(&quoted, "\\%03o", byte);
    else
      text_append(&quoted, bytes + i, 1);
  }
  add_string(&quoted, "\"");
  return text_string(&quoted);
}
