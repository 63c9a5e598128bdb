// runtime/gpu/sim/device.c: runtime/gpu/device.h in host memory, with checks, and with faults on request.
// Device memory is accessible only while the device works, so a stray access by the host faults. It starts poisoned,
// ends at an inaccessible page, and has a poisoned margin that is checked when it is released.
#define _GNU_SOURCE
#include "runtime/gpu/device.h"
#include "runtime/cpu/support.h"
#include "runtime/gpu/ranges.h"
#include "runtime/gpu/sim/threads.h"
#include <link.h>
#include <prange/sim.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, MULTIPROCESSORS = 2, THREADS_PER_MULTIPROCESSOR = 512, SHARED_BYTES = 99 << 10 };

enum { STAGE_BYTES = 128 << 10 };

typedef struct Block {
  Range used, pages; // one inaccessible page lies on either side of `pages`
  int device;
  bool is_users;
} Block;

const char prange_dev_name[] = "cudasim";
const char prange_dev_assertion[] = "an assertion failed"; // never given: here it ends the program by itself

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  Block *items;
  long count, capacity;
} blocks;
static _Thread_local int entered;
static const char *lasting_fault; // as on a GPU, every call fails after a kernel has

// PRANGE_SIM_FAULT=KIND:N makes each operation of that kind fail from the Nth on.
static bool is_injected(const char *kind, long *count) {
  const char *fault = getenv("PRANGE_SIM_FAULT");
  size_t length = strlen(kind);
  if (!fault || strncmp(fault, kind, length) != 0)
    return false;
  long from = fault[length] == ':' ? strtol(fault + length + 1, NULL, 10) : 1;
  return __atomic_add_fetch(count, 1, __ATOMIC_RELAXED) >= from;
}

const char *prange_dev_count(int *count) {
  static long calls;
  *count = (int)prange_environment_number("PRANGE_SIM_DEVICES", 0, 1);
  return is_injected("driver", &calls) ? "the driver is missing" : NULL;
}

const char *prange_dev_enter(int device, void *stream) {
  (void)stream;
  entered = device;
  return NULL;
}

void prange_dev_exit(void) {}

const char *prange_dev_start(DeviceLimits *limits) {
  *limits = (DeviceLimits){MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR, SHARED_BYTES, 1 << 20, STAGE_BYTES};
  return NULL;
}

// ---- Memory

static Block *find(long address) {
  for (long i = 0; i < blocks.count; i++)
    if (blocks.items[i].used.low <= address && address < blocks.items[i].used.high)
      return &blocks.items[i];
  return NULL;
}

static void protect(const Block *block, int access) {
  mprotect((void *)block->pages.low, (size_t)range_size(block->pages), access);
}

static void start_work(void) {
  pthread_mutex_lock(&lock);
  for (long i = 0; i < blocks.count; i++)
    if (blocks.items[i].is_users)
      protect(&blocks.items[i], PROT_READ | PROT_WRITE);
}

static const char *finish_work(void) {
  for (long i = 0; i < blocks.count; i++)
    if (blocks.items[i].is_users)
      protect(&blocks.items[i], PROT_NONE);
  const char *fault = lasting_fault;
  pthread_mutex_unlock(&lock);
  return fault;
}

bool prange_dev_is_loaded(void) { return __atomic_load_n(&blocks.capacity, __ATOMIC_RELAXED) > 0; }

bool prange_dev_owns(long address, Allocation *allocation) {
  if (prange_is_forked())
    return false;
  pthread_mutex_lock(&lock);
  const Block *block = find(address);
  if (block)
    *allocation = (Allocation){block->device, block->used.low, block->used.high, false};
  pthread_mutex_unlock(&lock);
  return block != NULL;
}

static const char *allocate(void **memory, size_t bytes, bool is_users) {
  static long calls;
  long page = sysconf(_SC_PAGESIZE), size = round_up((long)bytes + ALIGNMENT, page);
  bool is_refused = bytes > LONG_MAX / 2 || (!is_users && is_injected("memory", &calls));
  char *pages =
      is_refused ? MAP_FAILED : mmap(NULL, (size_t)(size + 2 * page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return "out of memory";
  if (mprotect(pages + page, (size_t)size, PROT_READ | PROT_WRITE) != 0) {
    munmap(pages, (size_t)(size + 2 * page));
    return "out of memory";
  }
  memset(pages + page, POISON, (size_t)size);
  *memory = pages + page + size - round_up((long)bytes, ALIGNMENT);
  start_work();
  APPEND(blocks, (Block){range_at(*memory, (long)bytes + !bytes), range_at(pages + page, size), entered, is_users});
  return finish_work();
}

const char *prange_dev_allocate(void **memory, size_t bytes) { return allocate(memory, bytes, false); }
const char *prange_dev_allocate_for_user(void **memory, size_t bytes) { return allocate(memory, bytes, true); }

const char *prange_dev_allocate_mailbox(void **memory, size_t bytes) {
  *memory = prange_gpu_malloc(bytes);
  return NULL;
}

static bool is_poisoned(Range range) {
  for (long address = range.low; address < range.high; address++)
    if (*(const unsigned char *)address != POISON)
      return false;
  return true;
}

const char *prange_dev_release(void *memory) {
  start_work();
  Block *block = find((long)memory);
  if (!block || block->used.low != (long)memory)
    prange_fail(NULL, "simulator: %p is not a device allocation", memory);
  if (!is_poisoned((Range){block->pages.low, block->used.low}) ||
      !is_poisoned((Range){block->used.high, block->pages.high}))
    prange_fail(NULL, "simulator: a kernel wrote outside a device allocation of %ld bytes", range_size(block->used));
  long page = sysconf(_SC_PAGESIZE);
  munmap((void *)(block->pages.low - page), (size_t)(range_size(block->pages) + 2 * page));
  *block = blocks.items[--blocks.count];
  return finish_work();
}

const char *prange_dev_release_for_user(void *memory) { return prange_dev_release(memory); }

static const char *copy(void *to, const void *from, size_t bytes, const void *on_device) {
  start_work();
  const Block *block = find((long)on_device);
  if (!block || (long)on_device + (long)bytes > block->used.high)
    prange_fail(NULL, "simulator: a copy of %zu bytes leaves its device allocation", bytes);
  memcpy(to, from, bytes);
  return finish_work();
}

const char *prange_dev_upload(void *to, const void *from, size_t bytes) { return copy(to, from, bytes, to); }
const char *prange_dev_download(void *to, const void *from, size_t bytes) { return copy(to, from, bytes, from); }
const char *prange_dev_move(void *to, const void *from, size_t bytes) { return copy(to, from, bytes, to); }

const char *prange_dev_clear(void *memory, size_t bytes) {
  memset(memory, 0, bytes);
  return lasting_fault;
}

const char *prange_dev_exchange(const Transfer *transfers, int count) {
  const char *error = NULL;
  for (const Transfer *at = transfers; !error && at < transfers + count; at++)
    error = at->is_upload ? prange_dev_upload(at->device, at->host, (size_t)at->bytes)
                          : prange_dev_download(at->host, at->device, (size_t)at->bytes);
  return error;
}

const char *prange_dev_finish_exchanges(void) { return lasting_fault; }

// ---- Kernels

const char *prange_dev_occupancy(const prange_kernel *kernel, long threads, long shared_bytes, int *blocks) {
  (void)kernel;
  *blocks = (int)max_long(1, min_long(THREADS_PER_MULTIPROCESSOR / threads, SHARED_BYTES / max_long(shared_bytes, 1)));
  return NULL;
}

static const prange_site *running_site;

static _Noreturn void report_access(long address, const char *what) {
  prange_sim_index thread = prange_sim.thread, block = prange_sim.block;
  prange_fail(running_site, "simulator: thread (%u,%u,%u) of block (%u,%u,%u) accesses %#lx, which is %s", thread.x,
              thread.y, thread.z, block.x, block.y, block.z, address, what);
}

static int is_constant(struct dl_phdr_info *image, size_t size, void *address) {
  (void)size;
  for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++)
    if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
        (size_t)address - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return 1;
  return 0;
}

void prange_sim_check_address(long address) {
  if (!prange_sim_is_thread_memory(address) && !find(address) && !dl_iterate_phdr(is_constant, (void *)address))
    report_access(address, "not device memory");
}

static _Thread_local bool is_in_kernel;
static struct sigaction outer_handler;

// A fault of another thread happens again, and then meets the program's own handler.
static void on_fault(int number, siginfo_t *fault, void *context) {
  (void)context;
  if (is_in_kernel)
    report_access((long)fault->si_addr, "out of bounds");
  sigaction(number, &outer_handler, NULL);
}

static void run_watched(const prange_kernel *kernel, const Grid *grid, void **arguments) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &outer_handler);
  is_in_kernel = true;
  prange_sim_run(kernel, grid, arguments);
  is_in_kernel = false;
  sigaction(SIGSEGV, &outer_handler, NULL);
}

static bool is_launchable(const Grid *grid) {
  const long *count = grid->blocks, *threads = grid->threads;
  return count[0] <= INT_MAX && count[1] <= 65535 && count[2] <= 65535 && threads[2] <= 64 &&
         threads[0] * threads[1] * threads[2] <= 1024 && grid->shared_bytes <= SHARED_BYTES;
}

const char *prange_dev_launch(const prange_kernel *kernel, const Grid *grid, void **arguments) {
  static long launches, kernels;
  if (!is_launchable(grid) || is_injected("launch", &launches))
    return "invalid launch configuration";
  start_work();
  running_site = grid->site;
  const char *earlier_fault = lasting_fault;
  if (is_injected("kernel", &kernels))
    lasting_fault = "an illegal memory access was encountered";
  else
    run_watched(kernel, grid, arguments);
  finish_work();
  return earlier_fault;
}

const char *prange_dev_wait(void) { return lasting_fault; }

const char *prange_dev_set_milestone(int number) {
  (void)number;
  return NULL;
}

const char *prange_dev_wait_for_milestone(int number) {
  (void)number;
  return lasting_fault;
}

// ---- No profiler watches the simulator

KernelFacts prange_dev_facts(const prange_kernel *kernel) {
  (void)kernel;
  return (KernelFacts){0};
}

void prange_dev_begin_range(const char *function, const char *file, int line) {
  (void)function, (void)file, (void)line;
}
void prange_dev_end_range(void) {}
