// driver/system/files.h: paths, and whole files. A write that fails ends the program with its cause.
#pragma once
#include "ir/text.h"

const char *path_folder(const char *path); // "." if it names none
const char *path_name(const char *path);
const char *path_without_suffix(const char *path);
const char *path_within(const char *folder, const char *path); // an absolute path stays as it is
const char *path_real(const char *path);                       // absolute, with no links; NULL if it does not exist
const char *path_of_program(const char *command);              // as the shell would find it, or NULL

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_device(const char *path);      // or a pipe: it can be written to, but not replaced
bool file_may_be_endless(const char *path); // as /dev/zero is
bool file_is_same(const char *path, const char *other);

void file_protect(const char *input, const char *output); // ends the program if they are one file

bool file_read(const char *path, Text *contents); // if false, errno says why
bool file_read_descriptor(int descriptor, Text *contents);
void file_make_folders(const char *path);

typedef struct NewFile {
  const char *path;
  const char *bytes;
  size_t size;
} NewFile;
typedef LIST(NewFile) NewFiles;

// No file is replaced until all have been written in full.
void file_write_all(NewFiles files);
void file_write(const char *path, const Text *contents);
