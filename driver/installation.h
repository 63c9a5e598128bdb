// driver/installation.h: where prange's headers and libraries are, and what generated code needs of a compiler.
// They are found relative to the executable, so a build tree and an installed tree work alike, and can be moved.
#pragma once
#include "ir/unit.h"

const char *installation_executable(void);
const char *installation_clang_folder(void); // NULL in a build folder
Strings installation_include_flags(void);

Strings installation_openmp_flags(void);        // for out.omp.c
Strings installation_archives(Backend backend); // in link order

const char *cuda_compiler(void); // CUDACXX, or nvcc; NULL if there is none
Strings cuda_libraries(void);

// What --cflags and --libs print.
Strings installation_cflags(Backend backend);
Strings installation_libs(Backend backend);
