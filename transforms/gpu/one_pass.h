// transforms/gpu/one_pass.h: a scan or filter in one kernel, which reads its input from device memory once.
#pragma once
#include "ir/gpu.h"

// The plan with such a sweep among its steps, or else the plan itself. If that sweep has a GpuSweep that `is_needed`
// only at times, the prefix and main sweeps follow it.
const Plan *with_scan_in_one_pass(const Unit *unit, const Plan *plan, const GpuPlan *gpu);
