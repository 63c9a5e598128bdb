// ir/gpu.c: mostly the library functions that kernels can call. runtime/include/prange/cuda/ defines those that CUDA
// lacks.
#include "ir/gpu.h"
#include "ir/library.h"
#include <string.h>

void kernel_assume(Kernel *kernel, const Expr *test) {
  kernel->condition = kernel->condition ? expr_binary(OP_AND_THEN, kernel->condition, test) : test;
}

const Plan *plan_as_called(const Plan *plan) {
  return plan && plan->gpu && plan->gpu->relay ? plan->gpu->relay->called : plan;
}

int plans_before(const Plan *called, const SourceLoop *later) {
  const Plan *next = called->gpu && called->gpu->relay ? plan_as_called(called->gpu->relay->next) : NULL;
  return next && (next->loop == later || CONTAINS(next->fused, later)) ? 1 + plans_before(next, later) : 0;
}

static const struct {
  const char *scope;
  const char *suffixes; // each name also exists with these
  bool keeps_suffix;    // otherwise one template serves them all
  const char *names;
} families[] = {
    {"::", " f ", true,
     " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim "
     "floor "
     "fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 logb lrint lround modf "
     "nearbyint nextafter pow remainder remquo rint round scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 "
     "y1 yn "},
    {"::", "", true, " abs labs llabs memcpy memset "},
    {"prange::", " f ", false,
     " cabs carg ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh powi signbit "},
    {"prange::", " l ll ", false, " clz ctz ffs parity popcount "},
    {"prange::", " 16 32 64 ", false, " bswap "},
    {"prange::", "", false,
     " finite fpclassify isfinite isgreater isgreaterequal isinf isinf_sign isless islessequal islessgreater isnan "
     "isnormal isunordered add_overflow sub_overflow mul_overflow memcmp memmove strcmp strlen strncmp strnlen "
     "prange_abs prange_clamp prange_disjoint prange_divide prange_floor_divide prange_max prange_min "
     "prange_opaque prange_remainder "},
};

static bool lists(const char *words, const char *word, size_t length) {
  return strstr(words, format(" %.*s ", (int)length, word)) != NULL;
}

const char *gpu_function_name(const Function *function) {
  if (library_role(function) == LIBRARY_UNKNOWN)
    return NULL;
  const char *name = function->name + (string_starts_with(function->name, "__builtin_") ? strlen("__builtin_") : 0);
  size_t length = strlen(name);
  for (int i = 0; i < COUNT_OF(families); i++)
    for (size_t suffix = 0; suffix <= 2 && suffix < length; suffix++) {
      size_t stem = length - suffix;
      if ((!suffix || lists(families[i].suffixes, name + stem, suffix)) && lists(families[i].names, name, stem))
        return format("%s%.*s", families[i].scope, (int)(families[i].keeps_suffix ? length : stem), name);
    }
  return NULL;
}
