// codegen/cuda/launch.h: the host code that runs one sweep on the device.
#pragma once
#include "ir/gpu.h"
#include "ir/print.h"

typedef struct Glue {
  Printer *printer;
  Text *out;
  const Unit *unit;
  const Plan *plan;
  const char *run, *arrays; // the names of the prange_gpu and of its arrays
  Map prefixes;             // from a prefix sweep to the name of its prange_prefix
  Vars states;              // those declared so far
  const Sweep *replaced;    // see GpuSweep
  Var *plans_run;           // once a relay has been printed
} Glue;

// Afterwards the sweep's results are host variables.
void print_launch(Glue *glue, const Sweep *sweep);
void print_leave_device_unless(Glue *glue, const char *test);
