// Vector math is within 4 ulp, also at the ends of its range, and NaN and infinity behave.
// RUN: %prange --diagnostics=4 %s | FileCheck %s
// RUN: sh %S/Inputs/agree.sh %t %s %prange %cc
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %clang
#include "Inputs/check.h"
#include <float.h>
#include <math.h>

enum { N = 4001 };

// CHECK: #0 vector lanes run this loop's iterations
void doubles(int n, const double *x, double *e, double *l, double *r) {
#pragma prange
  for (int i = 0; i < n; i++) {
    e[i] = exp(x[i]);
    l[i] = x[i] != 0 ? log(x[i] * x[i]) : 0;
    r[i] = 1 / sqrt(e[i]);
  }
}

// CHECK: #1 vector lanes run this loop's iterations
void floats(int n, const float *x, float *e, float *s, float *r) {
#pragma prange
  for (int i = 0; i < n; i++) {
    e[i] = expf(x[i]);
    s[i] = sinf(x[i]);
    r[i] = 3 / sqrtf(e[i]);
  }
}

static int is_wrong(long double got, long double want, long double epsilon, long double least) {
  if (isnan(want) || isinf(want))
    return isnan(want) ? !isnan(got) : got != want;
  long double ulp = want == 0 ? least : fmaxl(ldexpl(epsilon, ilogbl(want)), least);
  return !(fabsl(got - want) <= 4 * ulp);
}

int main(void) {
  static double x[N], e[N], l[N], r[N];
  static float xf[N], ef[N], sf[N], rf[N];
  const double special[] = {0, NAN, INFINITY, -INFINITY, 1e30, -1e30, 1e-30, 709.78, 709.79, -745.1, 88.72, 88.73, -103.9};
  for (int i = 0; i < N; i++) {
    x[i] = i < 13 ? special[i] : (i - N / 2) * 0.37713;
    xf[i] = i < 13 ? special[i] : (i - N / 2) * 0.05317;
  }
  doubles(N, x, e, l, r);
  floats(N, xf, ef, sf, rf);
  int wrong[6] = {0};
  for (int i = 0; i < N; i++) {
    wrong[0] += is_wrong(e[i], (double)expl(x[i]), DBL_EPSILON, DBL_TRUE_MIN);
    wrong[1] += is_wrong(l[i], x[i] != 0 ? logl(x[i] * x[i]) : 0, DBL_EPSILON, DBL_TRUE_MIN);
    wrong[2] += is_wrong(r[i], 1 / sqrtl(e[i]), DBL_EPSILON, DBL_TRUE_MIN);
    wrong[3] += is_wrong(ef[i], (float)expl(xf[i]), FLT_EPSILON, FLT_TRUE_MIN);
    wrong[4] += is_wrong(sf[i], sinl(xf[i]), FLT_EPSILON, FLT_TRUE_MIN);
    wrong[5] += is_wrong(rf[i], 3 / sqrtl(ef[i]), FLT_EPSILON, FLT_TRUE_MIN);
  }
  SHOW(wrong, 6);
  printf("%d %d %d %d %d %d\n", wrong[0], wrong[1], wrong[2], wrong[3], wrong[4], wrong[5]);
}
