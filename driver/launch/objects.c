#include "driver/launch/objects.h"
#include "driver/system/files.h"
#include "driver/system/words.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Symbols whose names stand in an object's bytes.
typedef struct Evidence {
  bool calls_gpu_runtime, has_cuda_code;
} Evidence;

static bool holds(const char *bytes, size_t size, const char *text) {
  return memmem(bytes, size, text, strlen(text)) != NULL;
}

static void search_file(const char *path, Evidence *evidence);

// A thin archive holds only its members' paths, each as a line that ends with a slash.
static void search_members(const char *archive, const char *bytes, size_t size, Evidence *evidence) {
  for (const char *line = bytes, *end; (end = memchr(line, '\n', size - (size_t)(line - bytes))); line = end + 1) {
    const char *member = string_slice(line, (size_t)(end - line));
    if (string_ends_with(member, ".o/"))
      search_file(path_within(path_folder(archive), path_folder(member)), evidence);
  }
}

static void search_file(const char *path, Evidence *evidence) {
  bool is_linked_in = string_ends_with(path, ".o") || string_ends_with(path, ".a");
  int descriptor = is_linked_in ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return;
  size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
  char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED)
    return;
  if (string_ends_with(path, ".a") && string_starts_with(bytes, "!<thin>")) {
    search_members(path, bytes, size, evidence);
  } else if (holds(bytes, size, "prange_gpu_")) {
    evidence->calls_gpu_runtime = true;
    evidence->has_cuda_code |= holds(bytes, size, "__cudaRegisterFatBinary");
  }
  munmap(bytes, size);
}

static Strings linked_files(const Command *command) {
  Strings files = {0};
  FOR_EACH_REF(argument, command->arguments) {
    if (string_equal(argument->option, "-Wl,")) {
      words_append(&files, words_split_at_commas(argument->value));
    } else if (string_equal(argument->option, "-l")) {
      const char *name = *argument->value == ':' ? argument->value + 1 : format("lib%s.a", argument->value);
      FOR_EACH_REF(folder, command->arguments)
        if (string_equal(folder->option, "-L"))
          PUSH(files, path_within(folder->value, name));
    } else if (argument->role & (ROLE_INPUT | ROLE_LINK)) {
      PUSH(files, argument->value);
    }
  }
  return files;
}

Backend backend_of_inputs(const Command *command) {
  Evidence evidence = {0};
  Strings files = linked_files(command);
  FOR_EACH(file, files)
    search_file(file, &evidence);
  return evidence.has_cuda_code ? BACKEND_CUDA : evidence.calls_gpu_runtime ? BACKEND_CUDASIM : BACKEND_OPENMP;
}
