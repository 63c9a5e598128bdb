// runtime/gpu/cuda/device.c: runtime/gpu/device.h over the CUDA runtime.
#define _GNU_SOURCE
#include "runtime/gpu/device.h"
#include "runtime/gpu/cuda/staging.h"
#include <cuda.h>
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10, STAGE_BYTES = 32 << 20 };

const char prange_dev_name[] = "cuda";
const char prange_dev_assertion[] = "an assertion failed";

static cudaMemPool_t pools[MAX_DEVICES];
static cudaEvent_t milestones[MAX_DEVICES][PRANGE_RELAY_DEPTH];
static cudaEvent_t exchanges[MAX_DEVICES][2]; // the queue at the latest one, and at the one before
static _Thread_local struct {
  int device;
  cudaStream_t stream;
  void *outer; // the context that the thread had
} entered;

static const char *reason(cudaError_t error) {
  if (error == cudaSuccess)
    return NULL;
  (void)cudaGetLastError(); // the user's own checks must not find it
  return error == cudaErrorAssert ? prange_dev_assertion : cudaGetErrorString(error);
}

// ---- The driver, if someone has loaded it. Programs do not link to it, so that they also run where there is none.

static struct {
  __typeof__(cuPointerGetAttributes) *pointer_attributes; // set last
  __typeof__(cuCtxGetCurrent) *get_context;
  __typeof__(cuCtxSetCurrent) *set_context;
} driver;

// Stops at once if no library has been loaded since the last search.
static int find_driver(struct dl_phdr_info *library, size_t size, void *is_found) {
  static _Thread_local unsigned long long searched_at;
  (void)size;
  bool is_program = library->dlpi_name[0] == '\0';
  if (is_program && library->dlpi_adds == searched_at)
    return 1;
  searched_at = library->dlpi_adds;
  return *(bool *)is_found = strstr(library->dlpi_name, "libcuda.so") != NULL;
}

bool prange_dev_is_loaded(void) {
  if (__atomic_load_n(&driver.pointer_attributes, __ATOMIC_ACQUIRE))
    return true;
  bool is_found = false;
  dl_iterate_phdr(find_driver, &is_found);
  void *library = is_found ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library)
    return false;
  __atomic_store_n(&driver.get_context, dlsym(library, "cuCtxGetCurrent"), __ATOMIC_RELAXED);
  __atomic_store_n(&driver.set_context, dlsym(library, "cuCtxSetCurrent"), __ATOMIC_RELAXED);
  __atomic_store_n(&driver.pointer_attributes, dlsym(library, "cuPointerGetAttributes"), __ATOMIC_RELEASE);
  return true;
}

void *prange_cuda_context(void) {
  CUcontext context;
  return prange_dev_is_loaded() && driver.get_context(&context) == CUDA_SUCCESS ? context : NULL;
}

void prange_cuda_restore_context(void *context) {
  if (context)
    driver.set_context(context);
}

bool prange_dev_owns(long address, Allocation *allocation) {
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                 CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0, is_managed = 0;
  int device = 0;
  CUdeviceptr start = 0;
  size_t size = 0;
  void *answers[] = {&type, &device, &start, &size, &is_managed};
  if (!address || !prange_dev_is_loaded() ||
      driver.pointer_attributes(sizeof asked / sizeof *asked, asked, answers, (CUdeviceptr)address) != CUDA_SUCCESS ||
      (type != CU_MEMORYTYPE_DEVICE && !is_managed))
    return false;
  *allocation = (Allocation){device, (long)start, (long)(start + size), is_managed != 0};
  return true;
}

// ---- Devices

const char *prange_dev_count(int *count) {
  cudaError_t error = cudaGetDeviceCount(count);
  return error == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old" : reason(error);
}

const char *prange_dev_enter(int device, void *stream) {
  entered.device = device;
  entered.stream = stream;
  entered.outer = prange_cuda_context();
  return reason(cudaSetDevice(device));
}

// No other thread could wait for this one's own stream. A kernel's fault lasts, so the next wait still reports it.
void prange_dev_exit(void) {
  if (entered.stream == cudaStreamPerThread)
    (void)prange_dev_wait();
  prange_cuda_restore_context(entered.outer);
}

// The pool keeps up to a quarter of the device's memory between loops, and returns the rest for others to use.
const char *prange_dev_start(DeviceLimits *limits) {
  const struct {
    enum cudaDeviceAttr attribute;
    long *limit;
  } queries[] = {{cudaDevAttrMultiProcessorCount, &limits->multiprocessors},
                 {cudaDevAttrMaxThreadsPerMultiProcessor, &limits->threads_per_multiprocessor},
                 {cudaDevAttrMaxSharedMemoryPerBlockOptin, &limits->shared_per_block},
                 {cudaDevAttrL2CacheSize, &limits->cache_bytes}};
  size_t free_bytes, total_bytes;
  cudaError_t error = cudaMemGetInfo(&free_bytes, &total_bytes);
  for (size_t i = 0; !error && i < sizeof queries / sizeof *queries; i++) {
    int value = 0;
    error = cudaDeviceGetAttribute(&value, queries[i].attribute, entered.device);
    *queries[i].limit = value;
  }
  for (int i = 0; !error && i < PRANGE_RELAY_DEPTH; i++)
    error = cudaEventCreateWithFlags(&milestones[entered.device][i], cudaEventDisableTiming);
  for (int i = 0; !error && i < 2; i++)
    error = cudaEventCreateWithFlags(&exchanges[entered.device][i], cudaEventDisableTiming);
  limits->stage_bytes = STAGE_BYTES;
  struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                        .location = {cudaMemLocationTypeDevice, entered.device}};
  if (!error)
    error = cudaMemPoolCreate(&pools[entered.device], &properties);
  if (!error)
    error =
        cudaMemPoolSetAttribute(pools[entered.device], cudaMemPoolAttrReleaseThreshold, &(uint64_t){total_bytes / 4});
  return reason(error);
}

// ---- Memory

const char *prange_dev_allocate(void **memory, size_t bytes) {
  return reason(cudaMallocFromPoolAsync(memory, bytes, pools[entered.device], entered.stream));
}

const char *prange_dev_release(void *memory) { return reason(cudaFreeAsync(memory, entered.stream)); }
const char *prange_dev_allocate_for_user(void **memory, size_t bytes) { return reason(cudaMalloc(memory, bytes)); }
const char *prange_dev_release_for_user(void *memory) { return reason(cudaFree(memory)); }
const char *prange_dev_allocate_mailbox(void **memory, size_t bytes) { return reason(cudaMallocHost(memory, bytes)); }

const char *prange_dev_exchange(const Transfer *transfers, int count) {
  cudaEvent_t *events = exchanges[entered.device], previous = events[0];
  events[0] = events[1];
  events[1] = previous;
  cudaError_t error = cudaEventRecord(events[0], entered.stream);
  return reason(error ? error : prange_stage(entered.device, transfers, count, previous, entered.stream));
}

const char *prange_dev_finish_exchanges(void) { return reason(prange_finish_staging(entered.device)); }

static const char *copy_in_chunks(Transfer transfer) {
  cudaError_t error = cudaStreamSynchronize(entered.stream);
  if (!error)
    error = prange_stage(entered.device, &transfer, 1, NULL, entered.stream);
  cudaError_t later = prange_finish_staging(entered.device);
  return reason(error ? error : later);
}

static const char *copy(void *to, const void *from, size_t bytes, bool to_device) {
  char *host = to_device ? (char *)from : to, *device = to_device ? to : (char *)from;
  bool is_direct = prange_is_pinned(host);
  if (bytes >= STAGING_THRESHOLD && !is_direct)
    return copy_in_chunks((Transfer){host, device, (long)bytes, to_device});
  const char *error = reason(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, entered.stream));
  bool has_left_the_host = to_device && !is_direct; // the driver copies ordinary memory aside at once
  return error || has_left_the_host ? error : prange_dev_wait();
}

const char *prange_dev_upload(void *to, const void *from, size_t bytes) { return copy(to, from, bytes, true); }
const char *prange_dev_download(void *to, const void *from, size_t bytes) { return copy(to, from, bytes, false); }

const char *prange_dev_move(void *to, const void *from, size_t bytes) {
  return reason(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, entered.stream));
}

const char *prange_dev_clear(void *memory, size_t bytes) {
  return reason(cudaMemsetAsync(memory, 0, bytes, entered.stream));
}

// ---- Kernels

static cudaError_t allow_shared(const prange_kernel *kernel, long bytes) {
  if (bytes <= DEFAULT_SHARED_BYTES)
    return cudaSuccess;
  return cudaFuncSetAttribute(kernel->function, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
}

const char *prange_dev_occupancy(const prange_kernel *kernel, long threads, long shared_bytes, int *blocks) {
  cudaError_t error = allow_shared(kernel, shared_bytes);
  if (!error)
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel->function, (int)threads, (size_t)shared_bytes);
  return reason(error);
}

static dim3 dimensions(const long sizes[3]) {
  return (dim3){(unsigned)sizes[0], (unsigned)sizes[1], (unsigned)sizes[2]};
}

const char *prange_dev_launch(const prange_kernel *kernel, const Grid *grid, void **arguments) {
  cudaError_t error = allow_shared(kernel, grid->shared_bytes);
  if (!error)
    error = cudaLaunchKernel(kernel->function, dimensions(grid->blocks), dimensions(grid->threads), arguments,
                             (size_t)grid->shared_bytes, entered.stream);
  return reason(error);
}

const char *prange_dev_wait(void) { return reason(cudaStreamSynchronize(entered.stream)); }

const char *prange_dev_set_milestone(int number) {
  return reason(cudaEventRecord(milestones[entered.device][number], entered.stream));
}

const char *prange_dev_wait_for_milestone(int number) {
  return reason(cudaEventSynchronize(milestones[entered.device][number]));
}
