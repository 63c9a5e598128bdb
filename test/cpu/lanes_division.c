// Integers divide in lanes by way of doubles, and those too large for that take turns.
// RUN: %prange --disable=costs %s -o %t.c && FileCheck %s < %t.omp.c
// RUN: sh %S/Inputs/agree.sh %t %s %prange --disable=costs %cc
#include "Inputs/check.h"
#include <limits.h>

// CHECK: loop0_main_avx512(
// CHECK: prange_divide_32(
void ints(int n, const int *a, const int *b, int *c) {
#pragma prange
  for (int i = 0; i < n; i++)
    if (b[i])
      c[i] = a[i] / b[i] % 1000 + a[i] % b[i] % 1000 + (int)((unsigned)a[i] / (unsigned)b[i] % 1000);
}

// CHECK: loop1_main_avx512(
// CHECK: prange_avx512_divide_64(
void longs(long n, long first, long width, const long *b, int *c) {
#pragma prange
  for (long i = 0; i < n; i++)
    c[i] = (int)((first + i) / width & 1023) + (int)((first + i) % (b[i] | 1));
}

// A hash is seldom small enough.
// CHECK: loop2_main(
// CHECK-NOT: divide_64
void hashes(int n, unsigned long buckets, int *c) {
#pragma prange
  for (int i = 0; i < n; i++) {
    unsigned long hash = i * 0x9e3779b97f4a7c15u;
    c[i] = (int)((hash ^ hash >> 29) % buckets);
  }
}

// The quotient by a large constant is small, whatever the dividend.
// CHECK: loop3_main_avx512(
// CHECK: estimate
void congruences(int n, unsigned long seed, int *c) {
#pragma prange
  for (int i = 0; i < n; i++) {
    unsigned long x = seed * (i + 1) + i % 3 - 1;
    c[i] = (int)(x % 2147483647 ^ x / 16385 ^ (long)x % 1000000007 ^ (long)x / 3000000000000000000);
  }
}

int main(void) {
  FOR_SIZES(n) {
    int *c = ARRAY(int, n, 0, 0), *b = ARRAY(int, n, -9, 9);
    ints(n, ARRAY(int, n, -99, 99), b, c);
    SHOW(c, n);
    ints(n, ARRAY(int, n, INT_MAX - 9L, INT_MAX), ARRAY(int, n, 0, 9), c);
    SHOW(c, n);
    const long firsts[] = {0, -40, (1L << 52) - 40, 1L << 60};
    for (int k = 0; k < 4; k++) {
      longs(n, firsts[k], 7, ARRAY(long, n, k == 1 ? -9 : 0, 99), c);
      SHOW(c, n);
    }
    const unsigned long seeds[] = {2147483647UL * 16385 * 1000, 0x9e3779b97f4a7c15, -1UL};
    for (int k = 0; k < 3; k++) {
      congruences(n, seeds[k], c);
      SHOW(c, n);
    }
    hashes(n, 1000, c);
    SHOW(c, n);
  }
}
