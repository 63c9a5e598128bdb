#include "driver/compile.h"
#include "driver/installation.h"
#include "driver/limits.h"
#include "driver/pipeline.h"
#include "driver/report/messages.h"
#include "driver/report/report.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/process.h"
#include "driver/system/words.h"
#include "frontend/frontend.h"
#include "ir/plan.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void require_text_file(const char *path) {
  Text contents = {0};
  if (file_is_device(path) && !file_is_same(path, "/dev/null"))
    console_fail(EXIT_BAD_INPUT, "cannot read '%s': it is not a regular file", path);
  if (!file_read(path, &contents))
    console_fail(EXIT_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
  const char *text = text_string(&contents);
  if (string_starts_with(text, "\xff\xfe") || string_starts_with(text, "\xfe\xff"))
    console_fail(EXIT_BAD_INPUT, "'%s' is in UTF-16; save it as UTF-8", path);
  size_t nulls = 0;
  for (size_t i = 0; i < contents.length; i++)
    nulls += !text[i];
  if (nulls > 4 && nulls > contents.length / 1000) // compilers skip a stray one
    console_fail(EXIT_BAD_INPUT, "'%s' is a binary file, not C source", path);
}

static Unit *parse(const Options *options, const Source *source) {
  require_text_file(source->path);
  FOR_EACH(path, options->with_files)
    require_text_file(path);
  Strings flags = LIST_COPY(source->flags);
  words_append(&flags, installation_include_flags());
  return frontend_parse(&(FrontendInput){.path = source->path,
                                         .compiler = source->compiler,
                                         .compiler_flags = flags,
                                         .with_files = options->with_files,
                                         .clang_folder = installation_clang_folder(),
                                         .settings = options->settings,
                                         .use_colour = console_has_colour(stderr)});
}

static Translation translate(const Options *options, const Source *source) {
  Unit *unit = parse(options, source);
  if (!unit)
    return (Translation){.outcome = OUTCOME_UNREADABLE};
  limits_allow_for_loops(unit->loops.count);
  pipeline_run(unit, options->dump_ir);
  messages_print(unit, options->werror);
  bool is_rejected = unit_has_remark(unit, REMARK_ERROR) || (options->werror && unit_has_remark(unit, REMARK_WARNING));
  Translation translation = {.outcome = is_rejected ? OUTCOME_REJECTED : OUTCOME_TRANSLATED,
                             .has_plans = unit_plans(unit).count > 0};
  translation.changes_file = unit->has_pragmas || translation.has_plans;
  if (!is_rejected)
    translation.output = codegen_unit(unit);
  if (options->diagnostics)
    report_diagnostics(unit, options->diagnostics, source->diagnostics);
  report_write_files(unit, &translation.output, options->reports);
  return translation;
}

typedef struct Task {
  const Options *options;
  const Source *source;
  Translation result;
} Task;

static void run_task(void *context) {
  Task *task = context;
  task->result = translate(task->options, task->source);
}

Translation compile_source(const Options *options, const Source *source) {
  Task task = {.options = options, .source = source};
  limits_run((LimitedWork){run_task, &task, source->path, source->status_if_too_costly});
  return task.result;
}

void compile_report_no_loops(const Options *options, const char *path) {
  Unit unit = {.settings = options->settings, .file = MAKE(SourceFile, .name = path, .text = "")};
  report_write_files(&unit, &(Output){0}, options->reports);
}

const char *compile_keep_standard_input(void) {
  Text contents = {0};
  if (!file_read_descriptor(STDIN_FILENO, &contents))
    console_fail(EXIT_BAD_INPUT, "cannot read standard input: %s", strerror(errno));
  const char *copy = path_within(process_temporary_folder(), "stdin");
  file_write(copy, &contents);
  process_redirect(STDIN_FILENO, copy, O_RDONLY);
  return "/dev/stdin"; // opens the copy anew, under a name that is the same in every run
}

NewFiles compile_output_files(const Output *output, const char *path) {
  const char *stem = string_ends_with(path, ".c") ? path_without_suffix(path) : path;
  NewFiles files = {0};
  PUSH(files, (NewFile){path, output->user_text, output->user_size});
  PUSH(files, (NewFile){format("%s.omp.c", stem), output->openmp_text, strlen(output->openmp_text)});
  if (output->cuda_text)
    PUSH(files, (NewFile){format("%s.cu", stem), output->cuda_text, strlen(output->cuda_text)});
  return files;
}
