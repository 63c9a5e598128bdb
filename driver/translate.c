#include "driver/translate.h"
#include "driver/compile.h"
#include "driver/database.h"
#include "driver/launch/command.h"
#include "driver/system/console.h"
#include "driver/system/words.h"

static Source describe_source(const Options *options) {
  Strings words = options->build_folder ? database_command(options->build_folder, options->input) : default_compiler();
  words_append(&words, options->compiler_flags);
  Command command = command_parse(words);
  Source source = {.path = options->input,
                   .compiler = command.compiler,
                   .flags = command_words(&command, ROLE_READING | ROLE_CODE),
                   .diagnostics = stdout,
                   .status_if_too_costly = EXIT_BAD_INPUT};
  if (string_equal(source.path, "-")) {
    source.path = compile_keep_standard_input();
    ADD_WORDS(&source.flags, "-iquote", ".");
  }
  return source;
}

static void protect_inputs(const Options *options, const char *output) {
  Strings inputs = LIST_COPY(options->with_files);
  PUSH(inputs, options->input);
  FOR_EACH(input, inputs)
    file_protect(input, output);
}

// The user's file first, and then each of the others under its name.
static Text concatenate(NewFiles files) {
  Text out = {0};
  FOR_EACH_REF(file, files) {
    if (file != files.items)
      text_add(&out, "\n/* ======== %s ======== */\n", file->path);
    text_append(&out, file->bytes, file->size);
  }
  return out;
}

static void write_output(const Options *options, const Output *output) {
  const char *path = options->output;
  if (!path || string_equal(path, "-")) {
    Text all = concatenate(compile_output_files(output, "out.c"));
    console_write(stdout, &all);
  } else if (file_is_device(path)) {
    Text all = concatenate(compile_output_files(output, "out.c"));
    file_write(path, &all);
  } else {
    NewFiles files = compile_output_files(output, path);
    FOR_EACH_REF(file, files)
      protect_inputs(options, file->path);
    file_write_all(files);
  }
}

int translate_file(const Options *options) {
  Source source = describe_source(options);
  Translation translation = compile_source(options, &source);
  if (translation.outcome != OUTCOME_TRANSLATED)
    return EXIT_BAD_INPUT;
  if (options->output || !options->diagnostics)
    write_output(options, &translation.output);
  return 0;
}
