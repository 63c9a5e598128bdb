// driver/database.h: how a project compiles a file, according to its compile_commands.json.
#pragma once
#include "ir/arena.h"

// The compiler and the flags with which it reads `path`, valid in any working folder. Ends the program if not listed.
Strings database_command(const char *build_folder, const char *path);
