// prange/vector_avx2.h: the operations of prange/vector.h that AVX2 does in its own way.
// A mask's elements have the size of those that it selects.
#pragma once
#pragma GCC system_header

#define prange_avx2_bits(mask)                                                                                         \
  ({                                                                                                                   \
    __auto_type mask_ = (mask);                                                                                        \
    unsigned bits_;                                                                                                    \
    PRANGE_BY_SIZE(mask_, "vmovmskps", "vmovmskpd", " %1, %0" : "=r"(bits_) : "x"(mask_));                             \
    bits_;                                                                                                             \
  })

#define prange_avx2_select(mask, a, b)                                                                                 \
  ({                                                                                                                   \
    __auto_type mask_ = (mask);                                                                                        \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    __asm__("vblendvps %3, %1, %2, %0" : "=x"(a_) : "x"(a_), "x"(b_), "x"(mask_));                                     \
    a_;                                                                                                                \
  })

// The instruction cannot name the registers that AVX-512 adds, and the user's flags may have enabled those.
#define PRANGE_AVX2_ROUND(mode, a)                                                                                     \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    PRANGE_BY_SIZE(a_, "vroundps", "vroundpd", " $" #mode ", %1, %0" : "=x"(a_) : "x"(a_));                            \
    a_;                                                                                                                \
  })
#define prange_avx2_floor(a) PRANGE_AVX2_ROUND(9, a)
#define prange_avx2_ceil(a) PRANGE_AVX2_ROUND(10, a)
#define prange_avx2_trunc(a) PRANGE_AVX2_ROUND(11, a)
#define prange_avx2_rint(a) PRANGE_AVX2_ROUND(8, a)

// ---- Conversions

#define prange_avx2_i64_to_i32(v)                                                                                      \
  ({                                                                                                                   \
    prange_i32x8 halves_ = (prange_i32x8)(v);                                                                          \
    __builtin_shufflevector(halves_, halves_, 0, 2, 4, 6);                                                             \
  })

// Each half of the integer becomes the low bits of a large double. Only their sum rounds.
#define PRANGE_AVX2_64_TO_F64(v, sign_flip, offset)                                                                    \
  ({                                                                                                                   \
    prange_u64x4 v_ = (prange_u64x4)(v);                                                                               \
    prange_f64x4 low_ = (prange_f64x4)((v_ & 0xffffffff) | 0x4330000000000000);                                        \
    prange_f64x4 high_ = (prange_f64x4)((v_ >> 32) ^ (0x4530000000000000 | (sign_flip))) - (offset);                   \
    __asm__("" : "+x"(high_)); /* -ffast-math must not regroup the sum */                                              \
    high_ + low_;                                                                                                      \
  })
#define prange_avx2_u64_to_f64(v) PRANGE_AVX2_64_TO_F64(v, 0, 0x1p84 + 0x1p52)
#define prange_avx2_i64_to_f64(v) PRANGE_AVX2_64_TO_F64(v, 0x80000000, 0x1p84 + 0x1p63 + 0x1p52)

// For operands from 0 to below 2^52, which are the low bits of a double from 2^52 on.
#define prange_avx2_divide_64(a, b)                                                                                    \
  ({                                                                                                                   \
    prange_f64x4 dividend_ = (prange_f64x4)((a) | 0x4330000000000000) - 0x1p52;                                        \
    prange_f64x4 divisor_ = (prange_f64x4)((b) | 0x4330000000000000) - 0x1p52;                                         \
    (prange_u64x4)(prange_avx2_trunc(PRANGE_DIVIDE(dividend_, divisor_)) + 0x1p52) ^ 0x4330000000000000;               \
  })

// ---- Memory

#define prange_avx2_load(lanes, address, mask)                                                                         \
  ({                                                                                                                   \
    __auto_type mask_ = (mask);                                                                                        \
    PRANGE_AT(lanes, address);                                                                                         \
    vector_ v_;                                                                                                        \
    __asm__("vmaskmovps %1, %2, %0" : "=x"(v_) : "m"(*at_), "x"(mask_));                                               \
    v_;                                                                                                                \
  })

#define prange_avx2_store(lanes, address, v, mask)                                                                     \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    __auto_type mask_ = (mask);                                                                                        \
    PRANGE_AT(lanes, address);                                                                                         \
    __asm__("vmaskmovps %1, %2, %0" : "+m"(*at_) : "x"(v_), "x"(mask_));                                               \
  })

#define prange_avx2_store_small(lanes, address, v)                                                                     \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    PRANGE_AT(lanes, address);                                                                                         \
    PRANGE_VECTOR(__typeof__(*address_), sizeof v_ / sizeof *address_) pieces_ = (__typeof__(pieces_))v_;              \
    at_->value = __builtin_shufflevector(pieces_, pieces_, PRANGE_EVERY_##lanes(4 / sizeof *address_));                \
  })
#define PRANGE_EVERY_4(step) 0, (step), 2 * (step), 3 * (step)
#define PRANGE_EVERY_8(step) PRANGE_EVERY_4(step), 4 * (step), 5 * (step), 6 * (step), 7 * (step)
