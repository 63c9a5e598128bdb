// runtime/gpu/cuda/staging.c: each thread moves chunks through two pinned buffers, filling one while the other travels.
#include "runtime/gpu/cuda/staging.h"
#include "runtime/cpu/support.h"
#include "runtime/gpu/ranges.h"
#include <string.h>

// Longer chunks repay their calls to the driver better, but pinned memory is slow to get.
enum { MOST_LANES = 16, LARGEST_CHUNK = 2 << 20, SMALLEST_CHUNK = 256 << 10, CHUNKS_PER_LANE = 2 };

typedef struct Slot {
  char *buffer; // NULL if no pinned memory was to be had; the driver then stages the chunk
  long capacity;
  cudaEvent_t done;
  Transfer chunk; // the last one; empty once it is complete
} Slot;

typedef struct Lane {
  cudaStream_t stream;
  cudaEvent_t uploaded;
  bool has_uploaded; // in the latest job
  Slot slots[2];
  int next;
} Lane;

typedef struct Job {
  int device;
  const Transfer *transfers;
  int count;
  long chunk_bytes;
  long taken[2]; // chunks of the downloads, and of the uploads
  cudaEvent_t ready;
  cudaError_t error;
} Job;

static Lane lanes[MAX_DEVICES][MOST_LANES];
static int lanes_in_use[MAX_DEVICES];

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    cudaError_t error_ = call;                                                                                         \
    if (error_ != cudaSuccess)                                                                                         \
      return error_;                                                                                                   \
  } while (0)

bool prange_is_pinned(const void *host) {
  struct cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, host) == cudaSuccess && attributes.type == cudaMemoryTypeHost;
}

static cudaError_t prepare(Lane *lane) {
  cudaEvent_t *events[] = {&lane->uploaded, &lane->slots[0].done, &lane->slots[1].done};
  for (size_t i = 0; i < sizeof events / sizeof(cudaEvent_t *); i++)
    if (!*events[i])
      TRY(cudaEventCreateWithFlags(events[i], cudaEventDisableTiming));
  return lane->stream ? cudaSuccess : cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking);
}

// A slot has one of two sizes, so it grows at most once.
static void make_room(Slot *slot, long bytes) {
  if (bytes <= slot->capacity)
    return;
  if (slot->buffer)
    (void)cudaFreeHost(slot->buffer);
  slot->capacity = bytes <= LARGEST_CHUNK / 2 ? LARGEST_CHUNK / 2 : LARGEST_CHUNK;
  if (cudaMallocHost((void **)&slot->buffer, (size_t)slot->capacity) != cudaSuccess) {
    (void)cudaGetLastError();
    slot->buffer = NULL;
  }
}

static cudaError_t complete(Slot *slot) {
  Transfer chunk = slot->chunk;
  if (!chunk.bytes)
    return cudaSuccess;
  slot->chunk.bytes = 0;
  TRY(cudaEventSynchronize(slot->done));
  if (!chunk.is_upload && chunk.host)
    memcpy(chunk.host, slot->buffer, (size_t)chunk.bytes);
  return cudaSuccess;
}

// The chunk before it then completes, while this one travels.
static cudaError_t start(Lane *lane, Transfer chunk) {
  Slot *slot = &lane->slots[lane->next];
  lane->next ^= 1;
  TRY(complete(slot));
  bool is_direct = prange_is_pinned(chunk.host);
  if (!is_direct)
    make_room(slot, chunk.bytes);
  is_direct |= !slot->buffer;
  void *near = is_direct ? chunk.host : slot->buffer;
  if (chunk.is_upload && !is_direct)
    memcpy(near, chunk.host, (size_t)chunk.bytes);
  TRY(chunk.is_upload ? cudaMemcpyAsync(chunk.device, near, (size_t)chunk.bytes, cudaMemcpyHostToDevice, lane->stream)
                      : cudaMemcpyAsync(near, chunk.device, (size_t)chunk.bytes, cudaMemcpyDeviceToHost, lane->stream));
  slot->chunk = chunk;
  slot->chunk.host = is_direct ? NULL : chunk.host;
  return cudaEventRecord(slot->done, lane->stream);
}

// Empty if there is none left.
static Transfer take_chunk(Job *job, bool is_upload) {
  long number = __atomic_fetch_add(&job->taken[is_upload], 1, __ATOMIC_RELAXED);
  for (const Transfer *whole = job->transfers; whole < job->transfers + job->count; whole++) {
    long chunks = whole->is_upload == is_upload ? divide_up(whole->bytes, job->chunk_bytes) : 0;
    long at = number * job->chunk_bytes;
    if (number < chunks)
      return (Transfer){whole->host + at, whole->device + at, min_long(job->chunk_bytes, whole->bytes - at), is_upload};
    number -= chunks;
  }
  return (Transfer){0};
}

static cudaError_t move_chunks(Job *job, Lane *lane, bool is_upload) {
  bool has_moved = false;
  for (Transfer chunk; (chunk = take_chunk(job, is_upload)).bytes; has_moved = true) {
    if (!has_moved && !is_upload && job->ready)
      TRY(cudaStreamWaitEvent(lane->stream, job->ready, 0));
    TRY(start(lane, chunk));
  }
  if (!has_moved || !is_upload)
    return cudaSuccess;
  lane->has_uploaded = true;
  return cudaEventRecord(lane->uploaded, lane->stream);
}

// Half of the lanes begin with each direction, and then help the others.
static cudaError_t work_lane(Job *job, Lane *lane, bool uploads_first) {
  lane->has_uploaded = false;
  TRY(prepare(lane));
  TRY(move_chunks(job, lane, uploads_first));
  return move_chunks(job, lane, !uploads_first);
}

static cudaError_t drain_lane(Lane *lane) {
  cudaError_t first = complete(&lane->slots[lane->next]), second = complete(&lane->slots[lane->next ^ 1]);
  return first ? first : second;
}

// The thread may be one of the user's, with a device of its own.
static void run_lane(long index, void *context) {
  Job *job = context;
  Lane *lane = &lanes[job->device][index];
  void *outer = prange_cuda_context();
  cudaError_t error = cudaSetDevice(job->device);
  if (!error)
    error = job->count ? work_lane(job, lane, index % 2 == 0) : drain_lane(lane);
  if (error)
    __atomic_store_n(&job->error, error, __ATOMIC_RELAXED);
  prange_cuda_restore_context(outer);
}

cudaError_t prange_stage(int device, const Transfer *transfers, int count, cudaEvent_t ready, cudaStream_t stream) {
  long bytes = 0;
  for (int i = 0; i < count; i++)
    bytes += transfers[i].bytes;
  if (!bytes)
    return cudaSuccess;
  long most = min_long(prange_thread_count(), MOST_LANES);
  long lane_count = max_long(min_long(most, bytes / ((long)CHUNKS_PER_LANE * SMALLEST_CHUNK)), 1);
  Job job = {.device = device, .transfers = transfers, .count = count, .ready = ready};
  job.chunk_bytes = min_long(round_up(divide_up(bytes, CHUNKS_PER_LANE * lane_count), 4096), LARGEST_CHUNK);
  lanes_in_use[device] = (int)max_long(lanes_in_use[device], lane_count);
  prange_for_each((int)lane_count, lane_count, run_lane, &job);
  TRY(job.error);
  for (const Lane *lane = lanes[device]; lane < lanes[device] + lane_count; lane++)
    if (lane->has_uploaded) // by this thread, since cudaStreamPerThread names another stream on each
      TRY(cudaStreamWaitEvent(stream, lane->uploaded, 0));
  return cudaSuccess;
}

cudaError_t prange_finish_staging(int device) {
  Job job = {.device = device};
  int count = lanes_in_use[device];
  lanes_in_use[device] = 0;
  if (count)
    prange_for_each(count, count, run_lane, &job);
  return job.error;
}
