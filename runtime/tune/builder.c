// runtime/tune/builder.c: see builder.h.
#include "runtime/tune/builder.h"
#include "runtime/tune/cache.h"
#include "runtime/tune/headers.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_BYTES = 64 << 20 }; // NVRTC recurses deeply

typedef struct Build {
  struct Build *next;
  Digest key;
  Order order;
  bool is_ordered;
  Bytes bytes; // until they are loaded
  Delivery delivery;
} Build;

static Build *builds;
static Build *current; // the thread's, until it has been joined
static pthread_t thread;
static bool is_busy, is_stopped;

// Runs a function when the calling thread ends; if that is by `exit`, before every other handler.
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;

static void fail(Build *build, const Line *error) {
  build->delivery.has_failed = true;
  prange_trace("tune", build->order.site, "event=failed %s: %.*s", build->order.summary.text,
               (int)strcspn(error->text, "\n"), error->text);
}

static Bytes compile(const Order *order, Line *error) {
  Line words = order->flags;
  const char *flags[MOST_FLAGS + 1] = {0};
  char *rest = NULL;
  for (int i = 0; i < MOST_FLAGS && (flags[i] = strtok_r(i ? NULL : words.text, " ", &rest)); i++)
    continue;
  char *source = prange_with_headers(order->source);
  Bytes bytes = source ? order->compiler->compile(source, flags, error) : (Bytes){0};
  free(source);
  return bytes;
}

static void *run_build(void *argument) {
  Build *build = argument;
  const Order *order = &build->order;
  Line error = {0}, title = {0};
  double started = prange_clock();
  build->bytes = compile(order, &error);
  build->delivery.seconds = prange_clock() - started;
  prange_timeline_span("compile", order->site, started, order->summary.text);
  if (build->bytes.data) {
    prange_trace("tune", order->site, "event=compiled %s ms=%.0f", order->summary.text, 1e3 * build->delivery.seconds);
    prange_line_add(&title, "%s:%d %s", order->site->file, order->site->line, order->summary.text);
    prange_cache_store(build->key, "code", title.text, build->bytes.data, build->bytes.size);
  } else {
    fail(build, &error);
  }
  __atomic_store_n(&is_busy, false, __ATOMIC_RELEASE);
  return NULL;
}

bool prange_builder_is_busy(void) { return __atomic_load_n(&is_busy, __ATOMIC_ACQUIRE); }

static void join(void) {
  if (current)
    pthread_join(thread, NULL);
  current = NULL;
}

// A compiler inside this process must be done before `exit` destroys its static objects.
static void outlast_build(void *unused) {
  (void)unused;
  while (prange_builder_is_busy() && !prange_is_forked())
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void watch_exit(void) {
  static _Thread_local bool is_watching;
  if (!is_watching)
    __cxa_thread_atexit_impl(outlast_build, NULL, (void *)&__dso_handle);
  is_watching = true;
}

// The thread takes none of the program's signals.
static void start(Build *build) {
  pthread_attr_t attributes;
  sigset_t all, before;
  sigfillset(&all);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  if (!build->order.compiler->interrupt)
    watch_exit();
  build->is_ordered = true;
  __atomic_store_n(&is_busy, true, __ATOMIC_RELEASE);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread, &attributes, run_build, build) == 0) {
    current = build;
  } else {
    __atomic_store_n(&is_busy, false, __ATOMIC_RELEASE);
    fail(build, &(Line){.text = "no thread can be started"});
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
}

static Build *build_for(const Order *order) {
  Digest key = prange_digest_string(order->origin, order->flags.text);
  for (Build *build = builds; build; build = build->next)
    if (build->key == key)
      return build;
  Build *build = malloc(sizeof *build);
  if (!build)
    return NULL;
  *build = (Build){.next = builds, .key = key, .order = *order, .bytes = prange_cache_fetch(key)};
  build->is_ordered = build->bytes.data != NULL;
  return builds = build;
}

static void load(Build *build) {
  Line error = {0};
  if (!(build->delivery.code = build->order.compiler->load(build->bytes, &error)))
    fail(build, &error);
  free(build->bytes.data);
  build->bytes = (Bytes){0};
}

Delivery prange_build(const Order *order, Effort effort) {
  Build *build = build_for(order);
  if (!build)
    return (Delivery){.has_failed = true};
  if (effort == EFFORT_WAIT || !prange_builder_is_busy())
    join();
  if (!build->is_ordered && effort != EFFORT_LOOK_UP && !current && !is_stopped)
    start(build);
  if (effort == EFFORT_WAIT)
    join();
  if (build == current)
    return (Delivery){0};
  if (build->bytes.data)
    load(build);
  Delivery delivery = build->delivery;
  build->delivery.seconds = 0;
  return delivery;
}

void prange_builder_stop(void) {
  is_stopped = true;
  if (current && current->order.compiler->interrupt)
    current->order.compiler->interrupt();
  join();
}
