// prange/cuda/library.h: the functions of the C library, and the compiler's built-in ones, that CUDA lacks.
// ir/gpu.c lists them. A template stands for all the suffixed forms of its name.
#pragma once
#include "complex.h"

namespace prange {

// ---- Floating point

template <class T> PRANGE_DEVICE int isnan(T x) { return is_nan(x); }
template <class T> PRANGE_DEVICE int isinf(T x) { return is_infinite(x) ? x < 0 ? -1 : 1 : 0; }
template <class T> PRANGE_DEVICE int isinf_sign(T x) { return isinf(x); }
template <class T> PRANGE_DEVICE int isfinite(T x) { return is_finite(x); }
template <class T> PRANGE_DEVICE int finite(T x) { return is_finite(x); }
template <class T> PRANGE_DEVICE int signbit(T x) { return ::copysign((T)1, x) < 0; }
template <class T> PRANGE_DEVICE int isnormal(T x) {
  return is_finite(x) && ::fabs(x) >= (sizeof x == 4 ? 0x1p-126 : 0x1p-1022);
}

template <class T> PRANGE_DEVICE int fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
  return is_nan(x) ? nan : is_infinite(x) ? infinite : isnormal(x) ? normal : x != 0 ? subnormal : zero;
}

static PRANGE_DEVICE int isgreater(double a, double b) { return a > b; }
static PRANGE_DEVICE int isgreaterequal(double a, double b) { return a >= b; }
static PRANGE_DEVICE int isless(double a, double b) { return a < b; }
static PRANGE_DEVICE int islessequal(double a, double b) { return a <= b; }
static PRANGE_DEVICE int islessgreater(double a, double b) { return a < b || a > b; }
static PRANGE_DEVICE int isunordered(double a, double b) { return is_nan(a) || is_nan(b); }

// Products that are never fused with a sum.
static PRANGE_DEVICE float exact_product(float a, float b) { return __fmul_rn(a, b); }
static PRANGE_DEVICE double exact_product(double a, double b) { return __dmul_rn(a, b); }

template <class T> PRANGE_DEVICE T powi(T x, int power) {
  T result = 1;
  for (unsigned left = power < 0 ? -(unsigned)power : power; left; left /= 2, x *= x)
    result = left % 2 ? result * x : result;
  return power < 0 ? 1 / result : result;
}

// ---- Integers

template <class T> PRANGE_DEVICE unsigned long bits_of(T x) { return x & ~0UL >> (64 - 8 * sizeof x); }
template <class T> PRANGE_DEVICE int popcount(T x) { return __popcll(bits_of(x)); }
template <class T> PRANGE_DEVICE int parity(T x) { return popcount(x) % 2; }
template <class T> PRANGE_DEVICE int clz(T x) { return __clzll(bits_of(x)) - (64 - 8 * (int)sizeof x); }
template <class T> PRANGE_DEVICE int ffs(T x) { return __ffsll(bits_of(x)); }
template <class T> PRANGE_DEVICE int ctz(T x) { return ffs(x) - 1; }

template <class T> PRANGE_DEVICE T bswap(T x) {
  T swapped = 0;
  for (unsigned byte = 0; byte < sizeof x; byte++)
    swapped = T(swapped << 8 | (x >> 8 * byte & 0xff));
  return swapped;
}

template <class T> PRANGE_DEVICE bool store_narrowed(__int128 exact, T *result) {
  return (*result = (T)exact) != exact;
}
template <class T> PRANGE_DEVICE bool add_overflow(__int128 a, __int128 b, T *sum) {
  return store_narrowed(a + b, sum);
}
template <class T> PRANGE_DEVICE bool sub_overflow(__int128 a, __int128 b, T *rest) {
  return store_narrowed(a - b, rest);
}
template <class T> PRANGE_DEVICE bool mul_overflow(__int128 a, __int128 b, T *product) {
  __int128 wrapped = (__int128)((unsigned __int128)a * (unsigned __int128)b);
  return store_narrowed(wrapped, product) || (a > 0 && b > 0 && wrapped < 0);
}

// ---- The arithmetic of guards, as in prange/runtime.h

using Wide = __int128;
static PRANGE_DEVICE Wide prange_min(Wide a, Wide b) { return a < b ? a : b; }
static PRANGE_DEVICE Wide prange_max(Wide a, Wide b) { return a > b ? a : b; }
static PRANGE_DEVICE Wide prange_abs(Wide a) { return a < 0 ? -a : a; }
static PRANGE_DEVICE Wide prange_divide(Wide a, Wide b) { return b == 0 || b == -1 ? a * b : a / b; }
static PRANGE_DEVICE Wide prange_remainder(Wide a, Wide b) { return a - prange_divide(a, b) * b; }
static PRANGE_DEVICE long prange_clamp(Wide a) { return (long)prange_max(-(1L << 62), prange_min(a, 1L << 62)); }

static PRANGE_DEVICE Wide prange_floor_divide(Wide a, Wide b) {
  Wide quotient = prange_divide(a, b);
  return quotient - (quotient * b != a && (a < 0) != (b < 0));
}

static PRANGE_DEVICE int prange_disjoint(long low, long high, long other_low, long other_high) {
  return low >= high || other_low >= other_high || high <= other_low || other_high <= low;
}

// ---- Bytes and strings

using Byte = unsigned char;

static __device__ inline void *memmove(void *to, const void *from, unsigned long size) {
  bool is_forward = (unsigned long)to < (unsigned long)from;
  for (unsigned long done = 0; done < size; done++) {
    unsigned long i = is_forward ? done : size - 1 - done;
    static_cast<Byte *>(to)[i] = static_cast<const Byte *>(from)[i];
  }
  return to;
}

static __device__ inline int compare(const void *a, const void *b, unsigned long size, bool stops_at_zero) {
  const Byte *left = static_cast<const Byte *>(a), *right = static_cast<const Byte *>(b);
  for (unsigned long i = 0; i < size; i++)
    if (left[i] != right[i] || (stops_at_zero && !left[i]))
      return left[i] - right[i];
  return 0;
}

static PRANGE_DEVICE int memcmp(const void *a, const void *b, unsigned long size) { return compare(a, b, size, false); }
static PRANGE_DEVICE int strncmp(const void *a, const void *b, unsigned long size) { return compare(a, b, size, true); }
static PRANGE_DEVICE int strcmp(const void *a, const void *b) { return compare(a, b, ~0UL, true); }

static __device__ inline unsigned long strnlen(const void *text, unsigned long most) {
  unsigned long length = 0;
  while (length < most && static_cast<const Byte *>(text)[length])
    length++;
  return length;
}
static PRANGE_DEVICE unsigned long strlen(const void *text) { return strnlen(text, ~0UL); }

// ---- Ending the program

static PRANGE_DEVICE void fail(const void *what, const void *file, unsigned line, const void *function) {
  __assert_fail(static_cast<const char *>(what), static_cast<const char *>(file), line,
                static_cast<const char *>(function));
}

} // namespace prange
