// transforms/gpu/map_gpu.c: which plans get kernels.
#include "ir/plan.h"
#include "transforms/passes.h"

void map_to_gpu(Unit *unit) {
  FOR_EACH(loop, unit->loops) {
    loop->backend = BACKEND_OPENMP;
    if (loop->plan && unit->settings.backend != BACKEND_OPENMP)
      remark_add(&loop->remarks, (Remark){.kind = REMARK_WARNING, .loc = loop->loc, .text = "loop has no kernel"});
  }
}
