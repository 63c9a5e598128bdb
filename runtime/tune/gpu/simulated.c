// runtime/tune/gpu/simulated.c: device_code.h for the simulator, whose kernels are C++ for the host.
#include "runtime/tune/c_compiler.h"
#include "runtime/tune/gpu/device_code.h"
#include "runtime/tune/process.h"
#include <prange/sim.h>

const char *prange_device_identity(int device) {
  (void)device;
  return "simulator";
}

void prange_device_flags(int device, Line *flags) {
  (void)device;
  prange_line_add(flags, " -x c++ -std=c++17 -O1 -DPRANGE_CUDASIM -fno-rtti -fno-exceptions -fno-threadsafe-statics"
                         " -fno-strict-aliasing");
}

static void *load(Bytes code, Line *error) {
#define IMPORT(name) {#name "_import", (void *)&name},
  static const Import imports[] = {PRANGE_SIM_IMPORTS(IMPORT){0}};
  return prange_c_load(code, imports, error);
}

const Compiler prange_device_compiler = {prange_c_identity, prange_c_compile, prange_process_interrupt, load};
