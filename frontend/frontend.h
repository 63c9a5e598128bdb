// frontend/frontend.h: reads a C file as the user's compiler does, and lowers it to the IR.
// What the IR cannot express becomes STMT_OPAQUE; nothing is guessed.
#pragma once
#include "ir/unit.h"

typedef struct FrontendInput {
  const char *path;
  const char *compiler;     // the user's, as a command
  Strings compiler_flags;   // as the user gave them, without sources and outputs
  Strings with_files;       // whose functions are visible too
  const char *clang_folder; // whose include/ has Clang's own headers; NULL for that of the Clang built against
  Settings settings;
  bool use_colour;
} FrontendInput;

// Returns NULL, after printing Clang's messages, if the file is not valid C. Faulty pragmas become remarks.
// Deeply nested input is refused before it overflows a stack of 256 MiB.
Unit *frontend_parse(const FrontendInput *input);
