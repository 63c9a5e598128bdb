#include "driver/installation.h"
#include "driver/options.h"
#include "driver/system/console.h"
#include "driver/system/files.h"
#include "driver/system/words.h"
#include <stdlib.h>

const char *installation_executable(void) {
  const char *path = path_real("/proc/self/exe");
  if (!path)
    console_fail(EXIT_BAD_INPUT, "cannot find prange's own folder: /proc is not mounted");
  return path;
}

static const char *installed(const char *path) {
  return path_within(path_folder(path_folder(installation_executable())), path);
}

// A native compiler searches /usr/include anyway, and a cross compiler must not.
Strings installation_include_flags(void) {
  const char *folder = installed("include");
  return string_equal(folder, "/usr/include") ? (Strings){0} : WORDS(format("-I%s", folder));
}

const char *installation_clang_folder(void) {
  const char *folder = installed("lib/prange/clang");
  return file_is_folder(folder) ? folder : NULL;
}

// Generated code reinterprets memory as vectors, and passes wide ones between functions of its own.
Strings installation_openmp_flags(void) {
  return WORDS("-fopenmp", "-fno-math-errno", "-fno-strict-aliasing", "-Wno-psabi");
}

Strings installation_archives(Backend backend) {
  Strings archives = {0};
  if (backend != BACKEND_OPENMP)
    PUSH(archives, installed(format("lib/libprange_%s.a", backend_name(backend))));
  if (backend == BACKEND_CUDA && !file_exists(archives.items[0]))
    console_fail(EXIT_BAD_CALL, "this prange was built without the CUDA toolkit, so it has no 'cuda' back end");
  PUSH(archives, installed("lib/libprange.a"));
  return archives;
}

const char *cuda_compiler(void) {
  const char *chosen = getenv("CUDACXX");
  if (chosen && *chosen)
    return path_of_program(chosen);
  const char *on_path = path_of_program("nvcc");
  return on_path ? on_path : path_of_program("/usr/local/cuda/bin/nvcc");
}

Strings cuda_libraries(void) {
  const char *nvcc = cuda_compiler();
  const char *toolkit = nvcc ? path_folder(path_folder(path_real(nvcc))) : "/usr/local/cuda";
  Strings folders = WORDS("lib64", "lib");
  FOR_EACH(folder, folders) {
    const char *archive = format("%s/%s/libcudart_static.a", toolkit, folder);
    if (file_exists(archive))
      return WORDS(archive, "-ldl", "-lrt");
  }
  return WORDS("-lcudart_static", "-ldl", "-lrt");
}

Strings installation_cflags(Backend backend) {
  Strings flags = installation_include_flags();
  words_append(&flags, installation_openmp_flags());
  if (backend == BACKEND_CUDASIM)
    ADD_WORDS(&flags, "-DPRANGE_CUDASIM");
  return flags;
}

// Where the C library has vector math, -lm brings it along.
Strings installation_libs(Backend backend) {
  Strings flags = installation_archives(backend);
  if (backend == BACKEND_CUDA)
    words_append(&flags, cuda_libraries());
  ADD_WORDS(&flags, "-fopenmp", "-lm", "-pthread");
  return flags;
}
