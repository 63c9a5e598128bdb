// libFuzzer target for prange's options and the compiler's command line. The input is split into words as a response
// file is. Nothing is run.
#include "driver/launch/command.h"
#include "driver/options.h"
#include "driver/system/console.h"
#include "driver/system/words.h"
#include <assert.h>
#include <setjmp.h>
#include <string.h>

static jmp_buf refusal;

// The linker puts this in the place of console_fail, which would end the process.
_Noreturn void __wrap_console_fail(int status, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *message = format_list(pattern, arguments);
  va_end(arguments);
  assert(*message && (status == EXIT_BAD_CALL || status == EXIT_BAD_INPUT));
  longjmp(refusal, 1);
}

static void check_quoting(Strings words) {
  Strings again = words_split(words_quote(words));
  assert(again.count == words.count);
  for (int i = 0; i < words.count; i++)
    assert(string_equal(again.items[i], words.items[i]));
}

// Every word of the compiler's is passed on, once, unless it is a response file or may get a shorter spelling.
static void check_command(Strings arguments) {
  Strings words = WORDS("cc");
  words_append(&words, arguments);
  Command command = command_parse(words);
  const char *given = words_quote(arguments);
  assert(command.has_response_file || strstr(given, "--") || string_equal(words_quote(command_words(&command, ~0U)), given));
}

static void check_options(Strings arguments) {
  Strings words = WORDS("prange");
  words_append(&words, arguments);
  Options options = options_parse(words);
  assert(!(options.input && options.command.count) && options.diagnostics >= 0 && options.diagnostics <= 4);
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
  if (memchr(bytes, '/', size)) // response files outside the working folder are none of the fuzzer's business
    return -1;
  if (!setjmp(refusal)) {
    Strings words = words_split(string_slice(bytes, size));
    check_quoting(words);
    check_command(words);
    check_options(words);
  }
  arena_release();
  return 0;
}
