// driver/compile.h: one source file through the whole compiler, with the messages, diagnostics and reports asked for.
#pragma once
#include "codegen/codegen.h"
#include "driver/options.h"
#include "driver/system/files.h"
#include <stdio.h>

typedef struct Source {
  const char *path;
  const char *compiler; // the user's, and the flags with which it reads the file
  Strings flags;
  FILE *diagnostics;        // the stream that they go to
  int status_if_too_costly; // with which the process ends; see limits.h
} Source;

typedef enum Outcome {
  OUTCOME_TRANSLATED,
  OUTCOME_REJECTED,   // a loop or a pragma has an error
  OUTCOME_UNREADABLE, // not C that the frontend can read
} Outcome;

typedef struct Translation {
  Outcome outcome;
  bool changes_file; // it has a pragma or a parallel loop
  bool has_plans;    // without any, the user's file is all that need be compiled
  Output output;
} Translation;

Translation compile_source(const Options *options, const Source *source);
// The user's file at `path`, and beside it the OpenMP file and any CUDA file.
NewFiles compile_output_files(const Output *output, const char *path);
// Writes the reports of a file that has nothing for prange to do.
void compile_report_no_loops(const Options *options, const char *path);

// Keeps standard input in a file, and returns a path by which it can be read any number of times.
const char *compile_keep_standard_input(void);
