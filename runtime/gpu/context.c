// runtime/gpu/context.c: starts devices on first use, and chooses one for each thread.
#include "runtime/gpu/context.h"
#include "runtime/gpu/residency.h"
#include <prange/gpu_memory.h>
#include <stdlib.h>

static Context contexts[MAX_DEVICES];
static Context *first_started; // where a thread that has used no device looks for other threads' `data` blocks
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t counted = PTHREAD_ONCE_INIT;
static int device_count;
static const char *why_none;

static _Thread_local Context *current;
static _Thread_local int chosen = -1, depth;
static _Thread_local void *stream;

static void count_devices(void) {
  why_none = prange_dev_count(&device_count);
  device_count = why_none ? 0 : (int)min_long(device_count, MAX_DEVICES);
}

int prange_device_count(void) {
  pthread_once(&counted, count_devices);
  return prange_is_forked() ? 0 : device_count;
}

static int default_device(void) {
  static const char *const ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                      "PMI_LOCAL_RANK", "SLURM_LOCALID"};
  double device = prange_environment_number("PRANGE_DEVICE", 0, -1);
  if (device >= 0)
    return device < MAX_DEVICES ? (int)device : MAX_DEVICES;
  for (size_t i = 0; device < 0 && i < sizeof ranks / sizeof *ranks; i++)
    device = prange_environment_number(ranks[i], 0, -1);
  return device < 0 || device > INT_MAX ? 0 : (int)device % device_count;
}

static const char *prepare(Context *context) {
  const prange_signals signals = {.first_found = LONG_MAX};
  const char *error = prange_dev_start(&context->limits);
  const long cell_count = (long)PRANGE_RELAY_DEPTH * PRANGE_RELAY_CELLS;
  if (!error)
    error = prange_dev_allocate_mailbox(&context->mailbox, MAILBOX_BYTES + PRANGE_RELAY_DEPTH * LARGEST_STATE_BYTES);
  if (!error)
    error = prange_dev_allocate(&context->partials, PARTIALS_BYTES + cell_count * sizeof(prange_cell) + sizeof signals);
  if (!error) {
    context->cells = (prange_cell *)((char *)context->partials + PARTIALS_BYTES);
    context->signals = (prange_signals *)(context->cells + cell_count);
  }
  if (!error)
    error = prange_dev_upload(context->signals, &signals, sizeof signals);
  return error ? error : prange_dev_wait();
}

static const char *start(int device) {
  static struct {
    bool was_tried;
    const char *error;
  } attempts[MAX_DEVICES];
  Context *context = &contexts[device];
  pthread_mutex_lock(&start_lock);
  if (!attempts[device].was_tried) {
    context->device = device;
    pthread_mutex_init(&context->lock, NULL);
    const char *error = prange_dev_enter(device, NULL);
    attempts[device].was_tried = true;
    attempts[device].error = error ? error : prepare(context);
    prange_dev_exit();
    if (!attempts[device].error && !first_started)
      __atomic_store_n(&first_started, context, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&start_lock);
  return attempts[device].error;
}

void prange_context_trace_copy(prange_site *site, const char *to, const char *name, long bytes) {
  prange_trace("copy", site, "to=%s array=%s bytes=%ld", to, name, bytes);
  prange_profile_copy(site, bytes);
}

void prange_context_check(const Context *context, const char *error) {
  if (error == prange_dev_assertion)
    abort();
  if (error)
    prange_fail(context->pending, "the GPU failed, and results are lost: %s", error);
}

void prange_context_wait(Context *context) {
  if (context->pending)
    prange_context_check(context, prange_dev_wait());
  context->pending = NULL;
}

void prange_context_lock(Context *context) {
  if (depth++ > 0)
    return;
  pthread_mutex_lock(&context->lock);
  if (context->stream != stream) { // only one stream at a time has work of ours
    prange_context_check(context, prange_dev_enter(context->device, context->stream));
    prange_context_wait(context);
    prange_dev_exit();
    context->stream = stream;
  }
  prange_context_check(context, prange_dev_enter(context->device, stream));
}

void prange_context_unlock(Context *context) {
  if (--depth > 0)
    return;
  prange_dev_exit();
  pthread_mutex_unlock(&context->lock);
}

Context *prange_context_peek(void) {
  Context *context = current ? current : __atomic_load_n(&first_started, __ATOMIC_ACQUIRE);
  if (!context || prange_is_forked())
    return NULL;
  prange_context_lock(context);
  return context;
}

// What is resident on the thread's old device must be on the host before it moves to another.
static void switch_to(Context *context) {
  Context *old = current;
  if (old && old != context) {
    prange_context_lock(old);
    prange_resident_surrender(old, EVERYWHERE);
    prange_context_wait(old);
    prange_context_unlock(old);
  }
  current = context;
}

static const char *select_device(int device) {
  if (prange_device_count() == 0)
    return why_none ? why_none : "no device was found";
  if (device < 0)
    device = chosen >= 0 ? chosen : default_device();
  if (device >= device_count)
    return "PRANGE_DEVICE names none that exists";
  const char *error = start(device);
  if (!error)
    switch_to(&contexts[device]);
  return error;
}

static void report_absence(prange_site *site, const char *why) {
  static bool has_warned;
  if (prange_environment_flag("PRANGE_REQUIRE_GPU"))
    prange_fail(site, "no usable GPU, and PRANGE_REQUIRE_GPU is set: %s", why);
  if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    prange_warn(site, "no usable GPU, so loops run on the CPU: %s", why);
}

Context *prange_context_open(prange_site *site, int device) {
  if (prange_is_forked()) // CUDA does not survive a fork
    return NULL;
  const char *error = current && (device < 0 || device == current->device) ? NULL : select_device(device);
  if (error) {
    report_absence(site, error);
    return NULL;
  }
  prange_context_lock(current);
  return current;
}

int prange_set_device(int device) {
  if (device < 0 || device >= prange_device_count() || select_device(device))
    return -1;
  chosen = device;
  return 0;
}

void prange_set_stream(void *cuda_stream) {
  stream = cuda_stream;
  Context *context = prange_context_peek(); // finishes with the old stream while it still exists
  if (context)
    prange_context_unlock(context);
}

// ---- <prange/gpu_memory.h>

void *prange_device_alloc(size_t bytes) {
  Context *context = prange_context_open(NULL, -1);
  if (!context)
    return NULL;
  void *memory;
  const char *error = prange_dev_allocate_for_user(&memory, bytes);
  prange_context_unlock(context);
  return error ? NULL : memory;
}

static Context *open_owner(const void *memory) {
  Allocation allocation;
  Context *context = prange_dev_owns((long)memory, &allocation) ? prange_context_open(NULL, allocation.device) : NULL;
  if (!context)
    prange_fail(NULL, "%p is not device memory", memory);
  return context;
}

static void finish(Context *context, const char *error) {
  prange_context_check(context, error);
  prange_context_unlock(context);
}

void prange_device_free(void *memory) {
  if (memory) {
    Context *context = open_owner(memory);
    finish(context, prange_dev_release_for_user(memory));
  }
}

void prange_copy_to_device(void *to, const void *from, size_t bytes) {
  Context *context = open_owner(to);
  const char *error = prange_dev_upload(to, from, bytes);
  finish(context, error ? error : prange_dev_wait()); // the next to use the bytes may be on another stream
}

void prange_copy_to_host(void *to, const void *from, size_t bytes) {
  Context *context = open_owner(from);
  finish(context, prange_dev_download(to, from, bytes));
}
