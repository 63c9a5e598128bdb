// runtime/gpu/cuda/staging.h: large copies between ordinary host memory and the device.
// The driver stages those on one thread, which reaches a fraction of the link's speed; here several threads do.
#pragma once
#include <cuda_runtime_api.h>
#include <stdbool.h>

enum { STAGING_THRESHOLD = 1 << 20 };

// Both sides must be ready, and the copy is complete on return.
cudaError_t prange_staged_copy(int device, void *to, const void *from, size_t bytes, bool to_device);
