#include "driver/launch/launch.h"
#include "driver/compile.h"
#include "driver/installation.h"
#include "driver/launch/job.h"
#include "driver/system/console.h"
#include "driver/system/process.h"
#include "driver/system/words.h"
#include <stdlib.h>

typedef struct Worker {
  Job job;
  pid_t process;
  int status;
} Worker;
typedef LIST(Worker) Workers;

static const char *product_of(const Command *command, const Argument *input, const char *folder) {
  const char *stem = path_without_suffix(path_name(input->value));
  if (command->stage != STAGE_OBJECT && command->stage != STAGE_ASSEMBLY)
    return format("%s/%s.o", folder, stem);
  return command->output ? command->output : format("%s.%s", stem, command->stage == STAGE_OBJECT ? "o" : "s");
}

static bool needs_translation(const Options *options, const Command *command) {
  bool is_contradictory = command->stage != STAGE_LINK && command->output && // the compiler will say so
                          command_words(command, ROLE_INPUT).count > 1;
  bool wants_explanation = options->diagnostics || options->reports.count;
  return !is_contradictory && (command->stage == STAGE_PREPROCESS ? wants_explanation : command->stage != STAGE_QUERY);
}

static Workers plan_jobs(const Options *options, const Command *command) {
  Workers workers = {0};
  if (!needs_translation(options, command))
    return workers;
  FOR_EACH_REF(input, command->arguments) {
    if (!input->is_c_source || file_is_device(input->value))
      continue;
    const char *path = string_equal(input->value, "-") ? compile_keep_standard_input() : input->value;
    const char *folder = format("%s/%d", process_temporary_folder(), workers.count);
    PUSH(workers, (Worker){.job = {options, command, input, path, folder, product_of(command, input, folder)}});
  }
  FOR_EACH(report, options->reports)
    if (workers.count > 1 && !string_ends_with(report, "/"))
      console_fail(EXIT_BAD_CALL, "'%s' can report on only one source; name a folder, as in '--report=reports/'",
                   report);
  return workers;
}

static void wait_for_a_worker(Workers workers) {
  int status;
  pid_t ended = process_wait_for_any(&status);
  FOR_EACH_REF(worker, workers)
    if (worker->process == ended)
      worker->status = status;
}

static void run_jobs(Workers workers, int at_once) {
  int running = 0;
  FOR_EACH_REF(worker, workers) {
    if (running == at_once || running == MAX_CHILDREN) {
      wait_for_a_worker(workers);
      running--;
    }
    worker->process = process_fork();
    if (worker->process == 0)
      exit(job_run(&worker->job));
    running++;
  }
  for (; running > 0; running--)
    wait_for_a_worker(workers);
}

static const Worker *worker_that_took(Workers workers, const Argument *input) {
  FOR_EACH_REF(worker, workers)
    if (worker->job.input == input && worker->status != JOB_LEFT_AS_WRITTEN)
      return worker;
  return NULL;
}

// The user's arguments, less the sources that are done. In a link, their objects stand in their place.
static Strings remaining_arguments(const Command *command, Workers workers) {
  Strings words = {0};
  FOR_EACH_REF(argument, command->arguments) {
    const Worker *worker = worker_that_took(workers, argument);
    if (worker && command->stage == STAGE_LINK)
      ADD_WORDS(&words, "-x", "none", worker->job.product);
    else if (!worker && argument->role == ROLE_INPUT)
      ADD_WORDS(&words, "-x", argument->language, argument->value);
    else if (!worker && argument->role != ROLE_LANGUAGE)
      words_append(&words, argument->words);
  }
  if (!command->has_response_file)
    return words;
  Text quoted = {0}; // they may be too many for a command line
  text_line(&quoted, "%s", words_quote(words));
  const char *path = path_within(process_temporary_folder(), "arguments");
  file_write(path, &quoted);
  return WORDS(format("@%s", path));
}

static int run_users_command(const Options *options, const Command *command, Strings arguments) {
  Strings words = LIST_COPY(command->wrappers);
  PUSH(words, command->compiler);
  words_append(&words, arguments);
  if (command->stage != STAGE_QUERY && command_words(command, ROLE_INPUT).count)
    words_append(&words, installation_include_flags());
  if (command->stage == STAGE_LINK)
    words_append(&words, toolchain_link_additions(options, command));
  return process_run(words);
}

int launch_compiler(const Options *options) {
  Command command = command_parse(options->command);
  Workers workers = plan_jobs(options, &command);
  run_jobs(workers, options->diagnostics ? 1 : process_core_count()); // diagnostics come in the order of the sources

  int taken = 0, failure = 0;
  FOR_EACH_REF(worker, workers) {
    if (worker->status == JOB_LEFT_AS_WRITTEN)
      continue;
    taken++;
    failure = failure ? failure : worker->status;
  }
  if (!taken)
    return run_users_command(options, &command, command.given);
  bool has_more_to_do = command.stage == STAGE_LINK ? !failure : taken < command_words(&command, ROLE_INPUT).count;
  int status = has_more_to_do ? run_users_command(options, &command, remaining_arguments(&command, workers)) : 0;
  if (status != 0 && command.stage == STAGE_LINK && toolchain_lacks_openmp(&command))
    console_warn("'%s' finds no OpenMP library, which parallel loops need; install its libomp or libgomp",
                 command.compiler);
  return failure ? failure : status;
}
