#include "driver/launch/toolchain.h"
#include "driver/devices.h"
#include "driver/installation.h"
#include "driver/launch/objects.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/process.h"
#include "driver/system/words.h"
#include <string.h>

// The first line of the compiler's answer, or "".
static const char *ask_compiler(const Command *command, const char *question) {
  Strings words = WORDS(command->compiler, question);
  words_append(&words, command_words(command, ROLE_CODE));
  const Text *answer = process_capture(words);
  return answer ? string_slice(text_string(answer), strcspn(text_string(answer), "\n")) : "";
}

static bool is_clang(const Command *command) {
  static const char *version; // a process runs one compiler
  if (strstr(path_name(command->compiler), "clang"))
    return true;
  version = version ? version : ask_compiler(command, "--version");
  return strstr(version, "clang");
}

static const char *value_or(const Command *command, const char *option, const char *otherwise) {
  const Argument *argument = command_last(command, option);
  return argument ? argument->value : otherwise;
}

static bool has_any(const Command *command, Strings options) {
  FOR_EACH(option, options)
    if (command_last(command, option))
      return true;
  return false;
}

// ---- Reading the user's file

static bool is_standard_input(const Job *job) { return string_equal(job->input->value, "-"); }
static const char *source_folder(const Job *job) { return is_standard_input(job) ? "." : path_folder(job->path); }

Strings toolchain_reading_flags(const Job *job) {
  Strings flags = is_standard_input(job) ? WORDS("-iquote", ".") : (Strings){0};
  words_append(&flags, command_words(job->command, ROLE_READING | ROLE_CODE));
  return flags;
}

static Strings read_source(const Job *job, const char *stage) {
  Strings words = WORDS(job->command->compiler, stage);
  words_append(&words, toolchain_reading_flags(job));
  words_append(&words, installation_include_flags());
  ADD_WORDS(&words, "-w", "-x", "c", job->path);
  return words;
}

Strings toolchain_check_syntax(const Job *job) { return read_source(job, "-fsyntax-only"); }

static const char *dependency_target(const Job *job) {
  const char *output = job->command->output;
  return output ? output : format("%s.o", path_without_suffix(path_name(job->input->value)));
}

static bool asks_for_dependencies(const Command *command) { return has_any(command, WORDS("-MD", "-MMD")); }

const char *toolchain_dependency_file(const Job *job) {
  const Command *command = job->command;
  if (!asks_for_dependencies(command))
    return value_or(command, "-Wp,-MD,", value_or(command, "-Wp,-MMD,", NULL));
  return value_or(command, "-MF", format("%s.d", path_without_suffix(dependency_target(job))));
}

Strings toolchain_preprocess(const Job *job) {
  const Command *command = job->command;
  Strings words = read_source(job, "-E");
  words_append(&words, command_words(command, ROLE_DEPENDENCY));
  if (asks_for_dependencies(command)) { // the defaults depend on -o, which this command lacks
    if (!command_last(command, "-MF"))
      ADD_WORDS(&words, "-MF", toolchain_dependency_file(job));
    if (!command_last(command, "-MT") && !command_last(command, "-MQ"))
      ADD_WORDS(&words, "-MQ", dependency_target(job));
  }
  return words;
}

// ---- Compiling generated files

// The parts are joined as machine code, so none may be left for link-time optimisation. No object names a temporary.
static Strings finish_compile(const Job *job, Strings words, const char *file, const char *output) {
  const char *shown_folder = string_slice(job->path, (size_t)(path_name(job->path) - job->path));
  words_append(&words, installation_include_flags());
  ADD_WORDS(&words, "-fno-lto");
  const char *mapped = is_clang(job->command) ? "debug" : "file"; // with "file", Clang also drops "./" from __FILE__
  ADD_WORDS(&words, format("-f%s-prefix-map=%s/=%s", mapped, path_folder(file), shown_folder));
  ADD_WORDS(&words, job->command->stage == STAGE_ASSEMBLY ? "-S" : "-c", file, "-o", output);
  return words;
}

// The copy must find the headers beside the source, under the same __FILE__. Beside a source that is named without a
// folder, gcc calls them "x.h" and not "./x.h"; a spelling of the folder that nobody else uses can be mapped away.
static Strings search_source_folder(const Job *job) {
  if (strchr(job->input->value, '/') || is_clang(job->command))
    return WORDS("-iquote", source_folder(job));
  return WORDS("-iquote", "./.", "-ffile-prefix-map=././=");
}

// Where one command compiles and links, gcc names coverage notes and their like after both the program and the source.
static Strings name_side_files(const Job *job) {
  const Command *command = job->command;
  if (command->stage != STAGE_LINK || !command_words(command, ROLE_SIDE_FILE).count ||
      has_any(command, WORDS("-dumpdir", "-dumpbase")) || is_clang(command))
    return (Strings){0};
  const char *program = command->output ? command->output : "a", *stem = path_without_suffix(path_name(job->path));
  bool is_namesake = command_words(command, ROLE_INPUT).count == 1 && string_equal(path_name(program), stem);
  const char *prefix = is_namesake ? format("%s/", path_folder(program)) : format("%s-", program);
  return WORDS("-dumpdir", prefix, "-dumpbase", stem);
}

Strings toolchain_compile_user_file(const Job *job, const char *file, const char *output) {
  Strings words = WORDS(job->command->compiler);
  words_append(&words, search_source_folder(job));
  words_append(&words, command_words(job->command, ROLE_READING | ROLE_CODE | ROLE_SIDE_FILE));
  words_append(&words, name_side_files(job));
  ADD_WORDS(&words, "-x", "c");
  return finish_compile(job, words, file, output);
}

static const char *optimisation_level(const Command *command) { return value_or(command, "-O", "0"); }

// gcc fuses multiply-adds only in the GNU dialects, and only from -O2 on. Clang's choice depends on neither.
static bool contraction_is_implicitly_off(const Command *command) {
  const char *standard = value_or(command, "-std=", NULL);
  bool is_iso = standard ? !string_starts_with(standard, "gnu") : command_last(command, "-ansi") != NULL;
  bool is_chosen = command_last(command, "-ffp-contract=") || command_last(command, "-ffast-math") ||
                   string_equal(optimisation_level(command), "fast");
  bool is_unoptimised = strings_contain(WORDS("0", "g", "", "1"), optimisation_level(command));
  return (is_unoptimised || (is_iso && !is_chosen)) && !is_clang(command);
}

static Strings compile_parallel_code(const Job *job) {
  const Command *command = job->command;
  Strings words = WORDS(command->compiler);
  words_append(&words, command_words(command, ROLE_CODE));
  if (!command_last(command, "-O") || !strings_contain(WORDS("0", "g", "3", "fast"), optimisation_level(command)))
    ADD_WORDS(&words, "-O2", "-ftree-vectorize");
  if (job->options->settings.fp != FP_STRICT)
    ADD_WORDS(&words, "-ffp-contract=fast");
  else if (contraction_is_implicitly_off(command))
    ADD_WORDS(&words, "-ffp-contract=off");
  if (command->stage == STAGE_ASSEMBLY) // one assembly file has room for one file's debugging information
    ADD_WORDS(&words, "-g0");
  ADD_WORDS(&words, "-fPIC");
  return words;
}

Strings toolchain_compile_openmp(const Job *job, const char *file, const char *output) {
  Strings words = compile_parallel_code(job);
  words_append(&words, installation_openmp_flags());
  ADD_WORDS(&words, "-std=gnu17");
  if (job->options->settings.backend == BACKEND_CUDASIM)
    ADD_WORDS(&words, "-DPRANGE_CUDASIM");
  return finish_compile(job, words, file, output);
}

static Strings compile_for_simulator(const Job *job, const char *file, const char *output) {
  Strings words = compile_parallel_code(job);
  ADD_WORDS(&words, "-x", "c++", "-std=c++17", "-DPRANGE_CUDASIM", "-w", "-fno-rtti", "-fno-exceptions",
            "-fno-threadsafe-statics", "-fno-strict-aliasing", "-fno-tree-vectorize");
  return finish_compile(job, words, file, output);
}

// Machine code for each architecture, and PTX of the last, from which later GPUs can make their own.
static Strings architecture_flags(Strings architectures) {
  if (!architectures.count)
    architectures = devices_architectures();
  if (!architectures.count)
    architectures = WORDS("sm_80", "sm_90");
  Strings flags = {0};
  FOR_EACH(architecture, architectures) {
    const char *number = architecture + strlen("sm_");
    const char *ptx = architecture == LAST(architectures) ? format(",compute_%s", number) : "";
    PUSH(flags, format("-gencode=arch=compute_%s,code=[%s%s]", number, architecture, ptx));
  }
  return flags;
}

static Strings compile_for_gpu(const Job *job, const char *file, const char *output) {
  const char *nvcc = cuda_compiler();
  if (!nvcc)
    console_fail(EXIT_BAD_CALL, "the 'cuda' back end needs nvcc; put it on the PATH, or name it in CUDACXX");
  if (job->command->stage == STAGE_ASSEMBLY)
    console_fail(EXIT_BAD_CALL,
                 "the 'cuda' back end cannot stop at assembly; use -c, or translate to read the kernels");
  Strings words = WORDS(nvcc, "-std=c++17", "-O3", "-lineinfo", "--threads=0");
  words_append(&words, installation_include_flags());
  words_append(&words, architecture_flags(job->options->gpu_architectures));
  ADD_WORDS(&words, "-w",
            "-Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-fno-strict-aliasing");
  if (job->options->settings.fp == FP_STRICT)
    ADD_WORDS(&words, "-fmad=false");
  ADD_WORDS(&words, "-c", file, "-o", output);
  return words;
}

Strings toolchain_compile_kernels(const Job *job, const char *file, const char *output) {
  bool is_simulated = job->options->settings.backend == BACKEND_CUDASIM;
  return is_simulated ? compile_for_simulator(job, file, output) : compile_for_gpu(job, file, output);
}

// The compiler's linker is called directly, because wrappers such as mpicc add shared libraries even to `-r`.
Strings toolchain_join_objects(const Job *job, Strings objects) {
  const char *linker = ask_compiler(job->command, "-print-prog-name=ld");
  Strings words = WORDS(path_of_program(linker) ? linker : "ld", "-r", "-o", job->product);
  words_append(&words, objects);
  return words;
}

// ---- Linking

// Empty if the compiler has none.
static const char *openmp_library_path(const Command *command) {
  bool is_static = has_any(command, WORDS("-static", "-static-pie"));
  const char *name = format("lib%s.%s", is_clang(command) ? "omp" : "gomp", is_static ? "a" : "so");
  const char *path = ask_compiler(command, format("-print-file-name=%s", name));
  return *path == '/' ? path : "";
}

// -fopenmp would wake the pragmas of any source in the same command, so the library is named instead.
static Strings openmp_library(const Command *command) {
  const char *path = command_last(command, "-fopenmp") ? "" : openmp_library_path(command);
  return *path ? WORDS(is_clang(command) ? path : "-lgomp") : (Strings){0};
}

bool toolchain_lacks_openmp(const Command *command) { return !*openmp_library_path(command); }

static bool has_something_to_link(const Command *command) {
  FOR_EACH_REF(argument, command->arguments)
    if (argument->role == ROLE_INPUT && !argument->is_header)
      return true;
  return has_any(command, WORDS("-l", "-Wl,", "-Xlinker"));
}

Strings toolchain_link_additions(const Options *options, const Command *command) {
  if (!has_something_to_link(command) || has_any(command, WORDS("-r", "-nostdlib", "-nodefaultlibs", "-m32", "-mx32")))
    return (Strings){0};
  Backend backend =
      options->settings.backend != BACKEND_OPENMP ? options->settings.backend : backend_of_inputs(command);
  Strings libraries = installation_archives(backend);
  if (backend == BACKEND_CUDA)
    words_append(&libraries, cuda_libraries());
  words_append(&libraries, openmp_library(command));
  ADD_WORDS(&libraries, "-lm", "-lpthread");

  Strings words = WORDS("-Wl,--push-state,--as-needed,--no-whole-archive");
  FOR_EACH(library, libraries)
    ADD_WORDS(&words, "-Xlinker", library); // so that no -x applies to it
  ADD_WORDS(&words, "-Wl,--pop-state");
  return words;
}
