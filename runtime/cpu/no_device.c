// runtime/cpu/no_device.c: the device queries of a program built for the CPU. The GPU libraries have their own.
#include <prange/runtime.h>

__attribute__((weak)) int prange_device_count(void) { return 0; }

__attribute__((weak)) int prange_set_device(int device) {
  (void)device;
  return -1;
}

__attribute__((weak)) void prange_set_stream(void *stream) { (void)stream; }
