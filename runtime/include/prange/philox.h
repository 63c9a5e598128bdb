/* prange/philox.h: the bits behind prange's random numbers, from the counter-based generator Philox4x32-10 (Salmon,
 * Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"). Programs rely on these bits: never change
 * them. prange compiles this code like the user's own, so it has no pointers and no branches, and runs on vector lanes.
 */
#ifndef PRANGE_PHILOX_H
#define PRANGE_PHILOX_H

typedef __UINT32_TYPE__ prange_u32;
typedef __UINT64_TYPE__ prange_u64;
typedef __INT64_TYPE__ prange_i64;

#define PRANGE_INLINE static __inline__ __attribute__((__unused__))

#define PRANGE_PHILOX_ROUND                                                                                            \
  product0 = (prange_u64)word0 * 0xD2511F53U;                                                                          \
  product2 = (prange_u64)word2 * 0xCD9E8D57U;                                                                          \
  word0 = (prange_u32)(product2 >> 32) ^ word1 ^ key0;                                                                 \
  word1 = (prange_u32)product2;                                                                                        \
  word2 = (prange_u32)(product0 >> 32) ^ word3 ^ key1;                                                                 \
  word3 = (prange_u32)product0;                                                                                        \
  key0 += 0x9E3779B9U;                                                                                                 \
  key1 += 0xBB67AE85U

/* The low (0) or high (1) half of one 128-bit block. `seed` is the key, and the counter is `index`, `draw`, `stream`;
 * everywhere the less significant word comes first. */
PRANGE_INLINE prange_u64 prange_philox(prange_u64 seed, prange_u64 index, prange_u32 draw, prange_u32 stream,
                                       int half) {
  prange_u32 key0 = (prange_u32)seed;
  prange_u32 key1 = (prange_u32)(seed >> 32);
  prange_u32 word0 = (prange_u32)index;
  prange_u32 word1 = (prange_u32)(index >> 32);
  prange_u32 word2 = draw;
  prange_u32 word3 = stream;
  prange_u64 product0;
  prange_u64 product2;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  PRANGE_PHILOX_ROUND;
  return half ? (prange_u64)word3 << 32 | word2 : (prange_u64)word1 << 32 | word0;
}

#undef PRANGE_PHILOX_ROUND

/* The top 53 bits as a fraction, exactly. They are converted in two parts, as AVX2 converts only 32-bit integers. */
PRANGE_INLINE double prange_fraction(prange_u64 bits) {
  return (int)(bits >> 38) * (1 / 67108864.0) + (int)(bits >> 11 & 0x7FFFFFF) * (1 / 9007199254740992.0);
}

/* Uniform in (0, 1) and symmetric about one half, so that logarithms of it and of its complement are finite. */
PRANGE_INLINE double prange_draw(prange_u64 seed, prange_u64 index, prange_u32 draw, prange_u32 stream, int half) {
  return prange_fraction(prange_philox(seed, index, draw, stream, half) | 0x800);
}

/* The top half of a 128-bit product. */
PRANGE_INLINE prange_u64 prange_multiply_high(prange_u64 left, prange_u64 right) {
  prange_u64 low = (left & 0xFFFFFFFFU) * (right & 0xFFFFFFFFU);
  prange_u64 middle = (left >> 32) * (right & 0xFFFFFFFFU) + (low >> 32);
  prange_u64 other_middle = (left & 0xFFFFFFFFU) * (right >> 32) + (middle & 0xFFFFFFFFU);
  return (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32);
}

#endif
