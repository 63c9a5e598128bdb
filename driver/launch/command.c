#include "driver/launch/command.h"
#include "driver/installation.h"
#include "driver/options.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/words.h"
#include <string.h>

// In `options`, a closing `*` stands for the rest of the word, and `:` for a value that is joined or the next word.
typedef struct Family {
  const char *options;
  Role role;
  Stage stage;
} Family;

static const Family families[] = {
    {"--version --help* -### -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print-* --print-* -emit-llvm",
     ROLE_STAGE, STAGE_QUERY},
    {"-E -M -MM", ROLE_STAGE, STAGE_PREPROCESS},
    {"-fsyntax-only --analyze", ROLE_STAGE, STAGE_CHECK},
    {"-S", ROLE_STAGE, STAGE_ASSEMBLY},
    {"-c", ROLE_STAGE, STAGE_OBJECT},
    {"-o:", ROLE_OUTPUT, STAGE_LINK},
    {"-x:", ROLE_LANGUAGE, STAGE_LINK},
    {"-MD -MMD -MP -MG -MF: -MT: -MQ: -Wp,-MD,* -Wp,-MMD,*", ROLE_DEPENDENCY, STAGE_LINK},
    {"-D: -U: -A: -I: -include: -include-pch: -imacros: -iquote: -isystem: -idirafter: -iprefix: -iwithprefix: "
     "-iwithprefixbefore: -Xpreprocessor: -nostdinc -undef -std=* -ansi -trigraphs -W* -w -pedantic* "
     "--pedantic* -finput-charset=* -fexec-charset=* -fgnu89-inline -fpreprocessed -fanalyzer -v -H",
     ROLE_READING, STAGE_LINK},
    // Generated code spells out the user's layouts, and must agree with the runtime on its own types and assembly.
    {"-fpack-struct* -fshort-enums -masm=*", ROLE_READING, STAGE_LINK},
    {"--coverage -coverage -ftest-coverage -fprofile-* -gsplit-dwarf* -save-temps* -fstack-usage -fdump-* "
     "-ftime-trace* -fsave-optimization-record* -dumpbase: -dumpbase-ext: -dumpdir: -aux-info: -MJ: "
     "--serialize-diagnostics:",
     ROLE_SIDE_FILE, STAGE_LINK},
    {"-O* -ffp-contract=* -Wa,* -Xassembler: -Xclang: -mllvm: --param: -target: --sysroot: -isysroot: -imultilib: -B: "
     "-specs: -wrapper:",
     ROLE_CODE, STAGE_LINK},
    {"-l: -L: -T: -u: -z: -e: -rpath: -Wl,* -Xlinker: -shared* -static -static-* -static-pie -pie -no-pie -rdynamic -r "
     "-s -nostdlib* "
     "-nostartfiles -nodefaultlibs -nolibc -fuse-ld=* --ld-path=* -rtlib=* --rtlib=* -stdlib=*",
     ROLE_LINK, STAGE_LINK},
};

// The long spellings, as pairs. A value follows `=`, or is the next word.
static const char long_flags[] =
    "--preprocess -E  --assemble -S  --compile -c  --dependencies -M  --user-dependencies -MM "
    "--write-dependencies -MD  --write-user-dependencies -MMD  --ansi -ansi  --trigraphs -trigraphs "
    "--no-standard-includes -nostdinc  --shared -shared  --static -static";
static const char long_options[] =
    "--output -o  --language -x  --std -std=  --define-macro -D  --undefine-macro -U "
    "--include -include  --imacros -imacros  --include-directory -I  --include-directory-after -idirafter "
    "--library-directory -L  --force-link -u  --specs -specs=  --prefix -B";

static const char *partner(Strings pairs, const char *name) {
  for (int i = 0; i < pairs.count; i += 2)
    if (string_equal(pairs.items[i], name))
      return pairs.items[i + 1];
  return NULL;
}

// The short spelling of the argument at `*position`, which moves to its last word.
static const char *take_short_spelling(Strings words, int *position) {
  const char *word = words.items[*position], *equals = word + strcspn(word, "=");
  if (!string_starts_with(word, "--"))
    return word;
  const char *flag = partner(words_split(long_flags), word);
  const char *option = partner(words_split(long_options), string_slice(word, (size_t)(equals - word)));
  const char *value = *equals ? equals + 1 : *position + 1 < words.count ? words.items[*position + 1] : "";
  if (!option || !*value)
    return flag ? flag : word;
  *position += !*equals;
  return format("%s%s", option, value);
}

typedef struct Rule {
  const char *option;
  bool is_prefix, takes_value;
  const Family *family;
} Rule;
typedef LIST(Rule) Rules;

static Rules make_rules(void) {
  Rules rules = {0};
  for (const Family *family = families; family < families + COUNT_OF(families); family++) {
    Strings patterns = words_split(family->options);
    FOR_EACH(pattern, patterns) {
      size_t length = strcspn(pattern, "*:");
      PUSH(rules, (Rule){string_slice(pattern, length), pattern[length] != 0, pattern[length] == ':', family});
    }
  }
  return rules;
}

// The longest match wins, as in the compilers: -Wl, is not a warning.
static const Rule *find_rule(Rules rules, const char *word) {
  const Rule *best = NULL;
  FOR_EACH_REF(rule, rules) {
    bool matches = rule->is_prefix ? string_starts_with(word, rule->option) : string_equal(word, rule->option);
    if (matches && (!best || strlen(rule->option) > strlen(best->option)))
      best = rule;
  }
  return best;
}

// A response file that cannot be read stays as it is, for the compiler to complain of.
static void expand_response_files(Strings words, int *budget, Strings *expanded) {
  FOR_EACH(word, words) {
    Text contents = {0};
    if (*word != '@' || file_may_be_endless(word + 1) || !file_read(word + 1, &contents))
      PUSH(*expanded, word);
    else if (--*budget < 0)
      console_fail(EXIT_BAD_INPUT, "too many response files; does '%s' include itself?", word + 1);
    else
      expand_response_files(words_split(text_string(&contents)), budget, expanded);
  }
}

static Argument describe_input(const Command *command, const char *path, const char *language) {
  bool is_c_name = (string_ends_with(path, ".c") || string_ends_with(path, ".i")) &&
                   !strstr(path_name(command->compiler), "++"); // which compiles .c files as C++
  bool is_c = string_equal(language, "none") ? is_c_name : strings_contain(WORDS("c", "cpp-output"), language);
  bool is_header_name =
      strings_contain(WORDS(".h", ".hh", ".hpp", ".hxx", ".H"), path + strlen(path_without_suffix(path)));
  bool is_header = string_equal(language, "none") ? is_header_name : string_ends_with(language, "-header");
  return (Argument){ROLE_INPUT,           WORDS(path),         .option = "",          .value = path,
                    .language = language, .is_c_source = is_c, .is_header = is_header};
}

static void sort_arguments(Command *command, Strings words) {
  Rules rules = make_rules();
  const char *language = "none";
  for (int i = 0; i < words.count; i++) {
    const char *word = take_short_spelling(words, &i);
    if (word[0] != '-' || !word[1]) {
      PUSH(command->arguments, describe_input(command, word, language));
      continue;
    }
    const Rule *rule = find_rule(rules, word);
    Argument argument = {rule ? rule->family->role : ROLE_CODE, WORDS(word), .option = rule ? rule->option : word};
    argument.value = word + strlen(argument.option);
    if (rule && rule->takes_value && !*argument.value && i + 1 < words.count) {
      argument.value = words.items[++i];
      PUSH(argument.words, argument.value);
    }
    if (rule && rule->family->stage < command->stage)
      command->stage = rule->family->stage;
    if (argument.role == ROLE_LANGUAGE)
      language = argument.value;
    if (argument.role == ROLE_OUTPUT)
      command->output = argument.value;
    PUSH(command->arguments, argument);
  }
}

static bool is_prange(const char *program) {
  const char *path = path_of_program(program);
  return path && file_is_same(path, installation_executable());
}

static bool is_wrapper(const char *program) {
  return strings_contain(WORDS("ccache", "sccache", "distcc", "icecc"), path_name(program));
}

// A build that already uses prange-cc must not have its files translated twice.
static Strings without_prange_cc(Strings words) {
  if (!is_prange(words.items[0]))
    return words;
  Strings replaced = default_compiler();
  FOR_EACH(word, replaced)
    if (is_prange(word))
      console_fail(EXIT_BAD_CALL, "the compiler '%s' is prange itself; set PRANGE_CC to a C compiler", word);
  words_append(&replaced, words_from(words, 1));
  return replaced;
}

Command command_parse(Strings words) {
  Command command = {.stage = STAGE_LINK};
  for (words = without_prange_cc(words); words.count > 1 && is_wrapper(words.items[0]);) {
    PUSH(command.wrappers, words.items[0]);
    words = without_prange_cc(words_from(words, 1));
  }
  command.compiler = words.items[0];
  command.given = words_from(words, 1);

  enum { MAX_RESPONSE_FILES = 2000 };
  int budget = MAX_RESPONSE_FILES;
  Strings expanded = {0};
  expand_response_files(command.given, &budget, &expanded);
  command.has_response_file = budget < MAX_RESPONSE_FILES;
  sort_arguments(&command, expanded);
  return command;
}

Strings command_words(const Command *command, unsigned roles) {
  Strings words = {0};
  FOR_EACH_REF(argument, command->arguments)
    if (argument->role & roles)
      words_append(&words, argument->words);
  return words;
}

const Argument *command_last(const Command *command, const char *option) {
  const Argument *last = NULL;
  FOR_EACH_REF(argument, command->arguments)
    if (string_equal(argument->option, option))
      last = argument;
  return last;
}
