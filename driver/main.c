// driver/main.c: which of its jobs prange was called for.
#include "driver/devices.h"
#include "driver/installation.h"
#include "driver/launch/launch.h"
#include "driver/system/console.h"
#include "driver/system/process.h"
#include "driver/system/words.h"
#include "driver/translate.h"

// Empty if the call asks no question.
static Text answer_questions(const Options *options) {
  Text out = {0};
  if (options->show_help)
    text_add(&out, "%s", options_help());
  if (options->show_version)
    text_line(&out, "prange %s", PRANGE_VERSION);
  if (options->show_devices)
    devices_describe(&out);
  Strings flags = {0};
  if (options->show_cflags)
    words_append(&flags, installation_cflags(options->settings.backend));
  if (options->show_libs)
    words_append(&flags, installation_libs(options->settings.backend));
  if (flags.count)
    text_line(&out, "%s", words_quote(flags));
  return out;
}

int main(int argc, char **argv) {
  process_handle_signals();
  Options options = options_parse(words_of(argc, (const char *const *)argv));
  Text answers = answer_questions(&options);
  if (answers.length) {
    console_write(stdout, &answers);
    return 0;
  }
  if (options.command.count)
    return launch_compiler(&options);
  if (!options.input)
    console_fail(EXIT_BAD_CALL, "no input file; see 'prange --help'");
  return translate_file(&options);
}
