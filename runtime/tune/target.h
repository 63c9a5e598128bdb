// runtime/tune/target.h: what the tuner needs to know of the CPU or of a GPU, and what it does for them.
#pragma once
#include "runtime/tune/search.h"
#include "runtime/tune/text.h"

#pragma GCC visibility push(hidden)

enum { MOST_OPTIONS = 32, MOST_FLAGS = 64 };

typedef struct Knob {
  const char *name;
  int freedom;                       // the PRANGE_TUNE_* that it needs
  const char *options[MOST_OPTIONS]; // the first is the untuned program's
  bool is_ranked;                    // as in Space
} Knob;

// Every target's knobs begin with these two. The versions are those that apply, in the order of the trial's list.
enum { KNOB_CODE, KNOB_VERSION };
enum { CODE_BUILT_IN, CODE_SPECIALISED };

typedef struct Compiler {
  const char *(*identity)(void); // tells it from others without running it; NULL if there is none
  // May run on a thread of its own. `flags` ends with NULL.
  Bytes (*compile)(const char *source, const char *const *flags, Line *error);
  void (*interrupt)(void);                // makes this and later compilations fail soon; may be NULL
  void *(*load)(Bytes code, Line *error); // for prange_trial.code
} Compiler;

// The circumstances of one call.
typedef struct Call {
  const struct Target *target;
  prange_trial *trial;
  const char *(*hardware)(const struct Call *call);
} Call;

typedef struct Target {
  Knob knobs[PRANGE_MOST_KNOBS];
  const Compiler *compiler;
  bool (*admit)(const Call *call, Choice *choice); // as in Space
  // Adds compiler flags, each after a space, and returns true; or returns false if built-in code can run the choice.
  bool (*add_flags)(const Call *call, Choice choice, Line *flags);
} Target;

static inline Choice choice_of(const prange_trial *trial) {
  Choice choice;
  __builtin_memcpy(choice.options, trial->options, sizeof choice.options);
  return choice;
}

// Fills in the trial's `version`, `code`, `options` and `timed`. It never waits for another thread.
void prange_tuner_choose(const Call *call);
void prange_tuner_record(const Call *call, double seconds); // if the trial is `timed`

#pragma GCC visibility pop
