// driver/launch/toolchain.h: the commands that preprocess a source, compile what prange made of it, and link it.
#pragma once
#include "driver/launch/command.h"
#include "driver/options.h"

// One C source of the user's command.
typedef struct Job {
  const Options *options;
  const Command *command;
  const Argument *input;
  const char *path;    // by which the source can be read
  const char *folder;  // temporary, for its generated files
  const char *product; // the object or assembly file that it must give
} Job;

Strings toolchain_reading_flags(const Job *job);

// Preprocesses to standard output, and writes the dependency file that the user asked for.
Strings toolchain_preprocess(const Job *job);
const char *toolchain_dependency_file(const Job *job); // NULL if there is none
Strings toolchain_check_syntax(const Job *job);

// Each compiles `file` to `output`, which is an object, or assembly under -S.
Strings toolchain_compile_user_file(const Job *job, const char *file, const char *output);
Strings toolchain_compile_openmp(const Job *job, const char *file, const char *output);
Strings toolchain_compile_kernels(const Job *job, const char *file, const char *output);
Strings toolchain_join_objects(const Job *job, Strings objects);

// What a link needs added. None of it leaves a trace in a program that has no parallel loop.
Strings toolchain_link_additions(const Options *options, const Command *command);
bool toolchain_lacks_openmp(const Command *command);
