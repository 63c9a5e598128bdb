// What is not modelled keeps its own loop serial, with the cause, and leaves the loops around it alone.
// RUN: env PRANGE_CC=gcc %prange %s -o %t.c -- -fopenmp 2>&1 | grep -v ' | ' | FileCheck %s --implicit-check-not=warning:
#include <alloca.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>

typedef int Lanes __attribute__((vector_size(16)));
volatile int port;
_Atomic int counter;
jmp_buf escape;
struct { unsigned long wide : 40; } bits;

#define EACH _Pragma("prange") for (int i = 0; i < n; i++)

void causes(int n, int *a, Lanes *v, va_list list) {
  EACH a[i] = port;                    // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}volatile access to 'port'
  EACH a[i] = counter++;               // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'counter', which is _Atomic
  EACH a[i] = errno;                   // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'errno'
  EACH a[i] = va_arg(list, int);       // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'va_arg'
  EACH a[i] = !alloca(8);              // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'alloca'
  EACH v[i] += 1;                      // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'Lanes'
  EACH a[i] = bits.wide * 3 >> 20;     // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}wide bit-field
  EACH __asm__("" : "+r"(a[i]));       // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}inline assembly
  EACH if (a[i]) longjmp(escape, 1);   // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}'longjmp'
}

void entered(int n, int *a) {
  int i = 0;
  if (n > 9) goto inside;
#pragma prange
  for (i = 0; i < n; i++) {
  inside: // CHECK: warning: {{.*}}'inside'
    a[i] = 0;
  }
}

void unspoiled(int n, int *a) {
  void *target = &&later;
  goto *target;
later:
  EACH a[i] = i;
#pragma omp parallel
#pragma omp single
  EACH a[i] = i;
}

void taken(int n, int *a) {
#pragma omp parallel for
#pragma prange
  for (int i = 0; i < n; i++) a[i] = i; // CHECK: :[[@LINE]]:{{.*}} warning: {{.*}}an OpenMP directive already applies
}
