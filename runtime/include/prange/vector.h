// prange/vector.h: the vector types and operations of generated code, for AVX2 and AVX-512.
//
// Arithmetic is the compiler's own. The rest are macros that work for any width, so that this header costs nothing to
// read; they use inline assembly, which gcc and clang share, where their builtins differ from release to release.
// A mask is a vector of zeros and minus ones for AVX2, and an integer with a bit for each lane for AVX-512.
// Lanes that a mask leaves out touch no memory.
#pragma once
#pragma GCC system_header

#if defined __x86_64__ && (__clang_major__ >= 14 || __GNUC__ >= 12)
#define PRANGE_HAS_VECTORS 1

// ---- Choosing a version

#pragma GCC visibility push(hidden)
int prange_has_avx2(void);
int prange_has_avx512(void);
// Whether stores to so many bytes should go past the caches.
int prange_should_stream(long bytes);
#pragma GCC visibility pop
#define prange_team_streams(team, bytes) (!(team)->keeps_in_cache && prange_should_stream(bytes))

// Lanes that are switched off compute with whatever they hold, so their overflows mean nothing.
// The alignment keeps the speed of short loops from depending on what the linker puts before them.
#define PRANGE_TARGET(features) __attribute__((target(features), no_sanitize("undefined"), aligned(64)))
#ifdef __clang__
#define PRANGE_WIDE __attribute__((min_vector_width(512)))
#define PRANGE_MAY_FUSE _Pragma("clang fp contract(fast)")
#else
#define PRANGE_WIDE
#define PRANGE_MAY_FUSE
#endif
#define PRANGE_AVX2 PRANGE_TARGET("avx2,fma,bmi,bmi2")
#define PRANGE_AVX512 PRANGE_TARGET("avx2,fma,bmi,bmi2,avx512f,avx512dq,avx512bw,avx512vl") PRANGE_WIDE

// --fp=strict wants the serial bits. Those are known only if the user's own code cannot fuse a multiply and an add.
#define PRANGE_EXACT_AVX2 PRANGE_TARGET("avx2,bmi,bmi2")
#if defined __FMA__ || defined __FMA4__
#define prange_has_exact_avx2() 0
#else
#define prange_has_exact_avx2() prange_has_avx2()
#endif

// ---- Types

#define PRANGE_VECTOR(element, lanes) element __attribute__((vector_size(sizeof(element) * (lanes))))
#define PRANGE_LANES(v) (sizeof(v) / sizeof((v)[0]))
#define PRANGE_TYPES(name, element, narrow, wide)                                                                      \
  typedef PRANGE_VECTOR(element, narrow) prange_##name##x##narrow;                                                     \
  typedef PRANGE_VECTOR(element, wide) prange_##name##x##wide

PRANGE_TYPES(f64, double, 4, 8);
PRANGE_TYPES(i64, long, 4, 8);
PRANGE_TYPES(u64, unsigned long, 4, 8);
PRANGE_TYPES(f32, float, 8, 16);
PRANGE_TYPES(i32, int, 8, 16);
PRANGE_TYPES(u32, unsigned, 8, 16);
typedef PRANGE_VECTOR(float, 4) prange_f32x4;
typedef PRANGE_VECTOR(int, 4) prange_i32x4;
typedef PRANGE_VECTOR(unsigned, 4) prange_u32x4;
typedef PRANGE_VECTOR(double, 16) prange_f64x16; // these three are only ever subscripted
typedef PRANGE_VECTOR(long, 16) prange_i64x16;
typedef PRANGE_VECTOR(unsigned long, 16) prange_u64x16;
typedef unsigned short prange_mask;

// Declares `at_`, the address as that of `lanes` elements, and `vector_`, their type.
#define PRANGE_AT(lanes, address)                                                                                      \
  __auto_type address_ = (address);                                                                                    \
  typedef PRANGE_VECTOR(__typeof__(*address_), lanes) vector_;                                                         \
  struct __attribute__((packed, may_alias)) {                                                                          \
    vector_ value;                                                                                                     \
  } *at_ = (void *)address_

// An instruction in the form for the size of the elements of `v`.
#define PRANGE_BY_SIZE(v, for_4_bytes, for_8_bytes, ...)                                                               \
  if (sizeof((v)[0]) == 4)                                                                                             \
    __asm__(for_4_bytes __VA_ARGS__);                                                                                  \
  else                                                                                                                 \
    __asm__(for_8_bytes __VA_ARGS__)

#define PRANGE_UNARY(name, immediate, a)                                                                               \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    PRANGE_BY_SIZE(a_, name "ps", name "pd", " " immediate "%1, %0" : "=v"(a_) : "v"(a_));                             \
    a_;                                                                                                                \
  })

#define PRANGE_BINARY(for_4_bytes, for_8_bytes, a, b)                                                                  \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    PRANGE_BY_SIZE(a_, for_4_bytes, for_8_bytes, " %2, %1, %0" : "=v"(a_) : "v"(a_), "v"(b_));                         \
    a_;                                                                                                                \
  })

// ---- Both instruction sets

#define prange_splat(lanes, scalar)                                                                                    \
  ({                                                                                                                   \
    __auto_type scalar_ = (scalar);                                                                                    \
    typedef PRANGE_VECTOR(__typeof__(scalar_), lanes) vector_;                                                         \
    (vector_){PRANGE_REPEAT_##lanes(scalar_)};                                                                         \
  })
#define PRANGE_REPEAT_4(x) x, x, x, x
#define PRANGE_REPEAT_8(x) PRANGE_REPEAT_4(x), PRANGE_REPEAT_4(x)
#define PRANGE_REPEAT_16(x) PRANGE_REPEAT_8(x), PRANGE_REPEAT_8(x)

// Lane k gets lane k ^ pattern.
#define prange_exchange(lanes, v, pattern)                                                                             \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    __builtin_shufflevector(v_, v_, PRANGE_XOR_##lanes(0, pattern));                                                   \
  })
#define PRANGE_XOR_4(k, x) (k) ^ (x), (k + 1) ^ (x), (k + 2) ^ (x), (k + 3) ^ (x)
#define PRANGE_XOR_8(k, x) PRANGE_XOR_4(k, x), PRANGE_XOR_4(k + 4, x)
#define PRANGE_XOR_16(k, x) PRANGE_XOR_8(k, x), PRANGE_XOR_8(k + 8, x)

// Lane k gets lane k - distance, and the first lanes come from `fill`.
#define prange_shift_up(lanes, v, distance, fill)                                                                      \
  __builtin_shufflevector(fill, v, PRANGE_FROM_##lanes(lanes - distance))
#define PRANGE_FROM_4(k) k, k + 1, k + 2, k + 3
#define PRANGE_FROM_8(k) PRANGE_FROM_4(k), PRANGE_FROM_4(k + 4)
#define PRANGE_FROM_16(k) PRANGE_FROM_8(k), PRANGE_FROM_8(k + 8)

#define prange_shuffle __builtin_shufflevector

#define prange_load(lanes, address)                                                                                    \
  ({                                                                                                                   \
    PRANGE_AT(lanes, address);                                                                                         \
    at_->value;                                                                                                        \
  })

#define prange_store(lanes, address, v)                                                                                \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    PRANGE_AT(lanes, address);                                                                                         \
    at_->value = v_;                                                                                                   \
  })

// Stores past the caches if that is wanted and the address is aligned. prange_end_streaming must follow.
#define prange_stream(lanes, address, v, is_wanted)                                                                    \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    PRANGE_AT(lanes, address);                                                                                         \
    if ((is_wanted) && (unsigned long)at_ % sizeof v_ == 0)                                                            \
      __asm__("vmovntps %1, %0" : "=m"(*at_) : "v"(v_));                                                               \
    else                                                                                                               \
      at_->value = v_;                                                                                                 \
  })
#define prange_end_streaming() __asm__ volatile("sfence" ::: "memory")

// How many elements lie between the address and the next multiple of a vector's size.
#define prange_lanes_to_alignment(lanes, address) ((long)(-(unsigned long)(address) / sizeof *(address) % (lanes)))

// How many lanes from `first` on lie before `end`.
static inline long prange_lanes_left(long lanes, long first, long end) {
  return end - first > lanes ? lanes : end > first ? end - first : 0;
}

// Whether tiles of this width waste at most an eighth more than those of half of it.
static inline int prange_fills_tiles(long columns, long width) {
  return columns >= 4 * width || columns % width == 0 || columns % width > width / 2;
}

#define prange_lowest_lane(bits) __builtin_ctz(bits)

// A product that is not to be fused with an addition.
#define prange_lanes_exact(a)                                                                                          \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    __asm__("" : "+v"(a_));                                                                                            \
    a_;                                                                                                                \
  })

#define prange_lanes_sqrt(a) PRANGE_UNARY("vsqrt", "", a)
#define prange_lanes_min(a, b) PRANGE_BINARY("vminps", "vminpd", a, b) // a < b ? a : b
#define prange_lanes_max(a, b) PRANGE_BINARY("vmaxps", "vmaxpd", a, b) // a > b ? a : b

#define prange_lanes_fma(a, b, c)                                                                                      \
  ({                                                                                                                   \
    __auto_type a_ = (a);                                                                                              \
    __auto_type b_ = (b);                                                                                              \
    __auto_type c_ = (c);                                                                                              \
    PRANGE_BY_SIZE(a_, "vfmadd231ps", "vfmadd231pd", " %2, %1, %0" : "+v"(c_) : "v"(a_), "v"(b_));                     \
    c_;                                                                                                                \
  })

// ---- Conversions. gcc makes several instructions of most that change the size of the elements.

#define PRANGE_CONVERT(instruction, element, v)                                                                        \
  ({                                                                                                                   \
    __auto_type v_ = (v);                                                                                              \
    PRANGE_VECTOR(element, PRANGE_LANES(v_)) result_;                                                                  \
    __asm__(instruction " %1, %0" : "=v"(result_) : "v"(v_));                                                          \
    result_;                                                                                                           \
  })

#define prange_i32_to_i64(v) PRANGE_CONVERT("vpmovsxdq", long, v)
#define prange_u32_to_i64(v) PRANGE_CONVERT("vpmovzxdq", long, v)
#define prange_i32_to_f32(v) PRANGE_CONVERT("vcvtdq2ps", float, v)
#define prange_i32_to_f64(v) PRANGE_CONVERT("vcvtdq2pd", double, v)
#define prange_f32_to_i32(v) PRANGE_CONVERT("vcvttps2dq", int, v)
#define prange_f64_to_i32(v) PRANGE_CONVERT("vcvttpd2dq", int, v)
#define prange_f32_to_f64(v) PRANGE_CONVERT("vcvtps2pd", double, v)
#define prange_f64_to_f32(v) PRANGE_CONVERT("vcvtpd2ps", float, v)

// ---- Integer division. The quotient of doubles is in assembly, which -ffast-math cannot turn into a product.

#define PRANGE_DIVIDE(a, b) PRANGE_BINARY("vdivps", "vdivpd", a, b)

#define PRANGE_DIVIDE_HALF(half, first)                                                                                \
  prange_f64_to_i32(                                                                                                   \
      PRANGE_DIVIDE(prange_i32_to_f64(__builtin_shufflevector(dividend_, dividend_, PRANGE_FROM_##half(first))),       \
                    prange_i32_to_f64(__builtin_shufflevector(divisor_, divisor_, PRANGE_FROM_##half(first)))))
#define PRANGE_QUOTIENTS_4() PRANGE_DIVIDE_HALF(4, 0)
#define PRANGE_QUOTIENTS_8() PRANGE_DIVIDE_HALVES(4, 8)
#define PRANGE_QUOTIENTS_16() PRANGE_DIVIDE_HALVES(8, 16)
#define PRANGE_DIVIDE_HALVES(half, lanes)                                                                              \
  __builtin_shufflevector(PRANGE_DIVIDE_HALF(half, 0), PRANGE_DIVIDE_HALF(half, half), PRANGE_FROM_##lanes(0))

// Takes the lanes for signed, whatever their type.
#define prange_divide_32(lanes, a, b)                                                                                  \
  ({                                                                                                                   \
    __auto_type dividend_ = (a);                                                                                       \
    __auto_type divisor_ = (b);                                                                                        \
    __asm__("" : "+v"(dividend_), "+v"(divisor_)); /* gcc 12 crashes on the halves of a converted splat */             \
    (__typeof__(dividend_))PRANGE_QUOTIENTS_##lanes();                                                                 \
  })

// Loads elements of one or two bytes as int.
#define PRANGE_LOAD_SMALL(lanes, address, masking, ...)                                                                \
  ({                                                                                                                   \
    PRANGE_AT(lanes, address);                                                                                         \
    PRANGE_VECTOR(int, lanes) result_;                                                                                 \
    if ((__typeof__(*address_))-1 < 0) {                                                                               \
      PRANGE_BY_SMALL_SIZE("vpmovsxbd", "vpmovsxwd", " %1, %0" masking : "=v"(result_) : "m"(*at_), ##__VA_ARGS__);    \
    } else {                                                                                                           \
      PRANGE_BY_SMALL_SIZE("vpmovzxbd", "vpmovzxwd", " %1, %0" masking : "=v"(result_) : "m"(*at_), ##__VA_ARGS__);    \
    }                                                                                                                  \
    result_;                                                                                                           \
  })
#define PRANGE_BY_SMALL_SIZE(for_1_byte, for_2_bytes, ...)                                                             \
  if (sizeof *address_ == 1)                                                                                           \
    __asm__(for_1_byte __VA_ARGS__);                                                                                   \
  else                                                                                                                 \
    __asm__(for_2_bytes __VA_ARGS__)

#define prange_load_small(lanes, address) PRANGE_LOAD_SMALL(lanes, address, "")

#include <prange/vector_avx2.h>
#include <prange/vector_avx512.h>

#endif
