// runtime/tune/gpu/nvrtc.c: device_code.h over NVRTC. That library is large, so it is opened only to compile.
#include "runtime/gpu/device.h"
#include "runtime/tune/gpu/device_code.h"
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static int attribute(enum cudaDeviceAttr which, int device) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, device);
  return value;
}

static int architecture(int device) {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

// Its name would take milliseconds to ask for.
const char *prange_device_identity(int device) {
  static Line identity;
  identity = (Line){0};
  prange_line_add(&identity, "sm_%d %d %d %d", architecture(device), attribute(cudaDevAttrMultiProcessorCount, device),
                  attribute(cudaDevAttrL2CacheSize, device), attribute(cudaDevAttrGlobalMemoryBusWidth, device));
  return identity.text;
}

void prange_device_flags(int device, Line *flags) { prange_line_add(flags, " -arch=sm_%d", architecture(device)); }

// ---- Finding it

static Line path, description;

static bool is_in(const char *folder, const char *below) {
  path = (Line){0};
  prange_line_add(&path, "%s%s/libnvrtc.so.%d", folder ? folder : "", below, CUDART_VERSION / 1000);
  return folder && *folder == '/' && prange_describe_file(&description, path.text);
}

// Elsewhere the loader may know of one.
static void find(void) {
  const char *chosen = getenv("PRANGE_TUNE_NVRTC");
  if (chosen && *chosen) {
    prange_line_add(&path, "%s", chosen);
    prange_describe_file(&description, chosen);
  } else if (!is_in(getenv("CUDA_HOME"), "/lib64") && !is_in(PRANGE_CUDA_LIBRARIES, "") &&
             !is_in("/usr/local/cuda", "/lib64")) {
    path = (Line){0};
    prange_line_add(&path, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    description = path;
  }
}

static const char *identity(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find);
  return description.length ? description.text : NULL;
}

// ---- Compiling. Each function returns 0 for success.

typedef struct Program *Program;

static struct {
  int (*create)(Program *program, const char *source, const char *name, int header_count, void *headers, void *names);
  int (*name_expression)(Program program, const char *expression);
  int (*compile)(Program program, int count, const char *const *options);
  int (*log_size)(Program program, size_t *size);
  int (*log)(Program program, char *log);
  int (*code_size)(Program program, size_t *size);
  int (*code)(Program program, char *code);
  int (*destroy)(Program *program);
} nvrtc;

// NVRTC opens this one by name, and so finds it beside itself only if it is loaded already.
static void open_builtins(void *library) {
  int (*version)(int *major, int *minor) = (int (*)(int *, int *))dlsym(library, "nvrtcVersion"), major, minor;
  const char *slash = strrchr(path.text, '/');
  Line builtins = {0};
  if (!slash || !version || version(&major, &minor) != 0)
    return;
  prange_line_add(&builtins, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - path.text), path.text, major, minor);
  dlopen(builtins.text, RTLD_LAZY | RTLD_LOCAL);
}

static bool open_library(Line *error) {
  const struct {
    const char *name;
    void *slot;
  } functions[] = {
      {"nvrtcCreateProgram", (void *)&nvrtc.create},   {"nvrtcAddNameExpression", (void *)&nvrtc.name_expression},
      {"nvrtcCompileProgram", (void *)&nvrtc.compile}, {"nvrtcGetProgramLogSize", (void *)&nvrtc.log_size},
      {"nvrtcGetProgramLog", (void *)&nvrtc.log},      {"nvrtcGetCUBINSize", (void *)&nvrtc.code_size},
      {"nvrtcGetCUBIN", (void *)&nvrtc.code},          {"nvrtcDestroyProgram", (void *)&nvrtc.destroy}};
  void *library = dlopen(path.text, RTLD_LAZY | RTLD_LOCAL);
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    void *function = library ? dlsym(library, functions[i].name) : NULL;
    if (!function) {
      prange_line_add(error, "%s", dlerror());
      return false;
    }
    memcpy(functions[i].slot, (const void *)&function, sizeof function);
  }
  open_builtins(library);
  return true;
}

static Bytes take(Program program, int (*get_size)(Program, size_t *), int (*get)(Program, char *)) {
  Bytes bytes = {0};
  if (get_size(program, &bytes.size) == 0 && (bytes.data = calloc(bytes.size + 1, 1)) && get(program, bytes.data) == 0)
    return bytes;
  free(bytes.data);
  return (Bytes){0};
}

static Bytes compile(const char *source, const char *const *flags, Line *error) {
  const char *options[4 + MOST_FLAGS] = {"-std=c++17", "-w", "-default-device", "-device-int128"};
  int count = 4;
  while (*flags)
    options[count++] = *flags++;
  Program program;
  if ((!nvrtc.destroy && !open_library(error)) || nvrtc.create(&program, source, "tuned.cu", 0, NULL, NULL) != 0)
    return (Bytes){0};
  bool has_succeeded =
      nvrtc.name_expression(program, "PRANGE_CHOSEN") == 0 && nvrtc.compile(program, count, options) == 0;
  Bytes code = has_succeeded ? take(program, nvrtc.code_size, nvrtc.code) : (Bytes){0};
  Bytes log = take(program, nvrtc.log_size, nvrtc.log);
  prange_line_add(error, "%s", log.data ? log.data : "");
  free(log.data);
  nvrtc.destroy(&program);
  return code;
}

// ---- Loading

#if CUDART_VERSION >= 12080

// Asking for the attributes loads the kernel now, and not in its first timed launch.
static cudaError_t load_kernel(const char *image, prange_kernel *kernel) {
  cudaLibrary_t library;
  cudaKernel_t function = NULL;
  struct cudaFuncAttributes attributes;
  void *offer = NULL;
  size_t size;
  cudaError_t error = cudaLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
  error = error ? error : cudaLibraryEnumerateKernels(&function, 1, library);
  error = error ? error : cudaLibraryGetGlobal(&offer, &size, library, "prange_offer");
  error = error ? error : cudaMemcpy(&kernel->tiling, offer, sizeof kernel->tiling, cudaMemcpyDeviceToHost);
  kernel->function = function;
  return error ? error : cudaFuncGetAttributes(&attributes, function);
}

#else

static cudaError_t load_kernel(const char *image, prange_kernel *kernel) {
  (void)image, (void)kernel;
  return cudaErrorNotSupported;
}

#endif

// The driver may come back to the image, for another device.
static void *load(Bytes code, Line *error) {
  prange_kernel *kernel = calloc(1, sizeof *kernel + code.size);
  cudaError_t fault =
      kernel ? load_kernel(memcpy(kernel + 1, code.data, code.size), kernel) : cudaErrorMemoryAllocation;
  if (!fault)
    return kernel;
  (void)cudaGetLastError(); // the user's own checks must not find it
  prange_line_add(error, "%s", cudaGetErrorString(fault));
  free(kernel);
  return NULL;
}

const Compiler prange_device_compiler = {identity, compile, NULL, load};
