#include "driver/devices.h"
#include "driver/system/process.h"
#include <dlfcn.h>

// Values of CUdevice_attribute.
enum { MULTIPROCESSOR_COUNT = 16, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

typedef struct Gpu {
  char name[256];
  const char *architecture;
  int multiprocessors;
  size_t memory;
} Gpu;

typedef struct Survey {
  LIST(Gpu) gpus;
  const char *why_none;
} Survey;

// The calls of the driver's interface that we need. Each returns 0 on success.
typedef struct CudaDriver {
  int (*init)(unsigned flags);
  int (*count)(int *count);
  int (*get)(int *device, int ordinal);
  int (*name)(char *name, int size, int device);
  int (*attribute)(int *value, int attribute, int device);
  int (*memory)(size_t *bytes, int device);
} CudaDriver;

static bool load_driver(CudaDriver *cuda) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return false;
  *cuda = (CudaDriver){.init = dlsym(library, "cuInit"),
                       .count = dlsym(library, "cuDeviceGetCount"),
                       .get = dlsym(library, "cuDeviceGet"),
                       .name = dlsym(library, "cuDeviceGetName"),
                       .attribute = dlsym(library, "cuDeviceGetAttribute"),
                       .memory = dlsym(library, "cuDeviceTotalMem_v2")};
  return cuda->init && cuda->count && cuda->get && cuda->name && cuda->attribute && cuda->memory;
}

static bool query_gpu(const CudaDriver *cuda, int ordinal, Gpu *gpu) {
  int device, major, minor;
  if (cuda->get(&device, ordinal) || cuda->name(gpu->name, sizeof gpu->name, device) ||
      cuda->attribute(&major, CAPABILITY_MAJOR, device) || cuda->attribute(&minor, CAPABILITY_MINOR, device) ||
      cuda->attribute(&gpu->multiprocessors, MULTIPROCESSOR_COUNT, device) || cuda->memory(&gpu->memory, device))
    return false;
  gpu->architecture = format("sm_%d%d", major, minor);
  return true;
}

static Survey survey_gpus(void) {
  CudaDriver cuda;
  if (!load_driver(&cuda))
    return (Survey){.why_none = "no CUDA driver is installed"};
  int count = 0, error = cuda.init(0);
  if (error || cuda.count(&count))
    return (Survey){.why_none = format("the CUDA driver finds no usable device (error %d)", error)};
  Survey survey = {.why_none = "the CUDA driver finds no device"};
  Gpu gpu;
  for (int ordinal = 0; ordinal < count && query_gpu(&cuda, ordinal, &gpu); ordinal++)
    PUSH(survey.gpus, gpu);
  return survey;
}

Strings devices_architectures(void) {
  Survey survey = survey_gpus();
  Strings architectures = {0};
  FOR_EACH_REF(gpu, survey.gpus)
    if (!strings_contain(architectures, gpu->architecture))
      PUSH(architectures, gpu->architecture);
  return architectures;
}

void devices_describe(Text *out) {
  text_line(out, "cpu: %d threads", process_core_count());
  Survey survey = survey_gpus();
  if (!survey.gpus.count)
    text_line(out, "no GPU: %s", survey.why_none);
  for (int i = 0; i < survey.gpus.count; i++) {
    const Gpu *gpu = &survey.gpus.items[i];
    text_line(out, "gpu %d: %s, %s, %d multiprocessors, %zu MiB", i, gpu->name, gpu->architecture, gpu->multiprocessors,
              gpu->memory >> 20);
  }
}
