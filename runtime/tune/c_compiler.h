// runtime/tune/c_compiler.h: the system's C compiler, whose shared objects are loaded into the program.
#pragma once
#include "runtime/tune/target.h"

__attribute__((visibility("hidden"))) extern const Compiler prange_c_compiler;
