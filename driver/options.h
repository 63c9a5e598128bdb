// driver/options.h: what the command line and the environment ask for. A wrong call ends the program with status 2.
#pragma once
#include "ir/unit.h"

typedef struct Options {
  Settings settings;
  int diagnostics; // the level; 0 for none
  bool werror, dump_ir;
  bool show_help, show_version, show_devices, show_cflags, show_libs;
  Strings reports, with_files, gpu_architectures;

  // To translate:
  const char *input, *output, *build_folder;
  Strings compiler_flags;

  // As a build step:
  Strings command; // the compiler and its arguments
} Options;

// `words` begins with the name that prange was called by.
Options options_parse(Strings words);
const char *options_help(void);

Strings default_compiler(void); // PRANGE_CC, else cc
const char *backend_name(Backend backend);
const char *float_mode_name(FloatMode mode);
