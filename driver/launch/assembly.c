#include "driver/launch/assembly.h"
#include "driver/system/words.h"
#include <ctype.h>
#include <string.h>

static bool is_symbol_character(char c) { return isalnum((unsigned char)c) || c == '_' || c == '.' || !isascii(c); }

static size_t symbol_length(const char *at) {
  size_t length = 0;
  while (is_symbol_character(at[length]))
    length++;
  return length;
}

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }
static const char *next_line(const char *at) { return at + strcspn(at, "\n") + (strchr(at, '\n') != NULL); }

// Those that the file defines and does not export. Labels that begin with .L are local by their name.
static Strings named_locals(const char *assembly) {
  Strings defined = {0}, exported = {0}, locals = {0};
  for (const char *line = assembly; *line; line = next_line(line)) {
    const char *first = skip_blanks(line), *after = first + symbol_length(first), *second = skip_blanks(after);
    const char *word = string_slice(first, symbol_length(first));
    if (*after == ':' && !string_starts_with(word, ".L") && !isdigit((unsigned char)*word))
      PUSH(defined, word);
    else if (string_equal(word, ".local") || string_equal(word, ".set"))
      PUSH(defined, string_slice(second, symbol_length(second)));
    else if (string_equal(word, ".globl") || string_equal(word, ".global") || string_equal(word, ".weak"))
      PUSH(exported, string_slice(second, symbol_length(second)));
  }
  FOR_EACH(symbol, defined)
    if (!strings_contain(exported, symbol))
      PUSH(locals, symbol);
  return locals;
}

static size_t token_length(const char *at) {
  if (*at == '%' || *at == '@') // a register or a keyword, whatever it is called
    return 1 + symbol_length(at + 1);
  if (*at != '"')
    return is_symbol_character(*at) ? symbol_length(at) : 1;
  size_t length = 1;
  while (at[length] && at[length] != '"' && at[length] != '\n')
    length += at[length] == '\\' && at[length + 1] ? 2 : 1;
  return length + (at[length] == '"');
}

void assembly_append(Text *out, const char *assembly, const char *suffix) {
  if (strstr(text_string(out), ".intel_syntax"))
    text_line(out, "\t.att_syntax");
  Strings locals = named_locals(assembly);
  const char *first_on_line = skip_blanks(assembly);
  for (const char *at = assembly; *at;) {
    size_t length = token_length(at);
    text_append(out, at, length);
    bool is_mnemonic = at == first_on_line && at[length] != ':';
    if (is_symbol_character(*at) && !is_mnemonic &&
        (string_starts_with(at, ".L") || strings_contain(locals, string_slice(at, length))))
      text_add(out, "%s", suffix);
    if (*at == '\n')
      first_on_line = skip_blanks(at + 1);
    at += length;
  }
}
