// runtime/gpu/cuda/staging.h: large copies between ordinary host memory and the device.
// The driver stages those on one thread, which reaches a fraction of the link's speed; here several threads do.
#pragma once
#include "runtime/gpu/device.h"
#include <cuda_runtime_api.h>

enum { STAGING_THRESHOLD = 1 << 20 };

bool prange_is_pinned(const void *host);

// The calling thread's current context, or NULL. Both are in device.c.
void *prange_cuda_context(void);
void prange_cuda_restore_context(void *context);

// Starts the copies, in both directions at once. Downloads begin after the event `ready`, unless that is NULL, and what
// is queued on `stream` later comes after the uploads.
cudaError_t prange_stage(int device, const Transfer *transfers, int count, cudaEvent_t ready, cudaStream_t stream);
cudaError_t prange_finish_staging(int device); // all copies are complete on return
