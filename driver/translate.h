// driver/translate.h: `prange file.c -o out.c`, which writes the generated files for the user to read or build.
#pragma once
#include "driver/options.h"

int translate_file(const Options *options); // returns the exit status
