// Philox4x32-10 gives its published test vectors, and the streams that must never change do not.
// The header needs no library, and is clean in the oldest dialect.
// RUN: %cc -I%prange_include %s -o %t && %t | FileCheck %s
// RUN: echo '#include <prange.h>' | %cc -I%prange_include -x c -fsyntax-only - \
// RUN:   -std=c89 -pedantic-errors -Wall -Wextra -Wshadow -Wconversion -Werror
#include <prange.h>
#include <stdint.h>
#include <stdio.h>

static void show_block(uint64_t key, uint64_t index, uint32_t draw, uint32_t stream) {
  for (int half = 0; half < 2; half++) {
    uint64_t bits = prange_philox(key, index, draw, stream, half);
    printf("%08x %08x%c", (unsigned)bits, (unsigned)(bits >> 32), half ? '\n' : ' ');
  }
}

int main(void) {
  // CHECK: 6627e8d5 e169c58d bc57ac4c 9b00dbd8
  show_block(0, 0, 0, 0);
  // CHECK-NEXT: 408f276d 41c83b0e a20bc7c6 6d5451fd
  show_block(UINT64_MAX, UINT64_MAX, UINT32_MAX, UINT32_MAX);
  // CHECK-NEXT: d16cfe09 94fdcceb 5001e420 24126ea1
  show_block(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x13198a2e, 0x03707344);

  // CHECK-NEXT: bits e169c58d6627e8d5
  printf("bits %016lx\n", prange_bits(0, 0));
  // CHECK-NEXT: uniform 0x1.aa7d1c7bb3858p-1 0x1.aa7d1cp-1
  printf("uniform %a %a\n", prange_uniform(42, 7), prange_uniformf(42, 7));
  // CHECK-NEXT: integer 841 5 7752605289072105221
  printf("integer %ld %ld %ld\n", prange_integer(42, 7, -1000, 1000), prange_integer(42, 7, 5, 5),
         prange_integer(42, 7, INT64_MIN, INT64_MAX));

  int wrong_products = 0;
  for (int i = 0; i < 1000; i++) {
    uint64_t left = prange_bits(1, i), right = prange_bits(2, i);
    wrong_products += prange_multiply_high(left, right) != (unsigned __int128)left * right >> 64;
  }
  // CHECK-NEXT: 0 wrong products
  printf("%d wrong products\n", wrong_products);
}
