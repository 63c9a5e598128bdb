// transforms/gpu/support.h: whether code can run on a GPU, and compute there what C says.
#pragma once
#include "ir/plan.h"

// Each returns NULL, or a remark whose text completes "the loop cannot run on the GPU: ...".
const Remark *sweep_obstacle(const Unit *unit, const Sweep *sweep);
const Remark *plan_obstacle(const Unit *unit, const Plan *plan);

bool runs_on_host(const Sweep *sweep);
Functions called_functions(const Stmt *code); // those with a body, at any depth
Stmt *sweep_code(const Sweep *sweep);         // all that its kernel holds; shares nodes with the sweep
