// runtime/cpu/timeline.c: PRANGE_TIMELINE, a file of events in the Chrome trace format. They are written as they come,
// and viewers also read the list that a crash leaves open.
#define _GNU_SOURCE
#include "runtime/cpu/support.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *file;
static bool has_opened;
static const char *separator = "[";

// A forked child would write its parent's buffer again.
static void forget_in_child(void) {
  if (file)
    __fpurge(file);
}

__attribute__((destructor)) static void close_file(void) {
  if (prange_is_forked())
    return;
  pthread_mutex_lock(&lock);
  if (file && (fputs("\n]\n", file) < 0 || fclose(file) != 0))
    prange_warn(NULL, "the timeline is incomplete: %s", strerror(errno));
  file = NULL;
  pthread_mutex_unlock(&lock);
}

// `%p` stands for the process's number, so that each MPI rank can have its own.
static void open_file(const char *pattern) {
  char path[4096];
  const char *mark = strstr(pattern, "%p");
  if (mark)
    (void)snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2);
  has_opened = true;
  pthread_atfork(NULL, NULL, forget_in_child);
  if (!(file = fopen(mark ? path : pattern, "we")))
    prange_warn(NULL, "cannot write the timeline '%s': %s", pattern, strerror(errno));
}

static void print_escaped(const char *text) {
  for (; *text; text++)
    (void)fprintf(file, *text == '"' || *text == '\\' || (unsigned char)*text < ' ' ? "\\u%04x" : "%c", *text);
}

static void print_span(const char *category, const prange_site *site, double started, double ended,
                       const char *detail) {
  (void)fprintf(file, "%s\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"", separator, category);
  print_escaped(site->file);
  (void)fprintf(file, ":%d %s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, \"dur\": %.3f, \"args\": {\"detail\": \"",
                site->line, category, getpid(), gettid(), 1e6 * started, 1e6 * (ended - started));
  print_escaped(detail);
  (void)fputs("\"}}", file);
  separator = ",";
}

void prange_timeline_span(const char *category, const prange_site *site, double started, const char *detail) {
  const char *pattern = prange_get_settings()->timeline;
  if (!pattern || !site || prange_is_forked())
    return;
  int saved_errno = errno;
  double ended = prange_clock();
  pthread_mutex_lock(&lock);
  if (!has_opened)
    open_file(pattern);
  if (file)
    print_span(category, site, started, ended, detail);
  pthread_mutex_unlock(&lock);
  errno = saved_errno;
}
