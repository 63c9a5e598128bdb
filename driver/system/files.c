#include "driver/system/files.h"
#include "driver/system/console.h"
#include "driver/system/process.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  return !slash ? "." : slash == path ? "/" : string_slice(path, (size_t)(slash - path));
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_without_suffix(const char *path) {
  const char *dot = strrchr(path_name(path), '.');
  return dot ? string_slice(path, (size_t)(dot - path)) : path;
}

const char *path_within(const char *folder, const char *path) {
  return *path == '/' ? path : format("%s/%s", folder, path);
}

const char *path_real(const char *path) {
  char real[PATH_MAX];
  return realpath(path, real) ? format("%s", real) : NULL;
}

static bool is_program(const char *path) { return access(path, X_OK) == 0 && !file_is_folder(path); }

const char *path_of_program(const char *command) {
  if (strchr(command, '/'))
    return is_program(command) ? command : NULL;
  const char *folders = getenv("PATH");
  for (const char *at = folders ? folders : "/usr/bin:/bin";; at++) {
    size_t length = strcspn(at, ":");
    const char *path = path_within(length ? string_slice(at, length) : ".", command);
    if (is_program(path))
      return path;
    at += length;
    if (!*at)
      return NULL;
  }
}

static mode_t file_type(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool file_exists(const char *path) { return file_type(path) != 0; }
bool file_is_folder(const char *path) { return file_type(path) == S_IFDIR; }
bool file_is_device(const char *path) { return file_type(path) == S_IFCHR || file_type(path) == S_IFIFO; }
bool file_may_be_endless(const char *path) { return file_type(path) == S_IFCHR; }

bool file_is_same(const char *path, const char *other) {
  struct stat a, b;
  return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void file_protect(const char *input, const char *output) {
  if (file_is_same(input, output))
    console_fail(EXIT_BAD_INPUT, "'%s' would overwrite the input '%s'", output, input);
}

bool file_read_descriptor(int descriptor, Text *contents) {
  char block[1 << 16];
  for (;;) {
    ssize_t length = read(descriptor, block, sizeof block);
    if (length > 0)
      text_append(contents, block, (size_t)length);
    else if (length == 0 || errno != EINTR)
      return length == 0;
  }
}

bool file_read(const char *path, Text *contents) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  bool is_read = file_read_descriptor(descriptor, contents);
  close(descriptor);
  return is_read;
}

void file_make_folders(const char *path) {
  if (file_is_folder(path))
    return;
  if (strchr(path, '/'))
    file_make_folders(path_folder(path));
  if (mkdir(path, 0777) != 0 && !file_is_folder(path))
    console_fail(EXIT_BAD_INPUT, "cannot create the folder '%s': %s", path, strerror(errno));
}

static bool write_bytes(const char *path, int flags, const NewFile *file) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0)
    return false;
  size_t written = 0;
  while (written < file->size) {
    ssize_t length = write(descriptor, file->bytes + written, file->size - written);
    if (length < 0 && errno != EINTR)
      break;
    written += length > 0 ? (size_t)length : 0;
  }
  return close(descriptor) == 0 && written == file->size;
}

// Writing through a link replaces the file that it points to, not the link.
static const char *destination(const NewFile *file) {
  const char *real = path_real(file->path);
  return real ? real : file->path;
}

static const char *draft_of(const NewFile *file) { return format("%s.%d.draft", destination(file), (int)getpid()); }

static bool write_draft(const NewFile *file) {
  if (file_is_device(file->path) || file_is_folder(file->path))
    return write_bytes(file->path, 0, file);
  return write_bytes(draft_of(file), O_CREAT | O_EXCL, file);
}

static _Noreturn void abandon(NewFiles files, const NewFile *culprit) {
  const char *cause = strerror(errno);
  FOR_EACH_REF(file, files)
    unlink(draft_of(file));
  console_fail(EXIT_BAD_INPUT, "cannot write '%s': %s", culprit->path, cause);
}

void file_write_all(NewFiles files) {
  process_hold_signals(true);
  FOR_EACH_REF(file, files)
    if (!write_draft(file))
      abandon(files, file);
  FOR_EACH_REF(file, files)
    if (!file_is_device(file->path) && rename(draft_of(file), destination(file)) != 0)
      abandon(files, file);
  process_hold_signals(false);
}

void file_write(const char *path, const Text *contents) {
  NewFiles files = {0};
  PUSH(files, (NewFile){path, text_string(contents), contents->length});
  file_write_all(files);
}
