#include "driver/launch/job.h"
#include "driver/compile.h"
#include "driver/launch/assembly.h"
#include "driver/system/console.h"
#include "driver/system/process.h"
#include "driver/system/words.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { JOB_UNREADABLE = JOB_LEFT_AS_WRITTEN - 1 };

static Text contents_of(const char *path) {
  Text contents = {0};
  if (!file_read(path, &contents))
    console_fail(EXIT_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
  return contents;
}

// Preprocessors print every pragma at the start of a line, also those that came from _Pragma.
static bool has_pragma(const Text *preprocessed) {
  const char *text = text_string(preprocessed), *end = text + preprocessed->length;
  for (const char *at = text; (at = memmem(at, (size_t)(end - at), "#pragma", strlen("#pragma"))); at++) {
    const char *name = at + strlen("#pragma");
    name += strspn(name, " \t");
    if ((at == text || strchr("\n \t", at[-1])) && string_starts_with(name, "prange"))
      return true;
  }
  return false;
}

// The copy lies as deep in the job's folder as the source does in the file system, so that `#include "../x.h"` finds
// nothing relative to it.
static const char *translated_path(const Job *job) {
  const char *folder = format("%s%s", job->folder, path_real(path_folder(job->path)));
  return format("%s/%s.c", folder, path_without_suffix(path_name(job->path)));
}

static int translate(const Job *job, FILE *diagnostics) {
  Source source = {job->path, job->command->compiler, toolchain_reading_flags(job), diagnostics, JOB_UNREADABLE};
  Translation translation = compile_source(job->options, &source);
  if (translation.outcome != OUTCOME_TRANSLATED)
    return translation.outcome == OUTCOME_REJECTED ? EXIT_BAD_INPUT : JOB_UNREADABLE;
  if (!translation.changes_file || job->command->stage < STAGE_ASSEMBLY)
    return JOB_LEFT_AS_WRITTEN;
  file_make_folders(path_folder(translated_path(job)));
  NewFiles files = compile_output_files(&translation.output, translated_path(job));
  files.count = translation.has_plans ? files.count : 1;
  file_write_all(files);
  return 0;
}

// In a process of its own, whose messages are held back until we know whether the user's compiler has better ones.
static int translate_apart(const Job *job, Text *messages) {
  const Command *command = job->command;
  bool compiler_prints = command->output ? string_equal(command->output, "-") : command->stage == STAGE_PREPROCESS;
  int log = memfd_create("messages", MFD_CLOEXEC); // not a file, since they may say that the disk is full
  console_has_colour(stderr);
  pid_t child = process_fork();
  if (child == 0) {
    dup2(log, STDERR_FILENO);
    exit(translate(job, compiler_prints ? stderr : stdout));
  }
  int status = process_wait(child);
  lseek(log, 0, SEEK_SET);
  file_read_descriptor(log, messages);
  close(log);
  return status;
}

// Either the file is broken, and the user's compiler will say how, or it uses an extension that Clang lacks.
static int leave_unreadable(const Job *job, bool is_marked, const Text *messages) {
  if (!is_marked || !process_capture(toolchain_check_syntax(job)))
    return JOB_LEFT_AS_WRITTEN;
  console_write(stderr, messages);
  if (job->options->werror)
    return EXIT_BAD_INPUT;
  console_warn("'%s' has code that prange cannot read (see above), so its loops stay serial", job->path);
  return JOB_LEFT_AS_WRITTEN;
}

static int translate_or_explain(const Job *job, bool is_marked) {
  Text messages = {0};
  int status = translate_apart(job, &messages);
  if (status == JOB_UNREADABLE)
    return leave_unreadable(job, is_marked, &messages);
  console_write(stderr, &messages);
  if (status <= EXIT_BAD_CALL || status == JOB_LEFT_AS_WRITTEN)
    return status;
  if (is_marked || job->options->werror)
    console_fail(EXIT_INTERNAL, "internal fault (status %d) while translating '%s'", status, job->path);
  console_warn("internal fault (status %d) while translating '%s', so its loops stay serial", status, job->path);
  return JOB_LEFT_AS_WRITTEN;
}

// The product also holds code from the --with files, of which the compiler knows nothing.
static void add_dependencies(const Job *job) {
  const char *path = toolchain_dependency_file(job);
  Text rules = {0};
  if (!path || !job->options->with_files.count || file_is_device(path) || !file_read(path, &rules))
    return;
  const char *text = text_string(&rules), *colon = strstr(text, ": ");
  if (!colon)
    return;
  text_add(&rules, "%s: %s\n", string_slice(text, (size_t)(colon - text)), words_quote(job->options->with_files));
  file_write(path, &rules);
}

static int run_at_once(const Strings *commands, int count) {
  pid_t *children = NEW_ARRAY(pid_t, count);
  for (int i = 0; i < count; i++)
    children[i] = process_start(commands[i]);
  int first_failure = 0;
  for (int i = 0; i < count; i++) {
    int status = process_wait(children[i]);
    first_failure = first_failure ? first_failure : status;
  }
  return first_failure;
}

static int join_assembly(const Job *job, Strings parts) {
  Text joined = contents_of(parts.items[0]);
  for (int i = 1; i < parts.count; i++) {
    Text part = contents_of(parts.items[i]);
    assembly_append(&joined, text_string(&part), format(".prange%d", i));
  }
  if (string_equal(job->product, "-"))
    console_write(stdout, &joined);
  else
    file_write(job->product, &joined);
  return 0;
}

static int build_product(const Job *job) {
  const char *user_file = translated_path(job), *stem = path_without_suffix(user_file);
  const char *openmp_file = format("%s.omp.c", stem), *kernel_file = format("%s.cu", stem);
  if (!file_exists(openmp_file))
    return process_run(toolchain_compile_user_file(job, user_file, job->product));
  Strings parts = WORDS(format("%s.user.o", stem), format("%s.omp.o", stem));
  // Coverage notes and their like are named after the compiler's output, which must therefore be the user's.
  bool is_compiled_in_place = command_words(job->command, ROLE_SIDE_FILE).count &&
                              job->command->stage == STAGE_OBJECT && !file_is_device(job->product);
  Strings commands[3] = {
      toolchain_compile_user_file(job, user_file, is_compiled_in_place ? job->product : parts.items[0]),
      toolchain_compile_openmp(job, openmp_file, parts.items[1])};
  if (file_exists(kernel_file)) {
    PUSH(parts, format("%s.cu.o", stem));
    commands[2] = toolchain_compile_kernels(job, kernel_file, LAST(parts));
  }
  int status = run_at_once(commands, parts.count);
  if (is_compiled_in_place && file_exists(job->product)) {
    Text object = contents_of(job->product);
    unlink(job->product);
    file_write(parts.items[0], &object);
  }
  if (status != 0)
    return status;
  return job->command->stage == STAGE_ASSEMBLY ? join_assembly(job, parts)
                                               : process_run(toolchain_join_objects(job, parts));
}

int job_run(const Job *job) {
  const Text *preprocessed = process_capture(toolchain_preprocess(job));
  if (!preprocessed)
    return JOB_LEFT_AS_WRITTEN;
  bool is_marked = has_pragma(preprocessed);
  if (!is_marked && !job->options->settings.is_auto) {
    compile_report_no_loops(job->options, job->path);
    return JOB_LEFT_AS_WRITTEN;
  }
  if (job->command->output)
    file_protect(job->path, job->command->output);
  int status = translate_or_explain(job, is_marked);
  if (status != 0)
    return status;
  add_dependencies(job);
  return build_product(job);
}
