// Compiles the prange_tunable in the file TUNABLE with the given flags, as the tuner would on a GPU.
#include "runtime/tune/gpu/device_code.h"
#include "runtime/tune/headers.h"
#include <stdio.h>

#include TUNABLE

int main(int argc, char **argv) {
  Line error = {0};
  if (argc < 2 || !prange_device_compiler.identity())
    return 2;
  Bytes code = prange_device_compiler.compile(prange_with_headers(tunable.source), (const char **)argv + 1, &error);
  fputs(error.text, stderr);
  return !code.data || !fwrite(code.data, code.size, 1, stdout);
}
