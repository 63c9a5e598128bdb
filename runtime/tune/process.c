// runtime/tune/process.c: see process.h. A child that signals nothing when it ends is hidden from `wait`, but only
// until it calls exec. So such a child stands between the program and the compiler.
#include "runtime/tune/process.h"
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEEPER_STACK_BYTES = 256 << 10 };

static pid_t group; // the keeper's and the compiler's, while they run
static bool is_interrupted;

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool prange_find_program(Line *path, const char *name) {
  char absolute[PATH_MAX];
  *path = (Line){0};
  if (strchr(name, '/')) {
    prange_line_add(path, "%s", *name != '/' && realpath(name, absolute) ? absolute : name);
    return is_program(path->text);
  }
  const char *folders = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
  for (size_t length; *folders; folders += length + (folders[length] == ':')) {
    length = strcspn(folders, ":");
    *path = (Line){0};
    prange_line_add(path, "%.*s/%s", (int)length, folders, name);
    if (*folders == '/' && is_program(path->text))
      return true;
  }
  return false;
}

typedef struct Command {
  char *const *words, *const *environment;
  const int *files;
} Command;

static bool keep_only(const int files[PROCESS_FILES]) {
  int copies[PROCESS_FILES];
  for (int i = 0; i < PROCESS_FILES; i++)
    copies[i] = fcntl(files[i], F_DUPFD, PROCESS_FILES);
  for (int i = 0; i < PROCESS_FILES; i++)
    if (dup2(copies[i], i) < 0)
      return false;
  if (syscall(SYS_close_range, PROCESS_FILES, ~0U, 0) != 0)
    for (long descriptor = PROCESS_FILES, end = sysconf(_SC_OPEN_MAX); descriptor < end; descriptor++)
      close((int)descriptor);
  return true;
}

static pid_t spawn(const Command *command) {
  posix_spawnattr_t attributes;
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t compiler;
  int error = posix_spawn(&compiler, command->words[0], NULL, &attributes, command->words, command->environment);
  posix_spawnattr_destroy(&attributes);
  return error ? -1 : compiler;
}

// It shares the program's memory, but has its own descriptors and signal handlers.
static int keep_compiler(void *argument) {
  const Command *command = argument;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)signal(SIGCHLD, SIG_DFL);
  pid_t compiler = setpgid(0, 0) == 0 && keep_only(command->files) ? spawn(command) : -1;
  if (compiler < 0)
    return 1;
  __atomic_store_n(&group, getpid(), __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&is_interrupted, __ATOMIC_SEQ_CST))
    kill(0, SIGTERM);
  int status;
  bool has_succeeded = waitpid(compiler, &status, 0) == compiler && status == 0;
  __atomic_store_n(&group, 0, __ATOMIC_SEQ_CST);
  return !has_succeeded;
}

bool prange_process_run(char *const *words, char *const *environment, const int files[PROCESS_FILES]) {
  char *stack = malloc(KEEPER_STACK_BYTES);
  Command command = {words, environment, files};
  pid_t keeper = stack ? clone(keep_compiler, stack + KEEPER_STACK_BYTES, CLONE_VM | CLONE_VFORK, &command) : -1;
  int status;
  bool has_succeeded = keeper > 0 && waitpid(keeper, &status, __WCLONE) == keeper && status == 0;
  free(stack);
  return has_succeeded;
}

// SIGTERM lets the compiler remove its temporary files.
void prange_process_interrupt(void) {
  __atomic_store_n(&is_interrupted, true, __ATOMIC_SEQ_CST);
  pid_t running = __atomic_load_n(&group, __ATOMIC_SEQ_CST);
  if (running)
    kill(-running, SIGTERM);
}
