// driver/launch/command.h: a gcc or clang command line, sorted by what each argument is for.
// An option that is not known is taken to affect the generated code, so it reaches every compilation.
#pragma once
#include "ir/arena.h"

typedef enum Role {
  ROLE_INPUT = 1 << 0,
  ROLE_OUTPUT = 1 << 1,     // -o
  ROLE_STAGE = 1 << 2,      // -c, -S, -E and their like
  ROLE_LANGUAGE = 1 << 3,   // -x
  ROLE_DEPENDENCY = 1 << 4, // -MD and its companions
  ROLE_READING = 1 << 5,    // concerns the user's text only: macros, include paths, the dialect, warnings
  ROLE_SIDE_FILE = 1 << 6,  // writes or reads a file that is named after the output
  ROLE_CODE = 1 << 7,
  ROLE_LINK = 1 << 8,
} Role;

// Where the compiler stops. The earliest that the command names counts.
typedef enum Stage { STAGE_QUERY, STAGE_PREPROCESS, STAGE_CHECK, STAGE_ASSEMBLY, STAGE_OBJECT, STAGE_LINK } Stage;

typedef struct Argument {
  Role role;
  Strings words;        // as they were given, but for long spellings
  const char *option;   // without its value; empty for an input
  const char *value;    // or the input's path; empty if there is none
  const char *language; // of an input: what -x said, or "none"
  bool is_c_source;
  bool is_header; // it is precompiled, and not linked
} Argument;

typedef struct Command {
  Strings wrappers; // ccache and its like, before the compiler
  const char *compiler;
  Strings given;            // the words after the compiler
  LIST(Argument) arguments; // the same, with response files expanded
  bool has_response_file;
  Stage stage;
  const char *output; // NULL without -o
} Command;

Command command_parse(Strings words);

Strings command_words(const Command *command, unsigned roles);
const Argument *command_last(const Command *command, const char *option); // NULL if absent
