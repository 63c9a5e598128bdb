// driver/devices.h: the GPUs of this machine. The CUDA driver is loaded at run time, so prange needs no toolkit.
#pragma once
#include "ir/text.h"

Strings devices_architectures(void); // as in "sm_90", each once; empty without a GPU
void devices_describe(Text *out);
