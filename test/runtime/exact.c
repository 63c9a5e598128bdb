// prange_exact keeps a product from being fused into a multiply-add, in every floating type and when nested.
// REQUIRES: x86_64
// RUN: %cc -O2 -mfma -ffp-contract=fast -I%prange_include -S %s -o - | FileCheck %s
// RUN: %cc -O0 -I%prange_include -c %s -o %t.o
#include <prange/runtime.h>

// CHECK-LABEL: {{^}}fused:
// CHECK: vfmadd
double fused(double a, double b, double c) { return a * b + c; }

// CHECK-LABEL: {{^}}exact_double:
// CHECK-NOT: vfmadd
double exact_double(double a, double b, double c) { return prange_exact(prange_exact(a * b) * a) + c; }
float exact_float(float a, float b, float c) { return prange_exact(a * b) + c; }
long double exact_long(long double a, long double b, long double c) { return prange_exact(a * b) + c; }
double _Complex exact_complex(double _Complex a, double b) { return prange_exact(a * b) + a; }
