// transforms/gpu/residency.h: where a function's own code may touch memory that its loops have left on the device.
// It errs towards marking too much, which costs copies and never a result.
#pragma once
#include "ir/gpu.h"

// Needs to know which plans have kernels. NULL if there is no place for some mark, or nothing to gain.
const Residency *find_residency(const Unit *unit, const Function *function);
