// driver/launch/assembly.h: joins assembly files, as `ld -r` joins objects, so that -S gives one file for one source.
#pragma once
#include "ir/text.h"

// Appends `assembly`, with `suffix` added to each of its local symbols.
void assembly_append(Text *out, const char *assembly, const char *suffix);
