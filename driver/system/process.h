// driver/system/process.h: child processes and the temporary folder. No shell ever sees a command.
// A signal that ends prange first ends its children and removes the folder.
#pragma once
#include "ir/text.h"
#include <sys/types.h>

enum { MAX_CHILDREN = 64 };

void process_handle_signals(void);
void process_hold_signals(bool hold);
// Cleans up as a signal would. Unlike exit, it is safe while another thread is at work.
_Noreturn void process_end_at_once(int status);

// Made on first use, and removed when the process that made it ends.
const char *process_temporary_folder(void);

// A status is the child's exit status, or 128 plus the signal that ended it.
pid_t process_fork(void);
pid_t process_start(Strings command);
int process_wait(pid_t child);
pid_t process_wait_for_any(int *status);
int process_run(Strings command);

// The command's standard output, or NULL if it failed. Its standard error is dropped.
const Text *process_capture(Strings command);

void process_redirect(int descriptor, const char *path, int flags);
int process_core_count(void);
