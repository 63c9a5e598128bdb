// driver/launch/objects.h: which back end the objects of a link were built for, so that it need not repeat --backend.
// It sees the objects and archives that the command names, or finds through -L.
#pragma once
#include "driver/launch/command.h"
#include "ir/unit.h"

Backend backend_of_inputs(const Command *command); // BACKEND_OPENMP unless one of them has GPU loops
