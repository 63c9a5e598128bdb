#include "driver/options.h"
#include "driver/pipeline.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/words.h"
#include <stdlib.h>
#include <string.h>

static Strings backend_names(void) { return WORDS("openmp", "cuda", "cudasim"); }
static Strings float_mode_names(void) { return WORDS("fast", "reproducible", "strict"); }

const char *backend_name(Backend backend) { return backend_names().items[backend]; }
const char *float_mode_name(FloatMode mode) { return float_mode_names().items[mode]; }

static int choose(const char *what, const char *value, Strings choices) {
  for (int i = 0; i < choices.count; i++)
    if (string_equal(value, choices.items[i]))
      return i;
  const char *nearest = strlen(value) > 1 ? words_nearest(value, choices) : NULL;
  if (nearest)
    console_fail(EXIT_BAD_CALL, "unknown %s '%s'; did you mean '%s'?", what, value, nearest);
  console_fail(EXIT_BAD_CALL, "unknown %s '%s'; the choices are %s", what, value, string_join(choices, ", "));
}

static void set_output(Options *options, const char *value) { options->output = value; }
static void set_build_folder(Options *options, const char *value) { options->build_folder = value; }

static void set_backend(Options *options, const char *value) {
  options->settings.backend = (Backend)choose("back end", value, backend_names());
}

static void set_float_mode(Options *options, const char *value) {
  options->settings.fp = (FloatMode)choose("floating-point mode", value, float_mode_names());
}

static void set_diagnostics(Options *options, const char *value) {
  options->diagnostics = choose("diagnostics level", value, WORDS("0", "1", "2", "3", "4"));
}

static void add_report(Options *options, const char *value) {
  if (!string_ends_with(value, ".json") && !string_ends_with(value, ".html") && !string_ends_with(value, "/"))
    console_fail(EXIT_BAD_CALL, "the report '%s' must end in '.json', '.html' or '/'", value);
  PUSH(options->reports, value);
}

static void add_with_files(Options *options, const char *value) {
  words_append(&options->with_files, words_split_at_commas(value));
}

static void disable_passes(Options *options, const char *value) {
  Strings names = words_split_at_commas(value);
  FOR_EACH(name, names) {
    choose("pass", name, pipeline_optional_passes());
    pipeline_disable(&options->settings, name);
  }
}

static void add_gpu_architectures(Options *options, const char *value) {
  Strings names = words_split_at_commas(value);
  FOR_EACH(name, names) {
    if (!string_starts_with(name, "sm_") || strspn(name + strlen("sm_"), "0123456789") < 2)
      console_fail(EXIT_BAD_CALL, "unknown GPU architecture '%s'; write it as in 'sm_90'", name);
    PUSH(options->gpu_architectures, name);
  }
}

typedef struct Option {
  const char *name;
  const char *value; // as the help shows it; NULL for a flag
  const char *help;  // NULL if the help leaves it out
  void (*set)(Options *options, const char *value);
  size_t flag; // the offset of the bool that a flag sets
} Option;

#define FLAG(member) .flag = offsetof(Options, member)

static const Option known_options[] = {
    {"-o", "out.c", "write out.c, out.omp.c and, for the GPU, out.cu", .set = set_output},
    {"-p", "BUILD_DIR", "take the compiler flags from its compile_commands.json", .set = set_build_folder},
    {"--backend", "openmp|cuda|cudasim", "where loops run (default openmp)", .set = set_backend},
    {"--auto", NULL, "look for parallel loops in every function", FLAG(settings.is_auto)},
    {"--fp", "fast|reproducible|strict", "how far floating point may be reordered (default fast)",
     .set = set_float_mode},
    {"--with", "FILE.c,...", "make those files' functions visible too", .set = add_with_files},
    {"--diagnostics", "1..4", "explain what was done to each loop, and why", .set = set_diagnostics},
    {"--report", "FILE.json|FILE.html|DIR/", "write the same facts to a file", .set = add_report},
    {"--check", NULL, "build a program that tests the pragmas' assertions", FLAG(settings.check)},
    {"--tune", NULL, "specialise and tune loops at run time; see also prange-tune", FLAG(settings.tune)},
    {"--disable", "PASS,...", "switch off optimisations, listed below", .set = disable_passes},
    {"--gpu-arch", "sm_NN,...", "the GPUs to compile for (default: the local ones)", .set = add_gpu_architectures},
    {"--werror", NULL, "make prange's warnings errors", FLAG(werror)},
    {"--cflags", NULL, "print the flags that compiling a translated file needs", FLAG(show_cflags)},
    {"--libs", NULL, "print the flags that linking it needs", FLAG(show_libs)},
    {"--list-devices", NULL, "list the processors and GPUs", FLAG(show_devices)},
    {"--dump-ir", NULL, "print the IR after each pass, for work on prange itself", FLAG(dump_ir)},
    {"--help", NULL, "print this text", FLAG(show_help)},
    {"-h", NULL, NULL, FLAG(show_help)},
    {"--version", NULL, "print the version", FLAG(show_version)},
};

static bool is_long(const char *name) { return string_starts_with(name, "--"); }

static const char *synopsis(const Option *option) {
  return option->value ? format("%s%s%s", option->name, is_long(option->name) ? "=" : " ", option->value)
                       : option->name;
}

const char *options_help(void) {
  Text out = {0};
  text_line(&out, "usage: prange [options] file.c [-o out.c] [-- compiler flags]   translate");
  text_line(&out, "       prange [options] COMPILER [its arguments]                compile and link");
  text_line(&out, "       prange-cc [compiler arguments]                           the same, with PRANGE_CC");
  text_line(&out, "                                                                and PRANGE_OPTIONS");
  text_add(&out, "\nRuns the loops marked '#pragma prange' on threads, vector lanes or a GPU.\n\noptions:\n");
  for (const Option *option = known_options; option < known_options + COUNT_OF(known_options); option++)
    if (option->help)
      text_line(&out, "  %-35s %s", synopsis(option), option->help);
  text_add(&out, "\noptimisations: %s\n", string_join(pipeline_optional_passes(), ", "));
  return text_string(&out);
}

static const Option *find_option(const char *word) {
  const char *name = is_long(word) ? string_slice(word, strcspn(word, "=")) : word;
  Strings long_names = {0};
  for (const Option *option = known_options; option < known_options + COUNT_OF(known_options); option++) {
    if (string_equal(name, option->name))
      return option;
    if (option->help && is_long(option->name))
      PUSH(long_names, option->name);
  }
  const char *nearest = words_nearest(string_slice(word, strcspn(word, "=")), long_names);
  if (nearest)
    console_fail(EXIT_BAD_CALL, "unknown option '%s'; did you mean '%s'?", name, nearest);
  console_fail(EXIT_BAD_CALL, "unknown option '%s'; %s", name,
               is_long(name) ? "see 'prange --help'" : "compiler flags go after '--', or after the compiler's name");
}

// Returns the position of the next word.
static int parse_option(Options *options, Strings words, int position) {
  const char *word = words.items[position++];
  const Option *option = find_option(word);
  const char *rest = word + strlen(option->name);
  if (!option->value) {
    if (*rest)
      console_fail(EXIT_BAD_CALL, "'%s' takes no value", option->name);
    *(bool *)((char *)options + option->flag) = true;
    return position;
  }
  const char *value = *rest ? rest + 1 : position < words.count ? words.items[position++] : "";
  if (!*value)
    console_fail(EXIT_BAD_CALL, "'%s' needs a value, as in '%s'", option->name, synopsis(option));
  option->set(options, value);
  return position;
}

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

static bool names_compiler(const char *word) {
  if (string_ends_with(word, ".c") || string_equal(word, "-"))
    return false;
  if (!path_of_program(word) && !file_exists(word))
    console_fail(EXIT_BAD_CALL, "'%s' is neither a compiler nor a C file", word);
  return path_of_program(word) != NULL;
}

static void parse_words(Options *options, Strings words) {
  for (int position = 0; position < words.count;) {
    const char *word = words.items[position];
    if (string_equal(word, "--")) {
      options->compiler_flags = words_from(words, position + 1);
      return;
    }
    if (is_option(word)) {
      position = parse_option(options, words, position);
    } else if (options->input) {
      console_fail(EXIT_BAD_CALL, "one file is translated at a time, but '%s' follows '%s'", word, options->input);
    } else if (names_compiler(word)) {
      options->command = words_from(words, position);
      return;
    } else {
      options->input = word;
      position++;
    }
  }
}

static const char *environment(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

static void parse_as_compiler(Options *options, Strings arguments) {
  Strings words = words_split(environment("PRANGE_OPTIONS"));
  for (int position = 0; position < words.count;) {
    if (!is_option(words.items[position]))
      console_fail(EXIT_BAD_CALL, "PRANGE_OPTIONS holds '%s', which is not an option", words.items[position]);
    position = parse_option(options, words, position);
  }
  options->command = default_compiler();
  words_append(&options->command, arguments);
}

Strings default_compiler(void) {
  const char *command = environment("PRANGE_CC");
  Strings words = path_of_program(command) ? WORDS(command) : words_split(command);
  return words.count ? words : WORDS("cc");
}

Options options_parse(Strings words) {
  Options options = {0};
  const char *level = environment("PRANGE_PARALLEL_DIAGNOSTICS");
  if (*level)
    set_diagnostics(&options, level);
  if (string_ends_with(words.items[0], "prange-cc"))
    parse_as_compiler(&options, words_from(words, 1));
  else
    parse_words(&options, words_from(words, 1));

  if (options.command.count && options.output)
    console_fail(EXIT_BAD_CALL, "in a build step, '-o' goes after the compiler's name");
  if (options.command.count && options.build_folder)
    console_fail(EXIT_BAD_CALL, "'-p' is for translating; a build step has the compiler's flags already");
  return options;
}
