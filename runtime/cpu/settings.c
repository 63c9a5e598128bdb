// runtime/cpu/settings.c: what the environment asks for. A value that makes no sense is ignored, with a warning.
#define _GNU_SOURCE
#include "runtime/cpu/support.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

double prange_environment_number(const char *name, double least, double fallback) {
  const char *text = getenv(name);
  if (!text || !*text)
    return fallback;
  int saved_errno = errno;
  char *end = NULL;
  double value = strtod(text, &end);
  errno = saved_errno;
  if (*end == '\0' && value >= least)
    return value;
  prange_warn(NULL, "ignoring %s=%s: expected a number of at least %g", name, text, least);
  return fallback;
}

bool prange_environment_flag(const char *name) {
  const char *text = getenv(name);
  return text && *text && strcmp(text, "0") != 0;
}

const prange_settings *prange_known_settings;

static void read_once(void) {
  static prange_settings settings;
  double threads = prange_environment_number("PRANGE_NUM_THREADS", 1, 0);
  settings = (prange_settings){
      .threads = threads < MOST_THREADS ? (int)threads : MOST_THREADS,
      .min_work = prange_environment_number("PRANGE_MIN_WORK", 0, -1),
      .trace = prange_environment_flag("PRANGE_TRACE"),
      .prints_profile = prange_environment_flag("PRANGE_PROFILE"),
      .timeline = prange_environment_flag("PRANGE_TIMELINE") ? secure_getenv("PRANGE_TIMELINE") : NULL,
  };
  settings.profile = settings.prints_profile || settings.timeline;
  __atomic_store_n(&prange_known_settings, &settings, __ATOMIC_RELEASE);
}

const prange_settings *prange_read_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_once);
  return prange_known_settings;
}
