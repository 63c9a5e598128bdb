// runtime/tune/process.h: runs a compiler so that the user's program cannot tell. No shell is involved, the program's
// `wait` finds no child and gets no SIGCHLD, and the compiler holds none of its files open.
#pragma once
#include "runtime/tune/text.h"

#pragma GCC visibility push(hidden)

enum { PROCESS_FILES = 4 };

bool prange_find_program(Line *path, const char *name); // in the absolute folders of PATH, unless it has a slash

// `files` become its descriptors from 0 on. Blocks the calling thread, which must have all signals blocked.
bool prange_process_run(char *const *words, char *const *environment, const int files[PROCESS_FILES]);
void prange_process_interrupt(void); // this run and all later ones

#pragma GCC visibility pop
