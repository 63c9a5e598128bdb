// prange/vector_math.h: <math.h> on vectors, within 4 ulp. A function is named after the double version and the vector
// type, as prange_sin_f32x8. Most come from glibc's libmvec; without it they take the lanes in turn.
#pragma once
#pragma GCC system_header
#include <prange/vector.h>

#ifdef PRANGE_HAS_VECTORS
#if __has_include(<features.h>)
#include <features.h>
#endif

#define PRANGE_INLINE static inline __attribute__((always_inline))

#if __GLIBC__ > 2 || (__GLIBC__ == 2 && __GLIBC_MINOR__ >= 35)
#define PRANGE_HAS_LIBMVEC
#endif

#if defined PRANGE_HAS_LIBMVEC && defined __clang__
#define PRANGE_BANK_f32x4 "xmm"
#define PRANGE_BANK_f32x8 "ymm"
#define PRANGE_BANK_f64x4 "ymm"
#define PRANGE_BANK_f32x16 "zmm"
#define PRANGE_BANK_f64x8 "zmm"
// Unless the whole file is built for AVX, Clang passes wide vectors in memory, and libmvec expects them in registers.
// The call steps over the red zone and aligns the stack itself.
#define PRANGE_MATH_CALL(symbol, bank, first, second)                                                                  \
  register __typeof__(first) first_ __asm__(bank "0") = first, second_ __asm__(bank "1") = second;                     \
  __asm__("movq %%rsp, %%r12; subq $128, %%rsp; andq $-64, %%rsp; call " symbol "@PLT; movq %%r12, %%rsp"              \
          : "+v"(first_), "+v"(second_)                                                                                \
          :                                                                                                            \
          : "rax", "r12", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "xmm2", "xmm3", "xmm4", "xmm5",  \
            "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "xmm16", "xmm17",    \
            "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", "xmm28",         \
            "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7");                                \
  return first_
#define PRANGE_MATH_1(name, scalar, type, target, abi)                                                                 \
  target PRANGE_INLINE prange_##type prange_##name##_##type(prange_##type a) {                                         \
    PRANGE_MATH_CALL(abi "v_" #scalar, PRANGE_BANK_##type, a, a);                                                      \
  }
#define PRANGE_MATH_2(name, scalar, type, target, abi)                                                                 \
  target PRANGE_INLINE prange_##type prange_##name##_##type(prange_##type a, prange_##type b) {                        \
    PRANGE_MATH_CALL(abi "vv_" #scalar, PRANGE_BANK_##type, a, b);                                                     \
  }
#elif defined PRANGE_HAS_LIBMVEC
#define PRANGE_MATH_1(name, scalar, type, target, abi)                                                                 \
  target __attribute__((const, nothrow)) prange_##type prange_##name##_##type(prange_##type) __asm__(abi "v"           \
                                                                                                         "_" #scalar);
#define PRANGE_MATH_2(name, scalar, type, target, abi)                                                                 \
  target __attribute__((const, nothrow)) prange_##type prange_##name##_##type(prange_##type, prange_##type) __asm__(   \
      abi "vv_" #scalar);
#else
#define PRANGE_MATH_1(name, scalar, type, target, abi)                                                                 \
  target PRANGE_INLINE prange_##type prange_##name##_##type(prange_##type a) {                                         \
    for (unsigned lane = 0; lane < PRANGE_LANES(a); lane++)                                                            \
      a[lane] = __builtin_##scalar(a[lane]);                                                                           \
    return a;                                                                                                          \
  }
#define PRANGE_MATH_2(name, scalar, type, target, abi)                                                                 \
  target PRANGE_INLINE prange_##type prange_##name##_##type(prange_##type a, prange_##type b) {                        \
    for (unsigned lane = 0; lane < PRANGE_LANES(a); lane++)                                                            \
      a[lane] = __builtin_##scalar(a[lane], b[lane]);                                                                  \
    return a;                                                                                                          \
  }
#endif

// Generated code declares the functions that it uses, as PRANGE_VECTOR_MATH(1, sin).
#define PRANGE_VECTOR_MATH(arguments, name)                                                                            \
  PRANGE_MATH_##arguments(name, name, f64x4, PRANGE_AVX2, "_ZGVdN4")                                                   \
      PRANGE_MATH_##arguments(name, name, f64x8, PRANGE_AVX512, "_ZGVeN8")                                             \
          PRANGE_MATH_##arguments(name, name##f, f32x4, PRANGE_AVX2, "_ZGVbN4")                                        \
              PRANGE_MATH_##arguments(name, name##f, f32x8, PRANGE_AVX2, "_ZGVdN8")                                    \
                  PRANGE_MATH_##arguments(name, name##f, f32x16, PRANGE_AVX512, "_ZGVeN16")

// ---- exp is so common in inner loops that it is inline: a call would spill every vector register, and libmvec takes
// the lanes in turn whenever one underflows.
// With x = n ln 2 + r, the result is 2^n times a polynomial in r, which interpolates at Chebyshev's nodes.

// Adding `shifter` rounds to an integer, and leaves it in the low bits. The limits keep NaN.
#define PRANGE_EXP_REDUCE(lanes, limit, shifter, log2_e, ln2_high, ln2_low)                                            \
  x = prange_lanes_min(prange_splat(lanes, limit), prange_lanes_max(prange_splat(lanes, -limit), x));                  \
  __typeof__(x) shifted = x * log2_e + shifter;                                                                        \
  __asm__("" : "+v"(shifted)); /* -ffast-math must not regroup these steps */                                          \
  __typeof__(x) n = shifted - shifter, r = x - n * ln2_high;                                                           \
  __asm__("" : "+v"(r));                                                                                               \
  r -= n * ln2_low

#define PRANGE_EXP_F64(lanes)                                                                                          \
  PRANGE_EXP_REDUCE(lanes, 746.0, 0x1.8p52, 0x1.71547652b82fep0, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33);              \
  __typeof__(x) p = r * 2.510037761962729e-08 + 2.7620078203806405e-07;                                                \
  p = (p * r + 2.7557268476553644e-06) * r + 2.4801521317484083e-05;                                                   \
  p = (p * r + 0.00019841269863042963) * r + 0.0013888888917199863;                                                    \
  p = (p * r + 0.008333333333330063) * r + 0.04166666666662416;                                                        \
  p = (p * r + 0.16666666666666669) * r + 0.5000000000000001;                                                          \
  p = (p * r + 1) * r + 1

#define PRANGE_EXP_F32(lanes)                                                                                          \
  PRANGE_EXP_REDUCE(lanes, 105.0F, 0x1.8p23F, 0x1.715476p0F, 0x1.62e4p-1F, 0x1.7f7d1cp-20F);                           \
  __typeof__(x) p = r * 0.00139261775F + 0.00836317418F;                                                               \
  p = ((p * r + 0.0416665547F) * r + 0.16666577F) * r + 0.5F;                                                          \
  p = (p * r + 1) * r + 1

// p times 2^n, in two factors so that neither leaves the normal range.
#define PRANGE_SCALE(bits, fraction_bits, bias)                                                                        \
  ({                                                                                                                   \
    bits twice_biased = ((bits)shifted + 2 * bias) & (4 * bias + 3), half = twice_biased >> 1;                         \
    p *= (__typeof__(x))(half << fraction_bits);                                                                       \
    __asm__("" : "+v"(p));                                                                                             \
    p *= (__typeof__(x))((twice_biased - half) << fraction_bits);                                                      \
  })

PRANGE_AVX2 PRANGE_INLINE prange_f64x4 prange_exp_f64x4(prange_f64x4 x) {
  PRANGE_EXP_F64(4);
  return PRANGE_SCALE(prange_u64x4, 52, 1023);
}

PRANGE_AVX2 PRANGE_INLINE prange_f32x4 prange_exp_f32x4(prange_f32x4 x) {
  PRANGE_EXP_F32(4);
  return PRANGE_SCALE(prange_u32x4, 23, 127);
}

PRANGE_AVX2 PRANGE_INLINE prange_f32x8 prange_exp_f32x8(prange_f32x8 x) {
  PRANGE_EXP_F32(8);
  return PRANGE_SCALE(prange_u32x8, 23, 127);
}

PRANGE_AVX512 PRANGE_INLINE prange_f64x8 prange_exp_f64x8(prange_f64x8 x) {
  PRANGE_EXP_F64(8);
  return PRANGE_BINARY("vscalefps", "vscalefpd", p, n);
}

PRANGE_AVX512 PRANGE_INLINE prange_f32x16 prange_exp_f32x16(prange_f32x16 x) {
  PRANGE_EXP_F32(16);
  return PRANGE_BINARY("vscalefps", "vscalefpd", p, n);
}

#else
#define PRANGE_VECTOR_MATH(arguments, name)
#endif
