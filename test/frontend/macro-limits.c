// A loop inside a macro use that its expansion cannot stand in for stays as written. One that starts the use is fine.
// RUN: %prange %s -o %t.c 2>&1 | grep -v ' | ' | FileCheck %s --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=KEPT < %t.c
#include <tgmath.h>

#define LOOP(e) _Pragma("prange") for (int i = 0; i < n; i++) a[i] = e
#define BRACED(e) { LOOP(e); }
double scale;
#define scale (2 * scale)

void fill(int n, double *restrict a) {
  BRACED(sqrt(i))     // CHECK: :[[@LINE]]:3: warning: {{.*}}also holds <tgmath.h>
  BRACED(__COUNTER__) // CHECK: :[[@LINE]]:3: warning: {{.*}}also holds __COUNTER__
  BRACED(scale)       // CHECK: :[[@LINE]]:3: warning: {{.*}}also holds a macro that refers to itself
  LOOP(sqrt(i));
}
// KEPT: {{^}}  BRACED(sqrt(i))
// KEPT: {{^}}  LOOP(sqrt(i));
