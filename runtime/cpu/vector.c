// runtime/cpu/vector.c: which vector code this processor runs. PRANGE_ISA=portable or avx2 rules out the wider kinds.
#include "runtime/cpu/support.h"
#include <prange/vector.h>
#include <stdlib.h>
#include <string.h>

#ifdef PRANGE_HAS_VECTORS

typedef enum Level { UNKNOWN, PORTABLE, AVX2, AVX512 } Level;

// More than the last cache keeps of one array until the next loop reads it.
static const long streaming_bytes = 48L << 20;

static Level processor_level(void) {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
      !__builtin_cpu_supports("bmi2"))
    return PORTABLE;
  bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? AVX512 : AVX2;
}

static Level allowed_level(void) {
  static const char *const names[] = {[PORTABLE] = "portable", [AVX2] = "avx2", [AVX512] = "avx512"};
  const char *asked = getenv("PRANGE_ISA");
  if (!asked || !*asked)
    return AVX512;
  for (Level level = PORTABLE; level <= AVX512; level++)
    if (strcmp(asked, names[level]) == 0)
      return level;
  prange_warn(NULL, "ignoring PRANGE_ISA=%s: expected portable, avx2 or avx512", asked);
  return AVX512;
}

static Level usable_level(void) {
  static Level known;
  Level level = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (level == UNKNOWN) {
    level = (Level)prange_min(processor_level(), allowed_level());
    __atomic_store_n(&known, level, __ATOMIC_RELAXED);
  }
  return level;
}

int prange_has_avx2(void) { return usable_level() >= AVX2; }

int prange_has_avx512(void) { return usable_level() >= AVX512; }

int prange_should_stream(long bytes) { return bytes >= streaming_bytes || prange_get_settings()->min_work == 0; }

#endif
