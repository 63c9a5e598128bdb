// driver/pipeline.h: the passes in their order, and the one loop that runs them.
#pragma once
#include "ir/unit.h"

// Stops after the first pass that finds an error in the user's program. Broken IR ends the program, naming its pass.
void pipeline_run(Unit *unit, bool dump_ir);

Strings pipeline_optional_passes(void); // the names that --disable takes
void pipeline_disable(Settings *settings, const char *name);

bool unit_has_remark(const Unit *unit, RemarkKind kind);
