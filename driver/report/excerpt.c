#include "driver/report/excerpt.h"
#include <string.h>

enum { TAB_STOP = 8, CONTEXT_BYTES = 120 };

static bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

int utf8_length(const char *at) {
  const unsigned char *bytes = (const unsigned char *)at;
  if (bytes[0] < 0x80)
    return 1;
  int length = bytes[0] < 0xc0 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : bytes[0] < 0xf8 ? 4 : 0;
  unsigned code = bytes[0] & 0x7fU >> length;
  for (int i = 1; i < length; i++) {
    if (!is_continuation(at[i]))
      return 0;
    code = code << 6 | (bytes[i] & 0x3f);
  }
  static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

const char *excerpt_clean(const char *bytes, size_t length) {
  const char *text = string_slice(bytes, length);
  Text out = {0};
  int column = 0;
  for (const char *at = text; at < text + length;) {
    int size = utf8_length(at), width = *at == '\t' ? TAB_STOP - column % TAB_STOP : 1;
    if (*at == '\t' || *at == '\f')
      text_add(&out, "%*s", width, "");
    else if (size == 0 || (unsigned char)*at < ' ' || *at == '\x7f')
      text_add(&out, "\ufffd");
    else
      text_append(&out, at, (size_t)size);
    column += width;
    at += size ? size : 1;
  }
  return text_string(&out);
}

static int count_characters(const char *clean) {
  int width = 0;
  for (; *clean; clean++)
    width += !is_continuation(*clean);
  return width;
}

static bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

static size_t start_of_text(const SourceFile *file) {
  return file->size >= 3 && memcmp(file->text, "\ufeff", 3) == 0 ? 3 : 0;
}

static size_t end_of_line(const SourceFile *file, size_t offset) {
  while (offset < file->size && !is_line_end(file->text[offset]))
    offset++;
  return offset;
}

Strings excerpt_lines(const SourceFile *file) {
  static Map known;
  Strings *lines = map_get(&known, file);
  if (lines)
    return *lines;
  lines = NEW(Strings);
  for (size_t begin = start_of_text(file); begin < file->size;) {
    size_t end = end_of_line(file, begin);
    PUSH(*lines, excerpt_clean(file->text + begin, end - begin));
    begin = end + (end + 1 < file->size && memcmp(file->text + end, "\r\n", 2) == 0 ? 2 : 1);
  }
  map_put(&known, file, lines);
  return *lines;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

Excerpt excerpt_at(Loc loc) {
  const SourceFile *file = loc.file;
  size_t at = smaller((size_t)loc.offset, file->size), begin = at;
  while (begin > start_of_text(file) && !is_line_end(file->text[begin - 1]) && at - begin < CONTEXT_BYTES)
    begin--;
  size_t line_end = end_of_line(file, at), end = smaller(line_end, at + CONTEXT_BYTES);
  const char *before = at - begin == CONTEXT_BYTES ? "..." : "", *after = end < line_end ? "..." : "";
  const char *text = file->text + begin;
  int column = count_characters(excerpt_clean(text, at - begin));
  int last = count_characters(excerpt_clean(text, smaller(end, at + (size_t)loc.length) - begin));
  return (Excerpt){.line = format("%s%s%s", before, excerpt_clean(text, end - begin), after),
                   .column = (int)strlen(before) + column,
                   .width = last > column ? last - column : 1};
}
