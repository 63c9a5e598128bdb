#include "driver/system/process.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

// The signal handler reads these, so they change only while signals are held.
static pid_t children[MAX_CHILDREN];
static int child_count;
static char temporary_folder[PATH_MAX];
static pid_t folder_owner;

// Uses only system calls, which are safe in a signal handler.
static void remove_tree(int parent, const char *name) {
  if (string_equal(name, ".") || string_equal(name, "..") || unlinkat(parent, name, 0) == 0)
    return;
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0)
    return;
  _Alignas(struct dirent64) char entries[1024];
  for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
      remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

static void clean_up(void) {
  for (int i = 0; i < child_count; i++)
    kill(children[i], SIGTERM);
  for (; child_count > 0; child_count--)
    waitpid(children[child_count - 1], NULL, 0);
  if (folder_owner == getpid())
    remove_tree(AT_FDCWD, temporary_folder);
}

static void end_by_signal(int number) {
  clean_up();
  signal(number, SIG_DFL);
  raise(number);
}

void process_end_at_once(int status) {
  clean_up();
  _exit(status);
}

static sigset_t ending_set(void) {
  sigset_t set;
  sigemptyset(&set);
  for (int i = 0; i < COUNT_OF(ending_signals); i++)
    sigaddset(&set, ending_signals[i]);
  return set;
}

static void let_the_write_fail(int number) { (void)number; }

void process_handle_signals(void) {
  struct sigaction action = {.sa_handler = end_by_signal, .sa_mask = ending_set()}, inherited;
  for (int i = 0; i < COUNT_OF(ending_signals); i++)
    if (sigaction(ending_signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      sigaction(ending_signals[i], &action, NULL);
  signal(SIGXFSZ, let_the_write_fail);
  signal(SIGCHLD, SIG_DFL);
  atexit(clean_up);
}

void process_hold_signals(bool hold) {
  sigset_t set = ending_set();
  pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

const char *process_temporary_folder(void) {
  if (folder_owner)
    return temporary_folder;
  const char *parent = getenv("TMPDIR");
  parent = parent && file_is_folder(parent) ? path_real(parent) : "/tmp";
  process_hold_signals(true);
  snprintf(temporary_folder, sizeof temporary_folder, "%s/prange-XXXXXX", parent);
  if (!mkdtemp(temporary_folder))
    console_fail(EXIT_BAD_INPUT, "cannot create a temporary folder in '%s': %s", parent, strerror(errno));
  folder_owner = getpid();
  process_hold_signals(false);
  return temporary_folder;
}

pid_t process_fork(void) {
  assert(child_count < MAX_CHILDREN);
  fflush(NULL);
  process_hold_signals(true);
  pid_t child = fork();
  if (child < 0)
    console_fail(EXIT_BAD_INPUT, "cannot start a process: %s", strerror(errno));
  if (child == 0)
    child_count = 0;
  else
    children[child_count++] = child;
  process_hold_signals(false);
  return child;
}

static _Noreturn void become(Strings command) {
  char **words = NEW_ARRAY(char *, command.count + 1);
  memcpy(words, command.items, (size_t)command.count * sizeof *words);
  execvp(words[0], words);
  console_fail(EXIT_BAD_CALL, "cannot run '%s': %s", words[0], strerror(errno));
}

pid_t process_start(Strings command) {
  pid_t child = process_fork();
  if (child == 0)
    become(command);
  return child;
}

// The child is reaped only once it is off the list, so the handler never signals an id that has been reused.
static pid_t wait_for(idtype_t kind, pid_t id, int *status) {
  siginfo_t ended = {0};
  while (waitid(kind, (id_t)id, &ended, WEXITED | WNOWAIT) != 0)
    assert(errno == EINTR);
  process_hold_signals(true);
  for (int i = 0; i < child_count; i++)
    if (children[i] == ended.si_pid)
      children[i] = children[--child_count];
  waitpid(ended.si_pid, NULL, 0);
  process_hold_signals(false);
  *status = ended.si_code == CLD_EXITED ? ended.si_status : 128 + ended.si_status;
  return ended.si_pid;
}

int process_wait(pid_t child) {
  int status;
  wait_for(P_PID, child, &status);
  return status;
}

pid_t process_wait_for_any(int *status) { return wait_for(P_ALL, 0, status); }

int process_run(Strings command) { return process_wait(process_start(command)); }

const Text *process_capture(Strings command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    console_fail(EXIT_BAD_INPUT, "cannot open a pipe: %s", strerror(errno));
  pid_t child = process_fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    process_redirect(STDERR_FILENO, "/dev/null", O_WRONLY);
    become(command);
  }
  close(ends[1]);
  Text *output = NEW(Text);
  bool is_read = file_read_descriptor(ends[0], output);
  close(ends[0]);
  return process_wait(child) == 0 && is_read ? output : NULL;
}

void process_redirect(int descriptor, const char *path, int flags) {
  int opened = open(path, flags, 0600);
  if (opened < 0 || dup2(opened, descriptor) < 0)
    console_fail(EXIT_BAD_INPUT, "cannot open '%s': %s", path, strerror(errno));
  if (opened != descriptor)
    close(opened);
}

int process_core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
