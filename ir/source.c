#include "ir/source.h"

#include <string.h>

enum { LONGEST_QUOTE = 60 };

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

const char *loc_text(Loc loc) {
  if (!loc.file || !loc.file->text || (size_t)loc.offset + (size_t)loc.length > loc.file->size)
    return "";
  char *text = arena_alloc((size_t)loc.length + 1);
  int length = 0;
  for (int i = 0; i < loc.length; i++) {
    char byte = loc.file->text[loc.offset + i];
    if (length >= LONGEST_QUOTE && !continues_character(byte))
      return format("%s...", text);
    if (!strchr(" \t\r\n", byte))
      text[length++] = byte;
    else if (length && text[length - 1] != ' ')
      text[length++] = ' ';
  }
  return text;
}
