// driver/launch/launch.h: `prange gcc ...`. Each source with a parallel loop becomes its one object file; the user's
// command then does all the rest, with prange's libraries if it links.
#pragma once
#include "driver/options.h"

int launch_compiler(const Options *options); // returns the exit status
