#include "driver/database.h"
#include "driver/launch/command.h"
#include "driver/options.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/words.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

// The format uses only this much of JSON: an array of objects, whose values are strings or arrays of strings.
typedef struct Reader {
  const char *path, *text, *at;
} Reader;

typedef struct Entry {
  const char *folder, *file;
  Strings command;
} Entry;

static _Noreturn void malformed(const Reader *reader) {
  console_fail(EXIT_BAD_INPUT, "'%s' is not a compilation database: unexpected text at byte %td", reader->path,
               reader->at - reader->text);
}

static bool accept(Reader *reader, char mark) {
  reader->at += strspn(reader->at, " \t\r\n");
  if (*reader->at != mark)
    return false;
  reader->at++;
  return true;
}

static void expect(Reader *reader, char mark) {
  if (!accept(reader, mark))
    malformed(reader);
}

static bool has_next(Reader *reader, char closer) {
  accept(reader, ',');
  return !accept(reader, closer);
}

static unsigned read_code_unit(Reader *reader) {
  if (!string_starts_with(reader->at, "\\u") || strspn(reader->at + 2, "0123456789abcdefABCDEF") < 4)
    malformed(reader);
  reader->at += 6;
  return (unsigned)strtoul(string_slice(reader->at - 4, 4), NULL, 16);
}

static void read_code_point(Reader *reader, Text *out) {
  unsigned code = read_code_unit(reader);
  if ((code & 0xfc00) == 0xd800)
    code = 0x10000 + ((code & 0x3ff) << 10) + (read_code_unit(reader) & 0x3ff);
  static const unsigned leads[] = {0x00, 0xc0, 0xe0, 0xf0};
  int followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text_add(out, "%c", (int)(leads[followers] | code >> 6 * followers));
  while (followers-- > 0)
    text_add(out, "%c", (int)(0x80 | (code >> 6 * followers & 0x3f)));
}

static const char *read_string(Reader *reader) {
  static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  Text out = {0};
  expect(reader, '"');
  for (;;) {
    size_t plain = strcspn(reader->at, "\"\\");
    text_append(&out, reader->at, plain);
    reader->at += plain;
    if (accept(reader, '"'))
      return text_string(&out);
    const char *escape = *reader->at && reader->at[1] ? strchr(escapes, reader->at[1]) : NULL;
    if (escape) {
      text_append(&out, meanings + (escape - escapes), 1);
      reader->at += 2;
    } else {
      read_code_point(reader, &out);
    }
  }
}

static void read_member(Reader *reader, Entry *entry) {
  const char *key = read_string(reader);
  expect(reader, ':');
  if (accept(reader, '[')) {
    Strings values = {0};
    while (has_next(reader, ']'))
      PUSH(values, read_string(reader));
    if (string_equal(key, "arguments"))
      entry->command = values;
    return;
  }
  const char *value = read_string(reader);
  if (string_equal(key, "directory"))
    entry->folder = value;
  else if (string_equal(key, "file"))
    entry->file = value;
  else if (string_equal(key, "command"))
    entry->command = words_split(value);
}

static Entry read_entry(Reader *reader) {
  Entry entry = {0};
  expect(reader, '{');
  while (has_next(reader, '}'))
    read_member(reader, &entry);
  if (!entry.folder || !entry.file || !entry.command.count)
    malformed(reader);
  return entry;
}

static Strings relocate(Entry entry) {
  FOR_EACH_REF(word, entry.command)
    if (**word == '@')
      *word = format("@%s", path_within(entry.folder, *word + 1));
  Command command = command_parse(entry.command);
  Strings path_options = WORDS("-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-isysroot");
  Strings words = path_of_program(command.compiler) ? WORDS(command.compiler) : default_compiler();
  FOR_EACH_REF(argument, command.arguments) {
    bool names_path = strings_contain(path_options, argument->option);
    if (names_path && file_exists(path_within(entry.folder, argument->value)))
      ADD_WORDS(&words, argument->option, path_within(entry.folder, argument->value));
    else if (argument->role & (ROLE_READING | ROLE_CODE))
      words_append(&words, argument->words);
  }
  return words;
}

Strings database_command(const char *build_folder, const char *path) {
  const char *database =
      file_is_folder(build_folder) ? path_within(build_folder, "compile_commands.json") : build_folder;
  Text contents = {0};
  if (!file_read(database, &contents))
    console_fail(EXIT_BAD_INPUT, "cannot read '%s': %s", database, strerror(errno));
  Reader reader = {.path = database, .text = text_string(&contents)};
  reader.at = reader.text;
  expect(&reader, '[');
  while (has_next(&reader, ']')) {
    Entry entry = read_entry(&reader);
    entry.folder = path_within(path_folder(database), entry.folder);
    if (file_is_same(path_within(entry.folder, entry.file), path))
      return relocate(entry);
  }
  console_fail(EXIT_BAD_INPUT, "'%s' has no command for '%s'", database, path);
}
