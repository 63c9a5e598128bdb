// transforms/gpu/host_steps.h: the steps of a plan as the host takes them when memory may be on the device.
#pragma once
#include "ir/gpu.h"

// Fills in `steps` and `device_step`, and the seeds of the sweeps. Needs `arrays`, and kernels for the sweeps.
void plan_host_steps(const Unit *unit, const Plan *plan, GpuPlan *gpu);
