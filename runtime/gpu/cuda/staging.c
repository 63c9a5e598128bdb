// runtime/gpu/cuda/staging.c: each thread moves chunks through two pinned buffers, filling one while the other travels.
#include "runtime/gpu/cuda/staging.h"
#include "runtime/cpu/support.h"
#include "runtime/gpu/device.h"
#include "runtime/gpu/ranges.h"
#include <string.h>

// A chunk is long enough to repay its calls to the driver, and short enough to stay in a core's cache.
enum { MOST_LANES = 16, LARGEST_CHUNK = 1 << 20, SMALLEST_CHUNK = 256 << 10 };

typedef struct Lane {
  cudaStream_t stream;
  cudaEvent_t done[2];
  char *buffers; // NULL until the lane is ready
} Lane;

typedef struct Copy {
  int device;
  char *to;
  const char *from;
  long bytes, chunk;
  bool to_device;
  long next; // the first byte that no lane has taken
  cudaError_t error;
} Copy;

static Lane lanes[MAX_DEVICES][MOST_LANES];

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    cudaError_t error_ = call;                                                                                         \
    if (error_ != cudaSuccess)                                                                                         \
      return error_;                                                                                                   \
  } while (0)

static cudaError_t prepare(Lane *lane) {
  if (lane->buffers)
    return cudaSuccess;
  if (!lane->stream)
    TRY(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking));
  for (int side = 0; side < 2; side++)
    if (!lane->done[side])
      TRY(cudaEventCreateWithFlags(&lane->done[side], cudaEventDisableTiming));
  return cudaMallocHost((void **)&lane->buffers, 2L * LARGEST_CHUNK);
}

static Range take_chunk(Copy *copy) {
  long low = __atomic_fetch_add(&copy->next, copy->chunk, __ATOMIC_RELAXED);
  return (Range){low, min_long(low + copy->chunk, copy->bytes)};
}

static char *buffer(const Lane *lane, int side) { return lane->buffers + (long)side * LARGEST_CHUNK; }

static cudaError_t send_chunks(Copy *copy, Lane *lane) {
  Range chunk;
  for (int side = 0; !range_is_empty(chunk = take_chunk(copy)); side ^= 1) {
    size_t size = (size_t)range_size(chunk);
    TRY(cudaEventSynchronize(lane->done[side]));
    memcpy(buffer(lane, side), copy->from + chunk.low, size);
    TRY(cudaMemcpyAsync(copy->to + chunk.low, buffer(lane, side), size, cudaMemcpyHostToDevice, lane->stream));
    TRY(cudaEventRecord(lane->done[side], lane->stream));
  }
  return cudaStreamSynchronize(lane->stream);
}

static cudaError_t receive_chunks(Copy *copy, Lane *lane) {
  Range arriving = {0};
  for (int side = 0;; side ^= 1) {
    Range chunk = take_chunk(copy);
    if (!range_is_empty(chunk)) {
      TRY(cudaMemcpyAsync(buffer(lane, side), copy->from + chunk.low, (size_t)range_size(chunk), cudaMemcpyDeviceToHost,
                          lane->stream));
      TRY(cudaEventRecord(lane->done[side], lane->stream));
    }
    if (!range_is_empty(arriving)) {
      TRY(cudaEventSynchronize(lane->done[side ^ 1]));
      memcpy(copy->to + arriving.low, buffer(lane, side ^ 1), (size_t)range_size(arriving));
    }
    if (range_is_empty(chunk))
      return cudaSuccess;
    arriving = chunk;
  }
}

static cudaError_t work_lane(Copy *copy, Lane *lane) {
  TRY(cudaSetDevice(copy->device));
  if (prepare(lane) != cudaSuccess) // no pinned memory: the other lanes, or the driver, take over
    return cudaSuccess;
  return copy->to_device ? send_chunks(copy, lane) : receive_chunks(copy, lane);
}

static void run_lane(long index, void *context) {
  Copy *copy = context;
  cudaError_t error = work_lane(copy, &lanes[copy->device][index]);
  if (error != cudaSuccess)
    __atomic_store_n(&copy->error, error, __ATOMIC_RELAXED);
}

cudaError_t prange_staged_copy(int device, void *to, const void *from, size_t bytes, bool to_device) {
  long count = min_long(min_long(prange_thread_count(), MOST_LANES), (long)bytes / (2L * SMALLEST_CHUNK));
  Copy copy = {.device = device, .to = to, .from = from, .bytes = (long)bytes, .to_device = to_device};
  copy.chunk = min_long(round_up(copy.bytes / (2 * count), 4096), LARGEST_CHUNK);
  prange_for_each((int)count, count, run_lane, &copy);
  if (copy.next > 0 || copy.error != cudaSuccess)
    return copy.error;
  TRY(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  return cudaStreamSynchronize(NULL);
}
