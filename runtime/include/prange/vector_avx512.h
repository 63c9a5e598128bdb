// prange/vector_avx512.h: the operations of prange/vector.h that AVX-512 does in its own way.
// A mask has no bit set beyond the lanes in use.
#pragma once
#pragma GCC system_header

// ---- Masks. Written in C, these would travel through the general registers.

#define PRANGE_MASKS(instruction, a, b)                                                                                \
  ({                                                                                                                   \
    prange_mask a_ = (a), b_ = (b);                                                                                    \
    __asm__(instruction " %1, %2, %0" : "=k"(a_) : "k"(a_), "k"(b_));                                                  \
    a_;                                                                                                                \
  })
#define prange_avx512_and(a, b) PRANGE_MASKS("kandw", a, b)
#define prange_avx512_or(a, b) PRANGE_MASKS("korw", a, b)
#define prange_avx512_and_not(a, b) PRANGE_MASKS("kandnw", a, b)

#define prange_avx512_bits(mask) ((unsigned)(mask))
#define prange_avx512_first_lanes(count) ((prange_mask)((1U << (count)) - 1))

#define PRANGE_COMPARE(predicate, a, b, masking, ...)                                                                  \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    prange_mask holds_;                                                                                                \
    if ((__typeof__(a_[0]))0.5 != 0) {                                                                                 \
      PRANGE_COMPARE_AS("vcmpps", "vcmppd", predicate, masking, ##__VA_ARGS__);                                        \
    } else if ((__typeof__(a_[0]))-1 < 0) {                                                                            \
      PRANGE_COMPARE_AS("vpcmpd", "vpcmpq", predicate, masking, ##__VA_ARGS__);                                        \
    } else {                                                                                                           \
      PRANGE_COMPARE_AS("vpcmpud", "vpcmpuq", predicate, masking, ##__VA_ARGS__);                                      \
    }                                                                                                                  \
    holds_;                                                                                                            \
  })
#define PRANGE_COMPARE_AS(for_4_bytes, for_8_bytes, predicate, masking, ...)                                           \
  PRANGE_BY_SIZE(a_, for_4_bytes, for_8_bytes, " $" #predicate ", %2, %1, %0" masking : "=k"(holds_) : "v"(a_),        \
                 "v"(b_), ##__VA_ARGS__)
#define PRANGE_COMPARE_IN(predicate, a, b, mask)                                                                       \
  ({                                                                                                                   \
    prange_mask within_ = (mask);                                                                                      \
    PRANGE_COMPARE(predicate, a, b, "%{%3%}", "Yk"(within_));                                                          \
  })

#define prange_avx512_equal(a, b) PRANGE_COMPARE(0, a, b, "")
#define prange_avx512_less(a, b) PRANGE_COMPARE(1, a, b, "")
#define prange_avx512_less_equal(a, b) PRANGE_COMPARE(2, a, b, "")
#define prange_avx512_not_equal(a, b) PRANGE_COMPARE(4, a, b, "")
#define prange_avx512_equal_in(a, b, mask) PRANGE_COMPARE_IN(0, a, b, mask)
#define prange_avx512_less_in(a, b, mask) PRANGE_COMPARE_IN(1, a, b, mask)
#define prange_avx512_less_equal_in(a, b, mask) PRANGE_COMPARE_IN(2, a, b, mask)
#define prange_avx512_not_equal_in(a, b, mask) PRANGE_COMPARE_IN(4, a, b, mask)

#define prange_avx512_select(mask, a, b)                                                                               \
  ({                                                                                                                   \
    prange_mask mask_ = (mask);                                                                                        \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    PRANGE_BY_SIZE(a_, "vblendmps", "vblendmpd", " %1, %2, %0%{%3%}" : "=v"(a_) : "v"(a_), "v"(b_), "Yk"(mask_));      \
    a_;                                                                                                                \
  })

// ---- Arithmetic

#define prange_avx512_floor(a) PRANGE_UNARY("vrndscale", "$9, ", a)
#define prange_avx512_ceil(a) PRANGE_UNARY("vrndscale", "$10, ", a)
#define prange_avx512_trunc(a) PRANGE_UNARY("vrndscale", "$11, ", a)
#define prange_avx512_rint(a) PRANGE_UNARY("vrndscale", "$8, ", a)

// 1 / sqrt(x): fourteen bits, doubled by each of Newton's steps. For 0 and infinity the estimate is exact and the
// correction NaN, which the maximum replaces.
#define prange_avx512_rsqrt(lanes, x)                                                                                  \
  ({                                                                                                                   \
    __auto_type x_ = (x);                                                                                              \
    __auto_type half_ = prange_splat(lanes, (__typeof__(x_[0]))0.5);                                                   \
    __auto_type y_ = PRANGE_UNARY("vrsqrt14", "", x_);                                                                 \
    if (sizeof x_[0] == 8)                                                                                             \
      y_ *= prange_lanes_max(3 * half_ - (x_ * y_) * (half_ * y_), half_);                                             \
    y_ *= prange_lanes_max(3 * half_ - (x_ * y_) * (half_ * y_), half_);                                               \
  })

// Some processors make the plain instruction wait for the old value of its destination.
#define prange_avx512_multiply_64(a, b)                                                                                \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    __asm__("vpmullq %1, %0, %0" : "+v"(a_) : "v"(b_));                                                                \
    a_;                                                                                                                \
  })

#define prange_avx512_i64_to_i32(v) PRANGE_CONVERT("vpmovqd", int, v)
#define prange_avx512_i64_to_f64(v) PRANGE_CONVERT("vcvtqq2pd", double, v)
#define prange_avx512_u64_to_f64(v) PRANGE_CONVERT("vcvtuqq2pd", double, v)
#define prange_avx512_i64_to_f32(v) PRANGE_CONVERT("vcvtqq2ps", float, v)
#define prange_avx512_u64_to_f32(v) PRANGE_CONVERT("vcvtuqq2ps", float, v)
#define prange_avx512_u32_to_f32(v) PRANGE_CONVERT("vcvtudq2ps", float, v)
#define prange_avx512_f64_to_i64(v) PRANGE_CONVERT("vcvttpd2qq", long, v)
#define prange_avx512_f32_to_i64(v) PRANGE_CONVERT("vcvttps2qq", long, v)

// For operands from 0 to below 2^52.
#define prange_avx512_divide_64(a, b)                                                                                  \
  ((prange_u64x8)prange_avx512_f64_to_i64(PRANGE_DIVIDE(prange_avx512_i64_to_f64(a), prange_avx512_i64_to_f64(b))))

// ---- Memory

#define prange_avx512_load(lanes, address, mask)                                                                       \
  ({                                                                                                                   \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_AT(lanes, address);                                                                                         \
    vector_ v_;                                                                                                        \
    PRANGE_BY_SIZE(v_, "vmovups", "vmovupd", " %1, %0%{%2%}%{z%}" : "=v"(v_) : "m"(*at_), "Yk"(mask_));                \
    v_;                                                                                                                \
  })

#define prange_avx512_store(lanes, address, v, mask)                                                                   \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_AT(lanes, address);                                                                                         \
    PRANGE_BY_SIZE(v_, "vmovups", "vmovupd", " %1, %0%{%2%}" : "+m"(*at_) : "v"(v_), "Yk"(mask_));                     \
  })

#define prange_avx512_load_small(lanes, address, mask)                                                                 \
  ({                                                                                                                   \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_LOAD_SMALL(lanes, address, "%{%2%}%{z%}", "Yk"(mask_));                                                     \
  })

#define prange_avx512_store_small(lanes, address, v, mask)                                                             \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_AT(lanes, address);                                                                                         \
    PRANGE_BY_SMALL_SIZE("vpmovdb", "vpmovdw", " %1, %0%{%2%}" : "+m"(*at_) : "v"(v_), "Yk"(mask_));                   \
  })

// In these, lane k is at `base` plus indices[k] times `scale` bytes.
#define PRANGE_INDEXED(name, ...)                                                                                      \
  if (sizeof indices_[0] == 4) {                                                                                       \
    PRANGE_INDEXED_BY(name "d", __VA_ARGS__);                                                                          \
  } else {                                                                                                             \
    PRANGE_INDEXED_BY(name "q", __VA_ARGS__);                                                                          \
  }
#define PRANGE_INDEXED_BY(name, ...)                                                                                   \
  if (sizeof *base_ == 4)                                                                                              \
    __asm__ volatile(name "ps" __VA_ARGS__ : "memory");                                                                \
  else                                                                                                                 \
    __asm__ volatile(name "pd" __VA_ARGS__ : "memory")

#define prange_avx512_gather(lanes, base, indices, scale, mask)                                                        \
  ({                                                                                                                   \
    __auto_type base_ = (base);                                                                                        \
    __auto_type indices_ = (indices);                                                                                  \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_VECTOR(__typeof__(*base_), lanes) v_ = {0};                                                                 \
    PRANGE_INDEXED("vgather", " (%2,%3," #scale "), %0%{%1%}" : "+&v"(v_), "+Yk"(mask_) : "r"(base_), "v"(indices_))   \
    v_;                                                                                                                \
  })

#define prange_avx512_scatter(base, indices, scale, v, mask)                                                           \
  ({                                                                                                                   \
    __auto_type base_ = (base);                                                                                        \
    __auto_type indices_ = (indices);                                                                                  \
    __auto_type v_ = (v);                                                                                              \
    prange_mask mask_ = (mask);                                                                                        \
    PRANGE_INDEXED("vscatter", " %3, (%1,%2," #scale ")%{%0%}" : "+Yk"(mask_) : "r"(base_), "v"(indices_), "v"(v_))    \
  })

// Sixteen lanes that lie `stride` bytes apart, however far that is.
#define PRANGE_HALVES(base, stride, mask)                                                                              \
  __auto_type first_ = (base);                                                                                         \
  unsigned long stride_ = (stride);                                                                                    \
  prange_mask both_ = (mask);                                                                                          \
  __typeof__(first_) ninth_ = (void *)((unsigned long)first_ + 8 * stride_);                                           \
  prange_u64x8 offsets_ = (prange_u64x8){PRANGE_FROM_8(0)} * stride_

#define prange_avx512_gather_halves(base, stride, mask)                                                                \
  ({                                                                                                                   \
    PRANGE_HALVES(base, stride, mask);                                                                                 \
    __auto_type low_ = prange_avx512_gather(8, first_, offsets_, 1, both_ & 0xff);                                     \
    __auto_type high_ = prange_avx512_gather(8, ninth_, offsets_, 1, both_ >> 8);                                      \
    __builtin_shufflevector(low_, high_, PRANGE_FROM_16(0));                                                           \
  })

#define prange_avx512_scatter_halves(base, stride, v, mask)                                                            \
  ({                                                                                                                   \
    __auto_type whole_ = (v);                                                                                          \
    PRANGE_HALVES(base, stride, mask);                                                                                 \
    prange_avx512_scatter(first_, offsets_, 1, __builtin_shufflevector(whole_, whole_, PRANGE_FROM_8(0)),              \
                          both_ & 0xff);                                                                               \
    prange_avx512_scatter(ninth_, offsets_, 1, __builtin_shufflevector(whole_, whole_, PRANGE_FROM_8(8)), both_ >> 8); \
  })
