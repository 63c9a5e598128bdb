// driver/limits.h: the last resort against input that would take the compiler too long, or too much memory.
// The analyses have budgets of their own, past which a loop stays serial. This catches what gets by them.
#pragma once

typedef struct LimitedWork {
  void (*run)(void *context);
  void *context;
  const char *path;     // of the file that is worked on
  int status_if_beyond; // with which the process ends, after a message
} LimitedWork;

// Runs the work on a stack that is deep enough for any accepted input.
void limits_run(LimitedWork work);

// Called by the work: a file with many loops may take longer.
void limits_allow_for_loops(int count);
