/* prange/gpu_memory.h: device memory for programs that do not otherwise use CUDA, on the GPU and on the simulator.
   Marked loops use it in place. */
#pragma once
#include <stddef.h>

void *prange_device_alloc(size_t bytes); /* NULL if there is no GPU, or no room on it */
void prange_device_free(void *memory);
void prange_copy_to_device(void *to, const void *from, size_t bytes);
void prange_copy_to_host(void *to, const void *from, size_t bytes);
