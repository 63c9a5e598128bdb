// libFuzzer target for `#pragma prange`. The input's first byte picks where the pragma stands, and the rest is its
// text. What the frontend accepts goes through the whole compiler.
#include "codegen/codegen.h"
#include "driver/pipeline.h"
#include "driver/system/files.h"
#include "frontend/frontend.h"
#include <string.h>

static const char *const gaps[] = {
    "double g(double, double);\nstatic double f(double x, double y) { return x + y; }\n",
    "double h(long n, double *a, const double *b, double m[8][8]) {\n  double s = 0, t[4];\n",
    "  {\n",
    "    for (long i = 0; i < n; i++) { t[0] = b[i]; a[i] = t[0] + m[1][2]; s = f(s, b[i]); }\n",
    "  }\n  return s;\n}\n",
};

int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
  if (size == 0 || memchr(bytes, '\n', size) || memchr(bytes, '\r', size)) // no other directives
    return -1;
  Text source = {0};
  for (int i = 0; i < COUNT_OF(gaps); i++) {
    if (i == (unsigned char)*bytes % COUNT_OF(gaps))
      text_line(&source, "#pragma prange %s", string_slice(bytes + 1, size - 1));
    text_add(&source, "%s", gaps[i]);
  }
  file_write("fuzzed.c", &source);
  Unit *unit = frontend_parse(&(FrontendInput){.path = "fuzzed.c", .compiler = "", .settings.backend = BACKEND_CUDA});
  if (unit)
    pipeline_run(unit, false);
  if (unit && !unit_has_remark(unit, REMARK_ERROR))
    codegen_unit(unit);
  arena_release();
  return 0;
}
