// C's operators, conversions and initial values keep their meaning.
// RUN: %{same} %cc -std=gnu11 %s
// RUN: %{same} %clang -std=gnu11 %s
#include "Inputs/each.h"
#include <complex.h>
#include <stdbool.h>

struct bits { unsigned a : 3; int : 2; int b : 4; };
struct nested { int a[3]; struct { char text[6]; float f; }; union { int i; float g; } u; };
static const struct nested table[3] = {[1] = {.a[2] = 5, .text = "abcde", .u = {7}}};
static int never_written[4] = {1, 2, 3};

static struct nested make(int k) { return (struct nested){{k, k + 1}, {"hi", 2}, .u.g = 1.5f}; }
static unsigned next(unsigned *seed) { return (*seed = *seed * 1103515245 + 12345) % 97; }
static double digits(unsigned a, unsigned b, unsigned c) { return a + 100 * b + 1e4 * c; }

static double narrow_types(int i) {
  struct bits bits = {i, -3};
  unsigned char byte = 250 + i;
  bool truth = 0.5 * i;
  byte *= 1.7;
  truth--;
  int stored = bits.b += i;
  return stored + 16 * bits.a++ + 256 * bits.a + 4096 * byte + 1e7 * truth;
}

static double cast_bit_fields(int i) {
  struct { unsigned a : 5, b : 5; long small : 9; unsigned long wide : 40; } bits = {i % 7, i % 11, i, i + (1ul << 39)};
  return (double)((unsigned)bits.a - (unsigned)bits.b) + ((long)bits.small << 33) + (bits.wide + (1ul << 39));
}

static double complex_parts(int i) {
  double complex z = i + 2 * I;
  z /= 1.5f;
  z++;
  __imag z += 1;
  return creal(~z * z) + cimag(2 - z);
}

static double ordered(int i) {
  unsigned seed = i;
  int x = i % 4, cells[97] = {[3 ... 7] = 4};
  int *chosen = i % 2 ? (int[]){1, next(&seed)} : cells + 2;
  int count = x-- && x-- && x--;
  return digits(next(&seed), next(&seed), next(&seed)) + chosen[1] + count + ({ x++; x; }) * (i % 3 ?: 9);
}

static double at(int i) {
  double records = make(i).a[1] + (i % 2 ? make(5) : table[1]).text[1] + table[i % 3].u.i + never_written[i % 4];
  return cast_bit_fields(i) + narrow_types(i) + complex_parts(i) + ordered(i) + records + L"wide"[i % 5] + (long)((__int128)i << 100 >> 98);
}
