// transforms/gpu/claims.h: a kernel for the guard that no iteration touches what another writes. It enters each touch
// in a table of owners. That has whole cells and a limited size, so it can pass the guard, but only the host fails it.
#pragma once
#include "ir/gpu.h"

// A sweep, with its kernels, whose one state is 0 if the touches of `inspection` are free of conflict. It `is_needed`
// where its table is small enough. NULL if no kernel can tell.
Sweep *claiming_sweep(const Unit *unit, const Plan *plan, const GpuPlan *gpu, const Sweep *inspection);
