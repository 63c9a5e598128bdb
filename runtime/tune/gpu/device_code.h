// runtime/tune/gpu/device_code.h: how kernels are compiled at run time. nvrtc.c and simulated.c each implement it.
#pragma once
#include "runtime/tune/target.h"

#pragma GCC visibility push(hidden)

extern const Compiler prange_device_compiler; // it loads a prange_kernel, for the device entered

// The tuner asks these under its lock.
const char *prange_device_identity(int device);
void prange_device_flags(int device, Line *flags);

#pragma GCC visibility pop
