// Line numbers stay the user's: in the program, and for the call that prange puts before a loop.
// RUN: %{same} %cc %s
// RUN: %{same} %clang %s
// RUN: %prange %s -o %t.c && %cc -E %t.c | FileCheck %s
#include <stdio.h>

#define WEIGHT(a, b) ((a) * (b) * __LINE__)
#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
#define DIGIT(a, b) EXPANDED(__LINE__)[a + b]
#define EACH(i, n) _Pragma("prange") for (int i = 0; i < n; i++)

int main(void) {
  long sum = 0;
  // CHECK: int main(void)
  // CHECK: prange_{{.*}}_loop0({{.*}} else
  // CHECK-NEXT: # [[@LINE+1]] "
  _Pragma("prange") for (int i = 0; i < 100; i++) sum += WEIGHT(i,
                                                                WEIGHT(2,
                                                                       __LINE__));
  printf("%ld %d\n", sum, __LINE__);
  EACH(i,
       100) sum += __LINE__ + DIGIT(0,
                                    1);
  printf("%ld %d\n", sum, __LINE__);
}
