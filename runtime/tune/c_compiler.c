// runtime/tune/c_compiler.c: see c_compiler.h. Source and code pass through files in memory, which no one else can
// change between the check of an entry and its loading.
#include "runtime/tune/c_compiler.h"
#include "runtime/tune/process.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// ---- Finding it

// All that the compiler inherits. It is copied early, since the program may change its environment at any time.
static const char *const inherited[] = {"PATH", "TMPDIR", "HOME", "LD_LIBRARY_PATH"};
static char *environment[COUNT_OF(inherited) + 1];
static Line program, description;

__attribute__((weak)) void __sanitizer_set_report_path(const char *path);

// Code made here would escape a sanitizer, and a static program cannot share its C library with it.
static bool can_load_code(void) { return !__sanitizer_set_report_path && getauxval(AT_BASE) != 0; }

static bool find_program(void) {
  static const char *const usual[] = {"cc", "gcc", "clang"};
  const char *chosen = getenv("PRANGE_TUNE_CC");
  if (chosen && *chosen)
    return prange_find_program(&program, chosen);
  for (size_t i = 0; i < COUNT_OF(usual); i++)
    if (prange_find_program(&program, usual[i]))
      return true;
  return false;
}

static void find(void) {
  if (!can_load_code() || !find_program() || !prange_describe_file(&description, program.text))
    return;
  char **next = environment;
  for (size_t i = 0; i < COUNT_OF(inherited); i++)
    if (getenv(inherited[i]) && asprintf(next, "%s=%s", inherited[i], getenv(inherited[i])) >= 0)
      next++;
  *next = NULL;
}

const char *prange_c_identity(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find);
  return description.length ? description.text : NULL;
}

// ---- Compiling

static bool run(const char *const *flags, const int files[PROCESS_FILES]) {
  static const char *const fixed[] = {"-w",          "-pipe", "-fPIC", "-fvisibility=hidden", "-shared",
                                      "-Wl,-z,defs", "-",     "-o",    "/proc/self/fd/3",     "-lm"};
  const char *words[1 + MOST_FLAGS + COUNT_OF(fixed) + 1] = {program.text}, **next = words + 1;
  while (*flags)
    *next++ = *flags++;
  memcpy((void *)next, (const void *)fixed, sizeof fixed);
  return prange_process_run((char *const *)words, environment, files);
}

Bytes prange_c_compile(const char *source, const char *const *flags, Line *error) {
  int input = prange_memory_file(source, strlen(source));
  int messages = prange_memory_file("", 0), output = prange_memory_file("", 0);
  bool has_succeeded = run(flags, (int[PROCESS_FILES]){input, messages, messages, output});
  Bytes code = has_succeeded ? prange_read_all(output) : (Bytes){0}, said = prange_read_all(messages);
  prange_line_add(error, "%s", said.size ? said.data : "the compiler did not finish");
  free(said.data);
  close(input);
  close(messages);
  close(output);
  return code;
}

// ---- Loading

// The loader would take an earlier library of the same name for this one, and descriptors are reused. So the path
// spells the code's digest, in steps that lead nowhere.
static void *open_library(int descriptor, Digest digest) {
  Line path = {0};
  prange_line_add(&path, "/proc/%d/fd/", getpid());
  for (; digest; digest >>= 1)
    prange_line_add(&path, "%s", digest & 1 ? "./" : "/");
  prange_line_add(&path, "%d", descriptor);
  return dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
}

static void *link_library(void *library, const Import *imports) {
  for (; imports->slot; imports++) {
    void **slot = (void **)dlsym(library, imports->slot);
    if (slot)
      *slot = imports->address;
  }
  return dlsym(library, "prange_offer");
}

// Libraries stay for good, since any thread may be running their code.
void *prange_c_load(Bytes code, const Import *imports, Line *error) {
  int descriptor = prange_memory_file(code.data, code.size);
  Digest digest = prange_digest((Digest)(size_t)&program, code.data, code.size); // a process may have several tuners
  void *library = descriptor >= 0 ? open_library(descriptor, digest) : NULL;
  void *offer = library ? link_library(library, imports) : NULL;
  const char *reason = dlerror();
  prange_line_add(error, "%s", reason ? reason : "the code cannot be loaded");
  close(descriptor);
  return offer;
}
